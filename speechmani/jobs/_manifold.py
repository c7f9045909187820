"""A vowel manifold on disk: points, parameters, sounds and a report."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from speechmani.base import SpeechmaniError, track, use_workers
from speechmani.corpus import (
    MeasuredVowel,
    broad_class,
    ipa_of,
    is_silence,
    output_folder,
    read_vowel_formants,
    write_audio,
    write_table,
)
from speechmani.geometry import intrinsic_dimension
from speechmani.report import (
    NEAR,
    REPORT_NAME,
    spread,
    write_manifold_report,
)
from speechmani.tract import (
    MOST_POINTS,
    Formants,
    Physics,
    VowelManifold,
    faded,
    formants,
    synthesize,
    vowel_manifold,
    whole,
    within,
)

_FEWEST_POINTS = 50
_MOST_SOUNDS = 1000
_SAMPLE_RATE = 16_000
_SOUND_S = 0.3
_TOP_HZ = 5000
_PARAMETERS = "parameters.csv"


@dataclass(frozen=True)
class ManifoldResult:
    """The sampled `manifold`, its `formants`, and what was measured on it.

    `dimension` is the intrinsic dimension of the points, and `components` the number of principal
    components that hold 99% of their variance. `coverage` is the share of the real vowels that
    have a point within 5% in both F1 and F2; None if none were given.
    """

    manifold: VowelManifold
    formants: Formants
    dimension: float
    components: int
    coverage: float | None
    report: Path


def manifold(
    kind: str,
    out: str | PathLike[str],
    *,
    points: int = 1000,
    dimension: int | None = None,
    f0_hz: float = 100.0,
    vowels: str | PathLike[str] | None = None,
    lossless: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    overwrite: bool = False,
) -> ManifoldResult:
    """Sample `speechmani.tract.vowel_manifold`, with the harmonics up to 5,000 Hz, into `out`.

    It writes ``points.npy``, ``harmonics.npy``, ``parameters.csv``, up to 1,000 ``sounds/`` and
    ``report.html``. `vowels` is a table of real vowels, ``vowel,f1,f2``, to draw beside the points.

    >>> result = manifold("one-tube", "curve", points=60)
    >>> round(result.dimension), result.components > 2
    (1, True)
    """
    out = Path(out)
    real = [] if vowels is None else _real_vowels(Path(vowels))
    if vowels is not None and Path(vowels).resolve() == (out / _PARAMETERS).resolve():
        raise SpeechmaniError(f"{vowels}: the results would replace this. Choose another folder.")
    physics = Physics.lossless() if lossless else Physics()
    staged = output_folder(out, [REPORT_NAME], overwrite=overwrite, series="sounds/point-*.wav")
    with use_workers(jobs), staged as stage:
        sampled = vowel_manifold(
            kind,
            count=whole(points, "points", _FEWEST_POINTS, MOST_POINTS),
            dimension=dimension,
            f0_hz=f0_hz,
            harmonic_count=int(_TOP_HZ / within(f0_hz, "f0_hz", 40, 1000)),
            physics=physics,
            seed=seed,
        )
        found = formants(sampled.tracts, physics=physics)
        centred = sampled.points - sampled.points.mean(axis=0)
        _, strengths, axes = np.linalg.svd(centred, full_matrices=False)
        explained = np.cumsum(strengths**2) / np.sum(strengths**2)
        result = ManifoldResult(
            sampled,
            found,
            intrinsic_dimension(sampled.points),
            int(np.searchsorted(explained, 0.99)) + 1,
            coverage(found, real) if real else None,
            out / REPORT_NAME,
        )

        heard = spread(len(centred), _MOST_SOUNDS)
        sounds = _sounds(sampled, heard, physics)
        names = {row: f"sounds/point-{row:05}.wav" for row in heard.tolist()}
        for name, sound in zip(track(names.values(), "Writing", len(names)), sounds, strict=True):
            write_audio(stage / name, sound, _SAMPLE_RATE)
        _write_arrays(stage, sampled, found, names)
        write_manifold_report(
            stage / REPORT_NAME,
            sampled,
            found,
            physics=physics,
            heard=heard,
            sounds=sounds,
            sample_rate=_SAMPLE_RATE,
            positions=centred @ axes[:2].T,
            explained=explained,
            real=real,
            dimension=result.dimension,
            components=result.components,
            coverage=result.coverage,
        )
    return result


def _real_vowels(table: Path) -> list[MeasuredVowel]:
    """Without the consonants, whose formants are also in the table that `measure` writes."""
    rows = read_vowel_formants(table)
    sounds = ipa_of(row.label for row in rows)
    consonants = {label for label, ipa in sounds.items() if broad_class(ipa) != "vowel"}
    pauses = {row.label for row in rows if row.label and is_silence(row.label)}
    if vowels := [row for row in rows if row.label not in consonants | pauses]:
        return vowels
    raise SpeechmaniError(f"{table}: every row is a consonant or a pause. Give a table of vowels.")


def _sounds(sampled: VowelManifold, rows: np.ndarray, physics: Physics) -> np.ndarray:
    sounds = synthesize(
        sampled.tracts[rows],
        f0_hz=sampled.f0_hz,
        duration_s=_SOUND_S,
        sample_rate=_SAMPLE_RATE,
        physics=physics,
    )
    return faded(sounds, _SAMPLE_RATE)


def _write_arrays(
    folder: Path, sampled: VowelManifold, found: Formants, sounds: dict[int, str]
) -> None:
    np.save(folder / "points.npy", sampled.points)
    np.save(folder / "harmonics.npy", sampled.harmonics)
    measures = [f"{letter}{n}" for letter in "fb" for n in range(1, 5)]
    values = np.hstack(
        [sampled.parameters, found.frequency_hz.round(1), found.bandwidth_hz.round(1)]
    )
    write_table(
        folder / _PARAMETERS,
        ["point", *sampled.parameter_names, *measures, "sound"],
        ([row, *numbers, sounds.get(row)] for row, numbers in enumerate(values.tolist())),
    )


def coverage(found: Formants, real: Sequence[MeasuredVowel]) -> float:
    measured = np.log([(vowel.f1_hz, vowel.f2_hz) for vowel in real])
    distance, _ = KDTree(np.log(found.frequency_hz[:, :2])).query(measured, p=np.inf)
    return float(np.mean(distance <= np.log1p(NEAR)))
