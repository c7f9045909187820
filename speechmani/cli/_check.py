import typer

from speechmani import jobs
from speechmani.base import CheckingOptions, counted, duration
from speechmani.cli._console import INPUT_PROBLEM, say, show_table
from speechmani.cli._options import CorpusArgument

OPTIONS = CheckingOptions
MOST_WORDS = 30


def check(context: typer.Context, corpus: CorpusArgument) -> None:
    """List every problem, and the minutes and tokens per phone and speaker.

    The status is 1 if there is an error: something that the other commands would leave out.

    Example: `speechmani check recordings --tier phones`
    """
    result = jobs.check(corpus, **context.obj)
    for problem in result.problems:
        say(f"{'Warning' if problem.severity == 'warning' else 'Error'}: {problem}")
    if result.problems:
        say("")
    if result.phones:
        show_table(
            ["Phone", "Tokens", "Minutes", "Speakers"],
            ([p.phone, p.tokens, _minutes(p.duration_s), p.speakers] for p in result.phones),
        )
        say("")
    if result.words:
        show_table(
            ["Word", "Phones", "Tokens"],
            (
                [w.word, " | ".join(map(" ".join, w.variants)), w.tokens]
                for w in result.words[:MOST_WORDS]
            ),
            left=2,
        )
        say(f"The transcripts have {counted(len(result.words), 'different word')}.\n")
    elif result.transcribed:
        have = counted(result.transcribed, "recording")
        say(f"Transcripts were found for {have}. Add --spelling or --dictionary to check them.\n")
    if result.speakers:
        show_table(
            ["Speaker", "Recordings", "Minutes", "Labelled minutes", "Tokens"],
            (
                [s.speaker, s.recordings, _minutes(s.duration_s), _minutes(s.labelled_s), s.tokens]
                for s in result.speakers
            ),
        )
        say(f"\n{_summary(result)}")
    warnings = sum(problem.severity == "warning" for problem in result.problems)
    errors = len(result.problems) - warnings
    tally = f"{counted(errors, 'error')} and {counted(warnings, 'warning')}."
    say(tally if result.problems else "No problems.")
    if not result.ok:
        raise typer.Exit(INPUT_PROBLEM)


def _minutes(seconds: float) -> str:
    return f"{seconds / 60:.3f}"


def _summary(result: "jobs.CheckResult") -> str:
    audio = (
        f"{counted(result.recordings, 'recording')} of "
        f"{counted(len(result.speakers), 'speaker')}, "
        f"{duration(result.duration_s)} in all."
    )
    labels = (
        f"Labelled: {duration(sum(p.duration_s for p in result.phones))}, in "
        f"{counted(sum(p.tokens for p in result.phones), 'token')} of "
        f"{counted(len(result.phones), 'phone')}."
    )
    labels = labels if result.phones else "No phones are labelled."
    if len(result.phones) < 2 and not result.words:
        labels += " `label` needs --inventory, or labels of two phones or more."
    if result.unlabelled_tokens:
        labels += f" Unlabelled: {counted(result.unlabelled_tokens, 'token')}."
    return f"{audio} {labels}"
