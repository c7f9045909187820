"""The one mel spectrogram: with the settings of our front ends, or of Whisper."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal

import librosa
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from speechmani.features._settings import Spectra

SAMPLE_RATE = 16_000
HOP = 160
STEP_S = HOP / SAMPLE_RATE
DIGITAL_SILENCE_DB = -150.0

_BLOCK_FRAMES = 1000


def frame_count(duration_s: float) -> int:
    """How many frames cover a recording. The last may reach past its end."""
    return max(1, math.ceil(round(duration_s / STEP_S, 6)))


def windows(
    samples: Iterable[np.ndarray], *, lead: int, size: int, stride: int, count: int
) -> Iterator[np.ndarray]:
    """Cut a stream into `count` windows, the first of which starts `lead` samples before it.

    A window holds only samples that exist, so those at the stream's ends are shorter.

    >>> stream = [np.arange(3), np.arange(3, 7)]
    >>> [w.tolist() for w in windows(stream, lead=1, size=5, stride=3, count=3)]
    [[0.0, 1.0, 2.0, 3.0], [2.0, 3.0, 4.0, 5.0, 6.0], [5.0, 6.0]]
    """
    stream = iter(samples)
    held, held_from = np.empty(0, np.float32), 0
    for start in range(-lead, count * stride - lead, stride):
        while held_from + len(held) < start + size and (more := next(stream, None)) is not None:
            held = np.concatenate([held, more])
        held, held_from = held[max(start, 0) - held_from :], max(start, 0)
        yield held[: start + size - held_from]
    for _ in stream:  # A reader reports a file that is cut short only on reaching its end.
        pass


def mel_filters(
    fft_size: int,
    bands: int,
    bottom_hz: float,
    top_hz: float,
    *,
    norm: Literal["slaney"] | None = None,
) -> np.ndarray:
    """Triangular filters of height 1, with a row for each bin and a column for each band.

    They are evenly spaced on Slaney's mel scale. Slaney's `norm` gives them equal areas instead.
    """
    filters = librosa.filters.mel(
        sr=SAMPLE_RATE, n_fft=fft_size, n_mels=bands, fmin=bottom_hz, fmax=top_hz, norm=norm
    )
    return np.ascontiguousarray(filters.T)


@dataclass(frozen=True, eq=False)
class MelSpectrogram:
    """A `taper`, which is padded with zeros to the size of the transform, and mel `filters`.

    >>> spectrogram = MelSpectrogram(np.hanning(320), mel_filters(512, 32, 60, 7600))
    >>> [block.shape for block in spectrogram.decibels([np.ones(800)], count=5)]
    [(5, 32)]
    """

    taper: np.ndarray
    filters: np.ndarray

    def power(self, samples: np.ndarray, hop: int = HOP) -> np.ndarray:
        """Each band's power. Row i is of the window that starts at the sample i·`hop`."""
        frames = sliding_window_view(samples, len(self.taper))[::hop] * self.taper.astype("f")
        spectra = fft.rfft(frames, 2 * (len(self.filters) - 1))
        return (spectra.real**2 + spectra.imag**2) @ self.filters

    def decibels(
        self, samples: Iterable[np.ndarray], count: int, hop: int = HOP
    ) -> Iterator[np.ndarray]:
        """Yield `count` rows of a stream, in blocks. Row i is centred on sample (i + ½)·`hop`."""
        lead, stride = (len(self.taper) - hop) // 2, _BLOCK_FRAMES * hop
        firsts, overhang = range(0, count, _BLOCK_FRAMES), len(self.taper) - hop
        cut = windows(samples, lead=lead, size=stride + overhang, stride=stride, count=len(firsts))
        for first, window in zip(firsts, cut, strict=True):
            padded = np.zeros(min(_BLOCK_FRAMES, count - first) * hop + overhang, np.float32)
            before = max(0, lead - first * hop)
            window = window[: len(padded) - before]
            padded[before : before + len(window)] = window
            power = self.power(padded, hop)
            yield 10 * np.log10(np.maximum(power, 10 ** (DIGITAL_SILENCE_DB / 10)))


def log_mel(
    samples: Iterable[np.ndarray], count: int, spectra: Spectra, top_hz: float, hop: int = HOP
) -> Iterator[np.ndarray]:
    """Yield the front ends' `count` rows in blocks: the loudness, then each band, all in dB."""
    return _front_end_spectrogram(spectra, top_hz).decibels(samples, count, hop)


def cepstral_map(bands: int, count: int) -> np.ndarray:
    """The orthonormal cosine transform from log-mel `bands` to the first `count` cepstra."""
    return fft.dct(np.eye(bands), norm="ortho")[:, :count]


@cache
def warping_map(factor: float, spectra: Spectra, top_hz: float) -> np.ndarray:
    """The matrix that moves each peak in a row of log-mel bands to `factor` times its frequency."""
    centres_hz = band_edges_hz(spectra, top_hz)[1:-1]
    bands = np.eye(spectra.mel_bands)
    return np.array([np.interp(centres_hz / factor, centres_hz, band) for band in bands])


def band_edges_hz(spectra: Spectra, top_hz: float) -> np.ndarray:
    """Band i rises from edge i, peaks at the next, and ends at the one after."""
    return librosa.mel_frequencies(spectra.mel_bands + 2, fmin=spectra.bottom_hz, fmax=top_hz)


@cache
def _front_end_spectrogram(spectra: Spectra, top_hz: float) -> MelSpectrogram:
    """The window is scaled so that the first column, the loudness, is in dB of full scale."""
    taper = np.hanning(spectra.window + 1)[:-1]
    taper *= np.sqrt(2 / (spectra.fft_size * np.sum(taper**2)))
    bands = mel_filters(spectra.fft_size, spectra.mel_bands, spectra.bottom_hz, top_hz)
    return MelSpectrogram(taper, np.column_stack([bands.sum(axis=1), bands / bands.sum(axis=0)]))
