"""Self-training: a ridge classifier learns the current labels, and a Markov chain smooths them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg
from scipy.special import softmax

from speechmani.base import compiled
from speechmani.speakers._speech import Speech

UNMARKED = -1

_PITCH_WEIGHT, _ENCODER_WEIGHT = 3.0, 0.2
_RIDGE = 10.0
_BLOCK, _GUARD = 5, 3
"""Each block of steps is scored by a classifier that saw neither it nor the steps beside it."""
_EVIDENCE = 0.5
"""Neighbouring steps are not independent, so each counts for this much."""


@dataclass(frozen=True, eq=False)
class Scaling:
    """Standardises the cepstra, the pitch and the encoder's frames, and weighs them."""

    mean: np.ndarray
    factors: np.ndarray
    with_encoder: bool

    @classmethod
    def fit(cls, speech: Speech, *, with_encoder: bool) -> Self:
        values = _columns(speech, with_encoder)
        weights = np.full(values.shape[1], _ENCODER_WEIGHT, np.float32)
        weights[: speech.cepstra.shape[1] + 1] = [_PITCH_WEIGHT] + [1] * speech.cepstra.shape[1]
        return cls(values.mean(axis=0), weights / (values.std(axis=0) + 1e-3), with_encoder)

    def __call__(self, speech: Speech) -> np.ndarray:
        return (_columns(speech, self.with_encoder) - self.mean) * self.factors


class SpeakerClassifier:
    """Learns who talks at each row of `speech`. The `marks` are the speakers that are known."""

    def __init__(self, speech: Speech, marks: np.ndarray) -> None:
        self._speech, self._marks = speech, marks
        self._scaling = Scaling.fit(speech, with_encoder=True)
        values = self._scaling(speech)
        products = (values.T @ values).astype(np.float64) + _RIDGE * np.eye(values.shape[1])
        root = linalg.cholesky(products)
        self._whitening = linalg.solve_triangular(root, np.eye(len(root))).astype(np.float32)
        self._basis = self._in_basis(speech)
        # Leaving out the rows B turns their residuals r into (I − H_BB)⁻¹ r, with H the hat matrix.
        starts = np.arange(0, len(speech), _BLOCK)[:, None]
        self._rows = starts + np.arange(_BLOCK + 2 * _GUARD)
        padded = self._padded(self._basis)
        hats = np.array([padded[rows] @ padded[rows].T for rows in self._rows], np.float64)
        inverses = np.linalg.inv(1.0001 * np.eye(hats.shape[1]) - hats)
        self._leaving_out = inverses[:, _GUARD:-_GUARD]

    def retrain(self, chances: np.ndarray, rounds: int = 3) -> np.ndarray:
        """From each row's chances of being each speaker's, give better ones."""
        for _ in range(rounds):
            chances = with_marks(chances, self._marks).astype(np.float32)
            self._weights = self._basis.T @ chances
            residuals = self._padded(chances - self._basis @ self._weights)[self._rows]
            held_out = (self._leaving_out @ residuals).reshape(-1, chances.shape[1])
            scores = chances - held_out[: len(chances)]
            self._calibrate(scores, chances)
            chances = self._smoothed(scores, self._speech, self._marks)
        return chances

    def predict(self, speech: Speech, marks: np.ndarray) -> np.ndarray:
        """The chances for other speech, by the latest `retrain`."""
        return self._smoothed(self._in_basis(speech) @ self._weights, speech, marks)

    def _in_basis(self, speech: Speech) -> np.ndarray:
        constant = np.full((len(speech), 1), len(self._speech) ** -0.5, np.float32)
        return np.hstack([self._scaling(speech) @ self._whitening, constant])

    def _padded(self, rows: np.ndarray) -> np.ndarray:
        return np.pad(rows, ((_GUARD, _BLOCK + _GUARD), (0, 0)))

    def _calibrate(self, scores: np.ndarray, chances: np.ndarray) -> None:
        """Ridge shrinks a rare speaker's scores most. A discriminant on them undoes that."""
        means = chances.T @ scores / (chances.sum(axis=0)[:, None] + 1e-6)
        errors = scores - chances @ means
        spread = errors.T @ errors / len(errors)
        spread += (0.05 * np.trace(spread) / len(spread) + 1e-9) * np.eye(len(spread))
        self._slopes = np.linalg.solve(spread, means.T)
        self._offsets = -0.5 * np.sum(means.T * self._slopes, axis=0)

    def _smoothed(self, scores: np.ndarray, speech: Speech, marks: np.ndarray) -> np.ndarray:
        evidence = softmax(_EVIDENCE * (scores @ self._slopes + self._offsets), axis=1) + 1e-3
        return _forward_backward(with_marks(evidence, marks), speech.changes.astype(np.float64))


def with_marks(chances: np.ndarray, marks: np.ndarray) -> np.ndarray:
    is_marked = (marks != UNMARKED)[:, None]
    return np.where(is_marked, marks[:, None] == np.arange(chances.shape[1]), chances)


def _columns(speech: Speech, with_encoder: bool) -> np.ndarray:
    encoded = [speech.steps["encoded"]] if with_encoder else []
    return np.hstack([speech.octaves[:, None], speech.cepstra, *encoded], dtype=np.float32)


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
