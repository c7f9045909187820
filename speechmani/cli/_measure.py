from typing import Annotated, Literal

import typer

from speechmani import jobs
from speechmani.base import MeasuringOptions, counted, percent
from speechmani.cli._console import say, show_table
from speechmani.cli._options import CorpusArgument, OutArgument, OverwriteOption

OPTIONS = MeasuringOptions


def measure(
    context: typer.Context,
    corpus: CorpusArgument,
    out: OutArgument,
    points: Annotated[
        str | None,
        typer.Option(metavar="20,50,80", help="Also measure at these percentages of each token."),
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Compare this column's values in the figures."),
    ] = None,
    tracks: Annotated[
        bool,
        typer.Option("--tracks", help="Also write every recording's pitch and formant tracks."),
    ] = False,
    tracker: Annotated[
        Literal["learned", "burg"],
        typer.Option(
            help="`burg` is Praat's method, for comparison with published work.",
            metavar="learned|burg",
        ),
    ] = "learned",
    ceiling: Annotated[
        float | None, typer.Option(metavar="HZ", help="Burg's formant ceiling. Default: 5500.")
    ] = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Measure duration, pitch, formants, voice quality and voice onset time of labelled tokens.

    OUT gets measurements.csv, a report, and figures for a paper. To measure the results of `label`
    or `align`, give their folder as --labels.

    Example: `speechmani measure recordings measured --labels results`
    """
    result = jobs.measure(
        corpus,
        out,
        points=points or (),
        by=by,
        tracks=tracks,
        tracker=tracker,
        ceiling_hz=ceiling,
        overwrite=overwrite,
        **context.obj,
    )
    if result.voices:
        say(result.voices)
    say(f"Measured {counted(len(result.columns['flag']), 'token')}.")
    if counts := result.flag_counts.items():
        rows = [(flag, f"{n:,}", f"{most:,}", percent(n / most)) for flag, (n, most) in counts]
        show_table(["flag", "tokens", "out of", "share"], rows)
    say(f"Wrote {result.table}")
    say(f"Open {result.report} to see the results.")
