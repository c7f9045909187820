"""Protocol T: continuous speech from new speakers, on the TIMIT sample or on your full TIMIT."""

import argparse
from collections.abc import Sequence

from common.continuous import (
    ACCURACY,
    ERROR,
    METHODS,
    calibration_rows,
    curve_rows,
    fold_frames,
    learning_curves,
    method,
    plot_curves,
)
from common.corpora import Fold, timit_folds, timit_recordings
from common.recipe import Recipe, run
from matplotlib.figure import Figure

from speechmani.corpus import Recording

CORE_TEST_SPEAKERS = frozenset(
    "mdab0 mwbt0 felc0 mtas1 mwew0 fpas0 mjmp0 mlnt0 fpkt0 mlll0 mtls0 fjlm0 "  # noqa: SIM905
    "mbpm0 mklt0 fnlp0 mcmj0 mjdh0 fmgd0 mgrt0 mnjm0 fdhc0 mjln0 mpam0 fmld0".split()
)


def main(recipe: Recipe) -> None:
    recordings = timit_recordings(recipe.corpus("timit-sample"))
    folds = full_timit(recordings) or timit_folds(recordings)
    counts, draws = ((3,), 1) if recipe.quick else ((3, 10, 30), 3)
    if recipe.quick:
        folds = [Fold(folds[0].train[:16], folds[0].test[:8])]
    sizes = f"{len(folds[0].train)} training and {len(folds[0].test)} test utterances a fold"

    figure = Figure((10, 4), layout="constrained")
    panels = figure.subplots(1, 2)
    calibration = []
    kinds = recipe.arguments.features or (
        ["mfcc"] if recipe.quick else ["default", "whisper", "mfcc", "neural"]
    )
    for number, kind in enumerate(kinds):
        front_end, learning = method(kind)
        with_frames = [(fold, fold_frames(fold, front_end)) for fold in folds]
        curves = learning_curves(with_frames, counts, draws, learning)
        recipe.table(
            f"Protocol T with `{METHODS[kind]}`, in per cent: mean ± standard deviation over "
            f"{len(folds)} × {draws} folds and draws, with {sizes}. Test speakers are new and stay "
            "out of the training. Token accuracy has the true boundaries; the rest have none.",
            curve_rows(curves),
        )
        calibration += [{"features": kind, **row} for row in calibration_rows(curves)]
        for axes, name in zip(panels, (ACCURACY, ERROR), strict=True):
            plot_curves(axes, curves, name, f"C{number}", kind)
    recipe.table(
        "Expected calibration error of the confidences with `--unlabelled auto`, for "
        "tokens with given boundaries and for decoded segments.",
        calibration,
    )
    panels[0].legend(fontsize=8)
    recipe.figure(figure)


def full_timit(recordings: Sequence[Recording]) -> list[Fold]:
    """The standard training set and core test set, if the corpus has TIMIT's own layout."""

    def within(recording: Recording, part: str) -> bool:
        return part in recording.name.lower().split("/")

    train = tuple(each for each in recordings if within(each, "train"))
    test = tuple(
        each
        for each in recordings
        if within(each, "test") and each.path.parent.name.lower() in CORE_TEST_SPEAKERS
    )
    return [Fold(train, test)] if train and test else []


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--features", nargs="+", choices=METHODS, help="default: all but logmel")


if __name__ == "__main__":
    run(main, add_arguments)
