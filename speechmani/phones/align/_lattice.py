"""The ways in which a run of words may be said, as a lattice of states."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from speechmani.phones.align._paths import JUNCTION, best_path

STATES = 3
"""A phone has an onset, a middle and an offset, and lasts at least a frame in each."""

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
LOOP_COST = 4.0

Variants = Sequence[Sequence[int]]
"""A word's pronunciations, in units. A word with none takes time as other sound."""
Arc = tuple[int, float]


@dataclass(frozen=True, eq=False)
class Lattice:
    """Nodes and arcs as `best_path` takes them, and for each node its word and its token.

    A token is one occurrence of a unit: the nodes of one phone or one pause share its number.
    """

    columns: np.ndarray
    first_arcs: np.ndarray
    sources: np.ndarray
    costs: np.ndarray
    words: np.ndarray
    tokens: np.ndarray

    def best_path(self, scores: np.ndarray, *, open_ended: bool = False) -> np.ndarray:
        arrays = self.columns, self.first_arcs, self.sources, self.costs
        return best_path(np.ascontiguousarray(scores, np.float32), *arrays, open_ended)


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


def search_lattice(words: Sequence[Variants], expected: int) -> Lattice:
    """A lattice for frames of double length, whose path may leap over any run of words.

    To start at any word but the `expected` one also counts as a leap.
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
    return builder.lattice()


def phone_loop(units: int) -> Lattice:
    """Any phones and pauses in any order: what the model hears when it is given no transcript."""
    builder = _Builder()
    start = builder.junction([])
    again = 1 + STATES * (units - 1)  # the last node, which is not made yet
    ends = [
        builder.token([(start, LOOP_COST), (again, LOOP_COST)], unit, range(STATES))
        for unit in range(units)
        if unit != OTHER_UNIT
    ]
    builder.junction([(end, 0.0) for end in ends])
    return builder.lattice()


class _Builder:
    def __init__(self) -> None:
        self._nodes: list[tuple[int, int, int, int]] = []
        self._arcs: list[Arc] = []

    def lattice(self) -> Lattice:
        columns, first_arcs, words, tokens = np.array(self._nodes, np.int32).T.copy()
        sources, costs = np.array(self._arcs).T.copy()
        first_arcs = np.append(first_arcs, np.int32(len(costs)))
        return Lattice(columns, first_arcs, sources.astype(np.int32), costs, words, tokens)

    def junction(self, arcs: Sequence[Arc]) -> int:
        return self._node(JUNCTION, arcs, BETWEEN_WORDS, len(self._nodes))

    def token(
        self, arcs: Sequence[Arc], unit: int, states: Iterable[int], word: int = BETWEEN_WORDS
    ) -> int:
        """Add a unit's states in a row, and give the last."""
        token = len(self._nodes)
        for state in states:
            arcs = [(self._node(STATES * unit + state, arcs, word, token), 0.0)]
        return arcs[0][0]

    def word(
        self, arcs: Sequence[Arc], index: int, variants: Variants, states: Sequence[int]
    ) -> int:
        ends: list[Arc] = []
        for units in variants or [[OTHER_UNIT]]:
            last = arcs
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

    def short_gap(self, arcs: Sequence[Arc]) -> int:
        """Nothing, or a pause, or other sound, which may have a pause after it."""
        other = self.token([(node, cost + OTHER_COST) for node, cost in arcs], OTHER_UNIT, [0])
        paused = [(node, cost + PAUSE_COST) for node, cost in arcs]
        pause = self.token([*paused, (other, 0.0)], PAUSE_UNIT, [0])
        return self.junction([*arcs, (other, 0.0), (pause, 0.0)])

    def _node(self, column: int, arcs: Sequence[Arc], word: int, token: int) -> int:
        self._nodes.append((column, len(self._arcs), word, token))
        self._arcs += arcs
        return len(self._nodes) - 1
