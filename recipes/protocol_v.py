"""Protocol V: field word lists from VoxAngeles, half of them labelled, through `label`."""

import argparse
import shutil
import statistics
import tempfile
from pathlib import Path

import numpy as np
from common.recipe import Recipe, run
from matplotlib.figure import Figure

from speechmani import jobs
from speechmani.corpus import read_corpus
from speechmani.phones import score_segments

CHOICES = ("auto", "use", "ignore")
COLUMNS = [f"{each}: {name}" for each in CHOICES for name in ("phone error rate", "empty time")]


def main(recipe: Recipe) -> None:
    root = recipe.corpus("voxangeles")
    languages = sorted({path.parent for path in root.rglob("*.TextGrid")})
    languages = languages[:1] if recipe.quick else languages
    kinds = recipe.arguments.features or (
        ["mfcc"] if recipe.quick else ["whisper", "mfcc", "neural"]
    )

    figure = Figure((8, 4), layout="constrained")
    axes, width = figure.subplots(), 0.4 / len(kinds)
    for number, kind in enumerate(kinds):
        results = {language.name: measure(language, kind) for language in languages}
        results["mean"] = [statistics.fmean(each) for each in zip(*results.values(), strict=True)]
        recipe.table(
            f"Protocol V with `--features {kind}` and each choice of `--unlabelled`, in per cent. "
            "In each language every other recording keeps its labels and the rest are scored, "
            "pauses left out. Pauses are empty intervals, so silence is learned from the quiet "
            "time. `ignore` is the supervised learner. Empty time is the share given a phone.",
            [
                {"language": name, **{c: f"{v:.1f}" for c, v in zip(COLUMNS, row, strict=True)}}
                for name, row in results.items()
            ],
        )
        errors, places = np.array(list(results.values())), np.arange(len(results))
        places = places + (2 * number + 0.5) * width - 0.4
        colour = f"C{number}"
        axes.bar(places, errors[:, 0], width, color=colour, label=kind)
        axes.bar(places + width, errors[:, 4], width, color=colour, alpha=0.4, label="supervised")
        axes.set_xticks(range(len(results)), results)
    axes.set(ylabel="phone error rate (%)")
    axes.legend(ncols=len(kinds))
    recipe.figure(figure)


def measure(language: Path, kind: str) -> list[float]:
    hidden = sorted(language.glob("*.TextGrid"))[1::2]
    stems = {path.stem for path in hidden}
    truth = [each for each in read_corpus(language).recordings if each.path.stem in stems]
    with tempfile.TemporaryDirectory() as scratch:
        corpus = Path(scratch) / "corpus"
        corpus.mkdir()
        for path in set(language.iterdir()) - set(hidden):
            shutil.copyfile(path, corpus / path.name)
        results = [
            jobs.label(corpus, Path(scratch) / each, unlabelled=each, features=kind)
            for each in CHOICES
        ]

    row = []
    for found in (result.segments for result in results):
        scores = score_segments([each.segments for each in truth], [found[t.name] for t in truth])
        row += [100 * scores.phone_error_rate, 100 * scores.empty_time_with_phone]
    return row


def add_arguments(parser: argparse.ArgumentParser) -> None:
    choices = ("mfcc", "logmel", "whisper", "neural")
    parser.add_argument("--features", nargs="+", choices=choices, help="default: all but logmel")


if __name__ == "__main__":
    run(main, add_arguments)
