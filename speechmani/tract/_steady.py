"""The sound of a tract that holds still: its harmonics and its waveform."""

import math

import numpy as np
from numpy.typing import ArrayLike

from speechmani.tract._checks import Complexes, Floats, positive, whole
from speechmani.tract._physics import DEFAULT_PHYSICS, Physics
from speechmani.tract._source import DEFAULT_SOURCE, Source, checked_f0, sample_count
from speechmani.tract._tract import Tract
from speechmani.tract._transfer import transfer_function

_PEAK = 0.9
_RINGING_S = 0.25
_BLOCK = 256
_FADE_S = 0.015


def harmonics(
    tract: Tract,
    *,
    f0_hz: float = 110.0,
    count: int = 50,
    source: Source = DEFAULT_SOURCE,
    physics: Physics = DEFAULT_PHYSICS,
) -> Complexes:
    """The coefficients βₙ = αₙ·H(nω₀) of a steady sound, shape ``(..., count)``, from n = 1.

    The sound is Σ |βₙ| sin(nω₀t + arg βₙ), which `synthesize` gives as a waveform.

    >>> tube = Tract(length_cm=[17.5], area_cm2=[3.0])
    >>> beta = harmonics(tube, f0_hz=100, count=10, source=Source(pulse="impulse"))
    >>> int(abs(beta).argmax()) + 1  # the fifth harmonic lies on F1
    5
    """
    count = whole(count, "count", 1, 20_000)
    frequency = float(positive(f0_hz, "f0_hz")) * np.arange(1, count + 1)
    return source.coefficients(count) * transfer_function(tract, frequency, physics=physics)


def synthesize(
    tract: Tract,
    *,
    f0_hz: ArrayLike = 110.0,
    duration_s: float = 0.5,
    sample_rate: int = 16_000,
    source: Source = DEFAULT_SOURCE,
    physics: Physics = DEFAULT_PHYSICS,
    seed: int = 0,
) -> Floats:
    """The voiced sound of a fixed tract, shape ``(..., samples)``, each with a peak of 0.9.

    `f0_hz` is one pitch, or a contour of several spread evenly over the duration. A steady voice
    gives exactly the sum of the `harmonics` below the Nyquist frequency; any other is filtered by
    the transfer function. Neither aliases. For a moving shape or for frication, see `simulate`.

    >>> a = Tract(length_cm=[9, 8], area_cm2=[1, 7])
    >>> synthesize(a, f0_hz=[130, 100], duration_s=0.25).shape
    (4000,)
    """
    samples = sample_count(duration_s, sample_rate)
    f0 = checked_f0(f0_hz, sample_rate)
    if np.ptp(f0) or source.jitter or source.shimmer or source.aspiration:
        wave = source.waveform(f0_hz=f0, duration_s=duration_s, sample_rate=sample_rate, seed=seed)
        size = 1 << math.ceil(math.log2(samples + _RINGING_S * sample_rate))
        gain = transfer_function(tract, np.fft.rfftfreq(size, 1 / sample_rate), physics=physics)
        return normalised(np.fft.irfft(np.fft.rfft(wave, size) * gain)[..., :samples])

    count = math.ceil(sample_rate / 2 / f0[0]) - 1
    beta = harmonics(tract, f0_hz=f0[0], count=count, source=source, physics=physics)
    # The blocks of samples differ only in each harmonic's phase at their start.
    turns = 2j * np.pi * f0[0] / sample_rate * np.arange(1, count + 1)
    block = np.exp(np.outer(turns, np.arange(_BLOCK)))
    parts = [(beta * np.exp(turns * start) @ block).imag for start in range(0, samples, _BLOCK)]
    return normalised(np.concatenate(parts, axis=-1)[..., :samples])


def faded(sounds: Floats, sample_rate: int) -> Floats:
    """Each sound rising from silence and falling back to it, so that neither end clicks."""
    count = sounds.shape[-1]
    to_end = np.minimum(np.arange(count), np.arange(count)[::-1])
    return sounds * np.sin(np.pi / 2 * np.minimum(to_end / (_FADE_S * sample_rate), 1)) ** 2


def normalised(sounds: Floats) -> Floats:
    """Scale each sound to the same peak. Silence stays silent."""
    peak = np.abs(sounds).max(axis=-1, keepdims=True)
    return sounds * (_PEAK / np.where(peak > 0, peak, 1))
