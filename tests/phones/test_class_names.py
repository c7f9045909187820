"""A result depends on which tokens share a label, and never on what the label is."""

from dataclasses import replace

import numpy as np
import pytest
from buzzes import RESONANCES_HZ, buzz, spoken_corpus
from hypothesis import example, given, settings
from hypothesis import strategies as st

from speechmani import PhoneLabeller
from speechmani.base import UNKNOWN, Segment
from speechmani.corpus import Corpus, Recording, read_corpus

NAMES = st.lists(
    st.sampled_from(["0", "1", "2", "55", "T3", "H", "L", "˥˩", "high", "a", "ʃ", "zero", "猫"]),
    min_size=3,
    max_size=3,
    unique=True,
)


@pytest.fixture(scope="module")
def syllables():
    """Each of three vowels on each of three tones, six times, in one file apiece."""
    random, found = np.random.default_rng(0), []
    for number in range(54):
        vowel, tone = number % 3, number // 3 % 3
        peaks = np.array(RESONANCES_HZ["iau"[vowel]]) * random.normal(1, 0.03, 2)
        sound = buzz(peaks, 0.25, f0_hz=(100, 135, 180)[tone] * random.normal(1, 0.02))
        sound += random.normal(0, 1e-3, len(sound))
        found.append((Recording.from_samples(sound, 16000, name=f"{number:02}"), vowel, tone))
    return found


def classify(recordings, classes, shown, names):
    """Each token's class number, and its confidence."""
    tokens = [
        replace(r, segments=(Segment(0, 0.25, names[c] if n in shown else UNKNOWN),))
        for n, (r, c) in enumerate(zip(recordings, classes, strict=True))
    ]
    found = PhoneLabeller().fit(Corpus.from_recordings(tokens)).label_corpus().values()
    return [names.index(s.label) for [s] in found], [s.confidence or 1 for [s] in found]


@settings(max_examples=4)
@given(names=NAMES, labels_each=st.sampled_from([1, 3]))
@example(names=["2", "1", "0"], labels_each=1)
def test_renaming_the_classes_of_tokens_changes_nothing(syllables, names, labels_each):
    recordings, vowels, _ = zip(*syllables, strict=True)
    shown = range(3 * labels_each)
    usual, sureness = classify(recordings, vowels, shown, ["ee", "ah", "oo"])
    renamed, confidence = classify(recordings, vowels, shown, names)
    assert renamed == usual == list(vowels)
    np.testing.assert_allclose(confidence, sureness, atol=0.01)


def test_tones_are_learned_under_any_names(syllables):
    recordings, _, tones = zip(*syllables, strict=True)
    assert classify(recordings, tones, range(9), ["cat", "dog", "ox"])[0] == list(tones)


def test_one_label_of_each_mandarin_tone_is_enough(data):
    recordings = read_corpus(data("mandarin-tones")).recordings
    tones = np.array(["xyzw"[int(each.path.stem[-1]) - 1] for each in recordings])
    random = np.random.default_rng(0)
    shown = [random.choice(np.flatnonzero(tones == tone)) for tone in "xyzw"]
    tokens = [
        replace(r, segments=(Segment(0, r.duration_s, str(tones[n]) if n in shown else UNKNOWN),))
        for n, r in enumerate(recordings)
    ]
    found = PhoneLabeller().fit(Corpus.from_recordings(tokens)).label_corpus().values()
    assert np.mean([s.label for [s] in found] == tones) > 0.9


@settings(max_examples=2)
@given(names=NAMES)
def test_renaming_the_classes_of_running_speech_changes_nothing(speech, names):
    def labelled(names):
        (first, *rest), truth = speech
        renaming = dict(zip("iau", names, strict=True))
        first = first.with_segments(replace(s, label=renaming[s.label]) for s in truth[first.name])
        labeller = PhoneLabeller(features="mfcc").fit(Corpus.from_recordings([first, *rest]))
        numbers = ["", *names]
        return [
            [(s.start, s.end, numbers.index(s.label)) for s in tier]
            for tier in labeller.label_corpus().values()
        ]

    assert labelled(names) == labelled(["ee", "ah", "oo"])


@pytest.fixture(scope="module")
def speech(tmp_path_factory):
    return spoken_corpus(tmp_path_factory.mktemp("speech"))
