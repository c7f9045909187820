"""Stretches of recordings as ranges of rows, and the small batches in which tasks read them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from speechmani.base import PAUSE, UNKNOWN, Rows, Segment
from speechmani.corpus import Recording, in_order, overlapping
from speechmani.features import Frames
from speechmani.phones._intervals import Intervals
from speechmani.phones._speech_activity import non_speech

MARGIN = 6
"""The frames on each side of a passage that its boundaries and segments may look at."""
_BATCH_FRAMES = 8000


@dataclass(frozen=True)
class Passages:
    """Passage i is ``times[i]`` seconds of the recording with the number ``recording[i]``.

    Its frames are the range ``rows[i]``, never empty, within the recording's ``limits[i]``.
    """

    recording: np.ndarray
    times: np.ndarray
    rows: np.ndarray
    limits: np.ndarray

    @classmethod
    def of(
        cls, frames: Frames, recordings: Sequence[Recording], stretches: Iterable[Iterable[Segment]]
    ) -> Self:
        """The passages of each recording's `stretches`."""
        found = [(n, s.start, s.end) for n, each in enumerate(stretches) for s in each]
        table = np.array(found, float).reshape(-1, 3)
        recording, times = table[:, 0].astype(np.intp), table[:, 1:]
        spans = [(span.start, span.stop) for span in map(frames.span, recordings)]
        limits = np.array(spans, np.intp).reshape(-1, 2)[recording]
        rows = limits[:, :1] + np.rint(times / frames.step_s).astype(np.intp)
        rows[:, 0] = np.minimum(rows[:, 0], limits[:, 1] - 1)
        rows[:, 1] = np.clip(rows[:, 1], rows[:, 0] + 1, limits[:, 1])
        return cls(recording, times, rows, limits)

    @classmethod
    def joined(cls, parts: Iterable["Passages"]) -> Self:
        columns = zip(*([getattr(p, f.name) for f in fields(cls)] for p in parts), strict=True)
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.recording)

    def __getitem__(self, index: slice | np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name)[index] for field in fields(self)))

    @property
    def lengths(self) -> np.ndarray:
        return self.rows[:, 1] - self.rows[:, 0]

    def batches(self) -> list[Self]:
        """Consecutive passages, grouped into tasks of a bounded size."""
        task = np.cumsum(self.lengths + 2 * MARGIN) // _BATCH_FRAMES
        return [self[task == number] for number in np.unique(task)]

    def sample(self, most_frames: int, seed: int) -> Self:
        """Passages drawn at random until they hold `most_frames`, in their own order."""
        order = np.random.default_rng(seed).permutation(len(self))
        before = np.cumsum(self.lengths[order]) - self.lengths[order]
        return self[np.sort(order[before < most_frames])]

    def stretches(self, recordings: Sequence[Recording]) -> Iterator[tuple[Recording, Segment]]:
        for number, (start, end) in zip(self.recording, self.times.tolist(), strict=True):
            yield recordings[number], Segment(start, end, UNKNOWN)

    def part(self, rows: slice) -> Self:
        """These frames of each passage. Its `times` stay those of the whole."""
        return replace(self, rows=self.rows[:, :1] + [rows.start, rows.stop])

    def row_numbers(self, margin: int = MARGIN) -> np.ndarray:
        """The passages' rows end to end, each between margins. A recording's end repeats."""
        passage, offset = enumerate_frames(self.lengths + 2 * margin)
        rows = self.rows[passage, 0] - margin + offset
        return np.clip(rows, self.limits[passage, 0], self.limits[passage, 1] - 1)

    def read(self, matrix: Rows, margin: int = MARGIN) -> np.ndarray:
        return matrix[self.row_numbers(margin)]

    @property
    def places(self) -> np.ndarray:
        """The range that each passage itself takes in what `read` gives."""
        stops = np.cumsum(self.lengths + 2 * MARGIN) - MARGIN
        return np.column_stack([stops - self.lengths, stops])


def enumerate_frames(lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For stretches laid end to end, each frame's stretch and its offset within it.

    >>> enumerate_frames(np.array([2, 3]))
    (array([0, 0, 1, 1, 1]), array([0, 1, 0, 1, 2]))
    """
    stretch = np.repeat(np.arange(len(lengths)), lengths)
    return stretch, np.arange(len(stretch)) - (np.cumsum(lengths) - lengths)[stretch]


def gaps(recording: Recording, step_s: float) -> list[Segment]:
    """The time that no segment covers, but for slivers of under half a frame."""
    rest = Intervals.of(recording.segments).rest(0.0, recording.duration_s)
    return [
        Segment(start, end, "") for start, end in rest.edges.tolist() if end - start > step_s / 2
    ]


def unlabelled_tokens(frames: Frames, recordings: Sequence[Recording]) -> Passages:
    unknown = ([s for s in each.segments if s.label == UNKNOWN] for each in recordings)
    return Passages.of(frames, recordings, unknown)


def unlabelled_time(frames: Frames, recordings: Sequence[Recording], longest: int) -> Passages:
    """The speech that is to be segmented and labelled, in passages of at most `longest` frames."""
    return Passages.of(frames, recordings, (_cut_up(frames, each, longest) for each in recordings))


def unlabelled_non_speech(frames: Frames, recording: Recording, label: str) -> list[Segment]:
    """The unlabelled time that has no speech, as predicted segments with this `label`."""
    if recording.tokens_only or not (free := gaps(recording, frames.step_s)):
        return []
    return [
        Segment(max(s.start, gap.start), min(s.end, gap.end), label, s.confidence)
        for s in non_speech(frames, recording)
        for gap in overlapping(free, s)
    ]


def _cut_up(frames: Frames, recording: Recording, longest: int) -> Iterator[Segment]:
    """The gaps, with long ones cut at their quietest frames, where no phone is split."""
    step_s = frames.step_s
    taken = in_order([*recording.segments, *unlabelled_non_speech(frames, recording, PAUSE)])
    found = [] if recording.tokens_only else gaps(replace(recording, segments=tuple(taken)), step_s)
    is_long = any(gap.duration_s > longest * step_s for gap in found)
    loudness = frames.loudness_db(recording) if is_long else np.empty(0)
    for gap in found:
        start = gap.start
        while gap.end - start > longest * step_s:
            earliest = round(start / step_s) + longest // 2
            cut = (earliest + int(loudness[earliest : earliest + longest // 3].argmin())) * step_s
            yield Segment(start, cut, "")
            start = cut
        yield Segment(start, gap.end, "")
