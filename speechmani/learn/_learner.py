"""What LapRLS and LapSVM share, whatever their targets."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import connected_components
from sklearn.base import ClassifierMixin

from speechmani.base import warn
from speechmani.learn._basis import Expansion
from speechmani.learn._estimator_manifold import EstimatorManifold
from speechmani.learn._parameters import (
    ManifoldEstimator,
    checked_points,
    draw_seed,
    local_cores,
    require_choice,
)
from speechmani.learn._selection import Candidate, Search
from speechmani.learn._squared import Examples, fit_squared, moments
from speechmani.learn._support import Support


@dataclass(kw_only=True, eq=False, repr=False)
class Learner(ManifoldEstimator):
    """Chooses the settings, and evaluates the `_function` that a subclass fits with them."""

    fit_intercept: bool = True

    @property
    def kernel_width_(self) -> float | None:
        return self.selection_.kernel_width

    @property
    def gamma_ambient_(self) -> float:
        return self.selection_.gamma_ambient

    @property
    def gamma_intrinsic_(self) -> float:
        return self.selection_.gamma_intrinsic

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require_choice("fit_intercept", self.fit_intercept, (True, False))

    def _select(
        self, points: np.ndarray, examples: Examples
    ) -> tuple[Search, Candidate, Expansion]:
        """Choose the settings. In the basis that comes back, the penalties are γ_A‖w‖²."""
        manifold = EstimatorManifold(points, self, draw_seed(self.random_state), examples.numbers)
        is_reached = _reached(manifold) if manifold.uses_graph else None
        if classifying := isinstance(self, ClassifierMixin):
            nodes = points if is_reached is None else manifold.nodes
            self._support = Support.of(
                nodes, np.ones(len(nodes), bool) if is_reached is None else is_reached
            )
        search = Search(manifold, examples, intercept=self.fit_intercept, classifying=classifying)
        best, self.selection_ = search.run()
        return search, best, best.basis if best.factor is None else best.basis.normed(best.factor)

    def _fit_squared(self, points: np.ndarray, basis: Expansion, examples: Examples) -> Expansion:
        sums = moments(points, basis, examples)
        return fit_squared(sums, self.gamma_ambient_, intercept=self.fit_intercept)

    def _values(self, X: ArrayLike) -> np.ndarray:
        points = checked_points(self, X, fitting=False)
        with local_cores():
            return self._function.on_workers(points).astype(np.float64, copy=False)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_function")


def _reached(manifold: EstimatorManifold) -> np.ndarray:
    """Which nodes the graph joins to a label. The others get a warning."""
    _, component = connected_components(manifold.graph_for(manifold.shapes[0]) > 0, directed=False)
    is_reached = np.isin(component, component[manifold.labelled_nodes])
    unreached = component[~is_reached]
    if len(unreached):
        sizes = np.unique_counts(unreached).counts
        warn(
            f"{len(unreached)} of {len(component)} points lie in {len(sizes)} component(s) of the "
            f"graph with no label ({(sizes == 1).sum()} being isolated points), so only the kernel "
            "reaches them. Label a point in each, or raise n_neighbors or radius."
        )
    return is_reached
