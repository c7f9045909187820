"""Sound that does not fit: a wrong inventory, noise and music, and transcripts of other speech.

Give --music a folder of music, to have a row for that too.
"""

import argparse
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import non_speech
from common.alignment import Spoken, timit_words, word_list, write_transcribed
from common.continuous import arctic_fold
from common.corpora import timit_folds, timit_recordings, unlabelled
from common.recipe import Recipe, run
from matplotlib.figure import Figure

from speechmani import jobs, read_corpus
from speechmani.corpus import Inventory, Recording, ipa_of, is_silence, read_samples
from speechmani.features import Mfcc, Whisper, extract_frames
from speechmani.phones import Intervals, Learning, PhoneModel, Trainer, load_prior, score_segments
from speechmani.phones._speech_activity import non_speech as without_speech

HAWAIIAN = ipa_of(["a", "e", "i", "o", "u", "p", "k", "m", "n", "l", "w", "h", "ʔ"])
SOUNDS, SOUND_S = 8, 3


def main(recipe: Recipe) -> None:
    lists = recipe.corpus("voxangeles")
    corpora = {
        language: [each for each in read_corpus(lists / language).recordings if each.segments]
        for language in (("haw",) if recipe.quick else ("ell", "haw", "tsw"))
    }
    if not recipe.quick:
        corpora["T"] = timit_folds(timit_recordings(recipe.corpus("timit-sample")))[0].test
        corpora["A"] = arctic_fold(recipe.corpus("arctic-slt")).test
    rows = [row for name, truth in corpora.items() for row in inventories(name, truth)]
    recipe.table(
        "With no labels: the share of predicted segments that are right, their mean confidence, "
        "and how many warnings name the corpus or a recording. T is the first fold's test set.",
        rows,
    )
    figure = Figure((4.5, 4), layout="constrained")
    axes = figure.subplots(subplot_kw={"xlabel": "accuracy", "ylabel": "mean confidence"})
    axes.plot([0, 1], [0, 1], color="grey")
    axes.plot(*([float(row[key]) for row in rows] for key in ("Accuracy", "Confidence")), "o")
    recipe.figure(figure)
    recipe.table(
        f"Phones for each {SOUND_S} s of other sound, from a model of Hawaiian. The last column is "
        "the share (%) of the phones' time in the corpora above that is taken for other sound.",
        [other_sounds(recipe, front_end, corpora) for front_end in (Whisper(), Mfcc())],
    )
    spoken = {"haw": word_list(lists / "haw")}
    if not recipe.quick:
        spoken["TIMIT sample"] = timit_words(recipe.corpus("timit-sample"))[::2]
    recipe.table(
        "`align` with some transcripts on the wrong files. A recording is caught if it is not "
        "aligned, or if `disagreements.csv` says that its transcript does not fit.",
        [
            wrong_transcripts(name, each, step)
            for name, each in spoken.items()
            for step in (0, 5, 1)
        ],
    )


def inventories(name: str, truth: Sequence[Recording]) -> list[dict[str, object]]:
    labels = sorted({s.label for each in truth for s in each.segments})
    silence, own = next(filter(is_silence, labels), ""), ipa_of(labels)
    half = {n: own[n] for n in np.random.default_rng(0).permutation(list(own))[::2].tolist()}
    names = {sound: label for label, sound in own.items()}
    choices = {"its own": own, "half": half}
    if name != "haw":
        choices["Hawaiian"] = {names.get(sound, sound): sound for sound in HAWAIIAN}
    bare, frames, rows = list(map(unlabelled, truth)), extract_frames(truth, Whisper()), []
    for kind, sounds in choices.items():
        learning = Learning(inventory=Inventory(sounds, silence), prior=load_prior("field"))
        found = Trainer(frames, bare, learning).fit(bare).labelling(frames, bare)
        tiers = list(found.segments.values())
        bins = score_segments([each.segments for each in truth], tiers).reliability
        means = np.average(
            [(b.accuracy, b.confidence) for b in bins], 0, [b.segments for b in bins]
        )
        rows.append(
            {"Corpus": name, "Inventory": kind}
            | {"Accuracy": f"{means[0]:.2f}", "Confidence": f"{means[1]:.2f}"}
            | {"Warnings": len(found.misfits)}
        )
    return rows


def other_sounds(
    recipe: Recipe, front_end: Whisper | Mfcc, corpora: dict[str, Sequence[Recording]]
) -> dict[str, str]:
    hawaiian, random = corpora["haw"], np.random.default_rng(1)
    model = (
        Trainer(extract_frames(hawaiian, front_end), hawaiian)
        .on(hawaiian)
        .model(False, calibrate=False)
    )
    count, repeats = SOUND_S * non_speech.RATE, range(1 if recipe.quick else SOUNDS)
    sounds = {
        name: [make(count, random) for _ in repeats] for name, make in non_speech.KINDS.items()
    }
    sounds["silence"] = [np.zeros(count), 1e-4 * random.standard_normal(count)]
    if folder := recipe.arguments.music:
        sounds["recorded music"] = [
            read_samples(each, start, start + SOUND_S, non_speech.RATE)
            for each in read_corpus(folder).recordings
            for start in np.linspace(0, each.duration_s, 6)[1:-1]
        ]
    lost_s = total_s = 0.0
    for truth in corpora.values():
        frames = extract_frames(truth, front_end)
        for each in truth:
            phones = [s for s in each.segments if not is_silence(s.label)]
            lost_s += Intervals.of(without_speech(frames, each)).overlap_s(phones).sum()
            total_s += Intervals.of(phones).duration_s
    counts = {name: np.mean([phone_count(model, s) for s in own]) for name, own in sounds.items()}
    row = {"Features": front_end.kind, **{name: f"{n:.1f}" for name, n in counts.items()}}
    return row | {"speech lost": f"{100 * lost_s / total_s:.2f}"}


def phone_count(model: PhoneModel, samples: np.ndarray) -> int:
    sound = [Recording.from_samples(samples / max(abs(samples).max(), 1), non_speech.RATE)]
    [found] = model.label(extract_frames(sound, model.front_end), sound)
    return sum(not is_silence(segment.label) for segment in found)


def wrong_transcripts(name: str, corpus: Sequence[Spoken], step: int) -> dict[str, object]:
    """Every recording whose number is a multiple of `step` gets another's words."""
    wrong = {each.recording.name for each in corpus[::step]} if step else set()
    others = np.roll(np.arange(len(corpus)), len(corpus) // 2 + 1)
    mixed = [
        replace(each, words=corpus[other].words) if each.recording.name in wrong else each
        for each, other in zip(corpus, others, strict=True)
    ]
    with tempfile.TemporaryDirectory() as scratch:
        dictionary = write_transcribed(folder := Path(scratch, "corpus"), mixed)
        result = jobs.align(folder, Path(scratch, "out"), dictionary=dictionary)
    caught = {each.file for each in result.disagreements if "does not fit" in each.cause}
    caught |= {each.recording.name for each in corpus} - result.tiers.keys()
    return {
        "Corpus": name,
        "Wrong ones caught": f"{len(caught & wrong)} of {len(wrong)}",
        "Right ones doubted": f"{len(caught - wrong)} of {len(corpus) - len(wrong)}",
    }


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--music", type=Path, help="a folder of recorded music")


if __name__ == "__main__":
    run(main, add_arguments)
