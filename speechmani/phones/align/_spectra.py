"""Audio to the short-window spectra in which the aligner looks for boundaries."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

SAMPLE_RATE = 16_000
HOP = 160
STEP_S = HOP / SAMPLE_RATE
WINDOW = 320
BANDS = 32
BAND_EDGES_HZ = 700 * (np.geomspace(1 + 60 / 700, 1 + 7600 / 700, BANDS + 2) - 1)
RANGE_DB = 70.0
"""A band that is further than this below the level of the vowels is raised to that floor."""

_FFT_SIZE = 512
_CEPSTRA = 13
_SILENT_DB = -150.0
_SPEECH_RANGE_DB = 20.0


def mel_bands(blocks: Iterable[np.ndarray], hop: int = HOP) -> np.ndarray:
    """The power in each mel band in dB. Row i is centred on sample (i + ½)·`hop`."""
    taper, filters = _analysis()

    def analyse(samples: np.ndarray) -> np.ndarray:
        spectra = np.fft.rfft(sliding_window_view(samples, WINDOW)[::hop] * taper, _FFT_SIZE)
        power = (spectra.real**2 + spectra.imag**2) @ filters
        return (10 * np.log10(power + 10 ** (_SILENT_DB / 10))).astype(np.float16)

    lead = (WINDOW - hop) // 2
    rows, held = [], np.zeros(lead, np.float32)
    for block in blocks:
        held = np.concatenate([held, np.nan_to_num(block)])
        if len(held) >= WINDOW + hop:
            rows.append(analyse(held[:-hop]))
            held = held[len(rows[-1]) * hop :]
    return np.concatenate([*rows, analyse(np.pad(held, (0, max(lead, WINDOW - len(held)))))])


@cache
def _analysis() -> tuple[np.ndarray, np.ndarray]:
    hz = np.fft.rfftfreq(_FFT_SIZE, 1 / SAMPLE_RATE)
    triangles = [np.interp(hz, edges, [0, 1, 0]) for edges in sliding_window_view(BAND_EDGES_HZ, 3)]
    return np.hanning(WINDOW + 2)[1:-1].astype(np.float32), np.array(triangles, np.float32).T


def loudness_db(bands: np.ndarray) -> np.ndarray:
    return 10 * np.log10(np.sum(10 ** (bands.astype(np.float32) / 10), axis=1))


def levelled(bands: np.ndarray) -> np.ndarray:
    """The bands in dB above the level of the vowels, so that the gain does not matter."""
    loudness = np.sort(loudness_db(bands))
    # Weighing by amplitude finds the speech however rare it is, and is not led by one click.
    weights = np.cumsum(10 ** (loudness / 20), dtype=np.float64)
    level = max(
        loudness[np.searchsorted(weights, weights[-1] / 2)], _SILENT_DB + 2 * RANGE_DB / 1.5
    )
    return np.maximum(bands - level, -RANGE_DB).astype(np.float16)


@dataclass(frozen=True, eq=False)
class Voice:
    """A speaker's mean spectrum in speech, and the range of each band from noise to peak."""

    mean: np.ndarray
    floor: np.ndarray
    peak: np.ndarray

    @classmethod
    def of(cls, stretches: Sequence[np.ndarray], most_frames: int = 100_000) -> Self:
        """Measure it on levelled bands."""
        stride = 1 + sum(map(len, stretches)) // most_frames
        bands = np.concatenate([each[::stride] for each in stretches]).astype(np.float32)
        loudness = loudness_db(bands)
        speech = bands[loudness >= min(-_SPEECH_RANGE_DB, loudness.max())]
        return cls(speech.mean(axis=0), np.quantile(bands, 0.05, 0), np.quantile(speech, 0.95, 0))


def cepstra(centred_bands: np.ndarray) -> np.ndarray:
    """Mel cepstral coefficients, and how fast each is changing."""
    cosines = np.cos(np.outer(np.arange(BANDS) + 0.5, np.arange(_CEPSTRA)) * np.pi / BANDS)
    static = centred_bands @ (cosines / np.sqrt(BANDS)).astype(np.float32)
    padded = np.pad(static, ((2, 2), (0, 0)), mode="edge")
    return np.hstack([static, padded[3:-1] - padded[1:-3] + 0.5 * (padded[4:] - padded[:-4])])
