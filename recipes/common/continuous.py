"""What the recipes on continuous speech share: drawing labels, and measuring a model."""

from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from common.corpora import Fold, boundaries_only, unlabelled
from common.recipe import mean_and_spread
from speechmani.corpus import Recording, read_corpus
from speechmani.features import Frames, FrontEnd, choose_front_end, extract_frames
from speechmani.phones import Learning, PhoneModel, Trainer, load_prior, score_segments

ACCURACY, ERROR = "token accuracy", "phone error rate"
LEARNERS = {"with unlabelled audio": True, "supervised": False}
AUTO = "auto"
ARCTIC_TEST = 40
METHODS = {
    "default": "--features whisper --prior field",
    "whisper": "--features whisper --prior none",
    "mfcc": "--features mfcc",
    "logmel": "--features logmel",
    "neural": "--features neural",
}

Measures = dict[str, float]
Curves = Mapping[tuple[int, str], Sequence[Measures]]
"""The measures of every draw, by the number of labelled utterances and the learner."""


def arctic_fold(folder: Path) -> Fold:
    recordings = read_corpus(folder).recordings
    return Fold(train=recordings[:-ARCTIC_TEST], test=recordings[-ARCTIC_TEST:])


def method(name: str) -> tuple[FrontEnd, Learning]:
    """The front end and the learning that one of the `METHODS` stands for."""
    features = METHODS[name].split()[1]
    prior = load_prior("field") if name == "default" else None
    return choose_front_end({"features": features}), Learning(prior=prior)


def fold_frames(fold: Fold, front_end: FrontEnd) -> Frames:
    """Whatever the front end fits, it fits on the training audio alone."""
    fitted = extract_frames(fold.train, front_end).front_end
    return extract_frames([*fold.train, *fold.test], fitted)


def draw_labels(recordings: Sequence[Recording], count: int, *seed: int) -> list[Recording]:
    """Keep the labels of `count` recordings drawn at random, and hide all the others'."""
    kept = set(np.random.default_rng([count, *seed]).permutation(len(recordings))[:count])
    return [each if n in kept else unlabelled(each) for n, each in enumerate(recordings)]


def measure(model: PhoneModel, frames: Frames, test: Sequence[Recording]) -> Measures:
    """Percentages on the test recordings, labelled once with their boundaries and once without."""
    truth = [recording.segments for recording in test]
    tokens = score_segments(truth, model.label(frames, [boundaries_only(each) for each in test]))
    free = score_segments(truth, model.label(frames, [unlabelled(each) for each in test]))
    return {
        ACCURACY: 100 * tokens.token_accuracy,
        ERROR: 100 * free.phone_error_rate,
        "frame accuracy": 100 * free.frame_accuracy,
        "boundary F1": 100 * free.boundary_f1,
        "R-value": 100 * free.r_value,
        "token calibration error": tokens.calibration_error,
        "segment calibration error": free.calibration_error,
    }


def learning_curves(
    folds: Sequence[tuple[Fold, Frames]],
    counts: Sequence[int],
    draws: int,
    learning: Learning | None = None,
) -> Curves:
    """Both learners on the same draws, and whichever of them `--unlabelled auto` chooses."""
    curves: dict[tuple[int, str], list[Measures]] = {}
    for number, (fold, frames) in enumerate(folds):
        trainer = Trainer(frames, [unlabelled(each) for each in fold.train], learning)
        for count, draw in product(counts, range(draws)):
            training = trainer.on(draw_labels(fold.train, count, number, draw))
            found = {use: measure(training.model(use), frames, fold.test) for use in (True, False)}
            for learner, use in {AUTO: training.choice.used, **LEARNERS}.items():
                curves.setdefault((count, learner), []).append(found[use])
    return curves


def calibration_rows(curves: Curves) -> list[dict[str, object]]:
    errors = ("token calibration error", "segment calibration error")
    return [
        {"labelled utterances": count, **summary(draws, errors, digits=3)}
        for (count, learner), draws in curves.items()
        if learner == AUTO
    ]


def summary(draws: Sequence[Measures], names: Sequence[str], digits: int = 1) -> dict[str, str]:
    return {name: mean_and_spread([draw[name] for draw in draws], digits) for name in names}


def curve_rows(curves: Curves) -> list[dict[str, object]]:
    names = (ACCURACY, ERROR, "frame accuracy", "boundary F1", "R-value")
    return [
        {"labelled utterances": count, "learner": learner, **summary(draws, names)}
        for (count, learner), draws in curves.items()
    ]


def plot_curves(axes: Axes, curves: Curves, name: str, colour: str = "C0", title: str = "") -> None:
    counts = sorted({count for count, _ in curves})
    for learner, use in LEARNERS.items():
        values = np.array([[draw[name] for draw in curves[count, learner]] for count in counts])
        axes.errorbar(
            counts,
            values.mean(axis=1),
            values.std(axis=1),
            fmt="o-" if use else "s--",
            color=colour,
            alpha=1 if use else 0.55,
            capsize=3,
            label=f"{title} {learner}".strip(),
        )
    axes.set(xscale="log", xlabel="labelled utterances", ylabel=f"{name} (%)")
    axes.set_xticks(counts, map(str, counts))
    axes.minorticks_off()
