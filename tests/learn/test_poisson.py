import numpy as np
import pytest
from scipy import sparse

from speechmani.learn._poisson import poisson_scores


def test_many_steps_solve_the_poisson_equation():
    weights = np.triu(np.random.default_rng(0).random((12, 12)), 1)
    weights += weights.T
    labelled, targets = np.array([1, 4, 9]), np.eye(2)[[0, 0, 1]]
    sources = np.zeros((12, 2))
    sources[labelled] = targets - targets.mean(axis=0)
    scores = poisson_scores(
        sparse.csr_array(weights), sparse.csr_array(np.eye(12)[labelled]), targets, steps=200
    )
    assert (np.diag(weights.sum(axis=1)) - weights) @ scores == pytest.approx(sources, abs=1e-5)


def test_an_isolated_point_scores_zero():
    graph = sparse.csr_array(np.array([[0.0, 1, 0], [1, 0, 0], [0, 0, 0]]))
    scores = poisson_scores(graph, sparse.csr_array(np.eye(3)[[0, 2]]), np.eye(2), steps=5)
    assert np.isfinite(scores).all()
    assert not scores[2].any()
