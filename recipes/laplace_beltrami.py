"""The graph Laplacian's eigenvalues approach the sphere's, l(l + 1), as the points grow."""

import numpy as np
from common.recipe import Recipe, mean_and_spread, run
from common.shapes import sphere
from matplotlib.figure import Figure

from speechmani.geometry import laplace_beltrami_spectrum

TRUE = np.repeat([2, 6, 12], [3, 5, 7])


def main(recipe: Recipe) -> None:
    counts, seeds = ([300, 1200], range(1)) if recipe.quick else ([300, 1200, 5000], range(3))
    figure = Figure(figsize=(6.5, 3.8), layout="constrained")
    axes, numbers = figure.subplots(), np.arange(1, len(TRUE) + 1)
    rows = []
    for count in counts:
        clouds = (sphere(count, np.random.default_rng(seed)) for seed in seeds)
        found = np.array([laplace_beltrami_spectrum(X, 16).eigenvalues[1:] for X in clouds])
        errors = 100 * np.abs(found / TRUE - 1)
        rows.append(
            {
                "Points": count,
                "Mean error (%)": mean_and_spread(errors.mean(axis=1)),
                "Worst error (%)": f"{errors.max():.1f}",
            }
        )
        axes.plot(numbers, found[0], "o", markersize=4, label=f"{count:,} points")
    recipe.table(
        "The first 15 non-zero eigenvalues from uniform points of the unit sphere against the true "
        "ones, over three draws, with the default diffusion time.",
        rows,
    )
    axes.step(numbers, TRUE, "k", where="mid", linewidth=1, label="The sphere")
    axes.set(xlabel="Number", ylabel="Eigenvalue", xticks=numbers[::2])
    axes.legend(frameon=False)
    recipe.figure(figure)


if __name__ == "__main__":
    run(main)
