"""Several voices: the safe default, ``--speaker``, and names that hold across recordings."""

import shutil
from dataclasses import replace

import pytest
from made_conversations import RATE, talk
from quick_editor import QUICK, ask, finished

from speechmani import SpeechmaniError, jobs, read_corpus
from speechmani.base import SpeechmaniWarning
from speechmani.corpus import Annotation, Results, write_audio


def test_the_voices_in_a_folder_without_turns_are_told_apart(data, tmp_path, out, few_landmarks):
    two = talk(data("timit-sample"), ["Ann", "Carl"], range(2, 6))
    write_audio(tmp_path / "corpus" / "talk.wav", two.samples.sum(axis=1), RATE)
    [recording] = read_corpus(tmp_path / "corpus").recordings
    phones = [replace(s, speaker="", confidence=0.5, source="predicted") for s in two.phones]
    phones[5:15] = (replace(s, confidence=None, source="checked") for s in phones[5:15])
    Results(out.path, [recording]).write([recording.with_segments(phones)])

    def checked():
        return [(row["start"], row["label"]) for row in out.rows(source="checked")]

    before, options = checked(), QUICK | {"speaker_count": None}
    with pytest.warns(SpeechmaniWarning, match="2 voices were told apart"):
        jobs.edit(tmp_path / "corpus", out.path, **options).close()
    assert checked() == before != []
    names = {"Ann": "voice1", "Carl": "voice2"}
    middles = ((row, (float(row["start"]) + float(row["end"])) / 2) for row in out.rows())
    right = [names.get(two.speaker_at(time)) == row["speaker"] for row, time in middles]
    assert sum(right) > 0.9 * len(right)


def test_the_work_keeps_to_the_speaker_that_is_asked_for(conversation, out):
    with pytest.raises(SpeechmaniError, match="The speakers are Ann, Carl"):
        jobs.edit(*conversation, **QUICK, speaker="Bo")
    with jobs.edit(*conversation, **QUICK, speaker="carl") as editor:
        assert finished(editor)["progress"]["left"] == len(out.rows(speaker="Carl")) / 2
        rows = ask(editor, "utterances?recording=&start=0&end=0")["rows"]
        tokens = [*ask(editor, "tokens")["tokens"], *(row["token"] for row in rows)]
        tokens += (ask(editor, "next", {"level": n, "avoided": []}) for n in ("phones", "turns"))
        assert {token["speaker"] for token in tokens} == {"Carl"}
    assert {row["speaker"] for row in out.rows()} == {"Ann", "Carl"}


@pytest.mark.slow
def test_a_speaker_is_renamed_in_every_recording(conversation, out, open_tab):
    corpus = conversation[0]
    shutil.copy(corpus / "talk.wav", corpus / "later.wav")
    later, first = recordings = read_corpus(corpus).recordings
    results = Results(out.path, recordings)
    results.write([later.with_annotation(Annotation(results.read(first).annotation.turns))])
    with jobs.edit(*conversation, **QUICK) as editor:
        tab = open_tab(editor.address, "talk.wav")
        tab.press("Control+1")
        tab.interval(1, "[data-speaker=Ann].turns").click()
        tab.page.keyboard.press("Shift+F2")
        tab.page.keyboard.type("Eve\n")
        tab.find("[data-speaker=Eve]").first.wait_for()
        tab.press()
        assert "Eve" in {*out.labels("talk", "Eve")} & {*out.labels("later", "Eve")}
    assert [s.source for s in results.read(first).annotation.of("Eve").turns] == [
        "checked",  # the one that was selected
        "predicted",
    ]
    turns = results.read(later).annotation.turns
    assert {(s.speaker, s.source) for s in turns} == {("Eve", "predicted"), ("Carl", "predicted")}
