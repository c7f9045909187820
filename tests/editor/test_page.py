"""The editor in a real browser. What it saves is read back with Praat."""

import csv
import errno
import re
import subprocess
import sys

import parselmouth
import pytest
from parselmouth.praat import call
from playwright.sync_api import expect

from speechmani import jobs, read_corpus
from speechmani.corpus import Results

pytestmark = pytest.mark.slow
expect.set_options(timeout=30_000)


@pytest.fixture
def open_tab(browser):
    context, errors = browser.new_context(viewport={"width": 1280, "height": 800}), []

    def open_at(address):
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda r: r.url.startswith(address) or errors.append(r.url))
        page.goto(f"{address}#recording=002.wav")
        expect(page.locator("#model")).to_contain_text("learned")
        return page

    yield open_at
    context.close()
    assert not errors


def tier(out, name="002"):
    """(start, end, label) of each interval of the tier `predicted`, as Praat reads them."""
    grid = parselmouth.read(str(out / f"{name}.TextGrid"))
    numbers = range(1, call(grid, "Get number of tiers") + 1)
    [number] = [n for n in numbers if call(grid, "Get tier name", n) == "predicted"]
    questions = ("Get start time of interval", "Get end time of interval", "Get label of interval")
    intervals = range(1, call(grid, "Get number of intervals", number) + 1)
    return [tuple(call(grid, question, number, n) for question in questions) for n in intervals]


def labels(out):
    return [label for *_, label in tier(out)]


def interval(page, number):
    return page.locator("#phones > *").nth(number)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#saving")).to_have_text("Saved")


def type_label(page, number, label):
    interval(page, number).click()
    page.keyboard.press("F2")
    page.locator("#typed").fill(label)
    page.keyboard.press("Enter")


def relabel(page, number, label):
    type_label(page, number, label)
    press(page)


def test_relabel_split_merge_move_and_undo(editor, folders, open_tab):
    page, out = open_tab(editor.address), folders[1]
    start, end, first_label = tier(out)[2]
    relabel(page, 2, "ŋ")
    assert (start, end, "ŋ") in tier(out)
    press(page, "Control+ArrowDown", "Control+ArrowDown")
    assert (start, pytest.approx(end + 0.01), "ŋ") in tier(out)
    press(page, "Control+z", "Control+z", "Control+z")
    assert tier(out)[2] == (start, end, first_label)
    press(page, "Control+y")
    assert (start, end, "ŋ") in tier(out)

    box = page.evaluate("document.querySelector('#phones').children[2].getBoundingClientRect()")
    page.mouse.click(box["x"] + box["width"] / 2, page.locator("#signal").bounding_box()["y"] + 50)
    press(page, "Enter")
    [cut] = [b for a, b, _ in tier(out) if a == start]
    assert cut == pytest.approx((start + end) / 2, abs=0.01)
    press(page, "Alt+Backspace")
    assert (start, end, "ŋ") in tier(out)

    page.mouse.move(box["x"], box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=4)
    page.mouse.up()
    press(page)
    assert (pytest.approx((start + end) / 2, abs=0.01), end, "ŋ") in tier(out)


def test_next_accepts_a_stretch_and_the_next_run_keeps_it(folders, open_tab):
    with jobs.edit(*folders) as editor:
        page = open_tab(editor.address)
        press(page, "Space")
        expect(page.locator("#stretch")).to_be_visible()
        press(page, "Space")
        expect(page.locator("#recent-words")).to_contain_text("no correction")

    def checked():
        with (folders[1] / "segments.csv").open(encoding="utf-8-sig") as table:
            rows = [row for row in csv.DictReader(table) if row["source"] == "checked"]
        return [(row["file"], row["start"], row["end"], row["label"]) for row in rows]

    accepted = checked()
    assert 2 <= len(accepted) <= 8
    jobs.label(*folders)
    assert checked() == accepted


def test_many_tokens_are_relabelled_at_once(editor, folders, open_tab):
    page = open_tab(editor.address)
    interval(page, 2).click()
    press(page, "Control+g")
    for number in (0, 1):
        page.locator("#gallery > *").nth(number).click()
    page.keyboard.type("zz")
    press(page, "Enter")
    found = [label for n in range(1, 5) for *_, label in tier(folders[1], f"00{n}")]
    assert found.count("zz") >= 2
    press(page, "Control+m")
    expect(page.locator("#vowel-chart circle").first).to_be_attached()
    expect(page.locator("#sound-map circle").first).to_be_attached()


@pytest.mark.parametrize("label", ['<img src=x onerror="throw 1">', 'a""b', "=1+1", "t͡ʃʼ", "שׁ"])
def test_awkward_labels_stay_text(editor, folders, open_tab, label):
    page = open_tab(editor.address)
    relabel(page, 2, label)
    assert label in labels(folders[1])
    page.reload()
    expect(page.locator("#phones")).to_contain_text(label)


def test_a_saved_edit_survives_a_killed_server(folders, open_tab):
    command = [sys.executable, "-m", "speechmani", "edit", *folders, "--features", "mfcc"]
    with subprocess.Popen([*command, "--no-browser"], stdout=subprocess.PIPE, text=True) as server:
        try:
            page = open_tab(re.search(r"http\S+", server.stdout.readline())[0])
            relabel(page, 2, "ŋ")
        finally:
            server.kill()
    expect(page.locator("#notice")).to_contain_text("connection")
    page.close()
    with jobs.edit(*folders) as again:
        expect(open_tab(again.address).locator("#phones .checked")).to_contain_text(["ŋ"])


def test_a_full_disk_is_shown_and_the_edit_is_tried_again(editor, folders, open_tab):
    def no_space(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    page = open_tab(editor.address)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Results, "save", no_space)
        type_label(page, 2, "ŋ")
        expect(page.locator("#notice")).to_contain_text("No space left")
        assert "ŋ" not in labels(folders[1])
    press(page)
    assert "ŋ" in labels(folders[1])


@pytest.mark.parametrize(("answer", "kept"), [("Keep theirs", "ŋ"), ("Use mine", "ʒ")])
def test_a_second_tab_asks_before_it_overwrites(editor, folders, open_tab, answer, kept):
    first, second = open_tab(editor.address), open_tab(editor.address)
    second.route("**/api/*", lambda route: route.abort())
    type_label(second, 2, "ʒ")
    relabel(first, 2, "ŋ")
    second.unroute("**/api/*")
    expect(second.locator("#notice")).to_contain_text("checked as “ŋ”")
    assert labels(folders[1])[2] == "ŋ"
    second.get_by_role("button", name=answer).click()
    press(second)
    assert labels(folders[1])[2] == kept
    for page in (first, second):
        expect(interval(page, 2)).to_contain_text(kept)


def test_a_save_from_praat_appears_and_is_kept(editor, folders, open_tab):
    page, path = open_tab(editor.address), folders[1] / "002.TextGrid"
    grid = parselmouth.read(str(path))
    call(grid, "Set interval text", 1, 5, "ʒ")
    grid.save(str(path))
    expect(page.locator("#phones")).to_contain_text("ʒ")
    relabel(page, 2, "ŋ")
    assert {"ʒ", "ŋ"} <= set(labels(folders[1]))


def test_an_alignment_is_corrected_on_its_own_tier(spoken, tmp_path, open_tab):
    corpus = tmp_path / "corpus"
    corpus.mkdir()
    for said in read_corpus(spoken / "man01").recordings:
        (corpus / said.name).write_bytes(said.path.read_bytes())
        words = " ".join(each.label for each in said.segments if each.label != "sil")
        (corpus / said.name).with_suffix(".txt").write_text(words, encoding="utf-8")
    jobs.align(corpus, tmp_path / "out", spelling="phones", prior="none")
    with jobs.edit(corpus, tmp_path / "out") as editor:
        page = open_tab(editor.address)
        expect(page.locator("#tier-name")).to_have_text("phones")
        relabel(page, 2, "ŋ")
    jobs.align(corpus, tmp_path / "out", spelling="phones", prior="none")
    assert '"ŋ"' in (tmp_path / "out" / "002.TextGrid").read_text(encoding="utf-8")
