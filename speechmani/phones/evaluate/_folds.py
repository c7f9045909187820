"""Splitting a labelled corpus into what is learned from and what is tested on."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np

from speechmani.base import UNKNOWN, Segment, SpeechmaniError
from speechmani.corpus import Corpus, Recording
from speechmani.features import Frames
from speechmani.phones._intervals import Intervals
from speechmani.phones.train._labels import labelled_tokens

HeldOut = Literal["speakers", "recordings", "stretches of time"]

FOLDS = 4
MARGIN_S = 0.5
LONGEST_TEST_S = 30.0
MOST_TEST_S = 300.0
"""Five minutes hold some 3,000 phones: more would slow each fold and hardly sharpen its score."""


@dataclass(frozen=True)
class Excerpt:
    """The stretch of `source` from `start` to `end` seconds, to the nearest frames."""

    source: Recording
    start: float = 0.0
    end: float = math.inf

    @property
    def rows(self) -> slice:
        stop = None if self.end >= self.source.duration_s else round(self.end / Frames.step_s)
        return slice(round(self.start / Frames.step_s), stop)

    @property
    def offset_s(self) -> float:
        return self.rows.start * Frames.step_s

    @property
    def duration_s(self) -> float:
        stop = self.rows.stop
        return (self.source.duration_s if stop is None else stop * Frames.step_s) - self.offset_s

    @cached_property
    def recording(self) -> Recording:
        """The stretch as a recording of its own, whose time starts at 0."""
        if self.rows == slice(0, None):
            return self.source
        return replace(
            self.source,
            name=f"{self.source.name} from frame {self.rows.start}",
            duration_s=self.duration_s,
            segments=self.cut(self.source.segments),
            tiers=(),
        )

    def cut(self, segments: Sequence[Segment]) -> tuple[Segment, ...]:
        """Those of the source's segments whose middles are in the stretch, in its own time."""
        offset, duration = self.offset_s, self.duration_s
        first, stop = (bisect_left(segments, time, key=_middle) for time in (self.start, self.end))
        return tuple(
            replace(s, start=max(s.start - offset, 0.0), end=min(s.end - offset, duration))
            for s in segments[first:stop]
            if s.start - duration < offset < s.end
        )


@dataclass(frozen=True)
class Fold:
    """No frame of `test` is in `train`, which holds the unlabelled audio too."""

    names: tuple[str, ...]
    train: tuple[Excerpt, ...]
    test: tuple[Excerpt, ...]


def split(corpus: Corpus) -> tuple[HeldOut, tuple[Fold, ...]]:
    """Hold out whole speakers if there are several, else recordings, else stretches of time."""
    recordings = corpus.recordings
    testable = _without_worksheet_labels(recordings)
    if not any(labelled_tokens(testable)) and any(labelled_tokens(recordings)):
        raise SpeechmaniError(
            f"{corpus.root}: every label comes from a worksheet. Its tokens were chosen for being "
            "unlike the rest, so they are no fair test. Label a few whole recordings too, or some "
            "tokens taken at random: those are tested on, and the worksheet is learned from."
        )
    ways: dict[HeldOut, Iterator[Fold]] = {
        "speakers": _by_group(recordings, testable, lambda recording: recording.speaker),
        "recordings": _by_group(recordings, testable, lambda recording: recording.name),
        "stretches of time": _by_time(recordings, testable),
    }
    for held_out, folds in ways.items():
        usable = tuple(fold for fold in folds if fold.test and _phone_count(fold.train) >= 2)
        if len(usable) >= 2:
            return held_out, usable
    raise SpeechmaniError(
        f"{corpus.root}: there are too few labels to hold some out and still learn two phones "
        "from the rest. Label more tokens of each phone."
    )


def _without_worksheet_labels(recordings: Sequence[Recording]) -> Sequence[Recording]:
    """The recordings with only the labels that are a fair sample of their tokens."""

    def hidden(recording: Recording) -> Recording:
        # The user may also have labelled what they heard around each token.
        heard = [Segment(s.start - MARGIN_S, s.end + MARGIN_S, "") for s in recording.offered]
        overlaps = Intervals.merged(heard).overlap_s(recording.segments)
        pairs = zip(recording.segments, overlaps, strict=True)
        segments = tuple(replace(s, label=UNKNOWN) if time else s for s, time in pairs)
        return replace(recording, segments=segments)

    is_complete = all(
        each.tokens_only and all(s.label != UNKNOWN for s in each.segments) for each in recordings
    )
    return [hidden(each) if each.offered and not is_complete else each for each in recordings]


def _phone_count(excerpts: Iterable[Excerpt]) -> int:
    return len({token.label for token in labelled_tokens(each.recording for each in excerpts)})


def _by_group(
    recordings: Sequence[Recording],
    testable: Sequence[Recording],
    group: Callable[[Recording], str],
) -> Iterator[Fold]:
    tokens = Counter(group(each) for each in testable for _ in labelled_tokens([each]))
    shares: list[dict[str, int]] = [{} for _ in range(min(FOLDS, len(tokens)))]
    for name, count in tokens.most_common():
        min(shares, key=lambda share: sum(share.values()))[name] = count
    for share in shares:
        train = tuple(Excerpt(each) for each in recordings if group(each) not in share)
        test = [part for each in testable if group(each) in share for part in _tested(each)]
        yield Fold(tuple(sorted(share)), train, _at_most(test))


def _by_time(recordings: Sequence[Recording], testable: Sequence[Recording]) -> Iterator[Fold]:
    tested = max(testable, key=lambda each: len(list(labelled_tokens([each]))))
    source = next(each for each in recordings if each.name == tested.name)
    others = [Excerpt(each) for each in recordings if each is not source]
    tokens = list(labelled_tokens([tested]))
    firsts = sorted({len(tokens) * fold // FOLDS for fold in range(FOLDS)} - {0})
    cuts = [
        max(0.0, tokens[0].start - MARGIN_S),
        *((tokens[first - 1].end + tokens[first].start) / 2 for first in firsts),
        min(source.duration_s, tokens[-1].end + MARGIN_S),
    ]
    for start, end in pairwise(cuts):
        rest = [Excerpt(source, 0.0, start), Excerpt(source, end)]
        train = (*others, *(part for part in rest if _has_frames(part)))
        name = f"{source.name}, {start:.1f} to {end:.1f} s"
        yield Fold((name,), train, _at_most(_tested(tested, start, end)))


def _tested(source: Recording, start: float = 0.0, end: float = math.inf) -> list[Excerpt]:
    """The labelled parts of a stretch: an hour may hold only a minute that can be scored."""
    spans: list[list[float]] = []
    for segment in source.segments:
        if segment.label == UNKNOWN or not start <= _middle(segment) < end:
            continue
        if not spans or segment.start > spans[-1][1] + MARGIN_S:
            spans.append([segment.start - MARGIN_S, 0.0])
        elif segment.end > spans[-1][0] + LONGEST_TEST_S:
            spans[-1][1] = segment.start
            spans.append([segment.start, 0.0])
        spans[-1][1] = segment.end + MARGIN_S
    parts = (Excerpt(source, max(first, start), min(last, end)) for first, last in spans)
    return [part for part in parts if _has_frames(part) and _phone_count([part])]


def _middle(segment: Segment) -> float:
    return (segment.start + segment.end) / 2


def _has_frames(excerpt: Excerpt) -> bool:
    return excerpt.duration_s > Frames.step_s / 2


def _at_most(test: Sequence[Excerpt]) -> tuple[Excerpt, ...]:
    total_s = sum(part.duration_s for part in test)
    if total_s <= MOST_TEST_S:
        return tuple(test)
    count = math.ceil(len(test) * MOST_TEST_S / total_s)
    return tuple(test[index] for index in np.linspace(0, len(test) - 1, count).astype(int))
