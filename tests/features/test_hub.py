"""The hub's client is replaced by a folder, so nothing here uses the network."""

import hashlib

import pytest

from speechmani import SpeechmaniError, jobs
from speechmani.features import Whisper
from speechmani.features.extractors._hub import model_folder

WEIGHTS = b"the weights"
SHA256 = hashlib.sha256(WEIGHTS).hexdigest()


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    """The files that have been asked for. They are kept in `tmp_path`."""
    asked = []

    def cached(name, file, revision):
        return str(tmp_path / file) if (tmp_path / file).exists() else None

    def download(name, file, revision, force_download):
        if force_download or not cached(name, file, revision):
            asked.append(file)
            (tmp_path / file).write_bytes(WEIGHTS)
        return str(tmp_path / file)

    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", cached)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    return asked


def test_weights_are_downloaded_once_and_again_when_damaged(downloads, tmp_path):
    for _ in range(2):
        assert model_folder("some/model", ["weights"], sha256=SHA256) == tmp_path
    assert downloads == ["config.json", "weights"]
    (tmp_path / "weights").write_bytes(WEIGHTS[:-1])
    model_folder("some/model", ["weights"], sha256=SHA256)
    assert (tmp_path / "weights").read_bytes() == WEIGHTS


@pytest.mark.usefixtures("downloads")
def test_weights_that_keep_arriving_damaged_are_refused():
    with pytest.raises(SpeechmaniError, match=r"damaged.*wrong checksum"):
        model_folder("some/model", ["weights"], sha256="0" * 64)


@pytest.mark.usefixtures("downloads")
def test_with_no_encoder_labelling_stops_with_the_cause(copy_spoken, tmp_path, monkeypatch):
    def offline(*_, **__):
        raise FileNotFoundError("cannot find the files") from ConnectionError("407 from the proxy")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    monkeypatch.setattr(Whisper, "find_encoder", Whisper.find_encoder.__wrapped__)  # or it skips
    with pytest.raises(SpeechmaniError, match=r"407 from the proxy.*--encoder.*--features mfcc"):
        jobs.label(copy_spoken(tmp_path / "recordings"), tmp_path / "out")
    assert not (tmp_path / "out").exists()
