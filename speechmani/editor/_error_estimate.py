"""Estimating how many of the unchecked guesses are wrong, from those that were checked."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein

from speechmani.base import Segment

MOST_REVIEWS = 600
_USUAL_DOUBT = 0.2
_UNSUSPECTED, _LEARNING_EXPONENT, _PRIOR_LABELS = 0.2, 0.3, 100
"""The share of errors that have nothing to do with doubt, and how errors fall as labels are added.

They were chosen on ARCTIC, on speakers of VTR, and on two word lists.
"""
_STANDARD_ERRORS = 2.5


@dataclass(frozen=True)
class Outcome:
    """A guess's `errors`: 1 if it was wrong, and 1 for each item missed there.

    `mean_doubt` is that of all the unchecked guesses, at the time when this one had its `doubt`.
    """

    doubt: float
    mean_doubt: float
    errors: int


def doubt_of(guess: Segment) -> float:
    return _USUAL_DOUBT if guess.confidence is None else 1 - guess.confidence


def errors_in(guesses: Sequence[Segment], truth: Sequence[str]) -> list[int]:
    """Labels are compared in order, so a moved boundary is no error.

    >>> errors_in([Segment(0, 1, "k"), Segment(1, 2, "a")], ["g", "a"])
    [1, 0]
    """
    errors = [0] * len(guesses)
    for step in Levenshtein.editops([guess.label for guess in guesses], truth) if guesses else ():
        errors[min(step.src_pos, len(guesses) - 1)] += 1
    return errors


def estimated_error(found: Sequence[Outcome], checked: int, mean_doubt: float) -> float:
    """The error rate of the unchecked guesses, from their `mean_doubt` and the latest outcomes.

    The checked guesses were worse than the rest, since they were the more doubtful and the model
    has learned since. So each counts as that many of the present guesses. Only its doubt beside the
    others' is used, because a new calibration can halve them all at once. `checked` counts all
    the labels that the model has by now.
    """
    if not (found := found[-MOST_REVIEWS:]):
        return mean_doubt
    doubts, means, errors = np.array([(o.doubt, o.mean_doubt, o.errors) for o in found]).T
    labels = _PRIOR_LABELS + max(checked, len(found))
    learned = (labels / (labels - np.arange(len(found), 0, -1))) ** _LEARNING_EXPONENT
    worth = learned @ (_UNSUSPECTED + (1 - _UNSUSPECTED) * (doubts + 1e-3) / (means + 1e-3))
    # A few checks say little, so the model's doubt stands in for those that are still missing.
    # A refit on a few labels makes it too sure, so it is held to its highest so far.
    expected, missing = max(mean_doubt, (means / learned).max()), MOST_REVIEWS - len(found)
    estimate = (errors.sum() + missing * expected) / (worth + missing)
    # It may not contradict the checks, though. The root of a count has a standard error of a half.
    roots = np.sqrt(errors.sum() + 3 / 8) + np.array([-0.5, 0.5]) * _STANDARD_ERRORS
    return min(float(np.clip(estimate, *(roots.clip(0) ** 2 / worth))), 1.0)
