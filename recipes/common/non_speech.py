"""Sound that is not speech, drawn at random: noise, hum, knocks and music."""

from collections.abc import Callable

import numpy as np
from scipy import fft, signal

RATE = 16_000
Random = np.random.Generator
_SCALES = ((0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10), (0, 3, 5, 7, 10))


def noise(count: int, random: Random) -> np.ndarray:
    """From white to brown, as of a fan or of rain, and sometimes in gusts."""
    hz = fft.rfftfreq(count, 1 / RATE)
    colour_db = np.interp(np.sqrt(hz), np.linspace(0, 90, 8), random.normal(0, 6, 8))
    gains = 10 ** (random.random() * colour_db / 20) / (1 + hz / 50) ** random.uniform(0, 1)
    steady = fft.irfft(fft.rfft(random.standard_normal(count)) * gains, count)
    gusts_db = random.normal(0, random.choice([0, 0, 2, 6]), 2 + count // RATE * 2)
    return steady * 10 ** (np.interp(*_spread(count, len(gusts_db)), gusts_db) / 20)


def hum(count: int, random: Random) -> np.ndarray:
    """The mains, a motor or a test tone, with some hiss."""
    base_hz = random.choice([50, 60, 100, 120, random.uniform(30, 1500)])
    partials = np.arange(1, 1 + random.choice([1, 3, 8, 40]))
    levels = random.random(len(partials)) / partials ** random.uniform(0, 2)
    tone = _partials(base_hz * np.arange(count) / RATE, base_hz, partials, levels)
    return tone / tone.std() + 10 ** random.uniform(-4, -1) * random.standard_normal(count)


def knocks(count: int, random: Random) -> np.ndarray:
    """Steps, doors and handling of the microphone."""
    sound = 1e-3 * random.standard_normal(count)
    for start in random.integers(count, size=1 + count * random.integers(1, 5) // RATE):
        _add(sound, start, _drum(random) * random.uniform(0.1, 1))
    return sound


def music(count: int, random: Random) -> np.ndarray:
    """One to four plucked, struck or blown instruments in one key, sometimes with drums."""
    sound, beat = np.zeros(count), round(RATE * random.uniform(0.1, 0.35))
    scale, key_hz = _SCALES[random.integers(len(_SCALES))], random.uniform(55, 110)
    for _ in range(random.integers(1, 5)):
        play, octave, longest = _instrument(random), random.integers(4), random.choice([1, 2, 6])
        start = 0
        while start < count:
            length = beat * random.integers(1, longest + 1)
            hz = key_hz * 2 ** (octave + random.integers(2) + random.choice(scale) / 12)
            _add(sound, start, play(hz, length) * (random.random() > 0.1))
            start += length
    if random.random() < 0.5:
        drums = [_drum(random) * random.uniform(0.3, 2) for _ in range(3)]
        for start in range(0, count, beat):
            _add(sound, start, drums[random.integers(len(drums))])
    return sound + 1e-4 * random.standard_normal(count)


KINDS: dict[str, Callable[[int, Random], np.ndarray]] = {
    each.__name__: each for each in (noise, hum, knocks, music)
}


def _instrument(random: Random) -> Callable[[float, int], np.ndarray]:
    partials = np.arange(1, 1 + random.choice([1, 3, 6, 12, 24])) ** random.choice([1, 1, 1.01])
    levels = random.uniform(0.2, 1, len(partials)) / partials ** random.uniform(0.3, 2)
    attack_s, decay = random.choice([0.003, 0.02, 0.08]), random.choice([0, 0, 3, 10])
    vibrato = random.choice([0, 0, 0.008])

    def play(hz: float, count: int) -> np.ndarray:
        time_s = np.arange(count) / RATE
        cycles = hz * (time_s + vibrato * np.sin(2 * np.pi * 5.5 * time_s) / (2 * np.pi * 5.5))
        envelope = np.minimum(np.minimum(time_s / attack_s, time_s[::-1] / 0.01), 1)
        return _partials(cycles, hz, partials, levels) * envelope * np.exp(-decay * time_s)

    return play


def _partials(
    cycles: np.ndarray, hz: float, partials: np.ndarray, levels: np.ndarray
) -> np.ndarray:
    audible = levels * (partials * hz < RATE / 2)
    return np.sin(2 * np.pi * np.outer(cycles, partials), dtype=np.float32) @ audible


def _drum(random: Random) -> np.ndarray:
    time_s = np.arange(RATE // 4) / RATE
    low_hz = np.exp(random.uniform(np.log(40), np.log(3000)))
    band = signal.butter(2, [low_hz, min(low_hz * random.uniform(1.3, 8), 7900)], "band", fs=RATE)
    burst = signal.lfilter(*band, random.standard_normal(len(time_s)))
    return burst / burst.std() * np.exp(-time_s / random.uniform(0.005, 0.07))


def _add(sound: np.ndarray, start: int, part: np.ndarray) -> None:
    sound[start : start + len(part)] += part[: len(sound) - start]


def _spread(count: int, knots: int) -> tuple[np.ndarray, np.ndarray]:
    return np.arange(count), np.linspace(0, count, knots)
