"""speechmani features"""

import typer

from speechmani import jobs
from speechmani.base import CorpusOptions, counted
from speechmani.cli._console import say
from speechmani.cli._options import CorpusArgument, OutArgument, OverwriteOption

OPTIONS = CorpusOptions


def features(
    context: typer.Context,
    corpus: CorpusArgument,
    out: OutArgument,
    overwrite: OverwriteOption = False,
) -> None:
    """Write each recording's frames as a NumPy file, one row for every 10 ms.

    The frames also stay in the cache, so later commands start at once.

    Example: `speechmani features recordings frames`
    """
    result = jobs.features(corpus, out, overwrite=overwrite, **context.obj)
    cached = len(result.files) - result.extracted
    say(f"Extracted {counted(result.extracted, 'recording')}, and found {cached} in the cache.")
    say(f"Wrote {counted(result.frames, 'frame')} of {result.dimensions} dimensions to {out}")
