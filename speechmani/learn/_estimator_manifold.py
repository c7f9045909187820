"""The `Manifold` that an estimator's parameters describe."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator

from speechmani.base import SpeechmaniError, warn
from speechmani.geometry import (
    centroids,
    degrees,
    graph_laplacian,
    neighbor_graph,
    query_neighbors,
    radius_graph,
    sample_rows,
)
from speechmani.learn._basis import Expansion, kernel_basis
from speechmani.learn._kernels import Kernel, spread
from speechmani.learn._manifold import Manifold
from speechmani.learn._parameters import ManifoldEstimator, given
from speechmani.learn._penalties import Penalty, held_penalty, operator_penalty

_EXACT_UP_TO = 2500
_COARSE_LANDMARKS = 2000
_FEWEST_LANDMARKS = 1000
_FEWEST_NODES = 100
_HELD_WHOLE_BYTES = 2**27
_LARGEST_EXPONENT = 70.0
_LEAST_KERNEL_VALUE = 0.01


@dataclass(frozen=True)
class GraphSettings:
    """A neighbourhood, and a power of its graph's Laplacian. None where it plays no part."""

    n_neighbors: int | None
    power: int | None


# Neighbours and power: the usual pair, one for thin manifolds, and one for broad, noisy clusters.
_SHAPES = ((10, 2), (5, 1), (40, 4))


class EstimatorManifold(Manifold):
    """The graph's `nodes` are the `points`, or the `landmarks`. Each graph is built only once."""

    nodes: np.ndarray

    def __init__(
        self, points: np.ndarray, settings: ManifoldEstimator, seed: int, labelled: np.ndarray
    ) -> None:
        self.points, self.settings, self.seed = points, settings, seed
        count, is_coarse = self._count_landmarks(len(labelled))
        kept = labelled[sample_rows(len(labelled), count // (2 if is_coarse else 4), seed)]
        is_exact = count == len(points)
        landmarks = points.astype(float) if is_exact else self._choose_landmarks(count, kept)
        nodes = landmarks if is_coarse else points
        self.labelled_nodes = np.arange(len(kept)) if is_coarse else labelled
        self.is_small = 8 * len(nodes) * len(landmarks) <= _HELD_WHOLE_BYTES
        # Where labels abound, the penalty matters less: one shape and a rough estimate will do.
        self._labels_abound = len(labelled) >= count and not self.is_small
        self.shapes = self._list_shapes(len(nodes))
        most = max(shape.n_neighbors or 0 for shape in self.shapes)
        super().__init__(nodes, landmarks, n_neighbors=most, seed=seed)
        self._graphs: dict[int | None, sparse.csr_array] = {}
        if len(points) > 1 and (points == points[0]).all():
            warn("Every row of X is the same, so the result is a constant. Check the features.")
        width = given(settings.kernel_width)
        if width and len(points) > 1 and self.kernel(width).has_width:
            self._require_reach(self.kernel(width))

    def kernel(self, width: float | None) -> Kernel:
        settings = self.settings
        return Kernel(settings.kernel, width or 1.0, settings.degree, float(settings.smoothness))

    @cached_property
    def spread(self) -> float:
        return spread(self.points[:: len(self.points) // 20_000 + 1])

    @cached_property
    def spacing(self) -> float:
        """The usual distance from a landmark to its fifth nearest: the finest scale they hold."""
        distinct = np.unique(self.landmarks, axis=0)
        _, distances = query_neighbors(distinct, distinct[:: len(distinct) // 200 + 1], 6)
        return float(np.median(distances[:, -1])) or 1.0

    def basis_at(self, width: float | None) -> Expansion:
        """In single precision for large data, unless that would lose part of the basis."""
        kernel = self.kernel(width)
        is_centred = np.abs(self.landmarks).max() < 100 * self.spread
        if len(self.landmarks) < len(self.points) and kernel.has_width and is_centred:
            basis = kernel_basis(self.landmarks.astype(np.float32), kernel)
            if basis.size > 0.9 * len(self.landmarks):
                return basis
        return self.basis(kernel)

    def graph_for(self, shape: GraphSettings) -> sparse.csr_array:
        if shape.n_neighbors not in self._graphs:
            self._graphs[shape.n_neighbors] = self._build_graph(shape.n_neighbors)
        return self._graphs[shape.n_neighbors]

    @property
    def uses_graph(self) -> bool:
        penalty = self.settings.penalty
        return self.settings.gamma_intrinsic != 0 and not _is_operator(penalty)

    def penalty_for(
        self, basis: Expansion, shape: GraphSettings, features: np.ndarray | None = None
    ) -> np.ndarray:
        """ΦᵀMΦ/n. A caller that holds Φ whole gives it as `features`."""
        if not isinstance(self.settings.penalty, str):
            matrix = operator_penalty(self.nodes, basis, self._own_operator(shape).__matmul__)
            _require_semidefinite(matrix)
            return matrix
        graph = self.graph_for(shape)
        penalty = Penalty(shape.power or 1, self.settings.laplacian, self._heat_time(graph))
        if features is not None:
            return held_penalty(features, graph, penalty)
        terms = (6 if self._labels_abound else 30) * max(len(self.landmarks), _FEWEST_LANDMARKS)
        # A small basis affords more terms, and thin manifolds need them.
        terms *= (len(self.landmarks) // basis.size) * (2 if penalty.power == 1 else 1)
        most = terms if len(self.landmarks) < len(self.nodes) else None
        return self.penalty_matrix(basis, penalty, graph=graph, max_terms=most)

    def _require_reach(self, kernel: Kernel) -> None:
        """Between points that the kernel does not link, every function is just its intercept."""
        some = self.landmarks[:: len(self.landmarks) // 200 + 1]
        nearest = float(np.median(query_neighbors(self.landmarks, some, 2)[1][:, -1]))
        if kernel(np.array([[nearest]]), np.zeros((1, 1))).item() < _LEAST_KERNEL_VALUE:
            raise SpeechmaniError(
                f"kernel_width is {kernel.width:g}, but neighbouring points are {nearest:.3g} "
                "apart, so every new point would get the same result. Give a width of at least "
                "that distance, or leave it at 'auto'."
            )

    def _count_landmarks(self, label_count: int) -> tuple[int, bool]:
        """How many landmarks there are, and whether the graph joins only them.

        Landmarks cannot make a function flat along every edge of a much larger graph, and its
        penalty then all but repeats the ambient one. With few labels that costs most of the gain.
        """
        settings, total = self.settings, len(self.points)
        count = given(settings.n_landmarks)
        if total <= (count or _EXACT_UP_TO):
            return total, False
        names_rows = not (settings.graph is None and isinstance(settings.penalty, str))
        if settings.graph_on == "landmarks" or (
            settings.graph_on == "auto"
            and not (names_rows or settings.radius or given(settings.gamma_intrinsic))
            and max(2 * label_count, _FEWEST_NODES) <= (count or _COARSE_LANDMARKS)
        ):
            return count or _COARSE_LANDMARKS, True
        shrinking = int(_COARSE_LANDMARKS * (_EXACT_UP_TO / total) ** 0.3)
        return count or max(_FEWEST_LANDMARKS, shrinking), False

    def _choose_landmarks(self, count: int, labelled: np.ndarray) -> np.ndarray:
        """The rows `labelled`, then k-means centres of the others."""
        others = np.delete(np.arange(len(self.points)), labelled)
        sample = self.points[others[sample_rows(len(others), 12 * count, self.seed)]]
        centres = centroids(sample, int(count) - len(labelled), seed=self.seed)
        return np.vstack([self.points[labelled], centres], dtype=np.float64)

    def _list_shapes(self, count: int) -> list[GraphSettings]:
        """The shapes that the settings leave open, the usual one first."""
        settings = self.settings
        named = settings.penalty if isinstance(settings.penalty, str) else None
        power = given(settings.power) or {"laplacian": 1, "iterated": 2}.get(named or "")
        n_neighbors = given(settings.n_neighbors)
        has_neighbors = self.uses_graph and settings.graph is None and settings.radius is None
        if has_neighbors and n_neighbors is not None and n_neighbors >= count:
            warn(
                f"n_neighbors is {n_neighbors} and there are only {count} points, so each was "
                "joined to all the others. Lower n_neighbors."
            )
        # A given γ_I weighs one particular penalty, and high powers are slow on large data.
        is_settled = given(settings.gamma_intrinsic) is not None or self._labels_abound
        tried = 1 if is_settled else 3 if self.is_small else 2
        shapes = [
            GraphSettings(
                max(1, min(n_neighbors or min(usual_count, count // 4), count - 1))
                if has_neighbors
                else None,
                (power or usual_power) if named not in (None, "heat") else None,
            )
            for usual_count, usual_power in _SHAPES[:tried]
        ]
        return list(dict.fromkeys(shapes))

    def _build_graph(self, n_neighbors: int | None) -> sparse.csr_array:
        settings = self.settings
        weighting = {"weights": settings.weights, "width": given(settings.graph_width)}
        if n_neighbors is not None:
            return neighbor_graph(self.neighbors.nearest(n_neighbors), **weighting)
        if settings.radius is not None:
            return radius_graph(self.nodes, settings.radius, **weighting)
        own = settings.graph(self.nodes) if callable(settings.graph) else settings.graph
        graph = sparse.csr_array(self._square("graph", own), dtype=np.float64)
        if not np.isfinite(graph.data).all() or (graph.data < 0).any():
            raise SpeechmaniError("graph has a negative, NaN or infinite weight. Mend the weights.")
        graph = graph - sparse.diags_array(graph.diagonal())
        return sparse.csr_array(graph.maximum(graph.T))

    def _own_operator(self, shape: GraphSettings) -> Any:
        penalty = self.settings.penalty
        if not _is_operator(penalty):
            normalized = self.settings.laplacian != "plain"
            penalty = penalty(graph_laplacian(self.graph_for(shape), normalized=normalized))
        return self._square("penalty", penalty)

    def _square(self, name: str, matrix: Any) -> Any:
        count = len(self.nodes)
        if not sparse.issparse(matrix) and not isinstance(matrix, LinearOperator):
            matrix = np.asarray(matrix)
        if matrix.shape != (count, count):
            raise SpeechmaniError(
                f"{name} has shape {matrix.shape}, for {count} points. Give a row and a column "
                "for each. In cross-validation the rows change, so give a function instead."
            )
        return matrix

    def _heat_time(self, graph: sparse.csr_array) -> float | None:
        if self.settings.penalty != "heat":
            return None
        highest = 2 * (degrees(graph).max() or 1.0) if self.settings.laplacian == "plain" else 2.0
        time = given(self.settings.heat_time) or 8 / highest
        if time * highest > _LARGEST_EXPONENT:
            raise SpeechmaniError(
                f"heat_time is {time:g}, at which exp(tL) loses its smooth functions to rounding. "
                f"On this graph, keep it under {_LARGEST_EXPONENT / highest:.3g}."
            )
        return time


def _is_operator(penalty: Any) -> bool:
    """Whether `penalty` is M itself, and not a name or a function of the Laplacian."""
    return isinstance(penalty, LinearOperator) or not (
        isinstance(penalty, str) or callable(penalty)
    )


def _require_semidefinite(matrix: np.ndarray) -> None:
    slack = 1e-6 * np.linalg.norm(matrix) + np.finfo(float).tiny
    try:
        linalg.cholesky(matrix + np.diag(np.full(len(matrix), slack)))
    except (linalg.LinAlgError, ValueError) as error:
        raise SpeechmaniError(
            "penalty is not finite and positive semi-definite: fᵀMf must never be negative. "
            "Give a Laplacian, for example, and not the graph's weights."
        ) from error
