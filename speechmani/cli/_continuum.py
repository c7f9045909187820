from typing import Annotated, Any, Literal

import typer

from speechmani import jobs
from speechmani.cli._console import say, show_table
from speechmani.cli._options import OutArgument, OverwriteOption, SeedOption, numbers_option

STEPS, SOUND = "The steps", "The sound"


def continuum(
    first: Annotated[
        str,
        typer.Argument(
            metavar="FROM",
            help="A vowel (`i`), a stop and a vowel (`ba`), a table of areas (`shapes.csv@a`) or "
            "a recorded vowel (`word.wav@0.12-0.30`, or `word.wav@a` for a labelled token).",
        ),
    ],
    last: Annotated[str, typer.Argument(metavar="TO", help="The other end, likewise.")],
    out: OutArgument,
    steps: Annotated[
        int, typer.Option(help="How many, with both ends.", metavar="N", rich_help_panel=STEPS)
    ] = 9,
    spacing: Annotated[
        Literal["bark", "shape"],
        typer.Option(
            help="Equal steps in the formants, or in the tract.",
            metavar="bark|shape",
            rich_help_panel=STEPS,
        ),
    ] = "bark",
    grid: Annotated[
        bool,
        typer.Option(
            "--grid", help="Cross two things that vary: N × N steps.", rich_help_panel=STEPS
        ),
    ] = False,
    duration: Annotated[
        Any,
        numbers_option("--duration", "S[,S]", "The vowel's duration, or one for each end.", SOUND),
    ] = None,
    f0: Annotated[
        Any, numbers_option("--f0", "HZ[,HZ]", "The pitch, or one for each end.", SOUND)
    ] = None,
    vot: Annotated[
        Any, numbers_option("--vot", "MS[,MS]", "The voice onset time, or one for each end.", SOUND)
    ] = None,
    voice: Annotated[
        Literal["man", "woman", "child"],
        typer.Option(
            help="Who says the built-in phones.", metavar="man|woman|child", rich_help_panel=SOUND
        ),
    ] = "man",
    length: Annotated[
        float | None,
        typer.Option(
            help="Stretch both ends' tracts to this.", metavar="CM", rich_help_panel=SOUND
        ),
    ] = None,
    sample_rate: Annotated[
        int, typer.Option(help="Samples a second.", metavar="HZ", rich_help_panel=SOUND)
    ] = 16_000,
    seed: SeedOption = 0,
    overwrite: OverwriteOption = False,
) -> None:
    """Make the stimuli between two sounds, and a listening test that Praat runs.

    Duration, pitch and loudness are the same in every step, unless you vary them.

    Example: `speechmani continuum i u stimuli`

    Example: `speechmani continuum ba pa stimuli --vot -60,80 --steps 8`
    """
    result = jobs.continuum(
        first,
        last,
        out,
        steps=steps,
        spacing=spacing,
        grid=grid,
        voice=voice,
        length_cm=length,
        duration_s=duration,
        f0_hz=f0,
        vot_ms=vot,
        sample_rate=sample_rate,
        seed=seed,
        overwrite=overwrite,
    )
    show_table(list(result.rows[0])[1:], [list(row.values())[1:] for row in result.rows])
    say(f"Wrote {len(result.rows)} sounds, continuum.csv and identification.ExperimentMFC to {out}")
    say(f"Open {result.report} to see the results.")
