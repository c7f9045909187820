"""The estimators as scikit-learn and its users meet them."""

from contextlib import nullcontext

import numpy as np
import pytest
from sklearn.datasets import make_blobs, make_moons
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from speechmani import SpeechmaniError, SpeechmaniWarning
from speechmani.learn import (
    IntrinsicSpectralAnalysis,
    LaplacianEigenmaps,
    LapRLSClassifier,
    LapRLSRegressor,
    LapSVMClassifier,
    SemiSupervisedKFold,
)

X, TRUTH = make_moons(120, noise=0.04, random_state=0)
FEW = np.where(np.arange(120) < 12, TRUTH, -1)
both = pytest.mark.parametrize("learner", [LapRLSClassifier, LapSVMClassifier])

EXCEPTIONS = {
    "check_classifiers_classes": "It uses −1 as a class, and here −1 marks an unlabelled row.",
    "check_sample_weight_equivalence_on_dense_data": (
        "A weight scales a label's loss. Repeating or removing the row also changes the graph."
    ),
}


# A given width and graph leave a small search, which keeps some 250 checks quick.
@parametrize_with_checks(
    [
        LapRLSClassifier(kernel_width=2.0, power=2, n_neighbors=10),
        LapSVMClassifier(kernel_width=2.0, power=2, n_neighbors=5),
        LapRLSRegressor(kernel_width=3.0, power=2, n_neighbors=5),
        IntrinsicSpectralAnalysis(2),
        LaplacianEigenmaps(),
    ],
    expected_failed_checks=lambda estimator: EXCEPTIONS,
)
@pytest.mark.filterwarnings("ignore::speechmani.SpeechmaniWarning")
def test_scikit_learns_checks(estimator, check):
    check(estimator)


NAMES = np.array(["ʃ", "s"])[TRUTH[:12]].tolist()


@pytest.mark.parametrize(
    "labels",
    [
        NAMES + [None] * 108,
        NAMES + [-1] * 108,
        NAMES + [np.nan] * 108,
        np.array(NAMES + [-1] * 108),
        np.array(NAMES + [None] * 108),
    ],
    ids=range(5),
)
def test_every_way_to_leave_a_string_label_out(labels):
    model = LapRLSClassifier(random_state=0).fit(X, labels)
    assert model.classes_.tolist() == ["s", "ʃ"]
    assert model.predict(X).tolist() == np.array(["ʃ", "s"])[TRUTH].tolist()
    assert model.score(X, labels) == 1


@pytest.mark.parametrize("blank", [None, np.nan])
def test_every_way_to_leave_a_number_out(blank):
    model = LapRLSClassifier(random_state=0).fit(X, [*TRUTH[:12], *[blank] * 108])
    assert model.score(X, TRUTH) == 1


def test_score_counts_only_labelled_rows():
    model = LapRLSClassifier(random_state=0).fit(X, FEW)
    assert model.score(X[:5], [TRUTH[0], 1 - TRUTH[1], -1, -1, -1]) == 0.5
    heights = np.where(FEW < 0, np.nan, X[:, 1])
    regressor = LapRLSRegressor(random_state=0).fit(X, heights)
    assert regressor.score(X, heights) == pytest.approx(regressor.score(X[:12], heights[:12]))


@both
def test_class_weights_move_the_boundary(learner):
    points, labels = make_blobs([90, 10], 2, centers=[[0, 0], [1.5, 0]], random_state=0)
    settings = {"gamma_ambient": 0.01, "gamma_intrinsic": 0, "kernel_width": 2.0}
    plain, balanced = (
        learner(**settings, class_weight=weight)
        .fit(points, labels)
        .score(points[labels == 1], [1] * 10)
        for weight in (None, "balanced")
    )
    assert balanced > plain + 0.3


def test_a_label_of_no_weight_is_no_label():
    wrong, weights = np.where(FEW < 0, 1 - TRUTH, FEW), 1.0 * (FEW >= 0)
    weighted = LapRLSClassifier(random_state=0).fit(X, wrong, sample_weight=weights)
    plain = LapRLSClassifier(random_state=0).fit(X, FEW)
    np.testing.assert_allclose(weighted.predict_proba(X), plain.predict_proba(X))


@both
def test_grid_search_over_a_pipeline_finds_that_the_graph_helps(learner):
    labels = np.full(120, -1)
    for moon in 0, 1:
        labels[np.flatnonzero(moon == TRUTH)[:2]] = moon
    model = learner(kernel_width=0.3, gamma_ambient=1e-7, n_neighbors=5, power=1)
    name = f"{learner.__name__.lower()}__gamma_intrinsic"
    pipeline = make_pipeline(StandardScaler(), model)
    search = GridSearchCV(pipeline, {name: [0, 1]}, cv=SemiSupervisedKFold(2)).fit(X, labels)
    assert search.best_params_ == {name: 1}
    assert search.score(X, TRUTH) > 0.95


@pytest.mark.parametrize(
    "labels", [FEW, np.where(FEW < 0, np.nan, np.r_[-1, X[1:, 0]])], ids=range(2)
)
def test_folds_test_each_label_once_and_train_on_all_the_rest(labels):
    folds = list(SemiSupervisedKFold(3, shuffle=True, random_state=0).split(X, labels))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(12))
    assert all(sorted([*train, *test]) == list(range(120)) for train, test in folds)


def with_nan():
    points = X.copy()
    points[7, 1] = np.nan
    return points


@pytest.mark.parametrize(
    ("settings", "points", "labels", "message"),
    [
        ({}, with_nan(), FEW, "Row 7.*NaN"),
        ({}, X, np.full(120, -1), "no labelled row"),
        ({}, X, [None] * 120, "no labelled row"),
        ({}, X, 2 * TRUTH - 1, "−1 marks an unlabelled row"),
        ({}, X, np.minimum(FEW, 0), "only one class, 0"),
        ({}, X, FEW[:12], "X has 120 rows and y has 12"),
        ({}, X, ["a", 1] * 60, "mixes strings and numbers"),
        ({"kernel": "rbf"}, X, FEW, "kernel is 'rbf'.*'gaussian'"),
        ({"kernel": lambda a, b: a}, X, FEW, "must give a finite matrix"),
        ({"kernel": lambda a, b: np.tanh(a @ b.T - 1)}, X, FEW, "not symmetric and positive"),
        ({"kernel": "polynomial", "degree": 90}, 1e3 * X, FEW, "overflows"),
        ({"kernel_width": 0}, X, FEW, "kernel_width is 0"),
        ({"gamma_ambient": np.nan}, X, FEW, "gamma_ambient is nan"),
        ({"gamma_intrinsic": -1}, X, FEW, "gamma_intrinsic is -1"),
        ({"power": 1.5}, X, FEW, "power is 1.5.*whole"),
        ({"power": 300, "laplacian": "plain", "weights": "binary"}, X, FEW, "overflows"),
        ({"penalty": "cubic"}, X, FEW, "penalty is 'cubic'"),
        ({"penalty": -np.eye(120)}, X, FEW, "positive semi-definite"),
        ({"penalty": "heat", "heat_time": 500}, X, FEW, "keep it under 35"),
        ({"graph": np.eye(5)}, X, FEW, r"graph has shape \(5, 5\)"),
        ({"graph": -np.ones((120, 120))}, X, FEW, "negative"),
        ({"class_weight": {"0": 2}}, X, FEW, "class_weight names '0'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_bad_input_is_explained(settings, points, labels, message):
    with pytest.raises(SpeechmaniError, match=message):
        LapRLSClassifier(**settings).fit(points, labels)


def test_a_regressor_warns_of_a_classifiers_blanks():
    with pytest.raises(SpeechmaniError, match="Mark unlabelled rows by NaN"):
        LapRLSRegressor(gamma_intrinsic=0).fit(X, FEW)


def and_unlabelled(extra):
    return np.vstack([X, extra]), np.r_[FEW, np.full(len(extra), -1)]


@both
@pytest.mark.parametrize(
    ("settings", "points", "labels", "warning"),
    [
        ({}, *and_unlabelled(np.repeat(X[:3], 30, axis=0)), None),
        ({}, np.c_[X, np.full(120, 7.0)], FEW, None),
        ({}, 1e-20 * X, FEW, None),
        ({}, X + 1e8, FEW, None),
        ({}, np.vstack([X, [[0.5, 2]]]), np.r_[FEW, 2], None),
        ({"radius": 0.35}, *and_unlabelled([[0, 3]]), r"1 of 121 .*\(1 being isolated"),
        ({}, *and_unlabelled(X[:20] / 10 + [0, 3]), "20 of 140 points.*no label"),
        ({"n_neighbors": 500}, X, TRUTH, "only 120 points"),
    ],
    ids=["copies", "constant", "tiny", "offset", "singleton", "isolated", "component", "few"],
)
@pytest.mark.filterwarnings("error")
def test_awkward_data_still_parts_the_moons(learner, settings, points, labels, warning):
    with pytest.warns(SpeechmaniWarning, match=warning) if warning else nullcontext():
        model = learner(**settings, random_state=0).fit(points, labels)
    assert model.score(points[:120], TRUTH) > 0.95
    np.testing.assert_allclose(model.predict_proba(points).sum(axis=1), 1)


@both
@pytest.mark.filterwarnings("error")
def test_two_points_are_enough(learner):
    model = learner().fit([[0.0], [1.0]], ["a", "b"])
    assert model.predict([[0.2], [0.8]]).tolist() == ["a", "b"]


@both
@pytest.mark.parametrize("kernel", ["gaussian", "linear"])
def test_identical_rows_give_the_commonest_class(learner, kernel):
    with pytest.warns(SpeechmaniWarning, match="Every row of X is the same"):
        model = learner(kernel=kernel).fit(np.zeros((8, 3)), [0, 1, 1, 1, -1, -1, -1, -1])
    assert model.predict(np.zeros((1, 3))) == [1]
    assert np.isfinite(model.predict_proba(np.ones((1, 3)))).all()


@both
@pytest.mark.parametrize("graph_on", ["all", "landmarks"])
@pytest.mark.parametrize("count", [1, 2, 119])
@pytest.mark.filterwarnings("ignore::speechmani.SpeechmaniWarning")
def test_any_number_of_landmarks_among_copies_gives_finite_scores(learner, graph_on, count):
    model = learner(n_landmarks=count, graph_on=graph_on, kernel_width=1.0, random_state=0)
    assert np.isfinite(model.fit(X.round(), FEW).predict_proba(X)).all()
