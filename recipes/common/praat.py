"""Praat as an oracle and a peer for the tube model."""

import numpy as np

from speechmani import SpeechmaniError
from speechmani.tract import Tract

try:
    import parselmouth
    from parselmouth.praat import call
except ImportError:
    raise SystemExit(
        'This recipe needs Praat. Run `pip install ".[peers]"` in your clone of speechmani.'
    ) from None


def vocal_tract(tract: Tract) -> parselmouth.Data:
    count, step_m = tract.area_cm2.size, float(tract.length_cm[0]) / 100
    if np.ptp(tract.length_cm):
        raise SpeechmaniError("Praat takes only sections of one length.")
    grid = 0, count * step_m, count, step_m, step_m / 2, 1, 1, 1, 1, 1
    matrix = call("Create Matrix", "areas", *grid, "0")
    matrix.values[0] = tract.area_cm2 / 10_000
    return call(matrix, "To VocalTract")


def spectrum(tube: parselmouth.Data, count: int, top_hz: float, *, lossy: bool) -> np.ndarray:
    """The magnitudes at `count` frequencies from 0 to `top_hz`, up to a constant."""
    return np.hypot(*call(tube, "To Spectrum", count, top_hz, 0.1 * lossy, lossy, lossy).values)


def tracked_formants(samples: np.ndarray, sample_rate: int, ceiling_hz: float) -> np.ndarray:
    """The medians over time of F1 to F3, by Burg's method with five formants."""
    sound = parselmouth.Sound(samples, sample_rate)
    tracks = sound.to_formant_burg(max_number_of_formants=5, maximum_formant=ceiling_hz)
    return np.array([call(tracks, "Get quantile", n, 0, 0, "hertz", 0.5) for n in (1, 2, 3)])
