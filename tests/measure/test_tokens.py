import numpy as np
import pytest

from speechmani import Recording, Segment, tract
from speechmani.measure import LabelledToken, LearnedTracker, RecordingTracks, measure_tokens
from speechmani.measure._moments import spectral_moments
from speechmani.measure._normalisation import lobanov, nearey


def test_a_value_near_the_edge_comes_from_the_tokens_own_frames():
    tracks = RecordingTracks(np.repeat([[1.0], [2.0], [3.0]], 10, axis=0))
    assert tracks.at(Segment(0.1, 0.2, "a"), [0, 0.5, 1]).ravel().tolist() == [2, 2, 2]


def test_a_long_recording_has_no_seams(monkeypatch):
    said = tract.speak("i a u " * 6, f0_hz=[140, 100])
    recording, tracker = Recording.from_samples(said.samples, 16000), LearnedTracker(17.5)
    whole = RecordingTracks.of(recording, tracker, everywhere=True).values
    monkeypatch.setattr("speechmani.measure._recording_tracks._STRETCH_FRAMES", 130)
    np.testing.assert_allclose(
        RecordingTracks.of(recording, tracker, everywhere=True).values, whole, rtol=0.01
    )


def test_the_moments_of_flat_noise():
    centre, spread, skewness, kurtosis = spectral_moments(
        np.random.default_rng(0).normal(size=160_000), 16000
    )
    assert (centre, spread) == pytest.approx((4250, 7500 / 12**0.5), rel=0.02)
    assert (skewness, kurtosis) == pytest.approx((0, -1.2), abs=0.05)


@pytest.mark.parametrize("normalise", [lobanov, nearey])
def test_a_longer_tract_and_a_repeated_vowel_change_nothing(normalise):
    vowels = np.array([[300.0, 2300], [750, 1200], [320, 800]])
    formants = np.vstack([vowels, 0.8 * vowels, 0.8 * vowels[:1]])
    found = normalise(formants, np.array(list("aaabbbb")), np.array(list("iauiaui")))
    assert found[3:6] == pytest.approx(found[:3])


def test_each_doubt_is_flagged():
    phones = [*"ia" * 8, "u", "a", "sil"]
    said = tract.speak(phones, duration_s=[0.15] * 17 + [0.03, 0.2], variation=0.03)
    samples = said.samples.copy()
    samples[2400:4800] = (20 * samples[2400:4800]).clip(-1, 1)
    labels = [*phones[:16], "i", "a", "a"]
    segments = [
        Segment(s.start, s.end, label) for s, label in zip(said.segments, labels, strict=True)
    ]
    recording = Recording.from_samples(samples, 16000, segments=segments)
    flags = measure_tokens(
        [recording], [LabelledToken(recording, s, "ana") for s in segments]
    ).flags
    assert not any(flags[3:15])
    for number, reason in {1: "clipped", 16: "outlier", 17: "short", 18: "unvoiced"}.items():
        assert reason in flags[number]
