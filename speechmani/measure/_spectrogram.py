"""What the formant network sees: log spectra on an axis that is finer at low frequencies."""

from functools import cache

import numpy as np
import scipy.fft
from numpy.typing import ArrayLike

from speechmani.measure._framing import RATE, frames, running_maximum

BINS = 96
SUB_BINS = 3
"""The network reads this many neighbouring bins as the channels of one position."""
POSITIONS = BINS // SUB_BINS
LOUDNESS_REACH = 10
"""A frame's loudness is given relative to the loudest frame within this many of it."""

_TOP_HZ = 6500.0
_KNEE_HZ = 1200.0
_BIN_WIDTH = np.log1p(_TOP_HZ / _KNEE_HZ) / BINS
_WINDOW = 512
_DEPTH = 1e-7  # a spectrum is cut off 70 dB under its peak


def hertz_to_bins(frequency_hz: ArrayLike) -> np.ndarray:
    """The place on the axis, where bin k runs from k to k + 1."""
    return np.log1p(np.divide(frequency_hz, _KNEE_HZ)) / _BIN_WIDTH


def bins_to_hertz(bins: ArrayLike) -> np.ndarray:
    return _KNEE_HZ * np.expm1(np.multiply(bins, _BIN_WIDTH))


def network_input(samples: np.ndarray, first: int, stop: int) -> np.ndarray:
    """Frames `first` to `stop` as ``(4, positions, frames)``: the spectral shape, and loudness.

    Neither depends on the gain of the recording.
    """
    window = np.hanning(_WINDOW).astype(np.float32)
    spectra = scipy.fft.rfft(frames(samples, first, stop, _WINDOW) * window)
    power = _filter_bank() @ (spectra.real**2 + spectra.imag**2).T
    peak = power.max(axis=0) + np.float32(1e-20)
    shape = np.log10(power / peak + np.float32(_DEPTH))
    shape = (shape - shape[: 3 * BINS // 4].mean(axis=0)) * np.float32(0.8)
    level = np.log10(peak)
    loudness = np.maximum(level - running_maximum(level, LOUDNESS_REACH), -6) / 2

    seen = np.empty((SUB_BINS + 1, POSITIONS, stop - first), np.float32)
    seen[:SUB_BINS] = shape.reshape(POSITIONS, SUB_BINS, -1).transpose(1, 0, 2)
    seen[SUB_BINS] = loudness
    return seen


@cache
def _filter_bank() -> np.ndarray:
    """Triangles no narrower than the transform's bins, with pre-emphasis above 300 Hz."""
    frequency = np.fft.rfftfreq(_WINDOW, 1 / RATE)
    centres = bins_to_hertz(np.arange(BINS) + 0.5)[:, None]
    widths = np.maximum((centres + _KNEE_HZ) * _BIN_WIDTH, frequency[1])
    triangles = np.maximum(1 - np.abs(frequency - centres) / widths, 0)
    emphasis = 1 + (centres / 300) ** 2
    return (emphasis * triangles / triangles.sum(axis=1, keepdims=True)).astype(np.float32)
