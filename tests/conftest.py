import shutil

import pytest
from playwright.sync_api import Error, sync_playwright

from speechmani import jobs


@pytest.fixture(scope="session")
def spoken(tmp_path_factory):
    """Three synthetic speakers, each with four labelled utterances. Do not change it."""
    folder = tmp_path_factory.mktemp("spoken") / "spoken"
    jobs.synth(folder, "i a u m s", speakers=3, utterances=4)
    return folder


@pytest.fixture(scope="session")
def copy_spoken(spoken):
    """Copy that corpus to a folder, with the labels of only each speaker's first utterance."""

    def copy(folder):
        return shutil.copytree(spoken, folder, ignore=shutil.ignore_patterns("00[2-9].TextGrid"))

    return copy


@pytest.fixture
def recordings(copy_spoken, tmp_path):
    return copy_spoken(tmp_path / "recordings")


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="session")
def browser(playwright):
    """The system's Chromium, or else the one from `playwright install chromium`."""
    try:
        return playwright.chromium.launch(executable_path=shutil.which("chromium"))
    except Error as error:
        pytest.skip(f"needs Chromium: {error.message.splitlines()[0]}")


@pytest.fixture(scope="session")
def firefox(playwright):
    """The system's Firefox, which Playwright drives over WebDriver BiDi."""
    if not (path := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs Firefox")
    launched = playwright.firefox.launch(channel="moz-firefox", executable_path=path)
    try:
        launched.new_context().close()
    except Error as error:
        pytest.skip(f"this Playwright cannot drive this Firefox: {error.message.splitlines()[0]}")
    return launched


@pytest.fixture(params=["browser", "firefox"], ids=["chromium", "firefox"])
def each_browser(request):
    return request.getfixturevalue(request.param)
