"""A word's letters and tones, in any script."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from speechmani.corpus import TONE_ACCENTS

_TONE_APART = r"[\d⁰¹²³⁴-⁹˥-˩]+"
_LETTER = re.compile(rf"{_TONE_APART}|.[\u0300-\u036f\u1dc0-\u1dff]*")
# On these consonants an accent makes another letter, as in š or ć.
_TONE = re.compile(rf"(?<![bcdfghjklpqrstvxz])[{TONE_ACCENTS}]|(?<=\D){_TONE_APART}$")

_LOANS_SHARE = 0.015


def letters_of(word: str) -> list[str]:
    """Each letter with its diacritics, decomposed. A tone's digits or tone letters stay together.

    >>> [unicodedata.normalize("NFC", each) for each in letters_of("šáma55")]
    ['š', 'á', 'm', 'a', '55']
    """
    return _LETTER.findall(unicodedata.normalize("NFD", word))


def is_tone(letter: str) -> bool:
    return bool(re.fullmatch(_TONE_APART, letter))


def split_tone(label: str) -> tuple[str, str]:
    """A letter or a phone without its tone, and the tone.

    >>> split_tone("a55"), split_tone("š"), split_tone("á") == ("a", "\\u0301")
    (('a', '55'), ('š', ''), True)
    """
    label = unicodedata.normalize("NFD", label)
    return unicodedata.normalize("NFC", _TONE.sub("", label)), "".join(_TONE.findall(label))


def with_tone(phone: str, tone: str) -> str:
    """An accent goes on the first letter, and digits or tone letters go last."""
    first, *rest = letters_of(phone)
    joined = phone + tone if is_tone(tone) else "".join([first, tone, *rest])
    return unicodedata.normalize("NFC", joined)


def count_letters(words: Iterable[str]) -> Counter[str]:
    """Diacritics count apart from their letters."""
    return Counter(unicodedata.normalize("NFD", "".join(words)))


def missing_letters(used: Counter[str], other: Counter[str]) -> list[str]:
    """The letters of `used` that `other` lacks, if that is no matter of chance or of a few loans.

    >>> missing_letters(Counter(a=50, ɛ=50), Counter(a=50, e=50))
    ['ɛ']
    >>> missing_letters(Counter(a=50, ɛ=5), Counter(a=20))
    []
    """
    # As many letters are yet to be seen as have been seen only once (Good 1953).
    by_chance = 3 * (2 + list(other.values()).count(1)) / max(other.total(), 1)
    missing = [letter for letter, _ in used.most_common() if letter not in other]
    is_many = sum(map(used.__getitem__, missing)) > max(by_chance, _LOANS_SHARE) * used.total()
    return missing if is_many else []
