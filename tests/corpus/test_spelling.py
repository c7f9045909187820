import pytest
from corpus_files import text

from speechmani import SpeechmaniError
from speechmani.corpus import Speller


def spelt(speller, line):
    return [(w.text, [" ".join(each) for each in w.variants]) for w in speller.words(line)]


def test_words_keep_their_marks_and_lose_punctuation():
    assert spelt(Speller("ipa"), "«Mã́,ta:» xxx [noise] k'a… [ʃo.ɲa] 你好?") == [
        ("Mã́", ["m ã́"]),
        ("ta:", ["t a:"]),
        ("xxx", []),
        ("[noise]", []),
        ("k'a", ["k' a"]),
        ("ʃo.ɲa", ["ʃ o ɲ a"]),
        ("你好", []),
    ]


def test_rules_take_the_longest_match_and_a_dictionary_comes_first(tmp_path):
    rules = text(
        tmp_path / "rules.txt", "# comment\nn n\nng ŋ\ng ɡ\na a\naa aː\n' ʔ\nx k s\nh\nा aː\nम m\n"
    )
    words = text(
        tmp_path / "cmu.dict",
        ";;; old\nGAG  G AE1 G\nGAG(2)  G AA1 G\nnag\t0.9\t0.1\t1.0\t1.0\tn æ ɡ\n",
    )
    assert spelt(Speller(rules, words), "Ngaa' háx मा gag nag-gag naz") == [
        ("Ngaa'", ["ŋ aː ʔ"]),
        ("háx", ["a k s"]),
        ("मा", ["m aː"]),
        ("gag", ["G AE1 G", "G AA1 G"]),
        ("nag-gag", ["n æ ɡ G AE1 G", "n æ ɡ G AA1 G"]),
        ("naz", []),
    ]


def test_two_rules_for_the_same_letters_are_refused(tmp_path):
    with pytest.raises(SpeechmaniError, match="line 2: 'c' has another rule"):
        Speller(text(tmp_path / "rules.txt", "c k\nc s\n"))


def phones(speller, line):
    return ["|".join(variants) for _, variants in spelt(speller, line)]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("!a |a ||a n!a ma! | ni", ["ǃ a", "ǀ a", "ǁ a", "n ǃ a", "m a", "n i"]),
        ("ma55 si⁶ ni3hau21 55", ["m a", "s i", "n i h a u", ""]),
        ("ʻala ma‘o ma?o ‘ni su’", ["ʔ a l a", "m a ʔ o", "m a ʔ o", "n i", "s u"]),
    ],
)
def test_ipa_as_it_is_typed(line, expected):
    assert phones(Speller("ipa"), line) == expected


@pytest.mark.parametrize(
    ("rules", "line", "expected"),
    [
        *[
            (f"k{sign}k\nx{sign}k s\na{sign}a\nh{sign}\n", "kaxh", ["k a k s"])
            for sign in (" = ", " -> ", " → ", "\t", ",", ";", "\t=\t")
        ],
        ("k=k\nx->k s\na→a\nh ∅", "kaxh", ["k a k s"]),
        ("k /k/\nx [k s]\na /a/", "kax", ["k a k s"]),
        ("a a\n' ʔ", "'a’a ‘aʻa aʼ", ["ʔ a ʔ a", "ʔ a ʔ a", "a ʔ"]),
        ("a a\nʻ ʔ", "'a’a", ["ʔ a ʔ a"]),
        ("a a\nʻ ʔ\n'", "ʻa'a", ["ʔ a a"]),
        ("a a\nǃ ǃ\n| ǀ", "!a ǀa a!", ["ǃ a", "ǀ a", "a"]),
        ("a a\n! ǃ", "!a a! |a", ["ǃ a", "a", ""]),
        ("a a\nm m", "ma55 ma⁶ má ma˥˩", ["m a"] * 4),
        ("a a\ns s\nn n", "ša ña sä", [""] * 3),
        ("i i\nı ɯ\nk k", "İki Ik KIK", ["i k i", "ɯ k", "k ɯ k"]),
        ("i i\nk k\nS ʃ\ns s", "Ik KiS", ["i k", "k i ʃ"]),
    ],
)
def test_rules_as_they_are_typed(tmp_path, rules, line, expected):
    assert phones(Speller(text(tmp_path / "rules.txt", rules)), line) == expected


@pytest.mark.parametrize(
    ("entries", "line", "expected"),
    [
        (
            "she\t1\t0.1\t1\t1.0\tSH IY\nhe 1 HH IY\nme M IY",
            "she he me",
            ["SH IY", "HH IY", "M IY"],
        ),
        ("oeuf 9 f\neux 2\nyn 1 n\nmy m 1", "oeuf eux yn", ["9 f", "2", "1 n"]),
        ("oeuf 1 9 f\nma 1 m a 1", "oeuf ma", ["9 f", "m a 1"]),
        ("she\t/ˈʃi/, /ʃɪ/\nma\t[ma55]\nshe he\t/ʃi hi/", "she ma", ["ʃ i|ʃ ɪ", "m a"]),
        ("she ʃi\nsue su", "she sue", ["ʃ i", "s u"]),
        ("she ʃi\nmy m aɪ\nby ˈ b aɪ\neye aɪ", "she by eye", ["ʃ i", "b aɪ", "aɪ"]),
        ("a AH0\ni AY1", "a I", ["AH0", "AY1"]),
        (
            "sam s a m\nSam ʃ a m\ndUn d o n\ndun d u n",
            "Sam sam DUn DUN",
            ["ʃ a m", "s a m", "d o n", "d u n"],
        ),
        (
            "l' l\nhomme ɔ m\n's z\nl ɛ l",
            "L’homme homme's",
            ["l ɔ m", "ɔ m z"],
        ),
        ("ılık ɯ l ɯ k\nilik i l i k", "Ilık İlik İLİK", ["ɯ l ɯ k", "i l i k", "i l i k"]),
        ("ILIK ɯ l ɯ k\nİLİK i l i k", "ılık ilik", ["ɯ l ɯ k", "i l i k"]),
        ("she\tʃ i\tella\nhe\t1\th i\tél mismo", "she he", ["ʃ i", "h i"]),
        ("she\tSH\tIY1\nhe\th\ti", "she he", ["SH IY1", "h i"]),
        ("word;phones\nshe;ʃ i", "she", ["ʃ i"]),
    ],
)
def test_dictionaries_as_they_are_written(tmp_path, entries, line, expected):
    assert phones(Speller(None, text(tmp_path / "words.dict", entries)), line) == expected


def test_unspaced_pronunciations_that_are_not_ipa_are_refused(tmp_path):
    with pytest.raises(SpeechmaniError, match="Put a space between the phones"):
        Speller(None, text(tmp_path / "words.dict", "she Si\nthing TIN"))


@pytest.mark.parametrize(
    ("word", "encoding"), [("кала", "cp1251"), ("καλημέρα", "cp1253"), ("mañana", "cp1252")]
)
def test_windows_code_pages(tmp_path, word, encoding):
    speller = Speller(None, text(tmp_path / "words.dict", f"{word} k a\n", encoding))
    assert phones(speller, word) == ["k a"]
