"""A turn that is given to another speaker, and a speaker who is renamed, in each view."""

import pytest
from corpus_files import grid_text, text
from results_files import Praat, retype, speech, store, tiers_of

from speechmani.base import Segment, SpeechmaniError
from speechmani.corpus import (
    Annotation,
    Results,
    read_annotation,
    read_corpus,
    with_speaker_renamed,
    with_turn_given,
)

TURNS = {"voice1": [(0, 1, 0.9), (2, 3, 0.7)], "voice2": [(1, 2, 0.8)]}
GUESS = Annotation.from_tiers(
    {
        (name, level): [Segment(a, b, label, confidence) for a, b, confidence in times]
        for name, times in TURNS.items()
        for level, label in (("turns", name), ("phones", "a"))
    }
)


@pytest.fixture
def rerun(tmp_path):
    """Store the same guesses again, and give who says each phone."""
    speech(tmp_path / "corpus" / "talk.wav", 0, seconds=3)
    corpus = read_corpus(tmp_path / "corpus")

    def run():
        results = Results(tmp_path / "out", corpus.recordings)
        recording = results.corrected(corpus).recordings[0]
        found = [] if recording.turns else [recording.with_annotation(GUESS)]
        return results.write(found, ["turns", "phones"])["talk.wav"]

    run()
    return run


def who(annotation):
    turns = [(t.speaker, t.source) for t in annotation.turns if t.label]
    assert [phone.speaker for phone in annotation.phones] == [speaker for speaker, _ in turns]
    return turns


def test_a_name_typed_in_a_turn_moves_it_with_its_phones(rerun, tmp_path):
    praat = Praat(tmp_path / "out" / "talk.TextGrid")
    praat["voice1"][-1] = (2, 3, "Voice2")
    for _ in range(2):  # A window that is saved again changes nothing more.
        praat.save()
        assert who(rerun()) == [
            ("voice1", "predicted"),
            ("voice2", "predicted"),
            ("voice2", "checked"),
        ]
    assert "talk.wav,voice2,2,3,checked," in (tmp_path / "out/turns.csv").read_text(
        "utf-8"
    ).replace(".0", "")


def test_renaming_a_tier_renames_the_speaker_and_checks_only_the_surest_turn(rerun, tmp_path):
    praat = Praat(path := tmp_path / "out" / "talk.TextGrid")
    praat.rename("voice1", "Ann Lee")
    praat.save()
    expected = [("Ann Lee", "checked"), ("voice2", "predicted"), ("Ann Lee", "predicted")]
    assert who(rerun()) == expected
    praat["voice1 - predicted"][-1] = (2, 3, "o")  # The window still shows the old name.
    praat.save()
    assert who(rerun()) == expected
    assert tiers_of(path)["Ann Lee - predicted"] == [(0, 1, "a"), (2, 3, "o")]
    assert "voice1" not in path.read_text("utf-8")
    rttm = read_annotation(tmp_path / "out" / "turns.rttm")
    assert {t.participant: len(t.segments) for t in rttm} == {"Ann_Lee": 2, "voice2": 1}


def test_a_speaker_retyped_in_the_table_takes_that_turn(rerun, tmp_path):
    retype(tmp_path / "out" / "turns.csv", "voice2", "Carl")
    for _ in range(2):
        assert who(rerun())[1] == ("Carl", "checked")


def test_a_row_deleted_from_the_table_stops_the_run(rerun, tmp_path):
    table = tmp_path / "out" / "turns.csv"
    text(table, "\n".join(table.read_text("utf-8").splitlines()[:-1]))
    with pytest.raises(SpeechmaniError, match=r"turns\.csv: .* rows or times have changed"):
        rerun()


def test_merging_leaves_a_checked_turn_in_each_voice():
    merged = with_speaker_renamed(GUESS, "voice2", "voice1")
    assert who(merged) == [("voice1", "checked"), ("voice1", "checked"), ("voice1", "predicted")]


def test_an_utterance_of_the_corpus_stays_with_the_speaker_that_it_was_given_to(tmp_path):
    speech(tmp_path / "corpus" / "talk.wav", 0, seconds=3)
    tiers = [("Ann - text", [(0, 1, "one two"), (2.5, 3, "five six")])]
    tiers += [("Carl - text", [(1, 2, "three four")])]
    text(tmp_path / "corpus" / "talk.TextGrid", grid_text(tiers, span=(0, 3)))
    corpus, out = read_corpus(tmp_path / "corpus", transcribed=True), tmp_path / "out"
    store(corpus, out, lambda recording: recording.annotation, "predicted")
    results, recording = Results(out, corpus.recordings), corpus.recordings[0]
    opened = results.read(recording).annotation
    results.save(recording, with_turn_given(opened, opened.turns[-1], "Carl"), opened=opened)
    again = store(corpus, out, lambda recording: recording.annotation, "predicted").recordings[0]
    assert [(s.speaker, s.label) for s in again.utterances if s.label] == [
        ("Ann", "one two"),
        ("Carl", "three four"),
        ("Carl", "five six"),
    ]
    assert [t.speaker for t in again.turns if t.label] == ["Ann", "Carl", "Carl"]
