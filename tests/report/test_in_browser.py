"""The reports in a real browser. What they play is caught and listened to."""

import base64
import io
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect
from report_data import NO_CORPUS, made_up, scattered, whistle_hz

from speechmani import Recording, Segment, jobs
from speechmani.corpus import Annotation
from speechmani.phones import Alignment, Disagreement
from speechmani.report import write_alignment_report, write_label_report, write_measurement_report

pytestmark = pytest.mark.slow

SPEAKERS = [f"s{number:02}" for number in range(13)] + ["z</script><b>$_$"]
EACH = 75
LABELS = list("ieaou") * (len(SPEAKERS) * EACH // 5)
OUTLIERS = {row: 1.4 + row % 97 / 100 for row in range(3, len(LABELS), 37)}
FORMANTS_HZ = scattered(LABELS)
FORMANTS_HZ[list(OUTLIERS), 0] *= list(OUTLIERS.values())
NOISE = np.random.default_rng(0).normal(0, 0.1, 45 * 16000)

CATCH_SOUNDS = """() => {
  const really = play;
  window.played = [];
  play = (uri, part) => {
    played.push({uri, from: part?.from, seconds: part?.seconds});
    really(uri, part);
  };
}"""
SMALLEST_SVG_TEXT = """() => Math.min(...[...document.querySelectorAll("svg text")].map(
  (text) => parseFloat(getComputedStyle(text).fontSize)
    * Math.hypot(text.getScreenCTM().a, text.getScreenCTM().b)))"""
# Matplotlib's SVG files have their true size, and its PNG files have 160 dots to the inch.
SMALLEST_FIGURE_SCALE = """async () => Math.min(...await Promise.all(
  [...document.querySelectorAll("figure img")].map(async (shown) => {
    const image = Object.assign(new Image(), {src: shown.currentSrc});
    await image.decode();
    return shown.width / image.naturalWidth * (image.src.includes("image/png") ? 160 / 96 : 1);
  })))"""


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    path = tmp_path_factory.mktemp("measured") / "report.html"
    found = made_up(LABELS, np.repeat(SPEAKERS, EACH).tolist(), formants_hz=FORMANTS_HZ)
    write_measurement_report(path, NO_CORPUS, found, "")
    return path


@pytest.fixture
def open_page(browser):
    context, errors = browser.new_context(viewport={"width": 1200, "height": 1400}), []

    def open_at(path):
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(path.as_uri())
        page.evaluate(CATCH_SOUNDS)
        return page

    yield open_at
    context.close()
    assert errors == []


def last_sound(page):
    sound = page.evaluate("played.at(-1)")
    samples, rate = soundfile.read(io.BytesIO(base64.b64decode(sound["uri"].partition(",")[2])))
    first = round(sound["from"] * rate)
    return samples[first : first + round(sound["seconds"] * rate)], rate


def last_row_heard(page):
    samples, rate = last_sound(page)
    hertz = np.abs(np.fft.rfft(samples, rate)).argmax()
    return np.abs(whistle_hz(np.arange(len(LABELS))) - hertz).argmin()


def click_dot(page, row):
    box = page.locator(f".token[data-row='{row}']").bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def test_every_speaker_has_a_chart_and_a_file_and_every_token_a_dot(open_page, measured):
    page = open_page(measured)
    expect(page.locator(".speakers label")).to_have_text(["All speakers, normalised", *SPEAKERS])
    expect(page.locator(".token")).to_have_count(len(LABELS))
    expect(page.locator("template")).to_have_count(len(LABELS))
    page.locator(".speakers label").last.click()
    expect(page.locator(".token")).to_have_count(EACH)
    expect(page.locator(".legend span")).to_have_text(list("aeiou"))
    file = page.locator(".about").inner_text().partition("For a paper: ")[2]
    assert (measured.parent / file).is_file()
    assert len(list(measured.parent.glob("figures/vowels-*.pdf"))) == len(SPEAKERS)


def test_each_outlier_plays_itself_and_shows_its_formants(open_page, measured):
    page = open_page(measured)
    for row in [*OUTLIERS][::2]:
        page.locator(".speakers label").nth(1 + row // EACH).click()
        click_dot(page, row)
        assert last_row_heard(page) == row
        f1_hz, f2_hz = FORMANTS_HZ[row]
        expect(page.locator("aside")).to_contain_text(f"F1 {f1_hz:.0f} Hz, F2 {f2_hz:.0f} Hz")
        expect(page.locator("aside .flag")).to_contain_text("outlier")


def test_a_dot_in_a_crowd_plays_itself(open_page, measured):
    page = open_page(measured)
    for row in range(1040, 1050):
        click_dot(page, row)
        assert last_row_heard(page) == row


def test_the_arrow_keys_move_among_the_dots_and_space_plays_again(open_page, measured):
    page = open_page(measured)
    page.locator(".speakers label").nth(1).click()
    click_dot(page, row := 1)
    for key, formant, sign in (
        ("ArrowDown", 0, 1),
        ("ArrowRight", 1, -1),
        ("ArrowUp", 0, -1),
        ("ArrowLeft", 1, 1),
    ):
        page.keyboard.press(key)
        before, row = row, last_row_heard(page)
        assert sign * (FORMANTS_HZ[row, formant] - FORMANTS_HZ[before, formant]) > 0
    page.keyboard.press("Space")
    assert (page.evaluate("[played.length, scrollY]"), last_row_heard(page)) == ([6, 0], row)


def test_the_flagged_tokens_are_the_worst(open_page, measured):
    page, rows = open_page(measured), []
    for button in page.locator(".flagged .tier button").all():
        button.click()
        rows.append(last_row_heard(page))
    shown, rest = ([OUTLIERS[row] for row in each] for each in (rows, OUTLIERS.keys() - {*rows}))
    assert len(shown) == 12
    assert shown[0] > 2.2
    assert min(shown) > np.median(rest) + 0.1


def assert_legible_when_narrowed(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_function(f"({SMALLEST_SVG_TEXT})() >= 10", timeout=5000)
    assert 0.85 < page.evaluate(SMALLEST_FIGURE_SCALE) < 2
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_measurements_stay_legible_in_a_narrow_window(open_page, measured):
    page = open_page(measured)
    assert_legible_when_narrowed(page)
    page.locator(".vowels .chart > svg").scroll_into_view_if_needed()
    click_dot(page, 3)
    assert last_row_heard(page) == 3


def test_a_map_and_a_wide_figure_stay_legible_in_a_narrow_window(open_page, tmp_path):
    jobs.manifold("one-tube", tmp_path, points=60)
    assert_legible_when_narrowed(open_page(tmp_path / "report.html"))


def test_the_advice_on_labels_names_phones_with_none_and_phones_never_found(open_page, tmp_path):
    given = [Segment(n / 10, (n + 1) / 10, label) for n, label in enumerate("aaai")]
    guesses = [Segment(0.4, 0.5, "a", confidence=0.9), Segment(0.5, 3.5, "<u>", confidence=0.2)]
    recording = Recording.from_samples(NOISE, 16000, segments=given + guesses)
    corpus = replace(NO_CORPUS, recordings=(recording,))
    found, phones = {recording.name: recording.annotation}, ["a", "i", "<u>", "ʃ"]
    write_label_report(tmp_path / "report.html", corpus, found, phones, None, "", "")
    page = open_page(tmp_path / "report.html")
    expect(page.locator(".verdict")).to_contain_text(
        ["never found: i ʃ.", "no label at all, so label them first: <u> ʃ.", "from more: i."]
    )
    expect(page.locator("tbody tr").last).to_contain_text("never found")
    page.locator(".cards .spectrogram").first.click()
    samples, rate = last_sound(page)
    assert len(samples) / rate > 3


def test_a_disagreement_is_shown_and_played_to_its_end(open_page, tmp_path):
    recording = Recording.from_samples(NOISE, 16000)
    spans = (2, 9), (10, 10.1), (4, 44)
    doubts = tuple(Disagreement(recording.name, *span, "no words", "", 0) for span in spans)
    words = Annotation(words=(Segment(1, 2, "before"), Segment(9, 9.5, "after")))
    alignment = Alignment({recording.name: words}, {}, doubts, ())
    corpus = replace(NO_CORPUS, recordings=(recording,))
    write_alignment_report(tmp_path / "report.html", corpus, alignment, Counter())
    page = open_page(tmp_path / "report.html")
    long, short, endless = page.locator(".cards > div").all()
    for card, seconds in (long, 7.8), (short, 1.6):
        card.locator(".spectrogram").click()
        samples, rate = last_sound(page)
        assert len(samples) / rate == pytest.approx(seconds, abs=0.01)
    expect(long.locator(".tier button")).to_have_text(["before", "after"])
    expect(endless).to_contain_text("stop at 34.4 s, and the marked stretch goes on to 44.0 s")
