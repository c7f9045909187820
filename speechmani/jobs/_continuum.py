"""A continuum of stimuli on disk, with its table, its page and its listening test."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import numpy as np

from speechmani.base import SpeechmaniError, StrPath, data_frame
from speechmani.corpus import (
    output_folder,
    read_area_functions,
    write_audio,
    write_identification_test,
    write_table,
)
from speechmani.jobs._copy_vowel import copy_vowel, split_place
from speechmani.report import REPORT_NAME, write_continuum_report
from speechmani.tract import (
    CLOSURE_S,
    MovingVowel,
    Spacing,
    Stop,
    Syllable,
    Tract,
    checked_voice,
    differences,
    formants,
    parse_phones,
    say_equally,
    steps_between,
    whole,
    within,
)

if TYPE_CHECKING:
    import pandas

TABLE_NAME, TEST_NAME = "continuum.csv", "identification.ExperimentMFC"
MOST_STEPS = 400
_VOWEL_S = 0.3
_FALL = np.array([0.95, 0.75])
"""A word said alone falls in pitch. That also sweeps the harmonics across the formants."""
_TABLES = (".csv", ".tsv", ".txt", ".xlsx")

OneOrTwo = float | Sequence[float] | None


@dataclass(frozen=True)
class ContinuumResult:
    """The `rows` of continuum.csv, and what `varied`: vowel, place, vot, duration or pitch."""

    rows: tuple[Mapping[str, object], ...]
    varied: tuple[str, ...]
    report: Path

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each step. This needs pandas."""
        return data_frame(self.rows)


def continuum(
    first: StrPath,
    last: StrPath,
    out: StrPath,
    *,
    steps: int = 9,
    spacing: Spacing = "bark",
    grid: bool = False,
    voice: str = "man",
    length_cm: float | None = None,
    duration_s: OneOrTwo = None,
    f0_hz: OneOrTwo = None,
    vot_ms: OneOrTwo = None,
    sample_rate: int = 16_000,
    seed: int = 0,
    overwrite: bool = False,
) -> ContinuumResult:
    """Write the steps from `first` to `last` as ``step-01.wav`` and so on, with a table and a page.

    Each end is a vowel (``i``), a stop and a vowel (``ba``), a table of areas (``shapes.csv@a``) or
    a recorded vowel, as `copy_vowel` takes it. `duration_s`, `f0_hz` and `vot_ms` take one value
    for all steps, or two to vary it. Otherwise every step has the duration and the pitch of the
    first recorded end, or of the `voice`. With `grid`, two things vary independently.

    >>> [row["vot_ms"] for row in continuum("ba", "pa", "voicing", steps=3, vot_ms=(0, 60)).rows]
    [0.0, 30.0, 60.0]
    """
    if spacing not in get_args(Spacing):
        raise SpeechmaniError(f"There is no spacing {spacing!r}. Choose bark or shape.")
    count = whole(steps, "steps", 2, int(MOST_STEPS ** (0.5 if grid else 1)))
    folder, names = Path(out), [str(first), str(last)]
    whole(sample_rate, "sample_rate", 8000, 192_000)
    known = REPORT_NAME, TABLE_NAME, TEST_NAME
    with output_folder(folder, known, overwrite=overwrite, series="step-*.wav") as stage:
        ends = _equalised([_end(name, voice) for name in names], length_cm, duration_s, f0_hz)
        one, other = _with_onset_times(ends, vot_ms)
        syllables = steps_between(one, other, count, spacing=spacing, grid=grid)
        sounds, varied = say_equally(syllables, sample_rate, seed), differences(one, other)
        digits = max(2, len(str(len(sounds))))
        files = [f"step-{n:0{digits}}.wav" for n in range(1, len(sounds) + 1)]
        rows = [
            {"file": file, "step": n, **_described(each)}
            for n, (file, each) in enumerate(zip(files, syllables, strict=True), 1)
        ]
        for file, sound in zip(files, sounds, strict=True):
            write_audio(stage / file, sound.samples, sound.sample_rate)
        write_table(stage / TABLE_NAME, list(rows[0]), (list(row.values()) for row in rows))
        labels = [end.vowel.label for end in ends]
        answers = labels if labels[0] != labels[1] else [f"{labels[0]} {n}" for n in (1, 2)]
        write_identification_test(stage / TEST_NAME, files, answers)
        write_continuum_report(stage / REPORT_NAME, labels, varied, rows, syllables, sounds)
    return ContinuumResult(tuple(rows), tuple(varied), folder / REPORT_NAME)


def _end(name: str, voice: str) -> Syllable:
    file, part = split_place(name)
    if file.suffix and file.suffix.lower() not in _TABLES:
        return Syllable(copy_vowel(name))
    onset: object = None
    frames: Sequence[Tract]
    if file.suffix:
        shapes = read_area_functions(file)
        if (part := part or next(iter(shapes)) * (len(shapes) == 1)) not in shapes:
            raise SpeechmaniError(
                f"{file}: name one of its shapes, as in {file}@{next(iter(shapes))}. It has "
                f"{' '.join(shapes)}."
            )
        name, frames = part, (shapes[part],)
    else:
        *before, vowel = parse_phones(name, voice, {})
        onset, frames = before[0].consonant if before else None, vowel.vowels
        if not frames or len(before) != isinstance(onset, Stop):
            raise SpeechmaniError(f"{name}: an end is a vowel, or a stop and a vowel, such as ba.")
    tracts = Tract(
        length_cm=[each.length_cm for each in frames], area_cm2=[each.area_cm2 for each in frames]
    )
    moving = MovingVowel(tracts, checked_voice(voice).f0_hz * _FALL, _VOWEL_S, label=name)
    return Syllable(moving, onset if isinstance(onset, Stop) else None)


def _pair(given: OneOrTwo, name: str, least: float, most: float) -> list[float]:
    values = np.atleast_1d(within(given, name, least, most))  # type: ignore[arg-type]
    if values.shape not in ((1,), (2,)):
        raise SpeechmaniError(f"Give one value of {name} for all the steps, or one for each end.")
    return np.broadcast_to(values, 2).tolist()


def _equalised(
    ends: Sequence[Syllable], length_cm: float | None, duration_s: OneOrTwo, f0_hz: OneOrTwo
) -> list[Syllable]:
    """Both ends with one duration, pitch and loudness contour, unless two values are given."""
    model = next((end for end in ends if end.vowel.level_db is not None), ends[0])
    durations = _pair(
        model.vowel.duration_s if duration_s is None else duration_s, "duration_s", 0.03, 3
    )
    pitches = _pair(model.f0_hz if f0_hz is None else f0_hz, "f0_hz", 40, 1000)
    is_level = f0_hz is not None and model.vowel.level_db is None
    contour = np.ones(1) if is_level else model.vowel.f0_hz / model.f0_hz
    return [
        replace(
            end,
            vowel=replace(
                end.vowel if length_cm is None else end.vowel.scaled_to(length_cm),
                duration_s=duration,
                f0_hz=pitch * contour,
                level_db=model.vowel.level_db,
            ),
        )
        for end, duration, pitch in zip(ends, durations, pitches, strict=True)
    ]


def _with_onset_times(ends: Sequence[Syllable], vot_ms: OneOrTwo) -> Sequence[Syllable]:
    """Stops of one kind, such as p and k, keep the first one's time, so that only place varies."""
    onsets = [end.onset for end in ends if end.onset]
    if len(onsets) < 2:
        if vot_ms is not None:
            raise SpeechmaniError(
                "Only a stop has a voice onset time. Give ends such as ba and pa."
            )
        return ends
    times = [max(each.vot_s, -CLOSURE_S) for each in onsets]
    if vot_ms is not None:
        given = _pair(vot_ms, "vot_ms", -1000 * CLOSURE_S, 200)
        if 0 < max(map(abs, given)) < 1:
            meant = ",".join(dict.fromkeys(f"{1000 * each:g}" for each in given))
            raise SpeechmaniError(f"--vot is in milliseconds, not seconds. Give --vot {meant}.")
        times = [ms / 1000 for ms in given]
    elif onsets[0].place != onsets[1].place and abs(times[0] - times[1]) < 0.025:
        times[1] = times[0]
    if max(times) > 0.6 * (shortest := min(end.vowel.duration_s for end in ends)):
        raise SpeechmaniError(
            f"A voice onset time of {1000 * max(times):g} ms leaves little of a vowel of "
            f"{shortest:g} s. Give a longer --duration."
        )
    triples = zip(ends, onsets, times, strict=True)
    return [replace(end, onset=replace(onset, vot_s=time)) for end, onset, time in triples]


def _described(step: Syllable) -> dict[str, float]:
    found = formants(step.tube, count=3).frequency_hz.tolist()
    row = {f"f{n}_hz": round(hz, 1) for n, hz in enumerate([step.f0_hz, *found])}
    row["duration_ms"] = round(1000 * step.vowel.duration_s, 1)
    if step.onset:
        row |= {"vot_ms": round(1000 * step.onset.vot_s, 1), "place": round(step.onset.place, 3)}
    return row
