"""The page that `measure` writes, and its figures as files."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from speechmani.corpus import Corpus
from speechmani.measure import CONTOUR, LabelledToken, Measurements
from speechmani.report._figures import Picture, drawing, literal
from speechmani.report._page import spread, write_page
from speechmani.report._strips import Strip, strip
from speechmani.report._vowel_chart import VowelChart

MOST_SPEAKERS = 12
MOST_PLAYABLE = 240
MOST_FLAGGED = 12
MOST_PHONES = 40
_CONTEXT_S = 0.08


@dataclass(frozen=True)
class _Shown:
    """A token on a spectrogram. `dots` are its formants, as shares of the picture's sides."""

    token: LabelledToken
    flag: str
    strip: Strip
    dots: list[tuple[float, float]]


def write_measurement_report(path: Path, corpus: Corpus, found: Measurements, methods: str) -> None:
    """The figures also go to the folder ``figures`` beside `path`, as PDF and SVG."""
    figures = path.parent / "figures"
    flagged = [number for number, flag in enumerate(found.flags) if flag]
    speakers = list(dict.fromkeys(found.speakers[found.is_vowel].tolist()))
    charts = list(filter(None, (VowelChart.of(found, each) for each in speakers[:MOST_SPEAKERS])))
    playable = set()
    for number, chart in enumerate(charts, start=1):
        playable |= set(chart.rows[spread(len(chart.rows), MOST_PLAYABLE // len(charts))].tolist())
        with drawing(6, 5, figures / f"vowels-{number:02}") as picture:
            chart.draw(picture.figure)
    worst = [flagged[n] for n in spread(len(flagged), MOST_FLAGGED)]
    names, counts = np.unique(found.labels, return_counts=True)
    phones = sorted(names[np.argsort(-counts)[:MOST_PHONES]].tolist())
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of empty medians
        durations = _durations(found, phones, figures / "durations") if phones else None
        pitch = _pitch(found, phones, figures / "pitch") if found.is_vowel.any() else None
    write_page(
        path,
        "measure.html",
        corpus=corpus,
        methods=methods,
        tokens=len(found.tokens),
        vowels=int(found.is_vowel.sum()),
        speakers=len(speakers),
        unchecked=sum(token.segment.source in ("predicted", "aligned") for token in found.tokens),
        flagged=len(flagged),
        worst=[_shown(found, number) for number in worst],
        charts=charts,
        playable={number: _shown(found, number) for number in sorted(playable)},
        durations=durations,
        pitch=pitch,
    )


def _shown(found: Measurements, number: int) -> _Shown:
    token, s = found.tokens[number], found.tokens[number].segment
    duration_s = min(s.duration_s, 1.0) + 2 * _CONTEXT_S
    around = strip(
        token.recording, s.start, {"label": [s]}, duration_s=duration_s, lead_in_s=_CONTEXT_S
    )
    dots = [
        (around.share(s.start + share * s.duration_s), round(hertz / 8000, 4))
        for share, formants in zip(
            CONTOUR.tolist(), found.formants_hz[number].tolist(), strict=True
        )
        for hertz in formants
        if not np.isnan(hertz)
    ]
    return _Shown(token, found.flags[number], around, dots)


def _durations(found: Measurements, phones: Sequence[str], file: Path) -> Picture:
    with drawing(9.5, 3.2, file) as picture:
        axes = picture.figure.subplots()
        groups = [found.durations_ms[found.in_means & (found.labels == phone)] for phone in phones]
        axes.boxplot(groups, tick_labels=[literal(phone[:8]) for phone in phones], showfliers=False)
        axes.set(ylabel="Duration (ms)", ylim=0)
    return picture


def _pitch(found: Measurements, phones: Sequence[str], file: Path) -> Picture:
    with drawing(9.5, 3.6, file) as picture:
        axes = picture.figure.subplots()
        for phone in [p for p in phones if found.is_vowel[found.labels == p].any()][:16]:
            contour = np.nanmedian(
                found.semitones(found.f0_hz)[found.in_means & (found.labels == phone)], axis=0
            )
            axes.plot(100 * CONTOUR, contour, label=f" {literal(phone[:12])}")
        axes.set(xlabel="Time (% of the token)", ylabel="Semitones from the speaker's median")
        picture.figure.legend(loc="outside right upper", ncols=2)
    return picture
