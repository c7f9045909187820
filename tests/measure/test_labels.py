import unicodedata
from dataclasses import replace

import numpy as np
import pytest

from speechmani import Recording, Segment
from speechmani.measure import tokens_of
from speechmani.measure._labels import label_parts
from speechmani.measure._word_tones import with_word_tones


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("AH0 AH1 AA2 B", "AH,0,, AH,1,, AA,2,, B,,,"),
        ("aa iy t", "aa,,, iy,,, t,,,"),
        ("á a ɛ́ m", "a,,H, a,,L, ɛ,,H, m,,,"),
        ("á a à â ǎ", "a,,H, a,,M, a,,L, a,,HL, a,,LH,"),
        ("a˥˩ i⁵⁵ u", "a,,˥˩, i,,⁵⁵, u,,,"),
        ("a1 i4 ai2 u35 m", "a,,1, i,,4, ai,,2, u,,35, m,,,"),
        ("ma1 ma3 shang4", "ma,,1, ma,,3, shang,,4,"),
        ("ˈaː a tː t ii", "a,1,,long a,0,,short t,,,long t,,, i,0,,long"),
        ('"a: a_H e6 2 S n', "a,1,L,long a,0,H,short e6,0,L,short 2,0,L,short S,,, n,,,"),
        ("ā a ʔ", "a,,,long a,,,short ʔ,,,"),
        ("ã č a ç", "ã,,, č,,, a,,, ç,,,"),
        ("V1 V2 vowel1 1 T3", "V1,,, V2,,, vowel1,,, 1,,, T3,,,"),
    ],
)
def test_labels_come_apart(labels, expected):
    found = [(p.phone, p.stress, p.tone, p.length) for p in label_parts(labels.split())]
    assert " ".join(",".join("" if x is None else str(x) for x in p) for p in found) == expected


def test_one_stray_mark_says_nothing_about_the_other_vowels():
    parts = label_parts(["ˈá", *"ai" * 20])
    assert {(each.stress, each.tone) for each in parts[1:]} == {(None, "")}


def word_tones(*words, marks="pitch"):
    """Each word is its spelling and its phones. Accents change the `marks`: pitch or length."""
    rng, phones, spoken, semitones, at = np.random.default_rng(0), [], [], [], 0.0
    for word, labels in words * 10:
        letters = list(unicodedata.normalize("NFC", word))
        for label, letter in zip(labels.split(), letters, strict=False):
            accent = ord(unicodedata.normalize("NFD", letter)[1:] or "\u02ff") - 0x2FF
            duration_s = rng.uniform(0.05, 0.08) * (1.8 if accent and "length" in marks else 1)
            phones.append(Segment(at, at := at + duration_s, label))
            semitones.append(rng.normal(2 * accent * ("pitch" in marks), 2, 3))
        spoken.append(Segment(spoken[-1].end if spoken else 0, at, word))
    silence = Recording.from_samples(np.zeros(16000 * 15), 16000)
    tokens = list(tokens_of(replace(silence, segments=tuple(phones), words=tuple(spoken))))
    parts = with_word_tones(label_parts([s.label for s in phones]), tokens, np.array(semitones))
    return " ".join(each.tone or "-" for each in parts[: len(parts) // 10] if each.kind == "vowel")


def test_tones_come_from_the_words_spelling():
    words = ("ikóó", "i k o o"), ("sώndω", "s ɔ n d ɔ"), ("báa", "b a"), ("béna", "b e n")
    assert word_tones(*words) == "L H H H L HL -"
    assert word_tones(("mā", "m a"), ("má", "m a"), ("mǎ", "m a"), ("mà", "m a")) == "M H LH L"


@pytest.mark.parametrize(
    "words",
    [
        [("papá", "p a p a"), ("música", "m u s i k a"), ("sí", "s i")],  # stress
        [("été", "e t e"), ("le", "l ə"), ("de", "d ə")],  # quality
        [("máká", "m aː k aː"), ("mak", "m a k")],  # length
    ],
)
def test_other_accents_are_not_tones(words):
    assert set(word_tones(*words).split()) == {"-"}


@pytest.mark.parametrize(
    ("marks", "expected"),
    [("length", "- - - - - -"), ("nothing", "- - - - - -"), ("pitch", "H H H L L L")],
)
def test_the_sound_tells_tone_from_an_accent_that_the_rules_drop(marks, expected):
    words = ("dává", "d a v a"), ("máma", "m a m a"), ("rada", "r a d a")
    assert word_tones(*words, marks=marks) == expected
