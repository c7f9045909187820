"""The tokens to be measured, and each speaker's share of a recording."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from speechmani.base import Segment
from speechmani.corpus import Recording, read_samples
from speechmani.measure._framing import RATE
from speechmani.measure._learned import LearnedTracker

_VOTING_S, _VOTING_STRETCH_S = 20.0, 2.0


@dataclass(frozen=True)
class LabelledToken:
    """A `segment` to be measured, and what the table says about it besides."""

    recording: Recording
    segment: Segment
    speaker: str
    word: str = ""
    previous: str = ""
    next: str = ""
    source: str = "given"


@dataclass(frozen=True)
class Part:
    """One speaker's part in one recording."""

    recording: Recording
    speaker: str
    tokens: Sequence[LabelledToken] = ()

    @property
    def segments(self) -> list[Segment]:
        return [token.segment for token in self.tokens]

    def excerpts(self) -> Iterator[tuple[float, float]]:
        """Times of up to two seconds that start at a token, or anywhere if there is none."""
        duration_s, reached = self.recording.duration_s, -1.0
        starts = [each.start for each in self.segments]
        for start in starts or np.arange(0, duration_s, _VOTING_STRETCH_S).tolist():
            if start >= reached:
                yield start, (reached := min(start + _VOTING_STRETCH_S, duration_s))


def parts_of(tokens: Sequence[LabelledToken]) -> list[Part]:
    own = defaultdict(list)
    for token in tokens:
        own[token.recording.name, token.speaker].append(token)
    return [Part(each[0].recording, speaker, each) for (_, speaker), each in own.items()]


def tracker_for(parts: Sequence[Part]) -> LearnedTracker:
    """A tracker that is adapted to the speaker of these parts, from about 20 s of them."""
    spans = [(part.recording, *times) for part in parts for times in part.excerpts()]
    total_s = sum(end - start for _, start, end in spans)
    chosen = spans[:: 1 + int(total_s / _VOTING_S)]
    return LearnedTracker.for_speaker((read_samples(*span, RATE) for span in chosen), RATE)
