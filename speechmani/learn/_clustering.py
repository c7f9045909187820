"""Normalised cuts of the neighbour graph."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import KMeans
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.preprocessing import normalize
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import threadpool_limits

from speechmani.base import SpeechmaniError, blocks, map_workers, warn
from speechmani.geometry import (
    Spectrum,
    connected_components,
    low_spectrum,
    nearest_neighbors,
    neighbor_graph,
    numbered_by_size,
    query_neighbors,
    require_count,
    sample_rows,
)

MAX_CLUSTERS = 500
_SPARE_EIGENVECTORS = 12
_BLOCK_ROWS = 8192


class SpectralClusterer(ClusterMixin, BaseEstimator):
    """Cut the neighbour graph where it is thinnest, and place new points in its clusters.

    For k clusters, each point is described by its values in the normalised Laplacian's lowest
    k + min(k, 12) eigenvectors, damped by exp(−λ/2λₖ) and scaled to unit length, and k-means
    groups these. Edges between mutual neighbours count double. A new point takes the weighted
    mean of its neighbours' values. Repeated rows count once. If the graph has more components
    than there are to be clusters, components near each other share one, with a warning.

    With m = min(n, `max_samples`), fitting takes O(m^1.5 d + mk²) time and O(m(d + k)) memory,
    and each further row takes O(md) time.

    Parameters
    ----------
    n_clusters
        The number of clusters, at most 500. A pair (fewest, most) takes the number in that range
        that maximises (λₖ₊₁ − λₖ) / λₖ₊₁^0.8. None is the range (2, 50).
    n_neighbors
        The neighbours that each point is joined to: fewer if there are under 100 points.
    max_samples
        Fit on at most this many random rows, and predict the rest. None fits on all.
    random_state
        Seeds the sample, the neighbour search, the eigenvectors and k-means.

    Attributes
    ----------
    labels_
        Each row's cluster, from 0 for the largest.
    n_clusters_
        The number of clusters.
    eigenvalues_
        The lowest eigenvalues, rising. A step after the k-th means k well parted clusters.
    n_components_
        The number of connected components of the graph.

    Two rings, which k-means cannot part:

    >>> angle = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    >>> ring = np.c_[np.cos(angle), np.sin(angle)]
    >>> clusterer = SpectralClusterer(random_state=0).fit(np.vstack([ring[::2], 3 * ring]))
    >>> clusterer.n_clusters_, clusterer.predict([[0, 3.1], [0, 0.9]]).tolist()
    (2, [0, 1])
    """

    def __init__(
        self,
        n_clusters: int | tuple[int, int] | None = None,
        *,
        n_neighbors: int = 10,
        max_samples: int | None = 50_000,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.max_samples = max_samples
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Find the clusters of the rows of `X`. `y` is ignored."""
        fewest, most = self._checked_range()
        rows = validate_data(self, X, dtype=[np.float64, np.float32])
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        sample = sample_rows(len(rows), self.max_samples or len(rows), seed)
        points, place = np.unique(rows[sample], axis=0, return_inverse=True)
        if len(points) < fewest:
            raise SpeechmaniError(
                f"{fewest} clusters need as many distinct points, and the {len(sample)} "
                f"sample(s) hold {len(points)}. Ask for fewer clusters, or give more points."
            )
        if fewest < most:  # a cluster of a point or two is no finding
            most = max(fewest, min(most, len(points) // 4))

        # In a tiny input, a point's neighbours must not outnumber its cluster.
        room = min(math.isqrt(len(points)), len(points) // fewest - 1)
        n_neighbors = max(1, min(int(self.n_neighbors), room))
        graph = mutual_graph(points, n_neighbors, seed)
        # These steps are many small products, on which threads wait more than they work.
        with threadpool_limits(1):
            embedding, count = self._embed_graph(points, graph, fewest, most, seed)
            self._placing = _Placing.fit(points, embedding, count, n_neighbors, seed)
        self.n_clusters_ = len(self._placing.centres)

        self.labels_ = np.empty(len(rows), np.intp)
        self.labels_[sample] = self._placing.memberships(embedding).argmax(axis=1)[place.ravel()]
        if len(rest := np.delete(np.arange(len(rows)), sample)):
            parts = self._placing.on_workers(rows[rest])
            self.labels_[rest] = np.concatenate([part.argmax(axis=1) for part in parts])
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Each row's cluster. A row that was fitted gets its entry of `labels_`."""
        return np.concatenate([part.argmax(axis=1) for part in self._place(X)])

    def memberships(self, X: ArrayLike) -> np.ndarray:
        """How much each row belongs to each cluster: ``(rows, clusters)`` shares that sum to 1.

        A share goes as exp(−d²/s²), where d is the distance to the cluster's centre among the
        eigenvectors' values, and s² the mean d² of fitted points to their own. It ranks points
        from typical to doubtful, and is not a calibrated probability.
        """
        return np.vstack(list(self._place(X)))

    def _embed_graph(
        self, points: np.ndarray, graph: sparse.csr_array, fewest: int, most: int, seed: int
    ) -> tuple[np.ndarray, int]:
        """The values that k-means is to group, and the number of clusters."""
        component = connected_components(graph)
        spectrum = low_spectrum(graph, _with_spares(most), tolerance=0.03, seed=seed)
        self.n_components_ = int(component.max()) + 1
        self.eigenvalues_ = spectrum.eigenvalues

        if self.n_components_ > most:
            warn(
                f"The graph falls into {self.n_components_} pieces, so nearby ones were joined to "
                f"make {most} clusters. To keep them apart, ask for more clusters."
            )
            return np.eye(most)[_join_components(points, component, most, seed)], most
        count = _count_clusters(spectrum.eigenvalues, max(fewest, self.n_components_), most)
        return _embed(spectrum, count), count

    def _place(self, X: ArrayLike) -> Iterator[np.ndarray]:
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=[np.float64, np.float32], reset=False)
        return self._placing.on_workers(rows)

    def _checked_range(self) -> tuple[int, int]:
        require_count("n_neighbors", self.n_neighbors, at_least=1)
        if self.max_samples is not None:
            require_count("max_samples", self.max_samples, at_least=1)
        ends = np.ravel((2, 50) if self.n_clusters is None else self.n_clusters)
        is_whole = ends.dtype.kind in "iu" and len(ends) in (1, 2)
        if is_whole and 1 <= ends[0] <= ends[-1] <= MAX_CLUSTERS:
            return int(ends[0]), int(ends[-1])
        raise SpeechmaniError(
            f"n_clusters is {self.n_clusters!r}. Give a whole number from 1 to {MAX_CLUSTERS}, "
            "a rising pair of them, or None."
        )


@dataclass(frozen=True)
class _Placing:
    """The fitted points, their values in the eigenvectors, and the clusters' centres there."""

    points: np.ndarray
    embedding: np.ndarray
    centres: np.ndarray
    variance: float
    n_neighbors: int

    @classmethod
    def fit(
        cls, points: np.ndarray, embedding: np.ndarray, count: int, n_neighbors: int, seed: int
    ) -> Self:
        values = embedding.astype(np.float32)
        # One bad start loses a whole cluster. A sample is enough to choose among starts.
        few = values[sample_rows(len(values), max(5_000, 100 * count), seed)]
        restarts = int(np.clip(1_000_000 // few.size, 3, 20))
        start = KMeans(count, n_init=restarts, random_state=seed).fit(few).cluster_centers_
        means = KMeans(count, init=start, n_init=1)
        labels = means.fit_predict(values)
        members = np.unique(numbered_by_size(labels), return_index=True)[1]
        variance = max(means.inertia_ / len(points), 1e-3)
        return cls(
            points, embedding, means.cluster_centers_[labels[members]], variance, n_neighbors
        )

    def memberships(self, embedding: np.ndarray) -> np.ndarray:
        squares = euclidean_distances(embedding, self.centres, squared=True)
        return softmax(-squares / self.variance, axis=1)

    def on_workers(self, rows: np.ndarray) -> Iterator[np.ndarray]:
        parts = [rows[block] for block in blocks(len(rows), _BLOCK_ROWS)]
        return map_workers(partial(_place, self), parts, "Placing in clusters")


def _place(placing: _Placing, rows: np.ndarray) -> np.ndarray:
    neighbors, distances = query_neighbors(placing.points, rows, placing.n_neighbors)
    # Inverse-square weights interpolate: a fitted point gets its own values back.
    nearest = distances[:, :1]
    weights = np.divide(nearest, distances, out=np.ones_like(distances), where=distances > 0) ** 2
    values = np.einsum("rn,rnk->rk", weights, placing.embedding[neighbors])
    return placing.memberships(normalize(values))


def mutual_graph(points: np.ndarray, n_neighbors: int, seed: int) -> sparse.csr_array:
    """The neighbour graph, with one-sided edges halved: they are what bridges two clusters."""
    neighbors = nearest_neighbors(points, n_neighbors, seed=seed)
    starts, columns = np.nonzero(neighbors.indices >= 0)
    edges = (starts.astype(np.int32), neighbors.indices[starts, columns])
    choices = sparse.csr_array((np.full(len(starts), 0.5), edges), shape=(len(points),) * 2)
    shares = choices + choices.T
    # The floor keeps a stray point attached, where it would otherwise take a whole cluster.
    return neighbor_graph(neighbors) * shares + 1e-3 * shares


def _with_spares(count: int) -> int:
    return count + min(count, _SPARE_EIGENVECTORS)


def _embed(spectrum: Spectrum, count: int) -> np.ndarray:
    """Stopping at the k-th eigenvector loses a division that only just missed the cut.

    So the next ones fade out instead. Where the k clusters are well parted, they vanish.
    """
    values = spectrum.eigenvalues[: _with_spares(count)]
    damping = np.exp(-0.5 * values / max(values[count - 1], 1e-12))
    return normalize(spectrum.eigenvectors[:, : len(values)] * damping)


def _count_clusters(eigenvalues: np.ndarray, fewest: int, most: int) -> int:
    """Plain steps in λ widen along any curve, and relative ones always favour the first cut."""
    if fewest == most:
        return most
    before, after = eigenvalues[fewest - 1 : most], eigenvalues[fewest : most + 1]
    return fewest + int(np.argmax((after - before) / np.maximum(after, 1e-12) ** 0.8))


def _join_components(
    points: np.ndarray, component: np.ndarray, count: int, seed: int
) -> np.ndarray:
    """Group whole components into `count` clusters, by k-means on their centroids."""
    sizes = np.bincount(component)
    sums = np.zeros((len(sizes), points.shape[1]))
    np.add.at(sums, component, points)
    means = KMeans(count, n_init=10, random_state=seed)
    return means.fit_predict(sums / sizes[:, None], sample_weight=sizes)[component]
