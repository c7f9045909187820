"""LapRLS as a scikit-learn regressor."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.metrics import r2_score

from speechmani.base import SpeechmaniError
from speechmani.learn._labels import (
    known_values,
    known_weights,
    require_target,
)
from speechmani.learn._learner import Learner
from speechmani.learn._parameters import (
    checked_points,
    local_cores,
    with_parameters,
)
from speechmani.learn._squared import Examples


@with_parameters
@dataclass(kw_only=True, eq=False, repr=False)
class LapRLSRegressor(MultiOutputMixin, RegressorMixin, Learner):
    """Laplacian regularised least squares for numeric targets, one or several.

    It minimises (1/l) Σ (f(xᵢ) + b − yᵢ)² + γ_A ‖f‖²_K + (γ_I/n) fᵀMf. With γ_I = 0 and no
    intercept it is kernel ridge regression with α = lγ_A. The cost and the attributes are
    those of `LapRLSClassifier`.

    Parameters
    ----------
    {parameters}
    fit_intercept
        Whether to fit b, which is not penalised.

    >>> X = np.linspace(0, 3, 100)[:, None]
    >>> y = np.full(100, np.nan)
    >>> y[::11] = np.sin(X[::11, 0])
    >>> LapRLSRegressor(random_state=0).fit(X, y).predict([[np.pi / 2]]).round(2)
    array([1.])
    """

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from all the rows of `X`. In `y`, NaN marks an unlabelled row."""
        self._check_parameters()
        points = checked_points(self, X, fitting=True)
        require_target(y, len(points))
        numbers, values = known_values(y)
        weights = known_weights(sample_weight, len(points), numbers)
        is_all_given = len(numbers) == len(points) > 10
        if is_all_given and (values == -1).mean() > 0.5 and (np.abs(values) != 1).any():
            raise SpeechmaniError(
                "Most of y is −1, which a regressor would take as a value. Mark unlabelled rows by "
                "NaN. If −1 really is their value, add a constant to y."
            )
        examples = Examples(numbers, values.reshape(len(values), -1), weights)[weights > 0]
        with local_cores():
            *_, basis = self._select(points, examples)
            self._function = self._fit_squared(points, basis, examples)
        self._target_shape = values.shape[1:]
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """f + b, for rows that were fitted or new ones."""
        return self._values(X).reshape(-1, *self._target_shape)

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R² on the labelled rows."""
        predicted = self.predict(X)
        require_target(y, len(predicted))
        numbers, values = known_values(y)
        weights = known_weights(sample_weight, len(predicted), numbers)
        return float(r2_score(values, predicted[numbers], sample_weight=weights))
