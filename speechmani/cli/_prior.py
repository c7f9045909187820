from pathlib import Path
from typing import Annotated

import typer

from speechmani import jobs
from speechmani.base import StartingOptions, counted
from speechmani.cli._console import say

OPTIONS = StartingOptions


def prior(
    context: typer.Context,
    out: Annotated[Path, typer.Argument(metavar="OUT", help="The file to write.")],
    corpora: Annotated[
        list[Path], typer.Argument(metavar="CORPUS...", help="Folders of labelled recordings.")
    ],
) -> None:
    """Make a prior from your own labelled corpora, such as a related language's.

    Give the result to `label` as --prior. It goes on from the prior that --prior names here.

    Example: `speechmani prior family.prior language-a language-b`
    """
    result = jobs.prior(out, corpora, **context.obj)
    say(f"Learned from {counted(result.labelled_tokens, 'label')}. {result.credit}")
    say(f"Wrote {result.prior}")
