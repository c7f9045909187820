import pytest
from common.typing_keys import completed, corrected, typed

from speechmani.editor import Vocabulary

OFFERS = Vocabulary(["wó báre mana", "ya"]).offers


def test_a_tone_mark_is_a_key_and_an_offered_word_saves_it():
    assert typed("wó báre") == 9
    assert completed(["báre", "tsú"], "", OFFERS) == 2 + 1 + 4


@pytest.mark.parametrize(
    ("draft", "caret", "keys"),
    [
        ("wó báre mana", 0, 0),
        ("wó bare mana", 1, 1),  # its number
        ("wó bare mana", 0, 2),  # Ctrl+→ first
        ("wo bare mana", 0, 2),  # The caret goes on by itself.
        ("wó báre ma na", 3, 1),
        ("wó báre mana ya", 3, 2),  # Ctrl+Backspace, and the space
    ],
)
def test_each_key_of_a_correction_is_counted(draft, caret, keys):
    assert corrected(draft.split(), ["wó", "báre", "mana"], caret, OFFERS) == keys


def test_without_offers_a_letter_is_mended_in_place():
    # Two arrows, Backspace, the letter, and Ctrl+→.
    assert corrected(["olomixi"], ["olomaxi"], 0, lambda *_: ()) == 5
