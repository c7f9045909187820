"""The editor's estimate of the errors that remain, set against the truth during a replay."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple, Self

import numpy as np

from speechmani import Segment
from speechmani.editor import Outcome, doubt_of, errors_in, estimated_error

FEWEST_FOR_ESTIMATE, FEWEST_FOR_ADVICE = 30, 200
"""The editor shows an estimate from the first, and calls it rough until the second."""


class Estimate(NamedTuple):
    """The error rate of the unchecked guesses, after this many have been `reviewed`."""

    reviewed: int
    estimated: float
    true: float

    @classmethod
    def of(
        cls, found: Sequence[Outcome], checked: int, left: Sequence[Segment], errors: float
    ) -> Self:
        estimated = estimated_error(found, checked, fmean(map(doubt_of, left)))
        return cls(len(found), estimated, errors / len(left))


def outcomes(
    guesses: Sequence[Segment], truth: Sequence[str], left: Sequence[Segment]
) -> list[Outcome]:
    mean, errors = fmean(map(doubt_of, left)), errors_in(guesses, truth)
    return [Outcome(doubt_of(guess), mean, n) for guess, n in zip(guesses, errors, strict=True)]


def estimates_row(name: str, estimates: Sequence[Estimate]) -> dict[str, object]:
    reviewed, estimated, true = np.array(estimates).T * [[1], [100], [100]]
    distances = np.abs(estimated - true)
    later = distances[reviewed >= FEWEST_FOR_ADVICE]
    return {
        "corpus": name,
        "estimates": len(distances),
        "first (truth)": f"{estimated[0]:.1f} ({true[0]:.1f})",
        "last (truth)": f"{estimated[-1]:.1f} ({true[-1]:.1f})",
        "mean distance": f"{distances.mean():.1f}",
        "within 5 points": f"{np.mean(distances <= 5):.0%}",
        "largest": f"{distances.max():.1f}",
        f"largest from {FEWEST_FOR_ADVICE} checks on": f"{later.max():.1f}" if len(later) else "",
    }
