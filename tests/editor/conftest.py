import shutil

import pytest
from playwright.sync_api import Error, sync_playwright

from speechmani import jobs


@pytest.fixture(scope="session")
def browser():
    """The system's Chromium, or else the one from `playwright install chromium`."""
    with sync_playwright() as playwright:
        try:
            yield playwright.chromium.launch(executable_path=shutil.which("chromium"))
        except Error as error:
            pytest.skip(f"needs Chromium: {error.message.splitlines()[0]}")


@pytest.fixture(scope="session")
def drafted(copy_spoken, tmp_path_factory):
    """One speaker with one labelled recording of four, and a draft of the rest."""
    folder = tmp_path_factory.mktemp("drafted")
    corpus = copy_spoken(folder / "recordings") / "man01"
    jobs.label(corpus, folder / "out", features="mfcc")
    return corpus, folder / "out"


@pytest.fixture
def folders(drafted, tmp_path, few_landmarks):
    return [shutil.copytree(each, tmp_path / each.name) for each in drafted]


@pytest.fixture
def editor(folders):
    with jobs.edit(*folders) as running:
        yield running
