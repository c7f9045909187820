"""The network that finds the events of stops, and what it sees: the sound every millisecond."""

from enum import IntEnum
from functools import cache

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import uniform_filter1d
from scipy.signal import butter, sosfilt

from speechmani.measure._convolutions import Array, Convolutions, Layer
from speechmani.measure._framing import RATE, frames

MS = RATE // 1000
_WINDOW = 4 * MS
_BAND_EDGES = [0, 2, 3, 4, 6, 8, 11, 14, 18, 24]  # in bins of 250 Hz
_WITHOUT_RUMBLE = butter(3, 75, "highpass", fs=RATE, output="sos")
_LOWEST_HARMONICS = butter(4, 700, fs=RATE, output="sos")
_DEPTH = 10**-7.5
CUES = len(_BAND_EDGES) + 5
WIDTH = 32
_DILATIONS = (1, 2, 4, 8, 16, 32, 3, 12, 1)


class Output(IntEnum):
    """Each has a log odds in every millisecond. Two are moments, and two are states."""

    RELEASE = 0
    VOICE_ONSET = 1
    VOICED = 2
    CLOSED = 3
    """The mouth is shut, or nobody speaks. The sound cannot tell the two apart."""


class StopNetwork(Convolutions):
    layers = {  # noqa: RUF012
        "stem": Layer(CUES, WIDTH, (1, 5)),
        **{f"context_{n}": Layer(WIDTH, WIDTH, (1, 3), d) for n, d in enumerate(_DILATIONS)},
        "outputs": Layer(WIDTH, len(Output)),
    }

    def log_odds(self, cues: Array) -> Array:
        """``(..., Output, milliseconds)``."""
        contexts = (name for name in self.layers if name.startswith("context"))
        hidden = self.rectify(self.refine(self.convolve("stem", cues), *contexts))
        return self.convolve("outputs", hidden)[..., 0, :]


@cache
def trained_stop_network() -> StopNetwork:
    return StopNetwork.shipped("stop_events.npz")


def stop_cues(samples: np.ndarray) -> np.ndarray:
    """``(CUES, 1, milliseconds)``: levels in bands, the slow waveform and how well that repeats.

    None depends on the gain of the recording.
    """
    count = len(samples) // MS
    sound = sosfilt(_WITHOUT_RUMBLE, samples[: count * MS] - samples[0])
    sound /= np.sqrt(uniform_filter1d(sound**2, 20 * MS).max()) + 1e-12
    window = np.hanning(_WINDOW + 2)[1:-1] / 16
    spectra = scipy.fft.rfft((frames(sound, 0, count, _WINDOW, MS) * window).astype(np.float32))
    bands = np.add.reduceat(spectra.real**2 + spectra.imag**2, _BAND_EDGES, axis=1).T
    sharpest = (np.diff(sound, prepend=0) ** 2).reshape(count, MS).mean(axis=1)
    slow = sosfilt(_LOWEST_HARMONICS, sound)[:: MS // 4]
    hum = np.abs(uniform_filter1d(slow**2, 40))[2::4]
    levels = np.log10(np.vstack([bands, sharpest, hum]) + _DEPTH) / 2 + 1.5
    cues = np.vstack([levels, slow[2::4] / np.sqrt(hum + _DEPTH), *_repetition(slow)])
    return cues[:, None].astype(np.float32)


def broad_levels(cues: np.ndarray) -> np.ndarray:
    """``(5, milliseconds)``, in bels: up to 500, 1,000, 2,750 and 8,000 Hz, and then the whole."""
    bands = uniform_filter1d(10 ** (2 * cues[: len(_BAND_EDGES), 0].astype(float)), 6)
    return np.log10(np.vstack([np.add.reduceat(bands, [0, 1, 3, 6]), bands.sum(axis=0)]))


def _repetition(slow: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How well the 10 ms after each moment recur a period later, and those before it earlier."""

    def ahead(wave: np.ndarray) -> np.ndarray:
        windows = sliding_window_view(np.pad(wave, (0, 100)).astype(np.float32), 40)
        units = windows / np.sqrt(np.vecdot(windows, windows) + np.float32(_DEPTH))[:, None]
        later = sliding_window_view(units[10:], 48, axis=0)[: len(wave) : 4]
        return (units[: len(wave) : 4, None] @ later).max(axis=(1, 2))

    return 3 * ahead(slow) - 2, 3 * ahead(slow[::-1])[::-1] - 2
