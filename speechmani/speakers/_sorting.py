"""Sorting some minutes of speech by speaker.

Spectral clustering makes more clusters than there can be speakers. Then self-training cleans the
clusters, and the two that are likeliest to be one person's are joined, in turn, until no two are.
"""

import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax
from sklearn.preprocessing import normalize

from speechmani.base import SpeechmaniWarning
from speechmani.learn import SpectralClusterer
from speechmani.speakers._chain import UNMARKED, smoothed
from speechmani.speakers._odds import IN_TURN, THRESHOLD, Comparer, evidence_in_turn, log_odds
from speechmani.speakers._pairs import Pair, Pairs, least
from speechmani.speakers._space import Points, sums_near
from speechmani.speakers._speech import Excerpt, Speech, sums_by
from speechmani.speakers._steps import STEP_S

Clustering = Callable[[np.ndarray, int, int], np.ndarray]
"""From points, a number of clusters and a seed, to each point's cluster."""

MOST_SPEAKERS = 50

_FINENESS = 1.6
"""The first clusters number this many times the square root of the seconds of speech."""
_SMALLEST_STEPS, _SMALLEST_SHARE = 20, 0.015
"""A voice with less is as often a laugh or an exclamation as a person, unless it is marked."""
_LEAST_VOICED = 0.2
_ROUNDS = 2
_SHRINKING_STEPS = 5
"""Each cluster's mean is pulled towards the mean of all, as by this many steps."""
_EVIDENCE = 0.7
"""What a step's log likelihood is worth, since the steps are not independent."""


def spectral_clusters(points: np.ndarray, count: int, seed: int) -> np.ndarray:
    return SpectralClusterer(count, random_state=seed).fit(points).labels_


def quietly() -> AbstractContextManager[object]:
    """The learners warn of a graph that falls into pieces, which here is no news to the user.

    Python's filters are shared by all threads, so enter this outside the workers.
    """
    return warnings.catch_warnings(action="ignore", category=SpeechmaniWarning)


@dataclass(frozen=True, eq=False)
class Stage:
    """Each row's `chances` of being each cluster's, and the `pair` that would be joined next.

    That join `is_forced` if one of the two is too little to be a person, or if there are too many.
    """

    speech: Speech
    chances: np.ndarray
    pairs: Pairs
    pair: Pair | None
    is_forced: bool

    def excerpts(self, cluster: int) -> list[Excerpt]:
        return self.speech.excerpts(self.chances.argmax(axis=1) == cluster)


@dataclass(frozen=True)
class Sorter:
    """Finds from `fewest` to `most` people. Two clusters are two from the log odds `threshold`.

    With a `comparer`, the people are taken to be in separate recordings, and an utterance
    is not divided. Otherwise they are taken to talk in turn.
    """

    threshold: float = THRESHOLD
    fewest: int = 1
    most: int = MOST_SPEAKERS
    seed: int = 0
    clustering: Clustering = spectral_clusters
    comparer: Comparer | None = None

    def sort(self, points: Points, marks: np.ndarray) -> np.ndarray:
        """Each row's chances of being each voice's. The voices that `marks` number come first."""
        for stage in self.stages(points, marks):
            if self.odds(stage) >= self.threshold:
                break
        return stage.chances

    def odds(self, stage: Stage) -> float:
        if stage.pair is None or stage.is_forced:
            return -math.inf
        if self.comparer:
            return self.comparer.odds(stage.pairs, stage.pair, *map(stage.excerpts, stage.pair))
        return log_odds(IN_TURN, evidence_in_turn(stage.pairs, stage.pair))

    def stages(self, points: Points, marks: np.ndarray) -> Iterator[Stage]:
        """From the first clusters down to the fewest."""
        named = len(marked_steps := np.bincount(marks[marks != UNMARKED]))
        fewest = max(self.fewest, named)
        labels = self._first_clusters(points, marks, fewest)
        while True:
            chances = self._self_trained(points, labels, marks, fewest)
            pairs = Pairs.of(points, labels := chances.argmax(axis=1))
            is_unnamed = (np.arange(len(pairs)) >= named) & (len(pairs) > fewest)
            is_nobody = is_unnamed & _are_too_little(pairs)
            may_go = is_nobody if is_nobody.any() else is_unnamed
            pair = least(pairs.costs(marked_steps), may_go | may_go[:, None])
            is_forced = bool(is_nobody.any()) or len(pairs) > self.most
            yield Stage(points.speech, chances, pairs, pair, is_forced)
            if pair is None:
                return
            labels = _renumbered(np.where(labels == pair[1], pair[0], labels))

    def _first_clusters(self, points: Points, marks: np.ndarray, fewest: int) -> np.ndarray:
        units = points.speech.utterances if self.comparer else points.speech.pieces
        pieces = normalize(sums_by(units, points.weighted))
        count = max(round(_FINENESS * math.sqrt(len(marks) * STEP_S)), fewest + 1)
        count = min(count, len(np.unique(pieces, axis=0)))
        found = self.clustering(pieces, count, self.seed) if count > 1 else np.zeros(len(pieces))
        unmarked = marks.max() + 1 + found[units]
        return _renumbered(np.where(marks == UNMARKED, unmarked, marks))

    def _self_trained(
        self, points: Points, labels: np.ndarray, marks: np.ndarray, fewest: int
    ) -> np.ndarray:
        """Each row's chances after relabelling, without the clusters that it has emptied."""
        speech = points.speech
        chances = given = np.eye(labels.max() + 1)[labels]
        for _ in range(_ROUNDS):
            evidence = _EVIDENCE * held_out_log_likelihoods(points, chances)
            if self.comparer:
                evidence = sums_by(speech.utterances, evidence)[speech.utterances]
            chances = smoothed(softmax(evidence, axis=1), speech.changes, marks)
        kept = chances[:, np.unique(chances.argmax(axis=1))]
        if kept.shape[1] < fewest:  # The user has counted more speakers than can be told apart.
            return 0.51 * given + 0.49 * chances
        return kept / kept.sum(axis=1, keepdims=True)


def held_out_log_likelihoods(points: Points, chances: np.ndarray) -> np.ndarray:
    """x·m − m·m/2 for each row x and each cluster's mean m, times the row's weight.

    Each mean leaves out the rows near x, which would otherwise keep its label, right or wrong.
    """
    members = (chances * points.weights[:, None]).astype(np.float32)
    products = points.vectors @ (points.vectors.T @ members) - points.near_products @ members
    products /= members.sum(axis=0) - sums_near(members) + _SHRINKING_STEPS
    squares = (members * products).sum(axis=0) / (members.sum(axis=0) + 1e-6)
    return points.weights[:, None] * (products - squares / 2)


def _are_too_little(pairs: Pairs) -> np.ndarray:
    """Breaths and rustles that were taken for speech have no pitch."""
    total = pairs.steps.sum()
    smallest = np.clip(_SMALLEST_STEPS, _SMALLEST_SHARE * total, 0.2 * total)
    return (pairs.steps < smallest) | (pairs.voiced_steps < _LEAST_VOICED * pairs.steps)


def _renumbered(labels: np.ndarray) -> np.ndarray:
    return np.unique(labels, return_inverse=True)[1]
