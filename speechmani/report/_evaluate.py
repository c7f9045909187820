"""The page that `evaluate` writes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from matplotlib.ticker import PercentFormatter

from speechmani.base import Segment
from speechmani.corpus import Corpus
from speechmani.phones import Evaluation, Example, Fold, Scores, labelled_tokens
from speechmani.report._figures import Picture, drawing
from speechmani.report._learning_curves import advice_on_more_labels, curve_figures
from speechmani.report._page import spread, write_page
from speechmani.report._strips import MOST_STRIPS, Strip, strip

MOST_IN_MATRIX = 50
MOST_CONFUSIONS = 10
FEW_TOKENS = 5


def write_evaluation_report(
    path: Path,
    corpus: Corpus,
    evaluation: Evaluation,
    folds: Sequence[Fold],
    examples: Sequence[Example],
    credit: str,
) -> None:
    scores = evaluation.scores
    commonest = sorted(scores.phones, key=lambda phone: -phone.tokens)[:MOST_IN_MATRIX]
    mistakes = Counter({pair: n for pair, n in scores.confusions.items() if pair[0] != pair[1]})
    guessed = {guess for (_, guess), _ in mistakes.most_common(MOST_CONFUSIONS)}
    rows = sorted(commonest, key=lambda phone: phone.phone)
    whole = [trial for trial in evaluation.trials if trial.share == 1]
    write_page(
        path,
        "evaluate.html",
        corpus=corpus,
        credit=credit,
        scarce=[f"{p.phone} ({p.tokens})" for p in scores.phones if 0 < p.tokens < FEW_TOKENS],
        few=FEW_TOKENS,
        evaluation=evaluation,
        advice=advice_on_more_labels(evaluation),
        curves=curve_figures(evaluation),
        reliability=_reliability(scores),
        matrix_rows=rows,
        matrix_columns=sorted({phone.phone for phone in rows} | guessed),
        mistakes=mistakes.most_common(MOST_CONFUSIONS),
        folds=[
            (fold, trial, len(list(labelled_tokens(part.recording for part in fold.test))))
            for fold, trial in zip(folds, whole, strict=True)
        ],
        strips=[_strip(examples[index]) for index in spread(len(examples), MOST_STRIPS)],
    )


def _reliability(scores: Scores) -> Picture:
    bins = scores.reliability
    most = max((each.segments for each in bins), default=1)
    with drawing(4.4, 3.7) as picture:
        axes = picture.figure.subplots()
        axes.plot([0, 1], [0, 1], color="#9aa3ab", linewidth=1, zorder=1)
        axes.scatter(
            [each.confidence for each in bins],
            [each.accuracy for each in bins],
            [8 + 200 * each.segments / most for each in bins],
        )
        axes.set(xlabel="Confidence", ylabel="Share that were right")
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_formatter(PercentFormatter(1))
    return picture


def _strip(example: Example) -> Strip:
    excerpt = example.excerpt

    def in_source(segments: Sequence[Segment]) -> list[Segment]:
        offset = excerpt.offset_s
        return [replace(s, start=s.start + offset, end=s.end + offset) for s in segments]

    first = next(labelled_tokens([excerpt.recording]))
    tiers = {"yours": excerpt.recording.segments, "predicted": example.predicted}
    shifted = {name: in_source(segments) for name, segments in tiers.items()}
    return strip(excerpt.source, excerpt.offset_s + first.start, shifted)
