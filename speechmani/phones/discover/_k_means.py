"""Choosing the points that best stand for the rest: weighted k-means beside fixed centres."""

from functools import partial

import numpy as np
from scipy import sparse

from speechmani.base import map_workers
from speechmani.geometry import query_neighbors

_TRIALS = 8
_STEPS = 15
_RESTARTS = 6
# Restarts gain about a point, which is worth it only while points times centres stay below this.
_RESTART_PAIRS = 4_000_000


def representatives(
    points: np.ndarray, weights: np.ndarray, settled: np.ndarray, count: int, *, seed: int
) -> np.ndarray:
    """The numbers of `count` different points, those that stand for most weight first.

    They keep low the weighted sum of squared distances from each point to the nearest of them or
    of the `settled` points. The time is O(points·count·dimensions).

    >>> points = np.array([[0], [1], [2], [10], [11], [12], [20], [21], [22]], "f")
    >>> representatives(points, np.arange(9.0) + 9, np.array([[11]], "f"), 2, seed=0)
    array([7, 1])
    """
    to_settled = np.full(len(points), np.inf)
    if len(settled):
        to_settled = query_neighbors(settled, points, 1)[1][:, 0] ** 2
    restarts = np.clip(_RESTART_PAIRS // (len(points) * count), 1, _RESTARTS)
    cluster = partial(_k_means, points, weights, to_settled, count)
    randoms = np.random.default_rng(seed).spawn(restarts)
    _, centres = min(map_workers(cluster, randoms, "Covering"), key=lambda result: result[0])

    chosen: list[int] = []
    lengths = np.einsum("ij,ij->i", points, points)
    for centre in centres:
        chosen.append(int(np.argmin(lengths - 2 * (points @ centre))))
        lengths[chosen[-1]] = np.inf
    return np.array(chosen)


def _k_means(
    points: np.ndarray,
    weights: np.ndarray,
    to_settled: np.ndarray,
    count: int,
    random: np.random.Generator,
) -> tuple[float, np.ndarray]:
    """The cost, and the centres in order of weight. All distances here are squared."""
    centres = points[_spread_out(points, weights, to_settled, count, random)]
    numbers, lengths = np.arange(len(points)), np.einsum("ij,ij->i", points, points)
    for _ in range(_STEPS):
        closeness = points @ (2 * centres.T)
        closeness -= np.einsum("ij,ij->i", centres, centres)
        owner = closeness.argmax(axis=1)
        distance = lengths - closeness[numbers, owner]
        pull = (weights * (distance < to_settled)).astype(points.dtype)
        members = sparse.csr_array((pull, (owner, numbers)), (count, len(points)))
        mass = members.sum(axis=1)
        centres[mass > 0] = (members @ points)[mass > 0] / mass[mass > 0, None]
    return weights @ np.minimum(distance, to_settled), centres[np.argsort(-mass, kind="stable")]


def _spread_out(
    points: np.ndarray,
    weights: np.ndarray,
    to_settled: np.ndarray,
    count: int,
    random: np.random.Generator,
) -> list[int]:
    """Greedy k-means++: draw a few points that are badly covered, and keep the most useful."""
    lengths = np.einsum("ij,ij->i", points, points)
    squared = np.minimum(to_settled, 4 * lengths.max())
    chosen = []
    for _ in range(count):
        need = weights * squared + 1e-30
        tried = random.choice(len(points), _TRIALS, p=need / need.sum())
        to_tried = lengths[tried, None] + lengths - 2 * (points[tried] @ points.T)
        after = to_tried.clip(0, squared)
        best = np.argmin(after @ weights)
        chosen.append(tried[best])
        squared = after[best]
    return chosen
