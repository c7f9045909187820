import numpy as np
import pytest

from speechmani import SpeechmaniError, SpeechmaniWarning
from speechmani.learn import (
    IntrinsicSpectralAnalysis,
    LapRLSClassifier,
    LapRLSRegressor,
    LapSVMClassifier,
)


def blobs(*centres):
    noise = np.random.default_rng(0).normal(0, 0.3, (len(centres), 40, 2))
    return (np.array(centres)[:, None] + noise).reshape(-1, 2)


def test_far_points_and_islands_without_a_label_get_no_certainty():
    labels = np.full(120, -1)
    labels[:5], labels[40:45] = 0, 1
    with pytest.warns(SpeechmaniWarning, match="no label"):
        model = LapRLSClassifier(n_neighbors=6).fit(blobs((0, 0), (4, 0), (9, 0)), labels)
    near, island, far = model.predict_proba([(0, 0), (9, 0), (-500, 300)]).max(axis=1)
    assert near > 0.85
    assert island < 0.65
    assert far < 0.51


def test_nan_that_became_text_is_no_class():
    labels = np.array(["a", np.nan, np.nan, "a"] * 10 + ["b", np.nan] * 20)
    model = LapRLSClassifier().fit(blobs((0, 0), (4, 0)), labels)
    assert model.classes_.tolist() == ["a", "b"]


def test_predicting_one_class_everywhere_gets_a_warning():
    model = LapRLSClassifier(gamma_ambient=1e4, gamma_intrinsic=0, kernel_width=1.0)
    with pytest.warns(SpeechmaniWarning, match="Every point is predicted to be 0"):
        model.fit(blobs((0, 0), (1, 0)), [0] * 70 + [1] * 10)


@pytest.mark.parametrize(
    "estimator", [LapRLSClassifier, LapSVMClassifier, LapRLSRegressor, IntrinsicSpectralAnalysis]
)
@pytest.mark.parametrize("kernel", ["gaussian", "matern"])
def test_a_kernel_that_reaches_no_neighbour_is_refused(estimator, kernel):
    with pytest.raises(SpeechmaniError, match=r"kernel_width is 0.001, .* are 0.0\d+ apart"):
        estimator(kernel=kernel, kernel_width=1e-3).fit(blobs((0, 0), (4, 0)), [0] * 40 + [1] * 40)
