"""The words and letters of the language, to be offered while the user types."""

import math
import re
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby, pairwise, product
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

MOST_OFFERS = 9
_MOST_LETTERS_WRONG = 3
_PAIR_SMOOTHING = 100.0
_LETTER_COST, _MARK_COST, _ENDING_COST, _SPACE_COST = 2.0, 1.5, 1.0, 3.0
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

    def offers(self, previous: str, word: str) -> list[Offer]:
        """What `word` could be the start of, or a slip for, the likeliest first.

        A draft often has a space too many or too few, so words are also joined and split.
        """
        scores = {
            Offer(known): self._log_chance(previous, known) - cost
            for known, cost in (self._near(word) | self._longer(word)).items()
            if known != word
        }
        for known, cost in self._near(previous + word).items() if previous else ():
            gain = self._log_chance(None, known) - self._log_chance(None, previous)
            scores[Offer(known, True)] = gain - cost - _SPACE_COST
        for cut in range(1, len(word)):
            parts = (self._near(part, most_letters=0).items() for part in (word[:cut], word[cut:]))
            for (first, first_cost), (second, cost) in product(*parts):
                chance = self._log_chance(previous, first) + self._log_chance(first, second)
                scores[Offer(f"{first} {second}")] = chance - first_cost - cost
        return sorted(scores, key=scores.__getitem__, reverse=True)[:MOST_OFFERS]

    def _near(self, word: str, most_letters: int = _MOST_LETTERS_WRONG) -> dict[str, float]:
        """Known words that differ from this one in their marks and a few letters, with a cost."""
        bare = _bare(word)
        keys = {bare: 0} if bare in self._by_bare else {}
        if cutoff := min(most_letters, (len(bare) + 1) // 2):
            near = process.extract(
                bare, self._keys, scorer=Levenshtein.distance, score_cutoff=cutoff, limit=None
            )
            keys = {key: int(letters) for key, letters, _ in near}
        return {
            known: _LETTER_COST * letters + _MARK_COST * Levenshtein.distance(known, word)
            for key, letters in keys.items()
            for known in self._by_bare[key]
        }

    def _longer(self, word: str) -> dict[str, float]:
        """Known words that start as this one does. Marks may have been left off while typing."""
        bare, is_plain = _bare(word), word.isascii()
        first, stop = (bisect_left(self._keys, key) for key in (bare, bare + "\U0010ffff"))
        return {
            known: _ENDING_COST * (key != bare or not is_plain)
            + _MARK_COST * (0 if is_plain else Levenshtein.distance(known[: len(word)], word))
            for key in self._keys[first:stop]
            if is_plain or key != bare
            for known in self._by_bare[key]
        }

    def _log_chance(self, previous: str | None, word: str) -> float:
        alone = (self._counts[word] or 0.1) / self._total
        if previous is None:
            return math.log(alone)
        after = self._pairs[previous, word] + _PAIR_SMOOTHING * alone
        return math.log(after / (self._followed[previous] + _PAIR_SMOOTHING))


@lru_cache(maxsize=100_000)
def _bare(word: str) -> str:
    """Without tone marks, other accents or capitals, and with a doubled letter written once."""
    letters = unicodedata.normalize("NFD", word.lower())
    return "".join(each for each, _ in groupby(c for c in letters if not unicodedata.combining(c)))
