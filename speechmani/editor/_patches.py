"""Changes to a tier. The page sees a tier without holes: a gap stands wherever there is no item."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Annotated

import msgspec

from speechmani.base import PAUSE, Segment
from speechmani.corpus import (
    Annotation,
    ChangedError,
    Level,
    TierKey,
    around_middle,
    in_order,
    is_silence,
    overlapping,
    runs,
)

SAME_TIME_S = 1e-4


@dataclass(frozen=True)
class Patch:
    """Intervals as the user saw them, and those that replace them over the same span.

    A patch that is `label_only` was made on a token's card. The model may have moved that token
    since, and it then keeps its new times.
    """

    speaker: str
    level: Level
    before: list[Segment]
    after: Annotated[list[Segment], msgspec.Meta(min_length=1)]
    label_only: bool = False

    @property
    def key(self) -> TierKey:
        return TierKey(self.speaker, self.level)

    @property
    def span(self) -> Segment:
        return gap(self.after[0].start, self.after[-1].end)


class ConflictError(ChangedError):
    """Someone else has checked `theirs`, and the author of the `patch` has not seen it."""

    def __init__(self, patch: Patch, theirs: Segment) -> None:
        super().__init__(f"Meanwhile, this has been checked as “{theirs.label}”.")
        self.patch, self.theirs = patch, theirs


def gap(start: float, end: float) -> Segment:
    return Segment(start, end, PAUSE, source="predicted")


def is_gap(item: Segment) -> bool:
    return item.source == "predicted" and not item.label and item.confidence is None


def tiled(items: Iterable[Segment], start: float, end: float) -> list[Segment]:
    """
    >>> [(s.start, s.label) for s in tiled([Segment(1, 2, "a")], 0, 3)]
    [(0, ''), (1, 'a'), (2, '')]
    """
    found, reached = [], start
    for item in (*items, gap(end, end)):
        if item.start > reached + SAME_TIME_S:
            found.append(gap(reached, item.start))
        found.append(item)
        reached = item.end
    return found[:-1]


class Patcher:
    """An annotation as edits are applied to it."""

    def __init__(self, annotation: Annotation) -> None:
        self._tiers = annotation.tiers()
        self._channels = {turn.speaker: turn.channel for turn in annotation.turns if turn.channel}

    @property
    def annotation(self) -> Annotation:
        found = Annotation.from_tiers(self._tiers)
        # The page knows nothing of channels, so a turn that it has moved must get its own back.
        turns = (replace(turn, channel=self._channels.get(turn.speaker)) for turn in found.turns)
        return replace(found, turns=tuple(turns))

    def apply(self, patches: Sequence[Patch], *, overwrite: bool) -> None:
        """Apply all of them, or else none."""
        changed = {key: list(self._tiers.get(key, ())) for key in {each.key for each in patches}}
        for patch in patches:
            _apply(changed[patch.key], patch, overwrite)
        self._tiers |= changed


def patches_between(old: Annotation, new: Annotation) -> Iterator[Patch]:
    """The patches that turn `old` into `new`."""
    old_tiers, new_tiers = old.tiers(), new.tiers()
    for key in old_tiers | new_tiers:
        tiers = old_tiers.get(key, []), new_tiers.get(key, [])
        for span in runs(in_order(set(tiers[0]) ^ set(tiers[1]))):
            before, after = (tiled(overlapping(tier, gap(*span)), *span) for tier in tiers)
            yield Patch(*key, before, after)


def _apply(tier: list[Segment], patch: Patch, overwrite: bool) -> None:
    if patch.label_only:
        patch = _at_present_times(tier, patch)
    span, seen = patch.span, (*patch.before, *patch.after)
    covered = overlapping(tier, span)
    for item in covered:
        if item.is_trusted and not overwrite and not any(_is_same(item, s) for s in seen):
            raise ConflictError(patch, item)
    heads = [replace(s, end=span.start) for s in covered[:1] if s.start < span.start - SAME_TIME_S]
    tails = [replace(s, start=span.end) for s in covered[-1:] if s.end > span.end + SAME_TIME_S]
    first = bisect_right(tier, span.start + SAME_TIME_S, key=lambda s: s.end)
    stop = bisect_left(tier, span.end - SAME_TIME_S, key=lambda s: s.start)
    tier[first : max(first, stop)] = [*heads, *_worth_storing(patch.after), *tails]


def _at_present_times(tier: Sequence[Segment], patch: Patch) -> Patch:
    now = around_middle(tier, patch.span)
    if now is None or is_silence(now.label) != is_silence(patch.before[0].label):
        return patch
    before, after = (
        [replace(each[0], start=now.start, end=now.end)] for each in (patch.before, patch.after)
    )
    return replace(patch, before=before, after=after)


def _worth_storing(items: Sequence[Segment]) -> Sequence[Segment]:
    """Gaps are stored only where the user has put a boundary between them, to label them next."""
    has_split_gap = any(is_gap(one) and is_gap(other) for one, other in pairwise(items))
    return items if has_split_gap else [item for item in items if not is_gap(item)]


def _is_same(first: Segment, second: Segment) -> bool:
    distance = max(abs(first.start - second.start), abs(first.end - second.end))
    return first.label == second.label and distance < SAME_TIME_S
