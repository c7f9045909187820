"""The squared loss: LapRLS as ridge regression in an intrinsic space."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import DTypeLike
from scipy import linalg

from speechmani.base import Rows, blocks
from speechmani.learn._basis import BLOCK_BYTES, Expansion, summed


@dataclass(frozen=True)
class Examples:
    """The labelled rows' numbers, their `targets` (a row for each) and optional `weights`."""

    numbers: np.ndarray
    targets: np.ndarray
    weights: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, index: slice | np.ndarray) -> "Examples":
        weights = None if self.weights is None else self.weights[index]
        return Examples(self.numbers[index], self.targets[index], weights)

    @property
    def shares(self) -> np.ndarray:
        """Each example's share of the mean loss."""
        weights = np.ones(len(self)) if self.weights is None else self.weights
        return weights / weights.sum()


@dataclass(frozen=True)
class Moments:
    """Zᵀ diag(weights) Z for Z = [1, Φ, Y]: all that the squared loss needs of the examples.

    Moments add and subtract, so cross-validation needs one pass: fit on ``total - fold``.
    """

    basis: Expansion
    sums: np.ndarray

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(self.basis, self.sums + other.sums)

    def __sub__(self, other: "Moments") -> "Moments":
        return Moments(self.basis, self.sums - other.sums)


def moments(
    rows: Rows, basis: Expansion, examples: Examples, precision: DTypeLike = np.float64
) -> Moments:
    """Accumulate the moments in blocks on the workers. O(lm²) time and O(m²) memory."""
    tasks = [examples[block] for block in blocks(len(examples), basis.rows_within(BLOCK_BYTES))]
    return Moments(
        basis, summed(partial(_products, rows, basis, precision), tasks, "Reading the labels")
    )


def fit_squared(
    moments: Moments, ridge: np.ndarray | float, *, intercept: bool = True
) -> Expansion:
    """Minimise the weighted mean of ‖Φw + b − y‖², plus a penalty on w. O(m³) time.

    The penalty is Σ ridgeⱼ‖wⱼ‖², or for a matrix, the quadratic form wᵀ·ridge·w.
    """
    size = moments.basis.size
    sums, count = moments.sums, moments.sums[0, 0]
    centre = sums[0, 1:] / count if intercept else np.zeros(len(sums) - 1)
    products = sums[1 : size + 1, 1:] / count
    products -= centre[:size, None] * centre
    system = products[:, :size]
    system[np.s_[:] if np.ndim(ridge) == 2 else np.diag_indices(size)] += ridge
    try:
        # NumPy's factor, unlike SciPy's, lets the other workers run meanwhile.
        factor = np.linalg.cholesky(system).T, False
        weights = linalg.cho_solve(factor, products[:, size:], check_finite=False)
    except linalg.LinAlgError:  # the ridge is below the rounding error of the moments
        weights = linalg.pinvh(system) @ products[:, size:]
    return moments.basis.combined(weights, centre[size:] - centre[:size] @ weights)


def _products(rows: Rows, basis: Expansion, precision: DTypeLike, examples: Examples) -> np.ndarray:
    features = basis(rows[examples.numbers])
    table = np.hstack([np.ones((len(examples), 1)), features, examples.targets], dtype=precision)
    if examples.weights is not None:
        table *= np.sqrt(examples.weights)[:, None]
    return table.T @ table
