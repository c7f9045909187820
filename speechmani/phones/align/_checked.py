"""Fitting an alignment around the words and phones that a person has checked."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from speechmani.base import Segment
from speechmani.corpus import Annotation, is_silence, overlaid, overlapping


def around_checked(aligned: Annotation, given: Annotation) -> Annotation:
    """Each checked item replaces its aligned one, whose neighbours and word meet its new edges."""
    checked = given.only("words", "phones").where(lambda item: item.source == "checked")
    if not checked or not aligned:
        return overlaid(aligned, checked)
    moves = _moves(aligned.words, checked.words) | _moves(aligned.phones, checked.phones)
    edges = sorted({time for item in aligned for time in (item.start, item.end)})
    # An edge that does not move itself is pushed along by any that would pass it.
    wanted = np.array([moves.get(time, np.nan) for time in edges])
    earliest, latest = np.fmax.accumulate(wanted), np.fmin.accumulate(wanted[::-1])[::-1]
    moved = dict(zip(edges, np.fmax(np.fmin(edges, latest), earliest).tolist(), strict=True))
    fitted = aligned.mapped(lambda s: replace(s, start=moved[s.start], end=moved[s.end]))
    return overlaid(fitted.where(lambda item: item.end > item.start), checked)


def _moves(aligned: Sequence[Segment], checked: Sequence[Segment]) -> dict[float, float]:
    """Two checked items may replace one aligned item, and one may replace two."""
    starts, ends = dict[float, float](), dict[float, float]()
    for item in (each for each in checked if not is_silence(each.label)):
        near = overlapping(aligned, item)
        own = [s for s in near if 2 * _shared_s(s, item) > min(s.duration_s, item.duration_s)]
        if own:
            starts.setdefault(own[0].start, item.start)
            ends[own[-1].end] = item.end
    return starts | ends


def _shared_s(first: Segment, second: Segment) -> float:
    return min(first.end, second.end) - max(first.start, second.start)
