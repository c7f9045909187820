"""Write a corpus's frames as NumPy files."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Unpack

import numpy as np

from speechmani.base import (
    CorpusOptions,
    SpeechmaniError,
    StrPath,
    blocks,
    map_workers,
)
from speechmani.corpus import output_folder, write_table
from speechmani.features import FrameMatrix, Npy
from speechmani.jobs._open_corpus import open_corpus

INDEX_NAME = "features.csv"

_BLOCK_FRAMES = 16_384


@dataclass(frozen=True)
class FeaturesResult:
    """The .npy `files` by the name of their recording, and a line for each file `skipped`.

    They hold `frames` rows in all, of `dimensions` columns, `step_s` apart. `extracted` counts the
    recordings that were not yet in the cache.
    """

    files: dict[str, Path]
    frames: int
    dimensions: int
    step_s: float
    extracted: int
    skipped: tuple[str, ...]


def features(
    corpus: StrPath, out: StrPath, *, overwrite: bool = False, **options: Unpack[CorpusOptions]
) -> FeaturesResult:
    """Write each recording's frames, normalised per speaker, to ``out/<its path>.npy``.

    Each file is a float32 matrix whose row i covers the time [i, i + 1)·10 ms, without its
    context. ``out/features.csv`` lists them. The frames also stay in the cache for other jobs.

    >>> from speechmani import jobs
    >>> _ = jobs.synth("recordings", "i a u", speakers=1, utterances=1)
    >>> [path] = jobs.features("recordings", "frames").files.values()
    >>> np.load(path).shape[1]
    13
    """
    folder = Path(out)
    staged = output_folder(folder, [INDEX_NAME], overwrite=overwrite)
    with open_corpus(corpus, **options) as opened, staged as stage:
        if isinstance(opened.front_end, Npy) and Path(opened.front_end.npy_dir) == folder.resolve():
            raise SpeechmaniError(f"{out}: holds your own frames. Choose another folder for OUT.")
        frames = opened.frames()
        recordings = opened.corpus.recordings
        names = [str(PurePosixPath(r.name).with_suffix(".npy")) for r in recordings]
        spans = [frames.span(recording) for recording in recordings]
        tasks = [(stage.resolve() / name, span) for name, span in zip(names, spans, strict=True)]
        list(map_workers(partial(_save, frames.unstacked), tasks, "Writing frames"))
        rows = [
            [name, recording.name, recording.speaker, span.stop - span.start, frames.step_s]
            for name, recording, span in zip(names, recordings, spans, strict=True)
        ]
        write_table(stage / INDEX_NAME, ["npy", "audio", "speaker", "frames", "step_s"], rows)
    files = {r.name: folder / name for r, name in zip(recordings, names, strict=True)}
    count, dimensions = frames.unstacked.shape
    return FeaturesResult(files, count, dimensions, frames.step_s, frames.extracted, opened.skipped)


def _save(matrix: FrameMatrix, task: tuple[Path, slice]) -> None:
    """As `numpy.save`, a block at a time."""
    path, span = task
    shape = span.stop - span.start, matrix.shape[1]
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        header = {"descr": np.dtype(np.float32).str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        for block in blocks(shape[0], _BLOCK_FRAMES):
            file.write(matrix[span.start + block.start : span.start + block.stop].data)
