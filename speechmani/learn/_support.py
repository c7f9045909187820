"""How far a classifier's confidence may be believed at a point."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from speechmani.base import Rows
from speechmani.geometry import query_neighbors, sample_rows

_MOST_POINTS = 2000
_ON_ISLAND = 0.25
_LEAST = 1e-3


@dataclass(frozen=True, eq=False)
class Support:
    """Some fitted `points`, whether the graph joins each to a label, and their usual `reach`."""

    points: np.ndarray
    is_reached: np.ndarray
    reach: float

    @classmethod
    def of(cls, nodes: Rows, is_reached: np.ndarray) -> Self:
        rows = sample_rows(nodes.shape[0], _MOST_POINTS, 0)
        points = np.asarray(nodes[rows])
        distances = query_neighbors(points, points, min(6, len(points)))[1]
        return cls(points, is_reached[rows], 2 * float(distances.max()) or 1.0)

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """1 among the data, falling towards 0 away from it and on an island with no label."""
        nearest, distance = query_neighbors(self.points, points.astype(self.points.dtype), 1)
        beyond = np.clip(np.nan_to_num(distance.astype(float), nan=np.inf) / self.reach - 1, 0, 9)
        belief = np.where(self.is_reached[nearest], 1, _ON_ISLAND) * np.exp(-(beyond**2))
        return np.maximum(belief, _LEAST)
