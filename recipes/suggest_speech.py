"""Whether `suggest` pays on speech with no boundaries, where it must find the phones itself."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from common.corpora import Fold, timit_folds, timit_recordings, unlabelled
from common.recipe import Recipe, mean_and_spread, run
from matplotlib.figure import Figure

from speechmani import SpeechmaniError
from speechmani.base import Segment, use_workers
from speechmani.corpus import Recording, read_corpus
from speechmani.corpus.tables._worksheet import CONTEXT_S
from speechmani.features import (
    Frames,
    choose_front_end,
    extract_frames,
)
from speechmani.phones import Trainer, score_segments
from speechmani.phones.discover._suggestions import choose_tokens

BUDGET = 100


def main(recipe: Recipe) -> None:
    arctic = read_corpus(recipe.corpus("arctic-slt")).recordings
    if recipe.quick:
        cases = [("arctic-slt", "mfcc", [Fold(arctic[:25], arctic[-10:])])]
    else:
        folds = timit_folds(timit_recordings(recipe.corpus("timit-sample")))
        cases = [("TIMIT sample", kind, folds) for kind in ("mfcc", "neural")]
        parts = [Fold(arctic[first : first + 80], arctic[-40:]) for first in (0, 80, 160)]
        cases.append(("arctic-slt", "mfcc", parts))

    results = {}
    for name, kind, folds in cases:
        errors = defaultdict(list)
        try:
            with use_workers():
                for seed, fold in enumerate(folds):
                    frames = extract_frames(
                        [*fold.train, *fold.test], choose_front_end({"features": kind})
                    )
                    for way, error in error_rates(frames, fold, seed):
                        errors[way].append(error)
        except SpeechmaniError as error:
            print(f"Left out {name} with {kind} features. {error}")
        else:
            results[f"{name}, {kind}"] = errors
    recipe.table(
        f"Phone error rate (%) on held-out speech after labelling {BUDGET} phones of unsegmented "
        "recordings, over protocol T's folds or three sets of 80 ARCTIC utterances. A suggested "
        "stretch gets the true phone that covers most of it, with the true edges or as proposed.",
        [
            {"Corpus": name} | {way: mean_and_spread(values) for way, values in errors.items()}
            for name, errors in results.items()
        ],
    )

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for name, errors in results.items():
        values = np.array(list(errors.values()))
        axes.errorbar(list(errors), values.mean(1), values.std(1), fmt="o:", capsize=3, label=name)
    axes.set(ylabel=f"Phone error rate (%) from {BUDGET} labels")
    axes.legend()
    recipe.figure(figure)


def error_rates(frames: Frames, fold: Fold, seed: int) -> Iterator[tuple[str, float]]:
    bare = [unlabelled(recording) for recording in fold.train]
    random = np.random.default_rng(seed)
    shuffled = [fold.train[number] for number in random.permutation(len(fold.train))]
    phones = [(recording, segment) for recording in shuffled for segment in recording.segments]
    scattered = [phones[number] for number in random.permutation(len(phones))[:BUDGET]]
    suggested = choose_tokens(frames, bare, BUDGET, seed=seed)
    trainer = Trainer(frames, bare)
    for way, asked, move_edges in (
        ("Whole utterances", phones[:BUDGET], True),
        ("Random phones", scattered, True),
        ("Suggested, as proposed", suggested, False),
        ("Suggested, edges moved", suggested, True),
    ):
        model = trainer.on(revealed(fold.train, asked, move_edges=move_edges)).model(
            calibrate=False
        )
        found = model.label(frames, [unlabelled(recording) for recording in fold.test])
        yield way, 100 * score_segments([r.segments for r in fold.test], found).phone_error_rate


def revealed(
    recordings: Sequence[Recording], asked: Sequence[tuple[Recording, Segment]], *, move_edges: bool
) -> list[Recording]:
    """The recordings with only the true phone that covers most of each stretch `asked` about.

    With `move_edges`, it has its true edges, as far as the worksheet's context reaches.
    """
    truth = {recording.name: recording.segments for recording in recordings}
    answers: dict[str, dict[Segment, Segment]] = defaultdict(dict)
    for recording, stretch in asked:

        def overlap_s(phone: Segment, stretch: Segment = stretch) -> float:
            return min(phone.end, stretch.end) - max(phone.start, stretch.start)

        phone = max(truth[recording.name], key=overlap_s)
        if overlap_s(phone) < stretch.duration_s / 3:
            continue
        if move_edges:
            start = max(phone.start, stretch.start - CONTEXT_S)
            end = min(phone.end, stretch.end + CONTEXT_S)
            answers[recording.name][phone] = Segment(start, end, phone.label)
        else:
            answers[recording.name][stretch] = replace(stretch, label=phone.label)
    return [
        replace(r, segments=tuple(sorted(answers[r.name].values(), key=lambda s: s.start)))
        for r in recordings
    ]


if __name__ == "__main__":
    run(main)
