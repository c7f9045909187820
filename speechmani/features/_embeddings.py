"""Frames at a step of their own, from an encoder or from the user, read on our 10 ms grid."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from speechmani.features._cache_entry import CacheEntry
from speechmani.features._spectra import STEP_S

_SCALE_BYTES = 4


def resample(
    read: Callable[[slice], np.ndarray],
    count: int,
    first_s: float,
    step_s: float,
    rows: slice | np.ndarray,
) -> np.ndarray:
    """Interpolate `count` frames, centred on `first_s` + j·`step_s`, at the centres of our `rows`.

    >>> resample(np.array([[0.0], [4.0]]).__getitem__, 2, 0.01, 0.02, slice(0, 4)).ravel()
    array([0., 1., 3., 4.], dtype=float32)
    """
    times = (np.r_[rows] + 0.5) * STEP_S
    places = np.clip(np.round((times - first_s) / step_s, 6), 0, count - 1)
    before, after = np.floor(places).astype(int), np.ceil(places).astype(int)
    frames = np.asarray(read(slice(before[0], after[-1] + 1)), np.float32)
    earlier, later = frames[before - before[0]], frames[after - before[0]]
    later -= earlier
    later *= (places - before).astype(np.float32)[:, None]
    return np.add(earlier, later, out=later)


def pack(frames: np.ndarray) -> np.ndarray:
    """One byte per value, and a scale per frame. The error is under 0.4% of its largest value."""
    scale = np.maximum(np.abs(frames).max(axis=1, keepdims=True) / 127, 1e-20).astype("<f4")
    return np.hstack([scale.view(np.int8), np.rint(frames / scale).astype(np.int8)])


def packed_width(width: int) -> int:
    return width + _SCALE_BYTES


@dataclass(frozen=True, slots=True)
class PackedEmbedding:
    """An `Embedding` whose frames lie in the cache as `pack` left them."""

    entry: CacheEntry
    first_s: float
    step_s: float

    @property
    def key(self) -> str:
        return self.entry.key

    @property
    def width(self) -> int:
        return self.entry.shape[1] - _SCALE_BYTES

    def __getitem__(self, rows: slice | np.ndarray) -> np.ndarray:
        return resample(self._unpack, self.entry.shape[0], self.first_s, self.step_s, rows)

    def _unpack(self, rows: slice) -> np.ndarray:
        packed = self.entry[rows]
        return packed[:, _SCALE_BYTES:] * packed[:, :_SCALE_BYTES].copy().view("<f4")
