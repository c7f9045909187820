"""The time to fit and label 100,000 speech frames, beside LabelSpreading and Poisson learning."""

from collections.abc import Callable
from functools import partial

import numpy as np
from cluster_speed import labelled_frames
from common.recipe import Recipe, median_seconds, require_peers, run
from matplotlib.figure import Figure
from sklearn.semi_supervised import LabelSpreading

from speechmani.base import use_workers
from speechmani.learn import LapRLSClassifier, LapSVMClassifier

Method = Callable[[np.ndarray, np.ndarray], np.ndarray]


def ours(learner: type, points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return learner(random_state=0).fit(points, labels).predict(points)


def label_spreading(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return LabelSpreading("knn", n_neighbors=10, n_jobs=-1).fit(points, labels).transduction_


def poisson(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    import graphlearning

    given = np.flatnonzero(labels >= 0)
    classes, codes = np.unique(labels[given], return_inverse=True)
    graph = graphlearning.weightmatrix.knn(points, 10)
    return classes[graphlearning.ssl.poisson(graph).fit_predict(given, codes)]


def measure(
    method: Method, points: np.ndarray, phones: np.ndarray, labelled: int, repeats: int
) -> tuple[float, float]:
    """The median seconds, and the percentage of the unlabelled frames that are right."""
    labels, results = np.where(np.arange(len(phones)) < labelled, phones, -1), []
    seconds = median_seconds(lambda: results.append(method(points, labels)), repeats)
    return seconds, 100 * (results[0] == phones)[labelled:].mean()


def main(recipe: Recipe) -> None:
    if not recipe.quick:
        require_peers("graphlearning", "annoy")
    few, count, many = (300, 500, 600) if recipe.quick else (34_000, 100_000, 340_000)
    labelled, repeats = (200, 1) if recipe.quick else (3000, 3)
    with use_workers():
        points, names = labelled_frames(recipe, many)
    phones = np.unique(names, return_inverse=True)[1]
    squared, hinge = partial(ours, LapRLSClassifier), partial(ours, LapSVMClassifier)

    def on_first(size: int, method: Method, repeats: int = repeats) -> tuple[float, float]:
        return measure(method, points[:size], phones[:size], labelled, repeats)

    results = {
        "LapRLS": on_first(count, squared),
        "LapSVM": on_first(count, hinge),
        "scikit-learn LabelSpreading": on_first(count, label_spreading, 1),
    }
    if not recipe.quick:
        results["GraphLearning Poisson"] = on_first(count, poisson)
    recipe.table(
        f"Labelling {count:,} stacked MFCC frames of arctic-slt, the first {labelled:,} "
        "labelled, on the same cores. Ours use default settings; their time includes the graph "
        "of all frames and the search for settings. Medians of three; LabelSpreading ran once.",
        [
            {
                "Method": name,
                "Seconds": f"{seconds:.1f}",
                "Times as long": f"{seconds / results['LapRLS'][0]:.1f}",
                "Accuracy (%)": f"{accuracy:.1f}",
            }
            for name, (seconds, accuracy) in results.items()
        ],
    )
    growth = {few: on_first(few, squared), count: results["LapRLS"], many: on_first(many, squared)}
    recipe.table(
        "LapRLS in the same way, as the frames grow.",
        [
            {
                "Frames": f"{size:,}",
                "Seconds": f"{seconds:.1f}",
                "Times as long": f"{seconds / growth[few][0]:.1f}",
            }
            for size, (seconds, _) in growth.items()
        ],
    )

    figure = Figure(figsize=(10, 2.8), layout="constrained")
    left, right = figure.subplots(1, 2)
    left.bar_label(left.barh(list(results), [r[0] for r in results.values()]), fmt=" %.1f")
    left.set(xlabel=f"Seconds for {count:,} frames", xmargin=0.15)
    left.invert_yaxis()
    right.plot(list(growth), [seconds for seconds, _ in growth.values()], "o-")
    right.set(xlabel="Frames", ylabel="LapRLS, seconds", xlim=0, ylim=0)
    right.locator_params(axis="x", nbins=4)
    recipe.figure(figure)


if __name__ == "__main__":
    run(main)
