"""The optimiser of our networks."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from speechmani.base import compiled

_MEAN_RATE, _SQUARE_RATE = 0.1, 0.02


@dataclass(eq=False)
class Adam:
    """Adam with decoupled weight decay (Loshchilov and Hutter 2019). It changes `weights` in place.

    >>> adam = Adam.at({"x": np.array([4.0])}, decay=0.0)
    >>> for _ in range(200):
    ...     adam.step({"x": 2 * (adam.weights["x"] - 1)}, rate=0.1)
    >>> adam.weights["x"].round(1)
    array([1.])
    """

    weights: dict[str, np.ndarray]
    means: dict[str, np.ndarray]
    squares: dict[str, np.ndarray]
    decay: float
    steps: int = 0

    @classmethod
    def at(cls, weights: dict[str, np.ndarray], decay: float) -> Self:
        """Start from a copy of the `weights`."""
        means, squares = (
            {name: np.zeros(each.shape, each.dtype) for name, each in weights.items()}
            for _ in range(2)
        )
        return cls({name: each.copy() for name, each in weights.items()}, means, squares, decay)

    def step(self, gradients: dict[str, np.ndarray], rate: float) -> None:
        self.steps += 1
        unbiased = (1 - (1 - _SQUARE_RATE) ** self.steps) ** 0.5
        unbiased /= 1 - (1 - _MEAN_RATE) ** self.steps
        for name, weight in self.weights.items():
            arrays = weight, self.means[name], self.squares[name], gradients[name]
            _step(*(each.reshape(-1) for each in arrays), 1 - rate * self.decay, rate * unbiased)


@partial(compiled, error_model="numpy")
def _step(
    weight: np.ndarray,
    mean: np.ndarray,
    square: np.ndarray,
    gradient: np.ndarray,
    kept: float,
    size: float,
) -> None:
    """In one pass over memory. NumPy would take a dozen."""
    for n in range(len(weight)):
        mean[n] += _MEAN_RATE * (gradient[n] - mean[n])
        square[n] += _SQUARE_RATE * (gradient[n] * gradient[n] - square[n])
        weight[n] = kept * weight[n] - size * mean[n] / (np.sqrt(square[n]) + 1e-8)
