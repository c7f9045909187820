"""Naming the recordings, or the corpus, whose speech does not fit a model's phones."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from speechmani.base import Segment
from speechmani.corpus import Problem, Recording, is_silence, some
from speechmani.phones.prior._scores import PriorScores

CORPUS = "The corpus"
LIMIT = 0.5
"""The right inventory of each development language had a lower mean misfit, and half of it more."""
STANDARD_ERRORS = 3.0
"""A phone's misfit has a standard deviation of about 1, and a short word proves little."""


class Fits(NamedTuple):
    """For some decoded segments: each one's recording and class, and the prior's `Fit` of it."""

    recordings: np.ndarray
    classes: np.ndarray
    misfit: np.ndarray
    rivals: np.ndarray


def misfits(
    name: str,
    recordings: Sequence[Recording],
    tiers: Sequence[Sequence[Segment]],
    fits: Sequence[Fits],
    prior: PriorScores | None,
) -> tuple[Problem, ...]:
    """`name` is what to call the recordings together."""
    silent = [
        recording.name
        for recording, tier in zip(recordings, tiers, strict=True)
        if tier and all(is_silence(s.label) and s.confidence is not None for s in tier)
    ]
    message = "no speech was heard, so there are no phones. Listen, and check the channel."
    found = [Problem(some(silent, 10), message, "warning")] if silent else []
    if prior and fits:
        joined = Fits(*map(np.concatenate, zip(*fits, strict=True)))
        found += _foreign(name, recordings, joined, prior)
    return tuple(found)


def _foreign(
    together: str, recordings: Sequence[Recording], fits: Fits, prior: PriorScores
) -> list[Problem]:
    numbers, _, misfit, rivals = (each[~prior.is_silence[fits.classes]] for each in fits)

    def is_bad(total: np.ndarray, count: np.ndarray | int) -> np.ndarray:
        return total > count * (LIMIT + prior.labels_misfit) + STANDARD_ERRORS * np.sqrt(count)

    def problem(name: str, own: np.ndarray, remedy: str) -> Problem:
        heard = Counter(rivals[own & (misfit > LIMIT)].tolist()).most_common(6)
        listed = " ".join(prior.rival_sounds[rival] for rival, _ in heard)
        message = (
            f"its speech does not fit these phones. Others are often heard, such as [{listed}]."
        )
        return Problem(name, f"{message} {remedy}", "warning")

    if len(set(numbers.tolist())) > 1 and is_bad(misfit.sum(), len(misfit)):
        remedy = (
            "Check that the inventory, or the model, is of this language and has all its phones."
        )
        return [problem(together, numbers >= 0, remedy)]
    remedy = "Check that it is in the language of the inventory or the model."
    bad = np.flatnonzero(is_bad(np.bincount(numbers, misfit), np.bincount(numbers)))
    return [problem(recordings[number].name, numbers == number, remedy) for number in bad.tolist()]
