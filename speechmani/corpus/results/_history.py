"""Every version of a TextGrid or ELAN file that we have written.

Praat saves the copy that it opened, however old. Compared with our latest version, all the old
guesses in it would look like corrections, so we compare it with the version that it came from.
"""

import os
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from speechmani.base import LabelSource, Segment
from speechmani.corpus._records import CHECKED_TIER, Tier

Entry = tuple[str, float, float, str, LabelSource]
"""A tier's name, and an interval's start, end, label and source."""

# A user may well type an old guess again, so one label does not prove that a copy is old.
_ONE_LABEL = 2
_MISSING_MARK = 3


@dataclass(frozen=True)
class Version:
    """`headers` are the tiers without their intervals. `stamp` is what the file says of its age."""

    number: int = -1
    stamp: float | None = None
    headers: tuple[Tier, ...] = ()
    entries: frozenset[Entry] = frozenset()

    def tiers(self) -> list[Tier]:
        found = defaultdict(list)
        for name, start, end, label, source in sorted(self.entries):
            found[name].append(Segment(start, end, label, source=source))
        return [replace(tier, segments=tuple(found[tier.name])) for tier in self.headers]


@dataclass(frozen=True)
class History:
    """The `latest` version, and where in the log each earlier one lies, the oldest first.

    The log holds an earlier version as the entries by which it differs from the next. `digest` is
    that of the file as we wrote it. Once `is_edited`, the file holds the user's own work.
    """

    latest: Version = Version()
    earlier: tuple[tuple[int, int], ...] = ()
    digest: str = ""
    is_edited: bool = False

    def followed_by(self, tiers: Sequence[Tier], stamp: float | None, log: "Log") -> "History":
        """Add a version with this stamp, unless the latest has the same tiers."""
        headers = tuple(replace(t, segments=(), untimed=frozenset()) for t in tiers)
        entries = frozenset(
            (t.name, float(s.start), float(s.end), str(s.label), s.source)
            for t in tiers
            for s in t.segments
        )
        last = self.latest
        if entries == last.entries and _names(headers) == _names(last.headers):
            return replace(self, latest=replace(last, headers=headers))
        earlier = self.earlier
        if last.number >= 0:
            earlier += (log.append(replace(last, entries=last.entries ^ entries)),)
        latest = Version(last.number + 1, stamp, headers, entries)
        return replace(self, latest=latest, earlier=earlier)

    def origin(
        self,
        tiers: Sequence[Tier],
        stamp: float | None,
        log: "Log",
        saved_before: Callable[[int], Iterable[Segment]] = lambda number: (),
    ) -> Version:
        """The version that these tiers were edited from.

        Their stamp settles it. The first version has none, and some programs drop it, so
        otherwise it is the version that the fewest edits would have turned into them. The edits
        that were `saved_before` from a version's copy do not count against it again.
        """
        if stamp is not None and stamp == self.latest.stamp:
            return self.latest
        known = {tier.name for tier in self.latest.headers}
        found = {_rounded(t.name, s.start, s.end, s.label) for t in tiers for s in t.segments}
        labels = {entry[1:] for entry in found}
        renamed = {entry[1:] for entry in found if entry[0] not in known}

        def cost(entries: Iterable[Entry]) -> int:
            labelled = (_rounded(*entry[:4]) for entry in entries if entry[3])
            return sum(
                -1
                # A turn is labelled with its tier's name, and so outlasts a renaming of the tier.
                if e in found or e[1:] in (labels if e[3] == e[0] else renamed)
                else _MISSING_MARK
                if e[0] == CHECKED_TIER
                else 1
                for e in labelled
            )

        def credit(version: Version) -> int:
            edits = (_rounded("", s.start, s.end, s.label) for s in saved_before(version.number))
            return (version.stamp is None) + _ONE_LABEL * sum(e[1:] in labels for e in edits)

        entries, total = set(self.latest.entries), 0
        best, least = self.latest, -_ONE_LABEL - credit(self.latest)
        for change in log.read(reversed(self.earlier)):
            total += cost(change.entries - entries) - cost(change.entries & entries)
            entries ^= change.entries
            is_stamped = stamp is not None and stamp == change.stamp
            if is_stamped or total - credit(change) < least:
                best, least = replace(change, entries=frozenset(entries)), total - credit(change)
            if is_stamped:
                break
        return best

    def distance(self, tiers: Sequence[Tier], log: "Log") -> int:
        """How many labels differ between these tiers and the version that is most like them."""
        found = {_rounded("", s.start, s.end, s.label) for t in tiers for s in t.segments}
        written = {_rounded("", *entry[1:4]) for entry in self.origin(tiers, None, log).entries}
        return sum(bool(entry[3]) for entry in found ^ written)


class Log:
    """A file that only grows. What is appended waits in memory until `flush`."""

    def __init__(self, path: Path) -> None:
        self._path, self._waiting = path, bytearray()

    def append(self, change: Version) -> tuple[int, int]:
        start = len(self._waiting) + (self._path.stat().st_size if self._path.is_file() else 0)
        self._waiting += (content := zlib.compress(encoded(change), 1))
        return start, start + len(content)

    def read(self, places: Iterable[tuple[int, int]]) -> Iterator[Version]:
        content = (self._path.read_bytes() if self._path.is_file() else b"") + self._waiting
        with suppress(zlib.error):  # If the log was lost, only the latest version is known.
            for start, end in places:
                yield msgspec.json.decode(zlib.decompress(content[start:end]), type=Version)

    def flush(self) -> None:
        if self._waiting:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("ab") as file:
                file.write(self._waiting)
                file.flush()
                os.fsync(file.fileno())
            self._waiting.clear()


def encoded(content: object) -> bytes:
    return msgspec.json.encode(
        content, order="deterministic", enc_hook=lambda numpy_scalar: numpy_scalar.item()
    )


def _names(tiers: Iterable[Tier]) -> list[tuple[str, object]]:
    return [(tier.name, tier.key) for tier in tiers]


def _rounded(name: str, start: float, end: float, label: str) -> tuple[str, int, int, str]:
    return name, round(1000 * start), round(1000 * end), label
