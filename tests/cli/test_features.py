import numpy as np
import pytest
from buzzes import spoken_corpus

from speechmani.features import Mfcc, extract_frames


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SPEECHMANI_CACHE", "cache")
    return spoken_corpus(tmp_path / "corpus")[0]


def test_features_are_written_cached_and_cleared(speechmani, corpus):
    assert "0 bytes in 0 files" in speechmani("cache").stdout
    assert "Extracted 4 recordings" in speechmani("features", "corpus", "out").stdout
    frames = extract_frames(corpus, Mfcc())
    np.testing.assert_array_equal(np.load("out/b/3.npy"), frames.unstacked[frames.span(corpus[-1])])
    assert "Extracted 0 recordings, and found 4" in speechmani("features", "corpus", "out").stdout
    assert "kB in 5 files" in speechmani("cache").stdout
    assert "deleted" in speechmani("cache", "--clear").stdout
    assert "Extracted 4 recordings" in speechmani("features", "corpus", "out").stdout


def test_written_frames_come_back_as_npy_and_are_never_overwritten(speechmani, corpus):
    speechmani("features", "corpus", "out")
    own = "--features", "npy", "--npy-dir", "out", "--frame-step", "0.01"
    assert speechmani("features", "corpus", "again", *own).exit_code == 0
    weights = np.load("out/a/0.npy").std(axis=0) / np.load("again/a/0.npy").std(axis=0)
    np.testing.assert_allclose(
        np.load("again/a/0.npy") * weights, np.load("out/a/0.npy"), atol=0.01
    )
    refused = speechmani("features", "corpus", "out", *own)
    assert refused.exit_code == 1
    assert "holds your own frames" in refused.stderr


def test_suggest_says_what_to_do_next(speechmani, corpus):
    assert speechmani("suggest", "corpus", "out").exit_code == 2
    said = speechmani("suggest", "corpus", "out", "--budget", 3).stdout
    assert "Chose 3 tokens" in said
    assert "worksheet.TextGrid" in said
