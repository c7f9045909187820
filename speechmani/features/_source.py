"""What the cache holds for one recording, before any normalisation."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np

from speechmani.base import blocks
from speechmani.features._cache_entry import CacheEntry

Item = TypeVar("Item")

_BLOCK_FRAMES = 8192


class Embedding(Protocol):
    """Frames from an encoder or from the user, resampled to line up with the spectra."""

    @property
    def key(self) -> str: ...

    @property
    def width(self) -> int: ...

    def __getitem__(self, rows: slice | np.ndarray, /) -> np.ndarray: ...


@dataclass(frozen=True, slots=True)
class FrameSource:
    """A recording, or an excerpt: the `rows` of a recording's spectra and embedding.

    One that borrows its speaker's statistics from recordings of another bandwidth can be compared
    with them only in the lowest `shared_bands`.
    """

    name: str
    speaker: str
    spectra: CacheEntry
    embedding: Embedding | None
    rows: range
    shared_bands: int | None = None

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def key(self) -> tuple[object, ...]:
        return (self.embedding or self.spectra).key, self.rows, self.shared_bands

    def blocks(self) -> Iterator[slice]:
        for block in blocks(len(self), _BLOCK_FRAMES):
            yield slice(self.rows.start + block.start, self.rows.start + block.stop)

    def loudness_db(self, rows: slice) -> np.ndarray:
        return self.spectra[rows][:, 0].astype(np.float32)


def batches(items: Sequence[Item], size: Callable[[Item], float], limit: float) -> list[list[Item]]:
    """Group neighbouring items up to a total size of `limit`. A larger item stands alone.

    >>> batches([2, 3, 9, 1, 1], size=float, limit=5)
    [[2, 3], [9], [1, 1]]
    """
    groups: list[list[Item]] = []
    total = 0.0
    for item in items:
        total += size(item)
        if not groups or total > limit:
            groups.append([])
            total = size(item)
        groups[-1].append(item)
    return groups
