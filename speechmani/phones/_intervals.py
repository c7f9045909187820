"""Arithmetic on stretches of time."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from speechmani.base import PAUSE, Segment

SLACK_S = 1e-6
"""Times closer than this are the same time, written with different rounding."""


@dataclass(frozen=True)
class Intervals:
    """Stretches in order of time, none overlapping another, as ``(stretches, 2)`` seconds."""

    edges: np.ndarray

    @classmethod
    def of(cls, segments: Sequence[Segment]) -> Self:
        return cls(np.array([(s.start, s.end) for s in segments], dtype=float).reshape(-1, 2))

    @classmethod
    def merged(cls, segments: Sequence[Segment]) -> Self:
        """The time that the segments cover, though they may overlap and come in any order."""
        edges = np.sort(cls.of(segments).edges, axis=0)
        edges[1:, 0] = np.maximum(edges[1:, 0], edges[:-1, 1])
        return cls(edges)

    @property
    def duration_s(self) -> float:
        return float(np.diff(self.edges).sum())

    def rest(self, start: float, end: float) -> "Intervals":
        """What these stretches leave of the time from `start` to `end`."""
        gaps = np.concatenate([[start], self.edges.ravel(), [end]]).reshape(-1, 2)
        return Intervals(gaps[gaps[:, 1] > gaps[:, 0] + SLACK_S])

    def overlap_s(self, segments: Sequence[Segment]) -> np.ndarray:
        """How much of each segment lies inside these stretches."""
        return self._inside_s(Intervals.of(segments).edges)

    def near(self, times: Sequence[float], reach_s: float) -> list[float]:
        """The times that are inside these stretches, or within reach of one."""
        windows = np.add.outer(times, [-reach_s - 2 * SLACK_S, reach_s + 2 * SLACK_S])
        return np.asarray(times)[self._inside_s(windows) > SLACK_S].tolist()

    def _inside_s(self, windows: np.ndarray) -> np.ndarray:
        if not len(self.edges):
            return np.zeros(len(windows))
        lengths = np.diff(self.edges)[:, 0]
        totals = lengths.cumsum()
        time_so_far = np.column_stack([totals - lengths, totals]).ravel()
        return np.diff(np.interp(windows, self.edges.ravel(), time_so_far))[:, 0]


def covering_labels(targets: Sequence[Segment], segments: Sequence[Segment]) -> list[str]:
    """For each target, the label that covers most of it. Time with no segment counts as `PAUSE`."""
    labels = []
    first = 0
    for target in targets:
        while first < len(segments) and segments[first].end <= target.start:
            first += 1
        cover: defaultdict[str, float] = defaultdict(float)
        for index in range(first, len(segments)):
            segment = segments[index]
            if segment.start >= target.end:
                break
            cover[segment.label] += min(segment.end, target.end) - max(segment.start, target.start)
        uncovered_s = target.duration_s - sum(cover.values())
        cover[PAUSE] += uncovered_s
        labels.append(max(cover, key=lambda label: round(cover[label] / SLACK_S)))
    return labels
