"""Aligning again happens in the background, and must never undo what the user did meanwhile."""

import threading

import pytest
from quick_editor import QUICK, ask, finished

from speechmani import jobs
from speechmani.editor import Aligner


@pytest.fixture
def editor(conversation):
    with jobs.edit(*conversation, **QUICK, spelling="ipa") as running:
        yield running


def carls(editor, level):
    tiers = ask(editor, "annotation?recording=talk.wav&start=0&end=99")["tiers"]
    [tier] = (each for each in tiers if (each["speaker"], each["level"]) == ("Carl", level))
    return [each for each in tier["intervals"] if each["label"]]


def checked(interval, **changes):
    return interval | changes | {"source": "checked", "confidence": None}


def save(editor, level, *changes):
    """Each change is an edit of its own, and all are sent together."""
    patches = ({"speaker": "Carl", "level": level, "before": a, "after": b} for a, b in changes)
    edits = [{"id": str(p), "recording": "talk.wav", "patches": [p]} for p in patches]
    assert not ask(editor, "edits", edits)["refusals"]


def test_a_burst_of_nudges_aligns_nothing(editor, monkeypatch):
    aligned = []
    monkeypatch.setattr(Aligner, "__call__", lambda *given: aligned.append(given))
    first, second = carls(editor, "words")[:2]
    edge = first["end"] + 0.005
    moved = [checked(first, end=edge), checked(second, start=edge)]
    save(editor, "words", ([first, second], moved), (moved[:1], moved[:1]))
    finished(editor)
    assert not aligned


def test_a_word_that_is_moved_during_the_alignment_stays_moved(editor, out, monkeypatch):
    align, has_begun, may_end = Aligner.__call__, threading.Event(), threading.Event()

    def slowly(*given):
        found = align(*given)
        has_begun.set()
        may_end.wait(60)
        return found

    monkeypatch.setattr(Aligner, "__call__", slowly)
    [text], word = carls(editor, "utterances"), carls(editor, "words")[0]
    save(editor, "utterances", ([text], [checked(text, label=text["label"] + "m")]))
    assert has_begun.wait(60)
    save(editor, "words", ([word], [moved := checked(word, end=round(word["end"] - 0.03, 3))]))
    may_end.set()
    finished(editor)
    words = [each for each in out.tier("talk", "Carl - words") if each[2]]
    assert words[0] == (moved["start"], moved["end"], moved["label"])
    assert words[-1][2].endswith("m")
