"""A space in which distance is mostly a matter of who talks, and little of what is said.

Within a second of speech the phones change and the speaker does not. So the features are whitened
by their covariance within such pieces, which takes no labels, and suits the room and the language.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import linalg, sparse
from scipy.ndimage import convolve1d

from speechmani.features import WhisperEncoder
from speechmani.speakers._speech import Speech, sums_by

_NEAR = 10
"""Steps that are this near share their words, so their likeness says nothing of the voice."""
_QUIET_SHARE = 0.4
_ENCODER_WEIGHT = 0.18
"""Whisper's 512 values would otherwise outweigh the few cepstra, which say more of the voice."""
_RIDGE = 0.2


@dataclass(frozen=True, eq=False)
class Points:
    """A vector for each row of the `speech`, and a weight that is near 1 in a loud vowel."""

    speech: Speech
    vectors: np.ndarray
    weights: np.ndarray

    @cached_property
    def weighted(self) -> np.ndarray:
        return self.weights[:, None] * self.vectors

    @cached_property
    def near_products(self) -> sparse.dia_array:
        """The inner products of the vectors that are near each other in time."""
        count = len(self.vectors)
        lags = range(min(_NEAR + 1, count))
        later = [np.vecdot(self.vectors[lag:], self.vectors[: count - lag]) for lag in lags]
        return sparse.diags_array([*later[:0:-1], *later], offsets=range(-lags[-1], len(lags)))

    @cached_property
    def residual(self) -> "Points":
        """What Whisper hears beyond the spectrum and the pitch, which effort and the room move.

        The whitening is triangular, so these last values have had the first ones regressed out.
        """
        return replace(self, vectors=self.vectors[:, -WhisperEncoder.width :])


def sums_near(rows: np.ndarray) -> np.ndarray:
    return convolve1d(rows, np.ones(2 * _NEAR + 1), axis=0, mode="constant")


@dataclass(frozen=True, eq=False)
class VoiceSpace:
    quiet: float
    mean: np.ndarray
    whitening: np.ndarray

    @classmethod
    def fit(cls, speech: Speech) -> Self:
        quiet = float(np.quantile(speech.steps["level"].astype(np.float32), _QUIET_SHARE))
        values, weights = _step_means(speech, quiet)
        frames = _frames(speech)
        encoded = values[:, frames.shape[-1] :]
        spreads = np.r_[frames.std(axis=(0, 1)), encoded.std(axis=0) / _ENCODER_WEIGHT] + 1e-4
        totals = sums_by(speech.pieces, weights)[:, None]
        means = sums_by(speech.pieces, weights[:, None] * values) / totals
        within = np.sqrt(weights)[:, None] * (values - means[speech.pieces]) / spreads
        covariance = within.T @ within / weights.sum() + _RIDGE * np.eye(len(spreads))
        whitening = linalg.solve_triangular(linalg.cholesky(covariance), np.eye(len(spreads)))
        mean = weights @ values / weights.sum()
        return cls(quiet, mean, (whitening / spreads[:, None]).astype(np.float32))

    def __call__(self, speech: Speech) -> Points:
        values, weights = _step_means(speech, self.quiet)
        return Points(speech, (values - self.mean) @ self.whitening, weights)


def _frames(speech: Speech) -> np.ndarray:
    return np.dstack([speech.steps["cepstra"], speech.octaves])


def _step_means(speech: Speech, quiet: float) -> tuple[np.ndarray, np.ndarray]:
    """Loud and voiced frames count most, since the others say more of the room than the voice."""
    weights = (0.5 * (speech.steps["level"] > quiet) + 0.5 * speech.is_voiced + 0.02).astype("f4")
    means = np.einsum("sf,sfv->sv", weights, _frames(speech)) / weights.sum(axis=1, keepdims=True)
    return np.hstack([means, speech.steps["encoded"]]), weights.mean(axis=1)
