"""Creaky voice, after Ishi, Sakakibara, Ishiguro and Hagita (2008).

Creak is a train of separate glottal pulses that resemble each other but do not repeat at any pitch
of modal voice. Period doubling, in which every other pulse is weak, counts as creak too.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import minimum_filter1d, uniform_filter1d
from scipy.signal import butter, find_peaks, sosfilt

from speechmani.measure._framing import HOP, RATE, frame_times_s, running_maximum

_DECIMATION = 4
_RATE = RATE // _DECIMATION
_MS = _RATE // 1000
_BAND = butter(4, (100, 1500), "bandpass", fs=RATE, output="sos")
_PULSE_DB, _FAINTEST_DB = 7.0, 35.0
_LEAST_ALIKE = 0.5
_LONGEST_GAP_MS = 70
_LONGEST_PERIOD_MS = 15
_MOST_PERIODIC = 0.5


def is_creaky(samples: np.ndarray, f0_hz: np.ndarray) -> np.ndarray:
    """For each frame of samples at the analysis rate, given their pitch."""
    return _has_separate_pulses(samples, len(f0_hz)) | _is_period_doubled(f0_hz)


def _is_period_doubled(f0_hz: np.ndarray) -> np.ndarray:
    """The pitch leaps down by an octave, or back up, and is far below the voice's usual one."""
    if not (f0_hz > 0).any():
        return np.zeros(len(f0_hz), bool)
    leaps = np.diff(np.log2(f0_hz), prepend=np.nan)
    stretch = np.cumsum(~(np.abs(leaps) < 0.3))
    doubled = np.append(stretch[leaps < -0.7], stretch[leaps > 0.7] - 1)
    return np.isin(stretch, doubled) & (f0_hz < 0.75 * np.nanmedian(f0_hz))


def _has_separate_pulses(samples: np.ndarray, count: int) -> np.ndarray:
    margin = 40 * _MS
    sound = np.pad(sosfilt(_BAND, samples)[::_DECIMATION], margin)
    pulses = _pulses(sound)
    pulses = pulses[(margin <= pulses) & (pulses < len(sound) - margin)]
    pulses = pulses[_periodicity(sound, pulses) < _MOST_PERIODIC]
    first, second = pulses[:-1], pulses[1:]
    is_pair = (second - first < _LONGEST_GAP_MS * _MS) & (
        _likeness(sound, first, second) > _LEAST_ALIKE
    )
    times = margin + frame_times_s(0, count) * _RATE
    # A frame is creaky if the latest pair that began before it has not yet ended.
    starts, ends = np.append(-1, first[is_pair]), np.append(-1, second[is_pair])
    return times < ends[np.searchsorted(starts - 5 * _MS, times) - 1] + 5 * _MS


def _pulses(sound: np.ndarray) -> np.ndarray:
    """The peaks of the power over 4 ms that stand out from the 10 ms on each side."""
    level_db = 10 * np.log10(np.abs(uniform_filter1d(sound**2, 4 * _MS)) + 1e-20)
    peaks = find_peaks(level_db, distance=8 * _MS)[0]
    dips_db = minimum_filter1d(level_db, 10 * _MS)
    beside_db = np.maximum(*(dips_db.take(peaks + side * 5 * _MS, mode="clip") for side in (-1, 1)))
    step = HOP // _DECIMATION
    loudest_db = running_maximum(level_db[::step], 100)[peaks // step]
    return peaks[level_db[peaks] > np.maximum(beside_db + _PULSE_DB, loudest_db - _FAINTEST_DB)]


def _periodicity(sound: np.ndarray, pulses: np.ndarray) -> np.ndarray:
    """In the 32 ms around each pulse, the least autocorrelation at the multiples of its period."""
    width, longest = 32 * _MS, _LONGEST_PERIOD_MS * _MS
    pieces = sliding_window_view(sound, width)[pulses - width // 2]
    products = np.fft.irfft(np.abs(np.fft.rfft(pieces, 2 * width)) ** 2)[:, : longest + 2]
    lags = np.arange(longest + 2)
    correlation = products / (products[:, :1] + 1e-30)
    period = 2 * _MS + correlation[:, 2 * _MS : longest].argmax(axis=1, keepdims=True)
    unbiased = -minimum_filter1d(-correlation * width / (width - lags), 3, axis=1)
    is_multiple = (lags % period == 0) & (lags <= longest)
    return np.where(is_multiple, unbiased, 1).min(axis=1)


def _likeness(sound: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The best correlation between the 10 ms around two pulses, which noise does not reach."""
    windows = sliding_window_view(sound, 10 * _MS)
    one = windows[first - 5 * _MS][:, None]
    other = windows[second[:, None] - 5 * _MS + np.arange(-2 * _MS, 2 * _MS + 1)]
    energy = np.vecdot(one, one) * np.vecdot(other, other)
    return (np.vecdot(one, other) / np.sqrt(energy + 1e-40)).max(axis=1)
