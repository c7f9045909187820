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
    """The `arcs` in order of their source. A path ends in a state whose final weight is finite.

    State s has the arcs from ``first_arcs[2 * s]`` that read a frame, and then those from
    ``first_arcs[2 * s + 1]`` that do not.
    """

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
        takes_no_time = joined["column"] == NO_FRAME
        if (takes_no_time & (joined["target"] <= joined["source"])).any():
            raise ValueError("an arc that takes no time must lead to a later state")
        count = 1 + max(start, joined["source"].max(), joined["target"].max())
        keys = 2 * joined["source"] + takes_no_time
        first_arcs = np.append(0, np.bincount(keys, minlength=2 * count).cumsum())
        weights = np.full(count, -np.inf)
        weights[np.asarray(finals)] = final_weights
        return cls(joined[np.argsort(keys, kind="stable")], first_arcs, start, weights)
