"""A trained model, and labelling recordings with it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import special

from speechmani.base import PAUSE, UNKNOWN, Segment, Spool, map_workers
from speechmani.corpus import Problem, Recording, in_order, is_silence
from speechmani.features import Frames, FrontEnd
from speechmani.phones._misfits import CORPUS, Fits, misfits
from speechmani.phones._passages import (
    Passages,
    unlabelled_non_speech,
    unlabelled_time,
    unlabelled_tokens,
)
from speechmani.phones.decode._confidence import Calibration
from speechmani.phones.decode._pooling import Matrices
from speechmani.phones.decode._speech_model import Decisions, SpeechModel
from speechmani.phones.train._token_learner import TokenModel
from speechmani.phones.train._unlabelled_audio import UnlabelledChoice


@dataclass(frozen=True)
class Labelling:
    """The `segments` by recording, and warnings about those that do not fit the model."""

    segments: Mapping[str, tuple[Segment, ...]]
    misfits: tuple[Problem, ...]


@dataclass(frozen=True, eq=False)
class PhoneModel:
    """What was learned about the `phones`, among which `PAUSE` is silence that has no name.

    A model of separate tokens also has a classifier made for those, `tokens`.
    """

    front_end: FrontEnd
    phones: tuple[str, ...]
    speech: SpeechModel
    calibration: Calibration
    tokens: TokenModel | None = None
    unlabelled: UnlabelledChoice | None = None

    @property
    def credit(self) -> str:
        """The data and the licence of its prior, if it has one."""
        return self.speech.prior.credit if self.speech.prior else ""

    def label(self, frames: Frames, recordings: Sequence[Recording]) -> list[tuple[Segment, ...]]:
        """Each recording's given segments, its tokens with labels, and its other time decoded."""
        found = self.labelling(frames, recordings).segments
        return [found[each.name] for each in recordings]

    def labelling(self, frames: Frames, recordings: Sequence[Recording]) -> Labelling:
        segments, found = Spool(tuple[Segment, ...]), list[Problem]()
        # A separate token is measured against all its speaker's others.
        for own, part in [(frames, recordings)] if self.tokens else frames.parts(recordings):
            tiers, fits = self._labelled(own, part)
            segments.update(zip((each.name for each in part), tiers, strict=True))
            name = CORPUS if len(part) == len(recordings) else f"{part[0].file} to {part[-1].file}"
            found += misfits(name, part, tiers, fits, self.speech.prior)
        return Labelling(segments, tuple(found))

    def probabilities(
        self, frames: Frames, recording: Recording, segments: Sequence[Segment]
    ) -> np.ndarray:
        """Each phone's chance in each segment. The best phone's is its calibrated confidence."""
        classify = partial(self.speech.classify, self.speech.matrices(frames), self.phones)
        rows = [np.empty((0, len(self.phones)))]
        for found in map(classify, Passages.of(frames, [recording], [segments]).batches()):
            is_best = np.arange(len(self.phones)) == found.classes[:, None]
            others = special.softmax(np.where(is_best, -np.inf, found.logits), axis=1)
            # However doubtful the best phone is, no other may pass it.
            least = others.max(axis=1) / (1 + others.max(axis=1)) + 1e-9
            best = np.maximum(found.confidence(self.calibration.tokens), least)[:, None]
            rows.append(np.where(is_best, best, (1 - best) * others))
        return np.vstack(rows)

    def _labelled(
        self, frames: Frames, recordings: Sequence[Recording]
    ) -> tuple[list[tuple[Segment, ...]], list[Fits]]:
        matrices = self.speech.matrices(frames)
        if self.tokens is None:
            tiers = self._label_tokens(frames, matrices, recordings)
        else:
            tiers = [list(tier) for tier in self.tokens.label(frames, recordings)]
        silence = max(filter(is_silence, self.phones), default=PAUSE)
        decoded = [unlabelled_non_speech(frames, each, silence) for each in recordings]
        passages = unlabelled_time(frames, recordings, self.speech.decoding.longest_passage)
        fits = []
        for spans, found in _decided(partial(self.speech.decode, matrices), passages):
            fits.append(Fits(spans.recording, found.classes, found.misfit, found.rivals))
            for number, segment in self._segments(spans, found, self.calibration.segments):
                decoded[number].append(segment)
        starts = set(zip(passages.recording.tolist(), passages.times[:, 0].tolist(), strict=True))
        for number, found_segments in enumerate(decoded):
            mended: list[Segment] = []
            for segment in in_order(found_segments):
                _append_or_extend(mended, segment, (number, segment.start) in starts)
            tiers[number] += mended
        return [tuple(in_order(tier)) for tier in tiers], fits

    def _label_tokens(
        self, frames: Frames, matrices: Matrices, recordings: Sequence[Recording]
    ) -> list[list[Segment]]:
        tokens = unlabelled_tokens(frames, recordings)
        classify = partial(self.speech.classify, matrices, self.phones)
        tiers = [[s for s in each.segments if s.label != UNKNOWN] for each in recordings]
        for spans, found in _decided(classify, tokens):
            for number, segment in self._segments(spans, found, self.calibration.tokens):
                tiers[number].append(segment)
        return tiers

    def _segments(
        self, spans: Passages, found: Decisions, weights: np.ndarray
    ) -> Iterator[tuple[int, Segment]]:
        """Each decision as a segment, with its recording's number."""
        columns = spans.recording, spans.times, found.classes, found.confidence(weights)
        for number, (start, end), best, chance, second in zip(
            *(each.tolist() for each in (*columns, found.runners_up)), strict=True
        ):
            yield number, Segment(start, end, self.phones[best], chance, self.phones[second])


def _decided(
    decide: Callable[[Passages], Decisions], passages: Passages
) -> Iterator[tuple[Passages, Decisions]]:
    """For each batch, the spans that were decided on, and the decisions."""
    batches = passages.batches()
    for batch, found in zip(batches, map_workers(decide, batches, "Decoding"), strict=True):
        yield found.segments(batch), found


def _append_or_extend(tier: list[Segment], segment: Segment, starts_passage: bool) -> None:
    """Mend a segment that was split where long unlabelled time was cut into passages."""
    is_same = tier and (tier[-1].end, tier[-1].label) == (segment.start, segment.label)
    if is_same and (starts_passage or is_silence(segment.label)):
        longer = max(tier[-1], segment, key=lambda part: part.duration_s)
        tier[-1] = replace(longer, start=tier[-1].start, end=segment.end)
    else:
        tier.append(segment)
