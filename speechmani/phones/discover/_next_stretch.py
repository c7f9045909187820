"""Choosing the stretch of a draft whose checking will teach the model most."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from speechmani.base import Segment
from speechmani.corpus import is_silence

STRETCH_SEGMENTS = 8


def next_stretch(
    tiers: Mapping[str, Sequence[Segment]], avoided: Iterable[tuple[str, float, float]] = ()
) -> tuple[str, float, float] | None:
    """A recording's name, a start and an end. A segment with no confidence is trusted already.

    A segment is worth its doubt, and more if its phone is common and has few trusted tokens,
    since what is learned there carries over to many others.

    >>> draft = [Segment(0, 1, "a"), Segment(1, 2, "i", 0.9), Segment(2, 3, "u", 0.8)]
    >>> next_stretch({"sure.wav": draft, "unsure.wav": [Segment(0, 1, "i", 0.3)]})
    ('unsure.wav', 0, 1)
    """
    segments = [segment for tier in tiers.values() for segment in tier]
    trusted = Counter(s.label for s in segments if s.confidence is None)
    doubts: dict[str, float] = defaultdict(float)
    for s in segments:
        doubts[s.label] += 0 if s.confidence is None else 1 - s.confidence
    worth = {label: (doubt / (2 + trusted[label])) ** 0.5 for label, doubt in doubts.items()}
    skipped = list(avoided)
    best, found = 0.0, None
    for name, tier in tiers.items():
        spans = [(start, end) for each, start, end in skipped if each == name]
        is_open = [
            s.confidence is not None and not any(a < s.end and s.start < b for a, b in spans)
            for s in tier
        ]
        values = np.array(
            [(1 - (s.confidence or 0)) * worth[s.label] * (not is_silence(s.label)) for s in tier]
        )
        for first, stop in (
            np.flatnonzero(np.diff([False, *is_open, False])).reshape(-1, 2).tolist()
        ):
            size = min(STRETCH_SEGMENTS, stop - first)
            sums = np.convolve(values[first:stop], np.ones(size), "valid") / (size + 2)
            if sums.max() > best:
                best, at = sums.max(), first + int(sums.argmax())
                found = name, tier[at].start, tier[at + size - 1].end
    return found
