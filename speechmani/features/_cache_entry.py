"""A matrix in the cache, named by a digest of all that it was made from.

An entry appears by an atomic rename and never changes. So a killed run leaves no corrupt entry,
and runs that share the cache need no lock: at worst both write the same bytes.
"""

import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np

from speechmani.base import SpeechmaniError, blocks, replacing
from speechmani.features._errors import SetupError

SUFFIX = ".frames"

# Each map holds a file open, and macOS allows a process 256 by default.
_OPEN_MAPS = 64
_CHECKED_BYTES = 2**22


@dataclass(frozen=True, slots=True)
class CacheEntry:
    """A file of bare values, row after row, and then their checksum. Its maker knows the shape.

    With no `folder` the values are `held` in memory, as those of a caller's own array are.
    """

    folder: Path | None
    key: str
    shape: tuple[int, int]
    dtype: str
    held: np.ndarray | None = field(default=None, compare=False, repr=False)

    @property
    def path(self) -> Path:
        assert self.folder is not None
        return self.folder / f"{self.key}{SUFFIX}"

    @property
    def _row_bytes(self) -> int:
        return self.shape[1] * np.dtype(self.dtype).itemsize

    def is_complete(self) -> bool:
        if self.folder is None:
            return self.held is not None
        try:
            size, checksum = self.shape[0] * self._row_bytes, 0
            with self.path.open("rb") as file:
                for part in blocks(size, _CHECKED_BYTES):
                    checksum = zlib.crc32(file.read(part.stop - part.start), checksum)
                return file.read(5) == checksum.to_bytes(4)
        except OSError:
            return False

    def mark_used(self) -> None:
        with suppress(OSError):  # It may belong to another user of the cache.
            os.utime(self.path)

    def written(self, parts: Iterable[np.ndarray]) -> Self:
        if self.folder is None:
            return replace(self, held=np.vstack([part.astype(self.dtype) for part in parts]))
        # Plain writes, since a full disk kills a process that writes through a memory map.
        try:
            with replacing(self.path) as scratch, scratch.open("wb") as file:
                checksum = 0
                for part in parts:
                    file.write(values := np.ascontiguousarray(part, self.dtype).data)
                    checksum = zlib.crc32(values, checksum)
                file.write(checksum.to_bytes(4))
        except SpeechmaniError as error:
            cause = error.__cause__
            if not isinstance(cause, OSError):
                raise
            raise SetupError(
                f"{self.folder.parent}: cannot write to the feature cache ({cause.strerror}). Make "
                "room with `speechmani cache --clear`, or set SPEECHMANI_CACHE to another folder."
            ) from cause
        close_maps()  # One of them may be of the damaged file that this replaces.
        return self

    def __getitem__(self, rows: slice) -> np.ndarray:
        if self.held is not None:
            return self.held[rows]
        start, stop, _ = rows.indices(self.shape[0])
        with self._reading(), self.path.open("rb") as file:
            file.seek(start * self._row_bytes)
            stored = file.read((stop - start) * self._row_bytes)
        return np.frombuffer(stored, self.dtype).reshape(-1, self.shape[1])

    def take(self, rows: np.ndarray) -> np.ndarray:
        with self._reading():
            return (_mapped(self) if self.held is None else self.held).take(rows, axis=0)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise SetupError(
                f"{self.path}: cannot be read from the feature cache ({error.strerror}). If the "
                "cache was cleared during this run, run again. On a cluster, set SPEECHMANI_CACHE "
                "to a folder that every worker sees under the same path."
            ) from error


def close_maps() -> None:
    """A mapped file cannot be deleted on Windows, and elsewhere keeps its space."""
    _mapped.cache_clear()


@lru_cache(maxsize=_OPEN_MAPS)
def _mapped(entry: CacheEntry) -> np.ndarray:
    return np.asarray(np.memmap(entry.path, entry.dtype, "r", shape=entry.shape))
