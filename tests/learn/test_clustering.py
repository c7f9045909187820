import numpy as np
import pytest
from common.shapes import sphere
from sklearn.datasets import load_digits, make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from speechmani import SpeechmaniError, SpeechmaniWarning
from speechmani.base import use_workers
from speechmani.learn import SpectralClusterer


@pytest.mark.filterwarnings("ignore:The graph falls into")
@parametrize_with_checks([SpectralClusterer(n_clusters=3)])
def test_scikit_learns_conventions(estimator, check):
    check(estimator)


def test_moons_are_found_and_new_points_placed():
    points, moon = make_moons(1200, noise=0.06, random_state=0)
    clusterer = SpectralClusterer(random_state=0).fit(points[:1000])
    assert clusterer.n_clusters_ == 2
    assert (
        adjusted_rand_score(moon, np.r_[clusterer.labels_, clusterer.predict(points[1000:])]) == 1
    )


def test_touching_blobs_are_counted_from_the_spectrum():
    points, blob = make_blobs(1500, 10, centers=8, cluster_std=3, random_state=1)
    clusterer = SpectralClusterer(random_state=0).fit(points)
    assert clusterer.n_components_ < clusterer.n_clusters_ == 8
    assert adjusted_rand_score(blob, clusterer.labels_) > 0.98
    assert 10 <= SpectralClusterer((10, 12), random_state=0).fit(points).n_clusters_ <= 12


def test_a_small_cluster_is_not_given_up_to_halve_a_large_one():
    rng = np.random.default_rng(0)
    points = np.vstack([sphere(2000, rng), 0.1 * sphere(30, rng) + 5])
    labels = SpectralClusterer(2, random_state=0).fit_predict(points)
    assert labels.tolist() == [0] * 2000 + [1] * 30


def test_stray_points_take_no_cluster():
    points, blob = make_blobs(600, 10, centers=3, cluster_std=3, random_state=0)
    strays = 1e5 * np.random.default_rng(0).normal(size=(5, 10))
    labels = SpectralClusterer(3, random_state=0).fit_predict(np.vstack([points, strays]))
    assert adjusted_rand_score(blob, labels[:600]) > 0.95


def test_a_long_curve_is_cut_in_the_middle():
    labels = SpectralClusterer(2, random_state=0).fit_predict(np.c_[np.arange(5000.0)])
    assert np.flatnonzero(np.diff(labels)) == pytest.approx([2500], abs=100)


def test_digits_and_their_memberships():
    points, digit = load_digits(return_X_y=True)
    clusterer = SpectralClusterer(10, random_state=0).fit(points)
    assert normalized_mutual_info_score(digit, clusterer.labels_) > 0.85
    assert np.array_equal(clusterer.predict(points), clusterer.labels_)
    assert (np.diff(np.bincount(clusterer.labels_)) <= 0).all()

    shares = clusterer.memberships(points)
    commonest = np.array([np.bincount(digit[clusterer.labels_ == c]).argmax() for c in range(10)])
    is_right, best = commonest[clusterer.labels_] == digit, shares.max(axis=1)
    assert np.allclose(shares.sum(axis=1), 1)
    assert best[is_right].mean() > best[~is_right].mean()


def test_rows_beyond_the_sample_are_predicted_alike_on_any_workers():
    points, blob = make_blobs(20_000, 3, centers=4, random_state=0, cluster_std=0.3)
    clusterer = SpectralClusterer(4, max_samples=500, random_state=0)
    alone = clusterer.fit_predict(points)
    with use_workers(2):
        assert np.array_equal(clusterer.fit_predict(points), alone)
    assert adjusted_rand_score(blob, alone) == 1


def test_with_more_components_than_clusters_near_ones_share():
    points, blob = make_blobs(
        400, centers=[[0], [5], [100], [105]], cluster_std=0.1, random_state=0
    )
    with pytest.warns(SpeechmaniWarning, match="falls into 4 pieces"):
        labels = SpectralClusterer(2, random_state=0).fit_predict(points)
    assert adjusted_rand_score(blob // 2, labels) == 1


def test_repeats_change_nothing():
    points, _ = make_moons(300, noise=0.1, random_state=0)
    labels = SpectralClusterer(3, random_state=0).fit_predict(points)
    repeated = SpectralClusterer(3, random_state=0).fit_predict(
        np.vstack([points, *[points[0]] * 500])
    )
    assert np.array_equal(repeated, np.r_[labels, [labels[0]] * 500])


@pytest.mark.parametrize(
    ("values", "count", "expected"),
    [
        ([7], 1, [0]),
        ([0, 9], 2, [0, 1]),
        ([0, 1, 9], 3, [0, 1, 2]),
        ([0, 1, 8, 9], 2, [0, 0, 1, 1]),
        ([0, 1, 2, 20, 21, 22], None, [0, 0, 0, 1, 1, 1]),
        ([0, 1, 2, 3, 4, 50, 51, 52, 53, 90, 91, 92, 93], None, [0] * 5 + [1] * 4 + [2] * 4),
        ([0] * 20 + [1] * 20, None, [0] * 20 + [1] * 20),
    ],
)
def test_tiny_inputs(values, count, expected):
    labels = SpectralClusterer(count, random_state=0).fit_predict(np.c_[values])
    assert adjusted_rand_score(expected, labels) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_clusters": 3}, r"the 30 sample\(s\) hold 2"),
        ({"n_clusters": 0}, "from 1 to 500"),
        ({"n_clusters": 2.5}, "whole number"),
        ({"n_clusters": (5, 2)}, "rising pair"),
        ({"n_neighbors": 0}, "n_neighbors is 0"),
    ],
)
def test_impossible_requests_are_explained(options, message):
    with pytest.raises(SpeechmaniError, match=message):
        SpectralClusterer(**options).fit(np.c_[np.arange(30) % 2])
