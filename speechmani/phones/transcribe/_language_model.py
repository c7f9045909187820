"""An n-gram model of units, with interpolated Kneser-Ney smoothing (Chen and Goodman 1999).

Its units are parts of words, so it can spell a word that it has never seen.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from speechmani.phones.search._graph import SearchGraph, arcs
from speechmani.phones.transcribe._ctc import BLANK

START, SPACE = 0, 1
"""The units that open an utterance and that stand on both sides of each word."""
ORDER = 8
MOST_NGRAMS = 300_000
"""The rarest n-grams beyond these are dropped, which bounds the search's memory."""
_ROOT = 0
_DRAWN_UNITS = 2000


@dataclass(frozen=True, eq=False)
class LanguageModel:
    """A tree of n-grams, the shorter first. Number 0 is the empty one, and then comes each unit.

    N-gram i is the n-gram ``history[i]`` followed by ``unit[i]``, which has the log probability
    ``log_chance[i]`` there. Without its first unit it is the n-gram ``shorter[i]``. A unit that
    never followed it is looked up after that one instead, at the price of ``log_backoff[i]``.
    """

    history: np.ndarray
    unit: np.ndarray
    shorter: np.ndarray
    log_chance: np.ndarray
    log_backoff: np.ndarray

    @classmethod
    def of(
        cls, lines: Sequence[np.ndarray], weights: Sequence[float], units: int, order: int = ORDER
    ) -> Self:
        """Count `lines` of unit numbers. One with a weight below 1 counts as partly seen."""
        tree = _Counts.of(lines, weights, units, order).pruned(MOST_NGRAMS)
        size, seen = len(tree.unit), np.minimum(tree.count, 1)
        # An n-gram counts once for each unit that came before it, and in full where none did.
        count = tree.count - np.bincount(tree.shorter, tree.count - seen, size)
        chance, backoff = np.full(size, 1 / units), np.ones(size)
        for length in range(1, tree.length.max() + 1):
            grams = np.flatnonzero(tree.length == length)
            history, own = tree.history[grams], count[grams]
            kept = own - _discounts(own)
            total = np.bincount(history, own, size) + tree.dropped + 1e-9
            backoff[history] = (1 - np.bincount(history, kept, size) / total)[history]
            chance[grams] = kept / total[history] + backoff[history] * chance[tree.shorter[grams]]
        logs = np.log([chance, backoff]).astype(np.float32)
        return cls(*np.array([tree.history, tree.unit, tree.shorter], np.int32), *logs)

    def require_tree(self, units: int) -> None:
        """Raise ValueError if the arrays, as a damaged file gives them, are not of such a tree."""
        arrays = np.array(
            [self.history, self.shorter, self.unit, self.log_chance, self.log_backoff]
        )
        links, numbers = arrays[:2, 1:], np.arange(1, arrays.shape[1])
        has_units = (
            np.array_equal(self.unit[1 : 1 + units], range(units)) and not links[:, :units].any()
        )
        if (
            not (has_units and (links < numbers).all() and arrays[:3].min() >= 0)
            or self.unit.max() >= units
        ):
            raise ValueError("the n-grams do not make a tree")

    def log_chances(self, unit: int) -> np.ndarray:
        """The log probability of `unit` after each n-gram."""
        found = np.full(len(self.unit), np.nan)
        grams = 1 + np.flatnonzero(self.unit[1:] == unit)
        found[self.history[grams]] = self.log_chance[grams]
        while len(rest := np.flatnonzero(np.isnan(found))):
            found[rest] = self.log_backoff[rest] + found[self.shorter[rest]]
        return found

    def entropy(self) -> float:
        """What a unit costs on average, in nats, along a text that is drawn from the model."""
        first_child = 1 + np.searchsorted(self.history[1:], np.arange(len(self.unit) + 1))
        units, random, gram, total = first_child[1] - 1, np.random.default_rng(0), 1 + SPACE, 0.0
        for _ in range(_DRAWN_UNITS):
            contexts = [gram]
            while contexts[-1] != _ROOT:
                contexts.append(self.shorter[contexts[-1]])
            logs, following = np.zeros(units), np.zeros(units, int)
            for context in reversed(contexts):
                children = np.arange(first_child[context], first_child[context + 1])
                logs += self.log_backoff[context]
                logs[self.unit[children]] = self.log_chance[children]
                following[self.unit[children]] = children
            total -= np.exp(logs) @ logs
            gram = following[np.argmax(logs + random.gumbel(size=units))]
        return float(total / _DRAWN_UNITS)

    def graph(self, columns: np.ndarray) -> SearchGraph:
        """Every sequence of units, with its log probability.

        Each unit reads one of the `columns` for a frame or more, and writes its own number.
        """
        is_history = np.bincount(self.history, minlength=len(self.unit)) > 0
        is_history |= self.history == _ROOT
        context = np.arange(len(self.unit))
        while not is_history[context].all():
            context = np.where(is_history[context], context, self.shorter[context])
        # A history has two states: its last unit is being said, or a blank has followed that.
        # Backing off must lead to later states, so the longest histories come first.
        said = 2 * (is_history.sum() - is_history.cumsum())[context]
        after, column = said + 1, columns[self.unit]

        def steps(sources: np.ndarray, grams: np.ndarray) -> np.ndarray:
            return arcs(
                sources, said[grams], column[grams], self.log_chance[grams], self.unit[grams]
            )

        def back_off(grams: np.ndarray, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
            return arcs(sources[grams], targets, weight=self.log_backoff[grams])

        is_space_twice = (self.unit == SPACE) & (self.unit[self.history] == SPACE)
        grams = np.flatnonzero((self.unit != START) & ~is_space_twice)
        is_single = self.history[grams] == _ROOT
        singles, changes = grams[is_single], grams[column[grams] != column[self.history[grams]]]
        changes = changes[self.history[changes] != _ROOT]
        histories = np.flatnonzero(is_history)[1:]
        long, short = (
            histories[(self.shorter[histories] == _ROOT) == is_] for is_ in (False, True)
        )
        # With no blank between, a column may be followed by any but itself. One chain of states
        # offers the columns below it and one those above, which needs no arc for each pair.
        upward = after[_ROOT] + 1 + np.arange(columns.max() + 2)
        downward = upward[::-1] + len(upward)
        opening = np.flatnonzero((self.history == 1 + START) & (self.unit == SPACE))
        return SearchGraph.of(
            arcs(said[histories], said[histories], column[histories]),
            arcs([said[histories], after[histories]], after[histories], BLANK),
            steps(after[self.history[grams]], grams),
            steps(said[self.history[changes]], changes),
            back_off(histories, after, after[self.shorter[histories]]),
            back_off(long, said, said[self.shorter[long]]),
            back_off(short, said, np.array([upward[column[short] + 1], downward[column[short]]])),
            arcs([upward[:-1], downward[1:]], [upward[1:], downward[:-1]]),
            steps(np.array([upward[column[singles]], downward[column[singles] + 1]]), singles),
            finals=[said[histories], after[histories]],
            final_weights=np.where(self.unit == SPACE, 0, self.log_chances(SPACE))[histories],
            start=int(after[opening[0] if len(opening) else 1 + SPACE]),
        )


@dataclass(frozen=True, eq=False)
class _Counts:
    """The tree with each n-gram's `length` and `count`, and the count `dropped` after it."""

    history: np.ndarray
    unit: np.ndarray
    shorter: np.ndarray
    length: np.ndarray
    count: np.ndarray
    dropped: np.ndarray

    @classmethod
    def of(
        cls, lines: Sequence[np.ndarray], weights: Sequence[float], units: int, order: int
    ) -> Self:
        text, sizes = np.concatenate(lines).astype(np.int64), list(map(len, lines))
        weight = np.repeat(weights, sizes)
        place = np.arange(len(text)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        roots = np.zeros(1 + units, int)
        unigrams = np.append(0, np.bincount(text, weight, units))
        lengths = np.arange(1 + units).clip(0, 1)
        levels = [(roots, np.append(START, np.arange(units)), roots, lengths, unigrams)]
        ending_here, size = 1 + text, 1 + units
        for length in range(2, order + 1):
            ends = np.flatnonzero(place >= length - 1)
            keys = ending_here[ends - 1] * units + text[ends]
            keys, first, numbers = np.unique(keys, return_index=True, return_inverse=True)
            shorter, count = ending_here[ends[first]], np.bincount(numbers, weight[ends])
            levels.append((*np.divmod(keys, units), shorter, np.full(len(keys), length), count))
            ending_here[ends] = size + numbers
            size += len(keys)
        fields = [np.concatenate(parts) for parts in zip(*levels, strict=True)]
        return cls(*[*fields, np.zeros(size)])

    def pruned(self, most: int) -> Self:
        """An n-gram is no more frequent than its parts, so they are kept if it is."""
        is_kept = self.length <= 1
        is_kept[np.argsort(-self.count.round(6), kind="stable")[:most]] = True
        number = is_kept.cumsum() - 1
        dropped = np.bincount(self.history, self.count * ~is_kept, len(is_kept))
        fields = number[self.history], self.unit, number[self.shorter], self.length, self.count
        return type(self)(*(each[is_kept] for each in (*fields, dropped)))


def _discounts(counts: np.ndarray) -> np.ndarray:
    """What is taken from each count of one order, as estimated from how many are 1, 2, 3 and 4."""
    often = 1 + np.bincount(counts.round().clip(0, 5).astype(int), minlength=6)[1:5]
    ratio, times = often[0] / (often[0] + 2 * often[1]), np.arange(1, 4)
    discounts = times - (times + 1) * ratio * often[1:] / often[:-1]
    return np.interp(counts, np.arange(4), [0, *discounts.clip(0.3 * times, 0.95 * times)])
