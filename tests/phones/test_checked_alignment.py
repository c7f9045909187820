"""Aligning again around the phones that a person has checked."""

from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np
import pytest

from speechmani import Segment, read_corpus
from speechmani.corpus import Annotation, Speller, find_transcripts
from speechmani.features import Mfcc, extract_frames
from speechmani.phones import align_transcripts, load_prior


@pytest.fixture(scope="module")
def align(spoken):
    corpus = read_corpus(spoken / "man01")
    frames, prior = extract_frames(corpus.recordings, Mfcc()), load_prior("field")

    def transcribed(recording, checked=()):
        runs = groupby(recording.segments, lambda s: s.label == "sil")
        text = " ".join("".join(s.label for s in run) for is_pause, run in runs if not is_pause)
        said = (Segment(0, recording.duration_s, text),)
        return recording.with_annotation(Annotation(utterances=said, phones=tuple(checked)))

    def first_recording(checked=()):
        first, *rest = corpus.recordings
        recordings = (transcribed(first, checked), *map(transcribed, rest))
        transcripts = find_transcripts(replace(corpus, recordings=recordings), Speller("ipa"))
        return align_transcripts(frames, recordings, transcripts, prior).annotations[first.name]

    return first_recording


@pytest.mark.parametrize("seed", range(8))
def test_checked_phones_stay_and_their_words_have_no_holes(align, seed):
    random, before = np.random.default_rng(seed), align()
    checked = [
        Segment(
            phone.start + random.uniform(-0.03, 0.03),
            phone.end + random.uniform(-0.03, 0.03),
            random.choice([phone.label, phone.label, "x"]),
            source="checked",
        )
        for phone in before.phones[seed % 3 :: 3]
    ]
    after = align(checked)
    assert [s for s in after.phones if s.source == "checked"] == checked
    assert len(after.phones) == len(before.phones)
    assert [word.label for word in after.words] == [word.label for word in before.words]
    for word in after.words:
        own = [s for s in after.phones if word.start < (s.start + s.end) / 2 < word.end]
        assert (own[0].start, own[-1].end) == (word.start, word.end)
        assert all(first.end == second.start for first, second in pairwise(own))
