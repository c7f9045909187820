"""Measure the shape of a corpus's sounds, or of any points."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Unpack

import numpy as np

from speechmani.base import (
    PAUSE,
    UNKNOWN,
    CorpusOptions,
    SpeechmaniError,
    StrPath,
    step,
    use_workers,
)
from speechmani.corpus import Recording, is_silence, output_folder
from speechmani.features import Frames
from speechmani.geometry import (
    CheegerCut,
    DimensionProfile,
    Persistence,
    Survey,
    as_points,
    dimension_profile,
    sample_rows,
    survey,
)
from speechmani.jobs._open_corpus import open_corpus
from speechmani.report import (
    REPORT_NAME,
    Moment,
    PhoneShape,
    write_geometry_report,
)

MOST_POINTS = 10_000
MOST_COLUMNS = 5_000
PHONE_FRAMES = (100, 1_000)
"""A phone needs the first of these to be measured, and is measured on at most the second."""
MOST_PHONES = 100

_LEFT_OUT = -1


@dataclass(frozen=True)
class GeometryResult:
    """What `geometry` measured on `n_points` distinct points, or frames of speech.

    `dimension` and `persistence` each carry a `caveat` if they cannot be trusted. `eigenvalues`
    and `cut` are those of the neighbour graph. `phone_dimensions` has each labelled phone with at
    least a second of sound.

    >>> from speechmani.jobs import geometry
    >>> np.save("line.npy", np.linspace([0, 0], [1, 2], 600))
    >>> round(geometry("line.npy", "shape").dimension.estimate)
    1
    """

    n_points: int
    dimension: DimensionProfile
    phone_dimensions: Mapping[str, DimensionProfile] = field(repr=False)
    eigenvalues: np.ndarray = field(repr=False)
    cut: CheegerCut = field(repr=False)
    persistence: Persistence = field(repr=False)
    skipped: tuple[str, ...]
    report: Path


def geometry(
    corpus: StrPath, out: StrPath, *, overwrite: bool = False, **options: Unpack[CorpusOptions]
) -> GeometryResult:
    """Measure dimension, spectrum and holes, and write a report to `out`.

    `corpus` is a folder of recordings, whose points are its frames of speech without their
    context, or a ``.npy`` matrix with a row for each point. At most 10,000 random points are
    measured, which takes some seconds.

    >>> from speechmani.jobs import geometry
    >>> angle = np.linspace(0, 2 * np.pi, 500, endpoint=False)
    >>> np.save("circle.npy", np.c_[np.cos(angle), np.sin(angle)])
    >>> geometry("circle.npy", "shape").persistence.betti
    (1, 1, 0)
    """
    source, folder = Path(corpus), Path(out)
    if source.is_file() or (source.suffix.lower() == ".npy" and not source.is_dir()):
        return _of_array(source, folder, options, overwrite)
    return _of_corpus(source, folder, options, overwrite)


def _of_array(path: Path, folder: Path, options: CorpusOptions, overwrite: bool) -> GeometryResult:
    seed = options.get("seed", 0)
    try:
        matrix = np.lib.format.open_memmap(path, mode="r")
    except (OSError, ValueError) as error:
        raise SpeechmaniError(
            f"{path}: cannot read this as a NumPy array ({getattr(error, 'strerror', error)}). "
            "Give a matrix saved by numpy.save, or a folder of recordings."
        ) from error
    if matrix.ndim != 2 or matrix.shape[1] > MOST_COLUMNS:
        raise SpeechmaniError(
            f"{path}: its shape is {matrix.shape}. Give a matrix with a row for each point and at "
            f"most {MOST_COLUMNS:,} columns."
        )
    rows = sample_rows(len(matrix), MOST_POINTS, seed)
    with (
        use_workers(options.get("jobs"), options.get("scheduler")),
        output_folder(folder, [REPORT_NAME], overwrite=overwrite) as stage,
    ):
        with _naming(path):
            points = as_points(matrix[rows], numbers=rows)
            found = survey(points, seed=seed)
        write_geometry_report(stage / REPORT_NAME, path.name, found, points, len(matrix), rows=rows)
    return _result(found, (), (), folder)


def _of_corpus(
    source: Path, folder: Path, options: CorpusOptions, overwrite: bool
) -> GeometryResult:
    with (
        open_corpus(source, **options) as opened,
        output_folder(folder, [REPORT_NAME], overwrite=overwrite) as stage,
    ):
        frames = opened.frames()
        corpus, seed = opened.corpus, opened.seed
        labels, codes = _frame_labels(frames, corpus.recordings)
        speech = np.flatnonzero(codes != _LEFT_OUT)
        rows = speech[sample_rows(len(speech), MOST_POINTS, seed)]
        if not len(rows):
            raise SpeechmaniError(f"{source}: the recordings are all pauses. Give some speech.")
        points = frames.unstacked[rows]
        with _naming(source):
            found = survey(points, seed=seed)
        with step("Measuring each phone"):
            phones = _phone_shapes(frames, labels, codes, seed)
        starts = [frames.span(recording).start for recording in corpus.recordings]
        moments = [
            Moment(
                corpus.recordings[n], (row - starts[n] + 0.5) * frames.step_s, labels[codes[row]]
            )
            for row, n in zip(rows, np.searchsorted(starts, rows, side="right") - 1, strict=True)
        ]
        with step("Writing the report"):
            write_geometry_report(
                stage / REPORT_NAME,
                corpus.root.name,
                found,
                points,
                len(speech),
                moments=moments,
                phones=phones,
                problems=corpus.problems,
            )
    return _result(found, phones, opened.skipped, folder)


def _frame_labels(frames: Frames, recordings: Sequence[Recording]) -> tuple[list[str], np.ndarray]:
    """The labels, the first being none, and each frame's number among them. Pauses are left out."""
    numbers = {PAUSE: 0}
    codes = np.full(frames.matrix.shape[0], _LEFT_OUT, np.int32)
    for recording in recordings:
        own = codes[frames.span(recording)]
        if not recording.tokens_only:
            own[~frames.is_quiet(recording)] = 0
        for segment in recording.segments:
            label = PAUSE if segment.label == UNKNOWN else segment.label
            code = (
                _LEFT_OUT if is_silence(segment.label) else numbers.setdefault(label, len(numbers))
            )
            own[round(segment.start / frames.step_s) : round(segment.end / frames.step_s)] = code
    return list(numbers), codes


def _phone_shapes(
    frames: Frames, labels: list[str], codes: np.ndarray, seed: int
) -> list[PhoneShape]:
    fewest, most = PHONE_FRAMES
    counts = np.bincount(codes[codes > 0])
    shapes = []
    for code in np.argsort(-counts, kind="stable")[:MOST_PHONES]:
        rows = np.flatnonzero(codes == code)
        if counts[code] >= fewest:
            points = np.unique(frames.unstacked[rows[sample_rows(len(rows), most, seed)]], axis=0)
            if len(points) >= fewest:
                shapes.append(PhoneShape(labels[code], len(points), dimension_profile(points)))
    return sorted(shapes, key=lambda shape: shape.profile.estimate)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except SpeechmaniError as error:
        raise SpeechmaniError(f"{path}: {error}") from error


def _result(
    found: Survey, phones: Sequence[PhoneShape], skipped: tuple[str, ...], folder: Path
) -> GeometryResult:
    return GeometryResult(
        n_points=found.n_points,
        dimension=found.dimension,
        phone_dimensions={shape.label: shape.profile for shape in phones},
        eigenvalues=found.eigenvalues,
        cut=found.cut,
        persistence=found.persistence,
        skipped=skipped,
        report=folder / REPORT_NAME,
    )
