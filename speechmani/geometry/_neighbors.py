"""The one neighbour search: exact when small, over an inverted file when large."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import faiss
import numpy as np
import scipy  # its subpackages load on first use, and small jobs need none of them

from speechmani.base import Rows, SpeechmaniError, blocks, map_workers

EXACT_UP_TO = 10_000
_PROBES = 6
_TREE_DIMENSIONS = 8
_TASK_ROWS = 4096


@dataclass(frozen=True)
class Neighbors:
    """Each point's nearest others, nearest first, in arrays of shape ``(points, neighbours)``.

    Where a point has too few, the index is -1 and the distance infinite. `order` lists the points
    so that those near in space tend to be near in the list.
    """

    indices: np.ndarray
    distances: np.ndarray
    order: np.ndarray

    def nearest(self, count: int) -> "Neighbors":
        return Neighbors(self.indices[:, :count], self.distances[:, :count], self.order)


@dataclass(frozen=True)
class _Cell:
    """Points whose neighbours are sought among the same candidates, with the groups of both."""

    members: np.ndarray
    candidates: np.ndarray
    member_groups: np.ndarray
    candidate_groups: np.ndarray


def nearest_neighbors(
    points: Rows,
    n_neighbors: int,
    *,
    groups: np.ndarray | None = None,
    exact: bool = False,
    seed: int = 0,
) -> Neighbors:
    """Find each point's `n_neighbors` nearest others (at most n - 1) by Euclidean distance.

    With `groups`, an integer for each point, a neighbour is never of the point's own group.

    Up to 10,000 points, or if `exact`, every pair is compared: O(n²d) time. Beyond that, space is
    cut into about √(6n) k-means cells, each point is a candidate in the six cells nearest to it,
    and a point searches its own cell: O(n^1.5 d) time. Memory is O(nk), for only the workers read
    `points`, a few cells at a time. The result does not depend on the number of workers.

    >>> nearest_neighbors(np.array([[0.0], [1.0], [3.0]]), 1).indices.ravel().tolist()
    [1, 0, 1]
    """
    count = points.shape[0]
    if n_neighbors < 1:
        raise SpeechmaniError(f"n_neighbors is {n_neighbors}. It must be at least 1.")
    n_neighbors = max(min(n_neighbors, count - 1), 1)
    everyone = np.arange(count, dtype=np.int32)
    groups = everyone if groups is None else np.asarray(groups)
    if exact or count <= EXACT_UP_TO:
        lists = [(everyone[block], everyone) for block in blocks(count, _TASK_ROWS)]
    else:
        lists = list(_inverted_file(points, n_neighbors, seed))
    cells = [_Cell(members, near, groups[members], groups[near]) for members, near in lists]

    indices = np.empty((count, n_neighbors), np.int32)
    distances = np.empty((count, n_neighbors), np.float32 if count > EXACT_UP_TO else np.float64)
    search = partial(_search_cells, points, n_neighbors, count <= EXACT_UP_TO)
    for members, found, lengths in map_workers(search, _batched(cells), "Finding neighbours"):
        indices[members], distances[members] = found, lengths
    return Neighbors(indices, distances, np.concatenate([cell.members for cell in cells]))


def query_neighbors(
    points: np.ndarray, queries: np.ndarray, n_neighbors: int
) -> tuple[np.ndarray, np.ndarray]:
    """The indices and distances of each query's nearest `points`, exactly, nearest first."""
    indices, _ = _search(queries, points, min(n_neighbors, len(points)))
    return _remeasured(queries, points, indices)


def centroids(sample: np.ndarray, count: int, *, seed: int, steps: int = 4) -> np.ndarray:
    """A few steps of k-means: enough to spread `count` centres through the sample."""
    origin, scale = _frame(sample)
    means = faiss.Kmeans(
        sample.shape[1], count, niter=steps, seed=seed % 2**31, min_points_per_centroid=1
    )
    with _one_thread():
        means.train(((sample - origin) / scale).astype(np.float32))
    return means.centroids * scale + origin


def _inverted_file(
    points: Rows, n_neighbors: int, seed: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the members and the candidates of each cell."""
    count = points.shape[0]
    cell_count = max(_PROBES, min(math.isqrt(_PROBES * count), count // (4 * n_neighbors)))
    [centres] = map_workers(partial(_centres, points, cell_count), [seed], "Dividing the space")
    probe = partial(_nearest_centres, points, centres)
    probes = np.vstack(list(map_workers(probe, list(blocks(count, 2 * _TASK_ROWS)), "Indexing")))
    members, candidates = _invert(probes[:, :1], cell_count), _invert(probes, cell_count)
    # Copies of one point, such as digital silence, would make one cell cost O(n²).
    most = 8 * _PROBES * count // cell_count
    for own, near in zip(members, candidates, strict=True):
        for block in blocks(len(own), _TASK_ROWS):
            yield own[block], near[:: math.ceil(len(near) / most)]


def _centres(points: Rows, count: int, seed: int) -> np.ndarray:
    size = min(16 * count, points.shape[0])
    chosen = np.random.default_rng(seed).choice(points.shape[0], size, replace=False)
    centres = centroids(points[np.sort(chosen)], count, seed=seed, steps=3)
    hierarchy = scipy.cluster.hierarchy  # its order keeps cells that are near in space together
    return centres[hierarchy.leaves_list(hierarchy.ward(centres))]


def _nearest_centres(points: Rows, centres: np.ndarray, block: slice) -> np.ndarray:
    return _search(points[block], centres, _PROBES)[0].astype(np.int32)


def _invert(cells_of_points: np.ndarray, cell_count: int) -> list[np.ndarray]:
    """From each point's cells to each cell's points."""
    flat = cells_of_points.ravel().astype(np.min_scalar_type(cell_count))  # for a radix sort
    points = (np.argsort(flat, kind="stable") // cells_of_points.shape[1]).astype(np.int32)
    return np.split(points, np.cumsum(np.bincount(flat, minlength=cell_count))[:-1])


def _batched(cells: list[_Cell]) -> list[list[_Cell]]:
    batches: dict[int, list[_Cell]] = {}
    done = 0
    for cell in cells:
        batches.setdefault(done // _TASK_ROWS, []).append(cell)
        done += len(cell.members)
    return list(batches.values())


def _search_cells(
    points: Rows, n_neighbors: int, remeasure: bool, cells: list[_Cell]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    members = np.concatenate([cell.members for cell in cells])
    is_needed = np.zeros(points.shape[0], bool)
    is_needed[np.concatenate([members, *(cell.candidates for cell in cells)])] = True
    rows, place = points[np.flatnonzero(is_needed)], np.cumsum(is_needed, dtype=np.int32) - 1
    indices, distances = [], []
    for cell in cells:
        queries, candidates = rows[place[cell.members]], rows[place[cell.candidates]]
        found, lengths = _search_other_groups(queries, candidates, cell, n_neighbors)
        if remeasure:
            found, lengths = _remeasured(queries, candidates, found)
        indices.append(np.where(found < 0, -1, cell.candidates[found]))
        distances.append(lengths)
    return members, np.vstack(indices), np.vstack(distances)


def _search_other_groups(
    queries: np.ndarray, candidates: np.ndarray, cell: _Cell, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Fetch more and more neighbours, until each query has `count` from other groups."""
    indices = np.full((len(queries), count), -1)
    distances = np.full((len(queries), count), np.inf)
    short, fetch = np.arange(len(queries)), count + 1
    while len(short):
        fetch = min(fetch, len(candidates))
        found, lengths = _search(queries[short], candidates, fetch)
        allowed = cell.candidate_groups[found] != cell.member_groups[short, None]
        rank = np.cumsum(allowed, axis=1) - 1
        row, column = np.nonzero(allowed & (rank < count))
        indices[short[row], rank[row, column]] = found[row, column]
        distances[short[row], rank[row, column]] = lengths[row, column]
        if fetch == len(candidates):
            break
        short, fetch = short[rank[:, -1] + 1 < count], 3 * fetch
    return indices, distances


def _search(
    queries: np.ndarray, candidates: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    if candidates.shape[1] <= _TREE_DIMENSIONS:
        distances, indices = scipy.spatial.KDTree(candidates).query(queries, range(1, count + 1))
        return indices, distances
    origin, scale = _frame(candidates)
    with _one_thread():
        squares, indices = faiss.knn(
            (queries - origin) / scale, (candidates - origin) / scale, int(count)
        )
    return indices, np.sqrt(np.maximum(squares, 0)) * scale


def _frame(points: np.ndarray) -> tuple[np.ndarray, np.floating]:
    """An origin and a unit in which FAISS's float32 loses little of these points' differences."""
    sample = points[:: len(points) // 64 + 1]
    origin = sample.mean(axis=0)
    return origin, np.abs(sample - origin).max() or origin.dtype.type(1)


def _remeasured(
    queries: np.ndarray, candidates: np.ndarray, indices: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Distances from differences, which unlike FAISS's dot products are 0 between copies."""
    distances = np.empty(indices.shape)
    for column, found in enumerate(indices.T):
        steps = np.subtract(candidates[found], queries, dtype=np.float64)
        distances[:, column] = np.sqrt(np.einsum("ij,ij->i", steps, steps))
    distances[indices < 0] = np.inf
    order = np.argsort(distances, axis=1, kind="stable")
    return np.take_along_axis(indices, order, 1), np.take_along_axis(distances, order, 1)


@contextmanager
def _one_thread() -> Iterator[None]:
    """The workers are the parallelism. OpenMP's limit is per thread, so a task must set it."""
    before = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(before)
