"""Protocol H: Hillenbrand's vowels from a few labelled tokens each, with and without the graph."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from common.area_functions import HILLENBRAND_IPA, STORY, shapes
from common.corpora import boundaries_only, hillenbrand_tokens
from common.recipe import Recipe, mean_and_spread, run
from common.story_vowels import simulate_speakers
from matplotlib.figure import Figure

from speechmani import jobs
from speechmani.base import Segment, use_workers
from speechmani.corpus import Recording, data_folder, write_table
from speechmani.features import Mfcc, extract_frames
from speechmani.phones.train._token_learner import TokenTrainer

SIMULATED_SPEAKERS = 40


def main(recipe: Recipe) -> None:
    folder = recipe.corpus("hillenbrand")
    tokens = hillenbrand_tokens(folder)
    if recipe.quick:
        speakers = sorted({token.speaker for token in tokens})[::4]
        tokens = tuple(token for token in tokens if token.speaker in speakers)
    counts, draws = ((1, 3), 3) if recipe.quick else ((1, 3, 10), 10)
    labelled = {count: [draw(tokens, count, seed) for seed in range(draws)] for count in counts}

    with use_workers(), tempfile.TemporaryDirectory() as scratch:
        learner = Learner(tokens)
        results = {
            "Supervised": learner.accuracies(labelled, supervised=True),
            "LapRLS": learner.accuracies(labelled),
        }
        first_draws = labelled[1][: 1 if recipe.quick else 2]
        commands = [through_label(folder, tokens, shown, Path(scratch)) for shown in first_draws]
        area_functions = (recipe.arguments.data or data_folder()) / "area-functions"
        if area_functions.is_dir():
            count = 3 if recipe.quick else SIMULATED_SPEAKERS
            simulated = simulate(area_functions, count, Path(scratch) / "simulated")
            learner = Learner(tokens, simulated)
            results["LapRLS, simulated vowels unlabelled"] = learner.accuracies(labelled)
            results["LapRLS, simulated vowels labelled"] = learner.accuracies(labelled, seeds=True)

    recipe.table(
        f"Protocol H: accuracy (%) on the rest of Hillenbrand's {len(tokens):,} vowel tokens, by "
        f"labelled tokens per vowel, over {draws} draws. The supervised learner is the same "
        "without its graph. Simulated vowels are Story's shapes in tubes of random length; when "
        "labelled, one simulated speaker's are.",
        [
            {"Learner": name, **{str(n): mean_and_spread(values) for n, values in row.items()}}
            for name, row in results.items()
        ],
    )
    recipe.table(
        "Protocol H through `speechmani label` with a table, at one label per vowel: accuracy (%) "
        "on the first draws, beside the learner above on the same draws.",
        [
            {
                "Draw": seed + 1,
                "label": f"{value:.1f}",
                "LapRLS": f"{results['LapRLS'][1][seed]:.1f}",
            }
            for seed, value in enumerate(commands)
        ],
    )
    recipe.figure(plot(results))


def draw(tokens: Sequence[Recording], count: int, seed: int) -> set[str]:
    """The names of `count` random tokens of each vowel."""
    random = np.random.default_rng(seed)
    vowels = np.array([token.segments[0].label for token in tokens])
    drawn = (random.permutation(np.flatnonzero(vowels == v))[:count] for v in np.unique(vowels))
    return {tokens[number].name for numbers in drawn for number in numbers}


def accuracy(
    tokens: Sequence[Recording], found: Sequence[Sequence[Segment]], shown: set[str]
) -> float:
    pairs = [(t, each) for t, each in zip(tokens, found, strict=True) if t.name not in shown]
    return 100 * float(np.mean([t.segments[0].label == each[0].label for t, each in pairs]))


class Learner:
    def __init__(self, tokens: Sequence[Recording], simulated: Sequence[Recording] = ()) -> None:
        self.tokens, self.hidden = tokens, [boundaries_only(token) for token in tokens]
        self.seeds = [each for each in simulated if each.speaker == simulated[0].speaker]
        self.frames = extract_frames([*tokens, *simulated], Mfcc())
        self.trainer = TokenTrainer(self.frames, [*self.hidden, *map(boundaries_only, simulated)])

    def accuracies(
        self, labelled: dict[int, list[set[str]]], *, supervised: bool = False, seeds: bool = False
    ) -> dict[int, list[float]]:
        def once(shown: set[str]) -> float:
            given = [token for token in self.tokens if token.name in shown]
            model = self.trainer.fit(given + self.seeds * seeds, supervised=supervised)
            return accuracy(self.tokens, model.label(self.frames, self.hidden), shown)

        return {count: [once(shown) for shown in draws] for count, draws in labelled.items()}


def through_label(
    folder: Path, tokens: Sequence[Recording], shown: set[str], scratch: Path
) -> float:
    rows = [
        [token.name, vowel.start, vowel.end, vowel.label * (token.name in shown), token.speaker]
        for token in tokens
        for vowel in token.segments
    ]
    write_table(scratch / "tokens.csv", ["file", "start", "end", "label", "speaker"], rows)
    result = jobs.label(folder, scratch / "labelled", labels=scratch / "tokens.csv")
    return accuracy(tokens, [result.segments[token.name] for token in tokens], shown)


def simulate(area_functions: Path, speakers: int, folder: Path) -> list[Recording]:
    """Steady vowels from shapes that owe nothing to Hillenbrand's measurements, under his names."""
    names = {symbol: name for name, symbol in HILLENBRAND_IPA.items()}
    return [
        replace(each, segments=tuple(replace(s, label=names[s.label]) for s in each.segments))
        for each in simulate_speakers(folder, shapes(area_functions, STORY), speakers, seed=0)
    ]


def plot(results: dict[str, dict[int, list[float]]]) -> Figure:
    figure = Figure(figsize=(6.5, 4), layout="constrained")
    axes = figure.subplots()
    for name, row in results.items():
        values = np.array(list(row.values()))
        axes.errorbar(list(row), values.mean(1), values.std(1), marker="o", capsize=3, label=name)
    axes.set(xscale="log", xlabel="Labelled tokens per vowel", ylabel="Accuracy (%)")
    axes.set_xticks(list(row), map(str, row))
    axes.minorticks_off()
    axes.legend()
    return figure


if __name__ == "__main__":
    run(main)
