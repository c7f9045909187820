"""States that are passed through in order, and where their boundaries probably lie."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from speechmani.base import compiled
from speechmani.phones.boundaries._network import ClassScores

BAND_STATES = 25
"""How many states around the best path are considered in each frame."""


@dataclass(frozen=True, eq=False)
class Chain:
    """The states on a best path, with the column and the token of each, and each frame's state."""

    columns: np.ndarray
    tokens: np.ndarray
    path: np.ndarray

    @classmethod
    def of(cls, columns: np.ndarray, tokens: np.ndarray) -> Self:
        """From each frame's column of scores, and a number that changes with its token."""
        is_new_token = np.diff(tokens, prepend=-1) != 0
        is_new = is_new_token | (np.diff(columns, prepend=-1) != 0)
        return cls(columns[is_new], np.cumsum(is_new_token)[is_new] - 1, np.cumsum(is_new) - 1)

    @cached_property
    def band(self) -> np.ndarray:
        """``(frames, band)``: the states that each frame may be in."""
        count = len(self.columns)
        width = min(BAND_STATES, count)
        return (self.path - width // 2).clip(0, count - width)[:, None] + np.arange(width)

    def posterior(self, scores: np.ndarray, heard: ClassScores, classes: np.ndarray) -> np.ndarray:
        """The probability of each cell of `band`. `classes` has the class of each column."""
        band, frames = self.band, np.arange(len(scores))[:, None]
        own = classes.ravel()[self.columns]
        odds = heard.ends[frames, np.roll(own, 1)[band]] + heard.starts[frames, own[band]]
        entries = odds.clip(-10, 10) * (np.diff(self.tokens, prepend=-1) != 0)[band]
        scores = scores[frames, self.columns[band]]
        is_in_reach = (band <= frames) & (len(self.columns) - band <= len(frames) - frames)
        likelihoods = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=float) * is_in_reach
        return chain_posterior(likelihoods, np.exp(entries, dtype=float), band[:, 0].copy())

    def edges(self, posterior: np.ndarray) -> np.ndarray:
        """The expected boundaries of the tokens, in frames."""
        return np.append(0, np.bincount(self.tokens[self.band].ravel(), posterior.ravel()).cumsum())


@compiled
def chain_posterior(likelihoods: np.ndarray, entries: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    """The probability of each state in each frame, for states that are passed through in order.

    All three matrices are bands: cell ``[t, k]`` is about state ``firsts[t] + k`` in frame t.
    `entries` weighs arriving in that state then, against staying in it. The band rises by at most
    one state a frame, and the likelihoods are zero wherever no path may go.
    """
    frames, width = likelihoods.shape
    posterior = np.zeros((frames, width))
    arrived = np.zeros((frames, width))  # the share of a cell's paths that have just entered it
    for frame in range(frames):
        shift = firsts[frame] - firsts[frame - 1] if frame else 0
        total = 0.0
        for k in range(width):
            stay, enter = (0.0, 0.0) if frame else (1.0, 0.0)
            if frame and k + shift < width:
                stay = posterior[frame - 1, k + shift]
            if frame and k + shift > 0:
                enter = posterior[frame - 1, k + shift - 1] * entries[frame, k]
            if stay + enter > 0:
                arrived[frame, k] = enter / (stay + enter)
                posterior[frame, k] = (stay + enter) * likelihoods[frame, k]
                total += posterior[frame, k]
        for k in range(width):
            posterior[frame, k] /= total
    # Handing each cell's probability back to its sources needs no scaling, so it cannot underflow.
    for frame in range(frames - 1, 0, -1):
        shift = firsts[frame] - firsts[frame - 1]
        for k in range(width):
            posterior[frame - 1, k] = 0.0
        for k in range(width):
            if k + shift < width:
                posterior[frame - 1, k + shift] += posterior[frame, k] * (1 - arrived[frame, k])
            if k + shift > 0:
                posterior[frame - 1, k + shift - 1] += posterior[frame, k] * arrived[frame, k]
    return posterior
