"""Choose what to label next, and lay it out as a worksheet."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from speechmani.base import (
    UNKNOWN,
    Segment,
    SpeechmaniError,
    StrPath,
    SuggestingOptions,
    counted,
    staged_folder,
    step,
    warn,
)
from speechmani.corpus import (
    Corpus,
    Recording,
    Token,
    around_middle,
    overlay,
    refuse_existing_worksheet,
    write_worksheet,
)
from speechmani.features import Frames
from speechmani.jobs._learning import plan_learning
from speechmani.jobs._suggest_utterances import refuse_existing_table, suggest_utterances
from speechmani.jobs._text_models import is_about_text, transcriber_for
from speechmani.jobs._transcripts import open_transcribed
from speechmani.phones import PhoneModel, Trainer, choose_tokens, labelled_tokens

MAX_BUDGET = 2000

Tokens = Sequence[tuple[Recording, Segment]]


@dataclass(frozen=True)
class SuggestResult:
    """The worksheet's `folder`, its `tokens` in order, and a line for each file `skipped`."""

    folder: Path
    tokens: tuple[Token, ...]
    skipped: tuple[str, ...]


def suggest(
    corpus: StrPath,
    out: StrPath,
    *,
    budget: int,
    utterances: bool = False,
    **options: Unpack[SuggestingOptions],
) -> SuggestResult:
    """Choose the `budget` tokens most worth labelling, and write them to `out` as a worksheet.

    They are the centres of a k-means clustering in the intrinsic embedding, in which the tokens
    already labelled are fixed centres and doubtful tokens weigh more. Speech with no boundaries is
    first cut into steady stretches. The time is O(`budget`) beyond that of reading the corpus.
    With labels or an inventory, the worksheet also shows a guess for each token.

    With `utterances`, `spelling`, `dictionary` or `text`, it learns as `transcribe` does, and
    chooses utterances to transcribe instead. They go in ``utterances.csv``, each with its sound.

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
    refuse_existing_table(folder)
    utterances = utterances or is_about_text((), options)
    opening = open_transcribed(corpus, options, SuggestingOptions, always=utterances)
    with opening as opened, staged_folder(folder) as stage:
        if utterances:
            places = suggest_utterances(opened, transcriber_for(options), budget, stage)
            refuse_existing_table(folder)
            return SuggestResult(folder, places, opened.skipped)
        learning = plan_learning(opened, options)
        frames, recordings, model = opened.frames(), opened.corpus.recordings, None
        if learning.inventory or len({token.label for token in labelled_tokens(recordings)}) > 1:
            with step("Learning"):
                training = Trainer(frames, recordings, learning).on(recordings)
                model = training.model(True, calibrate=False)
        with step("Choosing tokens"):
            # Without a prior, a model could not cut out the phones that it has never seen.
            decoder = model if model and model.speech.prior else None
            avoided = _others_turns(opened.whole, recordings)
            tokens = choose_tokens(
                frames, recordings, budget, avoided, seed=opened.seed, model=decoder
            )
        if not tokens:
            raise SpeechmaniError(
                f"{corpus}: there is nothing to suggest: all of it is labelled, silent, or on an "
                "earlier worksheet. Add unlabelled recordings."
            )
        if len(tokens) < budget:
            warn(f"{corpus}: has only {counted(len(tokens), 'token')} left to label.")
        with step("Writing the worksheet"):
            hints = {
                "guess": _guesses(model, frames, recordings, tokens),
                "word": [_label_at(recording.words, token) for recording, token in tokens],
            }
            write_worksheet(
                stage, tokens, {name: each for name, each in hints.items() if any(each)}
            )
        refuse_existing_worksheet(folder)  # Another run may have finished meanwhile.
    chosen = tuple(Token.of(r, s) for r, s in tokens)
    return SuggestResult(folder, chosen, opened.skipped)


def _guesses(
    model: PhoneModel | None, frames: Frames, recordings: Sequence[Recording], tokens: Tokens
) -> list[str]:
    if model is None:
        return []
    asked = defaultdict(list)
    for recording, token in sorted(tokens, key=lambda pair: pair[1].start):
        asked[recording.name].append(replace(token, label=UNKNOWN))
    marked = [
        replace(r, segments=tuple(overlay(r.segments, asked[r.name])), tokens_only=True)
        for r in recordings
    ]
    tiers = {r.name: tier for r, tier in zip(marked, model.label(frames, marked), strict=True)}
    return [_label_at(tiers[recording.name], token) for recording, token in tokens]


def _others_turns(whole: Corpus, excerpts: Sequence[Recording]) -> list[list[Segment]]:
    """When somebody else talks, in each excerpt's time. A label there could be either's."""
    turns = {recording.name: recording.turns for recording in whole.recordings}
    return [
        [
            Segment(turn.start - each.offset_s, turn.end - each.offset_s, turn.label)
            for turn in turns[each.file]
            if each.offset_s is not None
            and turn.label
            and (turn.speaker or each.speaker) != each.speaker
            and turn.start - each.duration_s < each.offset_s < turn.end
        ]
        for each in excerpts
    ]


def _label_at(segments: Sequence[Segment], token: Segment) -> str:
    return found.label if (found := around_middle(segments, token)) else ""
