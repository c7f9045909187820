"""Measures of how each two clusters of speech differ, as sums that add up when two are joined."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from speechmani.speakers._space import Points, sums_near

Pair = tuple[int, int]
"""The numbers of two clusters, the lower first."""

_USUALLY_HEARD_AS_TWO, _USUAL_BORDER = 0.1, -1.5
_SEGMENTER_WEIGHT = 0.2
_ENOUGH_MARKED_STEPS = 20


@dataclass(frozen=True, eq=False)
class Pairs:
    """Sums over each cluster's steps, and matrices of sums over the steps of each two clusters."""

    steps: np.ndarray
    weights: np.ndarray
    voiced_steps: np.ndarray
    products: np.ndarray
    """Weighted inner products of the steps that are not near each other."""
    residual_products: np.ndarray
    product_weights: np.ndarray
    heard_together: np.ndarray
    heard_as_two: np.ndarray
    borders: np.ndarray
    """How often one cluster follows the other."""
    border_log_chances: np.ndarray
    """The log chances of a change of speaker at those borders."""
    overlaps: np.ndarray
    """The steps at those borders in which two people talk."""

    @classmethod
    def of(cls, points: Points, labels: np.ndarray) -> Self:
        speech, members = points.speech, np.eye(labels.max() + 1, dtype=np.float32)[labels]
        weighted = members * points.weights[:, None]
        weights = weighted.sum(axis=0)

        def products(points: Points) -> np.ndarray:
            sums = members.T @ points.weighted
            return sums @ sums.T - weighted.T @ (points.near_products @ weighted)

        def both_ways(matrix: sparse.dia_array) -> np.ndarray:
            forward = members.T @ (matrix @ members)
            return forward + forward.T

        def at_borders(values: np.ndarray) -> np.ndarray:
            forward = members[:-1].T @ (values[:, None] * members[1:])
            return forward + forward.T

        return cls(
            steps=members.sum(axis=0),
            weights=weights,
            voiced_steps=speech.is_voiced.mean(axis=1) @ members,
            products=products(points),
            residual_products=products(points.residual),
            product_weights=np.outer(weights, weights) - weighted.T @ sums_near(weighted),
            heard_together=both_ways(speech.heard_together),
            heard_as_two=both_ways(speech.heard_as_two),
            borders=at_borders(np.ones(len(speech) - 1)),
            border_log_chances=at_borders(np.log(speech.changes)),
            overlaps=at_borders(speech.overlaps[1:]),
        )

    @classmethod
    def of_separate(cls, clusters: Iterable[Points]) -> Self:
        """The same for clusters that never meet, of which only one is in memory at a time."""
        each, sums, residual_sums = [], [], []
        for points in clusters:
            each.append(cls.of(points, np.zeros(len(points.speech), int)))
            sums.append(points.weighted.sum(axis=0))
            residual_sums.append(points.residual.weighted.sum(axis=0))
        stacked = (np.concatenate([getattr(one, f.name) for one in each]) for f in fields(cls))
        own = cls(*(np.diag(sums[:, 0]) if sums.ndim == 2 else sums for sums in stacked))
        is_own = np.eye(len(own), dtype=bool)
        return replace(
            own,
            products=np.where(is_own, own.products, np.inner(sums, sums)),
            residual_products=np.where(
                is_own, own.residual_products, np.inner(residual_sums, residual_sums)
            ),
            product_weights=np.where(
                is_own, own.product_weights, np.outer(own.weights, own.weights)
            ),
        )

    def __len__(self) -> int:
        return len(self.steps)

    def joined(self, pair: Pair) -> Self:
        return type(self)(*(joined(getattr(self, field.name), pair) for field in fields(self)))

    @cached_property
    def log_distances(self) -> np.ndarray:
        """The logs of the squared distances between the means, which chance does not inflate."""
        return self._log_distances(self.products)

    @property
    def residual_log_distances(self) -> np.ndarray:
        return self._log_distances(self.residual_products)

    @property
    def log_shares_heard_as_two(self) -> np.ndarray:
        """This and the next measure start from their usual values."""
        heard_as_two = self.heard_as_two + 100 * _USUALLY_HEARD_AS_TWO
        return np.log(heard_as_two / (self.heard_together + 100))

    @property
    def mean_border_log_chances(self) -> np.ndarray:
        """People change over at pauses. The moods of one voice change in mid-sentence."""
        return (self.border_log_chances + _USUAL_BORDER) / (self.borders + 1)

    def costs(self, marked_steps: np.ndarray) -> np.ndarray:
        """The log of Ward's cost of each join, which is raised where a change was heard.

        Ward's method feeds small clusters first. But the first clusters are people, with these
        `marked_steps`, and the less one of them is known to say, the less is likely to be theirs.
        """
        errors, rarities = 1 / self.weights.clip(1), np.zeros(len(self))
        if named := len(marked_steps):
            enough = marked_steps.clip(max=_ENOUGH_MARKED_STEPS)
            rarities[:named] = np.log(enough.max() / enough)
            errors[:named] = errors[:named].min()
        heard = self.log_shares_heard_as_two + self.mean_border_log_chances
        ward = self.log_distances - np.log(np.add.outer(errors, errors))
        return ward + _SEGMENTER_WEIGHT * heard + np.add.outer(rarities, rarities)

    def _log_distances(self, products: np.ndarray) -> np.ndarray:
        means = products / (self.product_weights + 10)
        return np.log((np.add.outer(means.diagonal(), means.diagonal()) - 2 * means).clip(0) + 0.5)


def joined(sums: np.ndarray, pair: Pair) -> np.ndarray:
    """Along each axis, add the pair's second entry to its first, and take the second out."""
    for _ in range(sums.ndim):
        rest = np.delete(sums, pair[1], axis=0)
        rest[pair[0]] += sums[pair[1]]
        sums = rest.T
    return sums


def least(values: np.ndarray, is_allowed: np.ndarray) -> Pair | None:
    """The allowed pair that has the least value."""
    values = np.where(np.triu(is_allowed, 1), values, np.inf)
    pair = divmod(int(values.argmin()), len(values))
    return pair if values[pair] < np.inf else None
