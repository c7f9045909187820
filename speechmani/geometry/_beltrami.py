"""The graph of a caller's points, and the Laplace–Beltrami spectrum that it approaches."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from speechmani.base import SpeechmaniError, warn
from speechmani.geometry._cloud import (
    as_points,
    distinct_points,
    require_count,
    require_positive,
    sample_rows,
)
from speechmani.geometry._graph import Weighting, neighbor_graph, radius_graph
from speechmani.geometry._laplacian import degrees, inverse_root
from speechmani.geometry._neighbors import nearest_neighbors, query_neighbors
from speechmani.geometry._spectrum import Spectrum, low_spectrum

_NEIGHBORS_IN_REACH = 50


def similarity_graph(
    X: ArrayLike,
    *,
    n_neighbors: int = 10,
    radius: float | None = None,
    weights: Weighting = "self_tuned",
    width: float | None = None,
) -> sparse.csr_array:
    """The symmetric weights that join each row to its nearest, or to all within `radius`.

    An edge of length d weighs exp(−d²/sᵢsⱼ), with sᵢ the distance from i to its last neighbour
    (``"self_tuned"``); exp(−d²/2·`width`²), by default with the mean edge length (``"heat"``); or
    1 (``"binary"``). Neighbours are exact up to 10,000 rows, in O(n²d) time, and approximate
    beyond, in O(n^1.5 d). Memory is O(edges).

    >>> similarity_graph([[0], [1], [3]], radius=1.5, weights="binary").toarray()
    array([[0., 1., 0.],
           [1., 0., 0.],
           [0., 0., 0.]])
    """
    points = as_points(X)
    require_count("n_neighbors", n_neighbors, at_least=1)
    if width is not None:
        require_positive(width=width)
    if radius is None:
        return neighbor_graph(nearest_neighbors(points, n_neighbors), weights=weights, width=width)
    require_positive(radius=radius)
    return radius_graph(points, radius, weights=weights, width=width)


def laplace_beltrami_spectrum(
    X: ArrayLike, count: int = 16, *, diffusion_time: float | None = None
) -> Spectrum:
    """The lowest eigenvalues of Δ = −div grad on the manifold that the rows of `X` lie on.

    The weights exp(−d²/4t) are divided by the density at both ends, so that uneven sampling drops
    out. Their random walk then approaches exp(−tΔ), and each of its eigenvalues μ gives
    λ = −log(μ)/t, in 1/length². The first is 0. The eigenvectors hold the eigenfunctions' values
    at the rows. By default 4t is the squared distance to the 50th neighbour; only λ well below 1/t
    are to be trusted. A point has about 50·3^dimension edges, and time and memory go with them.

    On the unit circle the eigenvalues are 0, 1, 1, 4, 4, ...

    >>> angle = np.linspace(0, 2 * np.pi, 500, endpoint=False)
    >>> circle = np.c_[np.cos(angle), np.sin(angle)]
    >>> laplace_beltrami_spectrum(circle, 5).eigenvalues.round().tolist()
    [0.0, 1.0, 1.0, 4.0, 4.0]
    """
    require_count("count", count, at_least=1)
    points, place = distinct_points(X, f"A spectrum of {count} values", at_least=2 * count)
    if diffusion_time is None:
        reach = min(_NEIGHBORS_IN_REACH, len(points) // 10 + 1)
        _, distances = query_neighbors(points, points[sample_rows(len(points), 500, 0)], reach + 1)
        diffusion_time = float(np.median(distances[:, -1])) ** 2 / 4
    require_positive(diffusion_time=diffusion_time)

    width = math.sqrt(2 * diffusion_time)
    graph = radius_graph(points, 4.2 * width, weights="heat", width=width)  # beyond, under 0.0002
    flatten = sparse.diags_array(inverse_root(degrees(graph)) ** 2)
    walk = low_spectrum(flatten @ graph @ flatten, count, tolerance=1e-3)
    if walk.eigenvalues[-1] >= 1:
        raise SpeechmaniError(
            f"At diffusion_time {diffusion_time:.3g}, these points do not resolve {count} "
            "eigenvalues. Ask for fewer, shorten the time or give more points."
        )
    if (walk.eigenvalues[1:] == 0).any():
        warn("The points fall into pieces, each with an eigenvalue 0. A longer time joins them.")
    return Spectrum(-np.log1p(-walk.eigenvalues) / diffusion_time + 0, walk.eigenvectors[place])
