from typing import Annotated

import typer

from speechmani import jobs
from speechmani.base import CorpusOptions, counted, percent
from speechmani.cli._console import say
from speechmani.cli._options import CorpusArgument, OutArgument, OverwriteOption

OPTIONS = CorpusOptions


def cluster(
    context: typer.Context,
    corpus: CorpusArgument,
    out: OutArgument,
    clusters: Annotated[
        int | None,
        typer.Option(metavar="K", min=2, help="How many.", show_default="chosen from the sounds"),
    ] = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Sort the sounds into candidate phone classes, with no labels.

    OUT gets a TextGrid for each recording, with the clusters on the tier `predicted`; segments.csv;
    report.html, which plays each cluster; and names.csv, in which to name them for `label`.

    Example: `speechmani cluster recordings clusters --clusters 30`
    """
    result = jobs.cluster(corpus, out, clusters=clusters, overwrite=overwrite, **context.obj)
    tokens = counted(sum(each.size for each in result.clusters), "token")
    say(f"Sorted {tokens} into {counted(len(result.clusters), 'cluster')}.")
    if result.nmi is not None:
        say(f"Against the given labels: purity {percent(result.purity)}, NMI {result.nmi:.3f}.")
    if result.skipped:
        say(f"Skipped {counted(len(result.skipped), 'bad file')}, which the report lists.")
    say(f"Wrote a TextGrid for each recording, and segments.csv, to {out}")
    say(f"Open {result.report} to see the results.")
    say(f"Name the clusters in {result.names}; the report says how to use them as labels.")
