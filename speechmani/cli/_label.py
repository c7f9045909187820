import typer

from speechmani import jobs
from speechmani.base import PAUSE, TrainingOptions, counted, duration
from speechmani.cli._console import say
from speechmani.cli._options import (
    CorpusArgument,
    FormatOption,
    ModelOption,
    OutArgument,
    OverwriteOption,
)

OPTIONS = TrainingOptions


def label(
    context: typer.Context,
    corpus: CorpusArgument,
    out: OutArgument,
    model: ModelOption = None,
    kind: FormatOption = "textgrid",
    overwrite: OverwriteOption = False,
) -> None:
    """Label a corpus, from a list of its phones, from the labels that it has, or from both.

    OUT gets a TextGrid for each recording, with your tiers and the tier `predicted`; segments.csv,
    with a confidence for each segment; and report.html. Correct that tier in Praat and run the same
    command again: your corrections are kept, and learned from.

    Example: `speechmani label recordings results`
    """
    result = jobs.label(corpus, out, model=model, format=kind, overwrite=overwrite, **context.obj)
    if result.voices:
        say(result.voices)
    predicted = sum(
        segment.runner_up is not None and segment.label != PAUSE
        for segments in result.segments.values()
        for segment in segments
    )
    audio = f"{counted(len(result.segments), 'recording')} ({duration(result.duration_s)})"
    say(f"Predicted {counted(predicted, 'segment')} in {audio}.")
    if result.checked:
        say(f"Kept {counted(result.checked, 'segment')} that you had checked.")
    if result.unlabelled:
        say(result.unlabelled)
    if result.skipped:
        say(f"Skipped {counted(len(result.skipped), 'bad file')}, which the report lists.")
    say(f"Wrote a TextGrid for each recording, and segments.csv, to {out}")
    say(f"Open {result.report} to see the results.")
