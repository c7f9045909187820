"""Fixtures for the tests and the doctests alike."""

import os
from functools import wraps
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from speechmani import SpeechmaniError
from speechmani.features import Whisper
from speechmani.speakers import Segmenter

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        for item in items:
            if item.get_closest_marker("slow"):
                item.add_marker(pytest.mark.skip(reason="slow: add --slow"))


@pytest.fixture(scope="session")
def data():
    """``data("hillenbrand")`` is that corpus's folder; without it the test is skipped."""

    def find(name):
        root = os.environ.get("SPEECHMANI_DATA")
        if not root or not (Path(root) / name).exists():
            pytest.skip(f"needs {name} in the folder that SPEECHMANI_DATA names")
        return (Path(root) / name).resolve()

    return find


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPEECHMANI_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def few_landmarks(monkeypatch):
    """Learn in a fraction of the time, for tests of what surrounds the learning."""
    monkeypatch.setattr("speechmani.phones.train._frame_learner.LANDMARKS", 300)
    monkeypatch.setattr("speechmani.phones.train._self_training.MOST_FRAMES", 2000)


@pytest.fixture(scope="session", autouse=True)
def _skip_where_whisper_cannot_be_had():
    find = Whisper.find_encoder

    @wraps(find)
    def find_or_skip(front_end):
        try:
            return find(front_end)
        except SpeechmaniError as error:
            if front_end.encoder == Whisper.encoder:
                pytest.skip(str(error))
            raise

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Whisper, "find_encoder", find_or_skip)
        yield


@pytest.fixture(scope="session", autouse=True)
def _skip_where_the_segmenter_cannot_be_had():
    find = Segmenter.find

    def find_or_skip(name=None):
        try:
            return find(name)
        except SpeechmaniError as error:
            if name is None:
                pytest.skip(str(error))
            raise

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Segmenter, "find", staticmethod(find_or_skip))
        yield


@pytest.fixture(scope="session")
def whisper(_skip_where_whisper_cannot_be_had):
    """The real encoder. A test that needs it in another process must ask for it here."""
    return Whisper().find_encoder()


@pytest.fixture(autouse=True)
def _doctests_write_to_scratch(request):
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
