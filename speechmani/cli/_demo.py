from pathlib import Path

from speechmani import jobs
from speechmani.base import percent
from speechmani.cli._console import say
from speechmani.cli._options import OutArgument, OverwriteOption, SeedOption


def demo(
    out: OutArgument = Path("speechmani-demo"),
    seed: SeedOption = 0,
    overwrite: OverwriteOption = False,
) -> None:
    """See it work: synthesize a corpus, hide most labels, label it and evaluate.

    It needs no download. The first run is slower, because it compiles code.

    Example: `speechmani demo`
    """
    result = jobs.demo(out, seed=seed, overwrite=overwrite)
    say(f"Synthesized {result.recordings} recordings, and kept the labels of {result.labelled}.")
    say(
        f"On the others, the phone error rate is {percent(result.scores.phone_error_rate)} "
        f"and the boundary F1 is {percent(result.scores.boundary_f1)}."
    )
    say(result.evaluation.verdict)
    say(f"Open {result.report} in a browser.")
