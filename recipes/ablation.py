"""What each ingredient of `label` is worth: switch each off in turn, on protocols T and A."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from common.continuous import ERROR, arctic_fold, draw_labels, measure
from common.corpora import Fold, timit_folds, timit_recordings, unlabelled
from common.recipe import Recipe, mean_and_spread, run
from matplotlib.figure import Figure

from speechmani.features import Mfcc, extract_frames
from speechmani.phones import Ingredient, Trainer

COUNTS = (3, 10)
ARCTIC_UTTERANCES = 300
WHOLE = "nothing"


def main(recipe: Recipe) -> None:
    timit = timit_folds(timit_recordings(recipe.corpus("timit-sample")))
    arctic = arctic_fold(recipe.corpus("arctic-slt"))
    corpora = {"T": (timit, 1), "A": ([Fold(arctic.train[:ARCTIC_UTTERANCES], arctic.test)], 3)}
    counts = COUNTS
    if recipe.quick:
        corpora, counts = {"A": ([Fold(arctic.train[:8], arctic.test[:4])], 1)}, COUNTS[:1]
    errors = {
        f"{name}, {count} labelled": found
        for name, (folds, draws) in corpora.items()
        for count, found in error_rates(folds, counts, draws).items()
    }
    rises = {
        column: {name: np.subtract(each, found[WHOLE]) for name, each in found.items()}
        for column, found in errors.items()
    }
    rows = [{"without": WHOLE, **{c: mean_and_spread(errors[c][WHOLE]) for c in errors}}]
    rows += [
        {"without": name, **{c: f"{rises[c][name].mean():+.1f}" for c in rises}}
        for name in map(str, Ingredient)
    ]
    recipe.table(
        "Phone error rate with MFCCs (first row, per cent), and its mean change on the same draws "
        "when one ingredient is switched off and nothing is tuned again. T has one draw a fold; A "
        f"has three draws from its first {ARCTIC_UTTERANCES} utterances.",
        rows,
    )

    figure = Figure((8, 4.5), layout="constrained")
    axes, height = figure.subplots(), 0.8 / len(rises)
    for number, (column, found) in enumerate(rises.items()):
        places = np.arange(len(Ingredient)) + (number + 0.5) * height - 0.4
        axes.barh(places, [found[str(each)].mean() for each in Ingredient], height, label=column)
    axes.set_yticks(range(len(Ingredient)), map(str, Ingredient))
    axes.set(xlabel=f"rise in {ERROR} without it (points)")
    axes.invert_yaxis()
    axes.legend()
    recipe.figure(figure)


def error_rates(
    folds: Sequence[Fold], counts: Sequence[int], draws: int
) -> dict[int, dict[str, list[float]]]:
    """Each draw's error, by the number of labelled utterances and what was switched off."""
    found: dict[int, dict[str, list[float]]] = {count: {} for count in counts}
    variants = {WHOLE: frozenset(), **{str(each): frozenset({each}) for each in Ingredient}}
    for number, fold in enumerate(folds):
        frames = extract_frames([*fold.train, *fold.test], Mfcc())
        trainer = Trainer(frames, [unlabelled(each) for each in fold.train])
        for count, draw, (name, without) in product(counts, range(draws), variants.items()):
            shown = draw_labels(fold.train, count, number, draw)
            model = trainer.on(shown, without=without).model(True, calibrate=False)
            found[count].setdefault(name, []).append(measure(model, frames, fold.test)[ERROR])
    return found


if __name__ == "__main__":
    run(main)
