"""The highest frequency that a recording really holds, whatever rate it is stored at."""

from typing import NamedTuple

import numpy as np
import scipy.fft

from speechmani.base import blocks

NARROW_HZ = 4500.0
"""A band that ends below this, as a telephone's does, cannot show F4."""
FRICATIVE_HZ = 7000.0
"""A band that ends below this loses the peak of [s], which then seems lower than [ʃ]."""

_BIN_HZ = 50


class _Cliff(NamedTuple):
    fall_db: int
    within_hz: int
    above_hz: int


# Speech never falls off so quickly and stays down, though the slope above F3 comes close.
_CLIFFS = (_Cliff(20, 250, 2000), _Cliff(25, 1300, 3600))


def band_top_hz(samples: np.ndarray, sample_rate: float) -> float:
    """Where a filter has cut the sound's long-term spectrum off, or else half the sample rate.

    >>> import soxr
    >>> noise = np.random.default_rng(0).normal(size=8000)
    >>> band_top_hz(noise, 16_000), round(band_top_hz(soxr.resample(noise, 1, 2), 16_000), -3)
    (8000.0, 4000.0)
    """
    width = round(sample_rate / _BIN_HZ)
    window, power = np.blackman(width).astype(np.float32), np.full(width // 2 + 1, 1e-30)
    pieces = samples[: len(samples) // width * width].reshape(-1, width)
    for block in blocks(len(pieces), 2000):
        # Weak sounds are raised by up to 20 dB, because fricatives show the edge best.
        levels = pieces[block].std(axis=1, keepdims=True)
        spectra = scipy.fft.rfft(pieces[block] * window / (levels + 0.1 * levels.max() + 1e-12))
        power += (spectra.real**2 + spectra.imag**2).sum(axis=0)
    # Taking the strongest level at or above each frequency fills in the valleys between formants.
    level_db = 10 * np.log10(np.maximum.accumulate(power[::-1])[::-1])
    edges_hz = [sample_rate / 2]
    for cliff in _CLIFFS:
        first, reach = cliff.above_hz // _BIN_HZ, cliff.within_hz // _BIN_HZ
        falls_db = level_db[first:-reach] - level_db[first + reach :]
        if (is_cliff := falls_db >= cliff.fall_db).any():
            start = int(is_cliff.argmax())
            start += int(falls_db[start : start + reach].argmax())
            third_down = level_db[first + start] - falls_db[start] / 3
            edges_hz.append((level_db >= third_down).sum() * sample_rate / width)
    return float(min(edges_hz))
