"""A recording's results as a TextGrid, which carries the number of its version.

Two versions may differ by one label alone. A file saved from the older then looks just like the
newer with that label corrected. So from the second version on, our tiers end a few tenths of a
nanosecond early, by an amount that grows with each version and that Praat keeps.
"""

from collections.abc import Sequence
from dataclasses import replace

from speechmani.corpus._intervals import SAME_TIME_S, within
from speechmani.corpus._records import Tier
from speechmani.corpus.formats._textgrid_writing import format_textgrid
from speechmani.corpus.results._layout import TierLayout

_STEP_S = 1e-10


def stamp_for(number: int, duration_s: float) -> float | None:
    return round(duration_s - number * _STEP_S, 12) if number else None


def stamp_of(tiers: Sequence[Tier], duration_s: float) -> float | None:
    ends = (tier.span[1] for tier in tiers if tier.span)
    return min((end for end in ends if 0 < duration_s - end < SAME_TIME_S), default=None)


def textgrid_bytes(layout: TierLayout, end: float) -> bytes:
    def until_end(tier: Tier) -> Tier:
        inside = (within(s, 0.0, end) if s.end > end else s for s in tier.segments)
        return replace(tier, segments=tuple(s for s in inside if s.duration_s > 0), span=(0.0, end))

    tiers = [*layout.others, *map(until_end, layout.ours)]
    return format_textgrid(tiers, end, lambda _: None).encode()
