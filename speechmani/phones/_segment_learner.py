"""From a whole segment's vector to a score for each phone, with a graph on segments.

Frames form one unbroken cloud, since they pass smoothly from phone to phone. Segments leave the
transitions out, so their graph has the clusters that let a label travel.
"""

from functools import cached_property

import numpy as np
from scipy import linalg, sparse

from speechmani.geometry import nearest_neighbors, neighbor_graph
from speechmani.learn import (
    Examples,
    Expansion,
    Kernel,
    choose_landmarks,
    fit_squared,
    kernel_basis,
    moments,
    poisson_scores,
    spread,
)

LANDMARKS = 800
WIDTH = 0.8
NEIGHBORS = 10
STEPS = 40
RIDGE = 0.3
DIRECT_GAIN = 12.0
"""Brings scores that estimate probabilities to the scale of logits."""
SPREAD_GAIN = 1.2
EVEN_AT = 500
"""With this many labels, the direct fit and the one spread over the graph count alike."""
AMPLE_LABELS = 20 * EVEN_AT
"""With this many, the graph would count too little to be worth building."""


class SegmentLearner:
    """Holds the work on labelled and unlabelled segments' `vectors`, for any subset of labels."""

    def __init__(self, vectors: np.ndarray, seed: int) -> None:
        self._vectors, self._seed = vectors, seed
        landmarks = choose_landmarks(vectors, LANDMARKS, seed=seed)
        self._basis = kernel_basis(landmarks, Kernel("gaussian", WIDTH * spread(landmarks)))

    def fit(self, labelled: np.ndarray, targets: np.ndarray, *, use_graph: bool) -> Expansion:
        """Logits of the phones, from the one-hot `targets` of the `labelled` rows."""
        # Halfway to balanced classes: with few labels, a phone's count is mostly chance.
        weights = (targets @ targets.sum(axis=0)) ** -0.5
        examples = Examples(labelled, DIRECT_GAIN * targets, weights)
        sums = moments(self._vectors, self._basis, examples)
        direct = fit_squared(sums, RIDGE / len(labelled))
        if not use_graph or len(self._vectors) <= NEIGHBORS:
            return direct
        spreading = self._extend(SPREAD_GAIN * self._spread(labelled, targets))
        return direct.blended(spreading, EVEN_AT / (EVEN_AT + len(labelled)))

    def _spread(self, labelled: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Poisson scores, standardised for each segment, as they fade away from the labels."""
        counts = targets.sum(axis=0)
        scores = poisson_scores(self._graph, labelled, targets, steps=STEPS)
        scores /= np.sqrt(np.maximum(counts, 1))  # or a common phone would drown a rare one
        scores /= scores[:, counts > 0].std(axis=1, keepdims=True) + 1e-20
        return np.maximum(scores, -3)

    def _extend(self, scores: np.ndarray) -> Expansion:
        """Ridge regression on all the segments, so that new ones can be scored."""
        features, mean, factor = self._regression
        weights = linalg.cho_solve(factor, features.T @ scores)
        return self._basis.combined(weights, scores.mean(axis=0) - mean @ weights)

    @cached_property
    def _graph(self) -> sparse.csr_array:
        return neighbor_graph(nearest_neighbors(self._vectors, NEIGHBORS, seed=self._seed))

    @cached_property
    def _regression(self) -> tuple[np.ndarray, np.ndarray, tuple]:
        features = self._basis.on_workers(self._vectors, "Learning the shape of the segments")
        mean = features.mean(axis=0)
        features -= mean
        return features, mean, linalg.cho_factor(features.T @ features + RIDGE * np.eye(len(mean)))
