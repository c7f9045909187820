"""speechmani suggest"""

from typing import Annotated

import typer

from speechmani import jobs
from speechmani.base import SuggestingOptions, counted
from speechmani.cli._console import say
from speechmani.cli._options import CorpusArgument, OutArgument

OPTIONS = SuggestingOptions


def suggest(
    context: typer.Context,
    corpus: CorpusArgument,
    out: OutArgument,
    budget: Annotated[int, typer.Option(help="How many to choose.", min=1, metavar="N")],
    utterances: Annotated[
        bool, typer.Option("--utterances", help="Choose utterances to transcribe, not tokens.")
    ] = False,
) -> None:
    """Choose the tokens most worth labelling, and lay them out as a worksheet.

    Fill in the worksheet in Praat or a spreadsheet, and give it to `label`, or to the next round
    of `suggest`, with `--labels`. Each round needs a new OUT. With --utterances, --spelling,
    --dictionary or --text, OUT gets a table of the utterances most worth transcribing.

    Example: `speechmani suggest recordings round1 --budget 100`
    """
    result = jobs.suggest(corpus, out, budget=budget, utterances=utterances, **context.obj)
    recordings = counted(len({token.file for token in result.tokens}), "recording")
    if (table := out / "utterances.csv").exists():
        say(f"Chose {counted(len(result.tokens), 'utterance')} from {recordings}.")
        say(f"Wrote {table}, and a sound for each row. Fill in its column `text`, save it as CSV")
        say("UTF-8, and pass it to `transcribe` with --labels.")
        return
    say(f"Chose {counted(len(result.tokens), 'token')} from {recordings}.")
    say(f"Wrote {out / 'worksheet.wav'} and {out / 'worksheet.TextGrid'}. Open both in Praat.")
    say("Fill in the tier `label`, save, and pass the TextGrid to the next command with --labels.")
