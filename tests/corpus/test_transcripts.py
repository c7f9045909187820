import pytest
from corpus_files import eaf, eaf_tier, grid, sound, text

from speechmani import SpeechmaniError
from speechmani.corpus import Speller, find_transcripts, read_corpus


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


def turns(folder, **options):
    sound(folder / "a.wav")
    found = find_transcripts(read_corpus(folder, transcribed=True), Speller("ipa"), **options)
    return [(t.speaker, t.start, t.end, *(w.text for w in t.words)) for t in found.turns["a.wav"]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "ma\nni"),
        ("a.txt", "0 16000 ma ni."),
        ("a.lab", "ma ni"),
        ("all.csv", "file;text\na;ma\na.wav;ni"),
        ("a.tsv", "start\tend\ttext\n0\t1\tma ni"),
    ],
)
def test_texts_and_tables(tmp_path, name, content):
    text(tmp_path / name, content)
    assert turns(tmp_path) == [("", 0, 1, "ma", "ni")]


def test_a_tier_for_each_speaker_and_not_their_translations(tmp_path):
    tiers = {
        "Ana": [(0, 0.5, "ma ni"), (0.5, 1, "")],
        "Spanish": [(0, 0.5, "hola amigo")],
        "Ben": [(0.4, 0.9, "su")],
        "phones": [(0, 0.1, "m")],
    }
    grid(tmp_path / "a.TextGrid", **tiers)
    assert turns(tmp_path) == [("Ana", 0, 0.5, "ma", "ni"), ("Ben", 0.4, 0.9, "su")]
    assert turns(tmp_path, wanted=["spanish"]) == [("", 0, 0.5, "hola", "amigo")]
    with pytest.raises(SpeechmaniError, match="no file has a tier 'Anna'"):
        turns(tmp_path, wanted=["Anna"])


def test_elan_text_under_a_reference_tier(tmp_path):
    tiers = eaf_tier("ref@A", (1, 1, 2, "story.001"))
    tiers += eaf_tier("ft@A", (3, 'ANNOTATION_REF="a1"', "my mother"), parent="ref@A")
    tiers += eaf_tier("tx@A", (2, 'ANNOTATION_REF="a1"', "ma ni"), parent="ref@A")
    eaf(tmp_path / "a.eaf", [100, 900], tiers)
    assert turns(tmp_path) == [("", 0.1, 0.9, "ma", "ni")]
