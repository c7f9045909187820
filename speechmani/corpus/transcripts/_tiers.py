"""Which tiers of a file hold what was said: one for each speaker."""

import re
from collections.abc import Sequence

from speechmani.corpus._labels import is_silence, normalise
from speechmani.corpus._records import Tier
from speechmani.corpus.reading._tier_choice import matching_tiers, seems_to_hold_phones, word_tier
from speechmani.corpus.results._drafts import around_middle

_SPEECH = re.compile(r"\b(tx|te?xt|transcri\w*|utt\w*|phrases?|sentences?|ortho\w*|ipa|default)\b")
_ABOUT_SPEECH = re.compile(
    r"\b(transl\w*|tradu\w*|free|f[tn]|gl(s|oss\w*)?|ge|notes?|nt|comments?|ref|id|segnum|lang\w*"
    r"|speakers?|pos|ps|morph\w*|mb|syll\w*|tones?|kan|predicted|checked|earlier|english|eng)\b"
)


def transcript_tiers(tiers: Sequence[Tier], ignored: Sequence[str]) -> list[Tier]:
    """The likeliest tier, and those that are filled at other times or by another participant."""
    left_out = [tier for name in ignored for tier in matching_tiers(tiers, name)]
    usable = [
        tier
        for tier in tiers
        if tier.has_intervals and _spoken(tier).segments and tier not in left_out
        if not _ABOUT_SPEECH.search(_plain(tier)) and not seems_to_hold_phones(tier)
    ]
    chosen: list[Tier] = []
    for tier in sorted(usable, key=lambda t: (not _SPEECH.search(_plain(t)), not word_tier([t]))):
        if not any(_is_same_speech(_spoken(tier), _spoken(other)) for other in chosen):
            chosen.append(tier)
    return chosen


def _plain(tier: Tier) -> str:
    return tier.name.lower().replace("_", " ")


def _spoken(tier: Tier) -> Tier:
    segments = tuple(s for s in tier.segments if not is_silence(normalise(s.label)))
    return Tier(tier.name, segments, participant=tier.participant)


def _is_same_speech(tier: Tier, other: Tier) -> bool:
    if tier.participant and other.participant:
        return tier.participant == other.participant
    inside = sum(around_middle(other.segments, s) is not None for s in tier.segments)
    return inside > 0.8 * len(tier.segments)
