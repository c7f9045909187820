import dataclasses
import json
import math
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from speechmani import jobs
from speechmani.base import counted, percent
from speechmani.cli._console import say, show_table
from speechmani.cli._options import PhoneMapOption, StrictOption, TierOption


def score(
    ref: Annotated[Path, typer.Argument(metavar="REF", help="The true labels: a file or folder.")],
    hyp: Annotated[Path, typer.Argument(metavar="HYP", help="The labels to score, likewise.")],
    as_json: Annotated[
        bool, typer.Option("--json", help="Print every measure as JSON, with rates from 0 to 1.")
    ] = False,
    tolerance: Annotated[
        float, typer.Option(metavar="SECONDS", help="How far apart two boundaries still match.")
    ] = 0.02,
    empty: Annotated[
        Literal["unknown", "silence"] | None,
        typer.Option(
            help="An empty interval in REF: not to be scored, or a pause.",
            metavar="unknown|silence",
            show_default="silence, unless REF seems labelled in part",
        ),
    ] = None,
    hyp_tier: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|NUMBER",
            help="The tier to score in HYP.",
            show_default="predicted, else as in REF",
        ),
    ] = None,
    words: Annotated[
        bool, typer.Option("--words", help="Score the text, even if REF has phones too.")
    ] = False,
    tier: TierOption = None,
    phone_map: PhoneMapOption = None,
    strict: StrictOption = False,
) -> None:
    """Score any tool's labels against a reference.

    Files pair by relative path and stem. Where REF names its silences they are scored as one phone;
    empty pauses are left out. So are the labels of a results folder that were given or checked.
    If REF has transcripts and no phones, the errors of words, characters and tones are given.

    Example: `speechmani score reference results --json`
    """
    scores = jobs.score(
        ref,
        hyp,
        tier=tier,
        hyp_tier=hyp_tier,
        phone_map=phone_map,
        empty=empty,
        tolerance_s=tolerance,
        words=words,
        strict=strict,
    )
    if as_json:
        typer.echo(json.dumps(_plain(scores), indent=2))
        return
    if isinstance(scores, jobs.TextScores):
        rates = [[f"Errors in {name}", percent(rate)] for name, rate in scores.rates.items()]
        show_table([counted(scores.reference_words, "reference word"), "Score"], rates)
        return
    measures = {
        "Phone error rate": scores.phone_error_rate,
        "Frame accuracy": scores.frame_accuracy,
        "Token accuracy": scores.token_accuracy,
        "Boundary precision": scores.boundary_precision,
        "Boundary recall": scores.boundary_recall,
        "Boundary F1": scores.boundary_f1,
        "R-value": scores.r_value,
        "Empty time given a phone": scores.empty_time_with_phone,
    }
    rows = [[name, percent(value)] for name, value in measures.items() if not math.isnan(value)]
    show_table([counted(scores.recordings, "recording"), "Score"], rows)
    say(
        f"{counted(scores.reference_phones, 'reference phone')}: "
        f"{counted(scores.substitutions, 'substitution')}, "
        f"{counted(scores.deletions, 'deletion')}, "
        f"{counted(scores.insertions, 'insertion')}."
    )


def _plain(scores: "jobs.Scores | jobs.TextScores") -> dict[str, Any]:
    def without_nan(fields: list[tuple[str, Any]]) -> dict[str, Any]:
        return {name: None if isinstance(v, float) and math.isnan(v) else v for name, v in fields}

    values = dataclasses.asdict(scores, dict_factory=without_nan)
    if isinstance(scores, jobs.TextScores):
        return values
    values["confusions"] = [
        {"reference": said, "hypothesis": heard, "tokens": tokens}
        for (said, heard), tokens in sorted(scores.confusions.items())
    ]
    # Annotation files hold no confidences.
    del values["calibration_error"], values["reliability"]
    return values
