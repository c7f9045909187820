"""The chain of limits of manifold regularization, and its error bound, on the unit circle.

There Δ and the Gaussian kernel share the eigenfunctions √2·cos jθ and √2·sin jθ, with eigenvalues
j² and exp(−1/σ²)·Iⱼ(1/σ²), so every limit is known in closed form.
"""

import math

import numpy as np
from common.recipe import Recipe, mean_and_spread, run
from matplotlib.figure import Figure
from scipy.special import ive

from speechmani.learn import LapRLSRegressor

WIDTH, NOISE, DOUBT = 0.5, 0.2, 0.05
AMBIENT, INTRINSIC = 1e-3, 0.05
FREQUENCY = np.r_[0, np.repeat(np.arange(1, 21), 2)]
KERNEL_EIGENVALUE = ive(FREQUENCY, WIDTH**-2)
BEST = np.zeros(len(FREQUENCY))
BEST[[1, 4]] = 0.3, 0.25  # the regression function's Fourier coefficients
GRID = np.linspace(0, 2 * np.pi, 200, endpoint=False)


def fourier(angle: np.ndarray) -> np.ndarray:
    phase = np.where(np.arange(len(FREQUENCY)) % 2, np.pi / 2, 0)
    return np.cos(angle[:, None] * FREQUENCY - phase) * np.where(FREQUENCY, math.sqrt(2), 1)


def on_circle(angle: np.ndarray) -> np.ndarray:
    return np.c_[np.cos(angle), np.sin(angle)]


def ridge(scale: float) -> np.ndarray:
    """Both penalties on each Fourier coefficient, with both γ multiplied by `scale`."""
    return scale * (AMBIENT / KERNEL_EIGENVALUE + INTRINSIC * FREQUENCY**2)


def sample(labelled: int, count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Angles, and noisy targets for the first few. More points leave the labels as they were."""
    angle = np.random.default_rng([seed, 0]).uniform(0, 2 * np.pi, count)
    noise = np.random.default_rng([seed, 1]).uniform(-NOISE, NOISE, labelled)
    return angle, fourier(angle[:labelled]) @ BEST + noise


def learnt(angle: np.ndarray, targets: np.ndarray, scale: float = 1.0) -> np.ndarray:
    """LapRLS's Fourier coefficients, with its graph scaled so that fᵀMf/n tends to ∫ fΔf."""
    count = len(angle)
    time = 0.1 * count**-0.3  # the rate n^(−1/(k + 2 + α)) for dimension k = 1
    model = LapRLSRegressor(
        kernel_width=WIDTH,
        gamma_ambient=scale * AMBIENT,
        gamma_intrinsic=scale
        * INTRINSIC
        * 2
        * np.pi
        / (count * time * math.sqrt(4 * np.pi * time)),
        penalty="laplacian",
        laplacian="plain",
        weights="heat",
        graph_width=math.sqrt(2 * time),
        radius=6 * math.sqrt(time),
        n_landmarks=100,
        fit_intercept=False,
        random_state=0,
    ).fit(on_circle(angle), np.r_[targets, np.full(count - len(targets), np.nan)])
    return fourier(GRID).T @ model.predict(on_circle(GRID)) / len(GRID)


def with_true_laplacian(angle: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The limit of LapRLS as the unlabelled points grow."""
    basis = fourier(angle[: len(targets)])
    system = basis.T @ basis / len(targets) + np.diag(ridge(1.0))
    return np.linalg.solve(system, basis.T @ targets / len(targets))


def error_bound(labelled: int, scale: float) -> float:
    largest_square = np.pi**2 / 3  # μ² = Σ 2/j²; the kernel's κ² is 1
    beta = math.sqrt(scale * (AMBIENT + INTRINSIC / largest_square))
    return 4 * beta**-1.5 * math.sqrt(math.log(2 / DOUBT) / labelled) + ridge(scale) @ BEST**2


def chain(sizes: list[int], seeds: range) -> dict[str, dict[float, list[float]]]:
    """For each link of the chain, the root mean square distances to its limit."""
    norm, endless = np.linalg.norm, BEST / (1 + ridge(1.0))
    few = {n: [sample(10, n, seed) for seed in seeds] for n in sizes}
    many = {n: [sample(n, n, seed) for seed in seeds] for n in sizes}
    return {
        "More points (10 labels)": {
            n: [norm(learnt(*s) - with_true_laplacian(*s)) for s in few[n]] for n in sizes
        },
        "Then more labels": {
            n: [norm(with_true_laplacian(*s) - endless) for s in many[n]] for n in sizes
        },
        "Then both γ divided by": {n: [norm(BEST / (1 + ridge(1 / n)) - BEST)] for n in sizes},
    }


def main(recipe: Recipe) -> None:
    sizes, seeds = ([50, 800], range(2)) if recipe.quick else ([50, 200, 800, 3200], range(5))
    links = chain(sizes, seeds)
    recipe.table(
        "RMS distance to each limit on the circle, times 1,000, over five draws: from "
        "LapRLS to the solution with the true Δ; from that to the solution with endless labels; "
        "and from that to the regression function.",
        [
            {"Limit": name, **{str(n): mean_and_spread(1e3 * np.array(d)) for n, d in link.items()}}
            for name, link in links.items()
        ],
    )

    counts = [size // 4 for size in sizes]
    scales = {labelled: (labelled / counts[0]) ** -0.25 for labelled in counts}
    excess = {
        labelled: [
            np.square(learnt(*sample(labelled, 1000, seed), scale) - BEST).sum() for seed in seeds
        ]
        for labelled, scale in scales.items()
    }
    bounds = [error_bound(labelled, scale) for labelled, scale in scales.items()]
    recipe.table(
        "LapRLS's excess squared error among 1,000 points of the circle, the worst of five draws, "
        "beside Niyogi's bound at δ = 0.05. Both γ shrink as the labels' fourth root.",
        [
            {
                "Labels": labelled,
                "Measured": f"{max(excess[labelled]):.4f}",
                "Bound": f"{bound:.1f}",
            }
            for labelled, bound in zip(counts, bounds, strict=True)
        ],
    )

    figure = Figure(figsize=(10, 3.6), layout="constrained")
    left, right = figure.subplots(1, 2)
    for name, link in links.items():
        left.loglog(sizes, [np.mean(distances) for distances in link.values()], "o-", label=name)
    left.set(title="The chain of limits", xlabel="Points, labels or divisor", ylabel="Distance")
    right.loglog(counts, bounds, "o-", label="Bound")
    right.loglog(counts, [max(errors) for errors in excess.values()], "o-", label="Measured")
    right.set(title="The error bound", xlabel="Labels", ylabel="Excess squared error")
    for axes in left, right:
        axes.legend(frameon=False)
    recipe.figure(figure)


if __name__ == "__main__":
    run(main)
