"""Functions expanded over landmarks, and the one kernel basis."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.linalg import lapack, solve_triangular

from speechmani.base import Rows, SpeechmaniError, blocks, map_workers
from speechmani.learn._kernels import Kernel, spread

BLOCK_BYTES = 2**25
"""The memory that one task gives to a block of kernel values."""

_CACHE_BYTES = 2**21


@dataclass(frozen=True)
class Expansion:
    """Functions f(x) = K(x, landmarks) @ coefficients + intercept, one for each column.

    A basis and a fitted model are both expansions. The landmarks' type sets the precision.
    """

    kernel: Kernel
    landmarks: np.ndarray
    coefficients: np.ndarray
    intercept: np.ndarray | float = 0.0

    @property
    def size(self) -> int:
        return self.coefficients.shape[1]

    def __call__(self, rows: Rows) -> np.ndarray:
        """The functions' values, in this thread. O(m(d + functions)) time a row."""
        coefficients = self.coefficients.astype(self.landmarks.dtype, copy=False)
        values = np.empty((rows.shape[0], self.size), coefficients.dtype)
        for block in blocks(len(values), max(1024, self.rows_within(_CACHE_BYTES))):
            np.matmul(self.kernel(rows[block], self.landmarks), coefficients, out=values[block])
        values += self.intercept
        return values

    def on_workers(self, rows: Rows, description: str = "Scoring") -> np.ndarray:
        """The same values, with the blocks of rows shared among the workers."""
        spans = list(blocks(rows.shape[0], self.rows_within(BLOCK_BYTES)))
        return np.vstack(list(map_workers(partial(_evaluate, self, rows), spans, description)))

    def combined(self, weights: np.ndarray, intercept: np.ndarray | float = 0.0) -> "Expansion":
        """The functions ``self(x) @ weights + intercept`` of a basis."""
        return replace(self, coefficients=self.coefficients @ weights, intercept=intercept)

    def scaled(self, factor: float) -> "Expansion":
        return replace(
            self, coefficients=factor * self.coefficients, intercept=factor * self.intercept
        )

    def blended(self, other: "Expansion", share: float) -> "Expansion":
        """The functions ``(1 − share) self(x) + share other(x)``, on the same landmarks."""
        return replace(
            self,
            coefficients=(1 - share) * self.coefficients + share * other.coefficients,
            intercept=(1 - share) * self.intercept + share * other.intercept,
        )

    def normed(self, factor: np.ndarray) -> "Expansion":
        """A basis of the same functions in which the norm ‖factor @ w‖ is the plain one."""
        turned = solve_triangular(factor, self.coefficients.T, trans="T", check_finite=False)
        return replace(self, coefficients=turned.T)

    def rows_within(self, budget_bytes: int) -> int:
        return max(1, budget_bytes // (len(self.landmarks) * self.landmarks.itemsize))


def choose_landmarks(rows: Rows, count: int, *, seed: int = 0) -> np.ndarray:
    """`count` rows drawn at random, or all the rows if there are no more."""
    total = rows.shape[0]
    chosen = np.random.default_rng(seed).choice(total, min(count, total), replace=False)
    [landmarks] = map_workers(partial(_read, rows), [np.sort(chosen)], "Choosing landmarks")
    return landmarks


def kernel_basis(landmarks: np.ndarray, kernel: Kernel | None = None) -> Expansion:
    """A basis Φ of the span of K(·, landmarks) that is orthonormal in the kernel's norm.

    So ‖Φw‖_K = ‖w‖. The default kernel is a Gaussian as wide as the landmarks' `spread`. A
    pivoted Cholesky factor drops each landmark that the others explain to working precision, such
    as a copy. O(m³) time and O(m²) memory.
    """
    kernel = kernel or Kernel("gaussian", spread(landmarks))
    with np.errstate(over="ignore", invalid="ignore"):
        gram = kernel(landmarks, landmarks.astype(np.float64))
    require_no_overflow(gram, "The kernel", "its degree or the features' scale")
    tolerance = 100 * np.finfo(landmarks.dtype).eps * np.abs(gram.diagonal()).max()
    factor, pivots, rank, _ = lapack.dpstrf(gram, tol=tolerance)
    if callable(kernel.kind):
        _require_positive(gram, np.triu(factor[:rank]), pivots - 1, tolerance)
    if rank == 0:
        return Expansion(kernel, landmarks[:1], np.zeros((1, 1)))
    inverse, _ = lapack.dtrtri(np.triu(factor[:rank, :rank]))
    return Expansion(kernel, landmarks[pivots[:rank] - 1], inverse)


def summed(function: Callable, items: list, description: str) -> np.ndarray:
    """Add the workers' results in double precision and in order, so that runs repeat exactly."""
    results = map_workers(function, items, description)
    total = np.array(next(results), np.float64)
    for result in results:
        total += result
    return total


def require_no_overflow(matrix: np.ndarray, name: str, culprits: str) -> None:
    if not np.abs(matrix).max() < 1e150:  # its square must be finite too
        raise SpeechmaniError(f"{name} overflows on these points. Lower {culprits}.")


def _require_positive(
    gram: np.ndarray, factor: np.ndarray, order: np.ndarray, tolerance: float
) -> None:
    error = np.abs(factor.T @ factor - gram[np.ix_(order, order)]).max()
    if error > max(100 * tolerance, 1e-3 * np.abs(gram).max()):
        raise SpeechmaniError(
            "The kernel is not symmetric and positive semi-definite on these points, so it "
            "defines no norm. Use another kernel."
        )


def _read(rows: Rows, numbers: np.ndarray) -> np.ndarray:
    return rows[numbers]


def _evaluate(expansion: Expansion, rows: Rows, block: slice) -> np.ndarray:
    return expansion(rows[block])
