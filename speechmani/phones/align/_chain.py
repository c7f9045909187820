"""One reading of a transcript, token after token, and where its boundaries probably lie."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from speechmani.phones.align._lattice import STATES, Lattice
from speechmani.phones.align._paths import chain_posterior

BAND_STATES = 25
"""How many states around the best path are considered in each frame."""


@dataclass(frozen=True, eq=False)
class Chain:
    """The states on a best path, with the token of each, and the path's state in each frame.

    `units` and `words` have an entry for each token.
    """

    columns: np.ndarray
    tokens: np.ndarray
    path: np.ndarray
    units: np.ndarray
    words: np.ndarray

    @classmethod
    def of(cls, lattice: Lattice, scores: np.ndarray) -> Self:
        nodes = lattice.best_path(scores)
        columns, tokens = lattice.columns[nodes], lattice.tokens[nodes]
        is_new_token = np.diff(tokens, prepend=-1) != 0
        is_new_state = is_new_token | (np.diff(columns, prepend=-1) != 0)
        return cls(
            columns=columns[is_new_state],
            tokens=np.cumsum(is_new_token)[is_new_state] - 1,
            path=np.cumsum(is_new_state) - 1,
            units=columns[is_new_token] // STATES,
            words=lattice.words[nodes[is_new_token]],
        )

    @property
    def token_starts(self) -> np.ndarray:
        """The first state of each token."""
        return np.flatnonzero(np.diff(self.tokens, prepend=-1))

    def band(self) -> np.ndarray:
        """``(frames, band)``: the states that each frame may be in."""
        count = len(self.columns)
        width = min(BAND_STATES, count)
        return (self.path - width // 2).clip(0, count - width)[:, None] + np.arange(width)

    def posterior(self, scores: np.ndarray, entry_scores: np.ndarray) -> np.ndarray:
        """The probability of each cell of `band`. Both arguments have a score for each cell."""
        band, frames = self.band(), np.arange(len(scores))[:, None]
        is_in_reach = (band <= frames) & (len(self.columns) - band <= len(frames) - frames)
        likelihoods = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=float) * is_in_reach
        return chain_posterior(likelihoods, np.exp(entry_scores, dtype=float), band[:, 0].copy())

    def edges(self, posterior: np.ndarray) -> np.ndarray:
        """The expected boundaries of the tokens, in frames."""
        durations = np.bincount(self.tokens[self.band()].ravel(), posterior.ravel())
        return np.cumsum([0, *durations])
