import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from interrupted_runs import run_label

from speechmani import jobs

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")

STAGES = [
    "Reading the corpus",
    "Extracting frames",
    "Normalising frames",
    "Finding neighbours",
    "Learning",
    "Labelling",
    "Writing TextGrids",
]


@pytest.fixture(scope="module")
def corpus(copy_spoken, tmp_path_factory):
    folder = copy_spoken(tmp_path_factory.mktemp("interrupted") / "recordings")
    for audio in folder.rglob("00[34].wav"):
        audio.unlink()
    return folder / "man01"


@pytest.fixture(scope="module")
def unbroken(corpus):
    jobs.label(corpus, corpus.parent / "unbroken", features="mfcc")
    return contents(corpus.parent / "unbroken")


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.fixture
def check_recovery(corpus, unbroken, tmp_path, monkeypatch):
    def check():
        assert not (tmp_path / "out").exists()
        monkeypatch.setenv("SPEECHMANI_CACHE", str(tmp_path / "cache"))
        jobs.label(corpus, tmp_path / "out", features="mfcc")
        assert contents(tmp_path / "out") == unbroken
        assert not list(tmp_path.rglob(".partial*"))

    return check


@pytest.mark.parametrize("stage", STAGES)
def test_a_run_killed_and_repeated_equals_an_unbroken_one(corpus, tmp_path, check_recovery, stage):
    mishap = {"during": stage, "send": signal.SIGKILL}
    assert run_label(corpus, tmp_path / "out", tmp_path / "cache", **mishap)[0] == -signal.SIGKILL
    check_recovery()


def test_a_kill_in_the_middle_of_a_cache_entry(corpus, tmp_path, check_recovery):
    mishap = {"largest_file": 10_000, "fatal": True}
    assert run_label(corpus, tmp_path / "out", tmp_path / "cache", **mishap)[0] == -signal.SIGXFSZ
    assert list((tmp_path / "cache").rglob(".partial-*"))
    check_recovery()


def test_ctrl_c_ends_quietly_and_tidies_up(corpus, tmp_path):
    mishap = {"during": "Normalising frames", "send": signal.SIGINT}
    assert run_label(corpus, tmp_path / "out", tmp_path / "cache", **mishap) == (130, "")
    assert [path.name for path in tmp_path.iterdir()] == ["cache"]


@pytest.mark.parametrize(("largest_file", "place"), [(10_000, "cache"), (120_000, "out")])
def test_a_full_disk(corpus, tmp_path, check_recovery, largest_file, place):
    code, stderr = run_label(
        corpus, tmp_path / "out", tmp_path / "cache", largest_file=largest_file
    )
    assert code == 1
    assert stderr.startswith(f"Error: {tmp_path / place}")
    assert "cannot write" in stderr
    assert not list(tmp_path.rglob(".*"))
    check_recovery()


def test_two_runs_at_once_share_a_cache(corpus, unbroken, tmp_path):
    outs = [tmp_path / "first", tmp_path / "second"]
    with ThreadPoolExecutor(2) as both:
        endings = list(both.map(lambda out: run_label(corpus, out, tmp_path / "cache"), outs))
    assert endings == [(0, "")] * 2
    assert contents(outs[0]) == contents(outs[1]) == unbroken
