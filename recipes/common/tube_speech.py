"""The sound of a random talker, in a random room and through a random microphone."""

from dataclasses import dataclass
from functools import cache

import numba
import numpy as np
import scipy.fft
import soxr

from common.tube_talkers import CONTROL_STEP_S, REFERENCE_LENGTH_CM, Talk, wander
from speechmani.tract import Source

RATE = 16_000
_BAND_EDGES_HZ = {
    (0, 8000): 0.6, (100, 7000): 0.17, (60, 5300): 0.05, (60, 4800): 0.04, (60, 3850): 0.05,
    (300, 3400): 0.09,
}  # fmt: skip


@dataclass(frozen=True)
class Speech:
    """A recording, and the truth about F1 to F4 at the times of its `Talk`."""

    samples: np.ndarray
    frequency_hz: np.ndarray
    bandwidth_hz: np.ndarray
    is_audible: np.ndarray


def record(talk: Talk, rng: np.random.Generator) -> Speech:
    scale = REFERENCE_LENGTH_CM / talk.length_cm
    # Eight poles fill the band of the reference tube. A shorter tube is the same one played faster.
    rate = round(RATE * scale)
    excitation, cycles = _excitation(talk, rate, rng)
    poles, zeros = _side_branches(talk, rng)
    poles = np.concatenate([talk.frequency_hz + 1j * talk.bandwidth_hz, poles], axis=1)
    open_phase_hz = rng.uniform(0, 120) * rng.choice([0, 1, 1])
    voice = filtered(excitation, poles, zeros, open_phase_hz * np.sin(2 * np.pi * cycles))
    voice = soxr.resample(voice.astype(np.float32), rate, RATE, "MQ")
    voice /= voice.std() + 1e-9

    edges = draw_band(rng)
    samples = transmitted(voice + _frication(talk, len(voice), rng), edges, rng)
    frequency = talk.frequency_hz[:, :4] * scale
    is_audible = talk.is_open[:, None] & (frequency < edges[1])
    return Speech(samples, frequency, talk.bandwidth_hz[:, :4] * scale, is_audible)


def draw_band(rng: np.random.Generator) -> tuple[int, int]:
    return list(_BAND_EDGES_HZ)[rng.choice(len(_BAND_EDGES_HZ), p=list(_BAND_EDGES_HZ.values()))]


def _excitation(talk: Talk, rate: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Modal, breathy, creaky or whispered sound at the glottis, and the cycles that have passed."""
    steps = len(talk.voicing)
    usual_hz = np.interp(talk.length_cm, [12, 14.5, 15.5, 17], [255, 215, 180, 118])
    f0 = usual_hz * rng.lognormal(0, 0.2) if rng.random() < 0.8 else 70 * 6.5 ** rng.random()
    contour = f0 * np.exp(
        rng.uniform(0.01, 0.13) * wander(steps, 1, rng.uniform(0.07, 0.3), rng)[:, 0]
    )
    jitter, shimmer = 0.012 * rng.random() ** 2 + 0.002, rng.uniform(0.01, 0.08)
    rd = np.clip(rng.lognormal(0.1 + 0.3 * talk.glottal_leak, 0.4), 0.4, 2.7)
    phonation = rng.choice(["voice", "creak", "whisper"], p=[0.89, 0.07, 0.04])
    if phonation == "creak":
        contour *= rng.uniform(40, 110) / f0
        jitter, shimmer, rd = rng.uniform(0.03, 0.2), rng.uniform(0.1, 0.45), rng.uniform(0.3, 1)

    # Real pulses have ripples in their spectra, and a first harmonic of any strength.
    pulse = lf_pulse(round(rd, 1)) * rng.lognormal(0, rng.uniform(0, 0.2), 400)
    pulse[:2] *= rng.lognormal(np.array([0.1, 0]) + 0.15 * talk.glottal_leak, [0.35, 0.18])
    source = Source(
        pulse=pulse,
        jitter=jitter,
        shimmer=shimmer,
        aspiration=min(0.03 * rd * rng.lognormal(0, 0.9), 0.4),
    )
    wave = source.waveform(
        f0_hz=contour,
        duration_s=steps * CONTROL_STEP_S,
        sample_rate=rate,
        seed=int(rng.integers(2**32)),
    )
    noise = rng.standard_normal(len(wave), np.float32)
    if phonation == "whisper":
        wave = noise
    voicing, aspiration, f0_hz = (
        _stretched(values, len(wave)) for values in (talk.voicing, talk.aspiration, contour)
    )
    return wave / wave.std() * voicing + 0.5 * noise * aspiration, np.cumsum(f0_hz) / rate


@cache
def lf_pulse(rd: float) -> np.ndarray:
    return Source(rd=rd).coefficients(400)


def _side_branches(talk: Talk, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The poles and zeros, as F + jB, of the nose, the trachea and the piriform sinuses.

    A branch that is shut has its zero on its pole, where the two cancel.
    """
    steps = len(talk.nasality)
    nose = rng.uniform([220, 800, 1800], [330, 1200, 2600]) + 1j * rng.uniform(
        [60, 100, 150], [150, 300, 400]
    )
    nose_shift = talk.nasality[:, None] * rng.uniform([0, -120, -350], [130, 350, 350])
    trachea = rng.normal([580, 1400, 2150], [50, 110, 170]) + 1j * rng.uniform(90, 260, 3)
    trachea_shift = rng.normal(0, 55 * rng.random(), 3) * (1 + 0.4 * wander(steps, 3, 0.1, rng))
    others = rng.uniform([2200, 3900], [4200, 5600]) + 1j * rng.uniform([150, 400], [500, 1200])
    others_shift = rng.normal(0, [90, 250]) + 30 * wander(steps, 2, 0.1, rng)
    others_shift = others_shift - 1j * others.imag * [0, rng.uniform(0, 0.85)]
    poles = np.broadcast_to(np.concatenate([nose, trachea, others]), (steps, 8))
    return poles, poles + np.concatenate([nose_shift, trachea_shift, others_shift], axis=1)


def filtered(
    excitation: np.ndarray, poles: np.ndarray, zeros: np.ndarray, b1_swing_hz: np.ndarray
) -> np.ndarray:
    def coefficients(roots: np.ndarray) -> np.ndarray:
        radius = np.exp(-np.pi * roots.imag / RATE)
        return np.stack([2 * radius * np.cos(2 * np.pi * roots.real / RATE), -(radius**2)])

    swing = np.clip(b1_swing_hz, -poles[:, 0].imag.min(), poles[:, 0].imag.min())
    return _cascade(excitation, coefficients(poles), coefficients(zeros), -np.pi * swing / RATE)


@numba.njit(fastmath=True, cache=True)
def _cascade(
    wave: np.ndarray, poles: np.ndarray, zeros: np.ndarray, damping: np.ndarray
) -> np.ndarray:
    """Second-order sections with unit gain at 0 Hz, whose coefficients glide from row to row.

    The highest poles come first, so that they do not amplify the small steps of the lower ones.
    """
    steps, pole_count, zero_count = poles.shape[1], poles.shape[2], zeros.shape[2]
    outputs, inputs = np.zeros((pole_count, 2)), np.zeros((zero_count, 2))
    sound = np.empty(len(wave))
    for i in range(len(wave)):
        place = i * (steps - 1) / len(wave)
        row, blend, value = int(place), place - int(place), wave[i]
        for n in range(zero_count):
            b = zeros[0, row, n] + blend * (zeros[0, row + 1, n] - zeros[0, row, n])
            c = zeros[1, row, n] + blend * (zeros[1, row + 1, n] - zeros[1, row, n])
            passed = (value - b * inputs[n, 0] - c * inputs[n, 1]) * (1 / (1 - b - c))
            inputs[n, 1], inputs[n, 0], value = inputs[n, 0], value, passed
            # Each zero is followed by its own pole, which all but cancels it.
            k = pole_count - zero_count + n
            b = poles[0, row, k] + blend * (poles[0, row + 1, k] - poles[0, row, k])
            c = poles[1, row, k] + blend * (poles[1, row + 1, k] - poles[1, row, k])
            value = (1 - b - c) * value + b * outputs[k, 0] + c * outputs[k, 1]
            outputs[k, 1], outputs[k, 0] = outputs[k, 0], value
        for k in range(pole_count - zero_count - 1, -1, -1):
            b = poles[0, row, k] + blend * (poles[0, row + 1, k] - poles[0, row, k])
            c = poles[1, row, k] + blend * (poles[1, row + 1, k] - poles[1, row, k])
            gain, shrink = 1 - b - c, 1 + damping[i] * (k == 0)
            value = gain * value + b * shrink * outputs[k, 0] + c * shrink**2 * outputs[k, 1]
            outputs[k, 1], outputs[k, 0] = outputs[k, 0], value
        sound[i] = value
    return sound


def _frication(talk: Talk, count: int, rng: np.random.Generator) -> np.ndarray:
    size = _transform_size(count)
    frequency = np.fft.rfftfreq(size, 1 / RATE)
    front_cavity = 1 / np.hypot(1, (frequency - rng.uniform(1500, 7500)) / rng.uniform(300, 2500))
    noise = _noise(front_cavity * ripples(len(frequency), 20, 5, rng), rng)[:count]
    return noise * _stretched(talk.frication, count) * rng.lognormal(-2, 0.8)


def transmitted(
    sound: np.ndarray, band_edges_hz: tuple[int, int], rng: np.random.Generator
) -> np.ndarray:
    size = _transform_size(len(sound) + RATE // 4)
    frequency = np.fft.rfftfreq(size, 1 / RATE)
    gain = ripples(len(frequency), 9, 0.5 + 5.5 * rng.random() ** 2, rng)
    gain *= np.hypot(1, frequency / rng.uniform(300, 2500)) ** rng.normal(0, 0.5)
    spectrum = scipy.fft.rfft(sound.astype(np.float32), size) * gain
    if rng.random() < 0.4:
        spectrum *= scipy.fft.rfft(_room(rng), size)
    sound = scipy.fft.irfft(spectrum)
    colour = np.hypot(1, frequency / 60) ** -rng.uniform(0, 1.2) * ripples(len(gain), 14, 4, rng)
    signal_to_noise_db = rng.uniform(30, 65) if rng.random() < 0.75 else rng.uniform(8, 30)
    sound += _noise(colour, rng) * sound.std() * 10 ** (-signal_to_noise_db / 20)
    if rng.random() < 0.04:
        limit = np.abs(sound).max() * rng.uniform(0.3, 0.9)
        sound = sound.clip(-limit, limit)

    low_hz, high_hz = band_edges_hz
    band = 1 / np.hypot(1, (frequency / high_hz) ** rng.uniform(20, 70))
    band /= np.hypot(1, (low_hz / (frequency + 1)) ** rng.uniform(1, 5))
    sound = scipy.fft.irfft(scipy.fft.rfft(sound) * band)
    sound /= np.abs(sound).max()
    return (sound + rng.normal(0, 10 ** rng.uniform(-6, -3.7), size)).astype(np.float32)


def _room(rng: np.random.Generator) -> np.ndarray:
    """An impulse response: the direct sound, an early reflection and a decaying tail."""
    time = np.arange(RATE // 4) / RATE
    response = rng.standard_normal(len(time)) * 1e-3 ** (time / rng.uniform(0.1, 0.7))
    response[: rng.integers(30, 200)] = 0
    response *= 10 ** (-rng.uniform(2, 25) / 20) / np.linalg.norm(response)
    response[0], response[rng.integers(8, 100)] = 1, rng.uniform(-0.35, 0.35)
    return response.astype(np.float32)


def ripples(count: int, knots: int, spread_db: float, rng: np.random.Generator) -> np.ndarray:
    """A random gain at each of `count` frequencies, which turns more often at the low ones."""
    places = np.linspace(0, 1, knots) ** 1.6 * count
    return np.exp(np.interp(np.arange(count), places, rng.normal(0, spread_db / 8.686, knots)))


def _noise(magnitudes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    white = rng.standard_normal(2 * len(magnitudes), np.float32).view(np.complex64)
    noise = scipy.fft.irfft(white * magnitudes.astype(np.float32))
    return noise / noise.std()


def _stretched(values: np.ndarray, count: int) -> np.ndarray:
    return np.interp(np.linspace(0, len(values) - 1, count), np.arange(len(values)), values)


def _transform_size(count: int) -> int:
    return 2 * scipy.fft.next_fast_len(count // 2 + 1, real=True)
