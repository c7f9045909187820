"""The versions of a TextGrid that we have written.

Praat saves the copy that it opened, which may be older than our latest. Compared with the latest,
all its old guesses would look like corrections, so we compare it with its own origin.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from operator import xor
from typing import Any, Self

from speechmani.base import Segment
from speechmani.corpus._intervals import in_order
from speechmani.corpus._records import CHECKED_TIER, Tier
from speechmani.corpus.results._drafts import Interval, Tiers

MOST_VERSIONS = 50
_COPY = "copy"

Entry = tuple[str, float, float, str, Any]
"""A tier's name, and an interval's start, end, label and source."""


@dataclass(frozen=True)
class Version:
    """The `tiers` that we generated, the `marks`, and the digests of tiers from the corpus."""

    tiers: Tiers = field(default_factory=dict)
    marks: Sequence[Segment] = ()
    copies: frozenset[str] = frozenset()

    def entries(self) -> Iterator[Entry]:
        for name, intervals in self.tiers.items():
            yield name, 0.0, 0.0, "", None  # an empty tier is still ours
            yield from ((name, s.start, s.end, s.label, s.source) for s in intervals)
        yield from ((CHECKED_TIER, s.start, s.end, s.label, None) for s in self.marks)
        yield from (("", 0.0, 0.0, copy, _COPY) for copy in sorted(self.copies))


@dataclass(frozen=True)
class History:
    """The `latest` entries, each with its confidence and runner-up.

    Each of the `changes` leads one version further back: its entries are added or taken away.
    """

    latest: dict[Entry, tuple[Any, ...]] = field(default_factory=dict)
    changes: Sequence[frozenset[Entry]] = ()

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        return cls(
            {tuple(row[:5]): tuple(row[5:]) for row in record.get("latest", ())},
            [frozenset(map(tuple, change)) for change in record.get("changes", ())],
        )

    def to_record(self) -> dict[str, Any]:
        return {
            "latest": [(*entry, *guess) for entry, guess in self.latest.items()],
            "changes": [sorted(change, key=repr) for change in self.changes],
        }

    def followed_by(self, version: Version) -> "History":
        latest: dict[Entry, tuple[Any, ...]] = dict.fromkeys(version.entries(), ())
        for name, intervals in version.tiers.items():
            for s in (s for s in intervals if s.confidence is not None):
                latest[name, s.start, s.end, s.label, s.source] = (
                    float(s.confidence or 0),
                    s.runner_up,
                )
        change = frozenset(latest.keys() ^ self.latest.keys())
        changes = [change, *self.changes] if change and self.latest else self.changes
        room = 8 * len(latest) + 2000
        kept = sum(size <= room for size in accumulate(map(len, changes)))
        return History(latest, changes[: min(kept, MOST_VERSIONS)])

    def version(self, entries: Iterable[Entry] | None = None) -> Version:
        """The latest, unless the `entries` of another are given."""
        tiers: dict[str, list[Interval]] = defaultdict(list)
        copies = set()
        for entry in self.latest if entries is None else entries:
            name, start, end, label, source = entry
            if source == _COPY:
                copies.add(label)
                continue
            confidence, runner_up = self.latest.get(entry) or (None, None)
            tiers[name] += [Interval(start, end, label, confidence, runner_up, source)] * (
                end > start
            )
        ordered = {name: in_order(intervals) for name, intervals in tiers.items()}
        marks = ordered.pop(CHECKED_TIER, ())
        return Version(ordered, marks, frozenset(copies))

    def older_origin(self, tiers: Sequence[Tier]) -> Version | None:
        """The earlier version that these tiers were edited from, unless it is the latest.

        A user may well type an old guess again, so labels are no evidence. But nobody puts two
        intervals just where we once had them, and a mark of ours seldom disappears.
        """
        spans = {(t.name, round(s.start, 4), round(s.end, 4)) for t in tiers for s in t.segments}
        marks = {round(s.start, 4) for t in tiers if t.name == CHECKED_TIER for s in t.segments}

        def likeness(entries: frozenset[Entry]) -> int:
            then = {(name, round(start, 4), round(end, 4)) for name, start, end, *_ in entries}
            same = sum(name != CHECKED_TIER for name, *_ in then & spans)
            ours = {round(start, 4) for name, start, *_ in entries if name == CHECKED_TIER}
            return same - 2 * len(ours - marks)

        versions = accumulate(self.changes, xor, initial=frozenset(self.latest))
        latest = next(versions)
        best = max(versions, key=likeness, default=latest)
        return self.version(best) if likeness(best) >= likeness(latest) + 2 else None


def tier_digest(tier: Tier) -> str:
    labelled = [
        (round(s.start, 4) + 0.0, round(s.end, 4) + 0.0, s.label) for s in tier.segments if s.label
    ]
    return hashlib.sha256(repr((tier.name, labelled)).encode()).hexdigest()[:16]
