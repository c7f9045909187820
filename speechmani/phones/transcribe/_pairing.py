"""Finding which letters of a word write which of its phones, from many words at once."""

from collections.abc import Sequence

import numpy as np

from speechmani.base import compiled

_NOTHING = 0
_PASSES = 4


def paired(words: Sequence[tuple[Sequence[str], Sequence[str]]]) -> list[list[tuple[str, str]]]:
    """Each word's letters and phones as pairs in order. One side of a pair may be empty.

    This is Viterbi training of a joint model of pairs (Ristad and Yianilos 1998).

    >>> paired([("ash", "aʃ"), ("sha", "ʃa")])[0]
    [('a', 'a'), ('s', 'ʃ'), ('h', '')]
    """
    if not words:
        return []
    letter_names, letters, letter_edges = _numbered([letters for letters, _ in words])
    phone_names, phones, phone_edges = _numbered([phones for _, phones in words])
    # At first, a letter is taken to write the phone that stands as far into the word.
    word = np.repeat(np.arange(len(words)), np.diff(letter_edges))
    way = (np.arange(len(letters)) - letter_edges[word] + 0.5) / np.diff(letter_edges)[word]
    opposite = phone_edges[word] + (way * np.diff(phone_edges)[word]).astype(int)
    pairs = np.column_stack([letters, phones[opposite]])
    for _ in range(_PASSES):
        counts = np.full((len(letter_names), len(phone_names)), 0.01)
        np.add.at(counts, tuple(pairs.T), 1)
        scores = np.log(counts / counts.sum())
        pairs, stops = _best_pairs(scores, letters, letter_edges, phones, phone_edges)
    named = [(letter_names[letter], phone_names[phone]) for letter, phone in pairs.tolist()]
    return [named[start:stop][::-1] for start, stop in zip([0, *stops[:-1]], stops, strict=True)]


def _numbered(words: Sequence[Sequence[str]]) -> tuple[list[str], np.ndarray, np.ndarray]:
    numbers = {"": _NOTHING}
    joined = [numbers.setdefault(each, len(numbers)) for word in words for each in word]
    return list(numbers), np.array(joined), np.cumsum([0, *map(len, words)])


@compiled
def _best_pairs(
    scores: np.ndarray,
    all_letters: np.ndarray,
    letter_edges: np.ndarray,
    all_phones: np.ndarray,
    phone_edges: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The best pairs of each word from last to first, and where each word's pairs stop."""
    pairs = np.full((len(all_letters) + len(all_phones), 2), _NOTHING)
    stops, count = np.zeros(len(letter_edges) - 1, np.int64), 0
    for word in range(len(stops)):
        letters = all_letters[letter_edges[word] : letter_edges[word + 1]]
        phones = all_phones[phone_edges[word] : phone_edges[word + 1]]
        totals = np.full((len(letters) + 1, len(phones) + 1), -np.inf)
        moves = np.zeros((len(letters) + 1, len(phones) + 1, 2), np.int64)
        totals[0, 0] = 0.0
        for i in range(len(letters) + 1):
            for j in range(len(phones) + 1):
                for down, across in (1, 0), (0, 1), (1, 1):
                    if i >= down and j >= across:
                        letter = letters[i - 1] if down else _NOTHING
                        phone = phones[j - 1] if across else _NOTHING
                        total = totals[i - down, j - across] + scores[letter, phone]
                        if total > totals[i, j] + 1e-9:
                            totals[i, j], moves[i, j, 0], moves[i, j, 1] = total, down, across
        i, j = len(letters), len(phones)
        while i or j:
            down, across = moves[i, j, 0], moves[i, j, 1]
            i, j = i - down, j - across
            pairs[count, 0] = letters[i] if down else _NOTHING
            pairs[count, 1] = phones[j] if across else _NOTHING
            count += 1
        stops[word] = count
    return pairs[:count], stops
