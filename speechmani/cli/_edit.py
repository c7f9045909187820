import signal
import time
import webbrowser
from contextlib import suppress
from typing import Annotated

import typer

from speechmani import jobs
from speechmani.base import TrainingOptions
from speechmani.cli._console import say
from speechmani.cli._options import CorpusArgument, OutArgument

OPTIONS = TrainingOptions


def edit(
    context: typer.Context,
    corpus: CorpusArgument,
    out: OutArgument,
    port: Annotated[
        int,
        typer.Option(
            metavar="N", min=0, max=65535, help="Listen on this port. With 0, OUT has a usual one."
        ),
    ] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Print the address, and do not open it.")
    ] = False,
) -> None:
    """Correct phones, words and speakers in the browser, while the model learns from you.

    It opens the results of `label`, `align`, `transcribe` or `speakers` in OUT, or first makes a
    draft there. Each edit is saved in OUT's files at once, so you can use Praat or ELAN on them in
    turn.

    Example: `speechmani edit recordings results --inventory phones.txt`
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # It ends as tidily as Ctrl-C.
    with jobs.edit(corpus, out, port=port, **context.obj) as editor:
        with suppress(KeyboardInterrupt):
            say(f"The editor is at {editor.address}")
            say("Press Ctrl-C here to stop it.")
            if not no_browser:
                webbrowser.open(editor.address)
            while True:
                time.sleep(1)
        say("Finishing the files…")
    say(f"Everything is saved in {out}")
