import numpy as np
import pytest
from common.shapes import in_30_dimensions, one_tube, sphere, two_tubes
from scipy import sparse

from speechmani import SpeechmaniError
from speechmani.geometry import dimension_profile, intrinsic_dimension, local_dimension


@pytest.mark.parametrize("dimension", [1, 3, 5])
def test_spheres(dimension):
    points = sphere(5000, np.random.default_rng(0), dimension)
    assert intrinsic_dimension(points) == pytest.approx(dimension, abs=0.3)


@pytest.mark.parametrize(("tubes", "dimension"), [(one_tube, 1), (two_tubes, 3)])
def test_tubes(tubes, dimension):
    points = tubes(5000, np.random.default_rng(0))
    assert intrinsic_dimension(points) == pytest.approx(dimension, abs=0.3)


def test_near_neighbours_measure_the_noise_and_the_default_does_not():
    rng = np.random.default_rng(0)
    profile = dimension_profile(in_30_dimensions(sphere(5000, rng), rng, 0.01))
    assert profile.dimension[0] > 5
    assert profile.estimate == pytest.approx(2, abs=0.3)


def test_heavy_noise_and_few_points_get_caveats():
    rng = np.random.default_rng(0)
    assert "noise" in dimension_profile(in_30_dimensions(sphere(2000, rng), rng, 0.05)).caveat
    assert "too few points" in dimension_profile(sphere(100, rng, 1)).caveat
    assert dimension_profile(sphere(2000, rng)).caveat is None


def test_repeats_order_and_units_change_nothing():
    rng = np.random.default_rng(0)
    points = in_30_dimensions(sphere(800, rng), rng, 0)
    repeated = rng.permutation(np.vstack([points, points[:80]]))
    assert intrinsic_dimension(repeated) == intrinsic_dimension(points)
    assert dimension_profile(points).estimate == pytest.approx(intrinsic_dimension(points))
    assert intrinsic_dimension(1e-25 * (points + 1e4)) == pytest.approx(intrinsic_dimension(points))


def test_local_values_follow_the_rows_and_pool_to_the_global_one():
    points = sphere(600, np.random.default_rng(0))
    local = local_dimension(np.vstack([points, points[:5]]))
    assert np.array_equal(local[600:], local[:5])
    assert local[:600].mean() == pytest.approx(intrinsic_dimension(points), rel=0.01)


def test_equidistant_points_give_the_ambient_dimension():
    assert intrinsic_dimension(np.eye(40)) == pytest.approx(40)


@pytest.mark.parametrize(
    ("points", "message"),
    [
        (np.arange(50.0), r"shape \(50,\)"),
        (np.empty((0, 3)), r"shape \(0, 3\)"),
        ([[1, 2], [3]], "rows of one length"),
        ([["a", "b"]], "real numbers"),
        (np.eye(30) * 1j, "real numbers"),
        ([[0, 1], [np.nan, 1]], "Row 1, counting from 0"),
        (np.eye(5), "at least 20 distinct points"),
        (sparse.eye_array(30), "toarray"),
    ],
)
def test_bad_points_are_explained(points, message):
    with pytest.raises(SpeechmaniError, match=message):
        intrinsic_dimension(points)
