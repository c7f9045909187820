"""From a whole segment's vector to a score for each phone, with a graph on segments.

Frames form one unbroken cloud, since they pass smoothly from phone to phone. Segments leave the
transitions out, so their graph has the clusters that let a label travel.
"""

import numpy as np
from scipy import linalg, sparse

from speechmani import learn
from speechmani.geometry import query_neighbors
from speechmani.learn import Examples, Expansion, Kernel, Manifold

LANDMARKS = 600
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


def fit_direct(vectors: np.ndarray, targets: np.ndarray, seed: int) -> Expansion:
    """Logits of the phones, by kernel ridge regression on labelled segments' one-hot `targets`."""
    # Halfway to balanced classes: with few labels, a phone's count is mostly chance.
    weights = (targets @ targets.sum(axis=0)) ** -0.5
    examples = Examples(np.arange(len(vectors)), DIRECT_GAIN * targets, weights)
    basis = _manifold(vectors, seed)[1]
    return learn.fit_squared(learn.moments(vectors, basis, examples), RIDGE / len(vectors))


class SegmentGraph:
    """A graph on segments that were cut without any label, so it serves every set of labels."""

    def __init__(self, vectors: np.ndarray, seed: int) -> None:
        self._vectors, (self._manifold, self._basis) = vectors, _manifold(vectors, seed)
        self._features = self._basis.on_workers(vectors, "Learning the shape of the segments")
        self._mean = self._features.mean(axis=0)
        self._features -= self._mean
        scatter = self._features.T @ self._features
        self._factor = linalg.cho_factor(scatter + RIDGE * np.eye(len(scatter)))

    def places(self, vectors: np.ndarray) -> sparse.csr_array:
        """Share each of the labelled segments among its nearest nodes."""
        nodes, distances = query_neighbors(self._vectors, vectors, NEIGHBORS)
        weights = np.exp(-((distances / (distances[:, -1:] + 1e-9)) ** 2))
        weights /= weights.sum(axis=1, keepdims=True)
        starts = np.arange(len(vectors) + 1) * nodes.shape[1]
        shape = len(vectors), len(self._vectors)
        return sparse.csr_array((weights.ravel(), nodes.ravel(), starts), shape)

    def spread(self, places: sparse.csr_array, targets: np.ndarray) -> Expansion:
        """Logits of the phones: Poisson learning, extended to new segments by ridge regression."""
        counts = targets.sum(axis=0)
        scores = learn.poisson_scores(self._manifold.graph, places, targets, steps=STEPS)
        scores /= np.sqrt(np.maximum(counts, 1))  # or a common phone would drown a rare one
        scores /= (
            scores[:, counts > 0].std(axis=1, keepdims=True) + 1e-20
        )  # they fade with distance
        scores = SPREAD_GAIN * np.maximum(scores, -3)
        weights = linalg.cho_solve(self._factor, self._features.T @ scores)
        return self._basis.combined(weights, scores.mean(axis=0) - self._mean @ weights)


def _manifold(vectors: np.ndarray, seed: int) -> tuple[Manifold, Expansion]:
    landmarks = learn.choose_landmarks(vectors, LANDMARKS, seed=seed)
    manifold = Manifold(vectors, landmarks, n_neighbors=NEIGHBORS, seed=seed)
    return manifold, manifold.basis(Kernel("gaussian", WIDTH * learn.spread(landmarks)))
