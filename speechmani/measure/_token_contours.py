"""Tokens' pitch contours and formants as vectors, which the front ends' frames show poorly."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from speechmani.base import Segment, map_workers
from speechmani.corpus import Recording
from speechmani.features import Frames
from speechmani.measure._framing import frame_count
from speechmani.measure._framing import frames as frames_of
from speechmani.measure._learned import LearnedTracker
from speechmani.measure._pitch import likely_pitch_hz
from speechmani.measure._recording_tracks import (
    Columns,
    RecordingTracks,
    Stretch,
    side_by_side,
    stretches,
)

_PITCH_POINTS = np.linspace(0.1, 0.9, 7)
_FORMANT_POINTS = (0.2, 0.5, 0.8)
_LEVEL_WINDOW = 512
_FAINT_DB = 20.0
_MOST_OCTAVES = 1.0


def token_contours(
    frames: Frames, recordings: Sequence[Recording], segments: Sequence[Sequence[Segment]]
) -> list[np.ndarray]:
    """Two matrices with a row for each segment, pitch and formants, in octaves from its speaker's.

    What cannot be measured is 0.
    """
    wanted = [(r, each) for r, each in zip(recordings, segments, strict=True) if each]
    places = [frames.origin(recording) for recording, _ in wanted]
    missing = {
        key: replace(r, duration_s=duration_s, segments=tuple(each))
        for (r, each), (key, _, duration_s) in zip(wanted, places, strict=True)
        if key not in frames.memo
    }
    found = map_workers(_Contours.of, list(missing.values()), "Tracking pitch and formants")
    frames.memo.update(zip(missing, found, strict=True))
    octaves = np.array(
        [
            row
            for (_, tokens), (key, offset_s, _) in zip(wanted, places, strict=True)
            for row in frames.memo[key].at([(s.start + offset_s, s.end + offset_s) for s in tokens])
        ]
    )
    speakers = np.repeat([r.speaker for r, _ in wanted], [len(each) for _, each in wanted])
    return np.hsplit(_by_speaker(octaves, speakers), [len(_PITCH_POINTS)])


@dataclass(frozen=True)
class _Contours:
    """One recording's tracks. Every fit asks for the same tokens again, so those are kept."""

    tracks: RecordingTracks
    known: dict[tuple[float, float], np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(cls, recording: Recording) -> Self:
        parts = ((each, _columns(each)) for each in stretches(recording))
        return cls(RecordingTracks.joined(recording, parts))

    def at(self, spans_s: Sequence[tuple[float, float]]) -> list[np.ndarray]:
        """The pitches and then the formants of each span, in octaves."""
        if new := [Segment(*span, "") for span in spans_s if span not in self.known]:
            formants = np.log2(side_by_side(self.tracks.at(new, _FORMANT_POINTS)))
            for token, own in zip(new, formants, strict=True):
                self.known[token.start, token.end] = np.append(_pitch(self.tracks, token), own)
        return [self.known[span] for span in spans_s]


def _columns(stretch: Stretch) -> Columns:
    formants, sound = stretch.formants(LearnedTracker()), stretch.resampled
    columns = {name: formants[name] for name in ("f1_hz", "f2_hz", "f3_hz")}
    return columns | {"f0_hz": likely_pitch_hz(sound), "level_db": _level_db(sound)}


def _level_db(samples: np.ndarray) -> np.ndarray:
    window = np.hanning(_LEVEL_WINDOW).astype(np.float32)
    power = frames_of(samples**2, 0, frame_count(samples), len(window)) @ window
    return 10 * np.log10(np.where(power > 0, power, np.nan))


def _pitch(tracks: RecordingTracks, token: Segment) -> np.ndarray:
    """Over the part of the token that is voiced and not faint, with gaps bridged."""
    f0_hz, level_db = (tracks.columns[name][tracks.rows(token)] for name in ("f0_hz", "level_db"))
    voiced = np.flatnonzero(~np.isnan(f0_hz) & (level_db > np.fmax.reduce(level_db) - _FAINT_DB))
    if len(voiced) < 2:
        return np.full(len(_PITCH_POINTS), np.nan)
    return np.interp(voiced[0] + _PITCH_POINTS * np.ptp(voiced), voiced, np.log2(f0_hz[voiced]))


def _by_speaker(octaves: np.ndarray, speakers: np.ndarray) -> np.ndarray:
    is_known, values = ~np.isnan(octaves), np.nan_to_num(octaves)
    for own in (speakers == speaker for speaker in np.unique(speakers)):
        values[own] -= values[own].sum(axis=0) / np.maximum(is_known[own].sum(axis=0), 1)
    return (is_known * values.clip(-_MOST_OCTAVES, _MOST_OCTAVES)).astype(np.float32)
