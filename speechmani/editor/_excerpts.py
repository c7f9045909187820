"""Models hear one turn at a time. This finds a recording's times and items in those excerpts."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from speechmani.base import Segment
from speechmani.corpus import Recording, excerpts, shifted


def to_hear(recording: Recording, left_out: Collection[str]) -> list[Recording]:
    return [each for each in excerpts(recording) if each.speaker not in left_out]


def into(excerpt: Recording, item: Segment) -> Segment:
    """The part of a recording's item that lies in the excerpt, in the excerpt's time."""
    moved = shifted(item, -(excerpt.offset_s or 0.0))
    start, end = max(moved.start, 0.0), min(moved.end, excerpt.duration_s)
    return replace(moved, start=start, end=end, speaker="")


def out_of(excerpt: Recording, item: Segment, speaker: str) -> Segment:
    return replace(shifted(item, excerpt.offset_s or 0.0), speaker=speaker)


def holding(heard: Iterable[Recording], item: Segment) -> Recording | None:
    """The excerpt of the item's speaker in which its middle lies."""
    middle = (item.start + item.end) / 2
    own = (each for each in heard if item.speaker in ("", each.speaker))
    return next((e for e in own if 0 <= middle - (e.offset_s or 0.0) < e.duration_s), None)


def are_same_sounds(heard: Iterable[Recording], others: Iterable[Recording]) -> bool:
    """They are not once a turn has moved, and a model then has to listen again."""
    return {(e.name, e.duration_s) for e in heard} == {(e.name, e.duration_s) for e in others}
