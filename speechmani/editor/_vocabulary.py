"""The words and letters of the language, to be offered while the user types."""

import math
import re
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import groupby, pairwise, product
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

MOST_OFFERS = 9
_MOST_LETTERS_WRONG = 3
_PAIR_SMOOTHING = 100.0
_LETTER_COST, _MARK_COST, _ENDING_COST, _SPACE_COST, _HEARD_GAIN = 2.0, 1.5, 1.0, 3.0, 5.0
"""In nats, against the log of a word's chance. They were chosen on drafts of Mboshi."""

_LETTER = re.compile(r"\w[\u0300-\u036f]*")


def words_of(text: str) -> list[str]:
    """
    >>> words_of("“Wó,” l'a-bé ...")
    ['Wó', "l'a-bé"]
    """
    return [word for piece in text.split() if (word := piece.strip('.,;?¿¡"“”«»()[]…'))]


class Offer(NamedTuple):
    """A `text` for the word at the caret, or for that word and the one before it."""

    text: str
    replaces_previous: bool = False


class Vocabulary:
    """
    >>> vocabulary = Vocabulary(["wó bá yá", "wó báre", "mana"])
    >>> [offer.text for offer in vocabulary.offers("wó", "ba")][:2]
    ['bá', 'báre']
    >>> vocabulary.offers("ma", "na")[0], vocabulary.offers("", "baya")[0].text
    (Offer(text='mana', replaces_previous=True), 'bá yá')
    >>> vocabulary.offers("wó", "bare", heard={"barí"})[:2]
    [Offer(text='báre', replaces_previous=False), Offer(text='barí', replaces_previous=False)]
    >>> vocabulary.letters
    ['a', 'á', 'ó']
    """

    def __init__(self, sentences: Iterable[str]) -> None:
        self._counts, self._pairs = Counter[str](), Counter[tuple[str, str]]()
        self._followed = Counter[str]()
        for words in map(words_of, sentences):
            self._counts.update(words)
            self._pairs.update(pairwise(["", *words]))
            self._followed.update(["", *words[:-1]])
        self._total = max(self._counts.total(), 1)
        self._by_bare: dict[str, list[str]] = defaultdict(list)
        for word in self._counts:
            self._by_bare[_bare(word)].append(word)
        self._keys = sorted(self._by_bare)

    @property
    def letters(self) -> list[str]:
        """Those that a plain keyboard lacks, with their marks, and the plain forms of those."""
        found = {letter for word in self._counts for letter in _LETTER.findall(word.lower())}
        special = {letter for letter in found if not letter.isascii()}
        letters = special | (found & set(map(_bare, special)))
        return sorted(letters, key=lambda letter: unicodedata.normalize("NFD", letter))

    @property
    def has_digits(self) -> bool:
        """Whether digits are part of the spelling, as tone numbers are, and not just of dates."""
        with_digits = sum(n for word, n in self._counts.items() if re.search(r"\D\d", word))
        return with_digits > 0.01 * self._total

    def knows(self, text: str) -> bool:
        return all(word in self._counts for word in text.split())

    def offers(self, previous: str, word: str, heard: Collection[str] = ()) -> list[Offer]:
        """What `word` could be the start of, or a slip for, the likeliest first.

        The words that the model may have `heard` in the utterance are preferred, and need not be
        known. A draft often has a space too many or too few, so words are also joined and split.
        """

        def score(before: str | None, offered: str, cost: float) -> float:
            return self._log_chance(before, offered) + _HEARD_GAIN * (offered in heard) - cost

        similar = _costs(word, [*self._near(word), *heard]) | _endings(
            word, [*self._starting_like(word), *heard]
        )
        scores = {Offer(w): score(previous, w, cost) for w, cost in similar.items() if w != word}
        if previous:
            saved = self._log_chance(None, previous) + _SPACE_COST
            joined = _costs(previous + word, [*self._near(previous + word), *heard])
            scores |= {Offer(w, True): score(None, w, cost + saved) for w, cost in joined.items()}
        for cut in range(1, len(word)):
            parts = (_costs(p, self._by_bare.get(_bare(p), ())) for p in (word[:cut], word[cut:]))
            for (first, first_cost), (second, cost) in product(*(p.items() for p in parts)):
                pair = score(previous, first, first_cost) + score(first, second, cost)
                scores[Offer(f"{first} {second}")] = pair - _HEARD_GAIN * bool(heard)
        return sorted(scores, key=lambda offer: (-scores[offer], offer))[:MOST_OFFERS]

    def _near(self, word: str) -> Iterator[str]:
        """Known words that differ from this one in their marks and a few letters."""
        bare = _bare(word)
        cutoff = min(_MOST_LETTERS_WRONG, (len(bare) + 1) // 2)
        near = process.extract(
            bare, self._keys, scorer=Levenshtein.distance, score_cutoff=cutoff, limit=None
        )
        return (known for key, *_ in near for known in self._by_bare[key])

    def _starting_like(self, word: str) -> Iterator[str]:
        bare = _bare(word)
        first, stop = (bisect_left(self._keys, key) for key in (bare, bare + "\U0010ffff"))
        return (known for key in self._keys[first:stop] for known in self._by_bare[key])

    def _log_chance(self, previous: str | None, word: str) -> float:
        alone = (self._counts[word] or 0.1) / self._total
        if previous is None:
            return math.log(alone)
        after = self._pairs[previous, word] + _PAIR_SMOOTHING * alone
        return math.log(after / (self._followed[previous] + _PAIR_SMOOTHING))


def _costs(word: str, others: Iterable[str]) -> dict[str, float]:
    """Of the `word` being a slip for each of the others, unless they have too little in common."""
    bare = _bare(word)
    return {
        other: _LETTER_COST * letters + _MARK_COST * Levenshtein.distance(other, word)
        for other in others
        if (letters := Levenshtein.distance(key := _bare(other), bare))
        <= (min(len(key), len(bare)) + 1) // 2
    }


def _endings(word: str, others: Iterable[str]) -> dict[str, float]:
    """The cost of the `word` being the start of each. Marks may have been left off while typing."""
    bare, is_plain = _bare(word), word.isascii()
    return {
        other: _ENDING_COST * (key != bare)
        + _MARK_COST * (0 if is_plain else Levenshtein.distance(other[: len(word)], word))
        for other in others
        if (key := _bare(other)).startswith(bare) and (is_plain or key != bare)
    }


@lru_cache(maxsize=100_000)
def _bare(word: str) -> str:
    """Without tone marks, other accents or capitals, and with a doubled letter written once."""
    letters = unicodedata.normalize("NFD", word.lower())
    return "".join(each for each, _ in groupby(c for c in letters if not unicodedata.combining(c)))
