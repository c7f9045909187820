"""Viterbi search with a beam, by passing tokens from state to state (Young and others 1989)."""

from dataclasses import dataclass
from heapq import heapify, heappop, heappush
from typing import Any

import numpy as np

from speechmani.base import compiled
from speechmani.phones.search._graph import NO_OUTPUT, SearchGraph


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
    >>> path = best_path(SearchGraph.of(*a_then_b, finals=2), np.eye(2)[[0, 0, 1, 0, 1, 1, 1]])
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
    totals, histories = np.full(count, -np.inf), np.full(count, -1, np.int32)
    # A history is the number of a link: an output, its frame, and the history before it.
    links = [(np.int32(0), np.int32(0), np.int32(0)) for _ in range(0)]
    reached, totals[start], best, width = [start], 0.0, 0.0, beam

    def follow(arc: np.void, total: float, history: int, frame: int) -> None:
        if totals[arc["target"]] == -np.inf:
            reached.append(arc["target"])
        totals[arc["target"]], histories[arc["target"]] = total, history
        if arc["output"] != NO_OUTPUT:
            histories[arc["target"]] = len(links)
            links.append((arc["output"], np.int32(frame), np.int32(history)))

    for frame in range(len(scores) + 1):
        # Arcs that take no time lead to later states, so the earliest state's total is final.
        waiting = [s for s in reached if first_arcs[2 * s + 1] < first_arcs[2 * s + 2]]
        heapify(waiting)
        while waiting:
            state = heappop(waiting)
            if totals[state] < best - width:
                continue
            for number in range(first_arcs[2 * state + 1], first_arcs[2 * state + 2]):
                target: Any = np.int64(arcs[number]["target"])
                total = totals[state] + arcs[number]["weight"]
                if total > totals[target]:
                    goes_on = first_arcs[2 * target + 1] < first_arcs[2 * target + 2]
                    if goes_on and totals[target] == -np.inf:
                        heappush(waiting, target)
                    follow(arcs[number], total, histories[state], frame)
        if frame == len(scores):
            break

        kept = [(s, totals[s], histories[s]) for s in reached if totals[s] >= best - width]
        width = 0.8 * width if len(kept) > most_states else min(width / 0.8, beam)
        for state in reached:
            totals[state] = -np.inf
        reached.clear()
        best = -np.inf
        for state, before, history in kept:
            for number in range(first_arcs[2 * state], first_arcs[2 * state + 1]):
                arc = arcs[number]
                total = before + arc["weight"] + scores[frame, arc["column"]]
                if total > totals[arc["target"]] and total >= best - width:
                    best = max(best, total)
                    follow(arc, total, history, frame)

    best, history = -np.inf, -1
    for state in reached:
        if totals[state] + final_weights[state] > best:
            best, history = totals[state] + final_weights[state], histories[state]
    written = []
    while history >= 0:
        written.append((links[history][0], links[history][1]))
        history = links[history][2]
    return written, best
