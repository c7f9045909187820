"""Write a corpus's frames as NumPy files."""

from collections import defaultdict
from dataclasses import dataclass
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
from speechmani.features import FrameMatrix, Npy, extract_frames
from speechmani.jobs._open_corpus import open_corpus

INDEX_NAME = "features.csv"

_COLUMNS = ("npy", "audio", "speaker", "frames", "step_s", "first_frame")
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
    In a conversation, the rows of each turn are those of its speaker, on their own channel.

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
        frames, talk = opened.frames(), [each for each in opened.whole.recordings if each.turns]
        parts = defaultdict(list)
        if talk:  # The time between turns needs frames too.
            between = extract_frames(talk, frames.front_end)
            for recording in filter(between.__contains__, talk):
                parts[recording.name].append(_Part(between.unstacked, between.span(recording), 0))
        rows = []
        for each in opened.corpus.recordings:
            part = _Part(
                frames.unstacked, frames.span(each), round((each.offset_s or 0) / frames.step_s)
            )
            if each.file in parts or each.offset_s is None:
                parts[each.file].append(part)
                rows.append(
                    [
                        _npy_name(each.file),
                        each.file,
                        each.speaker,
                        len(part),
                        frames.step_s,
                        part.first,
                    ]
                )
        tasks = [(stage.resolve() / _npy_name(name), own) for name, own in parts.items()]
        list(map_workers(_save, tasks, "Writing frames"))
        write_table(stage / INDEX_NAME, _COLUMNS, rows)
    return FeaturesResult(
        files={name: folder / _npy_name(name) for name in sorted(parts)},
        frames=sum(len(whole) for whole, *_ in parts.values()),
        dimensions=frames.unstacked.shape[1],
        step_s=frames.step_s,
        extracted=frames.extracted,
        skipped=opened.skipped,
    )


@dataclass(frozen=True)
class _Part:
    """The `rows` of a `matrix`, which go in a file from its row `first` on."""

    matrix: FrameMatrix
    rows: slice
    first: int

    def __len__(self) -> int:
        return self.rows.stop - self.rows.start


def _npy_name(recording: str) -> str:
    return str(PurePosixPath(recording).with_suffix(".npy"))


def _save(task: tuple[Path, list[_Part]]) -> None:
    """As `numpy.save`, a block at a time. The other parts go over the first, the whole."""
    path, parts = task
    count, width = len(parts[0]), parts[0].matrix.shape[1]
    dtype = np.dtype(np.float32)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        header = {"descr": dtype.str, "fortran_order": False, "shape": (count, width)}
        np.lib.format.write_array_header_1_0(file, header)
        origin = file.tell()
        for part in parts:
            file.seek(origin + part.first * width * dtype.itemsize)
            for block in blocks(min(len(part), count - part.first), _BLOCK_FRAMES):
                file.write(
                    part.matrix[part.rows.start + block.start : part.rows.start + block.stop].data
                )
