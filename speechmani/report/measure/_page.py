"""The page that `measure` writes."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from speechmani.base import percent, track
from speechmani.corpus import Corpus
from speechmani.measure import Flag, Measurements
from speechmani.report._page import write_page
from speechmani.report.measure._figure_files import FIGURES_FOLDER, FigureFiles
from speechmani.report.measure._groups import Groups
from speechmani.report.measure._tokens import card, dotted_rows, flagged_worst_first
from speechmani.report.measure._vowel_chart import SYMBOL_HEIGHT, VowelChart, vowel_charts

MOST_FLAGGED = 12
_NO_COLOUR = "#000000"
_ADVICE = {
    Flag.OUTLIER: "A formant is unusual for the vowel. Check the label and its boundaries.",
    Flag.UNCERTAIN: "The tracker is unsure of a formant. Look at the spectrogram.",
    Flag.DISPUTED: "Burg's method disagrees, or the track leaps. Look at the spectrogram.",
    Flag.NO_FORMANTS: "F1 or F2 was not found. Check the boundaries.",
    Flag.PITCH_OUTLIER: "The pitch is far from the speaker's. Check for an error of an octave.",
    Flag.SHORT: "The vowel is very short. Check that it was said at all.",
    Flag.UNVOICED: "No pitch was found. Check the boundaries, and the column creak.",
    Flag.CLIPPED: "The recording is overloaded. Leave the token out.",
    Flag.OVERLAP: "Someone else talks at the same time. Leave the token out.",
    Flag.NARROW_BAND: "The high frequencies are missing. Compare it only with such recordings.",
    Flag.DOUBTFUL_LABEL: "The label is an unsure prediction. Check it.",
}


def write_measurement_report(
    path: Path, corpus: Corpus, found: Measurements, methods: str, by: str | None = None
) -> None:
    """The figures also go to the folder ``figures`` beside `path`, grouped `by` a column."""
    groups = Groups.of(found, by)
    charts = vowel_charts(found, groups)
    files = FigureFiles(path.parent / FIGURES_FOLDER, found, groups)
    flagged = flagged_worst_first(found)
    dotted, worst = dotted_rows(charts, flagged), flagged[:MOST_FLAGGED].tolist()
    rows = sorted({*dotted.tolist(), *worst})
    cards = {row: card(found, row) for row in track(rows, "Drawing spectrograms", len(rows))}
    write_page(
        path,
        "measure.html",
        corpus=corpus,
        methods=methods,
        groups=groups,
        tokens=len(found.tokens),
        vowels=int(found.is_vowel.sum()),
        unstressed=int((found.is_unstressed & ~groups.is_eligible).sum()),
        unchecked=sum(not token.segment.is_trusted for token in found.tokens),
        uncharted=sorted(
            set(found.speakers[found.has_speaker].tolist()) - {chart.speaker for chart in charts}
        ),
        flagged=len(flagged),
        flag_rows=[
            (flag, _ADVICE[Flag(flag)], f"{count:,}", f"{most:,}", percent(count / most))
            for flag, (count, most) in found.flag_counts.items()
        ],
        worst=[cards[row] for row in worst],
        cards={row: cards[row] for row in dotted.tolist()},
        charts=[
            _described(chart, name, found, dotted)
            for chart, name in zip(charts, files.vowels(charts), strict=True)
        ],
        pitch=files.pitch(),
        voice_onset_times=files.voice_onset_times(),
        durations=files.durations(),
    )


def _described(
    chart: VowelChart, file: str, found: Measurements, dotted: np.ndarray
) -> dict[str, Any]:
    """A chart as ``vowels.js`` reads it. Every place is a share of the chart's width and height."""
    total = len(chart.rows) + len(chart.left_out)
    chart = replace(chart, left_out=np.intersect1d(chart.left_out, dotted))
    rows = np.concatenate([np.intersect1d(chart.rows, dotted), chart.left_out])
    colours = {vowel.label: vowel.colour for vowel in chart.vowels}

    def places(points: np.ndarray) -> Any:
        return chart.shares(points).round(4).tolist()

    def ticks(axis: int) -> list[tuple[str, float]]:
        values = chart.ticks(axis)
        return [(f"{v:g}".replace("-", "−"), places(np.full(2, v))[axis]) for v in values]

    return {
        "name": "All speakers, normalised" if chart.speaker is None else chart.speaker,
        "file": file,
        "total": total,
        "omitted": chart.omitted,
        "axes": chart.axis_titles,
        "ticks": [ticks(0), ticks(1)],
        "symbolHeight": SYMBOL_HEIGHT,
        "groups": list(chart.group_names.items()),
        "vowels": [
            {
                "label": vowel.label,
                "symbol": vowel.symbol,
                "colour": vowel.colour,
                "ink": vowel.ink,
                "at": place.round(4).tolist(),
                "leaders": leaders.round(4).tolist(),
                "clouds": [
                    {
                        "group": cloud.group,
                        "centre": places(cloud.centre),
                        "ellipse": places(cloud.ellipse),
                        "trajectory": places(cloud.trajectory),
                    }
                    for cloud in vowel.clouds
                ],
            }
            for vowel, place, leaders in zip(
                chart.vowels, chart.symbol_shares, chart.leaders, strict=True
            )
        ],
        "dots": [
            {
                "row": row,
                "at": place,
                "label": str(found.categories[row]),
                "colour": colours.get(found.categories[row], _NO_COLOUR),
                "group": int(chart.groups.numbers[row]),
                "isLeftOut": not chart.groups.is_counted[row],
            }
            for row, place in zip(rows.tolist(), places(chart.points[rows]), strict=True)
        ],
    }
