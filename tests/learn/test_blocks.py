"""The passes that work in blocks, against the same sums done at once."""

import pickle
from dataclasses import dataclass

import numpy as np
import pytest

from speechmani.base import use_workers
from speechmani.geometry import similarity_graph
from speechmani.learn import _penalties, _squared
from speechmani.learn._basis import choose_landmarks, kernel_basis
from speechmani.learn._held_out import RidgePath
from speechmani.learn._penalties import Penalty, graph_penalty, held_penalty, intrinsic_space
from speechmani.learn._squared import Examples, fit_squared, moments

RNG = np.random.default_rng(0)
X, Y = RNG.standard_normal((600, 4)), RNG.standard_normal((600, 2))
GRAPH, BASIS = similarity_graph(X), kernel_basis(choose_landmarks(X, 30))


@dataclass(frozen=True)
class ShortReads:
    """Rows that refuse to be read whole."""

    shape = X.shape

    def __getitem__(self, index):
        assert len(X[index]) <= 100
        return X[index]


@pytest.fixture
def small_budget(monkeypatch):
    monkeypatch.setattr(_penalties, "BLOCK_BYTES", 100 * 30 * 8)
    monkeypatch.setattr(_penalties, "_COLUMN_BYTES", 7 * 600 * 8)
    monkeypatch.setattr(_squared, "BLOCK_BYTES", 100 * 30 * 8)


@pytest.mark.usefixtures("small_budget")
@pytest.mark.parametrize("laplacian", ["plain", "normalized", "random_walk"])
@pytest.mark.parametrize(("power", "time"), [(1, None), (2, None), (3, None), (1, 0.3)])
def test_the_penalty_in_blocks_is_the_penalty_at_once(power, time, laplacian):
    penalty, rows = Penalty(power, laplacian, time), X if power > 2 or time else ShortReads()
    found = graph_penalty(rows, BASIS, GRAPH, penalty, order=np.argsort(X[:, 0]))
    np.testing.assert_allclose(found, held_penalty(BASIS(X), GRAPH, penalty), atol=1e-9)


@pytest.mark.usefixtures("small_budget")
def test_the_penalty_is_the_same_to_the_bit_on_any_number_of_workers():
    alone = graph_penalty(X, BASIS, GRAPH, Penalty(1), max_terms=900)
    with use_workers(3):
        shared = graph_penalty(X, BASIS, GRAPH, Penalty(1), max_terms=900)
    np.testing.assert_array_equal(shared, alone)


@pytest.mark.parametrize("power", [1, 2])
def test_sampled_terms_are_right_on_average(power):
    draws = [
        graph_penalty(X, BASIS, GRAPH, Penalty(power), max_terms=300, seed=s) for s in range(40)
    ]
    exact = held_penalty(BASIS(X), GRAPH, Penalty(power))
    assert 0 < np.linalg.norm(np.mean(draws, axis=0) - exact) < 0.08 * np.linalg.norm(exact)


def test_single_precision_keeps_the_smoothest_functions_of_a_flat_kernel():
    basis = kernel_basis(choose_landmarks(X[:, :2].astype(np.float32), 200))
    graph = similarity_graph(X[:, :2])
    found = graph_penalty(X[:, :2], basis, graph, Penalty(2))
    double = type(basis)(basis.kernel, basis.landmarks.astype(float), basis.coefficients)
    exact = held_penalty(double(X[:, :2]), graph, Penalty(2))
    assert np.abs(found - exact).max() < 1e-3 * np.abs(exact).max()


@pytest.mark.usefixtures("small_budget")
def test_moments_in_blocks_less_a_fold_give_the_fit_without_it():
    matrix = held_penalty(BASIS(X), GRAPH, Penalty(2))
    space, examples = intrinsic_space(BASIS, matrix), Examples(np.arange(400), Y[:400])
    total, fold = (moments(ShortReads(), space.basis, e) for e in (examples, examples[300:]))
    function = pickle.loads(pickle.dumps(fit_squared(total - fold, space.ridge(1e-3, 2.0))))
    features = BASIS(X[:300]) - BASIS(X[:300]).mean(axis=0)
    system = features.T @ features / 300 + 1e-3 * np.eye(30) + 2 * matrix
    expected = features @ np.linalg.solve(system, features.T @ Y[:300] / 300) + Y[:300].mean(axis=0)
    np.testing.assert_allclose(function(X[:300]), expected, atol=1e-9)


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("ridge", [1e-5, 1.0])
def test_closed_form_leave_one_out_is_refitting(intercept, ridge):
    features, weights = BASIS(X[:12]), np.linspace(0.5, 2, 12)
    held_out = RidgePath(features, Y[:12], weights, intercept).held_out(ridge)
    design = np.c_[features, np.full(12, 1.0 * intercept)]
    for left_out, found in enumerate(held_out):
        weighted = design.T * weights * (np.arange(12) != left_out)
        system = weighted @ design + np.diag([ridge] * 30 + [1 - intercept])
        expected = design[left_out] @ np.linalg.solve(system, weighted @ Y[:12])
        np.testing.assert_allclose(found, expected, atol=1e-6)
