"""How quickly the editor answers in an hour-long recording, beside a three-second one."""

import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile
from common.recipe import Recipe, require_peers, run
from matplotlib.figure import Figure

from speechmani import Segment, jobs, read_corpus
from speechmani.corpus import Results

# The page times itself, so that the time of driving the browser is left out.
_STOPWATCH = """
window.frame = () => new Promise(requestAnimationFrame);
window.until = async (isDone) => { do await frame(); while (!isDone()); };
window.untilDrawn = async () => {
  await frame();
  await until(() => document.querySelector("#signal").ariaBusy === "false" &&
    document.querySelector(".phones .interval"));
};
window.timed = async (act, wait) => {
  const began = performance.now();
  await act();
  await wait();
  return performance.now() - began;
};
window.point = (type, share) => {
  const bar = document.querySelector("#overview"), { left, width } = bar.getBoundingClientRect();
  bar.dispatchEvent(new PointerEvent(type, { clientX: left + share * width, bubbles: true }));
};
"""
_OPEN = (
    """(name) => timed(() => document.querySelector(`[title^="${name}:"]`).click(), untilDrawn)"""
)
_JUMP = """(to) => timed(() => { point("pointerdown", to); point("pointerup", to); }, untilDrawn)"""
_DRAG = """async (to) => {
  point("pointerdown", 0);
  for (let n = 1; n < 60; n++) { point("pointermove", to * n / 60); await frame(); }
  return timed(() => { point("pointermove", to); point("pointerup", to); }, untilDrawn);
}"""
_PLACE = """Number(document.querySelector("#overview div").style.getPropertyValue("--to"))"""
_NUDGE = """(count) => timed(async () => {
  for (let n = 0; n < count; n++) {
    const key = { key: n % 3 ? "ArrowUp" : "ArrowDown", ctrlKey: true, bubbles: true };
    document.querySelector("#timeline").dispatchEvent(new KeyboardEvent("keydown", key));
    if (n < count - 1) await new Promise((wake) => setTimeout(wake, 33));
  }
}, () => until(() => document.querySelector("#saving").textContent.startsWith("Saved")))"""


def main(recipe: Recipe) -> None:
    require_peers("playwright")
    from playwright.sync_api import expect, sync_playwright

    minutes, repeats = (1, 1) if recipe.quick else (60, 7)
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folders = drafted(Path(scratch), minutes, repeats)
        with editor(*folders) as address:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(address)
            page.evaluate(_STOPWATCH + "null")
            expect(page.locator("#model")).to_contain_text("ready", timeout=1_800_000)
            requests: list[str] = []
            page.on("request", lambda request: requests.append(request.url))
            times: dict[str, list[float]] = {}

            def measure(name: str, script: str, argument: object) -> None:
                page.wait_for_timeout(1000)
                times.setdefault(name, []).append(page.evaluate(script, argument))

            in_drags = 0
            for n in range(repeats):
                measure("open three seconds", _OPEN, f"short-{n}.wav")
                page.evaluate(_OPEN, "long.wav")
                measure("jump", _JUMP, (n + 0.3) / repeats)
                before = len(requests)
                measure("drag, from its end", _DRAG, 0.5 + (n + 0.7) / repeats / 2)
                in_drags += len(requests) - before
                if page.evaluate(_PLACE) < 0.45:
                    raise RuntimeError("The drag did not move the window.")
            page.locator(".phones .interval").nth(5).click()
            for _ in range(repeats):
                measure("one nudge", _NUDGE, 1)
                measure("ten nudges", _NUDGE, 10)
    median = {name: statistics.median(own) for name, own in times.items()}
    peers = {"jump": "open three seconds", "drag, from its end": "open three seconds"}
    peers["ten nudges"] = "one nudge"
    figure = Figure((6, 2.5), layout="constrained")
    axes = figure.subplots()
    axes.barh(list(median), list(median.values()))
    axes.set(xlabel="ms", yinverted=True)
    recipe.figure(figure)
    recipe.table(
        f"Milliseconds in Chromium until the waveform, the spectrogram and the phones are drawn, "
        f"or from the first nudge until the page says “Saved”, in a recording of {minutes} "
        f"minutes. Each is the median of {repeats}. Nudges come 30 a second, as from a key that is "
        f"held down, and the model learns meanwhile. A drag of the overview over 60 frames made "
        f"{in_drags / repeats:.0f} requests.",
        [
            {"action": name, "ms": round(ms)}
            | {"ratio": f"{ms / median[peers[name]]:.2f}" if name in peers else ""}
            for name, ms in median.items()
        ],
    )


def drafted(scratch: Path, minutes: int, shorts: int) -> tuple[Path, Path]:
    """Synthetic speech, repeated. The short recordings are labelled, and the long one drafted."""
    jobs.synth(scratch / "take.wav", "sil s a m i s u m a s i m u s a m i sil")
    [take] = read_corpus(scratch).recordings
    samples, rate = soundfile.read(take.path, dtype="float32")
    (corpus := scratch / "corpus").mkdir()
    lengths = {"long.wav": 60 * minutes} | {f"short-{n}.wav": 3 for n in range(shorts)}
    for name, seconds in lengths.items():
        soundfile.write(corpus / name, np.resize(samples, seconds * rate), rate)

    def phones(seconds: float, confidence: float | None) -> Iterator[Segment]:
        for start in np.arange(0, seconds, take.duration_s).tolist():
            for s in (s for s in take.segments if start + s.end <= seconds):
                yield Segment(
                    round(start + s.start, 6), round(start + s.end, 6), s.label, confidence
                )

    recordings = read_corpus(corpus).recordings
    drafts = [
        replace(r, segments=tuple(phones(r.duration_s, 0.8 if r.name == "long.wav" else None)))
        for r in recordings
    ]
    Results(scratch / "results", recordings).write(drafts, ["phones"])
    return corpus, scratch / "results"


@contextmanager
def editor(corpus: Path, results: Path) -> Iterator[str]:
    command = [sys.executable, "-m", "speechmani", "edit", str(corpus), str(results)]
    options = ["--no-browser", "--features=mfcc", "--unlabelled=ignore", "--speaker-count=1"]
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.findall(r"http\S+", next(server.stdout or iter(())))[0]
        finally:
            server.kill()


if __name__ == "__main__":
    run(main)
