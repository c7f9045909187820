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


@pytest.mark.parametrize(
    ("label", "sound"),
    [
        *zip(
            ["a_H", "a_L", "a:_R", "a_H_T", "a_1", "e_O"],
            ["á", "à", "aː̌", "a᷄", "a¹", "e̹"],
            strict=True,
        ),
        *zip(["t_S", "k_x", "t_T", "N_m", "t_m"], ["t͡ʃ", "k͡x", "t͡θ", "ŋ͡m", "t̻"], strict=True),
    ],
)
def test_x_sampas_underscore_marks_or_ties(label, sound):
    assert ipa_of([label, "s", "i"])[label] == sound


@pytest.mark.parametrize(
    "labels", ["q sh er2 ao3 a1 i4 n", "q sh er ao ang ian n", "q sh er2 ao3 en1 eng2 ai4"]
)
def test_pinyin_is_not_arpabet(labels):
    assert list(ipa_of(labels.split()).values())[:4] == ["t͡ɕʰ", "ʂ", "ɚ", "aʊ"]


def test_timit_closures_are_stops():
    assert broad_class(ipa_of(["tcl", "ix", "h#"])["tcl"]) == "stop"


@pytest.mark.parametrize("labels", ["1 2 3 4", "A B C D E", "a1 a2 a3", "V1 V2 C1", "rise fall"])
def test_private_labels_have_no_sound(labels):
    assert ipa_of(labels.split()) == {}
