"""How long small jobs take, and how long a correction takes."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import requests
from common.continuous import ARCTIC_TEST
from common.large_corpus import partly_labelled_copy
from common.recipe import Recipe, run
from matplotlib.figure import Figure

from speechmani import PhoneLabeller, jobs, read_corpus
from speechmani.corpus import Recording
from speechmani.phones import score_segments

OURS = [sys.executable, "-m", "speechmani"]
CACHES = ("SPEECHMANI_CACHE", "NUMBA_CACHE_DIR", "MPLCONFIGDIR")


def main(recipe: Recipe) -> None:
    repeats = 1 if recipe.quick else 3
    haw = recipe.corpus("voxangeles") / "haw"
    runs = [small_jobs(haw) for _ in range(repeats)]
    medians = {job: statistics.median(each[job] for each in runs) for job in runs[0]}
    recipe.table(
        f"Seconds from starting Python to the report, with MFCCs. Medians of {repeats}. A first "
        "run starts with empty caches of features, compiled code and fonts. `label` has half of "
        "the 51 s of Hawaiian labelled, and `evaluate` all.",
        [{"Job": job, "Seconds": f"{value:.1f}"} for job, value in medians.items()],
    )
    figure = Figure((6, 3), layout="constrained")
    axes = figure.subplots()
    axes.barh(list(medians), list(medians.values()))
    axes.set(xlabel="seconds")
    recipe.figure(figure)
    corrections(recipe)
    editing(recipe)


def small_jobs(haw: Path) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        half = shutil.copytree(haw, scratch / "half", copy_function=shutil.copyfile)
        half.chmod(0o755)
        for path in sorted(half.glob("*.TextGrid"))[1::2]:
            path.unlink()
        label = [*OURS, "label", half, scratch / "labels", "--features", "mfcc"]
        evaluate = [*OURS, "evaluate", haw, scratch / "scores", "--features", "mfcc"]
        return {
            "first demo": seconds([*OURS, "demo", scratch / "demo"], scratch / "a"),
            "first label": seconds(label, scratch / "b"),
            "second label": seconds(label, scratch / "b"),
            "first evaluate": seconds(evaluate, scratch / "c"),
        }


def seconds(command: Sequence[object], caches: Path) -> float:
    environment = os.environ | {name: str(caches / name) for name in CACHES} | {"PYTHONPATH": ""}
    began = time.perf_counter()
    subprocess.run(list(map(str, command)), env=environment, check=True, capture_output=True)
    return time.perf_counter() - began


def corrections(recipe: Recipe) -> None:
    utterances = read_corpus(recipe.corpus("arctic-slt")).recordings
    count, labelled, rounds = (30, 10, 1) if recipe.quick else (200, 10, 4)
    test, rest = utterances[-ARCTIC_TEST:][: count // 5], utterances[: count - count // 5]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        folder = partly_labelled_copy(scratch, [*rest, *test], rest[:labelled])
        corpus, rows = read_corpus(folder), []
        for features in ["mfcc"]:
            command = [*OURS, "label", folder, scratch / features, "--features", features]
            label_s = min([seconds(command, scratch) for _ in range(2)])
            labeller, times = PhoneLabeller(features=features).fit(corpus), []
            fixed = {each.path.name: each.segments for each in rest[labelled : labelled + rounds]}
            for file, segments in fixed.items():
                began = time.perf_counter()
                labeller.update({file: segments}).label_recording(test[0].path.name)
                times.append(time.perf_counter() - began)
            now = [r.with_segments(fixed.get(r.name, r.segments)) for r in corpus.recordings]
            fresh = PhoneLabeller(features=features).fit(replace(corpus, recordings=tuple(now)))
            update_s = statistics.median(times)
            rows.append(
                {
                    "Features": features,
                    "label (s)": f"{label_s:.1f}",
                    "update (s)": f"{update_s:.2f}",
                    "Ratio": f"{label_s / update_s:.0f}",
                    "PER updated": f"{error_rate(labeller, test):.1f}",
                    "PER fitted afresh": f"{error_rate(fresh, test):.1f}",
                }
            )
    minutes = sum(each.duration_s for each in corpus.recordings) / 60
    recipe.table(
        f"On {minutes:.0f} minutes of arctic-slt with {labelled} utterances labelled: `label` with "
        "cached features, beside `update` with one more utterance plus labelling one recording "
        f"again (median of {rounds} in a row), and the phone error rate (%) after the last.",
        rows,
    )


def editing(recipe: Recipe) -> None:
    count, labelled, rounds = (30, 10, 1) if recipe.quick else (200, 10, 5)
    utterances = read_corpus(recipe.corpus("arctic-slt")).recordings[:count]
    rows = []
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        folder = partly_labelled_copy(scratch, utterances, utterances[:labelled])
        for features in ["mfcc"] if recipe.quick else ["whisper", "mfcc"]:
            out = scratch / features
            command = [*OURS, "label", folder, out, "--features", features]
            label_s = min([seconds(command, scratch) for _ in range(2)])
            with jobs.edit(folder, out, features=features) as editor:
                waits = [waits_for_edit(editor.address, r) for r in utterances[labelled:][:rounds]]
            saved_s, predicted_s = map(statistics.median, zip(*waits, strict=True))
            rows.append(
                {"Features": features, "label (s)": f"{label_s:.1f}", "saved (s)": f"{saved_s:.3f}"}
                | {
                    "new predictions (s)": f"{predicted_s:.2f}",
                    "Ratio": f"{label_s / predicted_s:.0f}",
                }
            )
    recipe.table(
        f"In the editor, on the same corpus: from sending an edit until it is saved, and until the "
        f"open recording has the refitted model's predictions. Medians of {rounds}.",
        rows,
    )


def waits_for_edit(address: str, recording: Recording) -> tuple[float, float]:
    """Check the first half of a recording's phones, through the requests that the page makes."""
    window = {"recording": recording.path.name, "start": 0, "end": recording.duration_s}

    def status_when(is_reached: Callable[[dict], bool]) -> dict:
        status = {"revision": -1}
        while True:
            asked = window | {"after": status["revision"]}
            if is_reached(status := requests.get(f"{address}api/status", asked).json()):
                return status

    fits = status_when(lambda status: not status["busy"])["fits"]
    after = [
        asdict(s) | {"source": "checked"}
        for s in recording.segments[: len(recording.segments) // 2]
    ]
    edit = {
        "id": recording.name,
        "recording": recording.path.name,
        "patches": [{"before": [], "after": after}],
    }
    began = time.perf_counter()
    saved = requests.post(f"{address}api/edits", json=edit).json()["revision"]
    saved_s = time.perf_counter() - began
    status_when(lambda status: status["fits"] > fits and status["recording_revision"] > saved)
    return saved_s, time.perf_counter() - began


def error_rate(labeller: PhoneLabeller, test: Sequence[Recording]) -> float:
    found = [labeller.label_recording(each.path.name) for each in test]
    return 100 * score_segments([each.segments for each in test], found).phone_error_rate


if __name__ == "__main__":
    run(main)
