"""A whole recording's tracks, made a stretch at a time so that memory does not grow with it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import soxr
from numpy.typing import ArrayLike

from speechmani.base import Segment, blocks
from speechmani.corpus import Recording, read_samples
from speechmani.measure._band import band_top_hz
from speechmani.measure._formants import FormantTracker
from speechmani.measure._framing import RATE, STEP_S, at_analysis_rate, frame_times_s

Columns = dict[str, np.ndarray]
"""Arrays of one shape, each under the name of its column. NaN is a value that was not measured."""

EDGE_S = 0.015
"""Half an analysis window. A point nearer to a token's edge is moved in, off its neighbour."""
_STRETCH_FRAMES, _MARGIN_FRAMES = 3000, 200


@dataclass(frozen=True, eq=False)
class Stretch:
    """Half a minute of a recording: the frames `rows`, and `samples` that reach beyond them."""

    rows: slice
    start_s: float
    samples: np.ndarray
    sample_rate: int

    @cached_property
    def resampled(self) -> np.ndarray:
        """The samples at the analysis rate."""
        rate = self.sample_rate
        return self.samples if rate == RATE else soxr.resample(self.samples, rate, RATE)

    @cached_property
    def band_top_hz(self) -> float:
        return band_top_hz(self.samples, self.sample_rate)

    def between(self, start_s: float, end_s: float) -> np.ndarray:
        first, stop = (round((time - self.start_s) * self.sample_rate) for time in (start_s, end_s))
        return self.samples[max(first, 0) : max(stop, 0)]

    def resampled_between(self, start_s: float, end_s: float) -> np.ndarray:
        """Nothing, unless the start lies in this stretch's samples."""
        first, stop = (round((time - self.start_s) * RATE) for time in (start_s, end_s))
        return self.resampled[first : stop if first >= 0 else 0]

    def formants(self, tracker: FormantTracker) -> Columns:
        """In every frame of the samples."""
        sound = at_analysis_rate(self.resampled, RATE)
        formants, columns = tracker.track(sound).recorded_at(2 * self.band_top_hz), {}
        for n in range(4):
            columns[f"f{n + 1}_hz"] = formants.frequency_hz[:, n]
            columns[f"b{n + 1}_hz"] = formants.bandwidth_hz[:, n]
            columns[f"f{n + 1}_uncertainty_hz"] = formants.uncertainty_hz[:, n]
        return columns


def stretches(recording: Recording, around: Sequence[Segment] | None = None) -> Iterator[Stretch]:
    """All of the recording's stretches, or only those that the segments `around` lie in."""
    edges = np.reshape([(each.start, each.end) for each in around or ()], (-1, 2)) / STEP_S
    for rows in blocks(_frame_count(recording), _STRETCH_FRAMES):
        if around is None or ((edges[:, 0] <= rows.stop) & (edges[:, 1] >= rows.start)).any():
            start_s = max(rows.start - _MARGIN_FRAMES, 0) * STEP_S
            end_s, rate = (rows.stop + _MARGIN_FRAMES) * STEP_S, recording.sample_rate
            yield Stretch(rows, start_s, read_samples(recording, start_s, end_s, rate), rate)


def _frame_count(recording: Recording) -> int:
    return max(round(recording.duration_s / STEP_S), 1)


@dataclass(frozen=True, eq=False)
class RecordingTracks:
    """`columns` with a value every 10 ms."""

    columns: Mapping[str, np.ndarray]

    @classmethod
    def joined(cls, recording: Recording, parts: Iterable[tuple[Stretch, Columns]]) -> Self:
        """Put the tracks of stretches end to end, without their margins."""
        columns: Columns = {}
        for stretch, part in parts:
            margin = stretch.rows.start - round(stretch.start_s / STEP_S)
            for name, values in part.items():
                if name not in columns:
                    columns[name] = np.full(_frame_count(recording), np.nan, np.float32)
                own = values[margin:][: stretch.rows.stop - stretch.rows.start]
                columns[name][stretch.rows][: len(own)] = own
        return cls(columns)

    @property
    def time_s(self) -> np.ndarray:
        return frame_times_s(0, len(self.columns["f0_hz"]))

    def rows(self, token: Segment) -> slice:
        """The token's own frames, of which there is at least one."""
        count = len(self.columns["f0_hz"])
        first = min(round(token.start / STEP_S), count - 1)
        return slice(first, min(max(round(token.end / STEP_S), first + 1), count))

    def at(self, tokens: Sequence[Segment], shares: ArrayLike) -> Columns:
        """``(tokens, shares)``: the values so far through each token, from its own frames alone."""
        places = frame_places(tokens, shares)[..., None]
        own = np.reshape([(rows.start, rows.stop - 1) for rows in map(self.rows, tokens)], (-1, 2))
        rows = (np.floor(places) + np.arange(-1, 3)).clip(*own.T[..., None, None]).astype(int)
        # The two nearest frames are interpolated. The next two count only if those have no value.
        nearness = np.maximum(1 - np.abs(rows - places), 1e-6)

        def interpolated(near: np.ndarray) -> np.ndarray:
            weights = nearness * ~np.isnan(near)
            with np.errstate(invalid="ignore"):
                return (weights * np.nan_to_num(near)).sum(axis=-1) / weights.sum(axis=-1)

        return {
            name: interpolated(values[rows]).astype(np.float32)
            for name, values in self.columns.items()
        }


def frame_places(tokens: Sequence[Segment], shares: ArrayLike) -> np.ndarray:
    """``(tokens, shares)``: the times so far through each token, counted in frames."""
    start, end = np.reshape([(each.start, each.end) for each in tokens], (-1, 2)).T[..., None]
    inset = np.minimum(EDGE_S, (end - start) / 2)
    times = (start + (end - start) * np.asarray(shares)).clip(start + inset, end - inset)
    return times / STEP_S - 0.5


def side_by_side(columns: Mapping[str, np.ndarray], pattern: str = "f{}_hz") -> np.ndarray:
    """The columns of the first three formants, along a new last axis."""
    return np.stack([columns[pattern.format(n)] for n in (1, 2, 3)], axis=-1)
