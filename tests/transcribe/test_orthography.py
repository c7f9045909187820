import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from speechmani.corpus import Speller
from speechmani.phones import score_texts
from speechmani.phones.transcribe._network import _parts
from speechmani.phones.transcribe._orthography import Orthography


def phones(spelling, text):
    return [" ".join(word.variants[0]) for word in spelling.words(text)]


@pytest.mark.parametrize("speller", [None, Speller("ipa")], ids=["letters", "ipa"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("mán màn man", ["m á n", "m à n", "m a n"]),
        ("man55 ma21ni3", ["m a55 n", "m a21 n i3"]),
        ("man˥˩ ma˧", ["m a˥˩ n", "m a˧"]),
        ("man³⁵", ["m a³⁵ n"]),
    ],
)
def test_a_tone_goes_to_its_vowel_however_it_is_written(text, expected, speller):
    spelling = Orthography.of([text.split()], speller)
    assert phones(spelling, text) == expected
    assert spelling.written(spelling.numbers(text)) == text


def test_a_vowel_stays_one_vowel_whatever_its_tone():
    parts = _parts(["", " ", "a", "á", "i", "í", "š", "s"])
    assert set(parts["sound", "a"]) == {"a", "á"}
    assert set(parts["tone", "\u0301"]) == {"á", "í"}
    assert set(parts["sound", "s"]) == {"s"}


def test_rules_that_leave_tone_out_do_not_lose_it_and_an_accent_may_be_another_sound(tmp_path):
    (rules := tmp_path / "rules.txt").write_text(
        "a a\ná a\ne ə\né e\nng ŋ ɡ\nm m", encoding="utf-8"
    )
    spelling = Orthography.of([["ngáma", "méme", "manga"]], Speller(rules))
    assert phones(spelling, "ngáma méme ngéngá") == ["ŋ ɡ á m a", "m e m ə", "ŋ ɡ e ŋ ɡ á"]


def test_a_dictionary_gives_the_phones_and_the_letters_stay(tmp_path):
    entries = "knee N IY1\nsee S IY1\nsea S IY1\nnix N IH1 K S\nin IH0 N\nsin S IH1 N"
    (dictionary := tmp_path / "words.dict").write_text(entries, encoding="utf-8")
    words = [line.split()[0] for line in entries.splitlines()]
    spelling = Orthography.of([[*words, "zq"]], Speller(None, dictionary))
    assert phones(spelling, "knee nix") == ["N IY1", "N IH1 K S"]
    assert spelling.written(spelling.numbers(" ".join([*words, "zq"]))).split() == [*words, "zq"]


@pytest.mark.parametrize(
    "text", ["привет мир", "नमस्ते दुनिया", "สวัสดีชาวโลก", "안녕 세상", "你好世界"]
)
def test_any_script_is_written_back_as_it_was(text):
    spelling = Orthography.of([text.split()])
    assert spelling.written(spelling.numbers(text)) == text


@given(st.lists(st.from_regex(r"([mst]h?[aáiì]{1,2}n?(5|21)?){1,3}", fullmatch=True), min_size=1))
def test_no_letter_is_lost_in_pairing_letters_with_phones(words):
    spelling = Orthography.of([words], Speller("ipa"))
    assert spelling.written(spelling.numbers(words)).split() == words


def test_names_keep_their_capital_and_first_words_lose_it():
    spelling = Orthography.of([["The", "man", "saw", "Ann"], ["taNa", "tana"]])
    assert spelling.written(spelling.numbers("the ann taNa tana")) == "the Ann taNa tana"


def test_tones_are_scored_apart_from_their_letters():
    scores = score_texts(["má ni", "ma55 ni21"], ["pó ni", "ma21 ni21"])
    assert (scores.word_error_rate, scores.character_error_rate) == (2 / 4, 3 / 12)
    assert score_texts(["má ni"], ["pó ni"]).tone_error_rate == 0
    assert score_texts(["ma55 ni21"], ["ma21 ni21"]).tone_error_rate == 1 / 2
    assert math.isnan(score_texts(["maš"], ["mas"]).tone_error_rate)
