import csv
import shutil
from dataclasses import replace

import numpy as np
import parselmouth
import pytest
import soundfile
from parselmouth.praat import call
from playwright.sync_api import expect
from quick_editor import QUICK

from speechmani import Segment, jobs, read_corpus
from speechmani.corpus import Annotation, Results, is_silence

expect.set_options(timeout=20_000)


class Folder:
    """A results folder, whose TextGrids are read with Praat."""

    def __init__(self, path):
        self.path = path

    def grid(self, stem="002"):
        return parselmouth.read(str(self.path / f"{stem}.TextGrid"))

    def tier(self, stem="002", name="predicted"):
        """(start, end, label) of each interval."""
        grid = self.grid(stem)
        numbers = range(1, call(grid, "Get number of tiers") + 1)
        [number] = [n for n in numbers if call(grid, "Get tier name", n) == name]
        asked = "Get start time of interval", "Get end time of interval", "Get label of interval"
        intervals = range(1, call(grid, "Get number of intervals", number) + 1)
        return [tuple(call(grid, question, number, n) for question in asked) for n in intervals]

    def labels(self, stem="002", name="predicted"):
        return [label for *_, label in self.tier(stem, name)]

    def rows(self, **wanted):
        with (self.path / "segments.csv").open(encoding="utf-8-sig") as table:
            return [row for row in csv.DictReader(table) if wanted.items() <= row.items()]


class Tab:
    """The editor's page, and what a user does on it."""

    def __init__(self, page):
        self.page, self.find = page, page.locator

    def interval(self, number, lane=".phones"):
        return self.find(f"{lane} .interval").nth(number)

    def labels(self, lane=".phones"):
        return self.find(f"{lane} .interval bdi").all_text_contents()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        expect(self.find("#saving")).to_contain_text("Saved")

    def type_label(self, number, label, lane=".phones"):
        self.interval(number, lane).click()
        self.page.keyboard.press("F2")
        self.find("#typed").fill(label)
        self.page.keyboard.press("Enter")

    def relabel(self, number, label, lane=".phones"):
        self.type_label(number, label, lane)
        self.press()

    def wait_for_model(self):
        """Until the server has nothing left to do, and the page has heard so."""
        self.page.evaluate(
            """async () => {
                const { get, pause } = await import("./api.js");
                const page = await import("./status.js");
                for (;;) {
                    const now = await get("status", { recording: "", start: 0, end: 0 });
                    await pause(200);
                    if (!now.busy && page.status.revision >= now.revision) return pause(200);
                }
            }"""
        )


def tabs_in(browser):
    context, errors = browser.new_context(viewport={"width": 1280, "height": 800}), []

    def open_at(address, recording="002.wav"):
        page = context.new_page()
        # Firefox also reports a lost connection, which the page has dealt with.
        page.on("pageerror", lambda e: "connection" in e.message or errors.append(e))
        ours = address, "blob:", "data:"
        page.on("request", lambda r: r.url.startswith(ours) or errors.append(r.url))
        page.goto(f"{address}#recording={recording}")
        expect(page.locator(".interval").first).to_be_attached()
        (tab := Tab(page)).wait_for_model()
        return tab

    yield open_at
    context.close()
    assert not errors


@pytest.fixture
def open_tab(browser):
    yield from tabs_in(browser)


@pytest.fixture
def open_in_each_browser(each_browser):
    yield from tabs_in(each_browser)


@pytest.fixture(scope="session")
def drafted(copy_spoken, tmp_path_factory):
    """One speaker with one labelled recording of four, and a draft of the rest."""
    folder = tmp_path_factory.mktemp("drafted")
    corpus = copy_spoken(folder / "recordings") / "man01"
    jobs.label(corpus, folder / "out", **QUICK, format="eaf")
    return corpus, folder / "out"


@pytest.fixture
def folders(drafted, tmp_path, few_landmarks):
    return [shutil.copytree(each, tmp_path / each.name) for each in drafted]


@pytest.fixture
def out(tmp_path):
    return Folder(tmp_path / "out")


@pytest.fixture
def editor(folders):
    with jobs.edit(*folders, **QUICK) as running:
        yield running


@pytest.fixture
def conversation(spoken, tmp_path, few_landmarks):
    """Ann, Carl and Ann again, with guessed turns and texts. Each word has two phones."""
    sounds, levels = [], {"turns": [], "utterances": [], "words": [], "phones": []}
    takes = read_corpus(spoken / "man01").recordings
    for take, speaker in zip(takes, ("Ann", "Carl", "Ann"), strict=False):
        samples, rate = soundfile.read(take.path)
        offset_s = sum(map(len, sounds)) / rate
        sounds.append(samples)
        phones = [
            Segment(round(s.start + offset_s, 3), round(s.end + offset_s, 3), s.label, 0.9)
            for s in take.segments
            if not is_silence(s.label)
        ]
        phones = [replace(s, speaker=speaker) for s in phones[: len(phones) // 2 * 2]]
        pairs = zip(phones[::2], phones[1::2], strict=True)
        words = [replace(a, end=b.end, label=a.label + b.label) for a, b in pairs]
        words[1] = replace(words[1], confidence=0.3)
        whole = replace(phones[0], end=phones[-1].end)
        levels["turns"].append(replace(whole, label=speaker))
        levels["utterances"].append(replace(whole, label=" ".join(w.label for w in words)))
        levels["words"] += words
        levels["phones"] += phones
    (corpus := tmp_path / "talk").mkdir()
    soundfile.write(corpus / "talk.wav", np.concatenate(sounds), rate)
    [talk] = read_corpus(corpus).recordings
    annotated = talk.with_annotation(Annotation.from_tiers(Annotation(**levels).tiers()))
    Results(tmp_path / "out", [talk], elan=True).write([annotated], phone_tier="phones")
    return corpus, tmp_path / "out"
