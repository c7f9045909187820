"""Cutting speech into steady stretches, about a phone each, with no labels."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from speechmani.base import UNKNOWN, Segment, map_workers
from speechmani.corpus import Recording
from speechmani.features._frames import Frames
from speechmani.features._matrix import FrameMatrix
from speechmani.features._source import batches
from speechmani.features._tokens import cepstral_reweighting

CUT_COST = 24.0
"""A cut must save this much squared error: that of a little over two frames taken at random."""
SHORTEST_FRAMES = 3
LONGEST_FRAMES = 50

_TASK_FRAMES = 20_000


def steady_stretches(
    frames: Frames, spans: Sequence[tuple[Recording, Segment]]
) -> list[list[Segment]]:
    """Divide each span of a recording where its MFCCs change, into unlabelled tokens.

    The cuts are those that minimise the squared error about each stretch's mean, plus `CUT_COST`
    for each. Dynamic programming finds them in O(frames·`LONGEST_FRAMES`) time.
    """
    cepstral = frames.cepstral()
    rows, origins = [], []
    for recording, span in spans:
        origins.append(cepstral.span(recording).start)
        first, stop = np.round(np.array([span.start, span.end]) / frames.step_s, 6)
        rows.append(range(origins[-1] + int(np.ceil(first)), origins[-1] + int(stop)))
    tasks = batches(rows, len, _TASK_FRAMES)
    done = map_workers(
        partial(_cut_rows, cepstral.unstacked, cepstral_reweighting(frames.front_end)),
        tasks,
        "Finding stretches",
    )
    return [
        [
            Segment(start, end, UNKNOWN)
            for start, end in pairwise(np.round((edges - origin) * frames.step_s, 6).tolist())
        ]
        for edges, origin in zip((each for part in done for each in part), origins, strict=True)
    ]


def _cut_rows(matrix: FrameMatrix, weights: np.ndarray, task: list[range]) -> list[np.ndarray]:
    found = best_cuts([matrix[np.array(rows)] * weights for rows in task], CUT_COST)
    return [rows.start + edges for rows, edges in zip(task, found, strict=True)]


def best_cuts(runs: Sequence[np.ndarray], cut_cost: float) -> list[np.ndarray]:
    """Each run's edges, from 0 to its number of frames; just 0 if it is too short for a stretch.

    The runs advance in step, so that each step of the recursion is one array operation.
    """
    longest, lengths = max(map(len, runs)), np.arange(SHORTEST_FRAMES, LONGEST_FRAMES + 1)
    costs = np.full((longest + 1, len(lengths), len(runs)), np.inf, np.float32)
    for number, frames in enumerate(runs):
        sums = np.vstack([np.zeros(frames.shape[1]), frames.cumsum(axis=0)]).astype(np.float32)
        for place, length in enumerate(lengths[lengths <= len(frames)]):
            # The squared error is Σ‖x‖² − ‖Σx‖²/length, and no cut changes the first term.
            total = sums[length:] - sums[:-length]
            costs[length : len(sums), place, number] = -np.einsum("ij,ij->i", total, total) / length
    best = np.full((LONGEST_FRAMES + longest + 1, len(runs)), np.inf)
    best[LONGEST_FRAMES] = 0
    last_length = np.zeros((longest + 1, len(runs)), np.intp)
    for end in range(SHORTEST_FRAMES, longest + 1):
        candidates = best[LONGEST_FRAMES + end - lengths] + costs[end]
        last_length[end] = SHORTEST_FRAMES + candidates.argmin(axis=0)
        best[LONGEST_FRAMES + end] = candidates.min(axis=0) + cut_cost
    found = []
    for number, frames in enumerate(runs):
        edges = [len(frames) if len(frames) >= SHORTEST_FRAMES else 0]
        while edges[-1] > 0:
            edges.append(edges[-1] - last_length[edges[-1], number])
        found.append(np.array(edges[::-1]))
    return found
