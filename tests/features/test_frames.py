import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
import soundfile
import soxr
from buzzes import RESONANCES_HZ, buzz, utterance, write_corpus

from speechmani import SpeechmaniError, SpeechmaniWarning
from speechmani.base import use_workers
from speechmani.features import (
    LogMel,
    Mfcc,
    Wav2Vec2,
    _speaker_normalisation,
    choose_front_end,
    extract_frames,
    front_end_from_json,
    front_end_to_json,
)
from speechmani.features._front_end import Projection

MFCC = Mfcc()
CONTEXT = MFCC.normalisation.context


def plain(frames, recording):
    return frames.unstacked[frames.span(recording)]


def stacked(rows):
    places = np.arange(len(rows))
    return np.hstack([w * rows[np.clip(places + at, 0, len(rows) - 1)] for at, w in CONTEXT])


def rms(values):
    return np.sqrt(np.mean(values**2))


@pytest.mark.parametrize(("kind", "width"), [("mfcc", 13), ("logmel", 40)])
def test_context_stays_within_each_recording(recordings, monkeypatch, kind, width):
    monkeypatch.setattr(_speaker_normalisation, "_SHARD_FRAMES", 400)
    frames = extract_frames(recordings, choose_front_end({"features": kind}))
    assert 1 < len(frames.matrix.shards) < len(recordings)
    expected = np.vstack([stacked(plain(frames, recording)) for recording in recordings])
    assert frames.matrix.shape == expected.shape == (len(expected), width * len(CONTEXT))
    np.testing.assert_allclose(frames.matrix[:], expected, rtol=1e-6)
    scattered = np.random.default_rng(0).integers(len(expected), size=300)
    np.testing.assert_allclose(frames.matrix[scattered], expected[scattered], rtol=1e-6)
    assert frames.matrix[[]].shape == (0, expected.shape[1])
    with pytest.raises(IndexError):
        frames.matrix[[len(expected)]]


def test_subsets_and_excerpts_keep_the_values(recordings):
    frames = extract_frames(recordings, MFCC)
    last, first = recordings[-1], recordings[0]
    subset = pickle.loads(pickle.dumps(frames.subset([last, first])))
    assert subset.span(last).start == 0
    assert recordings[1] not in subset
    np.testing.assert_array_equal(plain(subset, first), plain(frames, first))

    part = replace(last, name="part")
    excerpt = subset.excerpts({"part": (last, slice(20, 90))})
    excerpt = excerpt.excerpts({"part": (part, slice(10, None))})
    np.testing.assert_allclose(excerpt.matrix[:], stacked(plain(frames, last)[30:90]), rtol=1e-6)
    np.testing.assert_array_equal(excerpt.loudness_db(part), frames.loudness_db(last)[30:90])
    warped = plain(frames.warped(1.1), last)[30:90]
    np.testing.assert_allclose(plain(excerpt.warped(1.1), part), warped, atol=1e-5)


def test_workers_change_nothing(recordings, monkeypatch, tmp_path):
    alone = extract_frames(recordings, MFCC).matrix[:]
    monkeypatch.setenv("SPEECHMANI_CACHE", str(tmp_path / "other"))
    with use_workers(3):
        np.testing.assert_array_equal(extract_frames(recordings, MFCC).matrix[:], alone)


def test_gain_and_microphone_are_normalised_away(tmp_path):
    samples = utterance(0, count=20)[0]
    dull = 0.01 * np.convolve(samples, [1, 0.5])[:-1]
    recordings = write_corpus(tmp_path / "c", {"a/1.wav": samples, "b/1.wav": dull})
    frames = extract_frames(recordings, MFCC)
    first, second = (plain(frames, recording) for recording in recordings)
    assert rms(first - second) < 0.1 * rms(first)


@pytest.mark.parametrize("noise", [0.0, 3e-4], ids=["digital zeros", "room noise"])
def test_long_silence_does_not_change_the_speech(tmp_path, noise):
    samples = utterance(0, count=12)[0]
    padded = np.r_[samples, np.random.default_rng(0).normal(0, noise, 50 * len(samples))]
    short, long = write_corpus(tmp_path / "c", {"a/1.wav": samples, "b/1.wav": padded})
    frames = extract_frames([short, long], MFCC)
    expected = plain(frames, short)[:-3]
    assert rms(plain(frames, long)[: len(expected)] - expected) < 0.1 * rms(expected)
    is_quiet = frames.is_quiet(long)
    assert not is_quiet[32 : len(expected) - 32].any()
    assert is_quiet[len(expected) :].all()
    assert abs(np.median(frames.loudness_db(long)[~is_quiet])) < 3


def test_a_speaker_of_one_vowel_is_not_normalised_into_every_other(tmp_path):
    sounds = {
        f"{v}{n}/1.wav": buzz(RESONANCES_HZ[v], 0.3, f0_hz=100.0 + 9 * n)
        for v in "ai"
        for n in range(2)
    }
    recordings = write_corpus(tmp_path / "c", sounds)
    frames = extract_frames(recordings, MFCC)
    a, other_a, i, _ = (plain(frames, recording).mean(axis=0) for recording in recordings)
    assert rms(a - i) > max(0.5, 2 * rms(a - other_a))


def test_silent_and_steady_speakers_give_finite_frames(tmp_path):
    sounds = {"a/1.wav": np.zeros(8000), "b/1.wav": buzz([500], 3, f0_hz=100.0)}
    silent, steady = write_corpus(tmp_path / "c", sounds)
    frames = extract_frames([silent, steady], MFCC)
    assert np.isfinite(frames.matrix[:]).all()
    assert np.ptp(plain(frames, steady)[5:-5], axis=0).max() < 0.1


@pytest.mark.parametrize("factor", [0.9, 1.1])
def test_warping_imitates_another_tube(tmp_path, factor):
    def speaker(scale):
        peaks = [scale * np.array(pair) for pair in RESONANCES_HZ.values()]
        samples = np.concatenate([buzz(pair, 0.3, f0_hz=50.0) for pair in peaks])
        return samples + np.random.default_rng(0).normal(0, 3e-3, len(samples))

    usual, other = write_corpus(tmp_path / "c", {"a/1.wav": speaker(1), "b/1.wav": speaker(factor)})
    frames = extract_frames([usual, other], MFCC)
    errors = [
        rms(plain(each, usual) - plain(frames, other))
        for each in (frames.warped(factor), frames, frames.warped(1 / factor))
    ]
    assert errors[0] < 0.6 * errors[1] < 0.6 * errors[2]


def test_a_sample_rate_above_16_khz_is_no_cue(tmp_path):
    wide = utterance(0, rate=48000)[0]
    wide += np.random.default_rng(0).normal(0, 0.01, len(wide))
    write_corpus(tmp_path / "c", {"low.wav": soxr.resample(wide, 48000, 16000)}, 16000)
    recordings = write_corpus(tmp_path / "c", {"wide.wav": wide}, 48000)
    frames = extract_frames(recordings, LogMel())
    low, high = (plain(frames, recording) for recording in recordings)
    assert np.abs((low - high).mean(axis=0)).max() < 0.1


@pytest.mark.parametrize("repeats", [1, 4], ids=["short", "long"])
def test_a_narrow_recording_leaves_the_others_as_they_were(tmp_path, repeats):
    sound = utterance(0)[0]
    wide = write_corpus(tmp_path / "c", {"0.wav": sound, "1.wav": np.tile(utterance(1)[0], 3)})
    phone = np.tile(soxr.resample(sound, 16000, 8000), repeats)
    *_, narrow = write_corpus(tmp_path / "c", {"phone.wav": phone}, 8000)
    with pytest.warns(SpeechmaniWarning, match=r"up to 7400 Hz.* \(phone.wav\)"):
        mixed = extract_frames([*wide, narrow], MFCC)
    original = plain(extract_frames(wide, MFCC), wide[0])
    np.testing.assert_array_equal(plain(mixed, wide[0]), original)
    assert rms(plain(mixed, narrow)[: len(original)] - original) < 0.5 * rms(original)


def test_a_file_that_goes_bad_is_left_out(tmp_path, recordings, cache):
    path = tmp_path / "c" / "hurt.flac"
    path.parent.mkdir()
    soundfile.write(path, np.tile(utterance(0)[0], 4), 16000)
    [hurt] = write_corpus(path.parent, {})
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2] + bytes(2000) + whole[len(whole) // 2 + 2000 :])
    frames = extract_frames([hurt, *recordings], MFCC)
    assert [problem.file for problem in frames.problems] == ["hurt.flac"]
    assert [r in frames for r in (hurt, *recordings)] == [False, True, True, True, True]
    assert len(list((cache / "extracted").iterdir())) == len(recordings)
    with pytest.raises(SpeechmaniError, match=r"No recording could be used\. hurt\.flac"):
        extract_frames([hurt], MFCC)


def test_a_front_end_survives_json():
    matrix = np.random.default_rng(0).normal(size=(5, 2)).astype("f")
    front_end = Wav2Vec2(top_hz=7400.0, projection=Projection.of(matrix))
    restored = front_end_from_json(json.loads(json.dumps(front_end_to_json(front_end))))
    assert restored == front_end
    np.testing.assert_array_equal(restored.projection.matrix, matrix)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"features": "plp"}, "no such front end"),
        ({"encoder": "x", "features": "mfcc"}, "Add --features whisper or neural"),
        ({"frame_step": 0.01}, "Add --features npy"),
        ({"features": "npy", "npy_dir": "x"}, "--frame-step SECONDS"),
        ({"features": "npy", "npy_dir": "x", "frame_step": 20}, "For 20 ms give 0.02"),
        ({"features": "npy", "npy_dir": "x", "frame_step": float("nan")}, "SECONDS"),
    ],
)
def test_options_that_make_no_sense_are_refused(settings, message):
    with pytest.raises(SpeechmaniError, match=message):
        choose_front_end(settings)


def test_a_band_beyond_the_analysis_is_refused():
    with pytest.raises(SpeechmaniError, match="band"):
        Mfcc(top_hz=9000.0)
