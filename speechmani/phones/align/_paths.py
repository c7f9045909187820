"""The best path through a lattice, and the posterior of a chain of states around that path."""

import numpy as np

from speechmani.base import compiled

JUNCTION = -1
"""The column of a node that takes no time."""


@compiled
def best_path(
    scores: np.ndarray,
    columns: np.ndarray,
    first_arcs: np.ndarray,
    sources: np.ndarray,
    costs: np.ndarray,
    open_ended: bool,
) -> np.ndarray:
    """The node of each frame on the best path from node 0 to the last node, or to any node.

    Node n scores ``scores[frame, columns[n]]`` and may repeat at no cost. The arcs into it are
    those from ``first_arcs[n]`` to ``first_arcs[n + 1]``. A junction's arcs come from earlier
    nodes. O(frames · nodes) time and memory.
    """
    frames, nodes = len(scores), len(columns)
    taken = np.zeros((frames + 1, nodes), np.uint16)  # 0 for a repeat, or the arc's rank from 1
    before, now = np.full(nodes, -np.inf), np.full(nodes, -np.inf)
    for step in range(frames + 1):
        for node in range(nodes):
            column = columns[node]
            if column == JUNCTION:
                best = 0.0 if step == 0 and node == 0 else -np.inf
            else:
                best = before[node]
            rank = 0
            for arc in range(first_arcs[node], first_arcs[node + 1]):
                source = sources[arc]
                total = (now[source] if column == JUNCTION else before[source]) - costs[arc]
                if total > best:
                    best, rank = total, arc - first_arcs[node] + 1
            if column != JUNCTION and step:
                best += scores[step - 1, column]
            now[node], taken[step, node] = best, rank
        before, now = now, before

    node = nodes - 1
    if open_ended:
        for other in range(nodes):
            if before[other] > before[node]:
                node = other
    path, step = np.empty(frames, np.int64), frames
    while step:
        rank = taken[step, node]
        if columns[node] != JUNCTION:
            step -= 1
            path[step] = node
        elif not rank:
            return path[:0]  # the frames are too few for any path
        if rank:
            node = sources[first_arcs[node] + rank - 1]
    return path


@compiled
def chain_posterior(likelihoods: np.ndarray, entries: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    """The probability of each state in each frame, for states that are passed through in order.

    All three matrices are bands: cell ``[t, k]`` is about state ``firsts[t] + k`` in frame t.
    `entries` weighs arriving in that state then, against staying in it. The band rises by at most
    one state a frame, and the likelihoods are zero wherever no path may go.
    """
    frames, width = likelihoods.shape
    posterior = np.zeros((frames, width))
    arrived = np.zeros((frames, width))  # the share of a cell's paths that have just entered it
    for frame in range(frames):
        shift = firsts[frame] - firsts[frame - 1] if frame else 0
        total = 0.0
        for k in range(width):
            stay, enter = (0.0, 0.0) if frame else (1.0, 0.0)
            if frame and k + shift < width:
                stay = posterior[frame - 1, k + shift]
            if frame and k + shift > 0:
                enter = posterior[frame - 1, k + shift - 1] * entries[frame, k]
            if stay + enter > 0:
                arrived[frame, k] = enter / (stay + enter)
                posterior[frame, k] = (stay + enter) * likelihoods[frame, k]
                total += posterior[frame, k]
        for k in range(width):
            posterior[frame, k] /= total
    # Handing each cell's probability back to its sources needs no scaling, so it cannot underflow.
    for frame in range(frames - 1, 0, -1):
        shift = firsts[frame] - firsts[frame - 1]
        for k in range(width):
            posterior[frame - 1, k] = 0.0
        for k in range(width):
            if k + shift < width:
                posterior[frame - 1, k + shift] += posterior[frame, k] * (1 - arrived[frame, k])
            if k + shift > 0:
                posterior[frame - 1, k + shift - 1] += posterior[frame, k] * arrived[frame, k]
    return posterior
