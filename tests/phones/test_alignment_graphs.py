from itertools import combinations

import numpy as np
import pytest

from speechmani.phones import best_path
from speechmani.phones.align._lattice import STATES, word_lattice
from speechmani.phones.boundaries._chain import chain_posterior


def test_the_posterior_is_that_of_summing_over_every_path():
    random = np.random.default_rng(0)
    likelihoods, entries = random.random((2, 7, 3))
    expected = np.zeros((7, 3))
    for cuts in combinations(range(1, 7), 2):
        path = np.searchsorted(cuts, np.arange(7), side="right")
        weight = likelihoods[np.arange(7), path].prod() * entries[list(cuts), [1, 2]].prod()
        expected[np.arange(7), path] += weight
    likelihoods[0, 1:] = likelihoods[-1, :-1] = 0
    found = chain_posterior(likelihoods, entries, np.zeros(7, int))
    assert found == pytest.approx(expected / expected.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("said", [3, 4])
def test_the_audio_chooses_among_variants(said):
    units = np.repeat([0, 2, said, 0], 6)
    scores = np.repeat(5.0 * np.eye(5)[units], STATES, axis=1)
    lattice = word_lattice([[[2, 3], [2, 4]]])
    nodes = best_path(lattice.graph, scores).by_frame()
    assert (lattice.columns[nodes] // STATES).tolist() == units.tolist()
