"""The page that `demo` writes."""

from collections.abc import Sequence
from pathlib import Path

from speechmani.base import Segment
from speechmani.corpus import Recording
from speechmani.phones import Evaluation, Scores
from speechmani.report._page import spread, write_page
from speechmani.report._strips import strip

STRIPS = 3


def write_demo_report(
    path: Path,
    labelled: Sequence[Recording],
    hidden: Sequence[Recording],
    predicted: Sequence[Sequence[Segment]],
    scores: Scores,
    evaluation: Evaluation,
) -> None:
    write_page(
        path,
        "demo.html",
        labelled=labelled,
        hidden=hidden,
        scores=scores,
        evaluation=evaluation,
        strips=[
            strip(hidden[n], 0.0, {"hidden": hidden[n].segments, "predicted": predicted[n]})
            for n in spread(len(hidden), STRIPS)
        ],
    )
