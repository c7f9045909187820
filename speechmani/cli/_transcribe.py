import typer

from speechmani import jobs
from speechmani.base import TranscribingOptions, counted, duration, percent
from speechmani.cli._console import say
from speechmani.cli._options import (
    CorpusArgument,
    FormatOption,
    ModelOption,
    OutArgument,
    OverwriteOption,
)

OPTIONS = TranscribingOptions


def transcribe(
    context: typer.Context,
    corpus: CorpusArgument,
    out: OutArgument,
    model: ModelOption = None,
    kind: FormatOption = "textgrid",
    overwrite: OverwriteOption = False,
) -> None:
    """Draft the recordings that have no transcript, in your own spelling and with tones.

    It learns from the transcripts that you have, from any text in the language, and from the bare
    audio. OUT gets transcripts.csv; TextGrids with the tiers `text`, `words` and `phones`; and
    report.html. Correct the text and run the same command again: your corrections are kept, and
    learned from.

    Example: `speechmani transcribe recordings drafts --text stories.txt --format eaf`
    """
    result = jobs.transcribe(
        corpus, out, model=model, format=kind, overwrite=overwrite, **context.obj
    )
    said = [utterance for own in result.utterances.values() for utterance in own]
    drafts = [utterance for utterance in said if utterance.source == "predicted"]
    seconds = sum(utterance.duration_s for utterance in drafts)
    say(f"Drafted {counted(len(drafts), 'utterance')} ({duration(seconds)}).")
    if checked := sum(utterance.source == "checked" for utterance in said):
        say(f"Kept {counted(checked, 'utterance')} that you had checked.")
    if result.voices:
        say(result.voices)
    if result.left_out:
        say(f"Did not learn from {counted(len(result.left_out), 'transcript')}: see the report.")
    say_expected_errors(result.evaluation)
    say(f"Wrote transcripts.csv, segments.csv and a TextGrid for each recording to {out}")
    say(f"Open {result.report} to see the results.")


def say_expected_errors(evaluation: "jobs.TextEvaluation") -> None:
    if (scores := evaluation.expected) is None:
        say("There are too few transcribed utterances to say how many errors to expect.")
        return
    errors = (f"{percent(rate, 0)} of {name}" for name, rate in scores.rates.items())
    say(f"Errors in {counted(scores.utterances, 'held-out utterance')}: {', '.join(errors)}.")
