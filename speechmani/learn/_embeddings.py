"""Coordinates along the manifold, for the fitted points and for new ones."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg
from scipy.sparse.csgraph import connected_components
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin

from speechmani.base import SpeechmaniError, blocks, map_workers, warn
from speechmani.geometry import (
    low_spectrum,
    nearest_neighbors,
    neighbor_graph,
    query_neighbors,
    sample_rows,
)
from speechmani.learn._basis import Expansion
from speechmani.learn._estimator_manifold import EstimatorManifold
from speechmani.learn._parameters import (
    ManifoldEstimator,
    checked_points,
    draw_seed,
    given,
    local_cores,
    require_choice,
    require_number,
    with_parameters,
)
from speechmani.learn._penalties import largest_eigenvalue, norm_factor
from speechmani.learn._squared import Examples, moments

_RATIO = 1e5  # γ_I/γ_A, times the largest roughness
_MOST_ROWS = 20_000
_BLOCK_ROWS = 4096


@with_parameters
@dataclass(eq=False, repr=False)
class IntrinsicSpectralAnalysis(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, ManifoldEstimator
):
    """The smoothest functions on the data, as features (Jansen and Niyogi's analysis).

    Component j maximises its variance over the data, subject to ‖f‖²_K + (γ_I/nγ_A) fᵀMf = 1 and
    to being uncorrelated with those before it. Only the ratio of the two γ matters. With all the
    components, ridge regression on them is LapRLS and a linear SVM is LapSVM; with γ_I = 0 they
    are kernel principal components. Being kernel expansions, they are defined at any point.

    Fitting takes O(n^1.5 d + m³) time and O(n(d + k) + m²) memory for m landmarks, d features and
    k neighbours. Transforming takes O(m(d + components)) time a row.

    Parameters
    ----------
    n_components
        How many to keep, smoothest first. None keeps all that vary.
    whiten
        Whether to scale each to unit variance, like an eigenfunction of the Laplacian.
    {parameters}

    Attributes
    ----------
    variances_
        Each component's variance before whitening, falling.
    kernel_width_, gamma_ambient_, gamma_intrinsic_
        The values used. With no labels to choose by, ``"auto"`` takes a kernel that spans a few
        neighbourhoods and a strong intrinsic penalty.

    The first component tells two rings apart:

    >>> from sklearn.datasets import make_circles
    >>> X, ring = make_circles(200, factor=0.5, noise=0.02, random_state=0)
    >>> first = IntrinsicSpectralAnalysis(1, random_state=0).fit_transform(X)[:, 0]
    >>> round(abs(float(np.corrcoef(first, ring)[0, 1])), 2)
    1.0
    """

    n_components: int | None = 10
    _: KW_ONLY
    whiten: bool = False

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Find the components of the rows of `X`. `y` is ignored."""
        self._check_parameters()
        require_choice("whiten", self.whiten, (True, False))
        if self.n_components is not None:
            require_number("n_components", self.n_components, whole=True)
        points = checked_points(self, X, fitting=True)
        with local_cores():
            manifold = EstimatorManifold(points, self, draw_seed(self.random_state), np.arange(0))
            basis = self._normed_basis(manifold)
            rows = sample_rows(len(points), _MOST_ROWS, manifold.seed)
            sums = moments(points, basis, Examples(rows, np.empty((len(rows), 0)))).sums / len(rows)
        mean = sums[0, 1:]
        variances, axes = linalg.eigh(sums[1:, 1:] - np.outer(mean, mean), driver="evd")
        noise = 10 * np.finfo(basis.landmarks.dtype).eps * np.trace(sums[1:, 1:])
        varying = int((variances > noise).sum())
        count = self.n_components or max(varying, 1)
        _warn_if_short(count, varying)

        # Columns of zeros stand for components that the data does not have.
        kept = min(count, varying)
        self.variances_, weights = np.zeros(count), np.zeros((basis.size, count))
        self.variances_[:kept], weights[:, :kept] = variances[::-1][:kept], axes[:, ::-1][:, :kept]
        weights *= np.sign(weights[np.abs(weights).argmax(axis=0), range(count)])
        if self.whiten:
            weights[:, :kept] /= np.sqrt(self.variances_[:kept])
        self._function = basis.combined(weights, -mean @ weights)
        self._n_features_out = count
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The components' values, ``(rows, components)``."""
        points = checked_points(self, X, fitting=False)
        with local_cores():
            return self._function.on_workers(points).astype(np.float64, copy=False)

    def _normed_basis(self, manifold: EstimatorManifold) -> Expansion:
        width = given(self.kernel_width) or min(manifold.spread, 3 * manifold.spacing)
        basis = manifold.basis_at(width)
        self.kernel_width_ = width if basis.kernel.has_width else None
        ambient, intrinsic = given(self.gamma_ambient), given(self.gamma_intrinsic)
        if intrinsic == 0:
            self.gamma_ambient_, self.gamma_intrinsic_ = ambient or 1.0, 0.0
            return basis
        whole = basis(manifold.nodes) if manifold.is_small else None
        matrix = manifold.penalty_for(basis, manifold.shapes[0], whole)
        ratio = _RATIO / (largest_eigenvalue(matrix) or 1.0)
        self.gamma_ambient_ = ambient or (intrinsic or 1.0) / ratio
        self.gamma_intrinsic_ = intrinsic or self.gamma_ambient_ * ratio
        ratio = self.gamma_intrinsic_ / self.gamma_ambient_
        return basis.normed(norm_factor(matrix, ratio, basis.landmarks.dtype))


@dataclass(eq=False, repr=False)
class LaplacianEigenmaps(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Belkin and Niyogi's eigenmaps, extended to new points.

    The coordinates are the lowest solutions of (D − W)f = λDf after the constant, on the graph
    of `n_neighbors` neighbours with self-tuned weights, scaled to about unit variance. A new
    point takes one step of the random walk, f(x) = Σ w(x, j) f(j) / ((1 − λ) Σ w(x, j)), which is
    Nyström's extension. A fitted point keeps its coordinates, and repeated rows count once.

    Fitting takes O(n^1.5 d + nk·components·steps) time and O(n(d + k + components)) memory.
    Transforming takes O(nd) time a row: for many rows, prefer `IntrinsicSpectralAnalysis`.

    Attributes
    ----------
    embedding_
        The fitted rows' coordinates.
    eigenvalues_
        Their λ, rising. Each component of the graph after the first gives a 0, with a warning.

    A spiral is unrolled:

    >>> turn = np.linspace(3, 12, 300)
    >>> spiral = np.c_[turn * np.cos(turn), turn * np.sin(turn)]
    >>> along = LaplacianEigenmaps(1, random_state=0).fit_transform(spiral)[:, 0]
    >>> bool(abs(np.corrcoef(along, turn)[0, 1]) > 0.98)
    True
    """

    n_components: int = 2
    _: KW_ONLY
    n_neighbors: int = 10
    random_state: int | np.random.RandomState | None = None

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Embed the rows of `X`. `y` is ignored."""
        require_number("n_components", self.n_components, whole=True)
        require_number("n_neighbors", self.n_neighbors, whole=True)
        points, place = np.unique(
            checked_points(self, X, fitting=True), axis=0, return_inverse=True
        )
        if len(points) <= self.n_components:
            raise SpeechmaniError(
                f"{self.n_components} components need more distinct points than that, and the "
                f"{len(place)} sample(s) hold {len(points)}. Ask for fewer, or give more points."
            )
        seed = draw_seed(self.random_state)
        with local_cores():
            neighbors = nearest_neighbors(points, self.n_neighbors, seed=seed)
        graph = neighbor_graph(neighbors)
        if (pieces := connected_components(graph > 0, directed=False)[0]) > 1:
            warn(
                f"The graph falls into {pieces} components, so the first {pieces - 1} "
                "coordinate(s) only tell them apart. Raise n_neighbors, or embed each on its own."
            )
        spectrum = low_spectrum(graph, self.n_components + 1, tolerance=1e-5, seed=seed)
        values = _without_constant(spectrum.eigenvectors, graph.sum(axis=1)) * np.sqrt(graph.sum())
        self.eigenvalues_, self.embedding_ = spectrum.eigenvalues[1:], values[place.ravel()]
        self._walk = _Walk(points, neighbors.distances, values, self.eigenvalues_)
        self._n_features_out = self.n_components
        return self

    def fit_transform(self, X: ArrayLike, y: Any = None) -> np.ndarray:
        """`embedding_`, after fitting."""
        return self.fit(X).embedding_.copy()

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The coordinates of any rows, ``(rows, components)``."""
        points = checked_points(self, X, fitting=False)
        parts = [points[block] for block in blocks(len(points), _BLOCK_ROWS)]
        with local_cores():
            return np.vstack(list(map_workers(self._walk.extend, parts, "Embedding")))


@dataclass(frozen=True)
class _Walk:
    points: np.ndarray
    neighbor_distances: np.ndarray
    values: np.ndarray
    eigenvalues: np.ndarray

    def extend(self, queries: np.ndarray) -> np.ndarray:
        indices, distances = query_neighbors(self.points, queries, self.neighbor_distances.shape[1])
        scales = distances[:, -1:] * self.neighbor_distances[indices, -1]
        steps = softmax(-(distances**2) / np.maximum(scales, np.finfo(float).tiny), axis=1)
        # A function that one step all but erases cannot be restored by dividing.
        retained = np.maximum(1 - self.eigenvalues, 0.1)
        walked = np.einsum("ij,ijk->ik", steps, self.values[indices]) / retained
        return np.where(distances[:, :1] == 0, self.values[indices[:, 0]], walked)


def _without_constant(vectors: np.ndarray, degree: np.ndarray) -> np.ndarray:
    """Drop the constant. In a graph of several components, it is spread over several vectors."""
    centred = vectors[:, 1:] - degree @ vectors[:, 1:] / degree.sum()
    factor = linalg.cholesky(centred.T @ (degree[:, None] * centred))
    return linalg.solve_triangular(factor, centred.T, trans="T").T


def _warn_if_short(wanted: int, varying: int) -> None:
    if wanted > varying:
        warn(
            f"Only {varying} component(s) vary over these points, so the other {wanted - varying} "
            "are zero. Lower n_components, or narrow the kernel."
        )
