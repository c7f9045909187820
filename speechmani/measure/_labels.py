"""Labels taken apart: a phone, and the stress, tone and length that are written on it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from speechmani.corpus import broad_class, ipa_of

_STRESS_MARKS = {"ˈ": 1, '"': 1, "ˌ": 2, "%": 2}
_LENGTH_MARKS = {"ː": "long", ":": "long", "ˑ": "half-long", "\u0306": "extra-short"}
ACCENTS = {
    "\u030b": "XH", "\u0301": "H", "\u0304": "M", "\u0300": "L", "\u030f": "XL",
    "\u0302": "HL", "\u030c": "LH", "\u1dc4": "MH", "\u1dc5": "LM", "\u1dc6": "ML",
    "\u1dc7": "HM", "\u1dc8": "LHL", "\u1dc9": "HLH",
}  # fmt: skip
_X_SAMPA_TONES = {"T": "XH", "H": "H", "M": "M", "L": "L", "B": "XL", "F": "HL", "R": "LH"}
_X_SAMPA_DIGITS = dict(zip("123456789", "ɨøɜɾɫɐɤɵœ", strict=True))
_ARPABET_VOWEL = re.compile(r"([aeiou][a-z])([012])", re.IGNORECASE)
_WRITTEN_TONE = re.compile(r"(.+?)(?:_([THMLBFR])|_?(\d{1,3})|([˥˦˧˨˩]+|[⁰¹²³⁴⁵⁶⁷⁸⁹]+))")
_SYLLABLE = re.compile(r"[b-df-hj-np-tv-z]{0,3}[aeiouüv]{1,3}(ng|[mnptkr])?")
MARKED_SHARE = 0.1
"""A corpus marks a property, so that no mark means something, if this share of vowels has it."""


@dataclass(frozen=True)
class LabelParts:
    """`stress` is 1 for primary, 2 for secondary and 0 for none. `kind` is the broad class."""

    phone: str
    stress: int | None = None
    tone: str = ""
    length: str = ""
    kind: str = ""
    ipa: str = ""


def label_parts(labels: Sequence[str]) -> list[LabelParts]:
    """The parts of each token's label. They are read together, as one system of transcription.

    >>> [(each.phone, each.stress) for each in label_parts(["AH1", "B", "AH0"])]
    [('AH', 1), ('B', None), ('AH', 0)]
    >>> [(each.phone, each.tone, each.length) for each in label_parts(["á", "aː", "m"])]
    [('a', 'H', 'short'), ('a', 'L', 'long'), ('m', '', '')]
    """
    counts, sounds = Counter(labels), ipa_of(labels)
    numbered = [label for label in counts if label[1:] and label[-1].isdigit()]
    is_arpabet = all(map(_ARPABET_VOWEL.fullmatch, numbered))
    parts = {label: _split(label, sounds.get(label, ""), is_arpabet) for label in counts}
    phones = ipa_of(each.phone for each in parts.values())
    for label, each in parts.items():
        if ipa := phones.get(each.phone) or sounds.get(label):
            parts[label] = _without_doubling(replace(each, kind=broad_class(ipa), ipa=ipa))
        elif not _SYLLABLE.fullmatch(each.phone):
            parts[label] = LabelParts(label)  # A name such as V1 has no parts.
    vowels = [parts[label] for label in labels if parts[label].kind == "vowel"]
    if {each.tone for each in vowels} <= {"M", ""}:
        # With no other accent beside it, a macron marks length, as it does in Hawaiian.
        parts = {
            n: replace(p, tone="", length="long") if p.tone == "M" else p for n, p in parts.items()
        }
        vowels = [parts[label] for label in labels if parts[label].kind == "vowel"]
    unmarked = _unmarked_vowel(vowels)
    for label, each in parts.items():
        if each.kind == "vowel":
            parts[label] = replace(
                each,
                stress=unmarked.stress if each.stress is None else each.stress,
                tone=each.tone or unmarked.tone,
                length=each.length or unmarked.length,
            )
    return [parts[label] for label in labels]


def _split(label: str, ipa: str, is_arpabet: bool) -> LabelParts:
    if is_arpabet and (vowel := _ARPABET_VOWEL.fullmatch(label)):
        return LabelParts(vowel[1], stress=int(vowel[2]))
    text, tone = label, ""
    is_x_sampa_letter = ipa and ipa[-1] == _X_SAMPA_DIGITS.get(label[-1])  # as in e6
    if not is_x_sampa_letter and (written := _WRITTEN_TONE.fullmatch(label)):
        text, tone = written[1], _X_SAMPA_TONES.get(written[2]) or written[3] or written[4]
    symbols = unicodedata.normalize("NFD", text)
    # On most consonants an accent makes another letter, as in č.
    accents = ACCENTS if ipa and broad_class(ipa) in ("vowel", "nasal") else {}
    marks: Collection[str] = {*_STRESS_MARKS, *_LENGTH_MARKS, *accents}
    if symbols.endswith(":\\"):
        symbols = symbols.replace(":\\", "ˑ")
    phone = unicodedata.normalize("NFC", "".join(s for s in symbols if s not in marks))
    return LabelParts(
        phone or label,
        stress=next((_STRESS_MARKS[s] for s in symbols if s in _STRESS_MARKS), None),
        tone=tone or "".join(dict.fromkeys(accents[s] for s in symbols if s in accents)),
        length=next((_LENGTH_MARKS[s] for s in symbols if s in _LENGTH_MARKS), ""),
    )


def _without_doubling(parts: LabelParts) -> LabelParts:
    """A doubled letter is long, unless the pair is one symbol, as ARPAbet's AA is."""
    if parts.phone == 2 * parts.phone[0] and parts.ipa == 2 * parts.ipa[0]:
        return replace(parts, phone=parts.phone[0], length="long")
    return parts


def _unmarked_vowel(vowels: Sequence[LabelParts]) -> LabelParts:
    """What a vowel with no marks is, in a transcription that has these vowels."""
    least = max(MARKED_SHARE * len(vowels), 1)
    return LabelParts(
        "",
        stress=0 if sum(bool(each.stress) for each in vowels) >= least else None,
        tone=unmarked_tone([each.tone for each in vowels]),
        length="short" if any(each.length == "long" for each in vowels) else "",
    )


def unmarked_tone(tones: Sequence[str]) -> str:
    """The level that these vowels' marks leave over. An empty tone is a vowel with no mark."""
    if sum(map(bool, tones)) < MARKED_SHARE * len(tones):
        return ""
    remaining = {frozenset("H"): "L", frozenset("L"): "H", frozenset("HL"): "M"}
    return remaining.get(frozenset(tones) & {"H", "M", "L"}, "")
