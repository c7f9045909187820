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
    hidden = result.recordings - result.labelled
    say(
        f"The demo synthesized {result.recordings} recordings of nonsense words, and hid the "
        f"labels of {hidden}."
    )
    say(
        f"It learned from the other {result.labelled}, and then labelled the rest with a phone "
        f"error rate of {percent(result.scores.phone_error_rate)}. Real speech is harder."
    )
    say(f"Open {result.report} in a browser to see and hear the result.")
    say(
        f"To correct the labels, run: speechmani edit {out / 'recordings'} {out / 'results'} "
        f"--features mfcc"
    )
    say("For your own recordings, run: speechmani label recordings results --inventory phones.txt")
