"""The one graph builder."""

from typing import Literal

import numpy as np
import scipy
from scipy import sparse

from speechmani.base import SpeechmaniError
from speechmani.geometry._neighbors import Neighbors

Weighting = Literal["self_tuned", "heat", "binary"]


def neighbor_graph(
    neighbors: Neighbors, *, weights: Weighting = "self_tuned", width: float | None = None
) -> sparse.csr_array:
    """Join two points if either is among the other's neighbours. O(nk) time and memory.

    The result is a symmetric matrix with an empty diagonal. An edge of length d weighs

    - ``"self_tuned"``: exp(−d²/sᵢsⱼ), with sᵢ the distance from i to its last neighbour;
    - ``"heat"``: exp(−d²/2σ²), with σ the `width`, by default the mean length of an edge;
    - ``"binary"``: 1.

    >>> from speechmani.geometry._neighbors import nearest_neighbors
    >>> neighbors = nearest_neighbors(np.array([[0.0], [1.0], [3.0]]), 1)
    >>> neighbor_graph(neighbors, weights="binary").toarray()
    array([[0., 1., 0.],
           [1., 0., 1.],
           [0., 1., 0.]])
    """
    found = neighbors.indices >= 0
    starts = np.repeat(np.arange(len(found), dtype=np.int32), found.sum(axis=1))
    ends, lengths = neighbors.indices[found], neighbors.distances[found]
    return _weighted(len(found), starts, ends, lengths, weights, width)


def radius_graph(
    points: np.ndarray,
    radius: float,
    *,
    weights: Weighting = "self_tuned",
    width: float | None = None,
) -> sparse.csr_array:
    """Join the points that are within `radius` of each other, weighted as in `neighbor_graph`."""
    tree = scipy.spatial.KDTree(points)
    pairs = tree.sparse_distance_matrix(tree, radius, output_type="ndarray")
    pairs = pairs[pairs["i"] != pairs["j"]]
    return _weighted(len(points), pairs["i"], pairs["j"], pairs["v"], weights, width)


def _weighted(
    count: int,
    starts: np.ndarray,
    ends: np.ndarray,
    lengths: np.ndarray,
    weights: Weighting,
    width: float | None,
) -> sparse.csr_array:
    typical = float(lengths.mean()) if lengths.any() else 1.0
    if weights == "self_tuned":
        scales = np.zeros(count, lengths.dtype)
        np.maximum.at(scales, starts, lengths)
        # A point with k copies has no scale of its own, and would lose its other edges.
        scales[scales < 1e-6 * typical] = typical
        values = np.exp(-(lengths / scales[starts]) * (lengths / scales[ends]))
    elif weights == "heat":
        values = np.exp(-0.5 * (lengths / (width or typical)) ** 2)
    elif weights == "binary":
        values = np.ones_like(lengths)
    else:
        raise SpeechmaniError(f"Unknown weights {weights!r}. Use self_tuned, heat or binary.")
    directed = sparse.csr_array((values, (starts, ends)), shape=(count, count))
    return directed.maximum(directed.T)
