"""The optimiser of our networks."""

from dataclasses import dataclass
from typing import Self

import numpy as np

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
        means, squares = ({name: 0 * each for name, each in weights.items()} for _ in range(2))
        return cls({name: each.copy() for name, each in weights.items()}, means, squares, decay)

    def step(self, gradients: dict[str, np.ndarray], rate: float) -> None:
        self.steps += 1
        unbiased = (1 - (1 - _SQUARE_RATE) ** self.steps) ** 0.5
        unbiased /= 1 - (1 - _MEAN_RATE) ** self.steps
        for name, weight in self.weights.items():
            mean, square, gradient = self.means[name], self.squares[name], gradients[name]
            mean += _MEAN_RATE * (gradient - mean)
            square += _SQUARE_RATE * (gradient * gradient - square)
            weight *= 1 - rate * self.decay
            weight -= rate * unbiased * mean / (np.sqrt(square) + 1e-8)
