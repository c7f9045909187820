import shutil

import pytest

from speechmani import jobs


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
