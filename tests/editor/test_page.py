"""Correcting phones in a real browser. What the editor saves is read back with Praat."""

import re

import pytest
from playwright.sync_api import expect
from quick_editor import QUICK

from speechmani import jobs

pytestmark = pytest.mark.slow


def test_relabel_split_merge_move_and_undo(editor, out, open_in_each_browser):
    tab = open_in_each_browser(editor.address)
    mouse = tab.page.mouse
    start, end, first_label = out.tier()[2]
    tab.relabel(2, "ŋ")
    assert (start, end, "ŋ") in out.tier()
    tab.press("Control+ArrowDown", "Control+ArrowDown")
    assert (start, pytest.approx(end + 0.01), "ŋ") in out.tier()
    tab.press("Control+z", "Control+z", "Control+z")
    assert out.tier()[2][2] == first_label
    tab.press("Control+y")
    assert (start, end, "ŋ") in out.tier()

    tab.wait_for_model()
    box = tab.find(".interval", has_text="ŋ").first.bounding_box()
    mouse.click(box["x"] + box["width"] / 2, tab.find("#signal").bounding_box()["y"] + 50)
    tab.press("Enter")
    [cut] = [b for a, b, _ in out.tier() if a == start]
    assert cut == pytest.approx((start + end) / 2, abs=0.01)
    tab.press("Alt+Backspace")
    assert (start, end, "ŋ") in out.tier()

    mouse.move(box["x"], box["y"] + box["height"] / 2)
    mouse.down()
    mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=4)
    mouse.up()
    tab.press()
    assert (pytest.approx((start + end) / 2, abs=0.01), end, "ŋ") in out.tier()


def test_next_accepts_a_stretch_and_the_next_run_keeps_it(folders, out, open_tab):
    with jobs.edit(*folders, **QUICK) as editor:
        tab = open_tab(editor.address)
        tab.press("Space")
        expect(tab.find("#stretch")).to_be_visible()
        tab.press("Space")
        expect(tab.find("#recent")).to_contain_text("were right")

    def checked():
        return [(r["file"], r["start"], r["end"], r["label"]) for r in out.rows(source="checked")]

    accepted = checked()
    assert 2 <= len(accepted) <= 8
    jobs.label(*folders, **QUICK)
    assert checked() == accepted


def test_ticked_tokens_are_relabelled_at_once(editor, out, open_tab):
    tab = open_tab(editor.address)
    tab.interval(2).click()
    tab.press("Control+3")
    cards, marked = tab.find("#gallery .token"), tab.find("#gallery [aria-selected=true]")
    cards.nth(2).click()
    for number in (0, 1):
        cards.nth(number).locator(".tick").click()
    tab.press("Enter")
    expect(tab.find("#chosen b")).to_have_text(cards.nth(1).locator("b").text_content())
    tab.press("Control+3")
    expect(marked).to_have_count(2)
    tab.page.keyboard.type("zz")
    tab.press("Enter")
    assert [label for n in range(1, 5) for label in out.labels(f"00{n}")].count("zz") >= 2


def test_a_point_under_a_symbol_can_be_picked_and_shows_its_formants(editor, open_tab):
    tab = open_tab(editor.address)
    tab.press("Control+4")
    expect(tab.find("#sound-map circle").first).to_be_attached()
    box = tab.find("#vowel-chart .symbol").first.bounding_box()
    tab.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(tab.find("#picked")).to_contain_text(re.compile(r"F1 \d+ Hz, F2 \d+ Hz"))


def test_awkward_labels_stay_text(editor, out, open_tab):
    tab = open_tab(editor.address)
    labels = ['<img src=x onerror="throw 1">', 'a""b', "=1+1", "t͡ʃʼ", "שׁ"]
    tab.interval(0).click()
    for label in labels:
        tab.press("ArrowRight", "F2")
        tab.find("#typed").fill(label)
        tab.press("Enter")
    assert set(labels) <= set(out.labels())
    tab.page.reload()
    expect(tab.find(".phones .checked")).to_contain_text(labels)


def test_keys_change_only_what_was_meant(editor, out, open_tab):
    tab = open_tab(editor.address)
    tab.interval(1).click()
    tab.press("Control+e", "End", "Backspace", "x", "Enter")
    assert "checked" not in (out.path / "002.TextGrid").read_text("utf-8")

    tab.press("Control+a")
    tab.interval(2).click()
    tab.page.keyboard.type("k ")
    tab.press()
    assert out.labels()[2] == "k"

    tab.wait_for_model()
    tab.page.keyboard.press("ArrowRight")
    tab.page.keyboard.press("2")
    expect(tab.find(".phones .checked")).to_have_count(2)
    second = tab.find("#guesses button").nth(1).evaluate("(e) => e.childNodes[1].textContent")
    tab.press()
    editor.close()
    assert [row["label"] or "(pause)" for row in out.rows(source="checked")] == ["k", second]


def test_a_time_or_a_phone_is_found_and_the_address_keeps_the_place(editor, out, open_tab):
    tab = open_tab(editor.address)
    count = sum(out.labels(f"00{n}").count("s") for n in range(1, 5))
    tab.interval(1).click()
    tab.press("Control+e", "Control+f")
    tab.page.keyboard.type("0:01.25\n")
    expect(tab.page).to_have_url(re.compile(r"start=1\.[012]"))
    tab.page.reload()
    expect(tab.find("#seconds")).to_contain_text("1.25 s")
    tab.press("Control+f")
    tab.page.keyboard.type("s\n")
    expect(tab.find("#search output")).to_contain_text(f"of {count}")
    expect(tab.find("#chosen b")).to_have_text("s")


def test_the_overview_tells_its_own_time_and_a_drag_leaves_few_requests(editor, out, open_tab):
    tab, pending, most = open_tab(editor.address), set(), []
    tab.interval(1).click()
    tab.press("Control+e")
    tab.page.on("request", lambda r: (pending.add(r), most.append(len(pending))))
    tab.page.on("requestfinished", lambda r: pending.discard(r))
    box, mouse = tab.find("#overview").bounding_box(), tab.page.mouse
    mouse.move(box["x"] + 2, box["y"] + 5)
    mouse.down()
    mouse.move(box["x"] + 0.8 * box["width"], box["y"] + 5, steps=40)
    mouse.up()
    time = f"{0.8 * out.tier()[-1][1]:.1f}"
    expect(tab.find("#pointer")).to_have_text(f"0:0{time}")
    expect(tab.find("#seconds")).to_contain_text(time)
    assert max(most) <= 12
