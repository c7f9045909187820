"""Random talkers, whose resonances are those of simulated tubes, and random things that they say.

No value here comes from a corpus that scores the tracker. That rules out the built-in phones,
which are fitted to Hillenbrand's vowels.
"""

import warnings
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from scipy.ndimage import gaussian_filter1d

from speechmani import SpeechmaniWarning
from speechmani.tract import formants, invert_formants, vowel_shape

POLES = 8
REFERENCE_LENGTH_CM = 17.5
CONTROL_STEP_S = 0.0025

# Round figures for a man's F1 to F4, around which shapes are drawn, and how often each is said.
_VOWELS = {
    "i": (270, 2300, 3050, 3600, 2), "i̞": (330, 2150, 2750, 3550, 3),
    "ɪ": (410, 1900, 2550, 3500, 3), "e": (440, 2050, 2650, 3550, 2),
    "ɛ": (550, 1750, 2500, 3550, 3), "æ": (670, 1700, 2420, 3500, 3),
    "a": (760, 1350, 2450, 3550, 2), "ɑ": (710, 1120, 2500, 3450, 3),
    "ɔ": (590, 880, 2480, 3350, 3), "o": (440, 800, 2400, 3250, 2),
    "u": (310, 780, 2300, 3250, 2), "ʊ": (450, 1070, 2330, 3300, 2),
    "ʉ": (330, 1450, 2230, 3250, 1), "ʌ": (620, 1220, 2500, 3450, 2),
    "ə": (500, 1430, 2480, 3450, 2), "ɨ": (410, 1650, 2500, 3450, 2),
    "y": (290, 1800, 2180, 3250, 1), "ø": (430, 1550, 2280, 3300, 1),
    "ɯ": (340, 1200, 2350, 3350, 0.5), "ɝ": (460, 1320, 1670, 3250, 3),
    "ɛ˞": (480, 1560, 1980, 3300, 1), "ɑ˞": (620, 1180, 1880, 3200, 1),
}  # fmt: skip
_APPROXIMANTS = {
    "ɹ": (370, 1100, 1520, 3100, 3), "ɫ": (430, 900, 2650, 3400, 2),
    "l": (340, 1300, 2750, 3500, 1), "w": (330, 680, 2300, 3200, 2),
    "j": (260, 2200, 3000, 3550, 1),
}  # fmt: skip
_PLACES = {
    "labial": (280, 1050, 2250, 3300, 3), "alveolar": (280, 1650, 2620, 3550, 5),
    "palatal": (280, 1950, 2650, 3400, 1), "front velar": (280, 2050, 2450, 3350, 1),
    "back velar": (290, 1400, 2150, 3300, 1),
}  # fmt: skip
_NEUTRAL_HZ = np.array([480, 1450, 2450, 3450, 4450, 5500, 6500, 7500])


class Manner(Enum):
    VOWEL = auto()
    APPROXIMANT = auto()
    NASAL = auto()
    STOP = auto()
    FRICATIVE = auto()
    ASPIRATE = auto()
    PAUSE = auto()


_BETWEEN_VOWELS = {
    Manner.VOWEL: 0.2, Manner.APPROXIMANT: 0.2, Manner.NASAL: 0.14, Manner.STOP: 0.2,
    Manner.FRICATIVE: 0.14, Manner.ASPIRATE: 0.05, Manner.PAUSE: 0.07,
}  # fmt: skip


@dataclass(frozen=True)
class Shapes:
    """The poles of many tubes of the reference length, as log Hz in ``(tubes, 2, poles)``."""

    poles: np.ndarray

    @classmethod
    def around(
        cls, targets: dict[str, tuple[float, ...]], count: int, rng: np.random.Generator
    ) -> "Shapes":
        table = np.array(list(targets.values()))
        with warnings.catch_warnings(action="ignore", category=SpeechmaniWarning):
            fitted = invert_formants(table[:, :4], length_cm=REFERENCE_LENGTH_CM)
        chosen = rng.choice(len(table), count, p=table[:, 4] / table[:, 4].sum())
        modes = fitted.modes[chosen] + rng.normal(0, 0.17, (count, fitted.modes.shape[1]))
        found = formants(vowel_shape(modes, length_cm=fitted.length_cm[chosen]), count=POLES)
        return cls(np.log(np.stack([found.frequency_hz, found.bandwidth_hz], axis=1)))

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        return self.poles[rng.integers(len(self.poles))]


@dataclass(frozen=True)
class Repertoire:
    vowels: Shapes
    approximants: Shapes
    places: Shapes

    @classmethod
    def draw(cls, count: int, rng: np.random.Generator) -> "Repertoire":
        return cls(
            Shapes.around(_VOWELS, count, rng),
            Shapes.around(_APPROXIMANTS, count // 5, rng),
            Shapes.around(_PLACES, count // 5, rng),
        )


@dataclass(frozen=True)
class Talk:
    """One talker's movements every `CONTROL_STEP_S`, as if the tract had the reference length.

    The four sources are amplitudes, and `nasality` runs from 0 to 1.
    """

    length_cm: float
    glottal_leak: float
    """How far the glottis stays open, about 0 for a typical man and 1 for a typical woman."""
    frequency_hz: np.ndarray
    bandwidth_hz: np.ndarray
    voicing: np.ndarray
    aspiration: np.ndarray
    frication: np.ndarray
    nasality: np.ndarray
    is_open: np.ndarray
    """Whether sound from the glottis passes through the whole tract, and so shows its formants."""
    is_vowel: np.ndarray


def draw_talk(repertoire: Repertoire, duration_s: float, rng: np.random.Generator) -> Talk:
    steps = round(duration_s / CONTROL_STEP_S)
    poles, sources = np.empty((steps, 2, POLES)), np.empty((steps, 4))
    manners = np.empty(steps, object)
    slowness = np.exp(rng.uniform(-0.35, 0.9))
    nasality = rng.choice([0, rng.uniform(0, 0.6)], p=[0.7, 0.3])
    vowel, at, is_vowel_next = repertoire.vowels.draw(rng), 0, rng.random() < 0.5
    while at < steps:
        manner = Manner.VOWEL if is_vowel_next else _draw_manner(rng)
        if manner in (Manner.VOWEL, Manner.ASPIRATE):
            vowel = repertoire.vowels.draw(rng)
        usual_s = 0.1 * slowness if manner in (Manner.VOWEL, Manner.PAUSE) else 0.07 * slowness**0.5
        span = slice(at, at + 4 + round(usual_s * rng.lognormal(0, 0.35) / CONTROL_STEP_S))
        count = len(poles[span])
        poles[span] = _targets(manner, vowel, repertoire, count, rng)
        sources[span] = _sources(manner, count, rng)
        manners[span] = manner
        at, is_vowel_next = span.stop, not is_vowel_next or rng.random() < 0.1

    sluggishness = rng.uniform(0.012, 0.028) / CONTROL_STEP_S
    poles = gaussian_filter1d(poles, sluggishness, axis=0, mode="nearest")
    voicing, aspiration, frication, murmur = gaussian_filter1d(
        sources, rng.uniform(1, 4), axis=0, mode="nearest"
    ).T
    lowered_velum = gaussian_filter1d(sources[:, 3], 2 * sluggishness, mode="nearest")
    length_cm = float(np.exp(rng.uniform(np.log(11.3), np.log(19.8))))
    glottal_leak = max(np.interp(length_cm, [15, 17], [1, 0]) + rng.normal(0, 0.4), -0.3)
    frequency, bandwidth = personalised(poles, glottal_leak, rng)
    # F1 falls at once when the mouth closes for a nasal.
    frequency[:, 0] += murmur * (rng.uniform(230, 320) - frequency[:, 0])
    closed = (Manner.STOP, Manner.FRICATIVE, Manner.PAUSE)
    return Talk(
        length_cm=length_cm,
        glottal_leak=glottal_leak,
        frequency_hz=frequency,
        bandwidth_hz=bandwidth,
        voicing=voicing,
        aspiration=aspiration,
        frication=frication,
        nasality=np.clip(nasality + np.maximum(murmur, 1.3 * lowered_velum), 0, 1),
        is_open=np.array([manner not in closed for manner in manners]),
        is_vowel=manners == Manner.VOWEL,
    )


def _draw_manner(rng: np.random.Generator) -> Manner:
    manners = list(_BETWEEN_VOWELS)
    return manners[rng.choice(len(manners), p=list(_BETWEEN_VOWELS.values()))]


def _targets(
    manner: Manner, vowel: np.ndarray, repertoire: Repertoire, count: int, rng: np.random.Generator
) -> np.ndarray:
    if manner is Manner.VOWEL:
        glide = rng.uniform(0, 1) ** 3 * np.linspace(0, 1, count)[:, None, None]
        return vowel + glide * (repertoire.vowels.draw(rng) - vowel)
    if manner in (Manner.ASPIRATE, Manner.PAUSE):
        return vowel
    shapes = repertoire.approximants if manner is Manner.APPROXIMANT else repertoire.places
    own = shapes.draw(rng)
    return own + rng.uniform(0, 0.3 if manner is Manner.APPROXIMANT else 0.6) * (vowel - own)


def _sources(manner: Manner, count: int, rng: np.random.Generator) -> np.ndarray:
    """The voicing, aspiration, frication and nasal murmur over one phone."""
    sources = np.zeros((count, 4))
    level = rng.lognormal(0, 0.4)
    match manner:
        case Manner.VOWEL:
            sources[:, 0] = level * np.exp(np.linspace(0, rng.normal(-0.2, 0.4), count))
        case Manner.APPROXIMANT:
            sources[:, 0] = 0.6 * level
        case Manner.NASAL:
            sources[:] = 0.5 * level, 0, 0, 1
        case Manner.ASPIRATE:
            sources[:, :2] = rng.choice([0, 0.15]), 0.15 * level
        case Manner.FRICATIVE:
            sources[:, 0], sources[:, 2] = rng.choice([0, 0, 0.08]), level
        case Manner.STOP:
            release = count - rng.integers(2, max(count // 2, 3))
            sources[:release, 0] = rng.choice([0, 0.03])
            sources[release : release + 4, 2] = 1.5 * level
            sources[release:, 1] = 0.12 * level
    return sources


def personalised(
    poles: np.ndarray, glottal_leak: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies and bandwidths, moved as far as real tracts stray from a scaled tube."""
    steps = len(poles)
    neutral = np.log(_NEUTRAL_HZ)
    log_frequency = neutral + (poles[:, 0] - neutral) * rng.uniform(0.85, 1.1)
    log_frequency += rng.normal(0, [0.08, 0.03, 0.03, 0.045, 0.055, 0.045, 0.03, 0.01])
    log_frequency += wander(steps, POLES, 0.05, rng) * [
        0.035,
        0.012,
        0.015,
        0.025,
        0.03,
        0.03,
        0,
        0,
    ]
    frequency = np.sort(np.exp(log_frequency), axis=1)
    # A glottis that never quite shuts is a second opening of the tube, which raises and damps F1.
    frequency[:, 0] = np.hypot(frequency[:, 0], 190 * max(glottal_leak, 0) ** 0.5)
    for n in range(1, POLES):
        frequency[:, n] = np.maximum(frequency[:, n], frequency[:, n - 1] + 130)

    # An opening glottis and soft tissue damp more than the tube's own losses do.
    added = np.array([25, 30, 55, 90, 130, 180, 220, 260]) * rng.lognormal(0, 0.6)
    bandwidth = np.minimum(np.exp(poles[:, 1]), 350) * rng.uniform(0.4, 1) + added
    bandwidth[:, 0] += max(glottal_leak, 0) * rng.uniform(0, 60)
    bandwidth *= np.exp(rng.normal(0, 0.3, POLES) + 0.3 * wander(steps, POLES, 0.06, rng))
    return np.minimum(frequency, 7850), np.clip(bandwidth, 30, 900)


def wander(steps: int, count: int, time_s: float, rng: np.random.Generator) -> np.ndarray:
    """Smooth random curves of about unit variance, ``(steps, count)``, that turn every `time_s`."""
    place = np.arange(steps) * CONTROL_STEP_S / time_s + rng.random()
    knots, index = rng.normal(0, 1.15, (int(place[-1]) + 2, count)), place.astype(int)
    blend = np.sin(np.pi / 2 * (place - index))[:, None] ** 2
    return knots[index] + blend * (knots[index + 1] - knots[index])
