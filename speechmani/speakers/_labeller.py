"""LapRLS learns the sorted speakers where they are sure, and labels all the speech."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.preprocessing import normalize

from speechmani.learn import LapRLSClassifier
from speechmani.speakers._chain import UNMARKED, smoothed
from speechmani.speakers._space import Points, VoiceSpace
from speechmani.speakers._speech import Speech

_REACH = 2
"""A step is described together with this many on each side."""
_SURE = 0.9
_EVIDENCE = 0.4
"""The power that a step's chances are taken to, since it shares most of its sound with the next."""


@dataclass(frozen=True, eq=False)
class Labeller:
    space: VoiceSpace
    classifier: LapRLSClassifier

    @classmethod
    def fit(cls, space: VoiceSpace, points: Points, chances: np.ndarray, seed: int) -> Self:
        """Doubtful rows take part without a label, so the graph decides them."""
        best, sureness = chances.argmax(axis=1), chances.max(axis=1)
        is_sure, is_taken = sureness >= _SURE, np.arange(len(best)) % (2 * _REACH + 1) == _REACH
        for voice in range(chances.shape[1]):  # Even the least sure voice keeps its better half.
            own = best == voice
            is_sure |= own & (sureness >= np.median(sureness[own]))
            is_taken[np.argmax(own * sureness)] = True
        classifier = LapRLSClassifier(
            kernel_width=1.0,
            gamma_ambient=1e-3,
            gamma_intrinsic=1e-2,
            n_neighbors=5,
            class_weight="balanced",
            random_state=seed,
        )
        labels = np.where(is_sure, best, UNMARKED)
        return cls(space, classifier.fit(_windows(points)[is_taken], labels[is_taken]))

    def __call__(self, speech: Speech, marks: np.ndarray) -> np.ndarray:
        """Each row's chances of being each voice's."""
        likelihoods = self.classifier.predict_proba(_windows(self.space(speech))) ** _EVIDENCE
        return smoothed(normalize(likelihoods, "l1"), speech.changes, marks)


def _windows(points: Points) -> np.ndarray:
    """The direction of each row with its neighbours, short of any likely change of speaker."""
    sums, stays = points.weighted.copy(), 1 - points.speech.changes.astype(np.float32)
    kept = np.ones(len(sums), np.float32)
    for lag in range(1, min(_REACH + 1, len(sums))):
        kept = kept[:-1] * stays[lag - 1 :]
        sums[lag:] += kept[:, None] * points.weighted[:-lag]
        sums[:-lag] += kept[:, None] * points.weighted[lag:]
    return normalize(sums)
