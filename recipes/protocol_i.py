"""Protocol I: spoken letters, learnt from one speaker's labels and 29 speakers without."""

from dataclasses import replace

import numpy as np
from common.benchmarks import (
    TUNING,
    Benchmark,
    codes,
    default_errors,
    error_figure,
    error_rows,
    paper_settings,
    read_matrices,
)
from common.recipe import Recipe, run

from speechmani.learn import LapRLSClassifier


def read_group(recipe: Recipe, name: str) -> Benchmark:
    """A draw is one speaker: the files list each letter twice for one speaker after another."""
    stored = read_matrices(recipe, "isolet", f"{name}.mat")
    points, letters = stored["fea"], codes(stored["gnd"])
    speakers = np.empty(len(letters), int)
    for letter in np.unique(letters):
        speakers[letters == letter] = np.arange((letters == letter).sum()) // 2
    kept = letters < (13 if recipe.quick else 26)
    draws = [np.flatnonzero(speakers[kept] == s) for s in range(3 if recipe.quick else 30)]
    return Benchmark(name, points[kept], letters[kept], draws)


def main(recipe: Recipe) -> None:
    seen, new = read_group(recipe, "isolet1"), read_group(recipe, "isolet5")
    settings = paper_settings(seen, 10.0, 6, 2, (0.005, 0.05)) | {"fit_intercept": False}
    ridge = LapRLSClassifier(**settings | {"gamma_intrinsic": 0})
    paper: dict[str, dict[str, list[float]]] = {seen.name: {}, new.name: {}}
    for draw in seen.draws:
        models = {
            "Ridge": ridge.fit(seen.points[draw], seen.classes[draw]),
            "LapRLS": seen.fitted(LapRLSClassifier(**settings), draw),
        }
        for name, model in models.items():
            for group, given in (seen, draw), (new, draw[:0]):
                error = group.error(model.predict(group.points), given)
                paper[group.name].setdefault(name, []).append(error)
    recipe.table(
        "Error (%) over 26 letters, with each of isolet1's 30 speakers labelled in turn: on the "
        "rest of isolet1, and on isolet5's new speakers. The settings are fixed (σ = 10, k = 6, "
        "p = 2); their two weights were once picked from twelve by these same errors.",
        error_rows(paper),
    )
    defaults = {seen.name: default_errors(replace(seen, draws=seen.draws[::3]))}
    recipe.table(
        f"Error (%) with default settings, for every third speaker. {TUNING}", error_rows(defaults)
    )
    recipe.figure(error_figure({"Fixed settings": paper, "Default settings": defaults}))


if __name__ == "__main__":
    run(main)
