"""Viterbi search with a beam, by passing tokens from state to state (Young and others 1989)."""

from dataclasses import dataclass

import numpy as np

from speechmani.base import compiled
from speechmani.phones.search._graph import NO_FRAME, NO_OUTPUT, SearchGraph

_BLOCK = 16
"""States are visited in order, a block at a time, and a block that no path reached is skipped."""


@dataclass(frozen=True, eq=False)
class BestPath:
    """Output i was written at the frame ``edges[i]``. The last edge is the number of frames."""

    outputs: np.ndarray
    edges: np.ndarray
    score: float

    def by_frame(self) -> np.ndarray:
        """The latest output at each frame, from the first output on."""
        return self.outputs.repeat(np.diff(self.edges))


def best_path(
    graph: SearchGraph, scores: np.ndarray, beam: float = np.inf, most_states: int = 2000
) -> BestPath | None:
    """The path through all of the ``(frames, columns)`` log `scores`, or None if there is none.

    A path is dropped when it falls more than `beam` behind the best, and a finite beam narrows
    while it holds more than `most_states`. If that leaves no path that can end, the search is
    repeated with no beam. The time is O(frames · arcs within the beam).

    >>> from speechmani.phones import arcs
    >>> a_then_b = arcs([0, 1], [1, 2], column=[0, 1], output=[0, 1]), arcs([1, 2], [1, 2], [0, 1])
    >>> path = best_path(SearchGraph.of(*a_then_b, finals=2), np.eye(2)[[0, 0, 1, 1, 0, 1, 1]])
    >>> path.outputs, path.edges, path.score
    (array([0, 1]), array([0, 2, 7]), 6.0)
    """
    if graph.arcs["column"].max() >= scores.shape[1]:  # Compiled code would read past the row.
        raise ValueError("the graph reads a column that the scores lack")
    scores = np.ascontiguousarray(scores, np.float32)
    arrays = graph.arcs, graph.first_arcs, graph.start, graph.final_weights
    written, score = _search(scores, *arrays, float(beam), most_states)
    if score == -np.inf:
        return best_path(graph, scores) if beam < np.inf else None
    outputs, starts = np.array(written[::-1], int).reshape(-1, 2).T
    return BestPath(outputs, np.append(starts, len(scores)), score)


@compiled
def _search(
    scores: np.ndarray,
    arcs: np.ndarray,
    first_arcs: np.ndarray,
    start: int,
    final_weights: np.ndarray,
    beam: float,
    most_states: int,
) -> tuple[list[tuple[int, int]], float]:
    """The best path's outputs and their frames, from last to first, and its score."""
    count = len(final_weights)
    # The rows take turns to hold the paths before the current frame, and those after it.
    totals, is_reached = np.full((2, count), -np.inf), np.zeros((2, count // _BLOCK + 1), np.bool_)
    came_by, histories = np.full((2, count), -1, np.int32), np.full((2, count), -1, np.int32)
    # A history is the number of a link: an output, its frame, and the history before it.
    links = [(np.int32(0), np.int32(0), np.int32(0)) for _ in range(0)]
    totals[0, start], is_reached[0, start // _BLOCK] = 0.0, True
    best, width, best_end, best_history = 0.0, beam, -np.inf, -1
    for frame in range(len(scores) + 1):
        now, floor, best, kept = frame % 2, best - width, -np.inf, 0
        for block in range(is_reached.shape[1]):
            if not is_reached[now, block]:
                continue
            # Arcs that take no time lead to later states, so each total is final when it is read.
            for state in range(_BLOCK * block, min(_BLOCK * (block + 1), count)):
                before, history = totals[now, state], histories[now, state]
                totals[now, state] = -np.inf
                if before < floor or before == -np.inf:
                    continue
                kept += 1
                if came_by[now, state] >= 0:
                    last = arcs[came_by[now, state]]
                    written_at = np.int32(frame - (last["column"] != NO_FRAME))
                    links.append((last["output"], written_at, np.int32(history)))
                    history = len(links) - 1
                if frame == len(scores) and before + final_weights[state] > best_end:
                    best_end, best_history = before + final_weights[state], history
                for number in range(first_arcs[state], first_arcs[state + 1]):
                    arc, row = arcs[number], now
                    target, total = arc["target"], before + arc["weight"]
                    if arc["column"] != NO_FRAME:
                        if frame == len(scores):
                            continue
                        row, total = 1 - now, total + scores[frame, arc["column"]]
                        best = max(best, total)
                        if total < best - width:
                            continue
                    if total > totals[row, target]:
                        totals[row, target], histories[row, target] = total, history
                        came_by[row, target] = -1 if arc["output"] == NO_OUTPUT else number
                        is_reached[row, target // _BLOCK] = True
            is_reached[now, block] = False
        width = 0.8 * width if kept > most_states else min(width / 0.8, beam)

    written = []
    while best_history >= 0:
        written.append((int(links[best_history][0]), int(links[best_history][1])))
        best_history = int(links[best_history][2])
    return written, best_end
