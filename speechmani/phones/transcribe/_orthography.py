"""How a language is written: its words as units, each of which is some letters and one phone."""

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from speechmani.corpus import Speller, Word, broad_class, is_one_phone, known_sounds
from speechmani.phones.transcribe._language_model import SPACE
from speechmani.phones.transcribe._letters import is_tone, letters_of, split_tone, with_tone
from speechmani.phones.transcribe._pairing import paired

_LONGEST_SPELLING = 8


class Unit(NamedTuple):
    """The `letters` that write a `phone`, which has its tone. The second of ``x`` has no letters.

    A tone that is written in digits or tone letters is a unit too, and is its own phone.
    """

    letters: str
    phone: str


_FIRST_UNITS = (Unit("", ""), Unit(" ", " "))  # the language model's START and SPACE


@dataclass(frozen=True, eq=False)
class Orthography:
    """The `units`, and each known word as their numbers. `sounds` has the IPA of the phones.

    Words are held in lower case, but for the `capitals` that are letters of their own. `typed`
    gives the usual form of those that are written otherwise, such as names.

    >>> spelling = Orthography.of([["Ma55", "tá"], ["ta", "Ma55"]], speller=Speller("ipa"))
    >>> [spelling.units[n].phone for n in spelling.numbers("tá ma55")]
    ['t', 'á', ' ', 'm', 'a', '55']
    >>> spelling.written(spelling.numbers("Ta, ma55 mát!"))
    'ta Ma55 mát'
    """

    units: tuple[Unit, ...]
    vocabulary: Mapping[str, tuple[int, ...]]
    typed: Mapping[str, str]
    capitals: str
    sounds: Mapping[str, str]
    spelt_phones: tuple[str, ...] = ()
    """The phones as the rules or the dictionary name them, which may be without tones."""

    @classmethod
    def of(cls, lines: Sequence[Sequence[str]], speller: Speller | None = None) -> Self:
        """Learn from lines of words. With no `speller`, each letter is its own phone."""
        words = sorted({word for line in lines for word in line})
        capitals = "".join(sorted(_inner_capitals(words)))
        forms = {_folded(word, capitals): word for word in words}
        spelt = _spelt(forms, speller) if speller else {}
        named = {unit.phone for word in spelt.values() for unit in word if not is_tone(unit.phone)}
        spelt = _with_accents(spelt)
        units = (*_FIRST_UNITS, *sorted({unit for word in spelt.values() for unit in word}))
        numbers = {unit: number for number, unit in enumerate(units)}
        vocabulary = {word: tuple(numbers[u] for u in found) for word, found in spelt.items()}
        typed = _typed_forms(lines, capitals)
        return cls(units, vocabulary, typed, capitals, {}, tuple(sorted(named))).extended(words)

    def extended(self, words: Iterable[str]) -> Self:
        """With these words too. A letter that no known word has becomes its own phone."""
        new = sorted({_folded(word, self.capitals) for word in words} - self.vocabulary.keys())
        numbers, added = {unit: number for number, unit in enumerate(self.units)}, {}
        for word in new:
            added[word] = self._guessed(word) or tuple(
                number
                for c in letters_of(word)
                for number in self._guessed(c)
                or [numbers.setdefault(Unit(c, _composed(c)), len(numbers))]
            )
        units, vocabulary = tuple(numbers), {**self.vocabulary, **added}
        return replace(
            self, units=units, vocabulary=vocabulary, sounds={**_sounds(units), **self.sounds}
        )

    @cached_property
    def phones(self) -> tuple[str, ...]:
        """What the columns of a scorer stand for: the blank, the space, and then the phones."""
        return tuple(sorted({unit.phone for unit in self.units}))

    @cached_property
    def columns(self) -> np.ndarray:
        """The column that each unit reads."""
        numbers = {phone: number for number, phone in enumerate(self.phones)}
        return np.array([numbers[unit.phone] for unit in self.units])

    def as_spelt(self, phone: str) -> str:
        """The phone without its tone, unless the rules or the dictionary give it that."""
        return phone if phone in self.spelt_phones else split_tone(phone)[0]

    def knows(self, word: str) -> bool:
        return _folded(word, self.capitals) in self.vocabulary

    def knowing(self, words: Iterable[str]) -> Self:
        """The same units, with only these of the known words."""
        folded = {_folded(word, self.capitals) for word in set(words)}
        return replace(self, vocabulary={word: self.vocabulary[word] for word in sorted(folded)})

    def word_numbers(self, word: str) -> tuple[int, ...]:
        """It is empty if the word has a letter that no unit has."""
        word = _folded(word, self.capitals)
        return self.vocabulary.get(word) or self._guessed(word)

    def numbers(self, text: str | Sequence[str]) -> np.ndarray:
        """The units of a text or of its words, with a space between each two words."""
        words = map(self.word_numbers, words_of(text) if isinstance(text, str) else text)
        return np.array([n for word in words if word for n in (SPACE, *word)][1:], int)

    def written(self, numbers: Iterable[int]) -> str:
        words = _composed("".join(self.units[number].letters for number in numbers)).split()
        return " ".join(self.typed.get(word, word) for word in words)

    def words(self, text: str) -> list[Word]:
        """As `Speller.words`, but the phones have their tones however those are written."""
        found = []
        for word in _TOKENISER.words(text):
            numbers = () if word.is_noise else self.word_numbers(word.text)
            phones = tuple(self.phones_of(numbers).values())
            found.append(Word(word.text, (phones,) if phones else (), word.is_noise))
        return found

    def phones_of(self, numbers: Iterable[int]) -> dict[int, str]:
        """A word's phones by their place. A tone after a syllable joins its last vowel."""
        phones, bearer = dict[int, str](), None
        for place, phone in enumerate(self.units[number].phone for number in numbers):
            if not is_tone(phone) or not phones:
                phones[place], bearer = phone, place if phone in self._vowels else bearer
            else:
                at, bearer = max(phones) if bearer is None else bearer, None
                phones[at] = with_tone(phones[at], phone)
        return phones

    @cached_property
    def _vowels(self) -> set[str]:
        return {phone for phone, sound in self.sounds.items() if broad_class(sound) == "vowel"}

    def _guessed(self, word: str) -> tuple[int, ...]:
        """The likeliest way to make a new word out of the spellings in the known words."""
        letters = unicodedata.normalize("NFD", word)
        best: dict[int, tuple[float, tuple[int, ...]]] = {0: (0.0, ())}
        for stop in range(1, len(letters) + 1):
            ways = [
                (best[start][0] + part[0], best[start][1] + part[1])
                for start in range(max(0, stop - _LONGEST_SPELLING), stop)
                if start in best and (part := self._spellings.get(letters[start:stop]))
            ]
            if ways:
                best[stop] = max(ways)
        return best.get(len(letters), (0.0, ()))[1]

    @cached_property
    def _spellings(self) -> dict[str, tuple[float, tuple[int, ...]]]:
        """For some letters, the units that they most often write, with their log frequency."""
        counts = Counter[tuple[int, ...]]()
        for word in self.vocabulary.values():
            starts = [at for at, number in enumerate(word) if self.units[number].letters]
            counts.update(word[start:stop] for start, stop in pairwise([*starts, len(word)]))
        total, rarest_first = counts.total(), reversed(counts.most_common())
        return {self.units[run[0]].letters: (math.log(n / total), run) for run, n in rarest_first}


_TOKENISER = Speller("ipa")


def words_of(text: str, speller: Speller | None = None) -> list[str]:
    """The words of a text, without its punctuation and its marks for noise."""
    return [word.text for word in (speller or _TOKENISER).words(text) if not word.is_noise]


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _folded(word: str, capitals: str) -> str:
    return _composed(
        word.lower() if not capitals else "".join(c if c in capitals else c.lower() for c in word)
    )


def _inner_capitals(words: Sequence[str]) -> Iterator[str]:
    """Capitals that mostly follow a small letter, as in ``taNa``, write sounds of their own."""
    capitalised = [word for word in words if not word.islower()]
    inner = Counter(b for w in capitalised for a, b in pairwise(w) if a.islower() and b.isupper())
    first = Counter(word[0] for word in capitalised)
    return (capital for capital, count in inner.items() if 2 * count > first[capital])


def _typed_forms(lines: Sequence[Sequence[str]], capitals: str) -> dict[str, str]:
    """A line's first word may have a capital for that reason alone, so it does not count."""
    counts = Counter(word for line in lines for word in line[1:])
    usual = {_folded(word, capitals): word for word, _ in reversed(counts.most_common())}
    return {folded: word for folded, word in usual.items() if folded != word}


def _sounds(units: Sequence[Unit]) -> dict[str, str]:
    """The IPA of the phones that have one, without its tone.

    Where a phone's name does not say, its letters are read as IPA. The network only starts there.
    """
    spoken = [unit for unit in units[len(_FIRST_UNITS) :] if not is_tone(unit.phone)]
    phones = {unit.phone: split_tone(unit.phone)[0] for unit in spoken}
    sounds = known_sounds(phones.values(), None) | known_sounds(phones, None)
    letters = {unit.phone: split_tone(unit.letters)[0] for unit in spoken[::-1] if unit.letters}
    guesses = {phone: text for phone, text in letters.items() if is_one_phone(text)}
    found = {p: sounds.get(p) or sounds.get(bare) or guesses.get(p) for p, bare in phones.items()}
    known = {phone: split_tone(sound)[0] for phone, sound in found.items() if sound}
    return known if 2 * len(known) > len(phones) else {}


def _spelt(forms: Mapping[str, str], speller: Speller) -> dict[str, list[Unit]]:
    """The units of those words that the `speller` has phones for. `forms` are as typed."""

    def phones_of(text: str) -> tuple[str, ...]:
        found = speller.words(text)
        return found[0].variants[0] if len(found) == 1 and found[0].variants else ()

    letters = {word: letters_of(word) for word in forms}
    # What each letter says by itself helps to pair the letters of a few words.
    alone = [([c], phones_of(c)) for c in sorted({c for each in letters.values() for c in each})]
    said = {word: phones for word, form in forms.items() if (phones := phones_of(form))}
    spoken = [([c for c in letters[w] if not is_tone(c)] or letters[w], said[w]) for w in said]
    pairs = paired([*spoken, *(each for each in alone if each[1])])
    toned = {word: _with_tones(letters[word], own) for word, own in zip(said, pairs, strict=False)}
    return _without_silent_letters(toned)


def _with_tones(letters: Sequence[str], pairs: Sequence[tuple[str, str]]) -> list[Unit]:
    """Put back the tones that are written apart. They are silent if the phones show them too."""
    has_tones = any(split_tone(phone)[1] for _, phone in pairs)
    waiting, units = list(letters[::-1]), []
    for letter, phone in pairs:
        while letter and waiting[-1] != letter:
            units.append(Unit(tone := waiting.pop(), "" if has_tones else tone))
        units.append(Unit(waiting.pop() if letter else "", phone))
    return units + [Unit(tone, "" if has_tones else tone) for tone in waiting[::-1]]


def _without_silent_letters(words: Mapping[str, Sequence[Unit]]) -> dict[str, list[Unit]]:
    """Each joins the neighbour that more often comes with it, as in ``sh``."""
    counts = Counter(unit for word in words.values() for unit in word)
    pairs = Counter(pair for word in words.values() for pair in pairwise(word))
    found = {}
    for name, word in words.items():
        units, waiting = list[Unit](), ""
        last_spoken = max(at for at, unit in enumerate(word) if unit.phone)
        for at, unit in enumerate(word):
            if unit.phone:
                units.append(Unit(waiting + unit.letters, unit.phone))
                waiting = ""
                continue
            ahead = at < last_spoken and pairs[unit, word[at + 1]] / counts[word[at + 1]]
            if waiting or not units or ahead > pairs[word[at - 1], unit] / counts[word[at - 1]]:
                waiting += unit.letters
            else:
                units[-1] = Unit(units[-1].letters + unit.letters, units[-1].phone)
        found[name] = units
    return found


def _with_accents(words: Mapping[str, Sequence[Unit]]) -> dict[str, list[Unit]]:
    """Put the letters' accents on the phones, where a phone is written with more than one."""
    accents = {
        unit: "".join(split_tone(c)[1] for c in letters_of(unit.letters) if not is_tone(c))
        for unit in {unit for word in words.values() for unit in word}
    }
    by_phone = defaultdict(set)
    for unit, accent in accents.items():
        by_phone[unit.phone].add(accent)
    toned = {
        unit: Unit(unit.letters, with_tone(unit.phone, accent))
        for unit, accent in accents.items()
        if accent and len(by_phone[unit.phone]) > 1 and not split_tone(unit.phone)[1]
    }
    return {word: [toned.get(unit, unit) for unit in units] for word, units in words.items()}
