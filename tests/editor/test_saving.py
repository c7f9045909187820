"""No edit is lost, and the page tells the truth about the files."""

import errno
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace

import pytest
from parselmouth.praat import call
from playwright.sync_api import expect
from quick_editor import QUICK

from speechmani import SpeechmaniError, jobs, read_corpus
from speechmani.corpus import Results, read_annotation

pytestmark = pytest.mark.slow
STEMS = "001", "002", "003", "004"


@contextmanager
def command(folders):
    words = [sys.executable, "-m", "speechmani", "edit", *folders]
    words += (f"--{name.replace('_', '-')}={value}" for name, value in QUICK.items())
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    # A job in a shell's background ignores Ctrl+C, and its children would inherit that.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    server = subprocess.Popen([*words, "--no-browser"], text=True, **pipes)
    signal.signal(signal.SIGINT, before)
    with server:
        try:
            yield server, re.search(r"http\S+", server.stdout.readline())[0]
        finally:
            server.kill()


def elan_labels(out, stem):
    [tier] = [t for t in read_annotation(out.path / f"{stem}.eaf") if t.name == "predicted"]
    return [each.label for each in tier.segments if each.label]


def test_edits_made_while_the_server_is_down_arrive_after_a_restart(
    folders, out, open_in_each_browser
):
    with jobs.edit(*folders, **QUICK) as editor:
        old = open_in_each_browser(editor.address)
    old.type_label(2, "ŋ")
    expect(old.find("#notice")).to_contain_text("keeps 1 unsaved edit")
    with jobs.edit(*folders, **QUICK) as again:
        open_in_each_browser(again.address).press()
        assert out.labels()[2] == "ŋ"
        expect(old.find("#saving")).to_contain_text("Saved")


def test_a_saved_edit_and_its_count_survive_a_killed_server(folders, out, open_tab):
    with command(folders) as (_, address):
        tab = open_tab(address)
        tab.relabel(2, "ŋ")
    expect(tab.find("#notice")).to_contain_text("connection")
    assert out.labels()[2] == "ŋ"
    with jobs.edit(*folders, **QUICK) as again:
        tab = open_tab(again.address)
        expect(tab.find(".phones .checked")).to_contain_text(["ŋ"])
        expect(tab.find("#recent")).to_contain_text("0 of the last 1 ")


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
def test_stopping_just_after_an_edit_is_tidy(folders, out, open_tab):
    with command(folders) as (server, address):
        open_tab(address).relabel(2, "ŋ")
        server.send_signal(signal.SIGINT)
        assert (server.communicate(timeout=60)[1], server.returncode) == ("", 0)
    assert [row["label"] for row in out.rows(source="checked")] == ["ŋ"]
    for stem in STEMS:
        assert elan_labels(out, stem) == [label for label in out.labels(stem) if label]


def test_saved_means_that_every_file_holds_what_the_page_shows(editor, out, open_tab):
    before = {stem: out.labels(stem) for stem in STEMS}
    tab = open_tab(editor.address, "001.wav")
    tab.interval(before["001"].index("s")).click()
    tab.press("Control+3")
    expect(tab.find("#gallery .token").first).to_be_visible()
    tab.press("Shift+ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight")
    tab.page.keyboard.type("zz")
    tab.press("Enter")
    tab.wait_for_model()
    assert sum(out.labels(stem).count("zz") for stem in STEMS) >= 5
    tab.press("Control+z")
    tab.wait_for_model()
    assert not any("zz" in out.labels(stem) for stem in STEMS)
    for stem in STEMS:
        tab.page.get_by_title(f"{stem}.wav:").click()
        tab.press("Control+a")
        expect(tab.find(".phones .interval bdi")).to_have_text(out.labels(stem))
        assert elan_labels(out, stem) == [label for label in out.labels(stem) if label]


def test_a_card_takes_the_times_that_its_token_has_now(editor, folders, out, open_tab):
    tab = open_tab(editor.address)
    start, end, _ = out.tier()[2]
    tab.interval(2).click()
    tab.press("Control+3")
    card = tab.find(f"#gallery .token[title^='002.wav, {start:.3f}']")
    card.click()
    tab.page.route("**/api/tokens-now", lambda route: route.abort())
    [recording] = [r for r in read_corpus(folders[0]).recordings if r.name == "002.wav"]
    results = Results(out.path, [recording])
    opened = results.read(recording).annotation

    def refitted(s):
        start, stop = (time + 0.02 * (time == end) for time in (s.start, s.end))
        return replace(s, start=start, end=stop)

    results.save(recording, opened.mapped(refitted), opened=opened)
    tab.page.keyboard.type("zz")
    tab.press("Enter")
    assert (start, pytest.approx(end + 0.02), "zz") in out.tier()
    tab.page.unroute("**/api/tokens-now")
    tab.press("Control+1", "Control+3")
    expect(card).to_have_attribute("title", re.compile(f"to {end + 0.02:.3f} s, checked"))


def test_an_edit_counts_once_and_a_nudge_is_no_error(editor, out, open_tab):
    tab = open_tab(editor.address)
    tab.relabel(2, "ŋ")
    tab.press("Control+z")
    expect(tab.find("#recent")).to_be_hidden()
    tab.press("Control+y", "Control+z", "Control+y")
    expect(tab.find("#recent")).to_contain_text("0 of the last 1 ")
    tab.wait_for_model()
    tab.press("ArrowRight", "Shift+ArrowDown")
    expect(tab.find("#recent")).to_contain_text("1 of the last 2 ")
    editor.close()
    relabelled, nudged = out.rows(source="checked")
    assert (relabelled["label"], relabelled["end"]) == ("ŋ", nudged["start"])


def test_a_full_disk_is_shown_and_the_edit_is_tried_again(editor, out, open_tab):
    def no_space(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    tab = open_tab(editor.address)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Results, "save", no_space)
        tab.type_label(2, "ŋ")
        expect(tab.find("#notice")).to_contain_text("No space left")
        assert "ŋ" not in out.labels()
    tab.press()
    assert "ŋ" in out.labels()


def test_a_damaged_textgrid_holds_up_only_its_own_recording(folders, out, open_tab):
    editor = jobs.edit(*folders, **QUICK)
    tab, path = open_tab(editor.address), out.path / "002.TextGrid"
    path.write_bytes(path.read_bytes()[:300])
    tab.type_label(2, "ŋ")
    expect(tab.find("#notice")).to_contain_text("Your edit is kept")
    tab.page.get_by_title("003.wav:").click()
    tab.type_label(2, "ʒ")
    expect(tab.find("#saving")).to_have_text("1 edit not saved")
    assert out.labels("003")[2] == "ʒ"
    with pytest.raises(SpeechmaniError, match=r"002\.TextGrid"):
        editor.close()
    assert [row["label"] for row in out.rows(source="checked")] == ["ʒ"]


@pytest.mark.parametrize(("answer", "kept"), [("Keep theirs", "ŋ"), ("Use mine", "ʒ")])
def test_a_second_tab_asks_before_it_overwrites(editor, out, open_tab, answer, kept):
    first, second = open_tab(editor.address), open_tab(editor.address)
    second.interval(2).click()
    second.press("Control+3")
    card = second.find(f"#gallery .token[title^='002.wav, {out.tier()[2][0]:.3f}']")
    card.click()
    second.page.route("**/api/*", lambda route: route.abort())
    second.page.keyboard.press("F2")
    second.find("#typed").fill("ʒ")
    second.page.keyboard.press("Enter")
    first.relabel(2, "ŋ")
    second.page.unroute("**/api/*")
    expect(second.find("#notice")).to_contain_text("checked as “ŋ”. Yours is “ʒ”")
    assert out.labels()[2] == "ŋ"
    second.page.get_by_role("button", name=answer).click()
    second.press()
    assert out.labels()[2] == kept
    expect(card.locator("b")).to_have_text(kept)
    expect(first.interval(2)).to_contain_text(kept)


def test_a_stale_save_from_praat_changes_only_what_was_changed_there(
    editor, out, open_in_each_browser
):
    tab, grid = open_in_each_browser(editor.address), out.grid()
    tab.relabel(2, "ŋ")
    tab.wait_for_model()
    call(grid, "Set interval text", 1, 6, "ʒ")
    grid.save(str(out.path / "002.TextGrid"))
    expect(tab.find(".phones .checked bdi")).to_have_text(["ŋ", "ʒ"])
    tab.relabel(1, "θ")
    editor.close()
    assert [row["label"] for row in out.rows(source="checked")] == ["θ", "ŋ", "ʒ"]
    assert {"θ", "ŋ", "ʒ"} <= set(out.labels()) & set(elan_labels(out, "002"))


def test_opening_an_alignment_adds_no_guesses(spoken, tmp_path, out, open_tab, few_landmarks):
    (corpus := tmp_path / "corpus").mkdir()
    for said in read_corpus(spoken / "man01").recordings:
        (corpus / said.name).write_bytes(said.path.read_bytes())
        words = " ".join(each.label for each in said.segments if each.label != "sil")
        if said.name != "004.wav":
            (corpus / said.name).with_suffix(".txt").write_text(words, encoding="utf-8")
    jobs.align(corpus, out.path, spelling="phones", prior="none")
    with jobs.edit(corpus, out.path, **QUICK) as editor:
        tab = open_tab(editor.address)
        tab.relabel(2, "ŋ")
        expect(tab.find("#guesses button").first).to_be_visible()
        tab.wait_for_model()
    assert {row["source"] for row in out.rows()} == {"aligned", "checked"}
    assert not (out.path / "004.TextGrid").exists()
    jobs.align(corpus, out.path, spelling="phones", prior="none")
    assert "ŋ" in out.labels(name="phones")
