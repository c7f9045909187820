"""What self-training is worth as the labels grow, which says where to stop paying for it."""

from dataclasses import replace
from itertools import product

import numpy as np
from common.continuous import ERROR, arctic_fold, draw_labels, measure
from common.corpora import Fold, unlabelled
from common.recipe import Recipe, mean_and_spread, run
from matplotlib.figure import Figure

from speechmani.features import Mfcc, extract_frames
from speechmani.phones import Trainer
from speechmani.phones.train._self_training import FEW_LABELS, SelfTraining


def main(recipe: Recipe) -> None:
    known = arctic_fold(recipe.corpus("arctic-slt")).train
    counts, draws, fold = (3, 10, 20, 30, 60), 4, Fold(known[:400], known[-60:])
    if recipe.quick:
        counts, draws, fold = (3,), 1, Fold(known[:60], known[-10:])
    frames = extract_frames([*fold.train, *fold.test], Mfcc())
    trainer = Trainer(frames, [unlabelled(each) for each in fold.train])
    gains, tokens = np.empty((2, len(counts), draws))
    for (row, count), draw in product(enumerate(counts), range(draws)):
        shown = draw_labels(fold.train, count, draw)
        training = trainer.on(shown)
        plain = training.learner.fit(set())
        model = training.model(False, calibrate=False)
        found = SelfTraining(plain, training.learner, shown)
        pair = plain, found.improved(plain, training.learner, set())
        before, after = (measure(replace(model, speech=m), frames, fold.test)[ERROR] for m in pair)
        gains[row, draw], tokens[row, draw] = before - after, len(training.learner.labels)
    recipe.table(
        f"The fall in phone error rate (points) from self-training, with MFCCs, over {draws} draws "
        "of ARCTIC utterances that protocol A does not score. `label` self-trains below "
        f"{FEW_LABELS} labelled tokens.",
        [
            {"labelled tokens": f"{count.mean():.0f}", "gain": mean_and_spread(gain.tolist())}
            for count, gain in zip(tokens, gains, strict=True)
        ],
    )
    figure = Figure((6, 3.5), layout="constrained")
    axes = figure.subplots()
    axes.errorbar(tokens.mean(axis=1), gains.mean(axis=1), gains.std(axis=1), fmt="o-", capsize=3)
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.axvline(FEW_LABELS, color="grey", linestyle=":")
    axes.set(xscale="log", xlabel="labelled tokens", ylabel=f"fall in {ERROR} (points)")
    recipe.figure(figure)


if __name__ == "__main__":
    run(main)
