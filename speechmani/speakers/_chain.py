"""A Markov chain over the speakers, which smooths what a classifier says of each step."""

import numpy as np

from speechmani.base import compiled

UNMARKED = -1

_STRAY = 0.01
"""The chance that a step sounds like someone else, which limits what one step can prove."""


def smoothed(likelihoods: np.ndarray, changes: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """Each step's chances of being each speaker's. The `marks` are the speakers that are known.

    The rows of `likelihoods` sum to 1, and `changes` are the chances of a change after each step.
    """
    is_own = marks[:, None] == np.arange(likelihoods.shape[1])
    evidence = np.where((marks == UNMARKED)[:, None], likelihoods + _STRAY, is_own)
    return _forward_backward(evidence.astype(np.float64), changes.astype(np.float64))


@compiled
def _forward_backward(evidence: np.ndarray, changes: np.ndarray) -> np.ndarray:
    """The posteriors of a chain that, when it changes, goes to any other speaker alike."""
    count, speakers = evidence.shape
    chances, onward = np.empty((count, speakers)), np.ones(speakers)
    others = max(speakers - 1, 1)
    for t in range(count):
        chances[t] = evidence[t]
        if t:
            last, change = chances[t - 1], changes[t - 1]
            chances[t] *= last * (1 - change) + (1 - last) * change / others
        chances[t] /= chances[t].sum()
    for t in range(count - 2, -1, -1):
        onward *= evidence[t + 1]
        onward /= onward.sum()
        onward = onward * (1 - changes[t]) + (1 - onward) * changes[t] / others
        chances[t] *= onward
        chances[t] /= chances[t].sum()
    return chances
