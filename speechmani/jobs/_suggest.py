"""Choose what to label next, and lay it out as a worksheet."""

from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from speechmani.base import (
    CorpusOptions,
    SpeechmaniError,
    StrPath,
    counted,
    staged_folder,
    step,
    warn,
)
from speechmani.corpus import Token, refuse_existing_worksheet, write_worksheet
from speechmani.jobs._open_corpus import open_corpus
from speechmani.phones import choose_tokens

MAX_BUDGET = 2000


@dataclass(frozen=True)
class SuggestResult:
    """The worksheet's `folder`, its `tokens` in order, and a line for each file `skipped`."""

    folder: Path
    tokens: tuple[Token, ...]
    skipped: tuple[str, ...]


def suggest(
    corpus: StrPath, out: StrPath, *, budget: int, **options: Unpack[CorpusOptions]
) -> SuggestResult:
    """Choose the `budget` tokens most worth labelling, and write them to `out` as a worksheet.

    They are the centres of a k-means clustering in the intrinsic embedding, in which the tokens
    already labelled are fixed centres and doubtful tokens weigh more. Speech with no boundaries is
    first cut into steady stretches. The time is O(`budget`) beyond that of reading the corpus.

    >>> from speechmani import jobs
    >>> _ = jobs.synth("recordings", "i a u", speakers=1, utterances=2)
    >>> for grid in Path("recordings").rglob("*.TextGrid"):
    ...     grid.unlink()
    >>> len(jobs.suggest("recordings", "round1", budget=5).tokens)
    5
    >>> sorted(path.name for path in Path("round1").iterdir())
    ['worksheet.TextGrid', 'worksheet.csv', 'worksheet.wav']
    """
    if not 1 <= budget <= MAX_BUDGET:
        raise SpeechmaniError(
            f"--budget {budget}: a worksheet holds from 1 to {MAX_BUDGET} tokens. For more, "
            "label in several rounds, which also chooses better."
        )
    folder = Path(out)
    refuse_existing_worksheet(folder)
    with open_corpus(corpus, **options) as opened, staged_folder(folder) as stage:
        frames = opened.frames()
        with step("Choosing tokens"):
            tokens = choose_tokens(frames, opened.corpus.recordings, budget, seed=opened.seed)
        if not tokens:
            raise SpeechmaniError(
                f"{corpus}: there is nothing to suggest: all of it is labelled, silent, or on an "
                "earlier worksheet. Add unlabelled recordings."
            )
        if len(tokens) < budget:
            warn(f"{corpus}: has only {counted(len(tokens), 'token')} left to label.")
        with step("Writing the worksheet"):
            write_worksheet(stage, tokens)
        refuse_existing_worksheet(folder)  # Another run may have finished meanwhile.
    chosen = tuple(Token(r.name, r.speaker, s.start, s.end) for r, s in tokens)
    return SuggestResult(folder, chosen, opened.skipped)
