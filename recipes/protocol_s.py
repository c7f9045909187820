"""Protocol S: how much choosing the tokens to label saves, against labelling random ones."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from common.corpora import hillenbrand_tokens, timit_recordings
from common.recipe import Recipe, mean_and_spread, run
from matplotlib.figure import Figure

from speechmani import SpeechmaniError
from speechmani.base import UNKNOWN, use_workers
from speechmani.corpus import Recording
from speechmani.features import (
    choose_front_end,
    extract_frames,
    token_vectors,
)
from speechmani.phones.discover._suggestions import choose_vectors
from speechmani.phones.train._token_space import TokenSpace

BASELINE, RANDOM, CHOSEN, ROUNDS = "Random, supervised", "Random", "Chosen", "Chosen in two rounds"
CHOSEN_MULTIPLES = (0.5, 1, 2)
BASELINE_MULTIPLES = (0.5, 1, 2, 3, 4, 6, 10)

Curves = dict[str, dict[int, list[float]]]


@dataclass(frozen=True)
class Tokens:
    vectors: np.ndarray
    labels: np.ndarray
    space: TokenSpace
    seed: int

    def random(self, budget: int) -> np.ndarray:
        return np.random.default_rng(self.seed).permutation(len(self.labels))[:budget]

    def chosen(self, *budgets: int) -> np.ndarray:
        """Each round sees only the labels of the rounds before."""
        is_open = np.ones(len(self.labels), bool)
        for budget in budgets:
            seen = np.where(is_open, UNKNOWN, self.labels)
            new = choose_vectors(self.space, self.vectors, seen, is_open, budget, seed=self.seed)
            is_open[new] = False
        return np.flatnonzero(~is_open)

    def accuracy(self, shown: np.ndarray, *, supervised: bool = False) -> float:
        phones, classes = np.unique(self.labels[shown], return_inverse=True)
        scores = self.space.scores(self.vectors[shown], classes, supervised=supervised)
        is_right = phones[scores(self.vectors).argmax(axis=1)] == self.labels
        return 100 * float(np.delete(is_right, shown).mean())


def main(recipe: Recipe) -> None:
    vowels = hillenbrand_tokens(recipe.corpus("hillenbrand"))
    if recipe.quick:
        speakers = sorted({token.speaker for token in vowels})[::3]
        cases = [("Hillenbrand", [t for t in vowels if t.speaker in speakers], "mfcc", 24)]
    else:
        timit = timit_recordings(recipe.corpus("timit-sample"))
        cases = [("Hillenbrand", vowels, "mfcc", 36)]
        cases += [("TIMIT sample", timit, kind, 100) for kind in ("mfcc", "neural")]
    seeds = 2 if recipe.quick else 4

    rows, panels = [], {}
    for name, recordings, kind, budget in cases:
        try:
            with use_workers():
                curves = measure(recordings, kind, budget, seeds)
        except SpeechmaniError as error:
            print(f"Left out {name} with {kind} features. {error}")
            continue
        panels[f"{name}, {kind}"] = curves
        rows.append(
            {"Corpus": name, "Features": kind, "Labels": budget}
            | {way: mean_and_spread(curve[budget]) for way, curve in curves.items()}
            | {"Label saving": saving(curves, budget)}
        )
    recipe.table(
        f"Protocol S: accuracy (%) on the other tokens, over {seeds} seeds, with LapRLS unless "
        "supervised. The label saving is how many times as many random labels the supervised "
        "learner needs to equal the chosen ones; it is rough where that curve has levelled off.",
        rows,
    )
    recipe.figure(plot(panels))


def measure(recordings: Sequence[Recording], kind: str, budget: int, seeds: int) -> Curves:
    segments = [recording.segments for recording in recordings]
    vectors = token_vectors(
        extract_frames(recordings, choose_front_end({"features": kind})), recordings, segments
    )
    labels = np.array([segment.label for each in segments for segment in each])
    curves: Curves = {way: defaultdict(list) for way in (BASELINE, RANDOM, CHOSEN, ROUNDS)}
    space = TokenSpace(vectors)
    for seed in range(seeds):
        tokens = Tokens(vectors, labels, space, seed)
        for count in (round(multiple * budget) for multiple in BASELINE_MULTIPLES):
            curves[BASELINE][count].append(tokens.accuracy(tokens.random(count), supervised=True))
        for count in (round(multiple * budget) for multiple in CHOSEN_MULTIPLES):
            curves[RANDOM][count].append(tokens.accuracy(tokens.random(count)))
            curves[CHOSEN][count].append(tokens.accuracy(tokens.chosen(count)))
        curves[ROUNDS][budget].append(tokens.accuracy(tokens.chosen(budget // 2, budget // 2)))
    return curves


def saving(curves: Curves, budget: int) -> str:
    """Where the baseline's mean curve first reaches the chosen labels' accuracy, over `budget`."""
    target = np.mean(curves[CHOSEN][budget])
    counts = np.array(list(curves[BASELINE]))
    means = np.mean(list(curves[BASELINE].values()), axis=1)
    if target > means.max():
        return f"over {counts[-1] / budget:.1f}"
    after = int(np.argmax(means >= target))
    pair = slice(max(after - 1, 0), after + 1)
    return f"{np.exp(np.interp(target, means[pair], np.log(counts[pair]))) / budget:.1f}"


def plot(panels: dict[str, Curves]) -> Figure:
    figure = Figure(figsize=(4.2 * len(panels), 4), layout="constrained")
    every_axes = figure.subplots(1, len(panels), squeeze=False)[0]
    for axes, (title, curves) in zip(every_axes, panels.items(), strict=True):
        for way, curve in curves.items():
            values = np.array(list(curve.values()))
            axes.errorbar(list(curve), values.mean(1), values.std(1), marker=".", label=way)
        ticks = [*curves[CHOSEN], max(curves[BASELINE])]
        axes.set(title=title, xscale="log", xlabel="Labelled tokens", ylabel="Accuracy (%)")
        axes.set_xticks(ticks, map(str, ticks))
        axes.minorticks_off()
    every_axes[0].legend()
    return figure


if __name__ == "__main__":
    run(main)
