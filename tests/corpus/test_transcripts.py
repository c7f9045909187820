import pytest
from corpus_files import eaf, eaf_tier, grid, sound, text

from speechmani import SpeechmaniError
from speechmani.corpus import Speller, find_transcripts, read_corpus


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
