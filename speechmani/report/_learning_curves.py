"""The learning curves of `evaluate`, and whether they promise a gain from more labels."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from matplotlib.ticker import NullLocator, PercentFormatter
from scipy import special

from speechmani.phones import Evaluation, Scores, Trial
from speechmani.report._figures import Picture, drawing
from speechmani.report._page import PALETTE

SMALL_GAIN = 0.02
_CONFIDENCE = 0.95


@dataclass(frozen=True)
class Point:
    """A mean over the folds. `margin` is the 95% interval of its distance from the last point."""

    tokens: float
    value: float
    margin: float


def curve(trials: Sequence[Trial], value: Callable[[Trial], float]) -> list[Point]:
    """A point for each share of the labels, from the smallest.

    Some folds are harder than others at every share, so each is compared with itself. Draws in
    one fold share their test audio, so the interval is Student's over the folds' means.
    """
    folds = sorted({trial.fold for trial in trials})
    student = special.stdtrit(len(folds) - 1, (1 + _CONFIDENCE) / 2)

    def by_fold(share: float, of: Callable[[Trial], float]) -> list[float]:
        own = [trial for trial in trials if trial.share == share]
        return [statistics.fmean(of(t) for t in own if t.fold == fold) for fold in folds]

    points = []
    for share in sorted({trial.share for trial in trials}):
        values, last = by_fold(share, value), by_fold(1, value)
        changes = [here - there for here, there in zip(values, last, strict=True)]
        margin = student * statistics.stdev(changes) / math.sqrt(len(folds))
        tokens = statistics.fmean(by_fold(share, lambda trial: trial.labelled_tokens))
        points.append(Point(tokens, statistics.fmean(values), margin))
    return points


def advice_on_more_labels(evaluation: Evaluation) -> str:
    """Judge by the last step of the curve that is nearer to what `label` would do."""

    def error(scores: Scores) -> float:
        return 1 - scores.token_accuracy if evaluation.tokens_only else scores.phone_error_rate

    curves = (
        curve(evaluation.trials, lambda trial: error(trial.scores)),
        curve(evaluation.trials, lambda trial: error(trial.baseline)),
    )
    *earlier, last = min(curves, key=lambda each: abs(each[-1].value - error(evaluation.scores)))
    if not earlier:
        return "Very likely, though this could not be measured: most phones have hardly any labels."
    before = earlier[-1]
    gain = before.value - last.value
    step = (
        f"From {before.tokens:,.0f} labelled tokens to {last.tokens:,.0f}, the "
        f"{'token error' if evaluation.tokens_only else 'phone error rate'} "
        f"{'fell' if gain >= 0 else 'rose'} by {100 * abs(gain):.1f} ± {100 * before.margin:.1f} "
        "points"
    )
    if last.value < SMALL_GAIN:
        return f"Hardly, since the error is already only {100 * last.value:.1f}%. {step}."
    if gain + before.margin < SMALL_GAIN:
        return f"Probably not by much. {step}, so the curve has levelled off."
    if gain > before.margin:
        return f"Yes. {step}. Expect a smaller gain from the next such step."
    return (
        f"This test cannot tell. {step}, which is within the error bars. "
        f"Labels in more {evaluation.held_out} would narrow them."
    )


def curve_figures(evaluation: Evaluation) -> list[Picture]:
    measures = {"token_accuracy": "Token accuracy (higher is better)"}
    if not evaluation.tokens_only:
        measures = {"phone_error_rate": "Phone error rate (lower is better)", **measures}
    return [_figure(evaluation.trials, measure, title) for measure, title in measures.items()]


def _figure(trials: Sequence[Trial], measure: str, title: str) -> Picture:
    with_audio = curve(trials, lambda trial: getattr(trial.scores, measure))
    alone = curve(trials, lambda trial: getattr(trial.baseline, measure))
    tokens = [point.tokens for point in alone]
    with drawing(4.6, 3.5) as picture:
        axes = picture.figure.subplots()
        for points, name, colour, style, nudge in (
            (with_audio, "with unlabelled audio", PALETTE[0], "o-", 0.98),
            (alone, "labels alone", PALETTE[1], "s--", 1.02),
        ):
            places = [nudge * count for count in tokens]  # so that no bar hides the other's
            values, margins = [p.value for p in points], [p.margin for p in points]
            axes.errorbar(places, values, margins, fmt=style, color=colour, label=name, capsize=3)
        low, high = axes.get_ylim()
        ceiling = 1.01 if measure == "token_accuracy" else math.inf
        axes.set(xscale="log", xlabel="Labelled tokens", ylim=(max(low, -0.01), min(high, ceiling)))
        axes.set_xticks(tokens, [f"{count:,.0f}" for count in tokens])
        axes.xaxis.set_minor_locator(NullLocator())
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        picture.figure.suptitle(title, fontsize="medium", fontweight="bold")
        picture.figure.legend(loc="outside lower center", ncols=2, columnspacing=1, fontsize=9)
    return picture
