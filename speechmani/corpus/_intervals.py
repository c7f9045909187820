"""Sorting intervals, filling the gaps between them, and spreading overlaps over several tiers."""

from collections.abc import Iterable
from dataclasses import replace

from speechmani.base import Segment
from speechmani.corpus._problems import Note, quoted
from speechmani.corpus._records import TOUCHING_S, Tier


def in_order(segments: Iterable[Segment]) -> list[Segment]:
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
    found: list[list[Segment]] = [[]]
    for segment in ordered:
        lane = next((lane for lane in found if not lane or _follows(lane[-1], segment)), None)
        if lane is None:
            found.append(lane := [])
        elif lane and lane[-1].end > segment.start:
            lane[-1] = replace(lane[-1], end=segment.start)
        lane.append(segment)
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
