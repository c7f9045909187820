"""Targets in which some rows are unlabelled."""

import math
from collections.abc import Iterator
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import BaseCrossValidator, KFold, StratifiedKFold
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import type_of_target

from speechmani.base import SpeechmaniError
from speechmani.learn._parameters import require_number


def known_classes(y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The labelled rows' numbers and their labels. −1, None and NaN mark a row as unlabelled."""
    if isinstance(y, list | tuple) and any(isinstance(label, str) for label in y):
        y = np.array(y, dtype=object)  # or NumPy would spell NaN out
    labels = column_or_1d(y, warn=True)
    if labels.dtype.kind in "iufb":
        numbers = np.flatnonzero((labels != -1) & ~np.isnan(labels))
        return numbers, labels[numbers]
    numbers = np.flatnonzero([not _is_blank(label) for label in labels])
    known = labels[numbers]
    words = [isinstance(label, str) for label in known]
    if any(words) and not all(words):
        raise SpeechmaniError("y mixes strings and numbers as labels. Use one kind throughout.")
    return numbers, known if any(words) else np.array(known.tolist())


def known_values(y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The labelled rows' numbers and their targets. NaN marks a row as unlabelled."""
    try:
        values = np.asarray(y).astype(np.float64)
    except (TypeError, ValueError) as error:
        raise SpeechmaniError(
            "y must hold numbers, with NaN for an unlabelled row. For classes, use a classifier."
        ) from error
    if values.ndim not in (1, 2) or not values.size:
        raise SpeechmaniError(f"y has shape {values.shape}. Give a number, or a row, for each row.")
    blank = np.isnan(values).reshape(len(values), -1)
    if len(bad := np.flatnonzero(blank.any(axis=1) != blank.all(axis=1))):
        raise SpeechmaniError(f"Row {bad[0]} of y is partly NaN. Give all its targets, or none.")
    if np.isinf(values).any():
        raise SpeechmaniError("y holds infinity. Mark an unlabelled row with NaN.")
    numbers = np.flatnonzero(~blank[:, 0])
    return numbers, values[numbers]


def require_target(y: Any, count: int) -> None:
    if y is None:
        raise SpeechmaniError("This estimator requires y to be passed, but the target y is None.")
    if (size := _length(y)) != count:
        raise SpeechmaniError(
            f"X has {count} rows and y has {size}. Give y an entry for every row, unlabelled "
            "ones too: −1 or None for a classifier, NaN for a regressor."
        )


def known_weights(sample_weight: ArrayLike | None, count: int, numbers: np.ndarray) -> np.ndarray:
    """The weights of the labelled rows `numbers`, from a weight for each of `count` rows."""
    if not len(numbers):
        raise SpeechmaniError(
            "y has no labelled row: every entry is −1, None or NaN, which mean unlabelled. "
            "Label some rows."
        )
    if sample_weight is None:
        return np.ones(len(numbers))
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.shape not in ((), (count,)):
        raise SpeechmaniError(
            f"sample_weight has shape {weights.shape}. Give a weight for each of the {count} rows."
        )
    return usable_weights("sample_weight", np.broadcast_to(weights, count)[numbers])


def usable_weights(name: str, weights: np.ndarray) -> np.ndarray:
    if not (np.isfinite(weights).all() and (weights >= 0).all()):
        raise SpeechmaniError(f"{name} has a negative, NaN or infinite weight. Mend it.")
    if not weights.any():
        raise SpeechmaniError(f"{name} leaves every label a weight of zero. Give some a weight.")
    return weights


class SemiSupervisedKFold(BaseCrossValidator):
    """Folds that test on labelled rows only, and keep every unlabelled row in training.

    A row is unlabelled where y is −1, None or NaN, and each fold gets its share of each class. A
    target of floats that has a NaN or a fraction is a regressor's: there only NaN is unlabelled.

    >>> y = ["a", "a", None, "b", "b", None]
    >>> for train, test in SemiSupervisedKFold(2).split(np.zeros((6, 1)), y):
    ...     print(train, test)
    [1 2 4 5] [0 3]
    [0 2 3 5] [1 4]
    """

    def __init__(
        self,
        n_splits: int = 5,
        *,
        shuffle: bool = False,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_splits = n_splits
        self.shuffle = shuffle
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def _iter_test_indices(
        self, X: Any = None, y: Any = None, groups: Any = None
    ) -> Iterator[np.ndarray]:
        require_number("n_splits", self.n_splits, whole=True)
        require_target(y, _length(X))
        array = np.asarray(y)
        is_regression = array.dtype.kind == "f" and (array != np.round(array)).any()
        numbers, known = known_values(y) if is_regression else known_classes(y)
        if not 2 <= self.n_splits <= len(numbers):
            raise SpeechmaniError(
                f"n_splits is {self.n_splits}, and {len(numbers)} rows are labelled. "
                "Ask for at least 2 folds, and no more than there are labels."
            )
        has_classes = type_of_target(known) in ("binary", "multiclass")
        is_stratified = has_classes and np.unique_counts(known).counts.max() >= self.n_splits
        folds = StratifiedKFold if is_stratified else KFold
        splitter = folds(self.n_splits, shuffle=self.shuffle, random_state=self.random_state)
        for _, test in splitter.split(numbers, known):
            yield numbers[test]


def _is_blank(label: Any) -> bool:
    if isinstance(label, str):
        return label in ("-1", "-1.0", "nan", "<NA>")  # what NumPy and pandas make of them as text
    if isinstance(label, Real):
        return label == -1 or math.isnan(label)
    return label is None or str(label) == "<NA>"  # pandas' missing value


def _length(rows: Any) -> int:
    shape = rows.shape if hasattr(rows, "shape") else np.asarray(rows, dtype=object).shape
    return shape[0] if shape else 1
