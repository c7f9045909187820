"""Measure the duration, pitch, formants, voice quality and voice onset time of tokens."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Literal, Unpack
from urllib.parse import quote

import numpy as np

from speechmani import __version__
from speechmani.base import (
    MeasuringOptions,
    SpeechmaniError,
    StrPath,
    data_frame,
    step,
)
from speechmani.corpus import (
    PREDICTED_TIER,
    has_results,
    output_folder,
    write_table,
    write_workbook,
)
from speechmani.jobs._open_corpus import corpus_options, open_corpus
from speechmani.jobs._voices import sort_voices
from speechmani.jobs._vot_marks import VotMarks
from speechmani.measure import (
    VOICE_QUALITY,
    BurgTracker,
    Measurements,
    Part,
    RecordingTracks,
    cells,
    measure_tokens,
    measurement_table,
    tokens_of,
)
from speechmani.report import FIGURES_FOLDER, require_grouping_column, write_measurement_report

if TYPE_CHECKING:
    import pandas

TABLE_NAME, REPORT_NAME = "measurements.csv", "report.html"
MOST_POINTS = 101
_UNFIT_FOR_FILES = re.compile(r'[\\/:*?"<>|%\x00-\x1f]')
_MOST_WORKBOOK_ROWS = 100_000
_TRACK_COLUMNS = ("f0_hz", "f1_hz", "f2_hz", "f3_hz", "f4_hz", *VOICE_QUALITY)


@dataclass(frozen=True)
class MeasureResult:
    """The `columns` of the `table` that was written, and a sentence for a paper's `methods`.

    `flag_counts` gives, for each flag that occurs, how many tokens have it and how many could.
    `voices` says who was heard, if nothing named the speakers.
    """

    columns: Mapping[str, Sequence[str | float | None]] = field(repr=False)
    methods: str
    skipped: tuple[str, ...]
    table: Path
    report: Path
    flag_counts: Mapping[str, tuple[int, int]] = field(default_factory=dict, repr=False)
    voices: str = ""

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each token. This needs pandas."""
        rows = zip(*self.columns.values(), strict=True)
        return data_frame(dict(zip(self.columns, row, strict=True)) for row in rows)


def measure(
    corpus: StrPath,
    out: StrPath,
    *,
    points: str | Sequence[float] = (),
    by: str | None = None,
    tracks: bool = False,
    tracker: Literal["learned", "burg"] = "learned",
    ceiling_hz: float | None = None,
    overwrite: bool = False,
    **options: Unpack[MeasuringOptions],
) -> MeasureResult:
    """Write a row of measurements for each labelled token to ``out/measurements.csv``.

    The labels are the corpus's own, or the results of `label` or `align`: those in `out`, or in a
    folder given as `labels`. The plain columns are at the midpoint, and `points` adds further
    percentages of the duration. The marks of voice onset time go on a tier ``vot`` in TextGrids in
    `out`, where corrections are kept and learned from. `tracks` also writes every recording's
    tracks. `by` names a column, such as a tier ``style``, whose values the figures compare.

    >>> from speechmani.jobs import measure, synth
    >>> said = synth("recordings/take.wav", "i a", f0_hz=120, duration_s=0.2)
    >>> columns = measure("recordings", "measured").columns
    >>> columns["label"], [round(f0) for f0 in columns["f0_hz"]]
    (['i', 'a'], [120, 120])
    >>> abs(columns["f2_hz"][0] / said.formants_hz["i"][1] - 1) < 0.05
    True
    """
    folder, percentages, burg = Path(out), _percentages(points), _burg(tracker, ceiling_hz)
    reading = corpus_options(options, MeasuringOptions)
    if _has_labels(folder) and not options.get("labels"):
        reading["labels"] = [folder]
    is_drafted = options.get("tier") in (None, PREDICTED_TIER)
    report = _report_name(folder)
    figures = f"{FIGURES_FOLDER}/*"
    staged = output_folder(folder, [TABLE_NAME, report], overwrite=overwrite, series=figures)
    opening = open_corpus(corpus, keep_early_labels=True, keep_predictions=is_drafted, **reading)
    with opening as opened, staged as stage:
        voices = sort_voices(opened, options)
        marks = VotMarks(folder, opened.whole, overwrite=overwrite)
        files = {each.file for each in opened.corpus.recordings}
        recordings = [each for each in marks.recordings if each.name in files]
        tokens = [t for each in recordings for t in tokens_of(each) if opened.wants(t.speaker)]
        if by:
            require_grouping_column(by, tokens)
        if not (tracks or tokens):
            raise SpeechmaniError(
                f"{corpus}: there is no labelled token to measure. Give the results of `label` "
                f"or `align` as --labels, or add --tracks to have only the tracks."
            )
        writer = partial(_write_tracks, stage.resolve()) if tracks else None
        measured = measure_tokens(
            recordings, tokens, points=percentages, tracker=burg, write_tracks=writer
        )
        opened.add_problems(measured.problems)
        with step("Writing the results"):
            columns, methods = measurement_table(measured), _methods(burg)
            rows = list(zip(*columns.values(), strict=True))
            write_table(stage / TABLE_NAME, list(columns), rows)
            if len(rows) <= _MOST_WORKBOOK_ROWS:
                write_workbook(stage / "measurements.xlsx", list(columns), rows)
            _write_settings(stage / "settings.json", measured, methods)
            write_measurement_report(stage / report, opened.whole, measured, methods, by)
        marks.write(measured.vot_marks(), stage)
    paths = folder / TABLE_NAME, folder / report
    return MeasureResult(columns, methods, opened.skipped, *paths, measured.flag_counts, voices)


def _has_labels(folder: Path) -> bool:
    """Whether it holds results other than the marks that an earlier run left."""
    if not has_results(folder):
        return False
    return (
        not _has_our_report(folder) or len((folder / "segments.csv").read_bytes().splitlines()) > 1
    )


def _report_name(folder: Path) -> str:
    """The report of `label` or `align` may be in the same folder, and must stay."""
    is_taken = (
        has_results(folder) and (folder / REPORT_NAME).exists() and not _has_our_report(folder)
    )
    return "measurements.html" if is_taken else REPORT_NAME


def _has_our_report(folder: Path) -> bool:
    report = folder / REPORT_NAME
    return report.is_file() and TABLE_NAME.encode() in report.read_bytes()


def _percentages(points: str | Sequence[float]) -> list[float]:
    try:
        found = [
            float(each)
            for each in (points.replace(",", " ").split() if isinstance(points, str) else points)
        ]
    except ValueError:
        found = [np.nan]
    if (
        len(found) > MOST_POINTS
        or not all(0 <= each <= 100 for each in found)
        or 0 < max(found, default=0) <= 1
    ):
        raise SpeechmaniError(
            f"--points: give up to {MOST_POINTS} percentages from 0 to 100, as in 20,50,80."
        )
    return list(dict.fromkeys(found))


def _burg(tracker: str, ceiling_hz: float | None) -> BurgTracker | None:
    if tracker not in ("learned", "burg"):
        raise SpeechmaniError(f"--tracker {tracker}: no such tracker. Choose learned or burg.")
    if tracker == "learned" and ceiling_hz is not None:
        raise SpeechmaniError("--ceiling is for --tracker burg. The learned tracker needs none.")
    if tracker == "learned":
        return None
    return BurgTracker() if ceiling_hz is None else BurgTracker(ceiling_hz)


def _write_tracks(folder: Path, part: Part, tracks: RecordingTracks) -> None:
    columns = {"time": cells(tracks.time_s, 3)}
    columns |= {name: cells(tracks.columns[name]) for name in _TRACK_COLUMNS}
    file = PurePosixPath(part.recording.name).with_suffix(".tracks.csv")
    if part.others:
        speaker = (
            quote(part.speaker, safe=" ") if _UNFIT_FOR_FILES.search(part.speaker) else part.speaker
        )
        file = PurePosixPath(part.recording.name).with_suffix(f".{speaker}.tracks.csv")
    write_table(folder / file, list(columns), zip(*columns.values(), strict=True))


def _methods(burg: BurgTracker | None) -> str:
    formants = "a neural tracker trained on simulated tracts and adapted to each speaker"
    if burg:
        formants = f"Burg's method ({burg.count} formants below {burg.ceiling_hz:g} Hz)"
    return (
        f"Measurements were made with speechmani {__version__} at each token's midpoint. Formants "
        f"were tracked every 10 ms by {formants}, and f0 by autocorrelation between 50 and 1,600 "
        "Hz. Spectral moments are of the middle half of each fricative, from 500 Hz up to at most "
        "11,025 Hz. Vowels were normalised by Lobanov's method and by Nearey's formant-extrinsic "
        "method (one log-mean of F1 to F3), from each speaker's vowel means over the tokens marked "
        "in_means. Voice onset time, from the burst to the first visible cycle of voicing, was "
        "found by a network trained on simulated stops. H1-H2 and H1-A1 to H1-A3 follow VoiceSauce "
        "(Shue et al. 2011), with the correction of Iseli and Alwan (2004). Cepstral peak "
        "prominence follows Hillenbrand et al. (1994), harmonics to noise Boersma (1993), and "
        "creak Ishi et al. (2008), with period doubling added."
    )


def _write_settings(path: Path, measured: Measurements, methods: str) -> None:
    trackers = {
        speaker: {"kind": type(t).__name__, **vars(t)} for speaker, t in measured.trackers.items()
    }
    settings = {
        "version": __version__,
        "methods": methods,
        "points": measured.points,
        "trackers": trackers,
    }
    path.write_text(json.dumps(settings, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
