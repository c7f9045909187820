"""Protocol F: forced alignment with no labels, beside the Montreal Forced Aligner.

Give --mfa the program `mfa` from conda-forge, and --cmudict a copy of CMUdict, to have their rows.
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from common.alignment import (
    Spoken,
    errors_ms,
    timit_words,
    within_20_ms,
    word_list,
    write_transcribed,
)
from common.recipe import Recipe, run
from matplotlib.figure import Figure

from speechmani import Segment, jobs
from speechmani.corpus import is_silence, read_annotation

OURS = {"speechmani": [], "speechmani --prior none": ["--prior", "none"]}


def main(recipe: Recipe) -> None:
    timit = timit_words(recipe.corpus("timit-sample"))
    corpora = {"TIMIT sample": timit[:40] if recipe.quick else timit}
    for language in ("haw",) if recipe.quick else ("ell", "haw", "tsw"):
        corpora[language] = word_list(recipe.corpus("voxangeles") / language)
    rows, figure = [], Figure((7, 3.5), layout="constrained")
    axes = figure.subplots(
        subplot_kw={"xlabel": "error (ms)", "ylabel": "share within", "xlim": (0, 60)}
    )
    with tempfile.TemporaryDirectory() as scratch:
        for number, (name, corpus) in enumerate(corpora.items()):
            dictionary = write_transcribed(folder := Path(scratch, f"corpus{number}"), corpus)
            for aligner, command in commands(recipe, folder, dictionary, number == 0).items():
                seconds = processor_seconds(command, Path(scratch))
                errors = np.vstack([errors_ms(s.phones, tier(folder, s, "phones")) for s in corpus])
                shutil.rmtree(folder.with_suffix(".out"))
                axes.ecdf(np.nan_to_num(abs(errors.ravel()), nan=1e3), label=f"{name}, {aligner}")
                rows.append({"Corpus": name, "Aligner": aligner, **summary(errors)})
                rows[-1]["Processor time (s)"] = f"{seconds:.1f}"
        recipe.table(
            "Protocol F: the errors of every phone's start and end, given the true phones without "
            "times. The duration is the mean aligned one less the true one. A phone that an "
            "aligner leaves out counts as not within 20 ms. Each aligner trains on the corpus "
            "itself.",
            rows,
        )
        if recipe.arguments.cmudict:
            from_text(recipe, timit, Path(scratch, "words"))
    axes.legend(fontsize=7)
    recipe.figure(figure)


def commands(recipe: Recipe, folder: Path, dictionary: Path, with_peer: bool) -> dict[str, list]:
    out = folder.with_suffix(".out")
    ours = [sys.executable, "-m", "speechmani", "align", folder, out, "--dictionary", dictionary]
    found = {name: [*ours, *options] for name, options in OURS.items()}
    if with_peer and recipe.arguments.mfa:
        model = folder.with_suffix(".zip")
        train = ["train", folder, dictionary, model, "--output_directory", out, "-j", "2"]
        found["Montreal Forced Aligner"] = [recipe.arguments.mfa, *train]
    return found


def processor_seconds(command: Sequence[object], scratch: Path) -> float:
    path = f"{Path(str(command[0])).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "MFA_ROOT_DIR": str(scratch / "mfa")}
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(list(map(str, command)), env=environment, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def tier(folder: Path, spoken: Spoken, name: str) -> list[Segment]:
    path = (folder.with_suffix(".out") / spoken.recording.name).with_suffix(".TextGrid")
    tiers = read_annotation(path) if path.exists() else ()
    return [s for t in tiers if t.name == name for s in t.segments if not is_silence(s.label)]


def summary(errors: np.ndarray) -> dict[str, str]:
    return {
        "Mean error (ms)": f"{np.nanmean(abs(errors)):.1f}",
        "Within 20 ms (%)": f"{within_20_ms(errors):.1f}",
        "Duration (ms)": f"{np.nanmean(np.diff(errors)):+.1f}",
    }


def from_text(recipe: Recipe, timit: Sequence[Spoken], folder: Path) -> None:
    for each in timit:
        (folder / each.recording.name).parent.mkdir(parents=True, exist_ok=True)
        for source in each.recording.path, each.recording.path.with_suffix(".txt"):
            shutil.copyfile(source, (folder / each.recording.name).with_suffix(source.suffix))
    result = jobs.align(folder, folder.with_suffix(".out"), dictionary=recipe.arguments.cmudict)
    errors = []
    for each in timit:
        [words] = read_annotation(each.recording.path.with_suffix(".wrd"), recording=each.recording)
        errors.append(errors_ms(words.segments, tier(folder, each, "words")))
    recipe.table(
        "The boundaries of the TIMIT sample's words, from its text files and CMUdict, which lacks "
        f"{len(result.unspelt)} of the words.",
        [summary(np.vstack(errors))],
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--mfa", help="the Montreal Forced Aligner's program")
    parser.add_argument("--cmudict", help="the CMU Pronouncing Dictionary")


if __name__ == "__main__":
    run(main, add_arguments)
