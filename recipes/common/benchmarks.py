"""The semi-supervised benchmarks, and the supervised learners that stand beside ours."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.io import loadmat
from sklearn.base import BaseEstimator, clone
from sklearn.metrics import pairwise_distances
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from common.recipe import Recipe, mean_and_spread
from speechmani import SpeechmaniError, SpeechmaniWarning
from speechmani.learn import LapRLSClassifier, LapSVMClassifier

SOURCES = {
    "ssl-splits": "g50c.mat and uspst.mat are in the data folder of github.com/edche/star_svm",
    "usps": "zip.train.gz is among the data of Hastie, Tibshirani and Friedman's ElemStatLearn",
    "isolet": "isolet1.mat and isolet5.mat hold groups 1 and 5 of UCI's ISOLET, as fea and gnd",
}
COLOURS = {"LapRLS": "C0", "LapSVM": "C1"}  # the supervised learners are grey
TUNING = (
    "The tuned SVM takes the best of 4 widths and 4 values of C by cross-validation on the given "
    "labels. 'In hindsight' is the one of the 16 with least test error: a bound, not a method."
)


@dataclass(frozen=True)
class Benchmark:
    """Points, their true classes from 0, and for each draw the rows whose labels are given."""

    name: str
    points: np.ndarray
    classes: np.ndarray
    draws: Sequence[np.ndarray]

    def partly_labelled(self, draw: np.ndarray) -> np.ndarray:
        labels = np.full(len(self.classes), -1)
        labels[draw] = self.classes[draw]
        return labels

    def error(self, predicted: np.ndarray, draw: np.ndarray) -> float:
        """The percentage of the unlabelled rows that are wrong."""
        return 100 * float(np.delete(predicted != self.classes, draw).mean())

    def fitted(self, learner: BaseEstimator, draw: np.ndarray) -> BaseEstimator:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*with no label", SpeechmaniWarning)
            return clone(learner).fit(self.points, self.partly_labelled(draw))

    def errors(self, learner: BaseEstimator) -> list[float]:
        return [self.error(self.fitted(learner, d).predict(self.points), d) for d in self.draws]

    def supervised_errors(self, learner: BaseEstimator) -> list[float]:
        """The same for a learner that sees the labelled rows alone."""
        fits = (clone(learner).fit(self.points[d], self.classes[d]) for d in self.draws)
        return [
            self.error(f.predict(self.points), d) for f, d in zip(fits, self.draws, strict=True)
        ]


def data_file(recipe: Recipe, corpus: str, name: str) -> Path:
    remedy = f"{SOURCES[corpus]}. Give their folder with --data."
    try:
        path = recipe.corpus(corpus) / name
    except SpeechmaniError as error:
        raise SpeechmaniError(f"This recipe needs the data {corpus}: {remedy}") from error
    if not path.is_file():
        raise SpeechmaniError(f"{path}: no such file. {remedy}")
    return path


def read_matrices(recipe: Recipe, corpus: str, name: str) -> dict[str, np.ndarray]:
    return loadmat(data_file(recipe, corpus, name))


def codes(labels: np.ndarray) -> np.ndarray:
    return np.unique(labels.ravel(), return_inverse=True)[1]


def paper_settings(
    benchmark: Benchmark, width: float, n_neighbors: int, power: int, weights: tuple[float, float]
) -> dict[str, object]:
    """For the objective Σ loss + weights[0]·‖f‖² + weights[1]·fᵀLᵖf, solved exactly."""
    labelled, count = len(benchmark.draws[0]), len(benchmark.points)
    return {
        "kernel_width": width,
        "n_neighbors": n_neighbors,
        "power": power,
        "weights": "heat",
        "laplacian": "normalized",
        "gamma_ambient": weights[0] / labelled,
        "gamma_intrinsic": weights[1] * count / labelled,
        "n_landmarks": count,
        "random_state": 0,
    }


def default_errors(benchmark: Benchmark) -> dict[str, list[float]]:
    """Both learners with nothing set, beside a tuned SVM."""
    tuned, hindsight = _tuned_svm_errors(benchmark)
    return {
        "Tuned SVM": tuned,
        "SVM in hindsight": hindsight,
        "LapRLS": benchmark.errors(LapRLSClassifier(random_state=0)),
        "LapSVM": benchmark.errors(LapSVMClassifier(random_state=0)),
    }


Errors = Mapping[str, Mapping[str, Sequence[float]]]


def error_rows(errors: Errors, heading: str = "Data") -> list[dict[str, object]]:
    return [
        {heading: name, **{learner: mean_and_spread(values) for learner, values in row.items()}}
        for name, row in errors.items()
    ]


def error_figure(panels: Mapping[str, Errors]) -> Figure:
    figure = Figure(figsize=(5.5 * len(panels), 3.6), layout="constrained")
    for axes, (title, errors) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
        learners = list(next(iter(errors.values())))
        step = 0.8 / len(learners)
        for place, learner in enumerate(learners):
            draws = [row[learner] for row in errors.values()]
            centres = np.arange(len(errors)) - 0.4 + (place + 0.5) * step
            means, spreads = (list(map(measure, draws)) for measure in (np.mean, np.std))
            axes.bar(
                centres,
                means,
                step,
                yerr=spreads,
                label=learner,
                color=COLOURS.get(learner, f"{0.8 - 0.25 * place}"),
            )
        axes.set_xticks(range(len(errors)), errors)
        axes.set(title=title, ylabel="Error (%)")
        axes.margins(y=0.3)
        axes.set_ylim(bottom=0)
        axes.legend(ncols=2, frameon=False, loc="upper left")
    return figure


def _tuned_svm_errors(benchmark: Benchmark) -> tuple[list[float], list[float]]:
    spread = np.sqrt(benchmark.points.var(axis=0).sum())
    grid = list(product(spread * np.array([1, 2, 0.5, 4]), (10, 100, 1, 0.3)))
    tuned, everything = [], []
    for draw in benchmark.draws:
        squares = pairwise_distances(benchmark.points, benchmark.points[draw], "sqeuclidean")
        labels, errors, scores = benchmark.classes[draw], [], []
        for width, bound in grid:
            kernel, svm = np.exp(-squares / (2 * width**2)), SVC(kernel="precomputed", C=bound)
            model = OneVsRestClassifier(svm).fit(kernel[draw], labels)
            errors.append(benchmark.error(model.predict(kernel), draw))
            scores.append(_cross_validated(svm, kernel[draw], labels))
        tuned.append(errors[np.argmax(scores)])
        everything.append(errors)
    return tuned, [errors[np.mean(everything, axis=0).argmin()] for errors in everything]


def _cross_validated(svm: SVC, kernel: np.ndarray, labels: np.ndarray) -> float:
    fewest = np.unique_counts(labels).counts.min()
    folds = StratifiedKFold(min(fewest, 5)) if fewest > 1 else KFold(5)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")  # two labels a class
        return cross_val_score(svm, kernel, labels, cv=folds).mean()
