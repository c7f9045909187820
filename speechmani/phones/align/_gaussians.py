"""What each state of each phone sounds like in this corpus: Gaussians with one covariance."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from speechmani.phones.boundaries._sound_classes import ANY_CLASS
from speechmani.phones.decode._states import STATES

SHRINKAGE_FRAMES = 20.0
"""A mean is pulled towards that of its parent as if by this many frames."""
_USUAL_VARIANCE = 0.2
_TAILS = 30
"""The degrees of freedom of Student's distribution, which forgives an odd frame."""


@dataclass(frozen=True, eq=False)
class StateStatistics:
    """The frames that each state has been given: their count, their sum and their scatter."""

    counts: np.ndarray
    sums: np.ndarray
    scatter: np.ndarray

    @classmethod
    def of(cls, frames: np.ndarray, shares: np.ndarray) -> Self:
        """`shares` is ``(frames, states)``: how much of each frame goes to each state."""
        scatter = (frames.T * shares.sum(axis=1)) @ frames
        return cls(*(each.astype(float) for each in (shares.sum(0), shares.T @ frames, scatter)))

    def __add__(self, other: "StateStatistics") -> "StateStatistics":
        return StateStatistics(
            self.counts + other.counts, self.sums + other.sums, self.scatter + other.scatter
        )

    def __sub__(self, other: "StateStatistics") -> "StateStatistics":
        return StateStatistics(
            self.counts - other.counts, self.sums - other.sums, self.scatter - other.scatter
        )


@dataclass(frozen=True, eq=False)
class Gaussians:
    """Each state's mean, and the matrix that whitens the covariance that all states share."""

    means: np.ndarray
    whitening: np.ndarray

    @classmethod
    def fit(cls, statistics: StateStatistics, classes: np.ndarray) -> Self:
        """A state's mean leans on its phone's, and that on its class's, so one token is enough."""
        counts = statistics.counts.reshape(-1, STATES, 1)
        sums = statistics.sums.reshape(*counts.shape[:2], -1)

        def shrunk(totals: np.ndarray, weights: np.ndarray) -> np.ndarray:
            return totals / (weights + SHRINKAGE_FRAMES)

        groups = (STATES * classes + np.arange(STATES)).ravel()
        members = np.eye(STATES * (ANY_CLASS + 1))[groups].T
        means = shrunk(members @ statistics.sums, members @ statistics.counts[:, None])[groups]
        means = means.reshape(sums.shape)
        means += shrunk((sums - counts * means).sum(axis=1), counts.sum(axis=1))[:, None]
        means += shrunk(sums - counts * means, counts)
        means = means.reshape(statistics.sums.shape)

        cross = means.T @ statistics.sums
        scatter = statistics.scatter - cross - cross.T + (means.T * statistics.counts) @ means
        width = len(scatter)
        covariance = (scatter + _USUAL_VARIANCE * width * np.eye(width)) / (
            statistics.counts.sum() + width
        )
        whitening = np.linalg.inv(np.linalg.cholesky(covariance)).T
        return cls((means @ whitening).astype(np.float32), whitening.astype(np.float32))

    def log_likelihoods(self, frames: np.ndarray) -> np.ndarray:
        """``(frames, states)``, up to a constant for each frame."""
        white = frames @ self.whitening
        squared = (
            (white**2).sum(1, keepdims=True) - 2 * white @ self.means.T + (self.means**2).sum(1)
        )
        return -0.5 * (_TAILS + white.shape[1]) * np.log1p(squared / _TAILS)
