"""Fit the tests of whether two clusters of speech are one person's, on development data.

No sentence of protocol D takes part. The weights that it prints go in speakers/_odds.py.
"""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from common.conversations import RATE
from common.development_talks import development_folders, development_talks
from common.recipe import Recipe, require_peers, run
from matplotlib.figure import Figure
from sklearn.linear_model import LogisticRegression

from speechmani.base import Segment
from speechmani.corpus import Recording, write_audio
from speechmani.speakers import _odds
from speechmani.speakers._chain import UNMARKED
from speechmani.speakers._groups import for_short_recordings
from speechmani.speakers._sorting import Sorter, Stage, quietly
from speechmani.speakers._space import Points, VoiceSpace
from speechmani.speakers._speech import Speech
from speechmani.speakers._steps import STEP_S, Analyser


@dataclass(frozen=True)
class Trial:
    """One conversation or folder: the voices `found` in it, and its joins with their truth."""

    kind: str
    speakers: int
    found: int
    joins: Sequence[tuple[Mapping[str, float], bool]]


def main(recipe: Recipe) -> None:
    require_peers("parselmouth")
    analyser = Analyser.of([], None, None)
    with tempfile.TemporaryDirectory() as scratch, quietly():
        path = Path(scratch, "talk.wav")
        talks = [in_turn(analyser, path, *each) for each in development_talks(recipe)]
        folders = [apart(analyser, *each) for each in development_folders(recipe)]
    figure = Figure((9, 3), layout="constrained")
    tests = ("conversations", _odds.IN_TURN, talks), ("folders", _odds.APART, folders)
    for (name, weights, trials), axes in zip(tests, figure.subplots(1, 2), strict=True):
        joins = [join for trial in trials for join in trial.joins]
        evidence = np.array([[each[key] for key in list(weights)[1:]] for each, _ in joins])
        are_two = np.array([truth for _, truth in joins])
        model = LogisticRegression(C=10, max_iter=1000).fit(evidence, are_two)
        fitted = zip(weights.items(), [*model.intercept_, *model.coef_[0]], strict=True)
        recipe.table(
            f"The test for {name}, fitted to {len(joins)} pairs of clusters.",
            [
                {"evidence": key, "fitted": f"{weight:.2f}", "in use": f"{used:.2f}"}
                for (key, used), weight in fitted
            ],
        )
        recipe.table(f"The voices found in the development {name}.", list(counts(trials)))
        odds = model.decision_function(evidence)
        axes.hist([odds[~are_two], odds[are_two]], 25, label=["one person", "two people"])
        axes.set(title=name, xlabel="log odds of two people", ylabel="pairs")
        axes.legend()
    recipe.figure(figure)


def counts(trials: Sequence[Trial]) -> Iterator[dict[str, str]]:
    def share(answers: Sequence[bool]) -> str:
        return f"{sum(answers)} of {len(answers)}"

    for kind in dict.fromkeys(trial.kind for trial in trials):
        alone = [each for each in trials if each.kind == kind and each.speakers == 1]
        several = [each for each in trials if each.kind == kind and each.speakers > 1]
        yield {
            "made from": kind,
            "one voice split": share([each.found > 1 for each in alone]),
            "several taken for one": share([each.found == 1 for each in several]),
            "several counted right": share([each.found == each.speakers for each in several]),
        }


def in_turn(
    analyser: Analyser, path: Path, kind: str, sound: np.ndarray, truth: Sequence[Segment]
) -> Trial:
    write_audio(path, sound, RATE)
    points = points_of(analyser, [Recording(path.name, path, "", len(sound) / RATE, RATE)])
    names, times = sorted({turn.speaker for turn in truth}), (points.speech.numbers + 0.5) * STEP_S
    talks = np.zeros((len(times), len(names)))
    for turn in truth:
        talks[(turn.start <= times) & (times < turn.end), names.index(turn.speaker)] = 1
    joins = [
        (_odds.evidence_in_turn(stage.pairs, stage.pair), are_two)
        for stage, are_two in last_joins(Sorter(), points, talks)
    ]
    return Trial(kind, len(names), voices(Sorter(), points), joins)


def apart(analyser: Analyser, kind: str, cast: Sequence[Sequence[Recording]]) -> Trial:
    points = points_of(analyser, [recording for own in cast for recording in own])
    owners = np.repeat(range(len(cast)), list(map(len, cast)))[points.speech.sources]
    comparer, joins = _odds.Comparer(analyser), []
    sorter = for_short_recordings(Sorter(), points.speech.analyses, comparer)
    for stage, are_two in last_joins(sorter, points, np.eye(len(cast))[owners]):
        contrast = comparer.contrast(*map(stage.excerpts, stage.pair))
        joins.append((_odds.evidence_apart(stage.pairs, stage.pair, contrast), are_two))
    return Trial(kind, len(cast), voices(sorter, points), joins)


def points_of(analyser: Analyser, recordings: Sequence[Recording]) -> Points:
    speech = Speech.of((each, each.talkers == 1) for each in analyser.analyse(recordings)[0])
    return VoiceSpace.fit(speech)(speech)


def voices(sorter: Sorter, points: Points) -> int:
    return sorter.sort(points, np.full(len(points.speech), UNMARKED)).shape[1]


def last_joins(sorter: Sorter, points: Points, talks: np.ndarray) -> Iterator[tuple[Stage, bool]]:
    """The joins near the true count, and whether each is of two people.

    `talks` says who talks at each row. A join that is wrong, but needed, teaches nothing.
    """
    for stage in sorter.stages(points, np.full(len(talks), UNMARKED)):
        spare = len(stage.pairs) - talks.shape[1]
        if stage.pair and not stage.is_forced and spare <= 2:
            labels = stage.chances.argmax(axis=1)
            first, second = (talks[labels == number].mean(axis=0) for number in stage.pair)
            are_two = bool(first @ second < 0.5 * first.sum() * second.sum())
            if spare <= 0 or not are_two:
                yield stage, are_two


if __name__ == "__main__":
    run(main)
