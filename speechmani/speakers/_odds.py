"""The log odds that two clusters of speech are by two people.

There is one logistic regression for clusters that take turns in a recording, and one for those of
separate recordings. recipes/train_speaker_test.py fits both.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from speechmani.features import SAMPLE_RATE
from speechmani.speakers._pairs import Pair, Pairs
from speechmani.speakers._segmenter import ALONE
from speechmani.speakers._speech import Excerpt, runs_of
from speechmani.speakers._steps import Analyser, at_common_level

IN_TURN = {
    "constant": -11.21,
    "smaller size": 3.70,
    "precision": -6.55,
    "distance": 0.86,
    "residual distance": 1.03,
    "heard as two": 0.26,
    "borders": 0.47,
    "overlap": 3.51,
}
APART = {
    "constant": -8.92,
    "smaller size": 0.40,
    "distance": 1.99,
    "contrast": 2.41,
}

THRESHOLD = 0.5
"""A little above even odds, since one voice offers many pairs that may pass by chance."""
THRESHOLD_FOR_WORDS = 3.0
"""Files of one word each also cluster by their vowels, tones and sessions."""

_ENOUGH_STEPS = 300
"""Past this, more speech makes a difference no surer to be one between people."""
_MUCH_OVERLAP_STEPS, _MUCH_OVERLAP_SHARE = 10, 0.05
_LEAST_CONTRAST, _MOST_CONTRAST = 0.3, 20.0
_CLIP_STEPS = 35
_PAUSE = np.zeros(SAMPLE_RATE // 4, np.float32)
_FADE = np.linspace(0, 1, 80, dtype=np.float32)


def log_odds(weights: Mapping[str, float], evidence: Mapping[str, float]) -> float:
    return sum(weight * evidence[name] for name, weight in weights.items())


def evidence_in_turn(pairs: Pairs, pair: Pair) -> dict[str, float]:
    """The three measures count for more, the more speech they rest on.

    The segmenter also hears overlap in an echo, so overlap speaks only for a second person.
    """
    precision = np.sum(1 / pairs.weights[[*pair]].clip(1, _ENOUGH_STEPS)) ** -0.5 / 5
    much_overlap = max(_MUCH_OVERLAP_STEPS, _MUCH_OVERLAP_SHARE * pairs.steps.sum())
    return _sizes(pairs, pair) | {
        "precision": precision,
        "distance": precision * pairs.log_distances[pair],
        "residual distance": precision * pairs.residual_log_distances[pair],
        "heard as two": precision * pairs.log_shares_heard_as_two[pair],
        "borders": precision * pairs.mean_border_log_chances[pair],
        "overlap": min(1, pairs.overlaps[pair] / much_overlap) * (len(pairs) == 2),
    }


def evidence_apart(pairs: Pairs, pair: Pair, contrast: float) -> dict[str, float]:
    return _sizes(pairs, pair) | {
        "distance": pairs.log_distances[pair],
        "contrast": np.log(np.clip(contrast, _LEAST_CONTRAST, _MOST_CONTRAST)),
    }


def _sizes(pairs: Pairs, pair: Pair) -> dict[str, float]:
    return {"constant": 1.0, "smaller size": np.log(min(_ENOUGH_STEPS, *pairs.steps[[*pair]]))}


@dataclass(frozen=True)
class Comparer:
    """The segmenter has never heard separate recordings together, so this plays them to it."""

    analyser: Analyser

    def odds(
        self, pairs: Pairs, pair: Pair, first: Sequence[Excerpt], second: Sequence[Excerpt]
    ) -> float:
        """The segmenter is slow, so it is not asked if it could not change the answer."""
        least, most = (
            log_odds(APART, evidence_apart(pairs, pair, contrast))
            for contrast in (_LEAST_CONTRAST, _MOST_CONTRAST)
        )
        if most < THRESHOLD:
            return least
        return log_odds(APART, evidence_apart(pairs, pair, self.contrast(first, second)))

    def contrast(self, first: Sequence[Excerpt], second: Sequence[Excerpt]) -> float:
        """How far the log odds between the segmenter's speakers move from one to the other."""
        starts = self._clip(first, from_end=False), self._clip(second, from_end=False)
        ends = self._clip(second, from_end=True), self._clip(first, from_end=True)
        return (self._moved(*starts) + self._moved(*ends)) / 2

    def _moved(self, first: np.ndarray, second: np.ndarray) -> float:
        sound = np.concatenate([first, _PAUSE, second])
        sound += np.random.default_rng(0).normal(0, 1e-3, len(sound))  # No room is quite silent.
        middles, chances = self.analyser.segmenter(sound)
        alone, is_second = chances[:, ALONE] + 1e-12, middles > len(first) + len(_PAUSE) / 2
        before, after = (
            np.average(np.log(alone[rows]), axis=0, weights=alone[rows].sum(axis=1))
            for rows in (~is_second, is_second)
        )
        return float(np.ptp(after - before))

    def _clip(self, excerpts: Sequence[Excerpt], *, from_end: bool) -> np.ndarray:
        runs = [
            (analysis.recording, first, stop)
            for analysis, mask in excerpts
            for first, stop in runs_of(mask)
        ]
        pieces, left = [], _CLIP_STEPS
        for recording, first, stop in reversed(runs) if from_end else runs:
            pieces.append(piece := self.analyser.read(recording, first, min(stop, first + left)))
            piece[: len(_FADE)] *= _FADE
            piece[-len(_FADE) :] *= _FADE[::-1]
            if (left := left - (stop - first)) <= 0:
                break
        return at_common_level(np.concatenate(pieces))
