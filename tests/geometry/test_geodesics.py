import numpy as np
import pytest
from common.shapes import sphere, swiss_roll
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from speechmani import SpeechmaniError, SpeechmaniWarning
from speechmani.geometry import chord_bound, geodesic_distances


def _mean_relative_error(points, truth):
    found = geodesic_distances(points, sources=range(len(truth)))
    return np.abs(found[:, len(truth) :] / truth[:, len(truth) :] - 1).mean()


def test_great_circles():
    points = sphere(3000, np.random.default_rng(0))
    assert _mean_relative_error(points, np.arccos(np.clip(points[:30] @ points.T, -1, 1))) < 0.02


def test_the_swiss_roll_unrolls():
    points, flat = swiss_roll(3000, np.random.default_rng(0))
    assert _mean_relative_error(points, cdist(flat[:30], flat)) < 0.02


def test_repeated_rows_are_at_distance_zero_and_cut_no_path():
    line = np.array([0.0, 1, 1, 1, 1, 2.5])[:, None]
    assert np.allclose(geodesic_distances(line, n_neighbors=1), cdist(line, line))


def test_separate_pieces_are_infinitely_far_apart():
    with pytest.warns(SpeechmaniWarning, match="no path"):
        distances = geodesic_distances([[0], [1], [10], [11]], sources=0, n_neighbors=1)
    assert distances.tolist() == [[0, 1, np.inf, np.inf]]


@given(st.sampled_from([1, 2]), st.floats(1e-3, 1e3), st.integers(0, 1000))
def test_the_chord_bound_holds_on_circles_and_spheres(dimension, radius, seed):
    first, *others = sphere(400, np.random.default_rng(seed), dimension)
    across, through = np.linalg.norm([others - first, others + first], axis=2)
    chord, arc = radius * across, radius * 2 * np.arctan2(across, through)
    bound = chord_bound(chord, reach=radius)
    near = chord <= radius / 2
    assert near.any()
    assert (arc <= bound).all()
    assert np.allclose(bound[near], radius - radius * np.sqrt(1 - 2 * chord[near] / radius))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: geodesic_distances(np.arange(20_000)[:, None]), "fewer sources"),
        (lambda: geodesic_distances(np.eye(3), sources=[3]), "row numbers below 3"),
        (lambda: chord_bound(-1, reach=1), "negative"),
        (lambda: chord_bound(1, reach=0), "reach is 0"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(SpeechmaniError, match=message):
        call()
