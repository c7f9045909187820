import numpy as np
import pytest

from speechmani.corpus import Speller
from speechmani.phones.transcribe import _language_model
from speechmani.phones.transcribe._decoder import Decoder, SearchWeights
from speechmani.phones.transcribe._language_model import LanguageModel
from speechmani.phones.transcribe._orthography import Orthography
from speechmani.phones.transcribe._writing import Writing


@pytest.mark.parametrize("most", [10**6, 60])
def test_the_chances_after_any_history_add_up_to_one(most, monkeypatch):
    monkeypatch.setattr(_language_model, "MOST_NGRAMS", most)
    random = np.random.default_rng(0)
    lines = [random.integers(4, size=random.integers(1, 12)) for _ in range(40)]
    model = LanguageModel.of(lines, random.choice([1, 0.1], 40), units=6)
    model.require_tree(6)
    assert sum(np.exp(model.log_chances(unit)) for unit in range(6)) == pytest.approx(1, abs=1e-5)


def test_a_unit_that_follows_many_others_is_likelier_in_a_new_place_than_a_frequent_one():
    lines = [np.array([0, 4])] * 9 + [np.array([before, 5]) for before in range(4)]
    model = LanguageModel.of(lines, [1.0] * len(lines), units=7)
    after_the_unseen = 1 + 6
    assert model.log_chances(5)[after_the_unseen] > model.log_chances(4)[after_the_unseen]


def test_the_entropy_is_that_of_the_source():
    random = np.random.default_rng(0)
    lines = [random.choice([1, 2, 3], 500, p=[0.5, 0.25, 0.25]) for _ in range(40)]
    model = LanguageModel.of(lines, [1.0] * len(lines), units=4, order=3)
    assert model.entropy() == pytest.approx(1.5 * np.log(2), abs=0.02)


def decoded(transcripts, frames, speller=None):
    """Each frame is the phones that it could be, and _ is the blank."""
    writing = Writing(speller)
    spelling = Orthography.of(writing.lines(transcripts), speller)
    graph = writing.language_model(transcripts, spelling).graph(spelling.columns)
    scores = [
        [-20 * ((phone or "_") not in frame) for phone in spelling.phones] for frame in frames
    ]
    return spelling.written(
        Decoder.of(graph, SearchWeights.usual(100, 1.0, is_trained=True))(np.array(scores)).outputs
    )


def test_the_text_settles_what_the_sound_leaves_open():
    assert decoded(["bana pata"], ["bp", "a", "n", "a", " ", "bp", "a", "t", "a"]) == "bana pata"


def test_a_word_that_was_never_seen_can_be_spelt():
    assert decoded(["bana pata"], "_ttaabb_") == "tab"


def test_a_doubled_letter_needs_a_blank():
    assert [decoded(["baa ba"], frames) for frames in ("baaa", "ba_a")] == ["ba", "baa"]


def test_one_phone_is_spelt_as_each_word_spells_it(tmp_path):
    (rules := tmp_path / "rules.txt").write_text("c k\nk k\nx k s\na a\ni i\ns s", encoding="utf-8")
    assert decoded(["ca ki axa"] * 3, "ka ki aksa", Speller(rules)) == "ca ki axa"
