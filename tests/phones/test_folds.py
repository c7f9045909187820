from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from speechmani import Segment, SpeechmaniError
from speechmani.base import UNKNOWN
from speechmani.corpus import Corpus, Recording
from speechmani.phones.evaluate._folds import MOST_TEST_S, labelled_tokens, split


def recording(name, speaker="one", labels="abab", start=0.0, duration_s=None):
    segments = tuple(
        Segment(start + i / 10, start + (i + 1) / 10, label) for i, label in enumerate(labels)
    )
    duration_s = duration_s or start + len(labels) / 10 + 0.3
    return Recording(name, Path(name), speaker, duration_s, 16000, segments=segments)


def folds_of(*recordings):
    return split(Corpus(Path("corpus"), recordings))


def frames(excerpts):
    return [
        (part.source.name, row)
        for part in excerpts
        for row in range(round(part.source.duration_s * 100))[part.rows]
    ]


def test_a_held_out_speaker_s_unlabelled_audio_is_held_out_too():
    held_out, folds = folds_of(
        recording("a1", "a"),
        recording("a2", "a", labels=""),
        recording("b1", "b"),
        recording("c1", "c", labels=[UNKNOWN]),
    )
    assert held_out == "speakers"
    names = [[[part.source.name for part in side] for side in (f.train, f.test)] for f in folds]
    assert names == [[["b1", "c1"], ["a1"]], [["a1", "a2", "c1"], ["b1"]]]


def test_one_labelled_speaker_gives_recordings_in_balanced_folds():
    labelled = [recording(f"r{n}", labels="ab" * (1 + n % 2)) for n in range(8)]
    held_out, folds = folds_of(*labelled, recording("other", "two", labels=""))
    assert held_out == "recordings"
    assert [len(list(labelled_tokens(p.recording for p in f.test))) for f in folds] == [6] * 4


def test_only_the_labelled_part_of_a_long_recording_is_held_out():
    held_out, folds = folds_of(recording("long", labels="ab" * 40, start=100, duration_s=7200))
    assert held_out == "stretches of time"
    for fold in folds:
        assert sum(part.recording.duration_s for part in fold.test) <= 2.5 + 1e-9
        assert sum(part.recording.duration_s for part in fold.train) >= 7197.5 - 1e-9


def test_a_fold_tests_on_a_bounded_amount():
    _, folds = folds_of(*(recording(f"r{n}", labels="ab" * 3000) for n in range(2)))
    assert MOST_TEST_S <= sum(part.recording.duration_s for part in folds[0].test) < 340


def test_too_few_labels_to_hold_any_out():
    with pytest.raises(SpeechmaniError, match="corpus: there are too few labels"):
        folds_of(recording("only", labels="ab"))


@given(st.lists(st.tuples(st.sampled_from([0, 0, 3, 1700]), st.integers(25, 900)), min_size=8))
def test_each_token_of_one_recording_is_tested_once_and_never_beside_its_own_audio(layout):
    segments, time = [], 0
    for number, (gap_ms, length_ms) in enumerate(layout):
        time += gap_ms + length_ms
        segments.append(Segment((time - length_ms) / 1000, time / 1000, f"p{number}"))
    source = Recording("r", Path("r"), "one", time / 1000 + 1, 16000, segments=tuple(segments))
    starts = {segment.label: segment.start for segment in segments}
    tested = []
    for fold in folds_of(source)[1]:
        assert not set(frames(fold.train)) & set(frames(fold.test))
        train, test = (
            [token.label for token in labelled_tokens(part.recording for part in side)]
            for side in (fold.train, fold.test)
        )
        assert sorted(train + test) == sorted(starts)
        tested += test
        for part in (*fold.train, *fold.test):
            for token in part.recording.segments:
                assert part.offset_s + token.start == pytest.approx(starts[token.label], abs=0.0051)
    assert tested == list(starts)
