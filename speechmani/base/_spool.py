"""Results by recording, in memory while they are few and on disk when there are many."""

import os
import tempfile
import weakref
import zlib
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import IO, Any, NamedTuple, TypeVar

import msgspec

Items = TypeVar("Items", bound=Iterable[Any])

MOST_HELD_ITEMS = 100_000
"""About the phones of two hours, which take 25 MB."""


class _Place(NamedTuple):
    start: int
    size: int


class Spool(Mapping[str, Items]):
    """A dict of collections of the type `kind`. Its file is deleted with it. It is for one thread.

    >>> spool = Spool(tuple[int, ...], [("a", (1, 2))])
    >>> spool["b"] = tuple(range(200_000))
    >>> spool["a"], spool["b"][-1]
    ((1, 2), 199999)
    """

    def __init__(self, kind: type[Items], pairs: Iterable[tuple[str, Items]] = ()) -> None:
        self._kind, self._count = kind, 0
        self._values: dict[str, Items | _Place] = {}
        self.update(pairs)

    def update(self, pairs: Iterable[tuple[str, Items]]) -> None:
        for name, items in pairs:
            self[name] = items

    def __setitem__(self, name: str, items: Items) -> None:
        self._count += sum(1 for _ in items)
        if self._count <= MOST_HELD_ITEMS:
            self._values[name] = items
            return
        packed = msgspec.msgpack.encode(items, enc_hook=lambda numpy_scalar: numpy_scalar.item())
        start = self._file.seek(0, os.SEEK_END)
        self._values[name] = _Place(start, self._file.write(zlib.compress(packed, 1)))

    def __getitem__(self, name: str) -> Items:
        if not isinstance(found := self._values[name], _Place):
            return found
        self._file.seek(found.start)
        packed = zlib.decompress(self._file.read(found.size))
        return msgspec.msgpack.decode(packed, type=self._kind)

    def __contains__(self, name: object) -> bool:
        return name in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(dict(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (list(self.items()),)

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file
