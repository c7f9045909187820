from itertools import product

import numpy as np
import pytest

from speechmani.speakers._chain import _forward_backward


def test_the_posteriors_are_those_of_summing_over_every_path():
    random = np.random.default_rng(0)
    evidence, changes = random.uniform(0.1, 1, (5, 3)), random.uniform(0, 0.8, 4)
    expected = np.zeros_like(evidence)
    for path in map(np.array, product(range(3), repeat=5)):
        moves = np.where(np.diff(path) == 0, 1 - changes, changes / 2)
        expected[np.arange(5), path] += evidence[np.arange(5), path].prod() * moves.prod()
    expected /= expected.sum(axis=1, keepdims=True)
    assert _forward_backward(evidence, changes) == pytest.approx(expected)
