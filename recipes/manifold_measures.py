"""Dimension, reach and geodesics of known shapes, and how neighbourhood and noise change them."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from common.recipe import Recipe, run
from common.shapes import in_30_dimensions, one_tube, sphere, swiss_roll, torus, two_tubes
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist

from speechmani.geometry import geodesic_distances, intrinsic_dimension, reach

SOURCES = 50


def timed(work: Callable[[], float]) -> tuple[float, str]:
    start = time.perf_counter()
    return work(), f"{time.perf_counter() - start:.2f}"


def geodesic_error(points: np.ndarray, truth: np.ndarray, **options: int) -> float:
    """The mean relative error, in percent, from the first few points to the others."""
    found = geodesic_distances(points, sources=range(SOURCES), **options)
    return 100 * np.abs(found[:, SOURCES:] / truth[:, SOURCES:] - 1).mean()


def dimensions(recipe: Recipe, rng: np.random.Generator) -> None:
    count = 1000 if recipe.quick else 5000
    shapes = [(f"{d}-sphere", d, sphere(count, rng, d)) for d in range(1, 6)] + [
        (
            "2-sphere in 30 dimensions, noise 0.01",
            2,
            in_30_dimensions(sphere(count, rng), rng, 0.01),
        ),
        ("one tube", 1, one_tube(count, rng)),
        ("two tubes", 3, two_tubes(count, rng)),
    ]
    rows = []
    for name, truth, points in shapes:
        estimate, seconds = timed(partial(intrinsic_dimension, points))
        repeated = intrinsic_dimension(np.vstack([points, points[: count // 10]]))
        rows.append(
            {
                "Shape": name,
                "True": truth,
                "Estimate": f"{estimate:.2f}",
                "A tenth repeated": f"{repeated:.2f}",
                "Seconds": seconds,
            }
        )
    recipe.table(
        f"`intrinsic_dimension` with its defaults on {count:,} random points. A tube's point is "
        "the log amplitude of 50 harmonics of 100 Hz, with formants 80 Hz wide.",
        rows,
    )


def lengths(recipe: Recipe, rng: np.random.Generator, count: int) -> None:
    ball, (roll, flat) = sphere(count, rng), swiss_roll(count, rng)
    shapes = {"circle": sphere(count, rng, 1), "sphere": ball, "torus, R = 3": torus(count, rng)}
    arcs = np.arccos(np.clip(ball[:SOURCES] @ ball.T, -1, 1))
    measures = {
        **{f"reach, {k}": lambda x=x: 100 * abs(reach(x) - 1) for k, x in shapes.items()},
        "geodesics, sphere": partial(geodesic_error, ball, arcs),
        "geodesics, Swiss roll": partial(geodesic_error, roll, cdist(flat[:SOURCES], flat)),
    }
    results = {name: timed(measure) for name, measure in measures.items()}
    recipe.table(
        f"`reach` and `geodesic_distances` with their defaults on {count:,} noise-free uniform "
        f"points. Each reach is 1. Geodesics are from {SOURCES} points to all the others.",
        [{"Measure": k, "Error %": f"{e:.2f}", "Seconds": s} for k, (e, s) in results.items()],
    )


def sensitivity(recipe: Recipe, rng: np.random.Generator, count: int) -> None:
    sizes = (15, 60) if recipe.quick else (15, 30, 100, 200)
    ring, (roll, flat) = torus(count, rng), swiss_roll(count, rng)
    truth, jitter = cdist(flat[:SOURCES], flat), rng.normal(size=(count, 3))
    measures = {
        "dimension of a torus (2)": lambda noise, k: intrinsic_dimension(
            ring + noise * jitter, n_neighbors=k
        ),
        "reach of a torus (1)": lambda noise, k: reach(
            ring + noise * jitter, dimension=2, n_neighbors=k
        ),
        "geodesic error % on a Swiss roll": lambda noise, k: geodesic_error(
            roll + np.pi * noise * jitter, truth, n_neighbors=k
        ),
    }
    figure = Figure(figsize=(11, 3.6), layout="constrained")
    rows = []
    for axes, (name, measure) in zip(figure.subplots(1, 3), measures.items(), strict=True):
        for noise in (0.1,) if recipe.quick else (0, 0.01, 0.1):
            values = {size: measure(noise, size) for size in sizes}
            axes.semilogx(sizes, list(values.values()), "o-", label=f"noise {noise}")
            cells = {f"{size} neighbours": f"{value:.2f}" for size, value in values.items()}
            rows.append({"Measure": name, "Noise": noise, **cells})
        axes.set(title=name, xlabel="neighbours")
        axes.set_xticks(sizes, map(str, sizes))
        axes.minorticks_off()
    figure.axes[0].legend()
    recipe.table(
        f"How `n_neighbors` and noise change each answer, on {count:,} points. The noise is in "
        "each of three coordinates, as a fraction of the reach.",
        rows,
    )
    recipe.figure(figure)


def main(recipe: Recipe) -> None:
    rng = np.random.default_rng(0)
    count = 1000 if recipe.quick else 3000
    dimensions(recipe, rng)
    lengths(recipe, rng, count)
    sensitivity(recipe, rng, count)


if __name__ == "__main__":
    run(main)
