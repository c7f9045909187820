"""An annotation as named tiers, among the corpus's own tiers and those that the user added."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from speechmani.base import Segment
from speechmani.corpus._annotation import Annotation, TierKey
from speechmani.corpus._intervals import around_middle, in_order, lanes, overlay, runs
from speechmani.corpus._records import CHECKED_TIER, Tier
from speechmani.corpus.results._edits import is_marks
from speechmani.corpus.results._own_tiers import tier_digest


@dataclass(frozen=True)
class TierLayout:
    """`others` come from the corpus or the user, and `ours` are new tiers, with ``checked`` last.

    A transcript in the corpus is corrected on the very tier that it came from, so some of the
    others have a `key` too. `copies` are the digests of those that are the corpus's, unchanged.
    """

    others: list[Tier]
    ours: list[Tier]
    copies: frozenset[str]

    @property
    def remembered(self) -> list[Tier]:
        """What the history needs. The corpus's tiers are known by their digests."""
        own = (tier for tier in self.others if tier.key or tier_digest(tier) not in self.copies)
        return [*own, *self.ours]


def tier_name(key: TierKey, phone_tier: str) -> str:
    """
    >>> [tier_name(TierKey("Ann", level), "phones") for level in ("turns", "utterances", "phones")]
    ['Ann', 'Ann - text', 'Ann - phones']
    """
    if key.level == "turns":
        return key.speaker or key.level
    name = {"utterances": "text", "phones": phone_tier}.get(key.level, key.level)
    return f"{key.speaker} - {name}" if key.speaker else name


def lay_out(
    annotation: Annotation,
    corpus_tiers: Sequence[Tier],
    own: Sequence[Tier],
    phone_tier: str,
    renamed: Mapping[TierKey, str],
) -> TierLayout:
    tiers = annotation.tiers()
    copies = [
        lane if number == 0 else replace(lane, key=None)
        for tier in corpus_tiers
        for number, lane in enumerate(lanes(tier, lambda _: None))
    ]
    copies = [_corrected(tier, tiers, renamed) for tier in copies]
    shown = {tier.key for tier in copies}
    ours = [
        Tier(renamed.get(key) or tier_name(key, phone_tier), tuple(items), key=key)
        for key, items in tiers.items()
        if key not in shown and (key.level == "phones" or any(s.source != "given" for s in items))
    ]
    if not (ours or copies):
        ours = [Tier(phone_tier, (), key=TierKey("", "phones"))]
    taken = {tier.name for tier in ours} | {CHECKED_TIER}
    marks = _marks(annotation, [s for tier in filter(is_marks, own) for s in tier.segments])
    copies = [_clear_of(tier, taken) for tier in copies]
    digests = frozenset(tier_digest(tier) for tier in copies if not tier.key)
    taken |= {tier.name for tier in copies if tier.key}
    added = {t.name: t for t in (_clear_of(t, taken) for t in own if not is_marks(t))}
    others = [tier if tier.key else added.pop(tier.name, tier) for tier in copies]
    for lane in (lane for tier in added.values() for lane in lanes(tier, lambda _: None)):
        others.append(_clear_of(lane, {tier.name for tier in others}))
    return TierLayout(others, ours + [Tier(CHECKED_TIER, marks)] * bool(marks), digests)


def _corrected(
    tier: Tier, tiers: Mapping[TierKey, Sequence[Segment]], renamed: Mapping[TierKey, str]
) -> Tier:
    """The corpus's utterances or words with our changes. Words that we have timed need a tier."""
    if tier.key is None or tier.key.level not in ("utterances", "words", "vot"):
        return replace(tier, key=None)
    changes = [s for s in tiers.get(tier.key, ()) if s.source != "given"]
    if tier.key.level == "words" and not all(s.is_trusted for s in changes):
        return replace(tier, key=None)
    segments = tuple(overlay(tier.segments, changes))
    return replace(tier, name=renamed.get(tier.key, tier.name), segments=segments)


def _clear_of(tier: Tier, taken: set[str]) -> Tier:
    while tier.name in taken:
        tier = replace(tier, name=f"{tier.name} (earlier)")
    return tier


def _marks(annotation: Annotation, worded: Sequence[Segment]) -> tuple[Segment, ...]:
    """The marks that the user worded, and ours over the other checked phones."""
    own = lanes(Tier(CHECKED_TIER, tuple(worded)), lambda _: None)[0].segments
    checked = (s for s in annotation.phones if s.source == "checked")
    bare = in_order(s for s in checked if not around_middle(own, s))
    return tuple(overlay([Segment(start, end, CHECKED_TIER) for start, end in runs(bare)], own))
