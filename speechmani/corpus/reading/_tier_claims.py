"""Each tier's claim to hold one speaker's turns, utterances, words or phones."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from speechmani.base import Segment
from speechmani.corpus._annotation import Level
from speechmani.corpus._intervals import in_order
from speechmani.corpus._labels import is_silence, normalise
from speechmani.corpus._problems import quoted
from speechmani.corpus._records import Tier
from speechmani.corpus.reading._tier_levels import are_sentences, level_of, share_inside
from speechmani.corpus.reading._tier_names import TierName, parse_name

NAMED_BY_USER = 9
"""The highest rank. Those above 0 come from a tier's name, and the others from its labels."""


@dataclass(eq=False)
class Claim:
    """A tier, its labels that are not silence, and the `rank` of its claim to a `level`."""

    number: int
    tier: Tier
    name: TierName
    said: list[Segment]
    level: Level | None = None
    rank: int = 0

    def __str__(self) -> str:
        return f"{quoted(self.tier.name)} ({self.number})"

    @property
    def strength(self) -> tuple[int, bool, bool]:
        """A translation depends on its original, so the tier with no parent wins."""
        return self.rank, bool(self.said), self.level != "utterances" or not self.tier.parent

    @property
    def is_blank(self) -> bool:
        """Praat fills gaps with empty intervals. Elsewhere one is yet to be transcribed."""
        return not any(s.label.strip() or self.tier.span is None for s in self.tier.segments)

    def has_same_speaker(self, stronger: "Claim") -> bool:
        """Tiers that name nobody are different people's if they are alike but for their times."""
        if self.name.speaker and stronger.name.speaker:
            return self.name.speaker == stronger.name.speaker
        if self.rank == NAMED_BY_USER:
            return self.level == "phones" and self.name == stronger.name
        is_guess = self.rank <= 0 and self.level != "utterances"
        is_variant = is_guess or self.rank < stronger.rank or self.name.rest == stronger.name.rest
        is_simultaneous = share_inside(self.said, stronger.said, 0.5) > 0.7
        return is_simultaneous or (is_variant and not self.name.speaker)


def claims_of(tiers: Sequence[Tier], ignored: Sequence[Tier], is_transcribed: bool) -> list[Claim]:
    claims = [
        Claim(number, tier, _name_of(tier, tiers), _said(tier))
        for number, tier in enumerate(tiers, start=1)
    ]
    heeded = [c for c in claims if not c.tier.points and all(c.tier is not t for t in ignored)]
    sentences = defaultdict[str, list[Segment]](list)
    for c in (c for c in heeded if c.name.kind != "notes" and are_sentences(c.said)):
        sentences[c.name.speaker] += c.said
    for c in heeded:
        own = in_order(sentences.get(c.name.speaker, ())) if sentences else None
        c.level, c.rank = level_of(c.name, c.said, own, is_transcribed) or (None, 0)
        if c.level != "phones" and (c.is_blank or not c.tier.has_intervals):
            c.level = None
    _drop_weak_claims(claims, is_transcribed)
    return claims


def _drop_weak_claims(claims: list[Claim], is_transcribed: bool) -> None:
    """Beside words or phones, a tier such as ``topic`` is more likely a note than a transcript."""
    sure = {c.level for c in claims if c.said and (c.rank > 0 or c.level == "phones")}
    is_analysed = "words" in sure or ("phones" in sure and not is_transcribed)
    owners = {name for c in claims for name in (c.tier.parent, c.name.speaker)} - {""}
    for c in claims:
        is_note = c.level == "utterances" and c.rank <= 0 and c.tier.name not in owners
        is_syllables = c.name.kind == "syllables" and sure & {"words", "utterances"}
        if is_syllables or (is_note and is_analysed):
            c.level = None


def _name_of(tier: Tier, tiers: Sequence[Tier]) -> TierName:
    """In ELAN, a tier is its participant's, or else the speaker's whose tier it depends on."""
    name = parse_name(tier.name)
    speaker = normalise(tier.participant) or name.speaker
    parent = next((each for each in tiers if tier.parent and each.name == tier.parent), None)
    if parent is None or speaker:
        return replace(name, speaker=speaker)
    above = _name_of(parent, [each for each in tiers if each is not tier])
    return replace(name, speaker=above.speaker, rest=above.rest)


def _said(tier: Tier) -> list[Segment]:
    return in_order(s for s in tier.segments if not is_silence(normalise(s.label)))
