"""What each ingredient of `label` is worth: switch each off in turn, on development data."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from common.continuous import ERROR, draw_labels, method
from common.corpora import Fold, unlabelled
from common.recipe import Recipe, mean_and_spread, run
from matplotlib.figure import Figure

from speechmani import read_corpus
from speechmani.features import extract_frames
from speechmani.phones import Ingredient, Trainer, score_segments

COUNTS = (3, 10)
TRAINING, TEST, DRAWS = 60, 30, 2
WAYS = {"default": "", "whisper": ", no prior"}
WHOLE = "nothing"
INGREDIENTS = [each for each in Ingredient if each != Ingredient.TUBE_EDGES]  # Whisper has none.


def main(recipe: Recipe) -> None:
    vtr = read_corpus(recipe.corpus("vtr"), phone_map="timit39").recordings
    tested = {path.name[4:] for path in recipe.corpus("timit-sample").iterdir()}
    corpora = {
        "VTR": [each for each in vtr if each.path.parent.name not in tested],
        "ARCTIC": read_corpus(recipe.corpus("arctic-slt")).recordings,
    }
    size = TRAINING + TEST
    folds = {
        name: [
            Fold(found[at : at + TRAINING], found[at + TRAINING : at + size])
            for at in range(0, DRAWS * size, size)
        ]
        for name, found in corpora.items()
    }
    counts, ways = COUNTS, WAYS
    if recipe.quick:
        folds = {"ARCTIC": [Fold(corpora["ARCTIC"][:6], corpora["ARCTIC"][6:9])]}
        counts, ways = COUNTS[:1], {"default": ""}
    errors = {
        f"{name}, {count} labelled{note}": found
        for (way, note), name in product(ways.items(), folds)
        for count, found in error_rates(folds[name], counts, way).items()
    }
    rises = {
        column: {name: np.subtract(each, found[WHOLE]) for name, each in found.items()}
        for column, found in errors.items()
    }
    rows = [{"without": WHOLE, **{c: mean_and_spread(errors[c][WHOLE]) for c in errors}}]
    rows += [
        {"without": name, **{c: f"{rises[c][name].mean():+.1f}" for c in rises}}
        for name in map(str, INGREDIENTS)
    ]
    recipe.table(
        "Phone error rate with the default features (first row, per cent), and its mean change on "
        "the same draws when one ingredient is switched off and nothing is tuned again. Each "
        f"column has {DRAWS} draws, with {TRAINING} training and {TEST} test utterances that "
        "protocols T and A do not score.",
        rows,
    )

    figure = Figure((8, 4.5), layout="constrained")
    axes, height = figure.subplots(), 0.8 / len(rises)
    for number, (column, found) in enumerate(rises.items()):
        places = np.arange(len(INGREDIENTS)) + (number + 0.5) * height - 0.4
        axes.barh(places, [found[str(each)].mean() for each in INGREDIENTS], height, label=column)
    axes.set_yticks(range(len(INGREDIENTS)), map(str, INGREDIENTS))
    axes.set(xlabel=f"rise in {ERROR} without it (points)")
    axes.invert_yaxis()
    axes.legend()
    recipe.figure(figure)


def error_rates(
    folds: Sequence[Fold], counts: Sequence[int], way: str
) -> dict[int, dict[str, list[float]]]:
    """Each draw's error, by the number of labelled utterances and what was switched off."""
    found: dict[int, dict[str, list[float]]] = {count: {} for count in counts}
    variants = {WHOLE: frozenset(), **{str(each): frozenset({each}) for each in INGREDIENTS}}
    for number, fold in enumerate(folds):
        front_end, learning = method(way)
        frames = extract_frames([*fold.train, *fold.test], front_end)
        trainer = Trainer(frames, [unlabelled(each) for each in fold.train], learning)
        for count, (name, without) in product(counts, variants.items()):
            shown = draw_labels(fold.train, count, number)
            model = trainer.on(shown, without=without).model(True, calibrate=False)
            guessed = model.label(frames, [unlabelled(each) for each in fold.test])
            scores = score_segments([each.segments for each in fold.test], guessed)
            found[count].setdefault(name, []).append(100 * scores.phone_error_rate)
    return found


if __name__ == "__main__":
    run(main)
