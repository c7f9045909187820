from dataclasses import replace

import numpy as np
import pytest
from buzzes import spoken_corpus, write_corpus
from hypothesis import given
from hypothesis import strategies as st

from speechmani.base import UNKNOWN, Segment
from speechmani.features import Mfcc, extract_frames
from speechmani.phones._intervals import covering_labels
from speechmani.phones.discover import _suggestions
from speechmani.phones.discover._k_means import representatives
from speechmani.phones.discover._suggestions import choose_tokens, choose_vectors
from speechmani.phones.train._token_space import TokenSpace


@pytest.fixture(scope="module")
def spoken(tmp_path_factory):
    recordings, truth = spoken_corpus(tmp_path_factory.mktemp("corpus"), count=8, vowels="iauɛ")
    return extract_frames(recordings, Mfcc()), recordings, truth


def heard(chosen, truth):
    return sorted(covering_labels([token], truth[r.name])[0] for r, token in chosen)


def test_four_stretches_find_the_four_vowels(spoken):
    frames, recordings, truth = spoken
    assert heard(choose_tokens(frames, recordings, 4), truth) == sorted("iauɛ")


def test_a_phone_with_no_label_comes_first(spoken):
    frames, recordings, truth = spoken
    known = tuple(s for s in truth[recordings[0].name] if s.label != "ɛ")
    labelled = [replace(recordings[0], segments=known), *recordings[1:]]
    assert {s.label for s in known} == set("iau")
    assert heard(choose_tokens(frames, labelled, 1), truth) == ["ɛ"]


def test_marked_tokens_are_offered_as_they_are(spoken):
    frames, recordings, truth = spoken
    marked = [
        replace(r, segments=tuple(replace(s, label=UNKNOWN) for s in truth[r.name][:3]))
        for r in recordings
    ]
    marked[0] = replace(marked[0], offered=marked[0].segments[:2])
    every = choose_tokens(frames, marked, 100)
    assert [token for _, token in every] == [s for r in marked for s in r.segments][2:]
    assert set(choose_tokens(frames, marked, 21)) < set(every)


def test_nothing_offered_or_labelled_or_silent_is_offered(spoken):
    frames, recordings, _ = spoken
    offered = (Segment(0.9, 1.0, UNKNOWN), Segment(0.4, 1.2, UNKNOWN), Segment(0.3, 0.5, UNKNOWN))
    recording = replace(recordings[0], segments=(Segment(1.1, 1.3, "a"),), offered=offered)
    chosen = choose_tokens(frames, [recording], 100)
    assert chosen
    assert all(1.3 <= token.start < recording.duration_s - 0.25 for _, token in chosen)


def test_a_long_corpus_is_searched_in_part(spoken, monkeypatch):
    frames, recordings, _ = spoken
    monkeypatch.setattr(_suggestions, "SEARCHED_S", 4.5)
    assert len({recording.name for recording, _ in choose_tokens(frames, recordings, 99)}) == 2


def test_silence_offers_nothing(tmp_path):
    recordings = write_corpus(tmp_path, {"1.wav": np.zeros(16_800)})
    assert choose_tokens(extract_frames(recordings, Mfcc()), recordings, 5) == []


def test_labels_draw_the_choice_to_where_the_phones_meet():
    vectors = np.random.default_rng(0).uniform(-1, 1, (600, 2)).astype("f")
    space, is_open = TokenSpace(vectors), np.arange(600) >= 30

    def distance_from_the_border(shown):
        labels = np.where(is_open, UNKNOWN, shown)
        return np.abs(
            vectors[choose_vectors(space, vectors, labels, is_open, 40, seed=0), 0]
        ).mean()

    two_phones = np.where(vectors[:, 0] > 0, "a", "b")
    assert distance_from_the_border(two_phones) < 0.8 * distance_from_the_border("a")


@given(st.integers(1, 12), st.integers(0, 3), st.integers(0, 99))
def test_representatives_differ_even_among_copies(count, settled, seed):
    points = np.random.default_rng(seed).integers(2, size=(12, 2)).astype("f")
    assert (
        len(set(representatives(points, np.ones(12), points[:settled], count, seed=seed))) == count
    )
