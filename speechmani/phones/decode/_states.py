"""A phone's three states, its beginning, middle and end, and frames' evidence for them."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

STATES = 3


@dataclass(frozen=True, kw_only=True)
class States:
    longest_edge: int = 6
    """The first and last states take a third of a token each, but at most this many frames."""
    sharpness: float = 40.0
    floor: float = 0.015
    weight: float = 1.3

    def shares(self, offsets: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """How much each frame, `offsets` into a token of `lengths` frames, belongs to each state.

        >>> States().shares(np.arange(6), np.full(6, 6)).T
        array([[1.  , 0.75, 0.25, 0.  , 0.  , 0.  ],
               [0.  , 0.25, 0.75, 0.75, 0.25, 0.  ],
               [0.  , 0.  , 0.  , 0.25, 0.75, 1.  ]])
        """
        edge = np.minimum(lengths / STATES, self.longest_edge)
        first = np.clip(1.5 - (offsets + 0.5) / edge, 0, 1)
        last = np.clip(1.5 - (lengths - offsets - 0.5) / edge, 0, 1)
        return np.column_stack([first, 1 - first - last, last])

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """Turn least-squares scores, which may be negative, into ``(frames, phones, STATES)``."""
        bent = np.log1p(np.exp(np.minimum(self.sharpness * scores, 80))) / self.sharpness
        return bent.reshape(len(scores), -1, STATES)

    def evidence(self, probabilities: np.ndarray) -> np.ndarray:
        """Log evidence. The floor keeps one odd frame from ruling out a phone."""
        return self.weight * np.log(probabilities + self.floor)

    def span_evidence(self, evidence: np.ndarray, spans: np.ndarray) -> np.ndarray:
        """The total evidence for each phone over each ``(start, stop)`` of frames."""
        totals = np.zeros((len(evidence) + 1, *evidence.shape[1:]), np.float32)
        # Only differences between phones count, and small sums keep single precision exact.
        baseline = np.float32(self.weight * np.log(self.floor))
        np.cumsum(evidence - baseline, axis=0, out=totals[1:])
        starts, stops = spans.T
        edge = np.minimum((stops - starts + 1) // STATES, self.longest_edge)
        cuts = [starts, starts + edge, stops - edge, stops]
        by_state = (totals[cuts[s + 1], :, s] - totals[cuts[s], :, s] for s in range(STATES))
        return reduce(np.add, by_state)
