"""Words, texts and speakers in a real browser."""

import re

import pytest
from playwright.sync_api import expect
from quick_editor import QUICK

from speechmani import jobs
from speechmani.corpus import read_annotation

pytestmark = pytest.mark.slow
CARL = "[data-speaker=Carl]"


@pytest.fixture
def editor(conversation):
    with jobs.edit(*conversation, **QUICK) as running:
        yield running


def said(out, name):
    return [each for each in out.tier("talk", name) if each[2]]


def whole_recording(tab):
    tab.press("Control+1", "Control+a")
    expect(tab.find(f"{CARL}.words .predicted").first).to_be_visible()
    return tab


def test_a_word_and_its_phones_move_together_in_every_file(editor, out, open_tab):
    tab = whole_recording(open_tab(editor.address, "talk.wav"))
    start, end, word = said(out, "Carl - words")[0]
    tab.interval(1, f"{CARL}.words").click()
    tab.press("Control+ArrowDown", "Shift+ArrowUp")
    moved = pytest.approx(start - 0.005), pytest.approx(end + 0.005)
    assert said(out, "Carl - words")[0] == (*moved, word)
    assert said(out, "Carl - phones")[1][1] == moved[1]
    assert said(out, "Carl")[0][0] == said(out, "Carl - text")[0][0] == moved[0]
    tab.press("Alt+ArrowDown", "Control+z", "Control+z")
    assert said(out, "Carl - words")[0] == (start, end, word)

    tab.interval(2, f"{CARL}.phones").click()
    tab.press("Control+ArrowDown")
    editor.close()
    assert said(out, "Carl - words")[0][1] == moved[1]
    [words] = [t for t in read_annotation(out.path / "talk.eaf") if t.name == "Carl - words"]
    assert words.segments[0].end == moved[1]
    [_, last, *_] = out.rows(speaker="Carl")
    assert (float(last["end"]), last["word"], last["source"]) == (moved[1], word, "checked")


def test_typing_on_a_word_changes_it_and_its_text(editor, out, open_tab):
    tab = whole_recording(open_tab(editor.address, "talk.wav"))
    words = [label for *_, label in said(out, "Carl - words")]
    tab.relabel(2, "miss", f"{CARL}.words")
    words[1] = "miss"
    assert said(out, "Carl - text")[0][2].split() == words
    assert "miss" in out.labels("talk", "Carl - words")
    assert "miss" not in out.labels("talk", "Carl - phones")


def test_a_voice_onset_is_marked_on_a_new_tier(editor, out, open_tab):
    tab = whole_recording(open_tab(editor.address, "talk.wav"))
    tab.find("#levels").get_by_text("vot").click()
    expect(tab.find(f"{CARL}.vot")).to_be_visible()
    tab.interval(1, f"{CARL}.phones").click()
    tab.press("Alt+ArrowDown", "Enter", "1")
    expect(tab.find(f"{CARL}.vot .checked")).to_have_text("vot")
    tab.press()
    assert said(out, "Carl - vot") == [(*said(out, "Carl - phones")[0][:2], "vot")]


def test_a_transcription_is_corrected_by_keyboard(editor, out, open_in_each_browser):
    tab = open_in_each_browser(editor.address, "talk.wav")
    field, keyboard = tab.find("#writing textarea"), tab.page.keyboard
    first, last = (label for *_, label in said(out, "Ann - text"))
    second = said(out, "Carl - text")[0][2]
    expect(field).to_be_focused()
    expect(field).to_have_value(first)
    expect(tab.find("#writing mark")).to_have_text([first.split()[1]])
    field.fill(f"{first} sámi")
    tab.press("Enter")
    assert said(out, "Ann - text")[0][2] == f"{first} sámi"
    expect(field).to_have_value(second)

    expect(tab.find("#letters")).to_contain_text("á")
    keyboard.press("End")
    keyboard.type(" sam")
    expect(tab.find("#offers")).to_contain_text("sámi")
    keyboard.press("1")
    expect(field).to_have_value(f"{second} sámi")
    keyboard.type(" ma")
    tab.press("F2", "Alt+ArrowDown", "Enter")
    assert said(out, "Carl - text")[0][2] == f"{second} sámi má"
    expect(field).to_have_value(last)
    expect(tab.find("#amount")).to_contain_text(f"{len(f'{first} {second}'.split()) + 3} words")

    tab.press("Control+z")
    expect(field).to_have_value(second)
    assert said(out, "Carl - text")[0][2] == second
    keyboard.type("s")
    expect(tab.find("#saving")).to_have_text("Enter saves")
    tab.press("ArrowDown")
    assert re.sub("s", "", said(out, "Carl - text")[0][2]) == re.sub("s", "", second)
    assert said(out, "Carl - text")[0][2] != second


def test_a_turn_is_given_away_and_speakers_are_renamed_and_merged(editor, out, open_tab):
    tab = whole_recording(open_tab(editor.address, "talk.wav"))
    first, last = said(out, "Ann - text")
    [his], her_phones = said(out, "Carl - text"), said(out, "Ann - phones")
    tab.interval(3, "[data-speaker=Ann].turns").click()
    tab.page.keyboard.press("2")
    expect(tab.find(f"{CARL}.turns .checked")).to_have_text("Carl")
    tab.press()
    tab.wait_for_model()
    assert (said(out, "Ann - text"), said(out, "Carl - text")) == ([first], [his, last])
    assert said(out, "Carl - phones")[-1] == her_phones[-1]
    tab.press("Control+z")
    assert (said(out, "Ann - phones"), said(out, "Carl - text")) == (her_phones, [his])

    def rename(speaker, name):
        tab.interval(1, f"[data-speaker={speaker}].turns").click()
        tab.page.keyboard.press("Shift+F2")
        tab.page.keyboard.type(f"{name}\n")
        expect(tab.find(f"[data-speaker={speaker}]")).to_have_count(0)
        tab.press()

    rename("Carl", "Ben")
    assert said(out, "Ben - text") == [his]
    rename("Ben", "Ann")
    assert said(out, "Ann - text") == [first, his, last]
    editor.close()
    assert {row["speaker"] for row in out.rows()} == {"Ann"}
