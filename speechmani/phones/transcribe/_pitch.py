"""What the network hears of pitch, which an encoder's frames show only faintly."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from scipy import ndimage

from speechmani.base import blocks, map_workers
from speechmani.corpus import Recording, read_samples
from speechmani.features import SAMPLE_RATE, CacheEntry, Frames, frame_count
from speechmani.measure import pitch_track

PITCH_CUES = 4
_TRACK_NAME = "log2 f0, 1"  # Raise the number when the tracker changes.
_BLOCK_FRAMES, _MARGIN_FRAMES = 3000, 200
_TREND_FRAMES = 71
_OCTAVE_BINS = np.arange(5.5, 11, 0.01)


@dataclass(frozen=True, eq=False)
class Pitch:
    """Each recording's track in octaves, kept in the cache, and each speaker's median."""

    tracks: Mapping[str, CacheEntry]
    speakers: Mapping[str, str]
    medians: Mapping[str, float]

    @classmethod
    def of(cls, frames: Frames, recordings: Sequence[Recording]) -> Self:
        track = partial(frames.kept, name=_TRACK_NAME, measure=_octaves)
        tracks = list(map_workers(track, recordings, "Tracking pitch"))
        counts = defaultdict[str, np.ndarray](lambda: np.zeros(len(_OCTAVE_BINS) - 1))
        for recording, found in zip(recordings, tracks, strict=True):
            counts[recording.speaker] += np.histogram(found[:], _OCTAVE_BINS)[0]
        medians = {
            speaker: float(_OCTAVE_BINS[np.searchsorted(each.cumsum(), each.sum() / 2)])
            for speaker, each in counts.items()
        }
        speakers = {each.name: each.speaker for each in recordings}
        return cls(dict(zip(speakers, tracks, strict=True)), speakers, medians)

    def median(self, recording: Recording) -> float:
        """It goes by the recording's name, since its speaker may have been renamed since."""
        return self.medians[self.speakers[recording.name]]

    def cues(self, recording: Recording, rows: np.ndarray) -> np.ndarray:
        """The height in the speaker's range, the height above the trend, the slope, and voicing.

        Each is scaled to a spread of about 1. The `rows` ascend.
        """
        octaves = self.tracks[recording.name][rows[0] : rows[-1] + 1][:, 0]
        is_voiced, times = (octaves > 0).astype(np.float32), np.arange(len(octaves))
        if len(voiced := np.flatnonzero(is_voiced)) == 0:
            return np.tile(np.array([0, 0, 0, -1], np.float32), (len(rows), 1))
        height = np.interp(times, voiced, octaves[voiced] - self.median(recording))
        height = height.clip(-1, 1)
        mean = partial(ndimage.uniform_filter1d, size=_TREND_FRAMES)
        above_trend = (height - mean(height * is_voiced) / (mean(is_voiced) + 1e-3)) * is_voiced
        slope = ndimage.correlate1d(height, np.array([-1, -1, 0, 1, 1]) / 6)
        cues = [4 * height, (8 * above_trend).clip(-3, 3), (40 * slope).clip(-3, 3)]
        return np.array([*cues, 2 * is_voiced - 1], np.float32).T[rows - rows[0]]


def _octaves(recording: Recording) -> np.ndarray:
    """log2 of each frame's pitch, or 0 where there is none."""
    octaves = np.zeros(frame_count(recording.duration_s))
    for rows in blocks(len(octaves), _BLOCK_FRAMES):
        first = max(rows.start - _MARGIN_FRAMES, 0)
        times = first * Frames.step_s, (rows.stop + _MARGIN_FRAMES) * Frames.step_s
        f0_hz = pitch_track(read_samples(recording, *times, SAMPLE_RATE), SAMPLE_RATE).f0_hz
        own = f0_hz[rows.start - first : rows.stop - first]
        octaves[rows][: len(own)] = np.nan_to_num(np.log2(own))
    return octaves
