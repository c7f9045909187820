"""Both graphs of `label` against trying every answer."""

from itertools import combinations, pairwise, product

import numpy as np
import pytest

from speechmani.phones import best_path
from speechmani.phones.decode._loops import phone_loop, segment_loop, with_entries
from speechmani.phones.decode._settings import Decoding
from speechmani.phones.decode._states import States

MOST_PIECES = 4


def viterbi(scores, switches, boundaries=0.0):
    states = scores.shape[2]
    path = best_path(phone_loop(switches, states), with_entries(scores, boundaries))
    return path.edges[::states], path.outputs[::states] // states


def tilings(count):
    for cuts in range(count):
        for inner in combinations(range(1, count), cuts):
            yield list(pairwise([0, *inner, count]))


def best_by_search(count, switches, span_score):
    def total(spans, classes):
        own = sum(span_score(*span, c) for span, c in zip(spans, classes, strict=True))
        return own + sum(switches[pair] for pair in pairwise(classes))

    possible = (s for s in tilings(count) if all(np.isfinite(span_score(*x, 0)) for x in s))
    answers = [(s, c) for s in possible for c in product(range(len(switches)), repeat=len(s))]
    spans, classes = max(answers, key=lambda answer: total(*answer))
    return spans, list(classes)


@pytest.mark.parametrize("seed", range(12))
def test_viterbi_finds_the_best_of_all_segmentations(seed):
    random = np.random.default_rng(seed)
    count, states = 8, 2 + seed % 2
    scores = random.normal(size=(count, 3, states))
    switches, boundaries = random.normal(size=(3, 3)), random.normal(size=count)

    def span_score(start, stop, c):
        paths = (
            pairwise([start, *x, stop]) for x in combinations(range(start + 1, stop), states - 1)
        )
        totals = (sum(scores[a:b, c, s].sum() for s, (a, b) in enumerate(path)) for path in paths)
        return max(totals, default=-np.inf) + (boundaries[start] if start else 0)

    edges, classes = viterbi(scores, switches, boundaries)
    assert (list(pairwise(edges)), classes.tolist()) == best_by_search(count, switches, span_score)


def test_viterbi_keeps_its_precision_over_minutes():
    truth = np.arange(30_000) // 10 % 2
    scores = -300 + 0.05 * np.eye(2)[truth]
    edges, classes = viterbi(np.dstack([scores] * 3), np.full((2, 2), -0.1))
    assert np.array_equal(np.repeat(classes, np.diff(edges)), truth)


@pytest.mark.parametrize("pieces", range(1, 8))
def test_the_lattice_finds_the_best_of_all_joinings(pieces):
    random = np.random.default_rng(pieces)
    scores, switches = random.normal(size=(pieces, MOST_PIECES, 3)), random.normal(size=(3, 3))

    def span_score(first, stop, c):
        return scores[stop - 1, stop - first - 1, c] if stop - first <= MOST_PIECES else -np.inf

    columns = np.column_stack([np.zeros(pieces), scores.reshape(pieces, -1)])
    path = best_path(segment_loop(switches, MOST_PIECES), columns)
    edges, classes = [0, *path.edges[:-1] + 1], path.outputs
    assert (list(pairwise(edges)), classes.tolist()) == best_by_search(pieces, switches, span_score)


@pytest.mark.parametrize("length", [1, 2, 3, 7, 50])
def test_state_shares_are_probabilities_and_symmetric(length):
    shares = States().shares(np.arange(length), np.full(length, length))
    assert shares.min() >= 0
    assert shares.sum(axis=1) == pytest.approx(1)
    assert shares == pytest.approx(shares[::-1, ::-1])


@pytest.mark.parametrize(("length", "edge"), [(1, 0), (2, 1), (9, 3), (40, States().longest_edge)])
def test_a_spans_evidence_follows_its_states(length, edge):
    evidence = States().evidence(np.random.default_rng(0).random((50, 2, 3)))
    states = np.repeat([0, 1, 2], [edge, length - 2 * edge, edge])
    expected = evidence[4 + np.arange(length), :, states].sum(axis=0)
    [found] = States().span_evidence(evidence, np.array([[4, 4 + length]]))
    assert np.diff(found) == pytest.approx(np.diff(expected), abs=1e-3)


@pytest.mark.parametrize(("states", "edges"), [("000111222", [0, 9]), ("001220112", [0, 5, 9])])
def test_a_phone_follows_itself_only_where_it_starts_again(states, edges):
    scores = np.zeros((9, 2, 3))
    scores[np.arange(9), 0, list(map(int, states))] = 4
    found, classes = viterbi(scores, -Decoding().repeat_cost * np.eye(2) - 9 * (1 - np.eye(2)))
    assert (found.tolist(), set(classes)) == (edges, {0})
