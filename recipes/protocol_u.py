"""Protocol U: LapRLS and LapSVM on the papers' splits, with the papers' settings and with none."""

from itertools import combinations

import numpy as np
from common.benchmarks import (
    TUNING,
    Benchmark,
    codes,
    data_file,
    default_errors,
    error_figure,
    error_rows,
    paper_settings,
    read_matrices,
)
from common.recipe import Recipe, run

from speechmani.learn import LapRLSClassifier, LapSVMClassifier

WIDTH_NEIGHBORS_POWER = {"g50c": (17.5, 50, 5), "uspst": (9.4, 10, 2)}
WEIGHTS = (1e-6, 0.01)


def stored_splits(recipe: Recipe, name: str) -> Benchmark:
    stored = read_matrices(recipe, "ssl-splits", f"{name}.mat")
    draws = list(stored["idxLabs"].astype(int) - 1)
    return Benchmark(name, stored["X"], codes(stored["y"]), draws[:2] if recipe.quick else draws)


def no_manifold(count: int, draws: int) -> Benchmark:
    rng = np.random.default_rng(1)
    classes = np.arange(count) % 2
    points = rng.standard_normal((count, 200))
    points[:, 0] += 2.5 * classes
    chosen = [rng.choice(count, 100, replace=False) for _ in range(draws)]
    return Benchmark("no manifold", points, classes, chosen)


def with_paper_settings(benchmark: Benchmark, like: str) -> dict[str, list[float]]:
    settings = paper_settings(benchmark, *WIDTH_NEIGHBORS_POWER[like], WEIGHTS)
    supervised = settings | {"gamma_intrinsic": 0}
    return {
        "RLS": benchmark.supervised_errors(LapRLSClassifier(**supervised)),
        "SVM": benchmark.supervised_errors(LapSVMClassifier(**supervised)),
        "LapRLS": benchmark.errors(LapRLSClassifier(**settings)),
        "LapSVM": benchmark.errors(LapSVMClassifier(**settings)),
    }


def digit_pairs(recipe: Recipe) -> dict[str, list[float]]:
    table = np.loadtxt(
        data_file(recipe, "usps", "zip.train.gz"), max_rows=1000 if recipe.quick else None
    )
    rng = np.random.default_rng(0)
    pairs = []
    for pair in combinations(range(3 if recipe.quick else 10), 2):
        first, second = (table[table[:, 0] == digit, 1:][:400] for digit in pair)
        classes = np.repeat([0, 1], [len(first), len(second)])
        draw = np.ravel(
            [rng.choice(np.flatnonzero(classes == c), 2, replace=False) for c in (0, 1)]
        )
        benchmark = Benchmark(str(pair), np.vstack([first, second]), classes, [draw])
        pairs.append(with_paper_settings(benchmark, "uspst"))
    return {learner: [errors[learner][0] for errors in pairs] for learner in pairs[0]}


def main(recipe: Recipe) -> None:
    splits = [stored_splits(recipe, name) for name in ("g50c", "uspst")[: 1 if recipe.quick else 2]]
    paper = {benchmark.name: with_paper_settings(benchmark, benchmark.name) for benchmark in splits}
    paper["USPS pairs"] = digit_pairs(recipe)
    recipe.table(
        "Error (%) on the unlabelled points with the papers' settings, over ten stored splits of "
        "50 labels. The USPS pairs are the 45 two-digit problems, with 400 images and 2 labels a "
        "digit, and uspst's settings. RLS and SVM are the same learners with γ_I = 0.",
        error_rows(paper),
    )
    splits.append(no_manifold(500, 2) if recipe.quick else no_manifold(1500, 10))
    defaults = {benchmark.name: default_errors(benchmark) for benchmark in splits}
    recipe.table(
        "Error (%) with default settings, over ten draws. 'No manifold' is 1,500 points of two "
        f"unit Gaussians 2.5 apart in 200 dimensions, with 100 labels. {TUNING}",
        error_rows(defaults),
    )
    recipe.figure(error_figure({"The papers' settings": paper, "Default settings": defaults}))


if __name__ == "__main__":
    run(main)
