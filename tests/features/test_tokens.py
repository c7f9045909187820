from itertools import combinations, pairwise

import numpy as np
import pytest
from buzzes import spoken_corpus
from hypothesis import given
from hypothesis import strategies as st

from speechmani.base import UNKNOWN, Segment
from speechmani.features import (
    Mfcc,
    extract_frames,
    token_vectors,
)
from speechmani.features._stretches import SHORTEST_FRAMES, best_cuts, steady_stretches
from speechmani.features._tokens import _pool, scaled_token_vectors


@pytest.fixture
def spoken(tmp_path):
    recordings, truth = spoken_corpus(tmp_path / "corpus")
    return extract_frames(recordings, Mfcc()), recordings, [truth[r.name] for r in recordings]


def test_a_frame_counts_by_how_much_of_it_is_inside():
    ramp = np.arange(10.0)[:, None]
    pooled = _pool(ramp, np.eye(5), np.array([[0, 0, 0.5, 2.5, 2.75, 6]]))
    np.testing.assert_allclose(pooled.ravel(), [0, 0, 1, 2, (0.25 * 2 + 3 + 4 + 5) / 3.25])


def test_tokens_lie_nearest_their_own_vowel(spoken):
    vectors = token_vectors(*spoken)
    labels = np.array([segment.label for each in spoken[2] for segment in each])
    distances = np.linalg.norm(vectors[:, None] - vectors, axis=2)
    assert (labels[distances.argsort(axis=1)[:, 1]] == labels).all()


def test_stored_scales_give_a_speaker_the_same_vectors(spoken):
    frames, recordings, segments = spoken
    vectors, scales = scaled_token_vectors(frames, recordings, segments)
    alone, _ = scaled_token_vectors(frames, recordings[:2], segments[:2], scales)
    np.testing.assert_allclose(alone, vectors[:16], atol=0.03)


def test_odd_tokens_give_finite_vectors(spoken):
    frames, recordings, _ = spoken
    end = recordings[-1].duration_s
    odd = [Segment(0, end, "a"), Segment(0.5, 0.5001, "a"), Segment(end - 1e-4, end, "a")]
    assert np.isfinite(token_vectors(frames, recordings, [[], [], [], odd])).all()
    assert np.isfinite(token_vectors(frames, recordings, [[], [], [], odd[:1]])).all()
    assert token_vectors(frames, recordings, [[]] * 4).shape == (0, 66)


def test_stretches_find_the_vowels(spoken):
    frames, recordings, truth = spoken
    spans = [(r, Segment(0.0, r.duration_s, UNKNOWN)) for r in recordings]
    for stretches, vowels in zip(steady_stretches(frames, spans), truth, strict=True):
        assert len(stretches) <= len(vowels) + 4
        for vowel in vowels:
            assert (
                min(abs(s.start - vowel.start) + abs(s.end - vowel.end) for s in stretches) < 0.05
            )


def test_stretches_stay_inside_their_span(spoken):
    frames, recordings, _ = spoken
    spans = [Segment(0.333, 0.777, ""), Segment(0.5, 0.52, ""), Segment(0.501, 0.502, "")]
    some, *none = steady_stretches(frames, [(recordings[1], span) for span in spans])
    assert (some[0].start, some[-1].end) == (0.34, 0.77)
    assert none == [[], []]


@given(st.integers(0, 1000), st.integers(3, 13))
def test_the_cuts_are_the_best_of_all(seed, count):
    frames = np.random.default_rng(seed).normal(size=(count, 2))

    def cost(edges):
        return sum(1.5 + (b - a) * frames[a:b].var(axis=0).sum() for a, b in pairwise(edges))

    every = ((0, *cuts, count) for n in range(4) for cuts in combinations(range(1, count), n))
    allowed = (edges for edges in every if min(np.diff(edges)) >= SHORTEST_FRAMES)
    assert cost(best_cuts([frames], 1.5)[0]) == pytest.approx(min(map(cost, allowed)))
