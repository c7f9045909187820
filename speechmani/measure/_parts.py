"""One speaker's part in a recording, heard without the others."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from speechmani.base import Segment
from speechmani.corpus import Annotation, Recording, is_silence, overlapping, read_samples, runs
from speechmani.measure._framing import RATE
from speechmani.measure._learned import LearnedTracker
from speechmani.measure._recording_tracks import Stretch
from speechmani.measure._tokens import LabelledToken

_VOTING_S, _EXCERPT_S = 20.0, 2.0
_MARGIN_S, _FADE_S = 0.06, 0.01
_INAUDIBLE = 0.03
"""Another voice does no harm if it has less than this share of the speaker's power."""


@dataclass(frozen=True)
class Part:
    recording: Recording
    speaker: str
    tokens: Sequence[LabelledToken] = ()

    @property
    def segments(self) -> list[Segment]:
        return [token.segment for token in self.tokens]

    @cached_property
    def speech(self) -> list[Segment]:
        """When this speaker talks."""
        return _joined(_speech(self.recording.annotation.where(self.is_own)))

    @cached_property
    def others(self) -> list[Segment]:
        """When anyone else does."""
        if not self.recording.turns:
            return []
        rest = self.recording.annotation.where(lambda item: not self.is_own(item))
        return _joined([each for speaker in rest.speakers for each in _speech(rest.of(speaker))])

    def alone(self, stretch: Stretch) -> Stretch:
        """With silence where only others talk, so that no tracker adapts to their voices."""
        if not self.others:
            return stretch
        times = stretch.start_s + np.arange(len(stretch.samples)) / stretch.sample_rate
        gain = np.maximum(_gate(self.speech, times, _MARGIN_S), 1 - _gate(self.others, times))
        return replace(stretch, samples=stretch.samples * gain)

    def hears_others(self, stretch: Stretch) -> bool:
        """Whether other speakers can be heard on this one's channel."""
        annotation = self.recording.annotation
        channels = [annotation.channel_of(speaker) for speaker in annotation.speakers]
        if self.recording.channel is None or channels.count(self.recording.channel) != 1:
            return bool(self.others)
        times = stretch.start_s + np.arange(len(stretch.samples)) / stretch.sample_rate
        own, theirs = (_gate(spans, times) > 0 for spans in (self.speech, self.others))
        if not (own.any() and (theirs & ~own).any()):
            return bool(theirs.any())
        return bool(stretch.samples[theirs & ~own].var() > _INAUDIBLE * stretch.samples[own].var())

    def excerpts(self) -> Iterator[Segment]:
        """Up to two seconds with nobody else, from a token on or, with none, from anywhere."""
        duration_s, reached = self.recording.duration_s, -1.0
        starts = [each.start for each in self.segments]
        for start in starts or np.arange(0, duration_s, _EXCERPT_S).tolist():
            whole = Segment(start, min(start + _EXCERPT_S, duration_s), "")
            end = min([whole.end, *(each.start for each in overlapping(self.others, whole))])
            if reached <= start < end:
                yield replace(whole, end=(reached := end))

    def is_own(self, item: Segment) -> bool:
        return (item.speaker or self.recording.speaker) == self.speaker


def parts_of(tokens: Sequence[LabelledToken]) -> list[Part]:
    own = defaultdict(list)
    for token in tokens:
        own[token.recording.name, token.speaker].append(token)
    return [Part(each[0].recording, speaker, each) for (_, speaker), each in own.items()]


def tracker_for(parts: Sequence[Part]) -> LearnedTracker:
    """A tracker that is adapted to the speaker of these parts, from about 20 s of them."""
    excerpts = [(part.recording, each) for part in parts for each in part.excerpts()]
    total_s = sum(each.duration_s for _, each in excerpts)
    chosen = excerpts[:: 1 + int(total_s / _VOTING_S)]
    sounds = (read_samples(recording, each.start, each.end, RATE) for recording, each in chosen)
    return LearnedTracker.for_speaker(sounds, RATE)


def _speech(own: Annotation) -> list[Segment]:
    """In each of one speaker's turns, the items of the finest level that it has."""
    levels = [own.phones, own.words, own.utterances, own.turns]
    spoken = [[each for each in level if not is_silence(each.label)] for level in levels]
    return [
        item
        for turn in spoken[-1]
        for item in next(filter(None, (overlapping(level, turn) for level in spoken)), ())
    ]


def _joined(items: Sequence[Segment]) -> list[Segment]:
    return [Segment(*span, "") for span in runs(sorted(items, key=lambda each: each.start))]


def _gate(spans: Sequence[Segment], times_s: np.ndarray, margin_s: float = 0.0) -> np.ndarray:
    """1 within `margin_s` of any of the spans, fading to 0 beyond."""
    gain, reach_s = np.zeros(len(times_s), np.float32), margin_s + _FADE_S
    for span in overlapping(spans, Segment(times_s[0] - reach_s, times_s[-1] + reach_s, "")):
        start, end = span.start - reach_s, span.end + reach_s
        rows = slice(*np.searchsorted(times_s, [start, end]))
        depth = np.minimum(times_s[rows] - start, end - times_s[rows]) / _FADE_S
        gain[rows] = np.maximum(gain[rows], depth.clip(0, 1))
    return gain
