"""What may be said, as a weighted automaton whose arcs read frames and write labels."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

NO_FRAME = -1
"""The column of an arc that takes no time, such as a language model's back-off."""
NO_OUTPUT = -1

ARC = np.dtype(
    [("source", "i4"), ("target", "i4"), ("column", "i4"), ("weight", "f4"), ("output", "i4")]
)
"""Following an arc uses up a frame. It adds that frame's score in `column`, and the `weight`."""


def arcs(
    source: ArrayLike,
    target: ArrayLike,
    column: ArrayLike = NO_FRAME,
    weight: ArrayLike = 0.0,
    output: ArrayLike = NO_OUTPUT,
) -> np.ndarray:
    """An array of `ARC`. The arguments are broadcast against each other."""
    fields = np.broadcast_arrays(source, target, column, weight, output)
    return np.asarray(np.rec.fromarrays([each.ravel() for each in fields], ARC))


@dataclass(frozen=True, eq=False)
class SearchGraph:
    """The `arcs` of state s begin at ``first_arcs[s]``. A path may end where a weight is finite."""

    arcs: np.ndarray
    first_arcs: np.ndarray
    start: int
    final_weights: np.ndarray

    @classmethod
    def of(
        cls, *parts: np.ndarray, finals: ArrayLike, final_weights: ArrayLike = 0.0, start: int = 0
    ) -> Self:
        """Join arrays of `ARC`. Those that take no time must lead to states of higher numbers."""
        joined = np.concatenate(parts)
        sources, targets = joined["source"], joined["target"]
        if ((joined["column"] == NO_FRAME) & (targets <= sources)).any():
            raise ValueError("an arc that takes no time must lead to a later state")
        count = 1 + max(start, sources.max(), targets.max())
        first_arcs = np.append(0, np.bincount(sources, minlength=count).cumsum())
        weights = np.full(count, -np.inf)
        weights[np.asarray(finals)] = final_weights
        return cls(joined[np.argsort(sources, kind="stable")], first_arcs, start, weights)
