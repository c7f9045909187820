"""How many samples, and how little noise, it takes to tell a torus from a sphere."""

import math

import numpy as np
from common.recipe import Recipe, run
from common.shapes import in_30_dimensions, sphere, torus
from matplotlib.figure import Figure

from speechmani.geometry import nerve_betti_numbers, persistence, sample_bound

RADIUS = 0.4
SHAPES = {"sphere": (sphere, (1, 0, 1), 4 * math.pi), "torus": (torus, (1, 2, 1), 12 * math.pi**2)}


def by_persistence(name: str, count: int, noise: float) -> str:
    sample, expected, _ = SHAPES[name]
    rng = np.random.default_rng(count)
    found = persistence(in_30_dimensions(sample(count, rng), rng, noise))
    return f"{'right' if found.betti == expected else found.betti}{' ?' if found.caveat else ''}"


def main(recipe: Recipe) -> None:
    counts = (100, 250) if recipe.quick else (100, 300, 1000, 3000)
    noises = (0,) if recipe.quick else (0, 0.05, 0.1)
    recipe.table(
        "`persistence` on one sample each of a unit sphere and a torus with R = 3 and r = 1, in "
        "30 dimensions with noise in each. A wrong answer is shown, and ? marks a caveat.",
        [
            {"Shape": name, "Noise": noise}
            | {f"{count:,} points": by_persistence(name, count, noise) for count in counts}
            for name in SHAPES
            for noise in noises
        ],
    )

    counts = (30, 300) if recipe.quick else (100, 300, 1000, 3000, 6000)
    seeds = range(1 if recipe.quick else 3)
    figure = Figure(figsize=(6.5, 3.8), layout="constrained")
    axes = figure.subplots()
    rows = []
    for name, (sample, expected, area) in SHAPES.items():
        right = [
            sum(
                nerve_betti_numbers(sample(count, np.random.default_rng(s)), radius=RADIUS)
                == expected
                for s in seeds
            )
            for count in counts
        ]
        bound = sample_bound(volume=area, dimension=2, reach=1, radius=RADIUS)
        cells = {
            f"{n:,} points": f"{r} of {len(seeds)}" for n, r in zip(counts, right, strict=True)
        }
        rows.append({"Shape": name, **cells, "Bound": f"{bound:,}"})
        [line] = axes.semilogx(counts, np.divide(right, len(seeds)), "o-", label=name)
        axes.axvline(bound, color=line.get_color(), linestyle=":", label=f"{name}: the bound")
    axes.set(xlabel="samples", ylabel="share with the right homology", title="Balls of radius 0.4")
    axes.legend()
    recipe.table(
        "How often the union of balls of radius 0.4 around noise-free samples has the right "
        "homology, beside the number of samples that `sample_bound` asks for at a risk of 5%.",
        rows,
    )
    recipe.figure(figure)


if __name__ == "__main__":
    run(main)
