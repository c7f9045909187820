"""How fast the two encoders are, and the time and memory that labelling an hour takes."""

import os
import tempfile
import time
from pathlib import Path

from common.continuous import method
from common.large_corpus import partly_labelled_copy
from common.profiling import measure, total
from common.recipe import Recipe, run
from matplotlib.figure import Figure

from speechmani.base import use_workers
from speechmani.corpus import read_corpus
from speechmani.features import extract_frames


def main(recipe: Recipe) -> None:
    utterances = read_corpus(recipe.corpus("arctic-slt")).recordings[: 12 if recipe.quick else None]
    speeds, timed = {}, utterances[2:62]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["SPEECHMANI_CACHE"] = str(scratch / "encoders")
        for kind in ("whisper",) if recipe.quick else ("whisper", "neural"):
            with use_workers():
                front_end = extract_frames(utterances[:2], method(kind)[0]).front_end
                began = time.perf_counter()
                extract_frames(timed, front_end)
            speeds[kind] = sum(each.duration_s for each in timed) / (time.perf_counter() - began)
        corpus = partly_labelled_copy(scratch, utterances, utterances[:10])
        costs = {
            kind: total(measure("label", corpus, scratch / kind, scratch / "cold", features=kind))
            for kind in ("whisper", "mfcc")
        }
    recipe.table(
        f"Extracting {len(timed)} ARCTIC utterances on {os.cpu_count()} threads, with the "
        f"weights loaded.",
        [{"Features": kind, "× real time": f"{speed:.0f}"} for kind, speed in speeds.items()],
    )
    minutes = sum(each.duration_s for each in utterances) / 60
    recipe.table(
        f"`label` on {minutes:.0f} minutes of arctic-slt with ten utterances labelled and a cold "
        "cache. Memory is the peak resident size, mapped files included.",
        [
            {
                "Features": kind,
                "Time (s)": f"{c.seconds:.0f}",
                "Memory (GB)": f"{c.resident_gb:.2f}",
            }
            for kind, c in costs.items()
        ],
    )
    figure = Figure((5, 2), layout="constrained")
    figure.subplots(subplot_kw={"xlabel": "× real time"}).barh(list(speeds), list(speeds.values()))
    recipe.figure(figure)


if __name__ == "__main__":
    run(main)
