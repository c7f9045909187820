"""Betti numbers of known shapes over ten seeds, with the time and memory that each takes."""

import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, wait
from functools import partial
from multiprocessing import get_context

import numpy as np
import psutil
from common.recipe import Recipe, run
from common.shapes import in_30_dimensions, sphere, torus, two_circles
from matplotlib.figure import Figure

from speechmani.geometry import Persistence, persistence

COUNT = 3000
Sampler = Callable[[int, np.random.Generator], np.ndarray]

MANIFOLDS: dict[str, tuple[Sampler, tuple[int, ...]]] = {
    "circle": (partial(sphere, dimension=1), (1, 1, 0)),
    "two circles": (two_circles, (2, 2, 0)),
    "sphere": (sphere, (1, 0, 1)),
    **{f"torus, R/r = {r}": (partial(torus, major=r), (1, 2, 1)) for r in (2, 3.5, 5)},
}


def disguised(shape: Sampler, count: int, rng: np.random.Generator) -> np.ndarray:
    return 10 ** rng.uniform(-3, 3) * in_30_dimensions(shape(count, rng), rng, noise=0.02)


def blobs(dimension: int, number: int, count: int, rng: np.random.Generator) -> np.ndarray:
    return rng.normal(size=(count, dimension)) + 10 * (np.arange(count) % number)[:, None]


SHAPES = {
    **MANIFOLDS,
    **{f"noisy {name}": (partial(disguised, s), betti) for name, (s, betti) in MANIFOLDS.items()},
    "blob in 3 dimensions": (partial(blobs, 3, 1), (1, 0, 0)),
    "blob in 20 dimensions": (partial(blobs, 20, 1), (1, 0, 0)),
    "two distant blobs": (partial(blobs, 3, 2), (2, 0, 0)),
}


def watched(worker: ProcessPoolExecutor, points: np.ndarray) -> tuple[Persistence, float, int]:
    """Run in another process, so that this one can watch its memory."""
    start, peak = time.perf_counter(), 0
    task = worker.submit(persistence, points)
    children = psutil.Process().children(recursive=True)
    while True:
        peak = max(peak, *(child.memory_info().rss for child in children))
        if wait([task], timeout=0.02).done:
            return task.result(), time.perf_counter() - start, peak


def draw(examples: dict[str, Persistence]) -> Figure:
    figure = Figure(figsize=(3.6 * len(examples), 3.8), layout="constrained")
    for axes, (name, found) in zip(
        figure.subplots(1, len(examples)), examples.items(), strict=True
    ):
        for dimension, kind in ((1, "loops"), (2, "voids")):
            births, deaths = found.diagrams[dimension].T / found.resolution
            axes.scatter(births, deaths, np.where(found.significant[dimension], 60, 6), label=kind)
        axes.axline((1, 1), (2, 2), color="grey", linewidth=0.5)
        axes.set(title=name, xlabel="birth / resolution", ylabel="death / resolution")
    figure.axes[0].legend(title="large: significant", loc="lower right")
    return figure


def main(recipe: Recipe) -> None:
    names = ["circle", "two circles"] if recipe.quick else list(SHAPES)
    seeds = range(1 if recipe.quick else 10)
    rows, examples = [], {}
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as worker:
        for name in names:
            sample, expected = SHAPES[name]
            runs = [watched(worker, sample(COUNT, np.random.default_rng(s))) for s in seeds]
            results, seconds, peaks = zip(*runs, strict=True)
            examples[name] = results[0]
            rows.append(
                {
                    "Shape": name,
                    "Betti numbers": expected,
                    "Right": f"{sum(r.betti == expected for r in results)} of {len(seeds)}",
                    "Seconds": f"{statistics.median(seconds):.1f}",
                    "Peak MB": round(max(peaks) / 1e6),
                }
            )
    recipe.table(
        "`betti_numbers` with its defaults on 3,000 uniform points. A noisy shape is rotated into "
        "30 dimensions, given noise of 2% of its reach in each, and rescaled by up to 1,000. "
        "Memory is that of the whole process.",
        rows,
    )
    shown = ["noisy sphere", "noisy torus, R/r = 5", "blob in 3 dimensions"]
    recipe.figure(draw({name: examples[name] for name in (names if recipe.quick else shown)}))


if __name__ == "__main__":
    run(main)
