"""How fast the two encoders are, and the time and memory that labelling an hour takes."""

import os
import tempfile
import time
from pathlib import Path

from common.continuous import method
from common.large_corpus import partly_labelled_copy
from common.profiling import encoder_alone, measure, total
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
            name: total(
                measure("label", corpus, scratch / name, scratch / f"{name}.cache", **given)
            )
            for name, given in {"label": {}, "label --features mfcc": {"features": "mfcc"}}.items()
        }
        costs["The encoder alone"] = floor = encoder_alone(corpus)
    recipe.table(
        f"Extracting {len(timed)} ARCTIC utterances on {os.cpu_count()} threads, with the "
        f"weights loaded.",
        [{"Features": kind, "× real time": f"{speed:.0f}"} for kind, speed in speeds.items()],
    )
    minutes = sum(each.duration_s for each in utterances) / 60
    recipe.table(
        f"{minutes:.0f} minutes of arctic-slt in one folder, with ten utterances labelled, from "
        "starting Python with an empty cache. The encoder alone reads the audio and runs Whisper's "
        "layers, and stores nothing.",
        [
            {
                "Run": name,
                **cost.cells(),
                "Times the encoder": f"{cost.seconds / floor.seconds:.1f}",
            }
            for name, cost in costs.items()
        ],
    )
    figure = Figure((5, 2), layout="constrained")
    figure.subplots(subplot_kw={"xlabel": "× real time"}).barh(list(speeds), list(speeds.values()))
    recipe.figure(figure)


if __name__ == "__main__":
    run(main)
