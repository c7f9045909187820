"""The root command, and the list of those under it."""

import importlib
import os
import sys
from typing import Annotated

import typer

from speechmani import __version__
from speechmani.cli._console import speaking
from speechmani.cli._help import Command, Group
from speechmani.cli._options import command_taking

INTERRUPTED = 130

# Each is the function of that name in the module of that name, in the order that --help shows.
# A module that names a class of shared options as OPTIONS takes those too.
COMMANDS: dict[str, list[str]] = {
    "Start": ["demo", "fetch", "check"],
    "Label recordings": ["speakers", "label", "align", "transcribe", "edit", "suggest"],
    "Keep and test a model": ["train", "prior", "evaluate", "score"],
    "Measure and explore sounds": ["measure", "cluster", "geometry"],
    "Make stimuli": ["synth", "continuum", "manifold"],
    "Manage files": ["convert", "features", "cache"],
}

app = typer.Typer(
    name="speechmani",
    cls=Group,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"speechmani {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Label, align and measure the sounds of any language, and make stimuli.

    `speechmani COMMAND --help` explains each command.

    Example: `speechmani label recordings results --inventory phones.txt`
    """


for panel, names in COMMANDS.items():
    for name in names:
        module = importlib.import_module(f"speechmani.cli._{name}")
        kind = command_taking(module.OPTIONS) if hasattr(module, "OPTIONS") else Command
        app.command(name, cls=kind, rich_help_panel=panel)(speaking(getattr(module, name)))


def main() -> None:
    for stream in sys.stdout, sys.stderr:
        # A console that cannot show IPA gets escapes instead of a crash.
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="speechmani")
    except SystemExit as ending:
        if ending.code == INTERRUPTED:
            # The results' scratch is gone by now. Python would wait for every task under way.
            sys.stdout.flush()
            os._exit(INTERRUPTED)
        raise
