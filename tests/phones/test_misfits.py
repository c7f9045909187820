"""Sound that does not fit: noise and music, and speech with the wrong phones."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from speechmani import PhoneLabeller, Recording, SpeechmaniWarning, jobs, read_corpus, tract
from speechmani.features import extract_frames
from speechmani.phones import score_segments
from speechmani.phones._speech_activity import non_speech

pytestmark = pytest.mark.usefixtures("few_landmarks")
RATE, PHONES = 16_000, "i a u m s sil"
TIME_S = np.arange(3 * RATE) / RATE
NOTES_HZ = 220 * 2 ** (np.array([0, 4, 7, 12, 9, 5, 7, 2, 0, 7, 4, 0]) / 12).repeat(RATE // 4)
OTHER_SOUNDS = {
    "noise": 0.1 * np.random.default_rng(0).normal(size=len(TIME_S)),
    "hum": sum(0.1 / n * np.sin(2 * np.pi * 50 * n * TIME_S) for n in (1, 2, 3, 5)),
    "silence": 0 * TIME_S,
    "music": sum(0.2 / n * np.sin(2 * np.pi * n * NOTES_HZ * TIME_S) for n in range(1, 7))
    * np.exp(-8 * (TIME_S % 0.25)),
}


@pytest.fixture(scope="module")
def labellers(spoken, whisper):
    corpus = read_corpus(spoken / "man01")
    return {kind: PhoneLabeller(features=kind).fit(corpus) for kind in ("whisper", "mfcc")}


def phones(segments):
    return [s for s in segments if s.label not in ("sil", "")]


@pytest.mark.parametrize(
    ("features", "sound"),
    [("whisper", "music"), *((f, s) for f in ("whisper", "mfcc") for s in list(OTHER_SOUNDS)[:3])],
)
def test_other_sound_gets_no_phones(labellers, features, sound):
    with pytest.warns(SpeechmaniWarning, match="no speech was heard"):
        [found] = labellers[features].label(OTHER_SOUNDS[sound], RATE)
    assert (found.start, found.end, found.label) == (0, 3, "sil")


@pytest.mark.parametrize("sound", ["noise", "music"])
def test_speech_beside_other_sound_keeps_its_phones(labellers, spoken, sound):
    truth = read_corpus(spoken / "man01").recordings[0]
    samples = soundfile.read(truth.path)[0]
    both = np.concatenate([samples, np.zeros(RATE // 2), OTHER_SOUNDS[sound]])
    found = labellers["whisper"].label(both, RATE, speaker=truth.speaker)
    assert [s.label for s in phones(found)] == [s.label for s in phones(truth.segments)]


@pytest.mark.parametrize("features", ["whisper", "mfcc"])
def test_a_sustained_vowel_is_speech(labellers, features):
    said = tract.speak("sil a sil", duration_s=[0.3, 3, 0.3])
    sound = Recording.from_samples(said.samples, said.sample_rate)
    frames = extract_frames([sound], labellers[features].frames_.front_end)
    assert non_speech(frames, sound) == []


@pytest.mark.usefixtures("whisper")
def test_confidence_falls_with_the_wrong_inventory_and_the_corpus_is_named(spoken):
    truth = read_corpus(spoken / "man01")
    bare = replace(truth, recordings=tuple(r.with_segments([]) for r in truth.recordings))
    right = PhoneLabeller(inventory=PHONES).fit(bare).label_corpus()
    with pytest.warns(SpeechmaniWarning, match=r"The corpus: .* often heard, such as \[.*s"):
        wrong = PhoneLabeller(inventory="e o l k sil").fit(bare).label_corpus()
    means = [
        np.mean([s.confidence for tier in found.values() for s in phones(tier)])
        for found in (right, wrong)
    ]
    assert means[0] > 0.5
    assert means[1] < 0.15


@pytest.mark.usefixtures("whisper")
def test_half_of_the_phones_of_english_are_not_trusted_more_than_they_deserve(data):
    truth = read_corpus(data("timit-sample") / "dr1-fvmh0", phone_map="timit39")
    bare = replace(truth, recordings=tuple(r.with_segments([]) for r in truth.recordings))
    names = sorted({s.label for r in truth.recordings for s in phones(r.segments)})
    with pytest.warns(SpeechmaniWarning, match="does not fit"):
        found = PhoneLabeller(inventory=[*names[::2], "sil"]).fit(bare).label_corpus()
    scores = score_segments([r.segments for r in truth.recordings], list(found.values()))
    excess = [b.confidence - b.accuracy for b in scores.reliability]
    assert np.average(excess, weights=[b.segments for b in scores.reliability]) < 0.15


@pytest.mark.usefixtures("whisper")
def test_a_recording_of_noise_is_named_in_the_result_and_the_report(spoken, tmp_path):
    corpus = shutil.copytree(spoken / "man01", tmp_path / "corpus")
    soundfile.write(corpus / "fan.wav", OTHER_SOUNDS["noise"], RATE)
    with pytest.warns(SpeechmaniWarning, match="fan.wav: no speech"):
        result = jobs.label(corpus, tmp_path / "out")
    assert not phones(result.segments["fan.wav"])
    assert [line[:18] for line in result.misfits] == ["fan.wav: no speech"]
    assert "fan.wav: no speech" in result.report.read_text("utf-8")
