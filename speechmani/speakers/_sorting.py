"""Sorting some minutes of speech by speaker.

Spectral clustering makes more clusters than there can be speakers. Then self-training cleans the
clusters, and those that are one person's are joined, in turn, until no two are.
"""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from sklearn.preprocessing import normalize

from speechmani.base import SpeechmaniWarning
from speechmani.learn import SpectralClusterer
from speechmani.speakers._classifier import UNMARKED, Scaling, SpeakerClassifier
from speechmani.speakers._merging import merge_voices
from speechmani.speakers._speech import Speech
from speechmani.speakers._steps import STEP_S, Analyser
from speechmani.speakers._voices import ChangeOdds, VoiceSample, contrast_odds, spectral_odds

Clustering = Callable[[np.ndarray, int, int], np.ndarray]
"""From points, a number of clusters and a seed, to each point's cluster."""

FEWEST_STEPS = 8
"""Less speech than this makes no voice."""

_SMALLEST_STEPS, _SMALLEST_SHARE = 30, 0.015
"""A voice with less is as often a laugh or an exclamation as a person, unless it is marked."""
_REACH = 15
_PIECE, _SHORTEST_PIECE = 10, 4
_KEPT_EACH_ROUND = 0.6


def spectral_clusters(points: np.ndarray, count: int, seed: int) -> np.ndarray:
    # It warns of a graph in more pieces than clusters, which here is no news to the user.
    with warnings.catch_warnings(action="ignore", category=SpeechmaniWarning):
        return SpectralClusterer(count, random_state=seed).fit(points).labels_


@dataclass(frozen=True, eq=False)
class Sorted:
    """Each row's `chances` of being each of the `voices`, of which the marked come first."""

    voices: list[VoiceSample]
    chances: np.ndarray
    classifier: SpeakerClassifier


@dataclass(frozen=True)
class Sorter:
    """Two clusters are two people if the log odds of that reach the `threshold`.

    The first clusters number `fineness` times the square root of the seconds of speech. If no
    two of the last reach the log odds of `proof`, all are one person.
    """

    analyser: Analyser
    threshold: float
    seed: int = 0
    clustering: Clustering = spectral_clusters
    fineness: float = 1.3
    proof: float | None = None

    def sort(
        self, speech: Speech, marks: np.ndarray, names: Sequence[str], fewest: int, most: int
    ) -> Sorted:
        """`marks` are numbers into the `names`, for the rows whose speaker the user has given."""
        classifier, fewest = SpeakerClassifier(speech, marks), max(fewest, len(names), 1)
        labels = self._candidates(speech, marks, len(names), fewest, most)
        smallest = np.clip(_SMALLEST_STEPS, _SMALLEST_SHARE * len(speech), 0.2 * len(speech))
        is_settled = False
        while not is_settled:
            chances = _cleaned(classifier, labels, len(names), fewest)
            voices = self._voices(speech, labels := chances.argmax(axis=1), names)
            floor = max(fewest, int(_KEPT_EACH_ROUND * len(voices)))
            people = merge_voices(
                voices,
                fewest=floor,
                most=most,
                threshold=self.threshold,
                smallest=smallest,
                context_odds=ChangeOdds(speech, labels),
            )
            is_settled = len(people) > floor or len(people) <= fewest
            person = {number: at for at, numbers in enumerate(people) for number in numbers}
            labels = np.array([person[number] for number in range(len(voices))])[labels]
        chances = _cleaned(classifier, labels, len(names), fewest)
        voices = self._voices(speech, chances.argmax(axis=1), names)
        if fewest == 1 < len(voices) and not self._is_proven(voices):
            chances = classifier.retrain(np.ones((len(speech), 1)), rounds=1)
            voices = self._voices(speech, chances.argmax(axis=1), names)
        return Sorted(voices, chances, classifier)

    def _is_proven(self, voices: Sequence[VoiceSample]) -> bool:
        odds = (spectral_odds(*pair) + contrast_odds(*pair) for pair in combinations(voices, 2))
        return self.proof is None or any(each >= self.proof for each in odds)

    def _voices(
        self, speech: Speech, labels: np.ndarray, names: Sequence[str]
    ) -> list[VoiceSample]:
        padded = [*names, *[""] * (labels.max() + 1 - len(names))]
        return [
            VoiceSample.of(self.analyser, speech, np.flatnonzero(labels == number), name)
            for number, name in enumerate(padded)
        ]

    def _candidates(
        self, speech: Speech, marks: np.ndarray, named: int, fewest: int, most: int
    ) -> np.ndarray:
        edges = _piece_edges(speech)
        points = normalize(np.add.reduceat(_voice_vectors(speech), edges[:-1]))
        count = max(round(self.fineness * math.sqrt(len(speech) * STEP_S)), fewest + 1)
        count = min(count, len(np.unique(points, axis=0)))
        found = self.clustering(points, count, self.seed) if count > 1 else np.zeros(len(points))
        labels = np.where(marks == UNMARKED, named + found.repeat(np.diff(edges)), marks)
        return np.unique(labels, return_inverse=True)[1]


def _cleaned(
    classifier: SpeakerClassifier, labels: np.ndarray, named: int, fewest: int
) -> np.ndarray:
    """The chances after self-training, without the clusters that it has all but emptied."""
    given = np.eye(labels.max() + 1)[labels]
    chances = classifier.retrain(given)
    while True:
        sizes = np.bincount(chances.argmax(axis=1), minlength=chances.shape[1])
        is_kept = (sizes >= min(FEWEST_STEPS, sizes.max())) | (np.arange(len(sizes)) < named)
        if is_kept.all():
            return chances
        if is_kept.sum() < fewest:  # The user has counted more speakers than can be told apart.
            classifier.retrain(given, rounds=1)
            return 0.6 * given + 0.4 / given.shape[1]
        kept = chances[:, is_kept] + 1e-9
        chances = classifier.retrain(kept / kept.sum(axis=1, keepdims=True), rounds=1)


def _voice_vectors(speech: Speech) -> np.ndarray:
    """Each step's mean with its neighbours, as far as the segmenter hears the same speaker."""
    values = Scaling.fit(speech, with_encoder=False)(speech)
    variances, axes = np.linalg.eigh(values.T @ values / len(values))
    values = values @ axes / np.sqrt(np.maximum(variances, 0) + 1)
    sums, totals = values.copy(), np.ones(len(values))
    for lag in range(1, min(_REACH, len(values))):
        nearness = np.maximum(0, 1 - (speech.gaps(lag) / _REACH) ** 2)
        weights = speech.same_speaker(lag) ** 2 * nearness
        sums[lag:] += weights[:, None] * values[:-lag]
        sums[:-lag] += weights[:, None] * values[lag:]
        totals[lag:] += weights
        totals[:-lag] += weights
    return sums / totals[:, None]


def _piece_edges(speech: Speech) -> np.ndarray:
    """Cut wherever the speaker may change, and then into pieces of about a second."""
    edges = [0]
    for cut in (*(np.flatnonzero(speech.changes > 0.25) + 1), len(speech)):
        if cut - edges[-1] >= _SHORTEST_PIECE or cut == len(speech):
            pieces = max(1, round((cut - edges[-1]) / _PIECE))
            edges += np.linspace(edges[-1], cut, pieces + 1).astype(int)[1:].tolist()
    return np.array(edges)
