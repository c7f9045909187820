from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from toy_language import RATE, said

from speechmani import Recording, Segment
from speechmani.features import Mfcc, extract_frames
from speechmani.phones.transcribe._utterances import in_phrases, transcribed, untranscribed


@pytest.fixture(scope="module")
def take():
    """Three utterances of 1.1 s, which start at 2, 5.1 and 8.2 s."""
    pause, speech = np.zeros(2 * RATE), said("sámi samí")
    sound = np.concatenate([pause, speech, pause, speech, pause, speech, pause])
    return Recording.from_samples(
        sound + np.random.default_rng(0).normal(0, 1e-4, len(sound)), RATE
    )


def times(recording, *utterances):
    found = untranscribed(
        extract_frames([recording], Mfcc()), [replace(recording, utterances=utterances)]
    )
    return np.array([(each.start, each.end) for each in found])


def test_a_recording_is_cut_at_its_pauses(take):
    assert times(take) == pytest.approx(np.array([(2, 3.1), (5.1, 6.2), (8.2, 9.3)]), abs=0.3)


def test_an_empty_utterance_keeps_its_times_and_a_written_or_deleted_one_is_left_alone(take):
    own = Segment(1.5, 3.5, "sámi"), Segment(4.9, 6.6, ""), Segment(8, 9.5, "", source="checked")
    assert times(take, *own).tolist() == [[4.9, 6.6]]


def test_speech_with_no_pause_is_still_cut():
    sound = np.tile(said("sámi samí")[RATE // 4 : -RATE // 4], 60)
    found = times(Recording.from_samples(sound, RATE))
    assert np.diff(found).max() <= 15.5
    assert np.diff(found).sum() == pytest.approx(len(sound) / RATE, abs=0.5)
    assert all(a[1] <= b[0] for a, b in pairwise(found))


def test_timed_words_make_utterances_that_end_at_the_longest_pauses(take):
    words = [Segment(start, start + 2, "la") for start in (0, 2, 4.5, 6.6, 8.6)]
    assert [(u.start, u.text) for u in in_phrases(take, words)] == [(0, "la la"), (4.5, "la la la")]


def test_words_that_were_corrected_one_by_one_are_no_transcript(take):
    word = Segment(2, 2.5, "sámi")
    assert transcribed([replace(take, words=(word,))])
    assert not transcribed([replace(take, words=(replace(word, source="checked"),))])
