import numpy as np
import parselmouth
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from speechmani import SpeechmaniError, tract
from speechmani.measure import BurgTracker, LearnedTracker, formant_tracks, pitch_track
from speechmani.measure._learned import _steadied

VOICES = {"man": 115, "woman": 210, "child": 280}


def vowel(symbol, voice="man"):
    shape = tract.phone_tract(symbol, voice=voice)
    source = tract.Source(jitter=0.005, shimmer=0.03, aspiration=0.03)
    samples = tract.synthesize(shape, f0_hz=VOICES[voice] * np.array([1.1, 0.9]), source=source)
    return samples, tract.formants(shape).frequency_hz


@pytest.mark.parametrize("voice", VOICES)
def test_any_voice_needs_no_setting(voice):
    sounds, expected = zip(*(vowel(symbol, voice) for symbol in "iɪɛæɑɔuɝ"), strict=True)
    tracker = LearnedTracker.for_speaker(sounds, 16000)
    found = [formant_tracks(each, 16000, tracker=tracker).frequency_hz[25] for each in sounds]
    errors = np.abs(np.array(found) / expected - 1)[:, :3]
    assert errors.max() < 0.25
    assert (np.median(errors, axis=0) < [0.06, 0.02, 0.02]).all()


@pytest.mark.parametrize("rate", [8000, 16000])
def test_telephone_audio_has_no_f4(rate):
    samples, expected = vowel("ɛ", "woman")
    narrow = soxr.resample(soxr.resample(samples, 16000, 8000), 8000, rate)
    found = formant_tracks(narrow, rate).frequency_hz[25]
    assert found[:2] == pytest.approx(expected[:2], rel=0.1)
    assert expected[3] > 3900
    assert np.isnan(found[3])


def test_burgs_method_gives_what_praats_does():
    samples, _ = vowel("ɛ")
    ours = formant_tracks(samples, 16000, tracker=BurgTracker(5000))
    praat = parselmouth.Sound(samples, 16000).to_formant_burg(0.01, 5, 5000)
    expected = [praat.get_value_at_time(n, ours.time_s[25]) for n in (1, 2)]
    assert ours.frequency_hz[25, :2] == pytest.approx(expected, rel=0.01)


@settings(max_examples=15)
@given(st.floats(55, 1500), st.sampled_from([8000, 22050, 48000]), st.floats(1e-4, 1))
def test_pitch_at_any_height_rate_and_gain(f0_hz, rate, gain):
    samples = tract.synthesize(
        tract.phone_tract("a"), f0_hz=f0_hz, duration_s=0.3, sample_rate=rate
    )
    track = pitch_track(gain * np.pad(samples, rate // 5), rate)
    assert track.f0_hz[35] == pytest.approx(f0_hz, rel=0.01)
    assert np.isnan(track.f0_hz[:12]).all()


def test_whisper_has_formants_and_no_pitch():
    shape, noise = tract.phone_tract("æ"), np.random.default_rng(0).normal(size=8000)
    samples = tract.simulate(shape, noise).sound_pa
    found = np.nanmedian(formant_tracks(samples, 16000).frequency_hz[:, :2], axis=0)
    assert found == pytest.approx(tract.formants(shape).frequency_hz[:2], rel=0.08)


@pytest.mark.parametrize("symbol", "iɛaɔu")
def test_a_ringing_formant_is_no_pitch(symbol):
    shape, noise = tract.phone_tract(symbol), np.random.default_rng(0).normal(size=8000)
    whisper = tract.simulate(shape, noise).sound_pa
    assert np.isnan(pitch_track(whisper, 16000).f0_hz).mean() > 0.9
    for f0_hz in 30, 45:
        found = pitch_track(tract.synthesize(shape, f0_hz=f0_hz), 16000).f0_hz[5:-5]
        assert np.isnan(found).all()


@pytest.mark.parametrize("mains_hz", [49.9, 60, 100, 120.1])
@pytest.mark.parametrize("harmonics", [1, 8])
def test_hum_has_no_pitch_and_the_voice_over_it_has(mains_hz, harmonics):
    phase = 2 * np.pi * mains_hz * np.arange(24000) / 16000
    hum = sum(np.sin(n * phase) / n for n in range(1, harmonics + 1))
    hum = 0.02 * hum + np.random.default_rng(0).normal(0, 0.003, len(hum))
    assert np.isnan(pitch_track(hum, 16000).f0_hz).all()
    voice = np.pad(tract.synthesize(tract.phone_tract("a"), f0_hz=120), 8000)
    found = pitch_track(hum + voice, 16000).f0_hz
    assert np.isnan([found[:45], found[105:]]).all()
    assert found[55:95] == pytest.approx(120, rel=0.01)


@pytest.mark.parametrize("track", [formant_tracks, pitch_track])
def test_bad_samples_are_refused_and_empty_ones_give_no_frames(track):
    assert len(track(np.zeros(0), 16000).time_s) == 0
    with pytest.raises(SpeechmaniError, match="one channel"):
        track(np.zeros((100, 2)), 16000)
    with pytest.raises(SpeechmaniError, match="NaN"):
        track([0, np.nan], 16000)


def test_a_doubtful_frame_leans_on_its_neighbours_but_no_leap_or_gap_is_bridged():
    frequency_hz = np.array([500, 500, 620, 500, 500, 1500, 1500, np.nan, 1400])
    uncertainty_hz = np.array([5, 5, 150, 5, 5, 200, 200, np.nan, 200])
    expected = [500, 500, 500, 500, 500, 1500, 1500, np.nan, 1400]
    assert _steadied(frequency_hz, uncertainty_hz) == pytest.approx(expected, abs=3, nan_ok=True)
