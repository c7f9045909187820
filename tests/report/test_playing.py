"""What a browser really sends to the loudspeaker, whatever its MP3 decoder adds at the start."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect
from report_data import NO_CORPUS
from scipy import signal

from speechmani import Recording, Segment
from speechmani.corpus import Annotation
from speechmani.phones import Alignment, Disagreement
from speechmani.report import write_alignment_report

pytestmark = pytest.mark.slow
RATE = 16000


def test_a_click_on_an_interval_plays_exactly_that(each_browser, tmp_path):
    sweep = signal.chirp(np.arange(3 * RATE) / RATE, 200, 3, 3500) / 2
    recording = Recording.from_samples(sweep, RATE)
    words = Annotation(words=(Segment(1, 1.23, "before"), Segment(1.23, 1.31, "short")))
    doubt = Disagreement(recording.name, 1.0, 2.0, "no words", "", 0)
    alignment = Alignment({recording.name: words}, {}, (doubt,), ())
    corpus = replace(NO_CORPUS, recordings=(recording,))
    write_alignment_report(report := tmp_path / "report.html", corpus, alignment, Counter())
    with each_browser.new_context() as context:
        page = context.new_page()
        page.goto(report.as_uri())
        page.evaluate(f"void (speaker = new OfflineAudioContext(1, {RATE}, {RATE}))")
        page.evaluate("""() => {
            const connect = AudioNode.prototype.connect;
            AudioNode.prototype.connect = function (to) {
                connect.call(this, to);
                document.title = "playing";
            };
        }""")
        page.locator(".cards .tier button", has_text="short").click()
        expect(page).to_have_title("playing")
        heard = np.array(
            page.evaluate("async () => [...(await speaker.startRendering()).getChannelData(0)]")
        )
    assert np.flatnonzero(heard)[-1] / RATE == pytest.approx(0.08, abs=0.001)
    assert signal.correlate(sweep, heard, "valid").argmax() / RATE == pytest.approx(1.23, abs=0.001)
