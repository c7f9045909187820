import warnings
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas
import parselmouth
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from speechmani import Recording, Segment, tract
from speechmani.measure import (
    LabelledToken,
    LearnedTracker,
    RecordingTracks,
    measure_tokens,
    measurement_table,
)
from speechmani.measure._moments import spectral_moments
from speechmani.measure._normalisation import Vowels
from speechmani.report.measure._groups import Groups
from speechmani.report.measure._vowel_chart import vowel_charts


def measured(samples, segments, rate=16000):
    recording = Recording.from_samples(samples, rate, segments=segments)
    tokens = [LabelledToken(recording, each, "ana") for each in segments]
    return pandas.DataFrame(measurement_table(measure_tokens([recording], tokens))).fillna(np.nan)


def test_a_value_near_the_edge_comes_from_the_tokens_own_frames():
    tracks = RecordingTracks({"f0_hz": np.repeat([1.0, 2.0, 3.0], 10)})
    assert tracks.at([Segment(0.1, 0.2, "a")], [0, 0.5, 1])["f0_hz"].tolist() == [[2, 2, 2]]


def test_a_long_recording_has_no_seams(monkeypatch):
    said = tract.speak("i a u " * 6, f0_hz=[140, 100])
    whole = measured(said.samples, said.segments)
    monkeypatch.setattr("speechmani.measure._recording_tracks._STRETCH_FRAMES", 130)
    pandas.testing.assert_frame_equal(
        measured(said.samples, said.segments), whole, rtol=0.01, atol=0.1
    )


@pytest.mark.parametrize("rate", [8000, 44100])
def test_intensity_is_praats_at_any_rate_and_offset(rate):
    said = tract.speak("a s i p a", sample_rate=rate, duration_s=0.2)
    samples = 0.1 * said.samples + 0.002 + np.random.default_rng(0).normal(0, 1e-4, rate)
    praat = parselmouth.Sound(samples, rate).to_intensity(time_step=0.001)
    expected = [praat.get_value((each.start + each.end) / 2) for each in said.segments]
    found = measured(samples, said.segments, rate).intensity_db
    assert found.tolist() == pytest.approx(expected, abs=0.2)


@pytest.mark.parametrize("stored_at", [8000, 16000, 44100])
def test_telephone_speech_has_no_f4_and_no_moments_at_any_stored_rate(stored_at):
    said = tract.speak("ɛ s a ʃ ɛ")
    wide = measured(said.samples, said.segments)
    assert wide.flag.isna().all()
    assert wide.cog_hz[1] > wide.cog_hz[3]
    samples = soxr.resample(soxr.resample(said.samples, 16000, 8000), 8000, stored_at)
    narrow = measured((samples * 16000).round() / 32768, said.segments, stored_at)
    assert set(narrow.flag) == {"narrow band"}
    assert narrow.band_hz.between(3600, 4000).all()
    assert narrow[["f4_hz", "cog_hz", "skewness"]].isna().all(axis=None)
    assert narrow.f2_hz[::2].tolist() == pytest.approx(wide.f2_hz[::2].tolist(), rel=0.03)
    assert narrow.in_means.all()


@pytest.mark.parametrize("rate", [8000, 16000, 48000])
@pytest.mark.parametrize("gain", [1, 0.5, 0.05])
def test_clipping_is_found_after_it_is_turned_down(rate, gain):
    said = tract.speak("a i u ɛ", sample_rate=rate, f0_hz=100)
    for samples, is_clipped in (said.samples, False), ((12 * said.samples).clip(-1, 1), True):
        flags = measured((gain * samples * 32767).round() / 32768, said.segments, rate).flag
        assert [("clipped" in str(flag)) for flag in flags] == [is_clipped] * 4


def test_means_and_normalisation_leave_out_doubtful_tokens():
    said = tract.speak("i a u i a u ɛ", duration_s=0.15)
    recording = Recording.from_samples(said.samples, 16000)
    sure = [LabelledToken(recording, each, "ana") for each in said.segments[:6]]
    guess = replace(said.segments[6], label="u", confidence=0.3)
    tokens = [*sure, LabelledToken(recording, guess, "ana")]
    alone, found = (
        measure_tokens([], each, tracker=LearnedTracker(17.5)) for each in (sure, tokens)
    )
    assert (found.flags[6], found.in_means.tolist()) == ("doubtful label", [True] * 6 + [False])
    assert found.vowels.lobanov()[:6] == pytest.approx(alone.vowels.lobanov())
    assert found.vowels.nearey()[:6] == pytest.approx(alone.vowels.nearey())
    [chart] = vowel_charts(found, Groups.of(found))
    assert chart.rows.tolist() == list(range(6))
    assert chart.vowels[2].centre == pytest.approx(found.vowels.formants_hz[[2, 5], 1::-1].mean(0))


def test_the_moments_of_flat_noise():
    centre, spread, skewness, kurtosis = spectral_moments(
        np.random.default_rng(0).normal(size=160_000), 16000
    )
    assert (centre, spread) == pytest.approx((4250, 7500 / 12**0.5), rel=0.02)
    assert (skewness, kurtosis) == pytest.approx((0, -1.2), abs=0.05)


@pytest.mark.parametrize("normalise", [Vowels.lobanov, Vowels.nearey])
def test_a_longer_tract_and_a_repeated_vowel_change_nothing(normalise):
    vowels = np.array([[300.0, 2300], [750, 1200], [320, 800]])
    formants = np.vstack([vowels, 0.8 * vowels, 0.8 * vowels[:1]])
    found = normalise(
        Vowels(formants, np.array(list("aaabbbb")), np.array(list("iauiaui")), np.ones(7, bool))
    )
    assert found[3:6] == pytest.approx(found[:3])


def test_nearey_divides_all_formants_by_one_mean():
    formants = np.array([[100.0, 1600], [200, 800], [400, 400]])
    vowels = Vowels(formants, np.array(list("aaa")), np.array(list("iau")), np.ones(3, bool))
    assert vowels.nearey() == pytest.approx(formants / 400)


def test_a_formant_that_is_at_no_peak_is_disputed(monkeypatch):
    said = tract.speak("ɛ s ɔ", f0_hz=110)
    assert measured(said.samples, said.segments).flag.isna().all()
    track = LearnedTracker.track

    def with_f2_too_high(self, samples):
        tracks = track(self, samples)
        tracks.frequency_hz[40:, 1] *= 1.3
        return tracks

    monkeypatch.setattr(LearnedTracker, "track", with_f2_too_high)
    assert measured(said.samples, said.segments).flag.fillna("").tolist() == ["", "", "disputed"]


@settings(max_examples=25, deadline=None)
@given(
    st.sampled_from(["silence", "noise", "speech"]),
    st.sampled_from([4000, 8000, 44100]),
    st.lists(st.sampled_from([0.0005, 0.004, 0.03, 0.2]), min_size=1, max_size=6),
    st.randoms(),
)
def test_any_sound_under_any_labels_gives_a_full_table(kind, rate, durations_s, random):
    edges = np.cumsum([0, *durations_s]).tolist()
    count = round(max(edges[-1], 0.026) * rate) + 1
    samples = np.random.default_rng(0).normal(0, 0.1 * (kind == "noise"), count)
    if kind == "speech":
        samples = np.resize(soxr.resample(tract.speak("a t a").samples, 16000, rate), count)
    segments = [Segment(*span, random.choice(["a", "t", "s", "V"])) for span in pairwise(edges)]
    with warnings.catch_warnings(action="error"):
        table = measured(samples, segments, rate)
    assert len(table) == len(segments)
    assert not np.isinf(table.select_dtypes("number")).any(axis=None)
    if kind != "speech":
        assert table[["f0_hz", "h1_h2_db"]].isna().all(axis=None)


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
