"""Protocol D: who speaks when, in real conversations and in ones made from single sentences."""

import statistics
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from common.conversations import (
    RATE,
    Errors,
    conversation,
    errors,
    first_seconds,
    mboshi_sentences,
    trimmed,
)
from common.corpora import timit_recordings
from common.recipe import Recipe, run
from matplotlib.figure import Figure
from sklearn.cluster import KMeans

from speechmani.base import Segment
from speechmani.corpus import Annotation, Recording, read_corpus, runs, write_audio
from speechmani.speakers import find_speakers

TIMIT_CASTS = ("f", "m", "fm", "fm", "ff", "mm", "ffm", "fff", "mmm", "ffmm", "ffff", "mmmm")
MBOSHI_CASTS = ([0], [1], [2], [0, 1], [0, 2], [1, 2], [0, 1, 2], [0, 1, 2])
MBOSHI_SENTENCES = 10
LONGEST_PAUSE_S = 0.3
RUNS = ("nothing", "the count", "5 s of each", "nothing, k-means", "the count, k-means")


@dataclass(frozen=True)
class Talk:
    kind: str
    recording: Recording
    truth: Sequence[Segment]


def main(recipe: Recipe) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        talks = list(real(recipe.corpus("conversation")))
        if recipe.quick:
            talks = talks[-1:]
        else:
            talks += from_timit(recipe.corpus("timit-sample"), Path(scratch))
            talks += from_mboshi(recipe.corpus("mboshi"), Path(scratch))
        scores = {given: [score(talk, given) for talk in talks] for given in RUNS}
    kinds = {kind: [kind] for kind in dict.fromkeys(talk.kind for talk in talks)}
    kinds["all but the meetings"] = [kind for kind in kinds if kind != "meetings"]

    def of(given: str, name: str) -> list[Errors]:
        return [e for talk, e in zip(talks, scores[given], strict=True) if talk.kind in kinds[name]]

    def mean(given: str, name: str, measure: str) -> float:
        return statistics.fmean(getattr(each, measure) for each in of(given, name))

    recipe.table(
        "Protocol D: the share of single-speaker time that went to the wrong speaker, in per "
        "cent, by what was given. Marked time is not scored. The last two columns have k-means in "
        "place of the spectral step.",
        [
            {"conversations": f"{name} ({len(of('nothing', name))})"}
            | {given: f"{mean(given, name, 'wrong'):.1f}" for given in RUNS}
            for name in kinds
        ],
    )
    parts = ("diarization", "missed", "false", "confused")
    recipe.table(
        "With nothing given: the diarization error and its parts, in per cent with no collar, and "
        "how often the number of speakers was right.",
        [
            {"conversations": name}
            | {part: f"{mean('nothing', name, part):.1f}" for part in parts}
            | {
                column: f"{sum(e.is_count_right for e in own)} of {len(own)}"
                for column, given in (("count right", RUNS[0]), ("with k-means", RUNS[3]))
                for own in [of(given, name)]
            }
            for name in kinds
        ],
    )
    figure = Figure((8, 4), layout="constrained")
    axes, places = figure.subplots(), np.arange(len(kinds))
    for number, given in enumerate(RUNS[:3]):
        heights = [mean(given, name, "wrong") for name in kinds]
        axes.bar(places + 0.27 * (number - 1), heights, 0.27, label=f"given {given}")
    axes.set_xticks(places, kinds)
    axes.set(ylabel="time given to the wrong speaker (%)")
    axes.legend()
    recipe.figure(figure)


def score(talk: Talk, given: str) -> Errors:
    marks = first_seconds(talk.truth) if given == "5 s of each" else Annotation()
    count = len({turn.speaker for turn in talk.truth}) if "count" in given else None
    settings = {"clustering": k_means} if "k-means" in given else {}
    found = find_speakers([talk.recording.with_annotation(marks)], count=count, **settings)
    return errors(talk.truth, found.turns[talk.recording.name].turns, marks.turns)


def k_means(points: np.ndarray, count: int, seed: int) -> np.ndarray:
    return KMeans(count, n_init=10, random_state=seed).fit_predict(points)


def real(folder: Path) -> Iterator[Talk]:
    for recording in read_corpus(folder, transcribed=True).recordings:
        kind = "meetings" if recording.name.startswith("meeting") else recording.path.stem
        truth = [  # Tiers of words give no turns, so a speaker talks through their short pauses.
            Segment(start, end, "", speaker=key.speaker)
            for key, words in recording.annotation.only("words").tiers().items()
            for start, end in runs(words, LONGEST_PAUSE_S)
        ]
        if (rttm := recording.path.with_suffix(".rttm")).is_file():
            rows = [line.split() for line in rttm.read_text("utf-8").splitlines()]
            truth = [
                Segment(float(r[3]), float(r[3]) + float(r[4]), "", speaker=r[7]) for r in rows
            ]
        yield Talk(kind, replace(recording.with_annotation(Annotation()), tiers=()), truth)


def from_timit(folder: Path, scratch: Path) -> Iterator[Talk]:
    recordings, random = timit_recordings(folder), np.random.default_rng(0)
    speakers = sorted({recording.speaker for recording in recordings})
    for seed, sexes in enumerate(TIMIT_CASTS):
        cast = [
            name
            for sex in "fm"
            for name in random.permutation([s for s in speakers if s[-5].lower() == sex])[
                : sexes.count(sex)
            ]
        ]
        said = {str(name): [r for r in recordings if r.speaker == name] for name in cast}
        yield made("TIMIT", said, scratch / f"timit{seed}.wav", seed)


def from_mboshi(folder: Path, scratch: Path) -> Iterator[Talk]:
    tested, random = mboshi_sentences(folder, "test"), np.random.default_rng(0)
    for seed, cast in enumerate(MBOSHI_CASTS):
        said = {
            name: [
                tested[name][n] for n in random.permutation(len(tested[name]))[:MBOSHI_SENTENCES]
            ]
            for name in (sorted(tested)[number] for number in cast)
        }
        yield made("Mboshi", said, scratch / f"mboshi{seed}.wav", seed)


def made(kind: str, said: Mapping[str, Sequence[Recording]], path: Path, seed: int) -> Talk:
    sound, truth = conversation({name: list(map(trimmed, own)) for name, own in said.items()}, seed)
    write_audio(path, sound, RATE)
    return Talk(kind, Recording(path.name, path, "", len(sound) / RATE, RATE), truth)


if __name__ == "__main__":
    run(main)
