"""How loud a sound is, and whether it was too loud for the recorder."""

from functools import cache

import numpy as np

INTENSITY_WINDOW_S = 0.064
"""Praat's window for its standard minimum pitch of 100 Hz."""
_THRESHOLD_PA = 2e-5  # Praat takes a sample of 1 for one pascal
_FULL_SCALE = 0.999
_FAINTEST_CEILING = 0.005


def intensity_db(samples: np.ndarray, sample_rate: int, time_s: float) -> float:
    """Praat's intensity at one time, with the mean pressure subtracted. Silence has none.

    >>> round(intensity_db(np.sin(np.arange(16_000)), 16_000, 0.5), 1)
    91.0
    """
    window, centre = _window(sample_rate), int(time_s * sample_rate)
    first = centre - len(window) // 2
    piece = samples[max(first, 0) : first + len(window)].astype(float)
    if not len(piece) or not np.ptp(piece):
        return np.nan
    power = np.average((piece - piece.mean()) ** 2, weights=window[max(-first, 0) :][: len(piece)])
    return float(10 * np.log10(power / _THRESHOLD_PA**2))


@cache
def _window(sample_rate: int) -> np.ndarray:
    return np.kaiser(2 * int(INTENSITY_WINDOW_S / 2 * sample_rate) + 1, 2 * np.pi**2 + 0.5)


def is_clipped(samples: np.ndarray) -> bool:
    """Whether the wave reaches full scale or has flat tops, which turning it down does not mend.

    >>> wave = np.sin(np.arange(1600) / 20)
    >>> is_clipped(0.3 * wave), is_clipped(0.3 * wave.clip(-1, 0.7))
    (False, True)
    """
    is_at_full_scale = np.abs(np.abs(samples) - 1) <= 1 - _FULL_SCALE
    return bool(is_at_full_scale.sum() >= 3) or _has_flat_tops(samples) or _has_flat_tops(-samples)


def _has_flat_tops(samples: np.ndarray) -> bool:
    """A rounded peak spends about as long in its top 2% as in the 8% below. A flat one does not."""
    ceiling = samples.max(initial=0)
    is_top = samples >= 0.98 * ceiling
    if len(samples) < 6 or ceiling < _FAINTEST_CEILING or is_top.all():
        return False
    in_runs = np.convolve(is_top[:-2] & is_top[1:-1] & is_top[2:], np.ones(3)) > 0
    below = samples[~is_top]
    # Coarse samples, as in 8-bit audio, may have no value at all within those 8%.
    near_top = (below >= min(0.9 * ceiling, below.max())).sum()
    return bool(in_runs.sum() >= 6 and in_runs.sum() > 3 * near_top)
