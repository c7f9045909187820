import numpy as np
import pytest
from common.shapes import in_30_dimensions, sphere, swiss_roll, torus

from speechmani import SpeechmaniError
from speechmani.geometry import curvature, reach, tangent_spaces


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_a_spheres_tangents_are_orthonormal_and_normal_to_the_radius(rng):
    points = in_30_dimensions(sphere(1000, rng), rng, 0)
    points = np.vstack([points, points[:3]])
    tangents = tangent_spaces(points)
    assert np.allclose(tangents @ tangents.mT, np.eye(2))
    assert np.abs(np.einsum("ptc,pc->pt", tangents, points)).max() < 0.01


def test_a_toruss_curvatures_match_their_closed_forms(rng):
    points = torus(3000, rng)
    ring = np.hypot(points[:, 0], points[:, 1])
    around_ring = (ring - 3) / ring
    found = curvature(points)
    assert np.abs(found.largest - 1).mean() < 0.1
    assert np.abs(found.mean - (1 + around_ring) / 2).mean() < 0.05
    assert np.abs(found.scalar - 2 * around_ring).mean() < 0.05


def test_a_flat_torus_bends_in_two_normal_directions_but_is_flat_within(rng):
    found = curvature(np.c_[sphere(4000, rng, 1), 2 * sphere(4000, rng, 1)])
    assert np.median(found.largest) == pytest.approx(1, rel=0.05)
    assert np.median(found.mean) == pytest.approx(np.hypot(1, 0.5) / 2, rel=0.05)
    assert np.abs(found.scalar).mean() < 0.01


@pytest.mark.parametrize(
    ("shape", "expected", "tolerance"),
    [
        (lambda rng: sphere(3000, rng, 1), 1, 0.01),
        (lambda rng: 7 * sphere(3000, rng), 7, 0.01),
        (lambda rng: torus(3000, rng), 1, 0.05),
        (lambda rng: sphere(1000, rng, 1) * [2, 1], 0.5, 0.01),  # set by the sharpest bend
        (lambda rng: swiss_roll(3000, rng)[0], np.pi, 0.02),  # set by the gap between turns
    ],
)
def test_reach(shape, expected, tolerance, rng):
    assert reach(shape(rng)) == pytest.approx(expected, rel=tolerance)


def test_slight_noise_does_not_ruin_reach(rng):
    noisy = sphere(1500, rng) + rng.normal(scale=0.005, size=(1500, 3))
    assert 0.7 < reach(noisy) < 1


def test_a_plane_has_infinite_reach(rng):
    assert reach(in_30_dimensions(rng.uniform(size=(500, 2)), rng, 0)) == np.inf


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dimension": 4}, "at most 3"),
        ({"dimension": 2, "n_neighbors": 5}, "at least 10"),
        ({"dimension": 3}, "at least 61 distinct points"),
    ],
)
def test_impossible_fits_are_explained(options, message, rng):
    with pytest.raises(SpeechmaniError, match=message):
        reach(sphere(50, rng), **options)
