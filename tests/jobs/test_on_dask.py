import pytest
from dask_processes import hide_folder, running_scheduler

from speechmani import SpeechmaniError, jobs
from speechmani.base import report_progress
from speechmani.features import _extraction
from speechmani.features._matrix import FrameMatrix
from speechmani.phones import score_segments

pytestmark = pytest.mark.usefixtures("few_landmarks")
distributed = pytest.importorskip("distributed", reason="needs the dask extra")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with running_scheduler(tmp_path_factory.mktemp("cluster")) as processes:
        processes.add_workers(2)
        yield processes


@pytest.mark.parametrize(
    ("hidden", "message"),
    [("recordings", "cannot see this file"), ("cache", "cannot see the feature cache")],
)
def test_workers_that_do_not_share_our_files(
    cluster, recordings, tmp_path, monkeypatch, hidden, message
):
    monkeypatch.setenv("SPEECHMANI_CACHE", str(tmp_path / "cache"))
    with distributed.Client(cluster.address, set_as_default=False) as client:
        client.run(hide_folder, hidden)
        try:
            with pytest.raises(SpeechmaniError, match=message):
                jobs.label(recordings, tmp_path / "out", scheduler=cluster.address)
        finally:
            client.run(hide_folder, None)


@pytest.mark.parametrize("kill_during", [None, "Extracting frames"])
def test_two_workers_agree_with_a_local_run(
    cluster, recordings, tmp_path, monkeypatch, kill_during
):
    local = jobs.label(recordings, tmp_path / "local")

    def kill_a_worker(items, description, total):
        for item in items:
            yield item
            if description == kill_during:
                cluster.workers[0].kill()

    def refuse(*_):
        pytest.fail("the client read frames itself")

    monkeypatch.setenv("SPEECHMANI_CACHE", str(tmp_path / "cold"))
    monkeypatch.setattr(_extraction, "_TASK_S", 1.0)
    monkeypatch.setattr(FrameMatrix, "__getitem__", refuse)
    with report_progress(kill_a_worker):
        remote = jobs.label(recordings, tmp_path / "remote", scheduler=cluster.address)
    assert (cluster.workers[0].poll() is not None) == bool(kill_during)
    agreement = score_segments(list(local.segments.values()), list(remote.segments.values()))
    assert agreement.frame_accuracy >= 0.995
