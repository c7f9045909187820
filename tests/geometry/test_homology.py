import itertools
import math

import numpy as np
import pytest
from common.shapes import in_30_dimensions, sphere, torus, two_circles
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import nnls

from speechmani import SpeechmaniError
from speechmani.geometry import (
    _homology,
    _nerve,
    betti_numbers,
    nerve_betti_numbers,
    persistence,
    sample_bound,
)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        (two_circles, (2, 2, 0)),
        (sphere, (1, 0, 1)),
        (lambda count, rng: torus(count, rng, major=5), (1, 2, 1)),
    ],
)
def test_noisy_shapes_in_30_dimensions_at_a_tiny_scale(shape, expected, rng):
    assert betti_numbers(1e-20 * in_30_dimensions(shape(3000, rng), rng, 0.02)) == expected


def test_a_circles_loop_dies_near_the_side_of_its_inscribed_triangle(rng):
    found = persistence(5 * sphere(500, rng, 1), max_dim=1)
    [(birth, death)] = found.diagrams[1][found.significant[1]]
    assert birth <= found.scale < death
    assert death == pytest.approx(5 * math.sqrt(3), rel=0.2)


def test_distant_circles_keep_their_loops(rng):
    circles = np.vstack([sphere(300, rng, 1), sphere(300, rng, 1) + 1e4])
    assert betti_numbers(circles, max_dim=1) == (2, 2)


def test_outliers_are_not_pieces_and_repeats_are_not_density(rng):
    circle = sphere(600, rng, 1)
    found = persistence(np.vstack([circle, circle[[0] * 500], [[0, 0], [9, 9]]]), max_dim=1)
    assert (found.betti, found.n_outliers) == ((1, 1), 2)


def test_blobs_have_no_holes(rng):
    blob = rng.normal(size=(1500, 3))
    assert betti_numbers(blob) == (1, 0, 0)
    assert betti_numbers(np.vstack([blob, blob + 20]), max_dim=1) == (2, 0)


def test_a_sparse_torus_gets_a_caveat(rng):
    assert "too few points" in persistence(torus(60, rng)).caveat


def test_the_complex_stays_within_its_budget_in_high_dimension(rng):
    found = persistence(rng.normal(size=(2000, 50)))
    assert math.comb(found.n_landmarks, 3) <= _homology.MAX_TRIANGLES
    assert found.betti == (1, 0, 0)


def test_the_sample_bound_for_the_circle_and_the_sphere():
    assert sample_bound(volume=2 * math.pi, dimension=1, reach=1, radius=0.4) == 225
    assert sample_bound(volume=4 * math.pi, dimension=2, reach=1, radius=0.4) == 4161


def test_the_bound_is_enough_for_the_nerve(rng):
    assert nerve_betti_numbers(in_30_dimensions(sphere(225, rng, 1), rng, 0), radius=0.4) == (
        1,
        1,
        0,
    )
    assert nerve_betti_numbers(sphere(4161, rng), radius=0.4) == (1, 0, 1)


@pytest.mark.parametrize(
    ("radius", "expected"), [(0.4, (8, 0, 0)), (0.6, (1, 5, 0)), (0.8, (1, 0, 1)), (0.9, (1, 0, 0))]
)
def test_the_nerve_of_a_cubes_corners(radius, expected):
    corners = list(itertools.product([0, 1], repeat=3))
    assert nerve_betti_numbers(corners, radius=radius) == expected


def test_the_nerve_of_points_on_a_line():
    assert nerve_betti_numbers([[0], [1], [3]], radius=0.6) == (2, 0, 0)
    assert nerve_betti_numbers([[1, 2]] * 3, radius=0.6) == (1, 0, 0)


def _smallest_ball(points):
    """Brute force: the largest circumsphere, over subsets, whose centre is in their hull."""
    radius = 0.0
    for size in range(2, len(points) + 1):
        for subset in map(np.array, itertools.combinations(points, size)):
            sides = subset[1:] - subset[0]
            centre = np.linalg.lstsq(2 * sides, (sides**2).sum(axis=1))[0]
            if nnls(np.c_[subset - subset[0], np.ones(size)].T, [*centre, 1])[1] < 1e-9:
                radius = max(radius, np.linalg.norm(centre))
    return radius


def _cech_betti_numbers(points, radius):
    """From the whole Čech complex, by the ranks of its boundary matrices."""
    cells = [
        [
            cell
            for cell in itertools.combinations(range(len(points)), size)
            if _smallest_ball(points[list(cell)]) <= radius
        ]
        for size in range(1, 5)
    ]
    ranks = [0]
    for faces, cofaces in itertools.pairwise(cells):
        boundary = np.zeros((len(faces) + 1, len(cofaces) + 1))
        for column, cell in enumerate(cofaces):
            for drop in range(len(cell)):
                boundary[faces.index(cell[:drop] + cell[drop + 1 :]), column] = (-1) ** drop
        ranks.append(np.linalg.matrix_rank(boundary))
    return tuple(len(cells[k]) - ranks[k] - ranks[k + 1] for k in range(3))


@given(st.integers(0, 1000), st.floats(0.4, 1.0))
def test_the_nerve_matches_the_whole_cech_complex(seed, radius):
    rng = np.random.default_rng(seed)
    points = sphere(7, rng) + rng.normal(scale=0.02, size=(7, 3))
    assert nerve_betti_numbers(points, radius=radius) == _cech_betti_numbers(points, radius)


def test_a_quadratic_triangulation_is_refused_before_it_is_built(monkeypatch, rng):
    monkeypatch.setattr(_nerve, "MAX_CELLS", 100_000)
    along = rng.uniform(-1, 1, (10_000, 1))
    skew_lines = np.vstack([along * [1, 0, 0], along * [0, 1, 0] + [0, 0, 1]])
    with pytest.raises(SpeechmaniError, match="could need over"):
        nerve_betti_numbers(skew_lines, radius=0.1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: betti_numbers(np.eye(30), max_dim=3), "from 0 to 2"),
        (lambda: betti_numbers(np.ones((100, 2))), "at least 20 distinct points, and there are 1"),
        (lambda: nerve_betti_numbers(np.eye(5), radius=1), "span 4 dimensions"),
        (lambda: nerve_betti_numbers(np.eye(2), radius=0), "radius is 0"),
        (lambda: sample_bound(volume=1, dimension=1, reach=1, radius=0.5), "half the reach"),
        (lambda: sample_bound(volume=1, dimension=1, reach=1, radius=0.1, risk=5), "probability"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(SpeechmaniError, match=message):
        call()
