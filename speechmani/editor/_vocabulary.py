"""The words and letters of the language, to be offered while the user types."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

MOST_OFFERS = 9
_MOST_LETTERS_WRONG = 2
_LETTER_COST, _MARK_COST, _ENDING_COST = 3.0, 1.5, 1.0
"""In nats, against a word's log frequency."""

_LETTER = re.compile(r"\w[\u0300-\u036f]*")


def words_of(text: str) -> list[str]:
    """
    >>> words_of("“Wó,” l'a-bé ...")
    ['Wó', "l'a-bé"]
    """
    return [word for piece in text.split() if (word := piece.strip('.,;?¿¡"“”«»()[]…'))]


class Vocabulary:
    """
    >>> vocabulary = Vocabulary(["wó bá yá", "wó báre", "mana"])
    >>> vocabulary.offers("wó", "ba")
    ['bá', 'báre', 'yá']
    >>> vocabulary.letters
    ['a', 'á', 'ó']
    """

    def __init__(self, sentences: Iterable[str]) -> None:
        self._counts, self._pairs = Counter[str](), Counter[tuple[str, str]]()
        for words in map(words_of, sentences):
            self._counts.update(words)
            self._pairs.update(pairwise(["", *words]))
        self._by_bare: dict[str, list[str]] = defaultdict(list)
        for word in self._counts:
            self._by_bare[_bare(word)].append(word)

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
        return with_digits > 0.01 * self._counts.total()

    def offers(self, previous: str, word: str) -> list[str]:
        """Known words that `word` could be the start of, or a slip for, the likeliest first."""
        bare = _bare(word)
        near = process.extract(
            bare,
            self._by_bare.keys(),
            scorer=Levenshtein.distance,
            score_cutoff=min(_MOST_LETTERS_WRONG, len(bare) // 2),
            limit=None,
        )
        costs = {known: _LETTER_COST * distance for known, distance, _ in near}
        for known in self._by_bare:
            if known.startswith(bare) and known != bare:
                costs[known] = _ENDING_COST

        def score(known: str) -> float:
            start = known[: len(word)] if _bare(known).startswith(bare) else known
            marks = Levenshtein.distance(start, word) - Levenshtein.distance(_bare(start), bare)
            frequency = self._counts[known] + 20 * self._pairs[previous, known]
            return math.log(frequency) - costs[_bare(known)] - _MARK_COST * marks

        found = (known for key in costs for known in self._by_bare[key] if known != word)
        return sorted(found, key=score, reverse=True)[:MOST_OFFERS]


@lru_cache(maxsize=100_000)
def _bare(word: str) -> str:
    """Without tone marks, other accents or capitals."""
    letters = unicodedata.normalize("NFD", word.lower())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
