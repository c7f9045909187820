"""Sorting intervals, filling their gaps, and laying them over or beside each other."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from heapq import heappop, heappush
from typing import TypeVar

from speechmani.base import PAUSE, Segment
from speechmani.corpus._problems import Note, quoted
from speechmani.corpus._records import TOUCHING_S, Tier

S = TypeVar("S", bound=Segment)

SAME_TIME_S = 2e-5
"""Some programs round a TextGrid's times to five decimals when they save it."""


def in_order(segments: Iterable[S]) -> list[S]:
    return sorted(segments, key=lambda segment: (segment.start, segment.end))


def tier_of(name: str, segments: Iterable[Segment]) -> Tier:
    """A tier from a format that does not tell point tiers from interval tiers."""
    found = tuple(segments)
    return Tier(name, found, points=bool(found) and all(s.start == s.end for s in found))


def lanes(tier: Tier, note: Note) -> list[Tier]:
    """The tier in order, then further tiers for the labels that do not fit on it.

    Praat silently drops the second of two intervals that start together, so none may.
    """
    if tier.points:
        groups = {True: in_order(tier.segments)}
    else:
        labelled = [s for s in tier.segments if s.label]
        ordered = in_order(s for s in tier.segments if s.end > s.start)
        if len(_apart(ordered)) > 1:  # an empty interval is not worth a tier of its own
            ordered = [s for s in ordered if s.label]
        groups = {False: ordered, True: in_order(s for s in labelled if s.end == s.start)}
    found = [
        replace(tier, segments=tuple(lane), points=points)
        for points, segments in groups.items()
        if segments or points == tier.points
        for lane in _apart(segments)
    ]
    if len(found) > 1:
        note(
            f"tier {quoted(tier.name)} has labels that overlap or have no length. They are on "
            f"further tiers, from {quoted(f'{tier.name} (2)')} on."
        )
    extra = (replace(lane, name=f"{tier.name} ({n})") for n, lane in enumerate(found[1:], start=2))
    return [found[0], *extra]


def _apart(ordered: list[Segment]) -> list[list[Segment]]:
    """Each goes on the first lane that is free. Heaps keep that quick when there are many."""
    found: list[list[Segment]] = [[]]
    free = [0]
    busy: list[tuple[float, int]] = []
    for segment in ordered:
        while busy and _follows(found[busy[0][1]][-1], segment):
            heappush(free, heappop(busy)[1])
        if not free:
            free.append(len(found))
            found.append([])
        lane = found[number := heappop(free)]
        if lane and lane[-1].end > segment.start:
            lane[-1] = replace(lane[-1], end=segment.start)
        lane.append(segment)
        heappush(busy, (segment.end, number))
    return found


def _follows(first: Segment, second: Segment) -> bool:
    return first.start < second.start and first.end - second.start < TOUCHING_S


def filled(tier: Tier, default_span: tuple[float, float]) -> Tier:
    """The tier with a span that holds all of it, and an empty interval in each gap."""
    start, end = tier.span if tier.span and tier.span[0] < tier.span[1] else default_span
    start = min([start, *(s.start for s in tier.segments)])
    end = max([end, *(s.end for s in tier.segments)])
    if tier.points:
        return replace(tier, span=(start, end))
    segments, reached = [], start
    for segment in in_order(tier.segments):
        if segment.start - reached > 1e-9:
            segments.append(Segment(reached, segment.start, ""))
        elif segment.start > reached:  # rounding error, not a gap
            segment = replace(segment, start=reached)
        segments.append(segment)
        reached = max(reached, segment.end)
    if end - reached > 1e-9 or not segments:
        segments.append(Segment(reached, end, ""))
        reached = end
    return replace(tier, segments=tuple(segments), span=(start, reached))


def within(segment: S, start: float, end: float) -> S:
    return replace(segment, start=max(segment.start, start), end=min(segment.end, end))


def shifted(segment: S, by_s: float) -> S:
    return replace(segment, start=round(segment.start + by_s, 9), end=round(segment.end + by_s, 9))


def overlapping(ordered: Sequence[S], segment: Segment) -> Sequence[S]:
    """Those of `ordered`, which lie apart, that share some time with the segment."""
    first = bisect_right(ordered, segment.start + SAME_TIME_S, key=lambda s: s.end)
    return ordered[first : bisect_left(ordered, segment.end - SAME_TIME_S, key=lambda s: s.start)]


def around_middle(ordered: Sequence[S], segment: Segment) -> S | None:
    """The one of `ordered`, which lie apart, that holds the segment's midpoint."""
    middle = (segment.start + segment.end) / 2
    index = bisect_right(ordered, middle, key=lambda s: s.start) - 1
    return ordered[index] if index >= 0 and middle < ordered[index].end else None


def same_times(first: Segment, second: Segment, within_s: float = SAME_TIME_S) -> bool:
    return max(abs(first.start - second.start), abs(first.end - second.end)) <= within_s


def runs(ordered: Iterable[Segment], gap_s: float = TOUCHING_S) -> list[tuple[float, float]]:
    """The stretches of time that the segments cover, with gaps under `gap_s` closed."""
    found: list[tuple[float, float]] = []
    for segment in ordered:
        if found and segment.start - found[-1][1] < gap_s:
            found[-1] = found[-1][0], max(found[-1][1], segment.end)
        else:
            found.append((segment.start, segment.end))
    return found


def overlay(earlier: Sequence[S], later: Sequence[S]) -> list[S]:
    """Lay clean segments over clean segments.

    An earlier one gives way where they meet. If it loses half its length or more it has been
    replaced, and no sliver of it stays, unless it is a pause.

    >>> earlier = [Segment(0, 1, "a"), Segment(1, 2, "b")]
    >>> [(s.start, s.end, s.label) for s in overlay(earlier, [Segment(0.25, 1.25, "c")])]
    [(0.25, 1.25, 'c'), (1.25, 2, 'b')]
    """
    if not earlier:
        return list(later)
    starts, ends = [s.start for s in later], [s.end for s in later]
    result = list(later)
    for segment in earlier:
        covers = later[bisect_right(ends, segment.start) : bisect_left(starts, segment.end)]
        if not covers:
            result.append(segment)
            continue
        free = zip(
            [segment.start, *(cover.end for cover in covers)],
            [*(cover.start for cover in covers), segment.end],
            strict=True,
        )
        pieces = [within(segment, start, end) for start, end in free if end - start >= TOUCHING_S]
        if segment.label == PAUSE or sum(p.duration_s for p in pieces) > segment.duration_s / 2:
            result += pieces
    return in_order(result)
