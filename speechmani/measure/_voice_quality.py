"""The tilt and the noisiness of the voice in each frame, as VoiceSauce and Praat define them.

As in VoiceSauce (Shue and others 2011), a harmonic is measured over three pitch periods, and the
cepstral peak over five. Each track is then smoothed over about 20 ms.
"""

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from numpy.polynomial.polynomial import polyval

from speechmani.base import blocks
from speechmani.measure._band import NARROW_HZ
from speechmani.measure._creak import is_creaky
from speechmani.measure._framing import HOP, RATE, running_sum
from speechmani.measure._recording_tracks import Columns, side_by_side

TILTS = ("h1_h2_db", "h1_a1_db", "h1_a2_db", "h1_a3_db", "h1_h2_raw_db")
VOICE_QUALITY = (*TILTS, "cpp_db", "hnr_db", "creak")

_SIZE = 2048
_BLOCK_FRAMES, _BRIDGED_FRAMES = 100, 12
_SEARCH = np.linspace(0.9, 1.1, 21)
_TELEPHONE_BOTTOM_HZ = 300.0
_HNR_WINDOW = round(RATE / 75)  # one period of Praat's standard minimum pitch
_HIGHEST_HNR_DB = 50.0
# Hawks and Miller (1995): a man's bandwidth as a polynomial in the formant's frequency.
_BELOW_500_HZ = (
    165.327516,
    -0.673636734,
    1.80874446e-3,
    -4.52201682e-6,
    7.49514e-9,
    -4.70219241e-12,
)
_ABOVE_500_HZ = (
    15.8146139,
    8.10159009e-2,
    -9.79728215e-5,
    5.28725064e-8,
    -1.07099364e-11,
    7.91528509e-16,
)


def voice_quality(samples: np.ndarray, tracks: Columns, band_top_hz: float) -> Columns:
    """The columns `VOICE_QUALITY`, from samples at the analysis rate and their pitch and formants.

    An unvoiced frame has no tilt and no harmonicity. `creak` is 1 or 0.
    """
    f0_hz, formants_hz = tracks["f0_hz"], side_by_side(tracks)
    columns = {name: np.full(len(f0_hz), np.nan) for name in VOICE_QUALITY}
    around = sliding_window_view(np.pad(samples, (_SIZE // 2 - HOP // 2, _SIZE)), _SIZE)[::HOP]
    voiced = np.flatnonzero(f0_hz > 0)
    for rows in (voiced[block] for block in blocks(len(voiced), _BLOCK_FRAMES)):
        for name, values in _tilts(around[rows], f0_hz[rows], formants_hz[rows]).items():
            columns[name][rows] = values
        columns["hnr_db"][rows] = _harmonicity(around[rows], RATE / f0_hz[rows])
    # The cepstral peak needs a pitch only for its window, so a rough frame borrows a modal one.
    creaky = is_creaky(samples, f0_hz)
    modal = voiced if creaky[voiced].all() else voiced[~creaky[voiced]]
    near = np.flatnonzero(running_sum(f0_hz > 0, _BRIDGED_FRAMES))
    for rows in (near[block] for block in blocks(len(near), _BLOCK_FRAMES)):
        period = RATE / np.interp(rows, modal, f0_hz[modal])
        columns["cpp_db"][rows] = _cepstral_peak(around[rows], period)
    if band_top_hz < NARROW_HZ:
        for name in TILTS:  # A telephone also weakens the first harmonic.
            columns[name][f0_hz < _TELEPHONE_BOTTOM_HZ] = np.nan
    return {name: _smoothed(values) for name, values in columns.items()} | {"creak": 1.0 * creaky}


def _spectra_db(pieces: np.ndarray, widths: np.ndarray, taper: float) -> np.ndarray:
    """Of the middle `widths` samples. A `taper` of 0 is no window, and 0.46 is Hamming's."""
    reach = int(widths.max() / 2) + 1
    middles = pieces[:, _SIZE // 2 - reach : _SIZE // 2 + reach]
    place = ((np.arange(-reach, reach) + 0.5) / widths[:, None]).astype(np.float32)
    window = (np.abs(place) <= 0.5) * (1 - taper + taper * np.cos(2 * np.pi * place))
    spectra = scipy.fft.rfft((middles - pieces.mean(axis=1, keepdims=True)) * window, _SIZE)
    return 10 * np.log10(spectra.real**2 + spectra.imag**2 + np.float32(1e-20))


def _tilts(pieces: np.ndarray, f0_hz: np.ndarray, formants_hz: np.ndarray) -> Columns:
    """H1 less H2, and less the peaks at F1 to F3, with Iseli and Alwan's (2004) correction."""
    spectra_db = _spectra_db(pieces, 3 * RATE / f0_hz, 0)
    bandwidths_hz = _usual_bandwidths_hz(formants_hz, f0_hz)

    def level_db(hertz: np.ndarray, corrected_for: int) -> np.ndarray:
        bins = np.nan_to_num(hertz[:, None] * _SEARCH * _SIZE / RATE).round().astype(int)
        peak_db = np.take_along_axis(spectra_db, bins.clip(0, _SIZE // 2), axis=1).max(axis=1)
        gains_db = _resonance_db(hertz[:, None], formants_hz, bandwidths_hz)
        return peak_db - gains_db[:, :corrected_for].sum(axis=1)

    h1_db = level_db(f0_hz, 2)
    return {
        "h1_h2_db": h1_db - level_db(2 * f0_hz, 2),
        "h1_a1_db": h1_db - level_db(formants_hz[:, 0], 2),
        "h1_a2_db": h1_db - level_db(formants_hz[:, 1], 2),
        "h1_a3_db": h1_db - level_db(formants_hz[:, 2], 3),
        "h1_h2_raw_db": level_db(f0_hz, 0) - level_db(2 * f0_hz, 0),
    }


def _usual_bandwidths_hz(formants_hz: np.ndarray, f0_hz: np.ndarray) -> np.ndarray:
    """Measured bandwidths are too noisy to correct with, so VoiceSauce uses this formula."""
    low, high = (polyval(formants_hz, each) for each in (_BELOW_500_HZ, _ABOVE_500_HZ))
    return np.where(formants_hz < 500, low, high) * (1 + 0.25 * (f0_hz[:, None] - 132) / 88)


def _resonance_db(
    hertz: np.ndarray, formant_hz: np.ndarray, bandwidth_hz: np.ndarray
) -> np.ndarray:
    """The gain of a pair of poles, relative to its gain at 0 Hz.

    >>> _resonance_db(np.array([0, 500]), np.array(500), np.array(50)).round()
    array([ 0., 20.])
    """
    radius = np.exp(-np.pi * bandwidth_hz / RATE)

    def distance_db(apart_hz: np.ndarray) -> np.ndarray:
        return 10 * np.log10(1 + radius**2 - 2 * radius * np.cos(2 * np.pi * apart_hz / RATE))

    return (
        2 * distance_db(formant_hz)
        - distance_db(formant_hz + hertz)
        - distance_db(formant_hz - hertz)
    )


def _cepstral_peak(pieces: np.ndarray, period: np.ndarray) -> np.ndarray:
    """How far the cepstrum's highest peak rises above its trend (Hillenbrand and others 1994)."""
    lags = np.arange(min(RATE // 1000, int(0.8 * period.min())), int(2.5 * period.max()))
    cepstra = scipy.fft.irfft(_spectra_db(pieces, 5 * period, 0.46))[:, lags]
    level_db = 10 * np.log10(cepstra**2 + np.float32(1e-20))
    is_fitted = lags < 2.5 * period[:, None]
    mean_lag, mean_db = (
        np.mean(np.broadcast_to(each, level_db.shape), axis=1, where=is_fitted)
        for each in (lags, level_db)
    )
    offsets = (lags - mean_lag[:, None]) * is_fitted
    slope = np.vecdot(offsets, level_db) / np.vecdot(offsets, offsets)
    is_voice = is_fitted & (lags >= np.minimum(RATE / 500, 0.8 * period)[:, None])
    peak = np.where(is_voice, level_db, -np.inf).argmax(axis=1)
    return level_db[np.arange(len(peak)), peak] - mean_db - slope * (lags[peak] - mean_lag)


def _harmonicity(pieces: np.ndarray, period: np.ndarray) -> np.ndarray:
    """From the cross-correlation of a cycle with the next (Boersma 1993)."""
    lags = np.round(period[:, None]).astype(int) + np.arange(-6, 7)
    windows = sliding_window_view(pieces - pieces.mean(axis=1, keepdims=True), _HNR_WINDOW, axis=1)
    rows, first = np.arange(len(pieces))[:, None], (_SIZE - _HNR_WINDOW - lags[:, 6:7]) // 2
    cycle, later = windows[rows, first], windows[rows, first + lags]
    correlation = np.vecdot(cycle, later) / np.sqrt(
        np.vecdot(cycle, cycle).astype(float) * np.vecdot(later, later) + 1e-40
    )
    best = 1 + correlation[:, 1:-1].argmax(axis=1, keepdims=True)
    before, at, after = (correlation[rows, best + step][:, 0] for step in (-1, 0, 1))
    curvature = np.maximum(2 * at - before - after, np.abs(after - before) + 1e-12)
    peak = (at + (after - before) ** 2 / (8 * curvature)).clip(
        0.1, 1 - 10 ** (-_HIGHEST_HNR_DB / 10)
    )
    return 10 * np.log10(peak / (1 - peak))


def _smoothed(values: np.ndarray) -> np.ndarray:
    is_known, kernel = ~np.isnan(values), [1, 2, 1]
    total, weight = (
        np.convolve(np.pad(v, 1), kernel)[2:-2] for v in (np.nan_to_num(values), is_known)
    )
    return np.where(is_known, total / np.maximum(weight, 1), np.nan)
