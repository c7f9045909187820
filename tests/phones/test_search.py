"""The search against following every path."""

import numpy as np
import pytest

from speechmani.phones import NO_FRAME, NO_OUTPUT, SearchGraph, arcs, best_path


def every_path(listed, final_weights, scores, state=0, frame=0):
    if frame == len(scores):
        yield final_weights[state], []
    for _, target, column, weight, output in listed[listed["source"] == state].tolist():
        takes_time = column != NO_FRAME
        if frame + takes_time <= len(scores):
            gain = weight + (scores[frame, column] if takes_time else 0)
            written = [] if output == NO_OUTPUT else [(output, frame)]
            for total, rest in every_path(
                listed, final_weights, scores, target, frame + takes_time
            ):
                yield gain + total, written + rest


@pytest.mark.parametrize("seed", range(20))
def test_it_finds_the_best_path_through_any_graph(seed):
    random = np.random.default_rng(seed)
    sources = random.integers(5, size=6)
    listed = np.concatenate(
        [
            arcs(*random.integers(6, size=(2, 14)), random.integers(3, size=14)),
            arcs(sources, random.integers(sources + 1, 6)),
            arcs([0, 5], [5, 5], column=[1, 2]),
        ]
    )
    listed["weight"], listed["output"] = random.normal(size=22), random.integers(-1, 4, 22)
    graph = SearchGraph.of(listed, finals=[2, 5], final_weights=random.normal(size=2))
    scores = random.normal(size=(4, 3))
    total, written = max(every_path(listed, graph.final_weights, scores))
    path = best_path(graph, scores)
    assert path.score == pytest.approx(total, abs=1e-5)
    assert list(zip(path.outputs, path.edges, strict=False)) == written


def two_ways(finals):
    """Output 1 starts 5 ahead of output 2, which then gains 3 a frame."""
    entries = arcs(0, [1, 2], column=0, weight=[5, 0], output=[1, 2])
    return SearchGraph.of(entries, arcs([1, 2], [1, 2], column=0, weight=[0, 3]), finals=finals)


@pytest.mark.parametrize(("beam", "output"), [(4, 1), (6, 2)])
def test_the_beam_drops_a_path_that_falls_behind(beam, output):
    assert best_path(two_ways([1, 2]), np.zeros((9, 1)), beam).outputs.tolist() == [output]


def test_the_beam_never_loses_the_only_path_that_ends():
    assert best_path(two_ways([2]), np.zeros((9, 1)), beam=4).outputs.tolist() == [2]


def test_too_few_frames_have_no_path():
    assert best_path(SearchGraph.of(arcs([0, 1], [1, 2], 0), finals=2), np.zeros((1, 1))) is None


def test_a_cycle_that_takes_no_time_is_refused():
    with pytest.raises(ValueError, match="later state"):
        SearchGraph.of(arcs([0, 1], [1, 0]), finals=1)
