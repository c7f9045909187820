import typer

from speechmani import jobs
from speechmani.base import EvaluatingOptions, percent
from speechmani.cli._console import say, show_table
from speechmani.cli._options import (
    CorpusArgument,
    OutArgument,
    OverwriteOption,
)
from speechmani.cli._transcribe import say_expected_errors

OPTIONS = EvaluatingOptions


def evaluate(
    context: typer.Context,
    corpus: CorpusArgument,
    out: OutArgument,
    overwrite: OverwriteOption = False,
) -> None:
    """Measure accuracy on held-out labels, and whether the unlabelled audio helped.

    Whole speakers are held out where several have labels, else recordings, else stretches of time.
    OUT gets report.html, with learning curves and confusions, and trials.csv. With --spelling,
    --dictionary or --text, or with transcripts and no labels, it tests `transcribe` instead.

    Example: `speechmani evaluate recordings evaluation`
    """
    evaluation = jobs.evaluate(corpus, out, overwrite=overwrite, **context.obj)
    if isinstance(evaluation, jobs.TextEvaluation):
        say_expected_errors(evaluation)
    else:
        show_evaluation(evaluation)
    say(f"Open {out / 'report.html'} to see the results.")


def show_evaluation(evaluation: "jobs.Evaluation") -> None:
    measures = {"Token accuracy": "token_accuracy"}
    if not evaluation.tokens_only:
        measures = {
            "Phone error rate": "phone_error_rate",
            "Boundary F1": "boundary_f1",
            **measures,
        }
    sides = evaluation.scores, evaluation.with_unlabelled, evaluation.baseline
    show_table(
        [
            f"On held-out {evaluation.held_out}",
            "As label runs",
            "With unlabelled audio",
            "Labels alone",
        ],
        [
            [name, *(percent(getattr(side, measure)) for side in sides)]
            for name, measure in measures.items()
        ],
    )
    say(evaluation.verdict)
    say(evaluation.choice)
