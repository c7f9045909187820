from typing import Annotated

import typer

from speechmani import jobs
from speechmani.base import DiarizingOptions, counted, duration
from speechmani.cli._console import say, show_table
from speechmani.cli._options import CorpusArgument, FormatOption, OutArgument, OverwriteOption

OPTIONS = DiarizingOptions


def speakers(
    context: typer.Context,
    corpus: CorpusArgument,
    out: OutArgument,
    count: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="How many people speak in the whole corpus. Default: find out."
        ),
    ] = None,
    kind: FormatOption = "textgrid",
    overwrite: OverwriteOption = False,
) -> None:
    """Find who speaks when, so that other commands can work turn by turn.

    OUT gets a TextGrid for each recording, with a tier for each speaker; turns.csv; turns.rttm; and
    report.html. To name a speaker, rename their tier. To give a turn to someone else, type that
    name in it. Then run the same command again: your corrections are kept, and learned from.

    Example: `speechmani speakers recordings results`
    """
    result = jobs.speakers(
        corpus, out, count=count, format=kind, overwrite=overwrite, **context.obj
    )
    heard = counted(len(result.spoken_s), "speaker")
    say(f"Found {heard} in {counted(len(result.turns), 'recording')}.")
    show_table(["Speaker", "Speech"], ((n, duration(s)) for n, s in result.spoken_s.items()))
    if result.skipped:
        say(f"Skipped {counted(len(result.skipped), 'bad file')}, which the report lists.")
    say(f"Wrote a TextGrid for each recording, turns.csv and turns.rttm to {out}")
    say(f"Open {result.report} to hear the speakers.")
