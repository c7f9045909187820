"""Pitch by autocorrelation (Boersma 1993), in a range that the voice itself sets.

A first path through each frame's candidate periods finds where the voice usually lies. A second
path then pays for straying far from there, which removes most errors of an octave. Two things
repeat without being a voice, and get no pitch: a formant that rings, as in whisper, and mains hum.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy.fft
import soxr
from numpy.typing import ArrayLike

from speechmani.base import blocks
from speechmani.measure._framing import (
    HOP,
    RATE,
    STEP_S,
    at_analysis_rate,
    frame_count,
    frame_times_s,
    frames,
    running_maximum,
    running_sum,
)
from speechmani.measure._tracks import PitchTrack

LOWEST_HZ, HIGHEST_HZ = 50.0, 1600.0

_DECIMATION = 2
_RATE = RATE // _DECIMATION
_WINDOW = 400
_SIZE = 576
_OVERSAMPLING = 2
_CANDIDATES = 6

_VOICING = 0.42
_SILENCE = 0.025
_LOUDNESS_REACH = 150
_OCTAVE_BONUS = 0.02
_JUMP_COST = 0.45
_VOICING_COST = 0.16
_RANGE_REACH = 150
_FREE_OCTAVES = 0.6
_STRAYING_COST = 0.35
_SQUEAL_HZ, _SQUEAL_PERIODICITY = 800.0, 0.85

_LASTING_S, _LASTING_SHARE = 0.009, 0.7
_LOWEST_F1_HZ = 230.0
_MAINS_HZ = np.array([50.0, 60.0, 100.0, 120.0])
_FEWEST_QUIET_FRAMES, _MOST_QUIET_FRAMES = 20, 100


def pitch_track(samples: ArrayLike, sample_rate: float) -> PitchTrack:
    """The pitch of one channel of speech every 10 ms, anywhere from 50 to 1,600 Hz.

    >>> from speechmani.tract import phone_tract, synthesize
    >>> track = pitch_track(synthesize(phone_tract("a"), f0_hz=220), 16_000)
    >>> round(float(track.f0_hz[25]))
    220
    """
    return _tracked(at_analysis_rate(samples, sample_rate), _LASTING_SHARE)


def likely_pitch_hz(samples: np.ndarray) -> np.ndarray:
    """With a guess in rough and creaky frames too, which tells tones apart better than a gap."""
    return _tracked(at_analysis_rate(samples, RATE), -1.0).f0_hz


def _tracked(sound: np.ndarray, lasting_share: float) -> PitchTrack:
    count = frame_count(sound)
    if not count:
        return PitchTrack(*np.empty((3, 0)))
    sound = soxr.resample(sound, RATE, _RATE, "MQ")
    candidates = _Candidates.of(sound, count)
    octaves, merit = np.log2(candidates.f0_hz), candidates.merit()
    merit[candidates.level < 2 * _hum_level(sound, candidates.level), 0] += 1
    rows = np.arange(count)

    path = _best_path(octaves, merit)
    # Loud, clearly periodic frames say most about the voice's range.
    weight = (path > 0) * candidates.level * candidates.periodicity[rows, path] ** 4
    usual = running_sum(weight * octaves[rows, path], _RANGE_REACH) / (
        running_sum(weight, _RANGE_REACH) + 1e-30
    )
    straying = np.maximum(np.abs(octaves[:, 1:] - usual[:, None]) - _FREE_OCTAVES, 0)
    merit[:, 1:] -= _STRAYING_COST * np.minimum(straying, 1)
    path = _without_ringing(_best_path(octaves, merit), candidates, lasting_share)

    f0_hz = np.where(path > 0, candidates.f0_hz[rows, path], np.nan)
    periodicity = np.where(
        path > 0, candidates.periodicity[rows, path], candidates.periodicity.max(axis=1)
    )
    return PitchTrack(frame_times_s(0, count), f0_hz, periodicity)


@dataclass(frozen=True)
class _Candidates:
    """Each frame's possible pitches, as ``(frames, candidates)``. The first stands for unvoiced."""

    f0_hz: np.ndarray
    periodicity: np.ndarray
    lasting: np.ndarray
    """The correlation after as many periods as last `_LASTING_S`."""
    level: np.ndarray
    """Each frame's root mean square."""

    @classmethod
    def of(cls, sound: np.ndarray, count: int) -> "_Candidates":
        f0_hz, periodicity = np.ones((count, 1 + _CANDIDATES)), np.zeros((count, 1 + _CANDIDATES))
        lasting, level = np.zeros_like(f0_hz), np.empty(count)
        for block in blocks(count, 500):
            pieces = _pieces(sound, block.start, block.stop)
            level[block] = pieces[:, 3 * _WINDOW // 8 : 5 * _WINDOW // 8].std(axis=1)
            correlation = _autocorrelation(pieces) / _window_correlation()
            f0_hz[block, 1:], periodicity[block, 1:] = _peaks(correlation)
            periods = np.ceil(_LASTING_S * f0_hz[block, 1:])
            lags = np.round(periods * _OVERSAMPLING * _RATE / f0_hz[block, 1:]).astype(int)
            lasting[block, 1:] = np.take_along_axis(correlation, lags, axis=1)
        return cls(f0_hz, periodicity, lasting, level)

    def merit(self) -> np.ndarray:
        merit = self.periodicity + _OCTAVE_BONUS * np.log2(self.f0_hz / 150)
        relative = self.level / (running_maximum(self.level, _LOUDNESS_REACH) + 1e-30)
        merit[:, 0] = _VOICING + np.maximum(2 - relative / _SILENCE, 0)
        return merit


def _pieces(sound: np.ndarray, first: int, stop: int) -> np.ndarray:
    pieces = frames(sound, first, stop, _WINDOW, HOP // _DECIMATION)
    return pieces - pieces.mean(axis=1, keepdims=True)


def _without_ringing(path: np.ndarray, candidates: _Candidates, lasting_share: float) -> np.ndarray:
    """Unvoice each stretch whose correlation dies away within a few of its supposed periods.

    Noise, or pulses too far apart to have a pitch, make F1 ring. A voice goes on repeating.
    """
    chosen = np.arange(len(path)), path
    stretch = np.cumsum(np.abs(np.diff(np.log2(candidates.f0_hz[chosen]), prepend=0)) > 0.3)
    f0_hz, periodicity, lasting = (
        np.bincount(stretch, values[chosen]) / np.maximum(np.bincount(stretch), 1)
        for values in (candidates.f0_hz, candidates.periodicity, candidates.lasting)
    )
    rings = (f0_hz > _LOWEST_F1_HZ) & (lasting < lasting_share * periodicity)
    return np.where(rings[stretch], 0, path)


def _hum_level(sound: np.ndarray, level: np.ndarray) -> float:
    """The level of the quietest frames if they hum at the mains frequency, and otherwise 0."""
    quiet = np.argsort(level)[: max(len(level) // 10, _FEWEST_QUIET_FRAMES)]
    quiet = quiet[:: 1 + len(quiet) // _MOST_QUIET_FRAMES]
    pieces = np.concatenate([_pieces(sound, frame, frame + 1) for frame in quiet])
    correlation = _autocorrelation(pieces).mean(axis=0, keepdims=True) / _window_correlation()
    f0_hz, height = (each[0] for each in _peaks(correlation))
    best = (height + _OCTAVE_BONUS * np.log2(f0_hz)).argmax()
    is_steady = height[best] > _VOICING / 2 and level[quiet].max() < 3 * level[quiet].min()
    if not is_steady or np.abs(f0_hz[best] / _MAINS_HZ - 1).min() > 0.01:
        return 0.0
    # A synthetic vowel may be held at just 100 or 120 Hz. Hum is faint, or long and deep.
    floor = float(np.median(level[quiet]))
    power = (np.abs(scipy.fft.rfft(pieces * np.hanning(_WINDOW))) ** 2).sum(axis=0)
    is_deep = power[: int(200 * _WINDOW / _RATE)].sum() > 0.6 * power.sum()
    is_long = (level < 2 * floor).sum() * STEP_S > 0.8
    is_faint = floor < 0.1 * level.max()
    return floor if f0_hz[best] < 70 or is_faint or (is_deep and is_long) else 0.0


def _autocorrelation(pieces: np.ndarray) -> np.ndarray:
    """Of each windowed piece, 1 at lag 0, at `_OVERSAMPLING` lags a sample."""
    spectra = scipy.fft.rfft(pieces * np.hanning(_WINDOW).astype(np.float32), _SIZE)
    power = spectra.real**2 + spectra.imag**2
    lags = int(1.02 * _OVERSAMPLING * _RATE / LOWEST_HZ)  # hum may lie just under 50 Hz
    correlation = scipy.fft.irfft(power, _OVERSAMPLING * _SIZE)[:, :lags]
    return correlation / (correlation[:, :1] + np.float32(1e-30))


@cache
def _window_correlation() -> np.ndarray:
    return _autocorrelation(np.ones((1, _WINDOW), np.float32))


def _peaks(correlation: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The frequencies and heights of the best peaks, each refined by a parabola."""
    shortest = int(_OVERSAMPLING * _RATE / HIGHEST_HZ)
    lags = np.arange(shortest, correlation.shape[1] - 1)
    middle = correlation[:, shortest:-1]
    is_peak = (middle > correlation[:, shortest - 1 : -2]) & (
        middle >= correlation[:, shortest + 1 :]
    )
    # Above the range of speech, a weaker peak is a formant or a fricative's.
    is_peak &= (middle > _SQUEAL_PERIODICITY) | (lags >= _OVERSAMPLING * _RATE / _SQUEAL_HZ)
    # Every multiple of a period is a peak too, so the shorter ones must come first.
    rank = is_peak * (np.minimum(middle, 1) + (1 - 0.05 * np.log2(lags)).astype(np.float32))
    best = np.argpartition(-rank, _CANDIDATES, axis=1)[:, :_CANDIDATES]
    is_real = np.take_along_axis(is_peak, best, axis=1)
    before, at, after = (
        np.take_along_axis(correlation, lags[best] + k, axis=1) for k in (-1, 0, 1)
    )
    shift = is_real * (after - before) / np.maximum(2 * (2 * at - before - after), 1e-12)
    height = is_real * np.maximum(at + shift * (after - before) / 4, 0)
    # A height over 1 comes from a change of loudness, and is no sign of a better period.
    height = np.minimum(height, 1 / np.maximum(height, 1))
    return _OVERSAMPLING * _RATE / (lags[best] + shift), height


def _best_path(octaves: np.ndarray, merit: np.ndarray) -> np.ndarray:
    """The candidate in each frame that makes the most merit, less the costs of changing."""
    count, states = merit.shape
    came_from = np.zeros((count, states), np.uint8)
    totals = np.empty_like(merit)
    totals[0] = merit[0]
    for block in blocks(count - 1, 2000):
        following = slice(block.start + 1, block.stop + 1)
        gain = -_JUMP_COST * np.abs(octaves[following, :, None] - octaves[block, None, :])
        gain[:, 0, :] = gain[:, :, 0] = -_VOICING_COST
        gain[:, 0, 0] = 0
        gain += merit[following, :, None]
        for step, previous, total in zip(gain, totals[block], totals[following], strict=True):
            step += previous
            step.max(axis=1, out=total)
        came_from[following] = gain.argmax(axis=2)
    path = np.empty(count, int)
    path[-1] = totals[-1].argmax()
    for frame in range(count - 1, 0, -1):
        path[frame - 1] = came_from[frame, path[frame]]
    return path
