"""Protocol Z: a language from the list of its phones, with no labels or a few."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from common.continuous import ERROR, arctic_fold, fold_frames, measure
from common.corpora import Fold, timit_folds, timit_recordings, unlabelled
from common.recipe import Recipe, run
from matplotlib.figure import Figure

from speechmani import PhoneLabeller, read_corpus
from speechmani.corpus import Corpus, Inventory, Recording
from speechmani.features import Whisper
from speechmani.phones import Learning, Scores, Trainer, load_prior, score_segments

WAYS = {
    "default": {},
    "without the unlabelled audio": {"unlabelled": "ignore"},
    "labels alone": {"prior": "none", "unlabelled": "ignore"},
    "prior synthetic": {"prior": "synthetic"},
}
COUNTS = {"0": 0, "5": 5, "half": None}


def main(recipe: Recipe) -> None:
    names = ("haw",) if recipe.quick else ("ell", "haw", "tsw")
    corpora = [read_corpus(recipe.corpus("voxangeles") / name) for name in names]
    rows, figure = [], Figure((6, 3.5), layout="constrained")
    axes = figure.subplots(subplot_kw={"xlabel": "labelled words", "ylabel": f"{ERROR} (%)"})
    for way, options in WAYS.items():
        counts = {name: n for name, n in COUNTS.items() if n != 0 or way != "labels alone"}
        means = []
        for name, count in counts.items():
            found = [word_list(corpus, count, options) for corpus in corpora]
            errors = [100 * each.phone_error_rate for each in found]
            means.append(np.mean(errors))
            rows.append(
                {"learner": way, "labelled words": name, "mean": f"{means[-1]:.1f}"}
                | {language: f"{error:.1f}" for language, error in zip(names, errors, strict=True)}
                | {"calibration error": f"{np.mean([s.calibration_error for s in found]):.3f}"}
            )
        axes.plot(list(counts), means, "o-", label=way)
    axes.legend()
    recipe.figure(figure)
    recipe.table(
        "Protocol Z: phone error rate (%) on protocol V's test words, with the inventory given. "
        "With no labels and without the unlabelled audio, the learner is the prior alone.",
        rows,
    )
    if not recipe.quick:
        timit = timit_folds(timit_recordings(recipe.corpus("timit-sample")))
        protocols = {"T": timit, "A": [arctic_fold(recipe.corpus("arctic-slt"))]}
        recipe.table(
            "Protocols T and A with the inventory and no labels: phone error rate (%). No "
            "prior has heard English. The test audio is not among the unlabelled audio.",
            [
                {"protocol": name, "prior": prior, **running_speech(folds, prior)}
                for name, folds in protocols.items()
                for prior in ("field", "synthetic")
            ],
        )


def phones_of(recordings: Sequence[Recording]) -> list[str]:
    return sorted({segment.label for each in recordings for segment in each.segments})


def word_list(corpus: Corpus, count: int | None, options: dict[str, str]) -> Scores:
    words = [each for each in corpus.recordings if each.segments]
    shown, test = {each.name for each in words[::2][:count]}, words[1::2]
    recordings = tuple(r if r.name in shown else unlabelled(r) for r in corpus.recordings)
    inventory = None if options.get("prior") == "none" else phones_of(words)
    labeller = PhoneLabeller(inventory=inventory, features="whisper", **options)
    labeller.fit(replace(corpus, recordings=recordings))
    found = [labeller.label_recording(each.name) for each in test]
    return score_segments([each.segments for each in test], found)


def running_speech(folds: Sequence[Fold], prior: str) -> dict[str, str]:
    found = []
    for fold in folds:
        inventory = Inventory.of(phones_of([*fold.train, *fold.test]))
        frames, bare = fold_frames(fold, Whisper()), [unlabelled(each) for each in fold.train]
        training = Trainer(frames, bare, Learning(inventory=inventory, prior=load_prior(prior))).on(
            bare
        )
        alone, adapted = (measure(training.model(use), frames, fold.test) for use in (False, True))
        found.append([alone[ERROR], adapted[ERROR], adapted["segment calibration error"]])
    alone_error, error, calibration = np.mean(found, axis=0)
    return {
        "the prior alone": f"{alone_error:.1f}",
        "with the unlabelled audio": f"{error:.1f}",
        "calibration error": f"{calibration:.3f}",
    }


if __name__ == "__main__":
    run(main)
