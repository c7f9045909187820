"""How good a candidate model looks, from its held-out labels and from the graph."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from speechmani.geometry import sample_rows

_SHARPNESSES = np.array([1, 2, 4, 8, 16], np.float32)


class RidgePath:
    """Ridge regression on l examples, for any ridge λ after one O(l³) decomposition.

    It minimises Σ weightᵢ‖f(xᵢ) − yᵢ‖² + λ‖w‖², with f = features @ w + b.
    """

    def __init__(
        self, features: np.ndarray, targets: np.ndarray, weights: np.ndarray, intercept: bool
    ) -> None:
        self._shares = weights / weights.sum() * intercept
        self._root = np.sqrt(weights)[:, None]
        self._targets, self._mean = targets, self._shares @ targets
        self._centre = self._shares @ features
        self._features = self._root * (features - self._centre)
        # NumPy's, unlike SciPy's, lets the other workers run meanwhile.
        values, self._vectors = np.linalg.eigh(self._features @ self._features.T)
        self._values = np.maximum(values, 0)
        self._projected = self._vectors.T @ (self._root * (targets - self._mean))

    @property
    def scale(self) -> float:
        """The features' mean square: the natural unit of the ridge."""
        return float(self._values.mean()) or 1.0

    def solve(self, ridge: float) -> tuple[np.ndarray, np.ndarray]:
        """w and b."""
        weights = self._features.T @ self._duals(ridge)
        return weights, self._mean - self._centre @ weights

    def held_out(self, ridge: float) -> np.ndarray:
        """Each example's prediction by the model fitted without it, in closed form."""
        freedom = self._vectors**2 @ (ridge / (self._values + ridge)) - self._shares
        residuals = ridge * self._duals(ridge) / self._root
        return self._targets - residuals / np.maximum(freedom, 1e-15)[:, None]

    def unbiased(self, held_out: np.ndarray) -> np.ndarray:
        """Undo the shift in the targets' mean, which counts against whichever class is left out."""
        shares = self._shares[:, None]
        return held_out + (self._targets - self._mean) * shares / np.maximum(1 - shares, 1e-15)

    def _duals(self, ridge: float) -> np.ndarray:
        return self._vectors @ (self._projected / (self._values + ridge)[:, None])


def brier_score(scores: np.ndarray, is_true: np.ndarray, shares: np.ndarray) -> float:
    """The squared error of softmax(scores) at its best sharpness: a smooth rate of error."""
    chances = softmax(_SHARPNESSES[:, None, None] * scores.astype(np.float32), axis=2)
    return float((np.square(chances - is_true).sum(axis=2) @ shares).min())


def fit_sharpness(scores: np.ndarray, is_true: np.ndarray, shares: np.ndarray) -> float:
    """The s at which softmax(s·scores) best predicts held-out labels.

    As in Platt's scaling, the truth is softened, so that a few right answers give no certainty.
    """
    count, classes = scores.shape
    truth = (count * is_true + 1 / classes) / (count + 1)
    unit = 1 / usual_lead(scores)

    def loss(exponent: float) -> float:
        return -shares @ (truth * log_softmax(unit * np.exp(exponent) * scores, axis=1)).sum(axis=1)

    return unit * float(np.exp(minimize_scalar(loss, bounds=(-3, 4), method="bounded").x))


def usual_lead(scores: np.ndarray) -> float:
    """The mean lead of the best score over the second."""
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T
    return float((best - second).mean()) or 1.0


@dataclass(frozen=True)
class Edges:
    """Weighted edges, their `ends` given as places in the list `points` of row numbers."""

    points: np.ndarray
    ends: np.ndarray
    weights: np.ndarray

    @classmethod
    def sample(cls, graph: sparse.csr_array, most: int, seed: int) -> "Edges":
        edges = sparse.triu(graph, 1)
        kept = sample_rows(edges.nnz, most, seed)
        points, ends = np.unique(np.r_[edges.row[kept], edges.col[kept]], return_inverse=True)
        return cls(points, ends.reshape(2, -1), edges.data[kept])

    def normalized_cut(self, classes: np.ndarray, count: int) -> float:
        """The mean share of a class's edges that leave it. An empty class counts as 1."""
        ends, weights = classes[self.ends], np.tile(self.weights, 2)
        volume = np.bincount(ends.ravel(), weights, count)
        cut = np.bincount(ends.ravel(), weights * np.tile(ends[0] != ends[1], 2), count)
        one_point = weights.sum() / max(len(self.points), 1) or 1.0
        return float(((cut + one_point) / (volume + one_point)).mean())
