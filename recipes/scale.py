"""Time, peak memory and accuracy as the audio grows to ten hours.

It makes 2 GB of audio from arctic-slt in OUT/scale-corpora, and reuses it on the next run.
"""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from common.large_corpus import (
    LONG_NAME,
    Material,
    long_recording,
    nested_corpora,
    utterance_name,
)
from common.profiling import Cost, measure, total
from common.recipe import Recipe, run
from matplotlib.figure import Figure

from speechmani import Segment
from speechmani.corpus import read_annotation, read_corpus
from speechmani.phones import score_segments

ESTIMATED_HOURS = 1000


@dataclass(frozen=True)
class Plan:
    minutes: tuple[float, ...]
    other_minutes: float
    labelled: int
    tested: int


FULL = Plan((10, 60, 600), 60, labelled=30, tested=40)
QUICK = Plan((0.8, 1.0), 0.8, labelled=10, tested=4)


@dataclass(frozen=True)
class Run:
    name: str
    minutes: float
    steps: dict[str, Cost]
    cache_gb: float
    error_rate: float | None = None

    @property
    def cost(self) -> Cost:
        return total(self.steps)

    def row(self) -> dict[str, str]:
        return {
            "Run": self.name,
            "Audio (min)": f"{self.minutes:.3g}",
            "Time (s)": f"{self.cost.seconds:.1f}",
            "× real time": f"{60 * self.minutes / self.cost.seconds:.0f}",
            "Memory (GB)": f"{self.cost.private_gb:.2f}",
            "With mapped files (GB)": f"{self.cost.resident_gb:.2f}",
            "Cache (GB)": f"{self.cache_gb:.2f}",
            "PER (%)": "" if self.error_rate is None else f"{100 * self.error_rate:.1f}",
        }


class Bench:
    """Runs jobs from a cold cache, and scores `label` on the test utterances."""

    def __init__(self, folder: Path, material: Material) -> None:
        self.folder = folder
        self.material = material

    def run(
        self,
        name: str,
        corpus: Path,
        minutes: float,
        truth: dict[str, Sequence[Segment]],
        job: str = "label",
        **options: object,
    ) -> Run:
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            out, cache = Path(scratch, "out"), Path(scratch, "cache")
            steps = measure(job, corpus, out, cache, **options)
            cache_gb = sum(file.stat().st_size for file in cache.rglob("*")) / 1e9
            if job != "label":
                return Run(name, minutes, steps, cache_gb)
            grids = [next(out.rglob(str(Path(file).with_suffix(".TextGrid")))) for file in truth]
            found = [read_annotation(grid)[-1].segments for grid in grids]
        scores = score_segments(list(truth.values()), found, partial=LONG_NAME in truth)
        return Run(name, minutes, steps, cache_gb, scores.phone_error_rate)


def main(recipe: Recipe) -> None:
    plan = QUICK if recipe.quick else FULL
    utterances = read_corpus(recipe.corpus("arctic-slt")).recordings
    material = Material(
        utterances[: plan.labelled],
        utterances[-plan.tested :],
        utterances[plan.labelled : -plan.tested],
    )
    folder = recipe.out.resolve() / "scale-corpora"
    corpora = dict(zip(plan.minutes, nested_corpora(folder, material, plan.minutes), strict=True))
    one_file, one_file_truth = long_recording(folder, material, plan.other_minutes)
    truth = {utterance_name(each).as_posix(): each.segments for each in material.test}
    bench = Bench(folder, material)

    growing = [bench.run("label", corpora[size], size, truth) for size in plan.minutes]
    largest, sample = plan.minutes[-1], plan.other_minutes
    others = [
        bench.run(
            "label, one stereo file at 48 kHz",
            one_file,
            sample,
            {LONG_NAME: one_file_truth},
        ),
        bench.run("cluster", corpora[sample], sample, {}, "cluster"),
    ]
    growth = growing[-1].cost.seconds / growing[1].cost.seconds
    recipe.table(
        "Each command in a new process, with default settings and an empty cache, on "
        f"{os.cpu_count()} cores. The audio is arctic-slt, then copies of it at other speeds; "
        f"{plan.labelled} utterances are labelled, and the phone error rate is on the last "
        f"{plan.tested}. Memory is the peak resident size, without and with mapped files. `label` "
        f"took {growth:.1f} times as long on {largest} minutes as on {plan.minutes[1]}.",
        [each.row() for each in (*growing, *others)],
    )
    recipe.table(
        "The steps of `label` in those runs: seconds, and in brackets the peak memory in GB.",
        [
            {"Step": step}
            | {
                f"{each.minutes} min": "{0.seconds:.1f} ({0.private_gb:.2f})".format(
                    each.steps[step]
                )
                for each in growing
            }
            for step in growing[0].steps
        ],
    )
    recipe.table(
        "An estimate, not a measurement: the line through the two largest runs of `label`, "
        f"continued to {ESTIMATED_HOURS:,} hours in one run on the same machine.",
        [estimate(*growing[-2:])],
    )
    recipe.figure(draw(growing))


def estimate(smaller: Run, larger: Run) -> dict[str, str]:
    reach = (60 * ESTIMATED_HOURS - larger.minutes) / (larger.minutes - smaller.minutes)

    def continued(low: float, high: float) -> float:
        return high + reach * max(high - low, 0.0)

    return {
        "Audio (h)": f"{ESTIMATED_HOURS:,}",
        "Time (h)": f"{continued(smaller.cost.seconds, larger.cost.seconds) / 3600:.1f}",
        "Memory (GB)": f"{continued(smaller.cost.private_gb, larger.cost.private_gb):.0f}",
        "Cache (GB)": f"{continued(smaller.cache_gb, larger.cache_gb):.0f}",
    }


def draw(runs: Sequence[Run]) -> Figure:
    figure = Figure(figsize=(11, 3.6), layout="constrained")
    seconds, memory, error = figure.subplots(1, 3, sharex=True)
    minutes = [each.minutes for each in runs]
    for step in runs[0].steps:
        seconds.loglog(minutes, [each.steps[step].seconds for each in runs], ".-", label=step)
    seconds.loglog(minutes, [each.cost.seconds for each in runs], "ko-", label="All")
    memory.plot(minutes, [each.cost.private_gb for each in runs], "ko-", label="private")
    memory.plot(minutes, [each.cost.resident_gb for each in runs], "k.:", label="with mapped files")
    error.plot(minutes, [100 * each.error_rate for each in runs], "ko-")
    for axes, name in (seconds, "Time (s)"), (memory, "Peak memory (GB)"), (error, "PER (%)"):
        axes.set(xlabel="Minutes of audio", ylabel=name)
    for axes in memory, error:
        axes.set_ylim(0, 1.15 * axes.get_ylim()[1])
    figure.legend(*seconds.get_legend_handles_labels(), loc="outside left upper", fontsize=8)
    memory.legend(fontsize=8, loc="lower right")
    seconds.set_xticks(minutes, [str(size) for size in minutes])
    seconds.set_xticks([], minor=True)
    return figure


if __name__ == "__main__":
    run(main)
