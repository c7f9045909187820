"""The core of every learner: from points to a graph, a kernel basis and the penalty in that basis.

None of it depends on a label, so one `Manifold` serves any number of fits. `fit_squared` and
`fit_hinge` then take a basis and a penalty from here, and the labels. The estimators, and the
learners of frames, segments and tokens, are all assembled in this way.
"""

from functools import cached_property

import numpy as np
from scipy import sparse

from speechmani.base import Rows
from speechmani.geometry import Neighbors, nearest_neighbors, neighbor_graph
from speechmani.learn._basis import Expansion, kernel_basis
from speechmani.learn._kernels import Kernel
from speechmani.learn._penalties import Penalty, graph_penalty


class Manifold:
    """A graph on the `nodes`, and functions expanded over the `landmarks`. Each is built on demand.

    Nodes that share a number in `groups` are never joined.

    >>> points = np.array([[0.0], [1.0], [3.0]])
    >>> manifold = Manifold(points, points, n_neighbors=1)
    >>> basis = manifold.basis(Kernel("linear"))  # the one function f(x) = x
    >>> manifold.penalty_matrix(basis, Penalty(laplacian="plain")).round(3)  # (1/e + 4/e²)/3
    array([[0.303]])
    """

    def __init__(
        self,
        nodes: Rows,
        landmarks: np.ndarray,
        *,
        n_neighbors: int,
        groups: np.ndarray | None = None,
        seed: int = 0,
    ) -> None:
        self.nodes, self.landmarks, self.seed = nodes, landmarks, seed
        self._n_neighbors, self._groups = n_neighbors, groups

    def basis(self, kernel: Kernel | None = None) -> Expansion:
        return kernel_basis(self.landmarks, kernel)

    @cached_property
    def neighbors(self) -> Neighbors:
        return nearest_neighbors(self.nodes, self._n_neighbors, groups=self._groups, seed=self.seed)

    @cached_property
    def graph(self) -> sparse.csr_array:
        return neighbor_graph(self.neighbors)

    def penalty_matrix(
        self,
        basis: Expansion,
        penalty: Penalty,
        *,
        graph: sparse.csr_array | None = None,
        max_terms: int | None = None,
    ) -> np.ndarray:
        """ΦᵀMΦ/n, on the usual graph or on another `graph` of the same nodes."""
        graph = self.graph if graph is None else graph
        order = self.neighbors.order if self._n_neighbors else None
        return graph_penalty(
            self.nodes, basis, graph, penalty, order=order, max_terms=max_terms, seed=self.seed
        )
