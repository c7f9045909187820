"""What stands on a tier beside the phones, and must not be learned as phones."""

import pytest
from corpus_files import grid, sound, text

from speechmani.corpus import read_corpus


def labels(folder, **options):
    return [s.label for each in read_corpus(folder, **options).recordings for s in each.segments]


@pytest.fixture
def folder(tmp_path):
    sound(tmp_path / "take.wav")
    return tmp_path


@pytest.mark.parametrize("tier", [None, "Ana"])
def test_sentences(folder, tier):
    grid(folder / "take.TextGrid", Ana=[(0, 0.5, "na wi di"), (0.5, 1, "ama he fala do")])
    assert labels(folder, tier=tier) == []
    assert "holds sentences" in read_corpus(folder, tier=tier).problems[0].message


def test_an_ignored_tier_and_a_tier_of_languages(folder):
    tiers = {"language": [(0, 0.1, "en")], "draft": [(0, 0.2, "x")], "final": [(0, 0.3, "a")]}
    grid(folder / "take.TextGrid", **tiers)
    assert labels(folder) == []
    assert labels(folder, ignore_tier=["Draft"]) == ["a"]
    assert "no label file has a tier 'drat'" in str(
        read_corpus(folder, ignore_tier="drat").problems
    )


@pytest.mark.parametrize(
    ("given", "expected"),
    [("(en) m_B a_I n_E sil", "m a n sil"), ("a_B t a i", "a_B t a i")],
    ids=["Kaldi", "X-SAMPA's extra low tone"],
)
def test_tags(folder, given, expected):
    grid(folder / "take.TextGrid", [(n / 8, (n + 1) / 8, x) for n, x in enumerate(given.split())])
    assert labels(folder) == expected.split()


def test_htks_escapes(folder):
    written = [r"\'a", r"\"e", r"r\\", "r\\", r"\311\231", "'o'"]
    lines = (f"{n}000000 {n + 1}000000 {label}" for n, label in enumerate(written, start=1))
    text(folder / "take.lab", "\n".join(lines))
    assert labels(folder) == ["'a", '"e', "r\\", "r\\", "ə", "o"]
