"""Protocol A: one speaker and much unlabelled audio, on CMU ARCTIC."""

import numpy as np
from common.continuous import (
    ACCURACY,
    ERROR,
    Measures,
    arctic_fold,
    calibration_rows,
    curve_rows,
    draw_labels,
    learning_curves,
    measure,
    plot_curves,
    summary,
)
from common.corpora import Fold
from common.recipe import Recipe, mean_and_spread, run
from matplotlib.figure import Figure

from speechmani.features import (
    Frames,
    Mfcc,
    extract_frames,
)
from speechmani.phones import Trainer

FEWEST = 3


def main(recipe: Recipe) -> None:
    fold = arctic_fold(recipe.corpus("arctic-slt"))
    counts, draws, amounts = (FEWEST, 10, 30), 5, (0, 30, 200)
    if recipe.quick:
        fold, counts, draws, amounts = Fold(fold.train[:20], fold.test[:5]), (FEWEST,), 1, (0,)
    frames = extract_frames([*fold.train, *fold.test], Mfcc())
    curves = learning_curves([(fold, frames)], counts, draws)
    recipe.table(
        f"Protocol A with MFCCs, in per cent: mean ± standard deviation over {draws} draws. "
        f"The last {len(fold.test)} utterances are the test set, and all of the other "
        f"{len(fold.train):,} are heard. The corpus's labels are an automatic alignment.",
        curve_rows(curves),
    )
    recipe.table("Expected calibration error with `--unlabelled auto`.", calibration_rows(curves))

    by_amount = {
        amount: [with_some_audio(fold, frames, amount, draw) for draw in range(draws)]
        for amount in amounts
    }
    by_amount[len(fold.train) - FEWEST] = list(curves[FEWEST, "with unlabelled audio"])
    baseline = np.array([draw[ERROR] for draw in curves[FEWEST, "supervised"]])
    gains = {n: baseline - [draw[ERROR] for draw in found] for n, found in by_amount.items()}
    recipe.table(
        f"The same draws of {FEWEST} labelled utterances as the unlabelled audio grows. The gain "
        "is the fall in phone error rate from the supervised learner above, draw by draw.",
        [
            {
                "unlabelled utterances": amount,
                **summary(found, (ACCURACY, ERROR)),
                "gain": mean_and_spread(gains[amount].tolist()),
            }
            for amount, found in by_amount.items()
        ],
    )

    figure = Figure((10, 4), layout="constrained")
    left, right = figure.subplots(1, 2)
    plot_curves(left, curves, ERROR)
    left.legend()
    values = np.array(list(gains.values()))
    right.errorbar(
        list(map(str, gains)), values.mean(axis=1), values.std(axis=1), fmt="o-", capsize=3
    )
    right.axhline(0, color="grey", linewidth=0.8)
    right.set(
        xlabel="unlabelled utterances", ylabel=f"gain in {ERROR} at {FEWEST} labelled (points)"
    )
    recipe.figure(figure)


def with_some_audio(fold: Fold, frames: Frames, amount: int, draw: int) -> Measures:
    drawn = draw_labels(fold.train, FEWEST, 0, draw)
    kept = [each for each in drawn if each.segments]
    kept += [each for each in drawn if not each.segments][:amount]
    return measure(Trainer(frames, kept).on(kept).model(True, calibrate=False), frames, fold.test)


if __name__ == "__main__":
    run(main)
