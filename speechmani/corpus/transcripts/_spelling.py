"""From a transcript's text to words, and from a word to the ways in which it may be said."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path

from speechmani.base import SpeechmaniError, StrPath
from speechmani.corpus._labels import normalise
from speechmani.corpus._problems import FileError
from speechmani.corpus.sounds._alphabets import ipa_of, is_one_phone
from speechmani.corpus.sounds._ipa import TONE_ACCENTS, split_ipa
from speechmani.corpus.transcripts._lexicon import Phones, read_dictionary, read_rules

MOST_VARIANTS = 8
_NOISE = re.compile(r"(\{[^{}]*\}|\[[^\[\]]*\]|<[^<>]*>|\(\([^()]*\)\)|(?<!\w)(?i:x{3,})(?!\w))")
_PHONETIC = re.compile(r"\[([^\[\]]*[^\x00-\x7f][^\[\]]*)\]")
_APOSTROPHES = "'’‘ʻʼꞌ`´′"
_AS_TYPED = str.maketrans(dict.fromkeys(_APOSTROPHES, "'") | {"ǃ": "!", "ǀ": "|", "ǁ": "||"})
_AS_IPA = str.maketrans({"!": "ǃ", "|": "ǀ", "‖": "ǁ", "=": "-"} | dict.fromkeys("?ʻ‘ꞌ", "ʔ"))
_PART_OF_WORD = f":-=‿{_APOSTROPHES}"
# Before a letter, these are typed for clicks and the glottal stop. Elsewhere they punctuate.
_TYPED_LETTER = re.compile(r"([!?|‖]{1,2}(?=['’]?[^\W\d_]))")
_QUOTATION = re.compile(r"(?<!\w)‘([^’]*)’(?!\w)")
# A word is cut at its hyphens, and at an apostrophe that goes with the part before or after it.
_BETWEEN_PARTS = [
    re.compile(f"[-=]{more}") for more in ("", r"|(?<=\w')(?=\w)", r"|(?<=\w)(?='\w)")
]
_TONE = re.compile(r"(?<=\D)[\d⁰¹²³⁴-⁹₀-₉˥-˩]+")


@dataclass(frozen=True)
class Word:
    """A word's `text` and its pronunciations. Noise and unspelt words have none."""

    text: str
    variants: tuple[Phones, ...]
    is_noise: bool = False


class Speller:
    """Looks a word up in a `dictionary`, and else spells it by "ipa", "phones" or a file of rules.

    IPA letters stay together where they spell one of the `phones`.

    >>> [(w.text, w.variants) for w in Speller("ipa").words("Tʰa:,!a55! {laugh}.")]
    [('Tʰa:', (('tʰ', 'a:'),)), ('!a55', (('ǃ', 'a'),)), ('{laugh}', ())]
    """

    def __init__(
        self,
        spelling: StrPath | None,
        dictionary: StrPath | None = None,
        phones: Collection[str] = (),
    ) -> None:
        spelling = spelling or (None if dictionary else "ipa")
        self._named = spelling if spelling in ("ipa", "phones") else None
        rules = read_rules(Path(spelling)) if spelling and not self._named else {}
        self._rules = {key.translate(_AS_TYPED): rule for key, rule in rules.items()} | rules
        self._entries = read_dictionary(Path(dictionary)) if dictionary else {}
        self._phones, self._known = phones, dict[str, Word]()
        self._is_turkic = not set("ıİ").isdisjoint("".join([*rules, *self._entries]))
        self._by_folded = defaultdict[str, list[Phones]](list)
        for word, variants in self._entries.items():
            self._by_folded[self._folded(word)] += variants
        self._is_unspaced = bool(dictionary) and self._has_no_spaces(Path(dictionary or ""))
        letters = set("".join(rules))
        self._as_typed = {code: to for code, to in _AS_TYPED.items() if chr(code) not in letters}
        self._kept = {*_PART_OF_WORD, *letters, *"." * (self._named == "ipa")} - {"!"}

    def words(self, text: str) -> list[Word]:
        text, found = normalise(text), []
        if "'" not in self._rules:
            text = _QUOTATION.sub(r"\1", text)
        if self._named == "ipa":  # Here brackets may hold a phonetic transcription.
            text = _PHONETIC.sub(r"\1", text)
        for number, part in enumerate(_NOISE.split(text)):
            if number % 2:
                found.append(Word(part, (), is_noise=True))
            else:
                found += (self._word(each) for item in part.split() for each in self._cut(item))
        return found

    def _cut(self, item: str) -> Iterator[str]:
        if self._named == "phones" or self._folded(item) in self._by_folded:
            yield item
            return
        spaced = (
            c if number % 2 or c in self._kept or not _is_punctuation(c) else " "
            for number, part in enumerate(_TYPED_LETTER.split(item))
            for c in part
        )
        for word in "".join(spaced).split():
            word = word if word in self._rules else word.strip(".-=")
            if any(character.isalnum() for character in word) or word in self._rules:
                yield word

    def _word(self, text: str) -> Word:
        if text not in self._known:
            forms = text, text.strip(f":{_APOSTROPHES}"), _TONE.sub("", text)
            found = (way(form) for way in (self._looked_up, self._spelt) for form in forms if form)
            self._known[text] = Word(text, next(filter(None, found), ()))
        return self._known[text]

    def _cases(self, text: str) -> list[str]:
        """As it stands, as at the start of a sentence, and as in capitals."""
        return [text, self._lower(text[:1]) + text[1:], self._lower(text), text.lower()]

    def _lower(self, text: str) -> str:
        return (text.replace("I", "ı") if self._is_turkic else text).replace("İ", "i").lower()

    def _folded(self, text: str) -> str:
        return self._lower(text).casefold().translate(_AS_TYPED)

    def _looked_up(self, text: str) -> tuple[Phones, ...]:
        """A word that the dictionary lacks is looked up part by part, as ``l'`` and ``homme``."""
        for parts in [text], *(cut.split(text.translate(_AS_TYPED)) for cut in _BETWEEN_PARTS):
            choices = islice(product(*map(self._listed, parts)), MOST_VARIANTS)
            if variants := tuple(sum(choice, ()) for choice in choices):
                return variants
        return ()

    def _listed(self, text: str) -> list[Phones]:
        """An entry in the same case wins, since some spellings use capitals for other sounds."""
        exact = next(filter(None, map(self._entries.get, self._cases(text))), None)
        variants = exact or self._by_folded.get(self._folded(text), [])
        return list(dict.fromkeys(filter(None, map(self._spaced, variants))))

    def _spaced(self, variant: Phones) -> Phones:
        """Among spaced entries, one that is a whole word in IPA still has several phones."""
        if self._is_unspaced:
            return self._from_ipa(" ".join(variant))
        is_word = len(variant) == 1 and not (variant[0].isascii() or is_one_phone(variant[0]))
        return (self._from_ipa(variant[0]) if is_word else ()) or variant

    def _has_no_spaces(self, dictionary: Path) -> bool:
        """Whether most pronunciations are written as one word, which then has to be IPA."""
        variants = [variant for found in self._entries.values() for variant in found]
        sample = variants[:: 1 + len(variants) // 200]
        phones = ipa_of(field for variant in sample for field in variant)
        unspaced = [v[0] for v in sample if len(v) == 1 and v[0] not in phones]
        if 2 * len(unspaced) <= len(sample):
            return False
        if 2 * sum(bool(self._from_ipa(word)) for word in unspaced) < len(unspaced):
            cause = "its pronunciations have no spaces, and are not IPA"
            raise FileError(dictionary, f"{cause}. Put a space between the phones.")
        return True

    def _spelt(self, text: str) -> tuple[Phones, ...]:
        if self._named == "phones":
            return ((text,),)
        if self._named == "ipa":
            phones = self._from_ipa(self._lower(text[0]) + text[1:])
        else:
            phones = next(filter(None, map(self._by_rules, self._cases(text))), ())
        return (phones,) if phones else ()

    def _from_ipa(self, text: str) -> Phones:
        with suppress(SpeechmaniError):
            proper = _TONE.sub(".", text).replace("||", "ǁ").translate(_AS_IPA)
            return tuple(split_ipa(proper, self._phones))
        return ()

    def _by_rules(self, text: str) -> Phones:
        """Longest match first. A tone's accent needs no rule, but the caron of š does."""
        letters, phones = unicodedata.normalize("NFD", text.translate(self._as_typed)), list[str]()
        at, longest = 0, max(map(len, self._rules), default=0)
        while at < len(letters):
            heads = (letters[at : at + size] for size in range(longest, 0, -1))
            match = next((head for head in heads if head in self._rules), "")
            is_tone = letters[at] in TONE_ACCENTS and letters[at - 1] not in "bcdfghjklpqrstvxz"
            if not (match or is_tone or letters[at] in "-="):
                return ()
            phones += self._rules.get(match, ())
            at += len(match) or 1
        return tuple(phones)


def _is_punctuation(character: str) -> bool:
    return character == "|" or unicodedata.category(character)[0] == "P"
