import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from speechmani import SpeechmaniError
from speechmani.corpus import articulations, broad_class, ipa_of, split_ipa

PHONES = ["a", "ɛ̃ː", "t͡ʃʰ", "kʷʼ", "ç", "n̥", "ŋ͡m", "ɚ", "ʔ", "d̪", "ǃ", "é", "ʧ", "g"]


@given(st.lists(st.sampled_from(PHONES), max_size=8), st.sampled_from(["NFC", "NFD"]))
def test_a_word_splits_into_the_phones_that_made_it(phones, form):
    word = unicodedata.normalize(form, "".join(phones))
    assert split_ipa(word) == [unicodedata.normalize("NFC", phone) for phone in phones]


@pytest.mark.parametrize(
    ("word", "phones"),
    [
        ("ⁿdaᵐba", "ⁿd a ᵐb a"),
        ("ˌma˧˥.ˈʰta", "m a ʰt a"),
        ("'pa:t'a", "p a: t' a"),
        ("pa'ta", "p a t a"),
        ("t͜sadⁿ", "t͜s a dⁿ"),
    ],
)
def test_marks_go_with_the_right_letter(word, phones):
    assert split_ipa(word) == phones.split()


@pytest.mark.parametrize(
    ("word", "message"),
    [("pεt", "greek small letter epsilon.*“ɛ”"), ("ma3", "“3”"), ("ː", "no letter")],
)
def test_what_is_not_ipa_is_named(word, message):
    with pytest.raises(SpeechmaniError, match=message):
        split_ipa(word)


@pytest.mark.parametrize(("typed", "proper"), [("g", "ɡ"), ("a:", "aː"), ("ʧ", "tʃ"), ("k'", "kʼ")])
def test_keyboard_spellings_sound_the_same(typed, proper):
    assert articulations(typed) == articulations(proper)


def test_three_alphabets_agree():
    ipa = ["ʃ", "ŋ", "θ", "æ", "j", "ɹ", "aɪ", "s", "t", "i"]
    arpabet = ["SH", "NG", "TH", "AE1", "Y", "R", "AY2", "S", "T", "IY0"]
    x_sampa = ["S", "N", "T", "{", "j", "r\\", "aI", "s", "t", "i"]
    for labels in (ipa, arpabet, x_sampa):
        assert list(ipa_of(labels).values()) == ipa


def test_timit_closures_are_stops():
    assert broad_class(ipa_of(["tcl", "ix", "h#"])["tcl"]) == "stop"


@pytest.mark.parametrize("labels", ["1 2 3 4", "A B C D E", "a1 a2 a3", "V1 V2 C1", "rise fall"])
def test_private_labels_have_no_sound(labels):
    assert ipa_of(labels.split()) == {}
