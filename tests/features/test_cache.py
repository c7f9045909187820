import errno
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from buzzes import buzz, utterance, write_corpus
from dask_processes import running_scheduler

from speechmani import SpeechmaniError
from speechmani.base import use_workers
from speechmani.corpus import read_corpus
from speechmani.features import (
    Mfcc,
    _extraction,
    _speaker_normalisation,
    cache_usage,
    clear_cache,
    extract_frames,
)

MFCC = Mfcc()


def test_a_second_run_reads_no_audio_even_from_a_renamed_copy(recordings, tmp_path, monkeypatch):
    first = extract_frames(recordings, MFCC)
    assert first.extracted == len(recordings)
    monkeypatch.setattr(_extraction, "read_blocks", lambda *_: pytest.fail("audio was read"))
    shutil.copytree(tmp_path / "corpus", tmp_path / "copy")
    second = extract_frames(read_corpus(tmp_path / "copy").recordings, MFCC)
    assert second.extracted == 0
    np.testing.assert_array_equal(second.matrix[:], first.matrix[:])


def test_other_content_channel_or_band_is_extracted_afresh(tmp_path):
    samples = utterance(0)[0]
    [stereo] = write_corpus(tmp_path / "c", {"1.wav": np.c_[samples, samples[::-1]]})
    left = extract_frames([replace(stereo, channel=1)], MFCC).matrix[:]
    right = extract_frames([replace(stereo, channel=2)], MFCC).matrix[:]
    assert not np.allclose(left, right)
    assert extract_frames([replace(stereo, channel=1)], Mfcc(top_hz=3700.0)).extracted == 1

    before = stereo.path.stat()
    write_corpus(tmp_path / "c", {"1.wav": np.c_[samples[::-1], samples]})
    os.utime(stereo.path, ns=(before.st_atime_ns, before.st_mtime_ns))
    np.testing.assert_array_equal(
        extract_frames([replace(stereo, channel=1)], MFCC).matrix[:], right
    )


def test_regrouping_speakers_gives_new_frames(recordings):
    apart = extract_frames(recordings, MFCC).matrix[:]
    together = extract_frames([replace(r, speaker="one") for r in recordings], MFCC)
    assert together.extracted == 0
    assert not np.allclose(together.matrix[:], apart)


def test_entries_cut_short_are_made_again(recordings, cache):
    expected = extract_frames(recordings, MFCC).matrix[:]
    for path in cache.rglob("*.frames"):
        shutil.copy(path, cache / "copy")
        os.truncate(cache / "copy", 100)
        path.unlink()
        (cache / "copy").rename(path)
    again = extract_frames(recordings, MFCC)
    assert again.extracted == len(recordings)
    np.testing.assert_array_equal(again.matrix[:], expected)


def test_damaged_entries_are_made_again(recordings, cache):
    expected = extract_frames(recordings, MFCC).matrix[:]
    for path in cache.rglob("*.frames"):
        with path.open("r+b") as file:
            file.write(bytes(200))
    np.testing.assert_array_equal(extract_frames(recordings, MFCC).matrix[:], expected)


def test_a_full_disk_stops_the_run_and_leaves_no_entry(recordings, cache, monkeypatch):
    def fill_disk(*_):
        yield np.zeros((3, 41))
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(_extraction, "log_mel", fill_disk)
    with pytest.raises(SpeechmaniError, match=r"feature cache \(No space left.*SPEECHMANI_CACHE"):
        extract_frames(recordings, MFCC)
    assert not [path for path in cache.rglob("*") if path.is_file()]


def test_a_killed_run_resumes(recordings, tmp_path, monkeypatch):
    script = """
import os, sys
from speechmani.corpus import read_corpus
from speechmani.features import Mfcc, _extraction, extract_frames
real, calls = _extraction.log_mel, []
def dying(*arguments):
    yield from real(*arguments)
    calls.append(1)
    if len(calls) == 3:
        os._exit(9)
_extraction.log_mel = dying
extract_frames(read_corpus(sys.argv[1]).recordings, Mfcc())
"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "corpus"]).returncode == 9
    resumed = extract_frames(recordings, MFCC)
    assert resumed.extracted == len(recordings) - 2
    monkeypatch.setenv("SPEECHMANI_CACHE", str(tmp_path / "unbroken"))
    np.testing.assert_array_equal(resumed.matrix[:], extract_frames(recordings, MFCC).matrix[:])


def test_runs_may_share_the_cache(recordings):
    with ThreadPoolExecutor(4) as runs:
        first, *others = runs.map(lambda _: extract_frames(recordings, MFCC).matrix[:], range(4))
    assert all(np.array_equal(first, other) for other in others)
    assert cache_usage().files == len(recordings) + 1


def test_dask_workers_fill_the_callers_cache(recordings, tmp_path):
    pytest.importorskip("distributed", reason="needs the dask extra")
    with running_scheduler(tmp_path) as cluster:
        cluster.add_workers(1)
        with use_workers(1, cluster.address):
            remote = extract_frames(recordings, MFCC)
    local = extract_frames(recordings, MFCC)
    assert (remote.extracted, local.extracted) == (len(recordings), 0)
    np.testing.assert_allclose(remote.matrix[:], local.matrix[:], atol=1e-5)


def test_many_shards_keep_few_files_open(tmp_path, monkeypatch):
    psutil = pytest.importorskip("psutil")
    monkeypatch.setattr(_speaker_normalisation, "_SHARD_FRAMES", 1)
    sounds = {f"{n}.wav": buzz([300 + n], 0.1) for n in range(150)}
    frames = extract_frames(write_corpus(tmp_path / "c", sounds), MFCC)
    assert len(frames.matrix[::7]) == 215
    assert len([f for f in psutil.Process().open_files() if f.path.endswith(".frames")]) <= 64


def test_clearing_spares_other_files(recordings, cache):
    extract_frames(recordings, MFCC)
    size = sum(path.stat().st_size for path in cache.rglob("*.frames"))
    for path in (cache / "notes.txt", cache / "extracted" / "notes.txt"):
        path.write_text("mine")
    assert cache_usage().size_bytes == size > 0
    clear_cache()
    assert cache_usage().files == 0
    assert len(list(cache.rglob("notes.txt"))) == 2


def test_clearing_during_a_run_is_explained(recordings):
    frames = extract_frames(recordings, MFCC)
    clear_cache()
    with pytest.raises(SpeechmaniError, match="cleared during this run"):
        frames.matrix[:]


def test_unused_normalised_frames_expire(recordings, cache):
    [old] = extract_frames(recordings[:1], MFCC).matrix.shards
    [used] = extract_frames(recordings, MFCC).matrix.shards
    for path in cache.rglob("*.frames"):
        os.utime(path, (0, 0))
    assert extract_frames(recordings, MFCC).extracted == 0
    assert (old.is_complete(), used.is_complete()) == (False, True)
    assert cache_usage().files == len(recordings) + 1
