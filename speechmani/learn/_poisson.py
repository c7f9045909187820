"""Poisson learning: labels spread over a graph as sources of heat, not as fixed temperatures."""

import numpy as np
from scipy import sparse

from speechmani.geometry import degrees


def poisson_scores(
    graph: sparse.sparray, places: sparse.sparray, targets: np.ndarray, *, steps: int
) -> np.ndarray:
    """Take `steps` Jacobi steps from zero towards L u = Σᵢ (yᵢ − ȳ) δᵢ.

    Row i of `places` is δᵢ: it shares the i-th label among some nodes, and sums to 1.

    With very few labels, a fit that pins f(xᵢ) to yᵢ is nearly constant between them, while a
    source is felt far away (Calder, Cook, Thorpe and Slepčev 2020). Stopping early keeps it from
    being felt everywhere. O(steps · edges · classes) time.

    >>> path = sparse.csr_array(np.eye(4, k=1) + np.eye(4, k=-1))
    >>> poisson_scores(path, sparse.csr_array(np.eye(4)[[0, 3]]), np.eye(2), steps=20).argmax(1)
    array([0, 0, 1, 1])
    """
    degree = degrees(graph)
    inverse = np.divide(1, degree, out=np.zeros_like(degree), where=degree > 0)
    walk = sparse.csr_array(sparse.diags_array(inverse) @ graph, dtype=np.float32)
    sources = (places.T @ (targets - targets.mean(axis=0)) * inverse[:, None]).astype(np.float32)
    scores = np.zeros_like(sources)
    for _ in range(steps):
        scores = walk @ scores
        scores += sources
    return scores
