"""Random speakers, and random things for them to say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from speechmani.base import SpeechmaniError
from speechmani.tract._gestures import SILENCE, PhoneTarget
from speechmani.tract._phones import VOICES
from speechmani.tract._source import Source
from speechmani.tract._speech import Utterance, speak
from speechmani.tract._steady import normalised
from speechmani.tract._tract import Tract

_VARIATION = 0.12
_ROOM_NOISE = 10 ** (-62 / 20)
_USUAL_RD = {"man": 0.8, "woman": 1.2, "child": 1.1}


@dataclass(frozen=True)
class Speaker:
    name: str
    voice: str
    length_cm: float
    f0_hz: float
    source: Source
    tempo: float


def draw_speaker(name: str, voice: str, rng: np.random.Generator) -> Speaker:
    length, f0, rd, tempo = np.exp(rng.normal(0, [0.04, 0.12, 0.2, 0.1]).clip(-0.5, 0.5)).tolist()
    source = Source(
        rd=round(_USUAL_RD[voice] * rd, 2),
        jitter=round(rng.uniform(0.003, 0.012), 4),
        shimmer=round(rng.uniform(0.02, 0.05), 3),
        aspiration=round(rng.uniform(0.005, 0.03), 3),
    )
    usual = VOICES[voice]
    return Speaker(
        name, voice, round(usual.length_cm * length, 2), round(usual.f0_hz * f0, 1), source, tempo
    )


def split_inventory(phones: Sequence[PhoneTarget]) -> tuple[list[str], list[str]]:
    """The distinct vowels and consonants."""
    vowels = list(dict.fromkeys(phone.label for phone in phones if phone.vowels))
    if not vowels:
        raise SpeechmaniError("A corpus needs at least one vowel among its phones.")
    return vowels, list(dict.fromkeys(phone.label for phone in phones if phone.consonant))


def babble(
    speaker: Speaker,
    vowels: Sequence[str],
    consonants: Sequence[str],
    *,
    shapes: Mapping[str, Tract],
    sample_rate: int,
    rng: np.random.Generator,
) -> Utterance:
    """Three words of two or three (C)V syllables, between pauses, in a quiet room."""
    phones, durations = [SILENCE], [0.2]
    for _ in range(3):
        for _ in range(rng.integers(2, 4)):
            if consonants and rng.random() < 0.85:
                phones.append(str(rng.choice(consonants)))
                durations.append(0.1)
            # A vowel straight after itself would have a boundary that nobody can hear.
            if others := [vowel for vowel in vowels if vowel != phones[-1]]:
                phones.append(str(rng.choice(others)))
                durations.append(0.17)
        phones.append(SILENCE)
        durations.append(0.18)
    declination = np.linspace(0.1, -0.12, 8)
    clean = speak(
        phones,
        voice=speaker.voice,
        duration_s=np.array(durations) * np.exp(rng.normal(0, 0.2, len(phones))) / speaker.tempo,
        f0_hz=speaker.f0_hz * np.exp(declination + rng.normal(0, 0.06, len(declination))),
        length_cm=speaker.length_cm,
        shapes=shapes,
        variation=_VARIATION,
        sample_rate=sample_rate,
        source=speaker.source,
        seed=int(rng.integers(2**32)),
    )
    noisy = clean.samples + rng.normal(0, _ROOM_NOISE, len(clean.samples))
    return Utterance(normalised(noisy), sample_rate, clean.segments)
