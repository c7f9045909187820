"""The hinge loss: LapSVM as a linear support vector machine in an intrinsic space."""

import math
from dataclasses import replace
from functools import partial
from itertools import chain

import numba
import numpy as np
from scipy import linalg

from speechmani.base import Rows, blocks, map_workers, warn
from speechmani.learn._basis import Expansion
from speechmani.learn._interior import solve_interior
from speechmani.learn._squared import Examples

_COLUMNS_PER_TASK = 24
_SMALL_RANK = 300
_SMALL_WORK = 10**9


def fit_hinge(
    rows: Rows, basis: Expansion, examples: Examples, ridge: np.ndarray | float
) -> Expansion:
    """`solve_margins` with an intercept, to a tolerance that is ample for picking a class.

    The `ridge` may be a matrix, as in `fit_squared`.
    """
    if np.ndim(ridge) == 2:
        basis, ridge = basis.normed(linalg.cholesky(ridge)), 1.0
    return solve_margins(rows, basis, examples, ridge, tolerance=1e-2)[0]


def solve_margins(
    rows: Rows,
    basis: Expansion,
    examples: Examples,
    ridge: np.ndarray | float,
    *,
    tolerance: float,
    intercept: bool = True,
    max_passes: int = 1000,
) -> tuple[Expansion, int]:
    """Minimise the weighted mean of max(0, 1 − y(Φw + b)), plus Σ ridgeⱼ wⱼ², for each column.

    A positive target is y = 1 and any other is −1, so one-hot targets give one against the rest.
    Also gives the most passes over the examples that a column took.

    Small problems are solved to rounding error by an interior-point method, and large ones by dual
    coordinate descent, until no margin is more than `tolerance` from optimal. A pass of that takes
    O(lm) time. A task holds the examples' features, O(lm) memory.
    """
    count, columns = examples.targets.shape
    rank = min(count, basis.size)
    is_small = rank <= _SMALL_RANK or count * rank**2 * columns <= _SMALL_WORK
    spans = blocks(columns, math.ceil(columns / math.ceil(columns / _COLUMNS_PER_TASK)))
    tasks = [replace(examples, targets=examples.targets[:, span]) for span in spans]
    solve = partial(_solve, rows, basis, ridge, is_small, intercept, tolerance, max_passes)
    parts = map_workers(solve, tasks, "Fitting the margins")
    weights, offsets, violations, passes = zip(*chain.from_iterable(parts), strict=True)
    if max(violations) > tolerance:
        warn(
            f"LapSVM did not converge in {max(passes)} passes: it is {max(violations):.2g} "
            f"from optimal, and the tolerance is {tolerance:g}. Raise max_iter or gamma_ambient."
        )
    return basis.combined(np.column_stack(weights), np.array(offsets)), max(passes)


def _solve(
    rows: Rows,
    basis: Expansion,
    ridge: np.ndarray | float,
    is_small: bool,
    intercept: bool,
    tolerance: float,
    max_passes: int,
    examples: Examples,
) -> list[tuple[np.ndarray, float, float, int]]:
    """For each column: w, b, the violation left, and the passes taken."""
    scale = 1 / np.sqrt(ridge)
    features = basis(rows[examples.numbers])
    features *= scale
    centre = features.mean(axis=0) * intercept
    features -= centre  # this decouples b from w
    signs, bounds = np.where(examples.targets.T > 0, 1.0, -1.0), examples.shares / 2
    if is_small:
        # The weights lie in the span of the examples, which may be far smaller than the basis.
        span, triangle = linalg.qr(features.T.astype(np.float64), mode="economic")
        found = (solve_interior(triangle.T, row, bounds, intercept, max_passes) for row in signs)
        solutions = [(span @ weights, gap, steps) for weights, gap, steps in found]
    else:
        norms = np.einsum("ij,ij->i", features, features, dtype=np.float64)
        solutions = [
            _descend(features, norms, row, bounds, intercept, tolerance, max_passes)
            for row in signs
        ]
    return [
        (w * scale, intercept * (_best_offset(features @ w, row, bounds) - centre @ w), left, took)
        for row, (w, left, took) in zip(signs, solutions, strict=True)
    ]


def _best_offset(values: np.ndarray, signs: np.ndarray, bounds: np.ndarray) -> float:
    """The b with the least loss, a weighted quantile. Where a range is as good, its middle."""
    corners = signs - values
    order = np.argsort(corners)
    slopes = np.cumsum(bounds[order]) - bounds[signs > 0].sum()
    ends = np.searchsorted(slopes, [-1e-12, 1e-12]).clip(max=len(order) - 1)
    return float(corners[order[ends]].mean())


@numba.njit(nogil=True, cache=True, fastmath={"reassoc", "contract"})
def _descend(
    features: np.ndarray,
    norms: np.ndarray,
    signs: np.ndarray,
    bounds: np.ndarray,
    intercept: bool,
    tolerance: float,
    max_passes: int,
) -> tuple[np.ndarray, float, int]:
    """Coordinate descent on the dual, setting aside the examples that are far from the margin.

    The intercept is the multiplier of the constraint Σ αy = 0, in an augmented Lagrangian.
    """
    count, size = features.shape
    alphas, weights = np.zeros(count), np.zeros(size, features.dtype)
    stiffness = max(0.1 * norms.mean(), 1 / bounds.sum()) if intercept else 0.0
    multiplier = imbalance = 0.0
    active, live, slack = np.arange(count), count, np.inf
    visits, state = 0, 1
    while True:
        violation, kept, complete = 0.0, 0, live == count
        visits += live + 1
        for place in range(live - 1, 0, -1):
            state = state * 48271 % 2147483647
            other = state % (place + 1)
            active[place], active[other] = active[other], active[place]
        for place in range(live):
            i = active[place]
            value = features.dtype.type(0)
            for j in range(size):
                value += features[i, j] * weights[j]
            gradient = signs[i] * (value + multiplier + stiffness * imbalance) - 1
            at_zero, at_bound = alphas[i] <= 0, alphas[i] >= bounds[i]
            if (at_zero and gradient > slack) or (at_bound and gradient < -slack):
                continue
            active[place], active[kept] = active[kept], i
            kept += 1
            if (at_zero and gradient >= 0) or (at_bound and gradient <= 0):
                continue
            violation = max(violation, abs(gradient))
            alpha = min(max(alphas[i] - gradient / (norms[i] + stiffness + 1e-300), 0), bounds[i])
            step = (alpha - alphas[i]) * signs[i]
            alphas[i] = alpha
            imbalance += step
            factor = features.dtype.type(step)
            for j in range(size):
                weights[j] += factor * features[i, j]
        multiplier += 0.5 * stiffness * imbalance
        violation = max(violation, abs(stiffness * imbalance))
        if (violation <= tolerance and complete) or visits >= max_passes * count:
            return weights, violation, -(-visits // count)
        live, slack = (count, np.inf) if violation <= tolerance else (kept, violation)
