"""The spectral moments by which fricatives are told apart (Forrest and others 1988)."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

MOMENTS = ("cog_hz", "spread_hz", "skewness", "kurtosis")
BAND_HZ = (500.0, 11_025.0)
"""Voicing lies below this band. Its top makes all sample rates from 22,050 Hz comparable."""
WINDOW_S = 0.015


def spectral_moments(samples: np.ndarray, sample_rate: int) -> np.ndarray:
    """The centre of gravity and the spread in Hz, the skewness and the excess kurtosis.

    They are those of the power spectrum, averaged over windows.

    >>> spectral_moments(np.sin(2 * np.pi * 3000 * np.arange(1600) / 16_000), 16_000)[0].round()
    np.float64(3000.0)
    """
    width = min(round(WINDOW_S * sample_rate), len(samples))
    if width < 16 or not samples.any():
        return np.full(4, np.nan)
    centred = samples - samples.mean(dtype=float)
    windows = sliding_window_view(centred, width)[:: width // 2] * np.hanning(width)
    hertz = np.fft.rfftfreq(width, 1 / sample_rate)
    power = (np.abs(np.fft.rfft(windows)) ** 2).mean(axis=0) * (hertz == hertz.clip(*BAND_HZ))
    centre = np.average(hertz, weights=power + 1e-300)
    second, third, fourth = (
        np.average((hertz - centre) ** n, weights=power + 1e-300) for n in (2, 3, 4)
    )
    return np.array([centre, second**0.5, third / second**1.5, fourth / second**2 - 3])
