"""Normalised frames in the cache, read as one matrix with each frame's context stacked beside it.

Recordings are packed into shards, so that rows scattered over thousands of recordings come from
a few memory maps.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from speechmani.features._cache_entry import CacheEntry

NO_CONTEXT = ((0, 1.0),)


@dataclass(frozen=True, eq=False)
class FrameMatrix:
    """A `Rows` of float32 frames. A stack never reaches past its recording: the end repeats.

    Recording r has the rows ``starts[r]:starts[r + 1]``, which are stored in
    ``shards[shard_of[r]]`` from its row ``stored_at[r]`` on.
    """

    shards: tuple[CacheEntry, ...]
    starts: np.ndarray
    shard_of: np.ndarray
    stored_at: np.ndarray
    context: tuple[tuple[int, float], ...]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self.context) * self.shards[0].shape[1]

    def __len__(self) -> int:
        return int(self.starts[-1])

    def __getitem__(self, index: Any, /) -> np.ndarray:
        rows = self._row_numbers(index)
        offsets, weights = zip(*self.context, strict=True)
        recording = np.searchsorted(self.starts, rows, side="right") - 1
        first = self.stored_at[recording]
        last = first + self.starts[recording + 1] - self.starts[recording] - 1
        centre = first + rows - self.starts[recording]
        stored = np.clip(centre[:, None] + offsets, first[:, None], last[:, None])

        width = self.shards[0].shape[1]
        stacks = np.empty((len(rows), len(offsets), width), np.float32)
        shard_of = self.shard_of[recording]
        for shard in np.flatnonzero(np.bincount(shard_of)):
            here = np.flatnonzero(shard_of == shard)
            stacks[here] = self.shards[shard].take(stored[here])
        frames = stacks.reshape(len(rows), self.shape[1])
        frames *= np.repeat(np.array(weights, np.float32), width)
        return frames

    def excerpts(self, numbers: list[int], rows: list[range]) -> Self:
        """The matrix whose recordings are these `rows` of the recordings with these `numbers`."""
        return replace(
            self,
            starts=np.cumsum([0, *map(len, rows)]),
            shard_of=self.shard_of[numbers],
            stored_at=self.stored_at[numbers] + np.array([each.start for each in rows], np.intp),
        )

    def _row_numbers(self, index: Any) -> np.ndarray:
        if isinstance(index, slice):
            return np.arange(*index.indices(len(self)))
        rows = np.asarray(index)
        if rows.dtype == bool:
            rows = np.flatnonzero(rows)
        if rows.ndim != 1 or (rows.size and not 0 <= rows.min() <= rows.max() < len(self)):
            raise IndexError(f"expected a slice or a list of row numbers below {len(self)}")
        return rows.astype(np.intp, copy=False)
