"""The sums that compare clusters, against the same worked out pair by pair."""

from dataclasses import fields, replace

import numpy as np
import pytest

from speechmani.speakers._pairs import Pairs
from speechmani.speakers._space import Points
from speechmani.speakers._speech import Speech
from speechmani.speakers._steps import STEP_TYPE


def made_points(count, seed=0):
    random, steps = np.random.default_rng(seed), np.zeros(count, STEP_TYPE)
    steps["talkers"], steps["same_speaker"] = (0, 1, 0), random.random((count, 1))
    speech = Speech([], np.zeros(count, int), np.arange(count), steps, np.zeros(count, int))
    return Points(speech, random.normal(size=(count, 520)), random.uniform(0.2, 1, count))


def test_the_products_leave_out_the_steps_within_a_second():
    points, labels = made_points(40), np.arange(40) // 7 % 3
    is_far = abs(np.subtract.outer(range(40), range(40))) > 10
    members = np.eye(3)[labels]
    expected = members.T @ (is_far * (points.weighted @ points.weighted.T)) @ members
    assert Pairs.of(points, labels).products == pytest.approx(expected, abs=1e-6)


def test_joining_two_clusters_gives_the_sums_of_their_union():
    points, labels = made_points(90), np.arange(90) // 7 % 3
    joined, union = Pairs.of(points, labels).joined((0, 2)), Pairs.of(points, labels % 2)
    for field in fields(Pairs):
        expected = getattr(union, field.name)
        assert getattr(joined, field.name) == pytest.approx(expected, rel=1e-4, abs=1e-4)


def test_noise_does_not_inflate_the_distance_between_means():
    points, labels = made_points(400), np.arange(400) // 200
    shifted = replace(points, vectors=points.vectors + 3 * np.outer(labels, np.eye(520)[0]))
    # The squared distance is 9. Between the plain means it would be about 15.
    assert np.exp(Pairs.of(shifted, labels).log_distances[0, 1]) == pytest.approx(9.5, abs=1.5)
