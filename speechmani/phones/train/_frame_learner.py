"""Kernel regression from a frame to a score for each state of each phone.

A graph of neighbouring frames gains nothing here, since frames pass smoothly from phone to phone.
With spectral frames, edges to the same sound from a longer or shorter tube do.
"""

from collections import Counter
from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from speechmani import learn
from speechmani.features import Frames
from speechmani.geometry import centroids, sample_rows
from speechmani.learn import Examples, Expansion, Kernel, Moments
from speechmani.phones._passages import enumerate_frames
from speechmani.phones.decode._states import STATES, States
from speechmani.phones.train._labels import Labels
from speechmani.phones.train._learning import Ingredient, Learning

LANDMARKS = 1000
FRAMES_PER_LANDMARK = 3
"""Neighbouring frames are so alike that a small corpus needs fewer landmarks."""
WIDTH = 0.82
"""The kernel's width, as a share of the root of the frames' total variance."""
TUBE_FACTORS = (0.9, 1.1)

# The two penalties' weights, beside a loss that is summed over the labelled frames.
AMBIENT = 0.15
TUBE = 1500.0

_FEWEST_LANDMARKS = 300
_TUBE_FRAMES = 3333
_MOST_FRAMES = {"laprls": 300_000, "lapsvm": 30_000}
_FRAMES_PER_TOKEN = 40


@dataclass(frozen=True, eq=False)
class FrameTargets:
    """Some `labels`, with all that least squares needs of their frames."""

    labels: Labels
    moments: Moments | None


class FrameLearner:
    """Holds the label-free work on a corpus's frames, for any number of label sets."""

    def __init__(self, frames: Frames, learning: Learning, states: States) -> None:
        self._frames, self._learning, self._states = frames, learning, states
        matrix, seed = frames.matrix, learning.seed
        count = min(LANDMARKS, max(len(matrix) // FRAMES_PER_LANDMARK, _FEWEST_LANDMARKS))
        sample = learn.choose_landmarks(matrix, 20 * count, seed=seed)
        landmarks = centroids(sample, count, seed=seed) if len(sample) > count else sample
        self._basis = learn.kernel_basis(
            landmarks, Kernel("gaussian", WIDTH * learn.spread(sample))
        )

    def targets(self, labels: Labels, like: FrameTargets | None = None) -> FrameTargets:
        """Read the labels' frames, or only those in which they differ from an earlier set."""
        most = _MOST_FRAMES[self._learning.learner]
        lengths = np.minimum(labels.tokens.lengths, 2 * _FRAMES_PER_TOKEN)
        if lengths.sum() > most:
            count = int(most / lengths.mean())
            labels = labels[sample_rows(len(labels), count, self._learning.seed)]
        if self._learning.learner != "laprls" or not len(labels):
            return FrameTargets(labels, None)
        if like and like.moments and like.labels.phones == labels.phones:
            added, removed = _lacking(like.labels, labels), _lacking(labels, like.labels)
            if len(added) + len(removed) < len(labels):
                moments = like.moments + self._moments(added) if len(added) else like.moments
                moments = moments - self._moments(removed) if len(removed) else moments
                return FrameTargets(labels, moments)
        return FrameTargets(labels, self._moments(labels))

    def fit(self, targets: FrameTargets, without: Set[Ingredient]) -> Expansion:
        """Scores that estimate each state's probability, in columns grouped by phone."""
        if not len(targets.labels):
            nothing = np.zeros((1, STATES * len(targets.labels.phones)), np.float32)
            return Expansion(self._basis.kernel, self._basis.landmarks[:1], nothing)
        penalty = AMBIENT * np.eye(self._basis.size)
        if Ingredient.TUBE_EDGES not in without and self._frames.front_end.is_spectral:
            penalty += TUBE * self._tube_penalty
        if targets.moments is not None:
            scores = learn.fit_squared(targets.moments, penalty / targets.moments.sums[0, 0])
        else:
            examples = self._examples(targets.labels)
            likeliest = examples.targets == examples.targets.max(axis=1, keepdims=True)
            # A margin runs from -1 to 1, twice a probability's range, so it takes twice the ridge.
            examples, ridge = Examples(examples.numbers, likeliest), 2 * penalty / len(examples)
            margins = learn.fit_hinge(self._frames.matrix, self._basis, examples, ridge)
            scores = margins.combined(np.eye(margins.size) / 2, (margins.intercept + 1) / 2)
        if Ingredient.STATES in without:
            pooled = np.kron(np.eye(scores.size // STATES), np.full((STATES, STATES), 1 / STATES))
            return scores.combined(pooled, scores.intercept @ pooled)
        return scores

    @cached_property
    def _tube_penalty(self) -> np.ndarray:
        """The mean squared change of f when the same sound comes from a longer or shorter tube."""
        matrix = self._frames.matrix
        copies = [self._frames.warped(factor).matrix for factor in TUBE_FACTORS]
        rows = sample_rows(len(matrix), _TUBE_FRAMES, self._learning.seed)
        star = np.column_stack([np.ones(len(copies)), -np.eye(len(copies))])
        edges = sparse.kron(sparse.eye_array(len(rows)), sparse.csr_array(star))
        points = np.stack([each[rows] for each in (matrix, *copies)], 1).reshape(
            -1, matrix.shape[1]
        )
        return learn.squares_penalty(points, self._basis, edges) / edges.shape[0]

    def _moments(self, labels: Labels) -> Moments:
        return learn.moments(self._frames.matrix, self._basis, self._examples(labels), np.float32)

    def _examples(self, labels: Labels) -> Examples:
        lengths = labels.tokens.lengths
        token, offset = enumerate_frames(lengths)
        # A long pause would outweigh many phones, so its middle is thinned.
        from_edge = np.minimum(offset, lengths[token] - 1 - offset)
        stride = 1 + lengths[token] // _FRAMES_PER_TOKEN
        kept = (from_edge < _FRAMES_PER_TOKEN // 4) | (offset % stride == 0)
        token, offset = token[kept], offset[kept]
        targets = np.zeros((len(token), len(labels.phones), STATES), np.float32)
        shares = self._states.shares(offset, lengths[token])
        targets[np.arange(len(token)), labels.classes[token]] = shares
        return Examples(labels.tokens.rows[token, 0] + offset, targets.reshape(len(token), -1))


def _lacking(held: Labels, wanted: Labels) -> Labels:
    """Those of the `wanted` tokens that are not among the `held`."""

    def keys(labels: Labels) -> list[tuple[int, ...]]:
        return list(map(tuple, np.column_stack([labels.tokens.rows, labels.classes]).tolist()))

    numbers = {key: number for number, key in enumerate(keys(wanted))}
    missing = Counter(keys(wanted)) - Counter(keys(held))
    return wanted[np.array([numbers[key] for key in missing.elements()], np.intp)]
