"""From a transcript's text to words, and from a word to the ways in which it may be said."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path

from speechmani.base import SpeechmaniError, StrPath
from speechmani.corpus._labels import normalise
from speechmani.corpus._problems import FileError, quoted
from speechmani.corpus._text import read_lines, to_number
from speechmani.corpus.sounds._ipa import split_ipa

Phones = tuple[str, ...]

MOST_VARIANTS = 8
_NOISE = re.compile(r"(\{[^{}]*\}|\[[^\[\]]*\]|<[^<>]*>|\(\([^()]*\)\)|(?<!\w)(?i:x{3,})(?!\w))")
_PHONETIC = re.compile(r"\[([^\[\]]*[^\x00-\x7f][^\[\]]*)\]")
_PART_OF_WORD = ":'’-=‿"
_MAY_BE_PUNCTUATION = ":'’‘"


@dataclass(frozen=True)
class Word:
    """A word's `text` and its pronunciations. Noise and unspelt words have none."""

    text: str
    variants: tuple[Phones, ...]
    is_noise: bool = False


class Speller:
    """Looks a word up in a `dictionary`, and else spells it by "ipa", "phones" or a file of rules.

    IPA letters stay together where they spell one of the `phones`.

    >>> [(w.text, w.variants) for w in Speller("ipa").words("Tʰa:,ma {laugh}.")]
    [('Tʰa:', (('tʰ', 'a:'),)), ('ma', (('m', 'a'),)), ('{laugh}', ())]
    """

    def __init__(
        self,
        spelling: StrPath | None,
        dictionary: StrPath | None = None,
        phones: Collection[str] = (),
    ) -> None:
        spelling = spelling or (None if dictionary else "ipa")
        self._named = spelling if spelling in ("ipa", "phones") else None
        self._rules = read_rules(Path(spelling)) if spelling and not self._named else {}
        self._entries = read_dictionary(Path(dictionary)) if dictionary else {}
        self._phones, self._known = phones, dict[str, Word]()
        self._kept = {*_PART_OF_WORD, *"".join(self._rules), *"." * (self._named == "ipa")}

    def words(self, text: str) -> list[Word]:
        text, found = normalise(text), []
        if self._named == "ipa":  # Here brackets may hold a phonetic transcription.
            text = _PHONETIC.sub(r"\1", text)
        for number, part in enumerate(_NOISE.split(text)):
            if number % 2:
                found.append(Word(part, (), is_noise=True))
            else:
                found += (self._word(each) for item in part.split() for each in self._cut(item))
        return found

    def _cut(self, item: str) -> Iterator[str]:
        if self._named == "phones" or item.casefold() in self._entries:
            yield item
            return
        spaced = (c if c in self._kept or unicodedata.category(c)[0] != "P" else " " for c in item)
        for word in "".join(spaced).split():
            word = word if word in self._rules else word.strip(".-=")
            if any(character.isalnum() for character in word) or word in self._rules:
                yield word

    def _word(self, text: str) -> Word:
        if text not in self._known:
            forms = text, text.strip(_MAY_BE_PUNCTUATION)
            found = (way(form) for way in (self._looked_up, self._spelt) for form in forms if form)
            self._known[text] = Word(text, next(filter(None, found), ()))
        return self._known[text]

    def _looked_up(self, text: str) -> tuple[Phones, ...]:
        """A compound that the dictionary lacks is looked up part by part."""
        key = text.casefold().replace("’", "'")
        parts = [key] if key in self._entries else re.split("[-=]", key)
        choices = product(*(self._entries.get(part, ()) for part in parts))
        return tuple(sum(choice, ()) for choice in islice(choices, MOST_VARIANTS))

    def _spelt(self, text: str) -> tuple[Phones, ...]:
        if self._named == "phones":
            return ((text,),)
        if self._named == "ipa":
            with suppress(SpeechmaniError):
                lowered = text[0].lower() + text[1:].replace("=", "-")
                return tuple(filter(None, [tuple(split_ipa(lowered, self._phones))]))
        phones = self._by_rules(text) or self._by_rules(text.lower())
        return (phones,) if phones else ()

    def _by_rules(self, text: str) -> Phones:
        """Longest match first. An accent that no rule covers is taken for tone or stress."""
        rest, phones = unicodedata.normalize("NFD", text), list[str]()
        longest = max(map(len, self._rules), default=0)
        while rest:
            match = next((rest[:n] for n in range(longest, 0, -1) if rest[:n] in self._rules), "")
            if not match and rest[0] not in "-=" and not unicodedata.combining(rest[0]):
                return ()
            phones += self._rules.get(match, ())
            rest = rest[len(match) or 1 :]
        return tuple(phones)


def read_rules(path: Path) -> dict[str, Phones]:
    """Lines of ``letters phone phone…``. Letters with no phone are silent."""
    if not path.exists():
        raise FileError(path, "no such file. Give --spelling as ipa, phones, or a file of rules.")
    rules: dict[str, Phones] = {}
    for number, line in read_lines(path):
        if fields := normalise(re.sub(r"(^|\s)#.*", "", line)).split():
            letters, phones = unicodedata.normalize("NFD", fields[0]), tuple(fields[1:])
            if rules.setdefault(letters, phones) != phones:
                raise FileError(
                    path,
                    f"line {number}: {quoted(fields[0])} has another rule above. Keep one. For "
                    "words with several pronunciations, use --dictionary.",
                )
    if not any(rules.values()):
        raise FileError(path, "it has no rule. Write letters, a space and their phones: “sh ʃ”.")
    return rules


def read_dictionary(path: Path) -> Mapping[str, tuple[Phones, ...]]:
    """Lines of a word and its phones, as the Montreal Forced Aligner and CMUdict write them."""
    entries: dict[str, dict[Phones, None]] = defaultdict(dict)
    for _, line in read_lines(path):
        if line.startswith((";;;", "# ")):
            continue
        word, *fields = normalise(line.partition(" #")[0]).split() or [""]
        while fields and "." in fields[0] and to_number(fields[0]) is not None:
            del fields[0]  # the probabilities of the variant and of pauses around it
        if fields and fields != ["spn"]:
            key = re.sub(r"(?<=.)\(\d+\)$", "", word).casefold().replace("’", "'")
            entries[key][tuple(fields)] = None
    if not entries:
        raise FileError(path, "it has no entry. Write a word, a space and its phones on each line.")
    return {word: tuple(variants)[:MOST_VARIANTS] for word, variants in entries.items()}
