import librosa
import numpy as np
import pytest
from buzzes import utterance
from hypothesis import given
from hypothesis import strategies as st

from speechmani.features._settings import Spectra
from speechmani.features._spectra import cepstral_map, frame_count, log_mel, windows


def spectra(blocks, top_hz=7400.0):
    count = frame_count(sum(map(len, blocks)) / 16000)
    return np.vstack(list(log_mel(blocks, count, Spectra(), top_hz)))


def test_streamed_spectra_are_librosas_of_the_whole():
    samples = np.tile(utterance(0)[0], 7).astype(np.float32)
    ours = spectra(np.array_split(samples, 23))[:, 1:]
    assert len(ours) > 1000
    power = librosa.feature.melspectrogram(
        y=samples[80:], sr=16000, n_fft=512, hop_length=160, win_length=400, n_mels=40, fmin=40,
        fmax=7400,
    )  # fmt: skip
    difference = ours[2:] - 10 * np.log10(power.T)[2 : len(ours)]
    assert np.ptp(difference, axis=0).max() < 0.01  # Each band has its own constant gain.


def test_cepstra_are_librosas():
    bands = np.random.default_rng(0).normal(size=(5, 40))
    np.testing.assert_allclose(
        bands @ cepstral_map(40, 13), librosa.feature.mfcc(S=bands.T, n_mfcc=13).T
    )


def test_a_click_is_loudest_in_the_frame_that_covers_it():
    for sample in (5, 155, 165, 160_005, 160_155):
        samples = np.zeros(170_000, np.float32)
        samples[sample] = 1
        assert spectra([samples])[:, 0].argmax() == sample // 160


def test_loudness_is_in_decibels_of_full_scale():
    tone = 0.1 * np.sin(2 * np.pi * 1000 * np.arange(8000) / 16000)
    assert spectra([tone])[20, 0] == pytest.approx(10 * np.log10(0.1**2 / 2), abs=0.01)


@pytest.mark.parametrize(("duration_s", "count"), [(0.07, 7), (0.0701, 8), (0.29, 29), (1e-9, 1)])
def test_frames_just_cover_the_recording(duration_s, count):
    assert frame_count(duration_s) == count


@given(st.lists(st.integers(0, 9), max_size=8), st.integers(0, 4), st.integers(1, 6))
def test_windows_do_not_depend_on_the_blocks(lengths, lead, stride):
    whole = np.arange(sum(lengths))
    stream = np.split(whole, np.cumsum(lengths))
    cut = windows(stream, lead=lead, size=stride + 2 * lead, stride=stride, count=9)
    expected = [whole[max(0, n * stride - lead) : (n + 1) * stride + lead] for n in range(9)]
    assert [window.tolist() for window in cut] == [window.tolist() for window in expected]
