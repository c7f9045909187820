from itertools import groupby, product

import numpy as np
import pytest

from speechmani.phones.transcribe._ctc import BLANK, fewest_frames, occupancy


@pytest.mark.parametrize("said", [[], [1], [1, 2], [2, 2], [1, 2, 1], [1, 1, 1]])
def test_the_occupancy_is_that_of_all_paths_counted_one_by_one(said):
    chances = np.random.default_rng(0).dirichlet(np.ones(3), 5)
    expected = np.zeros_like(chances)
    for path in product(range(3), repeat=5):
        if [column for column, _ in groupby(path) if column != BLANK] == said:
            expected[range(5), path] += chances[range(5), path].prod()
    shares, log_chance = occupancy(chances, np.array(said, int))
    assert np.exp(log_chance) == pytest.approx(expected[0].sum())
    assert shares == pytest.approx(expected / expected[0].sum(), abs=1e-6)


def test_too_few_frames_have_no_path():
    said = np.array([1, 1, 2])
    assert occupancy(np.full((fewest_frames(said), 3), 1 / 3), said)[1] > -np.inf
    assert occupancy(np.full((fewest_frames(said) - 1, 3), 1 / 3), said)[1] == -np.inf


def test_a_long_transcript_that_the_frames_contradict_still_has_a_path():
    chances = np.tile([1 - 2e-9, 1e-9, 1e-9], (1200, 1))
    shares, log_chance = occupancy(chances, np.tile([1, 2], 150))
    assert np.isfinite(log_chance)
    assert shares.sum(axis=1) == pytest.approx(1, abs=1e-4)
