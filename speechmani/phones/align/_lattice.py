"""The ways in which a run of words may be said, as a lattice of states."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from speechmani.phones.decode._states import STATES
from speechmani.phones.search._graph import NO_FRAME, NO_OUTPUT, SearchGraph, arcs

PAUSE_UNIT, OTHER_UNIT, FIRST_PHONE_UNIT = 0, 1, 2
"""A unit is a pause, sound that the transcript does not spell out, or a phone. In a matrix of
scores, state s of unit u has the column ``STATES * u + s``."""

BETWEEN_WORDS = -1

SHORTEST_PAUSE_FRAMES = 6
SHORTEST_OTHER_FRAMES = 9
PAUSE_COST = 3.0
OTHER_COST = 20.0
LEAP_COST = 40.0
LEAP_COST_PER_WORD = 0.01

Variants = Sequence[Sequence[int]]
"""A word's pronunciations, in units. A word with none takes time as other sound."""
WayIn = tuple[int, float]
"""An earlier node, and the cost of coming from it."""


@dataclass(frozen=True, eq=False)
class Lattice:
    """A graph that outputs the nodes that it enters, and each node's column, word and token.

    A token is one occurrence of a unit: the nodes of one phone or one pause share its number.
    """

    graph: SearchGraph
    columns: np.ndarray
    words: np.ndarray
    tokens: np.ndarray


def fewest_frames(words: Iterable[Variants]) -> int:
    return sum(STATES * min(map(len, variants), default=1) for variants in words)


def word_lattice(words: Sequence[Variants]) -> Lattice:
    """Every word in turn, with a pause or other sound allowed before and after each."""
    builder = _Builder()
    node = builder.gap(builder.junction([]), 1, SHORTEST_OTHER_FRAMES, pause_cost=0.0)
    for index, variants in enumerate(words):
        node = builder.word([(node, 0.0)], index, variants, range(STATES))
        if index < len(words) - 1:
            node = builder.gap(node, SHORTEST_PAUSE_FRAMES, SHORTEST_OTHER_FRAMES, PAUSE_COST)
    builder.gap(node, 1, SHORTEST_OTHER_FRAMES, pause_cost=0.0)
    return builder.lattice()


def search_lattice(words: Sequence[Variants], expected: int, may_stop: bool) -> Lattice:
    """A lattice for frames of double length, whose path may leap over any run of words.

    To start at any word but the `expected` one also counts as a leap. A path that `may_stop`
    need not reach the last word.
    """
    builder = _Builder()
    start = node = leap = builder.junction([])
    for index, variants in enumerate(words):
        arrivals = [(node, 0.0), (leap, 0.0)] if index else []
        arrivals.append((start, LEAP_COST * (index != expected)))
        node = builder.short_gap(arrivals)
        leap = builder.junction([(node, LEAP_COST), *[(leap, LEAP_COST_PER_WORD)] * bool(index)])
        node = builder.word([(node, 0.0)], index, variants, (0, STATES - 1))
    builder.short_gap([(node, 0.0), (leap, 0.0)])
    return builder.lattice(is_rough=True, may_stop=may_stop)


class _Builder:
    def __init__(self) -> None:
        self._nodes: list[tuple[int, int, int]] = []
        self._arcs: list[tuple[int, int, float]] = []

    def lattice(self, *, is_rough: bool = False, may_stop: bool = False) -> Lattice:
        """A rough one outputs only the first nodes of words and of pauses, to save memory."""
        columns, words, tokens = np.array(self._nodes).T
        sources, targets, costs = np.array(self._arcs).T
        sources, targets, nodes = sources.astype(int), targets.astype(int), np.arange(len(columns))
        is_inside = (words[sources] == words[targets]) & (words[targets] != BETWEEN_WORDS)
        is_silent = (columns[targets] == NO_FRAME) | (is_inside & is_rough)
        timed = nodes[columns != NO_FRAME]
        graph = SearchGraph.of(
            arcs(timed, timed, columns[timed]),
            arcs(
                sources, targets, columns[targets], -costs, np.where(is_silent, NO_OUTPUT, targets)
            ),
            finals=nodes if may_stop else nodes[-1],
        )
        return Lattice(graph, columns, words, tokens)

    def junction(self, ways_in: Sequence[WayIn]) -> int:
        """A node that takes no time."""
        return self._node(NO_FRAME, ways_in, BETWEEN_WORDS, len(self._nodes))

    def token(
        self, ways_in: Sequence[WayIn], unit: int, states: Iterable[int], word: int = BETWEEN_WORDS
    ) -> int:
        """Add a unit's states in a row, and give the last."""
        token = len(self._nodes)
        for state in states:
            ways_in = [(self._node(STATES * unit + state, ways_in, word, token), 0.0)]
        return ways_in[0][0]

    def word(
        self, ways_in: Sequence[WayIn], index: int, variants: Variants, states: Sequence[int]
    ) -> int:
        ends: list[WayIn] = []
        for units in variants or [[OTHER_UNIT]]:
            last = ways_in
            for unit in units:
                last = [(self.token(last, unit, states, index), 0.0)]
            ends += last
        return self.junction(ends) if len(ends) > 1 else ends[0][0]

    def gap(self, after: int, pause_frames: int, other_frames: int, pause_cost: float) -> int:
        """Nothing, or a pause, or other sound, which may have a pause before and after it."""
        pause = self.token([(after, pause_cost)], PAUSE_UNIT, [0] * pause_frames)
        other = self.token(
            [(after, OTHER_COST), (pause, OTHER_COST - pause_cost)], OTHER_UNIT, [0] * other_frames
        )
        second_pause = self.token([(other, 0.0)], PAUSE_UNIT, [0])
        return self.junction([(node, 0.0) for node in (after, pause, other, second_pause)])

    def short_gap(self, ways_in: Sequence[WayIn]) -> int:
        """Nothing, or a pause, or other sound, which may have a pause after it."""
        other = self.token([(node, cost + OTHER_COST) for node, cost in ways_in], OTHER_UNIT, [0])
        paused = [(node, cost + PAUSE_COST) for node, cost in ways_in]
        pause = self.token([*paused, (other, 0.0)], PAUSE_UNIT, [0])
        return self.junction([*ways_in, (other, 0.0), (pause, 0.0)])

    def _node(self, column: int, ways_in: Sequence[WayIn], word: int, token: int) -> int:
        self._arcs += ((source, len(self._nodes), cost) for source, cost in ways_in)
        self._nodes.append((column, word, token))
        return len(self._nodes) - 1
