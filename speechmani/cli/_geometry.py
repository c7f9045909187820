from pathlib import Path
from typing import Annotated

import typer

from speechmani import jobs
from speechmani.base import CorpusOptions, counted
from speechmani.cli._console import say
from speechmani.cli._options import OutArgument, OverwriteOption

OPTIONS = CorpusOptions


def geometry(
    context: typer.Context,
    corpus: Annotated[
        Path,
        typer.Argument(
            metavar="CORPUS|POINTS.npy",
            help="A folder of recordings, or a NumPy matrix with a row for each point.",
        ),
    ],
    out: OutArgument,
    overwrite: OverwriteOption = False,
) -> None:
    """Measure the shape of the sounds: dimension, spectrum and holes.

    OUT gets report.html, with a map of the sounds that plays a point when it is clicked. It says
    when there are too few points, or too much noise, for an answer.

    Example: `speechmani geometry recordings shape`
    """
    result = jobs.geometry(corpus, out, overwrite=overwrite, **context.obj)
    say(f"Measured {counted(result.n_points, 'point')}.")
    say(f"Dimension: {result.dimension.estimate:.1f}. {result.dimension.caveat or ''}".strip())
    holes = result.persistence
    say(f"Pieces, loops and voids: {holes.betti}. {holes.caveat or ''}".strip())
    if result.skipped:
        say(f"Skipped {counted(len(result.skipped), 'bad file')}, which the report lists.")
    say(f"Open {result.report} to see the results.")
