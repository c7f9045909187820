from pathlib import Path
from typing import Annotated

import typer

from speechmani import jobs
from speechmani.base import counted
from speechmani.cli._console import say
from speechmani.cli._options import OverwriteOption


def convert(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="IN",
            help="A .TextGrid, .eaf, .phn, .wrd, .lab, .mlf, .txt, .ctm, .rttm, .stm or table.",
        ),
    ],
    out: Annotated[
        Path,
        typer.Argument(metavar="OUT", help="A .TextGrid, .eaf, .txt (Audacity), .ctm or .csv."),
    ],
    tier: Annotated[
        list[str] | None,
        typer.Option(help="Keep only this tier. May be repeated.", metavar="NAME|NUMBER"),
    ] = None,
    to: Annotated[
        str | None,
        typer.Option(
            metavar="EXTENSION", help="For a folder, the format to write. Default: TextGrid."
        ),
    ] = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Convert an annotation file to the format that OUT's extension names, or a whole folder.

    Example: `speechmani convert story.eaf story.TextGrid`
    """
    result = jobs.convert(source, out, tier=tier, to=to, overwrite=overwrite)
    tiers = counted(len(result.tiers), "tier")
    say(f"Wrote {counted(result.labels, 'label')} on {tiers} to {result.path}")
