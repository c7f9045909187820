"""Logistic regression that falls back on prior weights when the examples are few."""

import numpy as np
from scipy import special


def fit_logistic(
    inputs: np.ndarray, outcomes: np.ndarray, prior: np.ndarray, precision: np.ndarray | float
) -> np.ndarray:
    """The most probable w for P(outcome) = σ(inputs @ w), under a Gaussian about `prior`.

    >>> fit_logistic(np.ones((4, 1)), np.array([1, 1, 1, 0]), np.zeros(1), 0.0).round(3)
    array([1.099])
    """
    inputs, weights = inputs.astype(np.float64), prior

    def loss(weights: np.ndarray) -> float:
        logits, pull = inputs @ weights, precision * (weights - prior)
        return np.logaddexp(0, logits).sum() - outcomes @ logits + pull @ (weights - prior) / 2

    for _ in range(50):  # Newton's method needs about six steps.
        chance = special.expit(inputs @ weights)
        slope = (chance - outcomes) @ inputs + precision * (weights - prior)
        curvature = (inputs.T * (chance * (1 - chance))) @ inputs + precision * np.eye(len(prior))
        step, before = np.linalg.solve(curvature, slope), loss(weights)
        if step @ slope < 1e-7:
            break
        while loss(weights - step) > before:
            step /= 2
        weights = weights - step
    return weights
