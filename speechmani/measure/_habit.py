"""What a user's marks teach about one edge of the voice onset time, such as the release.

A marker may put an edge a little late every time, or wait until the sound has changed in some way,
as when breath gives way to voice. The first is a shift. The second is a linear score that says of
each millisecond whether it sounds like those after the marks, or like those before them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

_REACH_MS = 35
OFFSETS_MS = np.arange(-_REACH_MS, _REACH_MS + 1)
_FEWEST_MARKS = 3
_MARK_ERROR_MS = 1.5
_RIDGE, _NETWORK_RIDGE = 500.0, 10.0


@dataclass(frozen=True, eq=False)
class Edge:
    """The sound at each of `OFFSETS_MS` from where the network puts an edge."""

    belief: np.ndarray
    """The network's, that the edge is there."""
    levels: np.ndarray
    """``(cues, offsets)``, in bels."""


@dataclass(frozen=True, eq=False)
class Habit:
    """`usual_levels` are those at the marks. It has no `weights` until marks teach it."""

    shift_ms: int = 0
    usual_levels: np.ndarray | float = 0.0
    weights: np.ndarray | None = None

    @classmethod
    def learned(cls, marks: Sequence[tuple[Edge, float]]) -> Self:
        """From edges, and how many milliseconds later the user put each."""
        marks = [(edge, miss_ms) for edge, miss_ms in marks if abs(miss_ms) < _REACH_MS]
        misses_ms = np.array([miss_ms for _, miss_ms in marks])
        if len(marks) < _FEWEST_MARKS or not misses_ms.round().any():
            return cls()
        # The shift is as far as two marks in three agree, so that a few odd ones shift nothing.
        habit = cls(
            round(np.clip(0, *np.quantile([0, *misses_ms], [1 / 3, 2 / 3]))),
            np.mean([edge.levels[:, [_REACH_MS + round(miss)]] for edge, miss in marks], axis=0),
        )
        evidence = np.array([habit._evidence(edge) for edge, _ in marks])
        targets = softmax(-0.5 * ((OFFSETS_MS - misses_ms[:, None]) / _MARK_ERROR_MS) ** 2, axis=1)
        return replace(habit, weights=_fitted(evidence, targets))

    def move_ms(self, edge: Edge) -> int:
        """How much later this marker would put the edge: the median of where they might."""
        chances = softmax(self.weights @ self._evidence(edge))
        return int(OFFSETS_MS[np.searchsorted(np.cumsum(chances), 0.5)])

    def _evidence(self, edge: Edge) -> np.ndarray:
        """``(kinds, offsets)``. A score's sum over the time before an edge counts against it."""
        belief = gaussian_filter1d(edge.belief, _MARK_ERROR_MS)
        shifted = np.interp(OFFSETS_MS - self.shift_ms, OFFSETS_MS, belief)
        sums = np.cumsum(edge.levels - self.usual_levels, axis=1)
        return np.vstack([np.log(shifted + 0.003), OFFSETS_MS, sums[:, [_REACH_MS]] - sums])


def _fitted(evidence: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """A conditional logit over the offsets, which is drawn towards trusting the network alone."""
    untaught = np.eye(evidence.shape[1])[0]
    ridges = np.where(untaught, _NETWORK_RIDGE, _RIDGE)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_chances, pull = log_softmax(weights @ evidence, axis=1), ridges * (weights - untaught)
        gradient = np.einsum("nko,no->k", evidence, np.exp(log_chances) - targets) + pull
        return pull @ (weights - untaught) / 2 - np.sum(targets * log_chances), gradient

    return minimize(loss, untaught, jac=True, method="L-BFGS-B").x
