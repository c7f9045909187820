"""The tiers that a user adds to a results TextGrid, which every write keeps."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace

from speechmani.base import Segment
from speechmani.corpus._intervals import in_order
from speechmani.corpus._records import CHECKED_TIER, Tier
from speechmani.corpus.results._edits import is_marks

CONFLICT_SUFFIX = " (conflict)"


def tier_digest(tier: Tier) -> str:
    labelled = [_content(s) for s in tier.segments if s.label]
    return hashlib.sha256(repr((tier.name, labelled)).encode()).hexdigest()[:16]


def own_tiers(tiers: Iterable[Tier]) -> list[Tier]:
    """Each under a name of its own. Of the tier ``checked``, the marks that the user worded."""
    found: dict[str, Tier] = {}
    for tier in (tier for tier in tiers if not tier.key):
        if is_marks(tier):
            worded = (s for s in tier.segments if s.label.strip() not in ("", CHECKED_TIER))
            tier = Tier(CHECKED_TIER, tuple(worded))
        name = tier.name
        while name in found:
            name += "_"
        found[name] = replace(tier, name=name)
    return [tier for tier in found.values() if tier.segments or not is_marks(tier)]


def merged(current: Sequence[Tier], opened: Sequence[Tier], saved: Sequence[Tier]) -> list[Tier]:
    """The `current` tiers, with what was added and removed between `opened` and `saved`."""
    now, before, after = ({tier.name: tier for tier in each} for each in (current, opened, saved))
    for name in {**before, **after}:
        had, old, new = (
            {_content(s): s for s in each[name].segments} if name in each else {}
            for each in (now, before, after)
        )
        kept = {key: s for key, s in had.items() if key in new or key not in old}
        segments = in_order((kept | {key: s for key, s in new.items() if key not in old}).values())
        if name in after and (name in now or name not in before or segments):
            now[name] = replace(after[name], segments=tuple(segments))
        elif any(s.label for s in segments):
            now[name] = replace(now[name], segments=tuple(segments))
        else:
            now.pop(name, None)
    return list(now.values())


def conflict_tier(name: str, edits: Iterable[Segment]) -> Tier:
    labelled = (Segment(s.start, s.end, s.label or "(emptied)") for s in edits)
    return Tier(name + CONFLICT_SUFFIX, tuple(labelled))


def _content(segment: Segment) -> tuple[float, float, str]:
    return round(segment.start, 4) + 0.0, round(segment.end, 4) + 0.0, segment.label
