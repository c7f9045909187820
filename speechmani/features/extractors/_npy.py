"""The user's own frames: one .npy matrix per recording."""

import math
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Self

import numpy as np

from speechmani.base import SpeechmaniError, blocks
from speechmani.corpus import Recording
from speechmani.features._cache import digest
from speechmani.features._embeddings import resample
from speechmani.features._front_end import Embedder
from speechmani.features.extractors._embedded import Embedded

MAX_WIDTH = 8192
"""The projection holds a square matrix of this side."""

# NumPy parses the header with `ast`, which before Python 3.12 is not safe in several threads.
_parsing = Lock()


@dataclass(frozen=True, kw_only=True)
class Npy(Embedded):
    """The frames in `npy_dir`, `frame_step_s` apart. Narrow ones are treated like MFCCs."""

    kind = "npy"
    widest_unprojected = 48

    npy_dir: str = ""
    frame_step_s: float = math.nan

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.npy_dir or math.isnan(self.frame_step_s):
            raise SpeechmaniError(
                "--features npy needs to know where your frames are and how far apart. "
                "Give --npy-dir FOLDER and --frame-step SECONDS."
            )
        if not 0 < self.frame_step_s < 1:
            raise SpeechmaniError(
                f"--frame-step {self.frame_step_s:g}: the step is in seconds, between 0 and 1. "
                "For 20 ms give 0.02."
            )

    def opened(self) -> tuple[Self, Embedder]:
        if not (folder := Path(self.npy_dir).resolve()).is_dir():
            raise SpeechmaniError(f"{self.npy_dir}: no such folder. Check --npy-dir.")
        return replace(self, npy_dir=str(folder)), partial(_find, folder, self.frame_step_s)


@dataclass(frozen=True, slots=True)
class NpyEmbedding:
    """An `Embedding` read from the user's file, whose row j covers [j, j + 1)·`step_s`.

    Our own row 0 starts `offset_s` into it.
    """

    path: Path
    key: str
    width: int
    step_s: float
    offset_s: float

    def __getitem__(self, rows: slice | np.ndarray) -> np.ndarray:
        frames = _open(self.path)
        first_s = self.step_s / 2 - self.offset_s
        return resample(frames.__getitem__, len(frames), first_s, self.step_s, rows)


def _find(
    folder: Path, step_s: float, recording: Recording, *_: object
) -> tuple[NpyEmbedding, bool]:
    """Find a recording's frames and make sure that they can be its frames."""
    path = (folder / recording.file).with_suffix(".npy")
    frames = _open(path)
    if frames.ndim != 2 or frames.dtype.kind not in "fiu" or not frames.size:
        raise SpeechmaniError(
            f"{path}: holds {frames.dtype} values of shape {frames.shape}. "
            "Save a matrix of real numbers, one row per frame."
        )
    covered_s, offset_s = len(frames) * step_s, recording.offset_s or 0.0
    end_s, slack_s = offset_s + recording.duration_s, max(0.1, 2 * step_s)
    is_whole = recording.offset_s is None
    if covered_s < end_s - slack_s or (is_whole and covered_s > end_s + slack_s):
        raise SpeechmaniError(
            f"{path}: {len(frames)} rows at {step_s:g} s cover {covered_s:.2f} s, but the audio "
            f"lasts {'' if is_whole else 'at least '}{end_s:.2f} s. Check --frame-step, and that "
            "rows are frames."
        )
    if frames.shape[1] > MAX_WIDTH:
        raise SpeechmaniError(
            f"{path}: has {frames.shape[1]} columns. Reduce them to at most {MAX_WIDTH}."
        )
    own = frames[max(0, int(offset_s / step_s) - 1) : math.ceil(end_s / step_s) + 2]
    contents = []
    for block in (own[rows] for rows in blocks(len(own), 8192)):
        if not np.isfinite(block).all():
            raise SpeechmaniError(
                f"{path}: holds NaN or infinite values. Replace them with numbers."
            )
        contents.append(digest(block.tobytes()))
    key = digest(contents, own.shape, own.dtype.str, step_s, offset_s, recording.duration_s)
    return NpyEmbedding(path, key, frames.shape[1], step_s, offset_s), False


def _open(path: Path) -> np.ndarray:
    try:
        with _parsing:
            return np.lib.format.open_memmap(path, "r")
    except OSError as error:
        raise SpeechmaniError(
            f"{path}: cannot be read ({error.strerror}). --npy-dir needs one .npy file per "
            "recording, under the audio's own relative path and stem."
        ) from error
    except ValueError as error:
        raise SpeechmaniError(
            f"{path}: is not a NumPy matrix ({error}). Save it with numpy.save."
        ) from error
