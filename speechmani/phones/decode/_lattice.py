"""The one decoder: the sequence of labelled segments with the highest total score.

Many passages advance in step, so that each step is a few array operations and nothing needs
compiling. A step is a frame in the first pass, and a piece of several frames in the second.
"""

from collections.abc import Callable

import numpy as np

Topology = Callable[[np.ndarray, np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
"""Takes one step's scores into the paths' `totals`, and the steps at which they were `begun`.

Both have the shape ``(passages, 1 + slots, classes)``, where slot 0 is a segment that begins now.
It gives the total, and the first step, of each class's best segment that ends with this step.
"""


def through_states(
    totals: np.ndarray, begun: np.ndarray, scores: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Viterbi: a segment spends a step or more in each slot in turn, so it has a minimum length."""
    begun[:, 1:] = np.where(totals[:, :-1] > totals[:, 1:], begun[:, :-1], begun[:, 1:])
    np.add(np.maximum(totals[:, :-1], totals[:, 1:]), scores, out=totals[:, 1:])
    return totals[:, -1], begun[:, -1]


def as_wholes(
    totals: np.ndarray, begun: np.ndarray, scores: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Slot k holds the score of the whole segment of k + 1 steps that ends with this one."""
    totals[:, 1:] = totals[:, :-1]
    candidates = totals[:, 1:] + scores
    return candidates.max(axis=1), begun[:, 0] - candidates.argmax(axis=1)


def best_paths(
    scores: np.ndarray,
    places: np.ndarray,
    topology: Topology,
    switches: np.ndarray,
    boundaries: np.ndarray,
) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each ``(start, stop)`` of `places`, the edges and the classes of its best segments.

    `scores` has the shape ``(steps, slots, classes)``. A segment of class d that follows one of
    class c at step t adds ``switches[c, d] + boundaries[t]``. A passage too short for any path is
    one segment. O(steps · classes²) time.

    >>> scores = np.array([[1, 0], [1, 0], [0, 1], [1, 0], [1, 0], [0, 2], [0, 2]])
    >>> two_states, switches = np.stack([scores, scores], axis=1), np.full((2, 2), -0.5)
    >>> best_paths(two_states, np.array([[0, 7]]), through_states, switches, np.zeros(7))
    [(array([0, 5, 7]), array([0, 1]))]
    """
    lengths = places[:, 1] - places[:, 0]
    starts = places[np.argsort(-lengths), 0]  # so those still under way are always the first ones
    under_way = len(places) - np.bincount(lengths).cumsum()[:-1]
    totals = np.full((len(places), 1 + scores.shape[1], scores.shape[2]), -np.inf)
    totals[:, 0] = 0
    begun = np.zeros(totals.shape, np.int32)
    ending, firsts = np.empty(scores[:, 0].shape), np.empty(scores[:, 0].shape, np.int32)
    next_boundary = np.roll(boundaries, -1)[:, None]
    for step, count in enumerate(under_way.tolist()):
        rows = starts[:count] + step
        begun[:count, 0] = step
        left, firsts[rows] = topology(totals[:count], begun[:count], scores[rows])
        ending[rows] = left
        totals[:count, 0] = (left.T[:, :, None] + switches[:, None]).max(0) + next_boundary[rows]

    paths = []
    for start, stop in places.tolist():
        edges, classes = [stop], [int(ending[stop - 1].argmax())]
        if ending[stop - 1, classes[0]] == -np.inf:
            classes = [int(scores[start:stop].sum(axis=(0, 1)).argmax())]
        else:
            while (edge := start + firsts[edges[-1] - 1, classes[-1]]) > start:
                edges.append(edge)
                classes.append(int((ending[edge - 1] + switches[:, classes[-1]]).argmax()))
        paths.append((np.array([start, *edges[::-1]]), np.array(classes[::-1])))
    return paths
