"""Learning from some of one fold's labels, and answering for what the fold holds out."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from speechmani.base import UNKNOWN, Segment, blocks
from speechmani.corpus import Recording
from speechmani.features import Frames
from speechmani.phones._model import PhoneModel
from speechmani.phones.evaluate._folds import Excerpt, Fold, labelled_tokens
from speechmani.phones.evaluate._scoring import Scores, score_segments
from speechmani.phones.train._learning import Learning
from speechmani.phones.train._trainer import Trainer, Training, is_of_tokens

# People label a stretch at a time, and a phone's neighbours teach where it ends.
LONGEST_RUN = 30
_FEWEST_RUNS = 36


@dataclass(frozen=True)
class Answers:
    """A model's labels for held-out excerpts: with the true boundaries given, and without."""

    references: list[tuple[Segment, ...]]
    tokens: list[tuple[Segment, ...]]
    free: list[tuple[Segment, ...]]

    def __add__(self, other: "Answers") -> "Answers":
        return Answers(
            self.references + other.references, self.tokens + other.tokens, self.free + other.free
        )

    def scores(self) -> Scores:
        given = score_segments(self.references, self.tokens, partial=True)
        if self.free == self.tokens:
            return given
        return replace(
            score_segments(self.references, self.free, partial=True),
            token_accuracy=given.token_accuracy,
            confusions=given.confusions,
            phones=given.phones,
        )


class FoldTest:
    """One fold's trainer, which is given no held-out frame, and its test."""

    def __init__(
        self, frames: Frames, recordings: Sequence[Recording], fold: Fold, learning: Learning
    ) -> None:
        self._tokens_only = has_no_boundaries(recordings)
        self._of_tokens = is_of_tokens(recordings)
        self._train = [part.recording for part in fold.train]
        if self._tokens_only and all(each.segments and not each.offered for each in self._train):
            # A complete table of tokens, unlike a worksheet: a row whose label is hidden is a row.
            self._train = [replace(recording, tokens_only=True) for recording in self._train]
        self._frames, self._excerpts = frames, fold.test
        self._test = [part.recording for part in fold.test]
        speakers = {recording.speaker for recording in self._test}
        self._same_voices = [
            each for each in recordings if each.speaker in speakers and each.segments
        ]
        self._test_frames = _frames_of(frames, fold.test)
        unlabelled = [_showing(recording, set()) for recording in self._train]
        self._trainer = Trainer(_frames_of(frames, fold.train), unlabelled, learning)

    def draw_labels(self, share: float, random: np.random.Generator) -> list[Recording]:
        """Hide all but a share of the labels, in runs. At least two phones stay."""
        total = len(list(labelled_tokens(self._train)))
        length = 1 if self._tokens_only else min(LONGEST_RUN, math.ceil(total / _FEWEST_RUNS))
        runs = [
            (number, run)
            for number, recording in enumerate(self._train)
            for run in blocks(len(recording.segments), length)
        ]
        shown: list[set[int]] = [set() for _ in self._train]
        phones: Counter[str] = Counter()
        for number, run in (runs[index] for index in random.permutation(len(runs))):
            if share < 1 and phones.total() >= share * total and len(phones) >= 2:
                break
            shown[number].update(range(run.start, run.stop))
            recording = self._train[number]
            part = replace(recording, segments=recording.segments[run])
            phones.update(token.label for token in labelled_tokens([part]))
        return list(map(_showing, self._train, shown))

    def training(self, shown: Sequence[Recording]) -> Training:
        return self._trainer.on(shown, of_tokens=self._of_tokens)

    def answers(self, model: PhoneModel) -> Answers:
        if self._tokens_only:
            # A token is measured against its speaker's other tokens, so those must come along.
            tiers = model.label(self._frames, _as_unknown_tokens(self._same_voices))
            by_name = {each.name: tier for each, tier in zip(self._same_voices, tiers, strict=True)}
            tokens = free = [part.cut(by_name[part.source.name]) for part in self._excerpts]
        else:
            tokens = model.label(self._test_frames, _as_unknown_tokens(self._test))
            bare = [replace(each, segments=(), tokens_only=False) for each in self._test]
            free = model.label(self._test_frames, bare)
        return Answers([each.segments for each in self._test], tokens, free)


def has_no_boundaries(recordings: Sequence[Recording]) -> bool:
    """Whether only tokens can be scored. The kind of model is for `is_of_tokens` to say."""
    labelled = [recording for recording in recordings if recording.segments]
    pairs = (pair for recording in labelled for pair in pairwise(recording.segments))
    is_apart = all(after.start - before.end >= Frames.step_s for before, after in pairs)
    return is_apart or all(recording.tokens_only for recording in labelled)


def _frames_of(frames: Frames, excerpts: Iterable[Excerpt]) -> Frames:
    return frames.excerpts({part.recording.name: (part.source, part.rows) for part in excerpts})


def _as_unknown_tokens(recordings: Iterable[Recording]) -> list[Recording]:
    return [_showing(replace(each, tokens_only=True), set()) for each in recordings]


def _showing(recording: Recording, shown: set[int]) -> Recording:
    """Hide the other segments: a token keeps its boundaries, running speech loses them too."""
    segments = tuple(
        segment if number in shown else replace(segment, label=UNKNOWN)
        for number, segment in enumerate(recording.segments)
        if number in shown or recording.tokens_only or segment.label == UNKNOWN
    )
    return replace(recording, segments=segments, tiers=())
