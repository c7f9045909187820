"""LapRLS and LapSVM as scikit-learn classifiers."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from speechmani.base import SpeechmaniError, warn
from speechmani.geometry import sample_rows
from speechmani.learn._basis import Expansion
from speechmani.learn._held_out import fit_sharpness, usual_lead
from speechmani.learn._hinge import solve_margins
from speechmani.learn._labels import (
    known_classes,
    known_weights,
    require_target,
    usable_weights,
)
from speechmani.learn._learner import Learner
from speechmani.learn._parameters import (
    checked_points,
    given,
    local_cores,
    require_choice,
    require_number,
    with_parameters,
)
from speechmani.learn._squared import Examples

_UNTESTED_LOG_ODDS = 2.5


@dataclass(kw_only=True, eq=False, repr=False)
class _Classifier(ClassifierMixin, Learner):
    class_weight: Mapping[Any, float] | Literal["balanced"] | None = None

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from all the rows of `X`. In `y`, −1, None or NaN marks an unlabelled row."""
        self._check_parameters()
        points = checked_points(self, X, fitting=True)
        examples = self._examples(len(points), y, sample_weight)
        with local_cores():
            search, best, basis = self._select(points, examples)
            if len(self.classes_) == 2:
                examples = replace(examples, targets=examples.targets[:, 1:])
            squared = self._fit_squared(points, basis, examples)
            function = self._refit(points, basis, examples) or squared

        probe = points[sample_rows(len(points), 1000, 0)]
        lead = usual_lead(_for_each_class(squared(probe)))
        log_odds = _UNTESTED_LOG_ODDS + math.log(len(self.classes_) - 1)
        if len(search.truth):
            log_odds = lead * fit_sharpness(best.held_out, search.truth > 0, search.shares)
        # Only the squared loss has held-out scores; another loss is made as sure, on average.
        self._sharpness = log_odds / usual_lead(_for_each_class(function(probe)))
        self._function = function
        if len(set(found := _for_each_class(function(probe)).argmax(axis=1))) == 1:
            warn(
                f"Every point is predicted to be {self.classes_.tolist()[found[0]]!r}. Label more "
                "rows of the other classes, set class_weight='balanced', or scale the features."
            )
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """f for each class against the rest; with two classes, one f, positive for the second."""
        values = self._values(X)
        return values[:, 0] if len(self.classes_) == 2 else values

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class with the highest f, for rows that were fitted or new ones."""
        best = _for_each_class(self._values(X)).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """softmax(s·f), with s fitted to the leave-one-out scores of the given labels.

        If no class has two labels, s is a guess, and the result only ranks rows by doubt. It
        tends to equal chances far from the fitted data, and on an island of the graph with no
        label.
        """
        chances = softmax(_for_each_class(self._values(X)) * self._sharpness, axis=1)
        belief = self._support(checked_points(self, X, fitting=False))
        return belief * chances + (1 - belief) / len(self.classes_)

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy on the labelled rows."""
        predicted = self.predict(X)
        require_target(y, len(predicted))
        numbers, labels = known_classes(y)
        weights = known_weights(sample_weight, len(predicted), numbers)
        return float(np.average(predicted[numbers] == labels, weights=weights))

    def _refit(self, points: np.ndarray, basis: Expansion, examples: Examples) -> Expansion | None:
        """The solution under the learner's own loss, if that is not the squared one."""
        return None

    def _examples(self, count: int, y: ArrayLike, sample_weight: ArrayLike | None) -> Examples:
        require_target(y, count)
        numbers, labels = known_classes(y)
        weights = known_weights(sample_weight, count, numbers)
        check_classification_targets(labels)
        classes, codes = np.unique(labels, return_inverse=True)
        weights = usable_weights("class_weight", weights * self._weigh(classes, codes, weights))
        if len(present := classes[np.unique(codes[weights > 0])].tolist()) < 2:
            hint = (
                " −1 marks an unlabelled row, so if your classes are −1 and +1, call them 0 and 1."
                if present == [1] and len(numbers) < count
                else ""
            )
            raise SpeechmaniError(
                f"The labels hold only one class, {present[0]!r}, and a classifier needs two. "
                f"Label rows of another class.{hint}"
            )
        self.classes_ = classes
        targets = np.where(codes[:, None] == np.arange(len(classes)), np.int8(1), np.int8(-1))
        return Examples(numbers, targets, weights)[weights > 0]

    def _weigh(self, classes: np.ndarray, codes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Each example's class weight."""
        if isinstance(self.class_weight, Mapping):
            unknown = set(self.class_weight) - set(classes.tolist())
            if unknown and not set(classes.tolist()) <= set(self.class_weight):
                raise SpeechmaniError(
                    f"class_weight names {unknown.pop()!r}, which is not among the classes, "
                    f"{classes.tolist()}. Check its keys."
                )
            return np.array([self.class_weight.get(name, 1.0) for name in classes], float)[codes]
        if self.class_weight is None:
            return np.ones(len(codes))
        require_choice("class_weight", self.class_weight, ["balanced"], ", a dict or None")
        totals = np.bincount(codes, weights)
        return 1 / np.where(totals > 0, totals, 1)[codes]


@with_parameters
@dataclass(kw_only=True, eq=False, repr=False)
class LapRLSClassifier(_Classifier):
    """Laplacian regularised least squares: classes learnt from a few labels and many rows without.

    With l labelled rows among n, and y = ±1 for each class against the rest, it minimises

        (1/l) Σ (f(xᵢ) + b − yᵢ)² + γ_A ‖f‖²_K + (γ_I/n) fᵀMf

    over functions f expanded on m landmarks. Whatever is left as ``"auto"`` is chosen from the
    rows and the given labels. Where the graph does not help, the choice is γ_I = 0, which is kernel
    ridge regression; ``print(model.selection_)`` says which it was.

    Fitting takes O(n^1.5 d + (m + l)m²) time and O(n(d + k) + m²) memory for d features and k
    neighbours. Predicting takes O(m(d + classes)) time a row.

    Parameters
    ----------
    {parameters}
    fit_intercept
        Whether to fit b, which is not penalised.
    class_weight
        ``"balanced"``, or a weight for each label. With weights, the loss is a weighted mean.

    Attributes
    ----------
    classes_
        The labels, sorted.
    kernel_width_, gamma_ambient_, gamma_intrinsic_
        The values used, whether given or chosen.
    selection_
        A `Selection`: all the settings used, and the held-out error with the graph and without.

    One label for each of two moons:

    >>> from sklearn.datasets import make_moons
    >>> X, truth = make_moons(200, noise=0.05, random_state=0)
    >>> y = np.full(200, -1)
    >>> y[:2] = truth[:2]
    >>> model = LapRLSClassifier(random_state=0).fit(X, y)
    >>> model.score(X, truth), model.selection_.uses_graph
    (1.0, True)
    """


@with_parameters
@dataclass(kw_only=True, eq=False, repr=False)
class LapSVMClassifier(_Classifier):
    """The Laplacian support vector machine: `LapRLSClassifier` with the hinge loss.

    For each class against the rest it minimises

        (1/l) Σ max(0, 1 − yᵢ(f(xᵢ) + b)) + γ_A ‖f‖²_K + (γ_I/n) fᵀMf

    With γ_I = 0 it is the SVM with C = 1/(2lγ_A). Automatic settings are chosen under the squared
    loss, whose leave-one-out error has a closed form. The cost is LapRLS's, plus O(lm) memory, and
    O(lm) time for each class and pass of dual coordinate descent. A small problem is solved to
    rounding error by an interior-point method instead.

    Parameters
    ----------
    {parameters}
    fit_intercept, class_weight
        As in `LapRLSClassifier`, whose attributes it has too.
    tol
        How far from optimal a margin may be left.
    max_iter
        The most passes over the labelled rows, after which it warns.

    >>> X = np.r_[np.linspace(0, 1, 20), np.linspace(1.5, 4, 50)][:, None]
    >>> y = ["near", *[None] * 68, "far"]
    >>> LapSVMClassifier(random_state=0).fit(X, y).predict([[0.9], [1.6]]).tolist()
    ['near', 'far']
    """

    tol: float = 1e-3
    max_iter: int = 1000

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require_number("tol", self.tol)
        require_number("max_iter", self.max_iter, whole=True)

    def _refit(self, points: np.ndarray, basis: Expansion, examples: Examples) -> Expansion:
        if given(self.gamma_ambient) is None and not given(self.gamma_intrinsic):
            # At f = 0 the hinge has half the squared loss's slope, so it needs half the penalty.
            self.selection_ = replace(
                self.selection_,
                gamma_ambient=self.gamma_ambient_ / 2,
                gamma_intrinsic=self.gamma_intrinsic_ / 2,
            )
        function, self.n_iter_ = solve_margins(
            points,
            basis,
            examples,
            self.gamma_ambient_,
            intercept=self.fit_intercept,
            tolerance=self.tol,
            max_passes=int(self.max_iter),
        )
        return function


def _for_each_class(values: np.ndarray) -> np.ndarray:
    return np.hstack([-values, values]) if values.shape[1] == 1 else values
