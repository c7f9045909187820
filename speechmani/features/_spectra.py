"""Audio to log-mel spectra, a block at a time, and the linear maps that follow from them."""

import math
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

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


def log_mel(
    samples: Iterable[np.ndarray], count: int, spectra: Spectra, top_hz: float
) -> Iterator[np.ndarray]:
    """Yield `count` rows in blocks: the loudness, then each mel band's power, all in dB.

    Row i is the spectrum of the window around the time (i + ½)·`STEP_S`.
    """
    lead, stride = (spectra.fft_size - HOP) // 2, _BLOCK_FRAMES * HOP
    firsts = range(0, count, _BLOCK_FRAMES)
    cut = windows(samples, lead=lead, size=stride + 2 * lead, stride=stride, count=len(firsts))
    taper, filters = _analysis(spectra, top_hz)
    for first, window in zip(firsts, cut, strict=True):
        padded = np.zeros(min(_BLOCK_FRAMES, count - first) * HOP + 2 * lead, np.float32)
        before = 0 if first else lead
        window = window[: len(padded) - before]
        padded[before : before + len(window)] = window
        stretches = np.lib.stride_tricks.sliding_window_view(padded, spectra.fft_size)[::HOP]
        spectrum = np.fft.rfft(stretches * taper)
        power = (spectrum.real**2 + spectrum.imag**2) @ filters
        yield 10 * np.log10(np.maximum(power, 10 ** (DIGITAL_SILENCE_DB / 10)))


def cepstral_map(bands: int, count: int) -> np.ndarray:
    """The orthonormal cosine transform from log-mel `bands` to the first `count` cepstra."""
    cosines = np.cos(np.pi * np.outer(np.arange(bands) + 0.5, np.arange(count)) / bands)
    return cosines / np.linalg.norm(cosines, axis=0)


@cache
def warping_map(factor: float, spectra: Spectra, top_hz: float) -> np.ndarray:
    """The matrix that moves each peak in a row of log-mel bands to `factor` times its frequency."""
    centres_hz = _band_edges_hz(spectra, top_hz)[1:-1]
    bands = np.eye(spectra.mel_bands)
    return np.array([np.interp(centres_hz / factor, centres_hz, band) for band in bands])


def _band_edges_hz(spectra: Spectra, top_hz: float) -> np.ndarray:
    """Equal steps on Slaney's mel scale: 15 mel at 1 kHz, linear below and logarithmic above."""
    log_step = math.log(6.4) / 27
    lowest, highest = spectra.bottom_hz * 0.015, 15 + math.log(top_hz / 1000) / log_step
    mels = np.linspace(lowest, highest, spectra.mel_bands + 2)
    return np.where(mels < 15, mels / 0.015, 1000 * np.exp(log_step * (mels - 15)))


@cache
def _analysis(spectra: Spectra, top_hz: float) -> tuple[np.ndarray, np.ndarray]:
    """The window, scaled so that loudness is in dB of full scale, and the triangular filters."""
    taper = np.pad(np.hanning(spectra.window + 1)[:-1], (spectra.fft_size - spectra.window) // 2)
    taper *= np.sqrt(2 / (spectra.fft_size * np.sum(taper**2)))
    bins_hz = np.fft.rfftfreq(spectra.fft_size, 1 / SAMPLE_RATE)
    corners = np.lib.stride_tricks.sliding_window_view(_band_edges_hz(spectra, top_hz), 3)
    bands = np.array([np.interp(bins_hz, each, [0, 1, 0]) for each in corners])
    filters = np.vstack([bands.sum(axis=0), bands / bands.sum(axis=1, keepdims=True)]).T
    return taper.astype(np.float32), np.ascontiguousarray(filters, np.float32)
