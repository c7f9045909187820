"""Choosing the settings that were left as "auto"."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter

import numpy as np
from scipy import linalg

from speechmani.base import map_workers
from speechmani.geometry import sample_rows
from speechmani.learn._basis import Expansion
from speechmani.learn._estimator_manifold import EstimatorManifold, GraphSettings
from speechmani.learn._held_out import Edges, RidgePath, brier_score
from speechmani.learn._parameters import given
from speechmani.learn._penalties import largest_eigenvalue, norm_factor
from speechmani.learn._squared import Examples

_WIDTHS = (2.0, 0.7, 0.25, 0.1, 0.04)  # in spreads of the data
_RATIOS = (30.0, 300.0, 3e3, 1e7)  # γ_I/γ_A, times the largest roughness
_RATIOS_FOR_GIVEN_GAMMA = tuple(np.logspace(-3, 7, 11))
_RIDGES = (1e-5, 1e-3, 1e-2, 0.03, 0.1, 0.3, 1.0)  # in mean squares of the features
_REGRESSION_RIDGES = tuple(np.logspace(-8, 2, 21))
_CUT_WEIGHT = 1.5
_NEGLIGIBLE_CUT = 0.01
_MOST_EXAMPLES = 600
_CHEAP_BASIS = 700


@dataclass(frozen=True)
class Selection:
    """The settings of a fitted learner, and what the labels say of them. Print it for a verdict.

    `held_out_error` is the leave-one-out error of these settings under the squared loss, and
    `supervised_error` that of the best settings with γ_I = 0: shares of wrong labels, or for a
    regressor the share of variance left. Both flatter, since they guided the choice. They are
    NaN if no example can be left out. `n_neighbors`, `power` and `kernel_width` are None where
    they play no part.

    >>> print(Selection(1.0, None, None, 1e-3, 0.0, 0.2, 0.2))
    The graph is not used (γ_I = 0): this is the supervised solution. Leave-one-out error: 20.0%.
    """

    kernel_width: float | None
    n_neighbors: int | None
    power: int | None
    gamma_ambient: float
    gamma_intrinsic: float
    held_out_error: float
    supervised_error: float

    @property
    def uses_graph(self) -> bool:
        return self.gamma_intrinsic > 0

    def __str__(self) -> str:
        verdict = (
            f"The graph is used (γ_I = {self.gamma_intrinsic:.3g})."
            if self.uses_graph
            else "The graph is not used (γ_I = 0): this is the supervised solution."
        )
        if math.isnan(self.held_out_error):
            return f"{verdict} There are too few labels to check this."
        without = f", against {self.supervised_error:.1%} without it" if self.uses_graph else ""
        return f"{verdict} Leave-one-out error: {self.held_out_error:.1%}{without}."


@dataclass(frozen=True)
class Candidate:
    """Settings whose penalties are γ_A‖factor @ w‖² in `basis`. The lowest `cost` wins."""

    cost: float
    error: float
    shape: GraphSettings | None
    gamma_ambient: float
    gamma_intrinsic: float
    basis: Expansion = field(repr=False)
    factor: np.ndarray | None = field(repr=False)
    held_out: np.ndarray = field(repr=False)


class Search:
    """Tries kernel widths from wide to narrow, and at each the graphs and the two γ.

    A candidate's cost is a negative log-probability with three terms. The held-out labels' term
    grows with their number. The second rewards classes that cut few of the graph's edges, and
    decides when labels are few. The third is a toll for using the graph at all.
    """

    def __init__(
        self, manifold: EstimatorManifold, examples: Examples, *, intercept: bool, classifying: bool
    ) -> None:
        self._manifold, self._settings = manifold, manifold.settings
        self._intercept, self._classifying = intercept, classifying
        self._count = len(examples)
        sample = examples[sample_rows(len(examples), _MOST_EXAMPLES, manifold.seed)]
        self._sample, self._weights = sample, sample.shares * len(sample)

        # Leaving out a class's only example tests nothing.
        members = sample.targets > 0 if classifying else np.ones((len(sample), 1), bool)
        self._testable = members @ (members.sum(axis=0) > 1)
        self._tests = len(sample) - int(members.any(axis=0).sum())
        self.truth = sample.targets[self._testable]
        self.shares = sample[self._testable].shares

        self._edges = None
        if classifying and manifold.uses_graph and self._tests < 300:
            most = 30_000 if manifold.is_small else 5000
            self._edges = Edges.sample(manifold.graph_for(manifold.shapes[0]), most, manifold.seed)

    def run(self) -> tuple[Candidate, Selection]:
        cost = attrgetter("cost")
        supervised, with_graph = [], None
        best_cost = math.inf
        for width in self._widths():
            basis = self._manifold.basis_at(width)
            shapes = self._manifold.shapes if self._settings.gamma_intrinsic != 0 else []
            if with_graph and with_graph.shape and basis.size > _CHEAP_BASIS:
                shapes = [with_graph.shape]
            candidates = self._candidates(basis, shapes)
            supervised.append(next(candidates))
            here = min(candidates, key=cost, default=None)
            with_graph = min(filter(None, (with_graph, here)), key=cost, default=None)
            cost_here = min(map(cost, filter(None, (supervised[-1], here))))
            # Narrower kernels have larger bases, and a large one must earn its successor.
            if cost_here > best_cost + (1 if basis.size <= _CHEAP_BASIS else -0.1):
                break
            best_cost = min(best_cost, cost_here)

        baseline = min(supervised, key=cost)
        is_forced = given(self._settings.gamma_intrinsic) is not None
        best = (
            with_graph
            if with_graph and (is_forced or with_graph.cost < baseline.cost)
            else baseline
        )
        shape = best.shape or GraphSettings(None, None)
        return best, Selection(
            best.basis.kernel.width if best.basis.kernel.has_width else None,
            shape.n_neighbors,
            shape.power,
            best.gamma_ambient,
            best.gamma_intrinsic,
            best.error,
            baseline.error,
        )

    def _widths(self) -> list[float | None]:
        manifold, width = self._manifold, given(self._settings.kernel_width)
        if width is not None or not manifold.kernel(None).has_width:
            return [width]
        widest, *others = (share * manifold.spread for share in _WIDTHS)
        return [widest, *(width for width in others if width > 0.7 * manifold.spacing)]

    def _candidates(self, basis: Expansion, shapes: list[GraphSettings]) -> Iterator[Candidate]:
        """The best supervised candidate in a basis, then the best for each shape and ratio."""
        manifold, edges = self._manifold, self._edges
        labelled = basis(manifold.points[self._sample.numbers]).astype(np.float64)
        whole = basis(manifold.nodes) if shapes and manifold.is_small else None
        probed = None
        if edges is not None:
            probed = basis(manifold.nodes[edges.points]) if whole is None else whole[edges.points]
            probed = probed.astype(np.float32, copy=False)
        attempt = partial(self._best_ridge, basis, labelled, probed)
        yield attempt(None, None, 0.0)
        for shape in shapes:
            matrix = manifold.penalty_for(basis, shape, whole)
            ratios = self._ratios(largest_eigenvalue(matrix) or 1.0)
            yield from map_workers(partial(attempt, shape, matrix), ratios, "Choosing settings")

    def _ratios(self, largest_roughness: float) -> list[float]:
        ambient, intrinsic = self._given_gammas()
        if ambient is not None and intrinsic is not None:
            return [intrinsic / ambient]
        ratios = _RATIOS if intrinsic is None else _RATIOS_FOR_GIVEN_GAMMA
        return [ratio / largest_roughness for ratio in ratios]

    def _given_gammas(self) -> tuple[float | None, float | None]:
        return given(self._settings.gamma_ambient), given(self._settings.gamma_intrinsic)

    def _best_ridge(
        self,
        basis: Expansion,
        labelled: np.ndarray,
        probed: np.ndarray | None,
        shape: GraphSettings | None,
        matrix: np.ndarray | None,
        ratio: float,
    ) -> Candidate:
        factor = None if matrix is None else norm_factor(matrix, ratio, basis.landmarks.dtype)
        features = _divide(factor, labelled.T, "T").T
        path = RidgePath(features, self._sample.targets, self._weights, self._intercept)

        # The ridge weighs the summed loss, so that it carries over from a sample to all examples.
        ambient, intrinsic = self._given_gammas()
        if ambient is not None or (intrinsic and ratio):
            gammas = [ambient or (intrinsic or 0) / ratio]
        else:
            ladder = _RIDGES if self._classifying else _REGRESSION_RIDGES
            gammas = [ridge * path.scale / self._count for ridge in ladder]

        ridges = [gamma * self._count for gamma in gammas]
        toll = (0.4 + min(self._tests / 25, 1.6)) * (ratio > 0)
        candidates = []
        for gamma, ridge, cut in zip(
            gammas, ridges, self._cut_costs(path, ridges, factor, probed), strict=True
        ):
            misfit, error, held_out = self._test(path, ridge)
            both = float(gamma), float(intrinsic if intrinsic and ratio else gamma * ratio)
            candidates.append(
                Candidate(misfit + cut + toll, error, shape, *both, basis, factor, held_out)
            )
        return min(candidates, key=attrgetter("cost"))

    def _cut_costs(
        self,
        path: RidgePath,
        ridges: list[float],
        factor: np.ndarray | None,
        probed: np.ndarray | None,
    ) -> list[float]:
        if self._edges is None or probed is None:
            return [0.0] * len(ridges)
        weights, intercepts = map(np.hstack, zip(*map(path.solve, ridges), strict=True))
        scores = probed @ _divide(factor, weights, "N").astype(np.float32) + intercepts
        cut = self._edges.normalized_cut
        return [
            _CUT_WEIGHT * math.log(cut(part.argmax(axis=1), part.shape[1]) + _NEGLIGIBLE_CUT)
            for part in np.hsplit(scores, len(ridges))
        ]

    def _test(self, path: RidgePath, ridge: float) -> tuple[float, float, np.ndarray]:
        """The held-out labels' cost, their error, and their scores."""
        truth, shares = self.truth, self.shares
        if not self._tests:
            return 0.0, math.nan, truth
        held_out = path.held_out(ridge)
        targets = self._sample.targets
        variance = float(self._sample.shares @ np.square(targets - targets.mean(0)).sum(1)) or 1.0
        misfit = float(shares @ np.square(held_out[self._testable] - truth).sum(axis=1)) / variance
        if not self._classifying:
            return 0.5 * self._tests * math.log(misfit + 1e-10), misfit, held_out
        # The squared error alone would favour scores near ±1 over scores in the right order.
        scores, is_true = path.unbiased(held_out)[self._testable], truth > 0
        misfit = 0.3 * misfit + 0.7 * brier_score(scores, is_true, shares) / (variance / 4)
        error = float(shares @ (held_out[self._testable].argmax(axis=1) != truth.argmax(axis=1)))
        return 0.5 * self._tests * math.log(misfit + 0.02), error, scores


def _divide(factor: np.ndarray | None, columns: np.ndarray, trans: str) -> np.ndarray:
    if factor is None:
        return columns
    return linalg.solve_triangular(factor, columns, trans=trans, check_finite=False)
