"""Laying one annotation over another."""

from collections.abc import Sequence
from dataclasses import replace

from speechmani.base import Segment
from speechmani.corpus._annotation import Annotation, Level
from speechmani.corpus._intervals import SAME_TIME_S, around_middle, overlay, within
from speechmani.corpus._labels import is_silence

_SHORTEST_PHONE_S = 0.02


def overlaid(*layers: Annotation) -> Annotation:
    """Later layers win where items of the same speaker and level meet."""
    tiers = layers[0].tiers()
    for layer in layers[1:]:
        for key, items in layer.tiers().items():
            tiers[key] = overlay_tier(key.level, tiers.get(key, []), items)
    return Annotation.from_tiers(tiers)


def overlay_tier(
    level: Level, earlier: Sequence[Segment], later: Sequence[Segment]
) -> list[Segment]:
    """As `overlay`, but a guessed phone that is replaced leaves no hole, which would be a pause.

    >>> guesses = [Segment(0, 1, "m", 0.5), Segment(1, 2, "a", 0.5)]
    >>> [(s.end, s.label) for s in overlay_tier("phones", guesses, [Segment(1.1, 2, "o")])]
    [(1.1, 'm'), (2, 'o')]
    """
    found, fixed = overlay(earlier, later), set(later)
    if level != "phones" or not later:
        return found
    closed: list[Segment] = []
    for item in found:
        last = closed[-1] if closed else None
        if last and item.start - last.end > SAME_TIME_S and (last in fixed or item in fixed):
            lost = around_middle(earlier, Segment(last.end, item.start, ""))
            if lost and not lost.is_trusted and _covers(lost, last.end, item.start):
                is_sliver = item.start - last.end < _SHORTEST_PHONE_S
                if _can_grow(last, fixed, is_sliver):
                    closed[-1] = replace(last, end=item.start)
                elif _can_grow(item, fixed, is_sliver):
                    item = replace(item, start=last.end)
                elif not is_sliver:
                    closed.append(within(lost, last.end, item.start))
        closed.append(item)
    return closed


def _covers(item: Segment, start: float, end: float) -> bool:
    return item.start - SAME_TIME_S <= start and end <= item.end + SAME_TIME_S


def _can_grow(item: Segment, fixed: set[Segment], is_sliver: bool) -> bool:
    """A pause takes over only what is too short to be a phone."""
    return item not in fixed and not item.is_trusted and (is_sliver or not is_silence(item.label))
