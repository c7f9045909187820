"""Glottal sources, made from their harmonics so that nothing aliases."""

import math
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from speechmani.base import SpeechmaniError
from speechmani.tract._checks import Complexes, Floats, finite, positive, whole, within

LOWEST_F0_HZ = 10.0
LONGEST_S = 120.0
_PULSES = ("lf", "rosenberg", "impulse")
_POINTS_PER_PERIOD = 1 << 16
_PITCH_STEP = 0.02


@dataclass(frozen=True, kw_only=True, eq=False)
class Source:
    """The voice: the pulse that repeats, and how far from steady it is.

    The excitation is the derivative of the glottal flow, Σ |αₙ| sin(nω₀t + arg αₙ). `pulse` is
    ``"lf"`` (Liljencrants–Fant), ``"rosenberg"``, ``"impulse"``, or your own α₁, α₂, …, real or
    complex. `rd` is Fant's shape of the LF pulse: 0.3 is pressed, 1 modal and 2.7 breathy.
    `jitter` and `shimmer` are the relative standard deviations of each cycle's pitch and
    amplitude. `aspiration` is the RMS of breath noise, relative to that of the excitation.

    >>> Source(pulse=[1, 0.5]).coefficients(3).real
    array([1. , 0.5, 0. ])
    >>> rough = Source(rd=1.8, jitter=0.01, shimmer=0.05, aspiration=0.03)
    """

    pulse: Literal["lf", "rosenberg", "impulse"] | ArrayLike = "lf"
    rd: float = 1.0
    jitter: float = 0.0
    shimmer: float = 0.0
    aspiration: float = 0.0

    def __post_init__(self) -> None:
        if not isinstance(self.pulse, str):
            own = finite(self.pulse, "pulse", complex)
            if own.ndim != 1 or not own.size:
                raise SpeechmaniError("pulse must list the coefficients α₁, α₂, … in one row.")
            vars(self)["pulse"] = own
        elif self.pulse not in _PULSES:
            raise SpeechmaniError(
                f"There is no pulse {self.pulse!r}. Choose {', '.join(_PULSES)}, "
                "or give the harmonics' coefficients."
            )
        within(self.rd, "rd", 0.3, 2.7)
        within(self.jitter, "jitter", 0, 0.2)
        within(self.shimmer, "shimmer", 0, 0.5)
        within(self.aspiration, "aspiration", 0)

    def coefficients(self, count: int) -> Complexes:
        """α₁ to α_count."""
        if not isinstance(self.pulse, str):
            alpha = np.asarray(self.pulse)
        elif self.pulse == "impulse":
            alpha = np.full(count, -1j)
        else:
            alpha = _lf(self.rd) if self.pulse == "lf" else _series(_rosenberg())
        return np.pad(alpha[:count], (0, max(count - len(alpha), 0)))

    def waveform(
        self,
        *,
        f0_hz: ArrayLike = 110.0,
        duration_s: float = 0.5,
        sample_rate: int = 16_000,
        seed: int = 0,
    ) -> Floats:
        """The excitation, for one pitch or a contour of several spread evenly over the duration."""
        samples, f0 = sample_count(duration_s, sample_rate), checked_f0(f0_hz, sample_rate)
        rng = np.random.default_rng(seed)
        time = np.linspace(0, 1, samples)
        pitch = np.exp(np.interp(time, np.linspace(0, 1, len(f0)), np.log(f0))) / sample_rate
        if self.jitter:
            pitch = pitch * _per_cycle(pitch, self.jitter, rng)
        cycles = np.cumsum(pitch) - pitch
        alpha = self.coefficients(int(0.5 / pitch.min()))
        wave = _sum_harmonics(alpha, cycles - np.floor(cycles), pitch)
        if self.shimmer:
            wave *= _per_cycle(pitch, self.shimmer, rng)
        if self.aspiration:
            # Breath is loudest while the glottis is open, early in each cycle.
            noise = rng.standard_normal(samples) * (1 + 0.6 * np.cos(2 * np.pi * cycles - 2))
            wave += self.aspiration * np.sqrt(np.mean(wave**2) / np.mean(noise**2)) * noise
        return wave


DEFAULT_SOURCE = Source()


def checked_f0(f0_hz: ArrayLike, sample_rate: int) -> Floats:
    f0 = np.atleast_1d(within(f0_hz, "f0_hz", LOWEST_F0_HZ))
    if f0.ndim > 1 or not f0.size:
        raise SpeechmaniError("f0_hz must be one pitch, or one row of them for a contour.")
    if f0.max() >= sample_rate / 2:
        raise SpeechmaniError(
            f"f0_hz is {f0.max():g}, which is not below the Nyquist frequency, "
            f"{sample_rate / 2:g} Hz. Lower the pitch or raise the sample rate."
        )
    return f0


def sample_count(duration_s: float, sample_rate: int) -> int:
    rate = whole(sample_rate, "sample_rate", 1000, 192_000)
    if positive(duration_s, "duration_s").ndim:
        raise SpeechmaniError("duration_s must be one number.")
    within(duration_s, "duration_s", 1 / rate, LONGEST_S)
    return round(duration_s * rate)


def _sum_harmonics(alpha: Complexes, phase: Floats, pitch: Floats) -> Floats:
    """Im Σ αₙ·exp(2πjnφ), read from finely sampled periods. `pitch` is in cycles per sample.

    Each 2% of pitch has a period that holds only the harmonics below the Nyquist frequency. The
    sound fades from one period to the next, so a glide neither aliases nor clicks.
    """

    @cache
    def period(count: int) -> Floats:
        size = 64 << count.bit_length()
        wave = np.fft.irfft(np.append(0, alpha[:count]) * size / 2j, size)
        return np.append(wave, wave[0])

    def read(step: int, phase: Floats) -> Floats:
        table = period(math.ceil(0.5 / highest * math.exp(_PITCH_STEP * max(step, 0))) - 1)
        place = phase * (len(table) - 1)
        before = place.astype(int)
        return table[before] + (place - before) * (table[before + 1] - table[before])

    highest = pitch.max()
    if pitch.min() == highest:
        return read(0, phase)
    drop = np.log(highest / pitch) / _PITCH_STEP
    steps, wave = drop.astype(np.int16), np.empty(len(phase))
    for step in range(steps.max() + 1):
        rows = np.flatnonzero(steps == step)
        duller, brighter = read(step - 1, phase[rows]), read(step, phase[rows])
        wave[rows] = duller + (drop[rows] - step) * (brighter - duller)
    return wave


def _per_cycle(pitch: Floats, spread: float, rng: np.random.Generator) -> Floats:
    """A random factor for each cycle. It changes smoothly, while the glottis is closed."""
    cycles = np.cumsum(pitch) + 0.1
    draws = np.exp(spread * rng.standard_normal(int(cycles[-1]) + 2))
    index = cycles.astype(int)
    blend = np.sin(np.pi / 2 * np.minimum((cycles - index) / 0.2, 1)) ** 2
    return draws[index] + blend * (draws[index + 1] - draws[index])


def _series(period: Floats) -> Complexes:
    return 2j * np.fft.rfft(period)[1:] / len(period)


def _rosenberg() -> Floats:
    """The derivative of a raised-cosine opening (40% of the cycle) and a cosine closing (16%)."""
    opening, closing = 0.4, 0.16
    t = np.arange(_POINTS_PER_PERIOD) / _POINTS_PER_PERIOD
    rise = closing / opening * np.sin(np.pi * t / opening)
    fall = -np.sin(np.pi * (t - opening) / (2 * closing))
    return np.select([t < opening, t < opening + closing], [rise, fall])


@lru_cache(maxsize=16)
def _lf(rd: float) -> Complexes:
    """The series of the LF pulse, −1 at the main excitation, with Fant's (1995) timing."""
    ra, rk = (4.8 * rd - 1) / 100, (22.4 + 11.8 * rd) / 100
    rg = rk / 4 / (0.11 * rd / (0.5 + 1.2 * rk) - ra)
    peak = 1 / (2 * rg)
    end = peak * (1 + rk)
    rest, omega = 1 - end, np.pi / peak
    decay = 1 / ra
    for _ in range(200):
        decay = (1 - np.exp(-decay * rest)) / ra
    returned = (ra - rest * np.exp(-decay * rest)) / (decay * ra)

    # The growth of the open phase is whatever brings the flow back to zero.
    sin, cos = np.sin(omega * end), np.cos(omega * end)
    growth = np.linspace(100, -10, 20_000)
    opened = (omega * cos - growth * sin - omega * np.exp(-growth * end)) / (
        sin * (growth**2 + omega**2)
    )
    below = np.argmax(opened > returned)
    rate = np.interp(returned, opened[below - 1 : below + 1], growth[below - 1 : below + 1])

    t = np.arange(_POINTS_PER_PERIOD) / _POINTS_PER_PERIOD - end
    opening = -np.exp(rate * np.minimum(t, 0)) * np.sin(omega * (t + end)) / sin
    closing = (np.exp(-decay * rest) - np.exp(-decay * np.maximum(t, 0))) / (decay * ra)
    return _series(np.where(t < 0, opening, closing))
