from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from speechmani import jobs
from speechmani.base import counted, percent
from speechmani.cli._console import say
from speechmani.cli._options import JobsOption, OutArgument, OverwriteOption, SeedOption


class Kind(StrEnum):
    one_tube = "one-tube"
    two_tube = "two-tube"
    n_tube = "n-tube"
    shape = "shape"


def manifold(
    kind: Annotated[
        Kind,
        typer.Argument(
            metavar="KIND", help="The family of tracts: one-tube, two-tube, n-tube or shape."
        ),
    ],
    out: OutArgument,
    points: Annotated[
        int, typer.Option(help="How many tracts.", min=50, max=100_000, metavar="N")
    ] = 1000,
    dimension: Annotated[
        int | None,
        typer.Option(help="Parameters, for n-tube and shape.", metavar="N", show_default="4"),
    ] = None,
    f0: Annotated[float, typer.Option(help="The pitch.", min=40, max=1000, metavar="HZ")] = 100,
    vowels: Annotated[
        Path | None, typer.Option(help="Real vowels to draw: `vowel,f1,f2`.", metavar="TABLE")
    ] = None,
    lossless: Annotated[bool, typer.Option("--lossless", help="Switch every loss off.")] = False,
    jobs_: JobsOption = None,
    seed: SeedOption = 0,
    overwrite: OverwriteOption = False,
) -> None:
    """Sample the sounds of a family of tubes: points, parameters, sounds and a report.

    In the report, a click on a point plays it and shows its tube and spectrum.

    Example: `speechmani manifold two-tube tubes`
    """
    result = jobs.manifold(
        kind.value,
        out,
        points=points,
        dimension=dimension,
        f0_hz=f0,
        vowels=vowels,
        lossless=lossless,
        jobs=jobs_,
        seed=seed,
        overwrite=overwrite,
    )
    say(
        f"{points:,} sounds from {counted(len(result.manifold.parameter_names), 'parameter')}: "
        f"measured dimension {result.dimension:.1f}, "
        f"{result.components} principal components for 99% of the variance."
    )
    if result.coverage is not None:
        say(f"They cover {percent(result.coverage)} of the real vowels in F1 and F2.")
    say(f"Wrote the points, their parameters and their sounds to {out}")
    say(f"Open {result.report} to see the results.")
