"""What a tier's name says: what the tier holds, and whose it is."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from speechmani.corpus._labels import normalise
from speechmani.corpus._problems import quoted, some
from speechmani.corpus._records import CHECKED_TIER, PREDICTED_TIER, Tier

# Where a name has several of these words, the first kind wins: "phone notes" are notes.
_KINDS = {
    "notes": r"notes?|comments?|gl(s|oss\w*)?|transl\w*|tradu\w*|morph\w*|kan|title|earlier",
    "words": r"words?|wrd|ort|mots?|palabras?|palavras?|worte?r?",
    "phones": r"(ph|f)on(e|em|ema|eme|eman|emes|emas|es|os?|s|en?|align)?|phonemes?|phn|mau",
    "vot": r"vot",
    "codes": r"free|f[tn]|ge|nt|ref|id|segnum|lang(uages?)?|lg|pos|ps|mb|style|stress"
    r"|creaky?|bursts?|closures?|noises?|events?",
    "syllables": r"syll\w*|tones?",
    "utterances": r"utt|utterances?|sentences?|phrases?|ortho\w*",
    "segments": r"segs?|segment(s|os|e|al)?|ph|phon[ae]tic|phonemic|ipa",
    "text": r"tx|te?xt|transcri\w*|default|turns?",
    "language": r"eng(lish)?|spanish|espanol|french|francais|portugues\w*|russian|indonesian",
}
_SPEAKERS = re.compile(r"(speaker|participant)s?([-_ ]?(id|name|code)s?)?|diari[sz]ation", re.I)
_WORD = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class TierName:
    """``Ann - phones`` and ``phones@Ann`` state a `speaker`, and the other part is the `role`.

    The `rest` of the role, as in ``Ann phones`` or ``phones 2``, may or may not be a speaker.
    """

    speaker: str
    role: str
    kind: str
    rest: str


@lru_cache(maxsize=1024)
def parse_name(name: str) -> TierName:
    """
    >>> parse_name("Ed Pos - words")
    TierName(speaker='Ed Pos', role='words', kind='words', rest='')
    >>> parse_name("phonèmes_KY25A")
    TierName(speaker='', role='phonèmes_KY25A', kind='phones', rest='KY25A')
    """
    speaker, _, role = normalise(name).rpartition(" - ")
    if not (speaker and _kind(role)):
        role, _, speaker = normalise(name).partition("@")
    rest = _WORD.sub(lambda word: "" if _kind(word[0]) else word[0], role).strip(" -_:.()[]")
    return TierName(speaker.strip(), role, _kind(role), rest)


def _kind(role: str) -> str:
    if role.startswith((PREDICTED_TIER, CHECKED_TIER)):
        return "results"
    if _SPEAKERS.fullmatch(role):
        return "speakers"
    plain = unicodedata.normalize("NFKD", role).encode("ascii", "ignore").decode().lower()
    words = _WORD.findall(plain)
    return next((k for k, names in _KINDS.items() for w in words if re.fullmatch(names, w)), "")


def matching_tiers(tiers: Sequence[Tier], wanted: str | int) -> list[Tier]:
    """The tiers of that name; failing that, in any case, of that number, or of each speaker."""
    name = normalise(str(wanted))
    exact = [tier for tier in tiers if normalise(tier.name) == name]
    loose = [tier for tier in tiers if normalise(tier.name).casefold() == name.casefold()]
    numbered = [tier for number, tier in enumerate(tiers, start=1) if str(number) == name]
    shared = [tier for tier in tiers if parse_name(tier.name).role.casefold() == name.casefold()]
    return numbered if isinstance(wanted, int) else exact or loose or numbered or shared


def no_such_tier(tiers: Sequence[Tier], wanted: str | int) -> str:
    listed = some((f"{quoted(tier.name)} ({n})" for n, tier in enumerate(tiers, start=1)), 12)
    return f"it has no tier {quoted(str(wanted))}. Give --tier one of {listed}."
