from pathlib import Path
from typing import Annotated

import typer

from speechmani import jobs
from speechmani.cli._console import say


def fetch(
    name: Annotated[
        str,
        typer.Argument(
            metavar="NAME",
            help="A corpus that the manual lists, such as mboshi, or your own description.toml.",
        ),
    ],
    data: Annotated[
        Path | None,
        typer.Option(
            help="The folder of corpora.",
            metavar="FOLDER",
            show_default="SPEECHMANI_DATA, or your data directory",
        ),
    ] = None,
) -> None:
    """Download a public corpus, and show its licence and citation.

    Example: `speechmani fetch timit-sample`
    """
    result = jobs.fetch(name, data=data)
    say(f"{result.title}\n\nLicence: {result.licence}\nCite: {result.citation}")
    say(f"Layout: {result.layout}\n")
    say(f"{'Downloaded to' if result.downloaded else 'Already in'} {result.folder}")
