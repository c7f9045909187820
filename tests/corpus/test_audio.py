import struct

import numpy as np
import pytest
from corpus_files import MAN, chirp, grid, plain, segments, sound, text

from speechmani import SpeechmaniError
from speechmani.corpus import Corpus, Recording, read_blocks, read_corpus, read_samples


def samples_of(recording, rate=16000):
    return np.concatenate(list(read_blocks(recording, rate)))


def only_problem(folder, **options):
    (problem,) = read_corpus(folder, keep_going=True, **options).problems
    return problem


@pytest.mark.parametrize(
    ("name", "rate", "options"),
    [
        ("ŋã ʃ 1.WAV", 16000, {"format": "NIST"}),
        ("a.wav", 44100, {"subtype": "FLOAT"}),
        ("a.flac", 48000, {}),
        ("a.AIF", 8000, {"format": "AIFF"}),
    ],
)
def test_any_rate_gives_the_same_samples_at_the_same_times(tmp_path, name, rate, options):
    sound(tmp_path / name, rate=rate, **options)
    (recording,) = read_corpus(tmp_path, strict=True).recordings
    assert (recording.name, recording.duration_s) == (name, 1.0)
    assert samples_of(recording)[200:-200] == pytest.approx(chirp()[200:-200], abs=2e-3)
    excerpt = read_samples(recording, 0.5, 9.0, 16000)
    assert excerpt[200:-200] == pytest.approx(chirp()[8200:-200], abs=2e-3)


def test_a_long_recording_comes_in_blocks_with_no_seam(tmp_path):
    sound(tmp_path / "a.wav", chirp(32000, 40), 32000)
    blocks = list(read_blocks(read_corpus(tmp_path).recordings[0], 16000))
    assert max(map(len, blocks)) < 20 * 16000
    assert np.abs(np.concatenate(blocks) - chirp(16000, 40))[200:-200].max() < 2e-3


def test_channels(tmp_path):
    sound(tmp_path / "a.wav", np.column_stack([np.zeros(16000), chirp()]))
    for channel, gain in [(None, 0.5), (1, 0), (2, 1)]:
        (recording,) = read_corpus(tmp_path, channel=channel).recordings
        assert np.abs(samples_of(recording) - gain * chirp()).max() < 1e-4
    assert "2 channels, not 3" in only_problem(tmp_path, channel=3).message


def test_opposite_phase_is_not_mixed_to_silence(tmp_path):
    sound(tmp_path / "a.wav", np.column_stack([chirp(), -0.8 * chirp()]))
    corpus = read_corpus(tmp_path)
    assert "opposite phase" in corpus.problems[0].message
    assert np.abs(samples_of(corpus.recordings[0]) - chirp()).max() < 1e-4


@pytest.mark.parametrize("form", ["WAV", "WAVEX", "RF64", "W64", "AIFF", "AU", "NIST", "FLAC"])
def test_a_truncated_file_is_left_out(tmp_path, form):
    path = sound(tmp_path / "a.wav", format=form)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    problem = only_problem(tmp_path)
    assert (problem.severity, "truncated" in problem.message) == ("error", True)


@pytest.mark.parametrize(("seconds", "warnings"), [(3, 0), (300, 1)])
def test_a_header_that_declares_slightly_too_much(tmp_path, seconds, warnings):
    whole = (path := sound(tmp_path / "a.wav", chirp(8000, seconds), 8000)).read_bytes()
    path.write_bytes(whole[:40] + struct.pack("<I", int(1.008 * len(whole))) + whole[44:])
    corpus = read_corpus(tmp_path, strict=True)
    assert (corpus.recordings[0].duration_s, len(corpus.problems)) == (seconds, warnings)


def test_sizes_that_a_recorder_never_filled_in(tmp_path):
    whole = (path := sound(tmp_path / "a.wav")).read_bytes()
    path.write_bytes(whole[:40] + struct.pack("<I", 0xFFFFFFFF) + whole[44:])
    assert read_corpus(tmp_path, strict=True).recordings[0].duration_s == 1
    path.write_bytes(whole[:40] + bytes(4) + whole[44:])
    assert "declares no samples" in only_problem(tmp_path).message


@pytest.mark.parametrize(
    ("samples", "severity", "cause"),
    [
        (np.r_[chirp(16000, 35), np.nan], "error", "NaN or infinite, first at 35.000 s"),
        (np.zeros(0), "error", "no samples"),
        (chirp()[:80], "error", "too short: 5 ms"),
        (np.zeros(16000), "warning", "silent"),
    ],
    ids=["nan", "empty", "short", "silent"],
)
def test_faults_that_soundfile_lets_through(tmp_path, samples, severity, cause):
    sound(tmp_path / "a.wav", samples, subtype="FLOAT")
    problem = only_problem(tmp_path)
    assert (problem.severity, cause in problem.message) == (severity, True)


def test_an_unreadable_format_gets_a_command_until_it_is_converted(tmp_path):
    text(tmp_path / "it's $HOME.m4a", "\0\0\0 ftypM4A ")
    assert "m4a" in only_problem(tmp_path).message
    assert """it'"'"'s $HOME.wav'`""" in only_problem(tmp_path).message
    with pytest.raises(SpeechmaniError, match=r"no audio file here can be used.\n.*ffmpeg -i"):
        read_corpus(tmp_path)
    sound(tmp_path / "it's $HOME.wav")
    assert not read_corpus(tmp_path).problems


def test_mp3_is_warned_of_only_when_labelled(tmp_path):
    sound(tmp_path / "a.wav", format="MP3")
    assert not read_corpus(tmp_path).problems
    grid(tmp_path / "a.TextGrid")
    assert "MP3" in only_problem(tmp_path).message


@pytest.mark.parametrize(
    "samples",
    [
        chirp(32000),
        np.column_stack([2 * chirp(32000), np.zeros(32000)]),
        (chirp(32000) * 2**15).astype(np.int16),
        (chirp(32000) * 2**7 + 128.5).astype(np.uint8),
    ],
)
def test_a_recording_from_an_array_reads_like_a_file(samples):
    recording = Recording.from_samples(samples, 32000, segments=segments(reversed(MAN)))
    assert plain(recording.segments) == MAN
    assert samples_of(recording)[200:-200] == pytest.approx(chirp()[200:-200], abs=1e-2)
    assert read_samples(recording, 0.5, 9, 32000) == pytest.approx(chirp(32000)[16000:], abs=1e-2)


@pytest.mark.parametrize(
    ("samples", "rate", "intervals", "cause"),
    [
        (np.zeros((2, 16000)), 16000, [], "shape"),
        (np.r_[chirp(), np.nan], 16000, [], "finite"),
        ([], 16000, [], "too short"),
        (chirp(), 16, [], "too low"),
        (chirp(), 44.1, [], "whole Hz"),
        (chirp(), 16000, [(0, 250, "m")], "outside"),
        (chirp(), 16000, [(0, 0.5, "m"), (0.4, 1, "a")], "overlaps"),
    ],
)
def test_a_bad_array_is_refused(samples, rate, intervals, cause):
    with pytest.raises(SpeechmaniError, match=cause):
        Recording.from_samples(samples, rate, segments=segments(intervals))


def test_a_corpus_from_recordings_needs_distinct_names():
    a, b = (Recording.from_samples(chirp(), 16000, name=name) for name in "ab")
    assert Corpus.from_recordings([b, a]).recordings == (a, b)
    with pytest.raises(SpeechmaniError, match="2 recordings are named 'a'"):
        Corpus.from_recordings([a, b, a])
