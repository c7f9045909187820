"""Make a prior from labelled corpora, such as those of a related language."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from speechmani.base import SpeechmaniError, StartingOptions, StrPath, replacing, step, use_workers
from speechmani.features import Whisper, choose_front_end
from speechmani.jobs._learning import inventory_of
from speechmani.jobs._open_corpus import corpus_options, open_corpus
from speechmani.phones import PRIOR_FILE, fine_tuned, labelled_tokens, load_prior


@dataclass(frozen=True)
class PriorResult:
    """The file `prior`, the labels that it learned from, and the `credit` that it carries."""

    prior: Path
    labelled_tokens: int
    credit: str


def prior(
    out: StrPath, corpora: StrPath | Sequence[StrPath], **options: Unpack[StartingOptions]
) -> PriorResult:
    """Teach a prior the labelled phones of `corpora`, and write the file that ``prior=`` reads.

    It goes on from the option `prior`, by default ``field``, and keeps that one's licence.

    >>> from speechmani import jobs
    >>> _ = jobs.synth("recordings", "i a s", speakers=1, utterances=2)
    >>> print(jobs.prior("tube.prior", ["recordings"], prior="synthetic").credit)
    The prior `synthetic` learned ... It then learned from 1 speaker in recordings.
    """
    path, folders = Path(out), [corpora] if isinstance(corpora, str | os.PathLike) else corpora
    PRIOR_FILE.refuse_to_replace_other_files(path)
    if options.get("prior") == "none" or not folders:
        raise SpeechmaniError(
            "Give a corpus, and a prior to go on from: field, synthetic or a file."
        )
    start = load_prior(options.get("prior") or "field")
    options["features"] = options.get("features") or "whisper"
    if not isinstance(encoder := choose_front_end(options), Whisper):
        raise SpeechmaniError("A prior reads Whisper's frames. Leave out --features.")
    read = []
    for folder in folders:
        with open_corpus(folder, **corpus_options(options, StartingOptions)) as opened:
            read.append(opened.corpus)
    workers = use_workers(options.get("jobs"), options.get("scheduler"))
    with workers, replacing(path) as scratch, step("Learning"):
        scratch.touch()  # An unwritable place is refused before the slow work.
        made = fine_tuned(start, read, inventory_of(options), encoder, options.get("seed", 0))
        made.save(scratch)
    count = sum(1 for corpus in read for _ in labelled_tokens(corpus.recordings))
    return PriorResult(path, count, made.credit)
