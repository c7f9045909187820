"""A whole recording's tracks, made a stretch at a time so that memory does not grow with it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from speechmani.base import Segment, blocks
from speechmani.corpus import Recording, is_silence, read_samples
from speechmani.measure._formants import FormantTracker, formant_tracks
from speechmani.measure._framing import HOP, RATE, STEP_S, frame_times_s, frames
from speechmani.measure._learned import LearnedTracker
from speechmani.measure._pitch import pitch_track

EDGE_S = 0.015
"""Half an analysis window. A point nearer to a token's edge is moved in, off its neighbour."""
_STRETCH_FRAMES, _MARGIN_FRAMES = 3000, 200
_VOTING_S, _VOTING_STRETCH_S = 20.0, 2.0
_INTENSITY_WINDOW = 512
_FULL_SCALE_DB = 94.0  # as in Praat, which takes a sample of 1 for one pascal

F0, FREQUENCIES, BANDWIDTHS, UNCERTAINTIES, INTENSITY = (
    0,
    slice(1, 5),
    slice(5, 9),
    slice(9, 13),
    13,
)


@dataclass(frozen=True, eq=False)
class RecordingTracks:
    """A row every 10 ms, with the columns named above. NaN is a value that was not measured."""

    values: np.ndarray

    @classmethod
    def of(cls, recording: Recording, tracker: FormantTracker, *, everywhere: bool) -> Self:
        """Unless `everywhere`, stretches that hold none of the recording's tokens are left out."""
        count = max(round(recording.duration_s / STEP_S), 1)
        values = np.full((count, INTENSITY + 1), np.nan, np.float32)
        edges = np.array([(s.start, s.end) for s in recording.segments]).reshape(-1, 2) / STEP_S
        for rows in blocks(count, _STRETCH_FRAMES):
            if everywhere or ((edges[:, 0] < rows.stop) & (edges[:, 1] > rows.start)).any():
                first = max(rows.start - _MARGIN_FRAMES, 0)
                times = first * STEP_S, (rows.stop + _MARGIN_FRAMES) * STEP_S
                found = _tracked(
                    read_samples(recording, *times, RATE), tracker, recording.sample_rate
                )
                found = found[rows.start - first : rows.stop - first]
                values[rows.start : rows.start + len(found)] = found
        return cls(values)

    @property
    def time_s(self) -> np.ndarray:
        return frame_times_s(0, len(self.values))

    def at(self, token: Segment, shares: Sequence[float]) -> np.ndarray:
        """``(shares, columns)``: the values so far through the token, from its own frames alone."""
        inset = min(EDGE_S, token.duration_s / 2)
        times = token.start + token.duration_s * np.asarray(shares)
        places = times.clip(token.start + inset, token.end - inset) / STEP_S - 0.5
        first = min(round(token.start / STEP_S), len(self.values) - 1)
        last = min(max(round(token.end / STEP_S) - 1, first), len(self.values) - 1)
        rows = (np.floor(places)[:, None] + np.arange(-1, 3)).astype(int).clip(first, last)
        # The two nearest frames are interpolated. The next two count only if those have no value.
        weights = np.maximum(1 - np.abs(rows - places[:, None]), 1e-6)[..., None]
        near = self.values[rows]
        weights = weights * ~np.isnan(near)
        with np.errstate(invalid="ignore"):
            return (weights * np.nan_to_num(near)).sum(axis=1) / weights.sum(axis=1)


def tracker_for(recordings: Sequence[Recording]) -> LearnedTracker:
    """A tracker that has listened to some of one speaker's `recordings`, at their tokens if any."""
    spans = [span for recording in recordings for span in _speech(recording)]
    total_s = sum(end - start for _, start, end in spans)
    chosen = spans[:: 1 + int(total_s / _VOTING_S)]
    return LearnedTracker.for_speaker((read_samples(*span, RATE) for span in chosen), RATE)


def _speech(recording: Recording) -> Iterator[tuple[Recording, float, float]]:
    spoken = [s for s in recording.segments if not is_silence(s.label)]
    starts = [s.start for s in spoken] or np.arange(
        0, recording.duration_s, _VOTING_STRETCH_S
    ).tolist()
    reached = -1.0
    for start in starts:
        if start >= reached:
            yield (
                recording,
                start,
                (reached := min(start + _VOTING_STRETCH_S, recording.duration_s)),
            )


def _tracked(samples: np.ndarray, tracker: FormantTracker, recorded_rate: int) -> np.ndarray:
    formants = formant_tracks(samples, RATE, tracker=tracker).recorded_at(recorded_rate)
    window = np.hanning(_INTENSITY_WINDOW).astype(np.float32)
    power = frames(samples**2, 0, len(formants.time_s), len(window), HOP) @ (window / window.sum())
    return np.column_stack(
        [
            pitch_track(samples, RATE).f0_hz,
            formants.frequency_hz,
            formants.bandwidth_hz,
            formants.uncertainty_hz,
            _FULL_SCALE_DB + 10 * np.log10(np.where(power > 0, power, np.nan)),
        ]
    )
