"""The International Phonetic Alphabet: its chart, and how its symbols combine into phones."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from speechmani.base import SpeechmaniError

BroadClass = Literal["vowel", "approximant", "nasal", "fricative", "affricate", "stop"]

PLACES = (
    "bilabial", "labiodental", "dental", "alveolar", "postalveolar", "retroflex",
    "alveolopalatal", "palatal", "velar", "uvular", "pharyngeal", "glottal",
)  # fmt: skip
# One column per place. A cell holds the voiceless letter, then the voiced one.
_CONSONANT_CHART = {
    "plosive":             "pb -- -- td -- ʈɖ ȶȡ cɟ kɡ qɢ ʡ- ʔ-",
    "implosive":           "-ɓ -- -- -ɗ -- -ᶑ -- -ʄ -ɠ -ʛ -- --",
    "click":               "ʘ- -- ǀ- ǃ- ǁ- -- -- ǂ- -- -- -- --",
    "nasal":               "-m -ɱ -- -n -- -ɳ -ȵ -ɲ -ŋ -ɴ -- --",
    "trill":               "-ʙ -- -- -r -- -- -- -- -- -ʀ ʜʢ --",
    "tap":                 "-- -ⱱ -- -ɾ -ɺ -ɽ -- -- -- -- -- --",
    "fricative":           "ɸβ fv θð sz ʃʒ ʂʐ ɕʑ çʝ xɣ χʁ ħʕ hɦ",
    "lateral fricative":   "-- -- -- ɬɮ -- ꞎ- -- -- -- -- -- --",
    "approximant":         "-- -ʋ -- -ɹ -- -ɻ -- -j -ɰ -- -- --",
    "lateral approximant": "-- -- -- -l -- -ɭ -ȴ -ʎ -ʟ -- -- --",
}  # fmt: skip
MANNERS = tuple(_CONSONANT_CHART)
# From close to open. The columns run from front to back, each unrounded and then rounded.
_VOWEL_CHART = (
    "iy -- ɨʉ -- ɯu",
    "-- ɪʏ ᵻᵿ -ʊ --",
    "eø -- ɘɵ -- ɤo",
    "-- -- ə- -- --",
    "ɛœ -- ɜɞ -- ʌɔ",
    "æ- -- ɐ- -- --",
    "-ɶ a- -- -- ɑɒ",
)
# Letters and marks that the chart spells another way.
_SPELLINGS = str.maketrans(
    {
        "g": "ɡ", "ɚ": "ə˞", "ɝ": "ɜ˞", "ɫ": "lˠ", "ɧ": "ʃˠ", "ǝ": "ə", "ɩ": "ɪ", "ɷ": "ʊ",
        "ʦ": "t͡s", "ʣ": "d͡z", "ʧ": "t͡ʃ", "ʤ": "d͡ʒ", "ʨ": "t͡ɕ", "ʥ": "d͡ʑ",
        ":": "ː", "'": "ʼ", "’": "ʼ", "\u035c": "\u0361",
    }
)  # fmt: skip
# Greek, Cyrillic and keyboard characters that are typed for the IPA letters that they resemble.
_TYPED_AND_MEANT = (
    "αɑ εɛ γɣ φɸ δð ηŋ ιɪ υʊ λʎ οo νv аa еe оo рp сc уy хx іi јj ѕs әə ԑɛ єɛ зɜ фɸ ӡʒ "
    "?ʔ ʻʔ ‘ʔ ∫ʃ ∅ø ßβ Ʒʒ ıɪ Əə đð łɬ !ǃ ꞵβ ꭓχ"
)
_LOOK_ALIKES = {pair[0]: pair[1] for pair in _TYPED_AND_MEANT.split()}
_TIE = "\u0361"
TONE_ACCENTS = "\u0300\u0301\u0302\u0304\u030b\u030c\u030f\u1dc4\u1dc5\u1dc6\u1dc7\u1dc8\u1dc9"
_MARKS = {
    "long": "ː", "half-long": "ˑ", "short": "\u0306",
    "aspirated": "ʰ", "breathy": "\u0324ʱ", "creaky": "\u0330ˀ", "ejective": "ʼ",
    "voiceless": "\u0325\u030a", "voiced": "\u032c", "tense": "\u0348",
    "labialised": "ʷᶣ", "palatalised": "ʲ", "velarised": "ˠ\u0334", "pharyngealised": "ˤˁ",
    "nasalised": "\u0303", "nasal": "ⁿᵐᵑᶮᶬᶯ", "lateral": "ˡ", "rhotic": "˞ʳʴ",
    "affricated": "ˢᶻᶴᶾˣᶠᶿ", "unreleased": "\u031a",
    "dental": "\u032a\u0346", "apical": "\u033a", "laminal": "\u033b", "linguolabial": "\u033c",
    "advanced": "\u031f˖\u0318", "retracted": "\u0320˗\u0319\u0331",
    "raised": "\u031d˔", "lowered": "\u031e˕\u0323", "centralised": "\u0308\u033dᵊ",
    "rounded": "\u0339", "unrounded": "\u031c",
    "syllabic": "\u0329\u030d", "non-syllabic": "\u032f\u0311",
    "tone": TONE_ACCENTS,
}  # fmt: skip
_MEANINGS = {mark: meaning for meaning, marks in _MARKS.items() for mark in marks}
# Stress, syllable breaks, linking and tone letters belong to no one phone.
_PROSODY = re.compile(r"[\sˈˌ.‿|‖↗↘ꜛꜜ˥˦˧˨˩⁰¹²³⁴⁵⁶⁷⁸⁹-]")


@dataclass(frozen=True, slots=True)
class Consonant:
    """A letter of the consonant chart. `marks` name its diacritics, such as ``"aspirated"``."""

    letter: str
    manner: str
    place: str
    voiced: bool
    marks: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Vowel:
    """A letter of the vowel chart. Openness and backness run from 0, as in [i], to 1, as in [ɑ]."""

    letter: str
    openness: float
    backness: float
    rounded: bool
    marks: frozenset[str] = frozenset()


Articulation = Consonant | Vowel


def _chart() -> dict[str, Articulation]:
    chart: dict[str, Articulation] = {}
    for manner, row in _CONSONANT_CHART.items():
        for place, cell in zip(PLACES, row.split(), strict=True):
            for letter, voiced in zip(cell, (False, True), strict=True):
                chart[letter] = Consonant(letter, manner, place, voiced)
    for height, row in enumerate(_VOWEL_CHART):
        for column, cell in enumerate(row.split()):
            for letter, rounded in zip(cell, (False, True), strict=True):
                chart[letter] = Vowel(letter, height / 6, column / 4, rounded)
    for letter, place, voiced in (
        ("w", "velar", True),
        ("ʍ", "velar", False),
        ("ɥ", "palatal", True),
    ):
        chart[letter] = Consonant(letter, "approximant", place, voiced, frozenset({"labialised"}))
    del chart["-"]
    return chart


_CHART = _chart()


def split_ipa(word: str, phones: Collection[str] = ()) -> list[str]:
    """The phones of a word in IPA, spelt as the word spells them, without stress or tone letters.

    A phone is a letter with its diacritics, or letters under a tie bar. Letters also stay together
    where they spell one of `phones`. A symbol that is not IPA is refused by name.

    >>> split_ipa("ˈt͡ʃʰaː.ŋi")
    ['t͡ʃʰ', 'aː', 'ŋ', 'i']
    >>> split_ipa("tsai", phones=["ts", "ai"])
    ['ts', 'ai']
    """
    units = _units(word)
    found = []
    while units:
        length = max(n for n in range(1, 5) if n == 1 or "".join(units[:n]) in phones)
        found.append("".join(units[:length]))
        del units[:length]
    return found


def _units(word: str) -> list[str]:
    """Each letter with its diacritics and with the letters tied to it."""
    units: list[str] = []
    before = ""  # diacritics that precede their letter, as in ⁿd
    starts_syllable = True
    for symbol in unicodedata.normalize("NFC", word):
        if _PROSODY.match(symbol):
            starts_syllable = True
            continue
        first, *rest = list(chart_spelling(symbol))
        if not all(each in _CHART or each in _MEANINGS or each == _TIE for each in (first, *rest)):
            raise _not_ipa(symbol, word)
        if first in _CHART and not (units and chart_spelling(units[-1]).endswith(_TIE)):
            units.append(before + symbol)
            before = ""
        elif symbol in "'’" and (starts_syllable or _is_vowel(units[-1])):
            continue  # a typed stress mark, since only a consonant is ejective
        elif not units or _precedes_its_letter(first, units[-1], starts_syllable):
            before += symbol
            continue
        else:
            units[-1] += symbol
        starts_syllable = False
    if before and not units:
        raise SpeechmaniError(f"“{word}” has a diacritic and no letter to carry it.")
    if before:
        units[-1] += before
    return units


def _precedes_its_letter(mark: str, previous: str, starts_syllable: bool) -> bool:
    if mark in _MARKS["nasal"]:
        return starts_syllable or _is_vowel(previous)
    return starts_syllable and mark in "ʰˀ"


def chart_spelling(text: str) -> str:
    """The text in the chart's own letters, with each diacritic as a character of its own."""
    return unicodedata.normalize("NFD", text).replace("c\u0327", "ç").translate(_SPELLINGS)


def _is_vowel(unit: str) -> bool:
    return isinstance(articulations(unit)[-1], Vowel)


@lru_cache(maxsize=4096)
def articulations(phone: str) -> tuple[Articulation, ...]:
    """What the phone's letters and diacritics say. An affricate or a diphthong has two letters.

    >>> [(each.letter, sorted(each.marks)) for each in articulations("t͡ʃʰ")]
    [('t', []), ('ʃ', ['aspirated'])]
    """
    letters: list[Articulation] = []
    before: set[str] = set()
    for symbol in chart_spelling(_PROSODY.sub("", phone)).replace(_TIE, ""):
        if symbol in _CHART:
            letters.append(_marked(_CHART[symbol], before))
            before = set()
        elif symbol not in _MEANINGS:
            raise _not_ipa(symbol, phone)
        elif letters:
            letters[-1] = _marked(letters[-1], {_MEANINGS[symbol]})
        else:
            before.add("prenasalised" if _MEANINGS[symbol] == "nasal" else _MEANINGS[symbol])
    if not letters:
        raise SpeechmaniError(f"“{phone}” has no IPA letter.")
    return tuple(letters)


def _not_ipa(symbol: str, text: str) -> SpeechmaniError:
    name = unicodedata.name(symbol, "an unnamed character").lower()
    place = "" if symbol == text else f" in “{text}”"
    meant = _LOOK_ALIKES.get(symbol)
    advice = f" It looks like the IPA's “{meant}”: write that if you mean it." if meant else ""
    return SpeechmaniError(f"“{symbol}” ({name}){place} is not an IPA symbol.{advice}")


def _marked(letter: Articulation, marks: set[str]) -> Articulation:
    return replace(letter, marks=letter.marks | marks)


def broad_class(phone: str) -> BroadClass:
    """The kind of sound that an IPA phone is. Laterals, trills and taps count as approximants.

    >>> [broad_class(phone) for phone in ("aɪ", "l", "ŋ", "ʃ", "t͡s", "ᵐb")]
    ['vowel', 'approximant', 'nasal', 'fricative', 'affricate', 'stop']
    """
    manners = [each.manner for each in articulations(phone) if isinstance(each, Consonant)]
    if len(manners) < len(articulations(phone)):
        return "vowel"
    is_stop = not {"plosive", "implosive", "click"}.isdisjoint(manners)
    if any("fricative" in manner for manner in manners):
        return "affricate" if is_stop else "fricative"
    if is_stop:
        return "stop"
    return "nasal" if "nasal" in manners else "approximant"
