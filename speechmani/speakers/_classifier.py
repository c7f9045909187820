"""Self-training: a ridge classifier learns the current labels, and a Markov chain smooths them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg
from scipy.special import softmax

from speechmani.base import compiled
from speechmani.speakers._speech import Speech

UNMARKED = -1

_PITCH_WEIGHT, _ENCODER_WEIGHT = 2.0, 0.2
_RIDGE_PER_STEP, _MOST_RIDGE = 0.45, 500.0
_BLOCK, _GUARD = 5, 5
"""Each block of steps is scored by a classifier that saw neither it nor the steps beside it."""
_EVIDENCE = 1.0
"""The log odds that one standard deviation of a step's score is worth."""
_STRAY = 0.01
"""The chance that a step sounds like someone else, which limits what one step can prove."""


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
    """Learns who talks at each row of `speech`. The `marks` are the speakers that are known.

    Features and targets are centred once, and there is no intercept. Leaving a block out would
    move the intercept against that block's own speaker, by more than a short turn's evidence.
    """

    def __init__(self, speech: Speech, marks: np.ndarray) -> None:
        self._speech, self._marks = speech, marks
        self._scaling = Scaling.fit(speech, with_encoder=True)
        values = self._scaling(speech)
        ridge = min(_RIDGE_PER_STEP * len(speech), _MOST_RIDGE)
        root = linalg.cholesky(values.T @ values + ridge * np.eye(values.shape[1]))
        self._whitening = linalg.solve_triangular(root, np.eye(len(root))).astype(np.float32)
        self._basis = values @ self._whitening
        # Leaving out the rows B turns their residuals r into (I − H_BB)⁻¹ r, with H the hat matrix.
        self._rows = np.arange(0, len(speech), _BLOCK)[:, None] + np.arange(_BLOCK + 2 * _GUARD)
        padded = _padded(self._basis)
        hats = np.array([padded[rows] @ padded[rows].T for rows in self._rows])
        self._leaving_out = np.linalg.inv(np.eye(hats.shape[1]) - hats)[:, _GUARD:-_GUARD]

    def retrain(self, chances: np.ndarray, rounds: int = 3) -> np.ndarray:
        """From each row's chances of being each speaker's, give better ones."""
        for _ in range(rounds):
            chances = with_marks(chances, self._marks).astype(np.float32)
            scores = self.held_out_scores(chances - chances.mean(axis=0))
            # Ridge shrinks a rare speaker's scores most, so each is put on a scale of its own.
            own, others = (
                np.sum(weights * scores, axis=0) / (weights.sum(axis=0) + 1e-6)
                for weights in (chances, 1 - chances)
            )
            self._middles, self._spreads = (own + others) / 2, scores.std(axis=0) + 1e-6
            chances = self._smoothed(scores, self._speech, self._marks)
        return chances

    def held_out_scores(self, targets: np.ndarray) -> np.ndarray:
        """Fit the targets, and give each row's prediction by the fit that leaves its block out."""
        self._weights = self._basis.T @ targets
        residuals = _padded(targets - self._basis @ self._weights)[self._rows]
        return targets - np.concatenate(self._leaving_out @ residuals)[: len(targets)]

    def predict(self, speech: Speech, marks: np.ndarray) -> np.ndarray:
        """The chances for other speech, by the latest `retrain`."""
        scores = self._scaling(speech) @ (self._whitening @ self._weights)
        return self._smoothed(scores, speech, marks)

    def _smoothed(self, scores: np.ndarray, speech: Speech, marks: np.ndarray) -> np.ndarray:
        evidence = softmax(_EVIDENCE * (scores - self._middles) / self._spreads, axis=1) + _STRAY
        evidence = with_marks(evidence, marks).astype(np.float64)
        return _forward_backward(evidence, speech.changes.astype(np.float64))


def _padded(rows: np.ndarray) -> np.ndarray:
    return np.pad(rows, ((_GUARD, _BLOCK + _GUARD), (0, 0)))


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
