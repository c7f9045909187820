"""The shape of a corpus's tokens, and LapRLS or LapSVM within it. Vectors in, functions out."""

from dataclasses import replace

import numpy as np
import scipy
from scipy import linalg, special

from speechmani import learn
from speechmani.learn import (
    Examples,
    Expansion,
    Manifold,
    Penalty,
    choose_landmarks,
    fit_squared,
    intrinsic_space,
    moments,
)
from speechmani.phones.train._learning import Learning

NEIGHBORS = 8
LANDMARKS = 2000
GRAPH_TOKENS = 20_000
"""Beyond this many tokens, the graph is built on a random sample."""
RIDGE = 0.25
"""Beside a summed loss, in an embedding of unit total variance. It suits both learners."""
FEW_LABELS = 150
"""With l labels, γ_I/(n·γ_A) is 1 + (`FEW_LABELS`/l)²: the fewer, the more the graph must say."""

_FOLDS = 5
_CALIBRATION_TOKENS = 500
_USUAL_TOP_LOGIT = 5.5


class TokenSpace:
    """The label-free work on token vectors: a kernel basis, turned by the graph's Laplacian."""

    def __init__(self, vectors: np.ndarray, learning: Learning | None = None) -> None:
        learning = learning or Learning()
        self._learner, seed = learning.learner, learning.seed
        count = len(vectors) if learning.full_graph else GRAPH_TOKENS
        sample = choose_landmarks(vectors, count, seed=seed)
        landmarks = choose_landmarks(sample, LANDMARKS, seed=seed)
        manifold = Manifold(
            sample, landmarks, n_neighbors=min(NEIGHBORS, len(sample) - 1), seed=seed
        )
        basis, roughness = manifold.basis(), learning.graph_penalty or Penalty(power=1)
        penalty = manifold.penalty_matrix(basis, roughness, max_terms=20 * LANDMARKS)
        self._space = intrinsic_space(basis, len(sample) * penalty)
        some = choose_landmarks(sample, 3 * LANDMARKS, seed=seed)
        self._mean_kernel_row = basis.kernel(some, basis.landmarks).mean(axis=0, dtype=np.float64)
        self._variance = self._space.basis(choose_landmarks(some, LANDMARKS, seed=seed)).var(axis=0)

    def embedding(self, strength: float, dimensions: int | None = None) -> Expansion:
        """The intrinsic embedding for γ_I/(n·γ_A) = `strength`, centred, of unit total variance."""
        shrink = 1 / self._space.ridge(1.0, strength)
        kept = np.argsort(-shrink * self._variance)[:dimensions]
        scale = np.sqrt(shrink[kept] / (shrink[kept] @ self._variance[kept] or 1.0))
        basis = self._space.basis
        return self._centred(replace(basis, coefficients=basis.coefficients[:, kept] * scale))

    def scores(
        self, vectors: np.ndarray, classes: np.ndarray, *, supervised: bool = False
    ) -> Expansion:
        """Fit a score for each class, numbered from 0. `supervised` switches the graph off."""
        return self._fit(self._basis(vectors, supervised), vectors, classes)

    def logits(
        self, vectors: np.ndarray, classes: np.ndarray, *, supervised: bool = False
    ) -> Expansion:
        """The scores, scaled so that their softmax is right as often as it says."""
        basis = self._basis(vectors, supervised)
        scores = self._fit(basis, vectors, classes)
        typical = scores(basis.landmarks)
        lead = np.mean(typical.max(axis=1) - typical.mean(axis=1))
        usual = _USUAL_TOP_LOGIT / (lead + 1 / scores.size)
        sharpness = _sharpness(usual, classes, *self._held_out_scores(basis, vectors, classes))
        return scores.combined(sharpness * np.eye(scores.size), sharpness * scores.intercept)

    def errors(self, vectors: np.ndarray, classes: np.ndarray, *, supervised: bool) -> np.ndarray:
        """Which of some labelled tokens are misnamed by fits that did not see them."""
        numbers, scores = self._held_out_scores(self._basis(vectors, supervised), vectors, classes)
        return scores.argmax(axis=1) != classes[numbers]

    def _basis(self, vectors: np.ndarray, supervised: bool) -> Expansion:
        embedding = self.embedding(0.0 if supervised else 1 + (FEW_LABELS / len(vectors)) ** 2)
        if len(vectors) >= embedding.size:
            return embedding
        # The solution lies in the span of the labelled tokens, where it is far cheaper to find.
        span = linalg.qr(embedding(vectors).T, mode="economic")[0]
        return self._centred(embedding.combined(span))

    def _fit(self, basis: Expansion, vectors: np.ndarray, classes: np.ndarray) -> Expansion:
        # Halfway to balanced classes: with few labels, a phone's count is mostly chance.
        weights = np.bincount(classes)[classes] ** -0.5
        targets = np.eye(classes.max() + 1)[classes]
        if self._learner == "lapsvm":
            examples = Examples(np.arange(len(classes)), targets, weights)
            margins = learn.fit_hinge(vectors, basis, examples, RIDGE / len(classes))
            return self._centred(margins, margins.intercept)
        prior = np.average(targets, axis=0, weights=weights)
        examples = Examples(np.arange(len(classes)), targets - prior, weights)
        sums = moments(vectors, basis, examples)
        return self._centred(fit_squared(sums, RIDGE / len(classes), intercept=False), prior)

    def _centred(self, functions: Expansion, mean: np.ndarray | float = 0.0) -> Expansion:
        """Set the mean over all tokens, not the labelled few, so that no class floods the graph."""
        return replace(functions, intercept=mean - self._mean_kernel_row @ functions.coefficients)

    def _held_out_scores(
        self, basis: Expansion, vectors: np.ndarray, classes: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Some labelled tokens' numbers, and their scores from fits that did not see them."""
        numbers, scores = np.empty(0, int), np.empty((0, classes.max() + 1))
        # Classes are dealt out in order of appearance, since their numbers follow their names.
        first_token = np.unique(classes, return_index=True)[1][classes]
        folds = np.argsort(np.argsort(first_token, kind="stable")) % _FOLDS
        for held_out in (folds == fold for fold in range(_FOLDS)):
            seen, shown = np.unique(classes[~held_out], return_inverse=True)
            if held_out.any() and len(seen) > 1 and len(numbers) < _CALIBRATION_TOKENS:
                found = np.full((held_out.sum(), scores.shape[1]), -np.inf)
                found[:, seen] = self._fit(basis, vectors[~held_out], shown)(vectors[held_out])
                numbers, scores = np.r_[numbers, np.flatnonzero(held_out)], np.r_[scores, found]
        return numbers, scores


def _sharpness(usual: float, classes: np.ndarray, numbers: np.ndarray, scores: np.ndarray) -> float:
    """The softmax scale that best tells right from wrong, under a log-normal prior about `usual`.

    A phone's only token is always wrong when held out. It stands for the phones not yet seen,
    unless most labels are such: then the user gave one example of each.
    """
    is_only = np.bincount(classes)[classes] == 1
    weights = np.where(is_only, 1 - is_only.mean(), 1.0)[numbers]
    is_right = scores.argmax(axis=1) == classes[numbers]

    def loss(log_ratio: float) -> float:
        confidence = special.softmax(usual * np.exp(log_ratio) * scores, axis=1).max(axis=1)
        likelihood = np.where(is_right, confidence, 1 - confidence)
        return 4 * log_ratio**2 - weights @ np.log(likelihood + 1e-6)

    return usual * np.exp(scipy.optimize.minimize_scalar(loss, bounds=(-2, 2)).x)
