"""From phone symbols to a moving tract, and from that to sound with exact boundaries."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from speechmani.base import Segment, SpeechmaniError
from speechmani.tract._checks import Floats, within
from speechmani.tract._gestures import SILENCE, Phone, articulate, fade
from speechmani.tract._phones import (
    CONSONANTS,
    VOWELS,
    X_SAMPA,
    checked_voice,
    phone_tract,
    unknown_phone,
)
from speechmani.tract._physics import DEFAULT_PHYSICS, Physics
from speechmani.tract._simulate import simulate
from speechmani.tract._source import DEFAULT_SOURCE, Source, sample_count
from speechmani.tract._steady import normalised
from speechmani.tract._tract import Tract

SHORTEST_PHONE_S = 0.02
_VOWEL_S, _CONSONANT_S = 0.25, 0.12
_NASAL_VOICING = 0.3


@dataclass(frozen=True)
class Utterance:
    """A sound with a peak of 0.9, and the `segments` that cover it, one for each phone.

    >>> speak("m a", duration_s=[0.1, 0.2]).segments[1]
    Segment(start=0.1, end=0.3, label='a', confidence=None, runner_up=None)
    """

    samples: Floats
    sample_rate: int
    segments: tuple[Segment, ...]


def speak(
    phones: str | Sequence[str],
    *,
    voice: str = "man",
    duration_s: ArrayLike | None = None,
    f0_hz: ArrayLike | None = None,
    length_cm: float | None = None,
    shapes: Mapping[str, Tract] | None = None,
    variation: float = 0.0,
    sample_rate: int = 16_000,
    source: Source = DEFAULT_SOURCE,
    physics: Physics = DEFAULT_PHYSICS,
    seed: int = 0,
) -> Utterance:
    """Say a sequence of phones with `simulate`, moving smoothly from each to the next.

    `phones` are the symbols of `phone_tract`, ``sil`` for a pause, and the names of your own vowel
    `shapes`. Vowels written together are one diphthong. `duration_s` is one for all the phones or
    one for each; `f0_hz` is one pitch, or a contour over the whole. `length_cm` stretches the
    `voice`'s tract, and your own shapes, to that length. `variation` is the standard deviation of
    a smooth random change in each vowel's log area.

    >>> [segment.label for segment in speak("sil naɪs sil", voice="child").segments]
    ['sil', 'n', 'aɪ', 's', 'sil']
    """
    usual = checked_voice(voice)
    within(variation, "variation", 0, 1)
    sequence = parse_phones(phones, voice, shapes or {}, length_cm)
    edges = _boundaries(sequence, duration_s, sample_rate)
    rng = np.random.default_rng(seed)

    excitation = source.waveform(
        f0_hz=usual.f0_hz if f0_hz is None else f0_hz,
        duration_s=edges[-1],
        sample_rate=sample_rate,
        seed=int(rng.integers(2**32)),
    )
    time = np.arange(len(excitation)) / sample_rate
    voicing = fade([_voicing(phone) for phone in sequence], edges, time)
    frication = np.zeros(len(time))
    for consonant in CONSONANTS.values():
        levels = [consonant.noise * (phone.consonant is consonant) for phone in sequence]
        if any(levels):
            noise = _turbulence(len(time), consonant.noise_corner_hz / sample_rate, rng)
            frication += fade(levels, edges, time) * noise
    # The noise keeps its level per hertz, relative to the voice, at any sample rate.
    frication *= np.std(excitation) * np.sqrt(sample_rate / 16_000)
    neutral = phone_tract("ə", voice=voice).scaled_to(length_cm or usual.length_cm)
    times, tracts = articulate(sequence, edges, neutral, variation, rng)
    # Both sources go in already differentiated, so the flow that comes out is the sound.
    air = simulate(
        tracts,
        voicing * excitation,
        sample_rate=sample_rate,
        times_s=times,
        frication_pa=frication,
        physics=physics,
    )
    segments = map(Segment, edges[:-1].tolist(), edges[1:].tolist(), (p.label for p in sequence))
    return Utterance(normalised(air.radiated_cm3_s), int(sample_rate), tuple(segments))


def parse_phones(
    phones: str | Sequence[str],
    voice: str,
    shapes: Mapping[str, Tract],
    length_cm: float | None = None,
) -> list[Phone]:
    usual_cm = checked_voice(voice).length_cm
    stretch = 1 if length_cm is None else within(length_cm, "length_cm", 5, 50) / usual_cm

    @cache
    def built_in(symbol: str) -> Tract:
        tract = phone_tract(symbol, voice=voice)
        return tract.scaled_to(stretch * tract.total_length_cm)

    for name, shape in shapes.items():
        if not isinstance(shape, Tract) or shape.shape or shape.nose:
            raise SpeechmaniError(f"The shape {name!r} must be a single Tract with no nose.")
    symbols = "|".join(map(re.escape, [*VOWELS, *X_SAMPA])) + "|."
    sequence = []
    for word in (phones if isinstance(phones, str) else " ".join(phones)).split():
        if word in shapes:
            own = shapes[word] if length_cm is None else shapes[word].scaled_to(length_cm)
            sequence.append(Phone(word, (own,)))
        elif word == SILENCE:
            sequence.append(Phone(word))
        else:
            ipa = "".join(X_SAMPA.get(symbol, symbol) for symbol in re.findall(symbols, word))
            for run in re.findall(f"[{''.join(VOWELS)}]+|.", ipa):
                if run[0] in VOWELS:
                    sequence.append(Phone(run, tuple(map(built_in, run))))
                elif run in CONSONANTS:
                    sequence.append(Phone(run, consonant=CONSONANTS[run]))
                else:
                    raise unknown_phone(run, tuple(shapes))
    if not sequence:
        raise SpeechmaniError('There are no phones to say. Give some, such as "m a".')
    return sequence


def _boundaries(sequence: list[Phone], duration_s: ArrayLike | None, sample_rate: int) -> Floats:
    """The times from the first phone's start to the last one's end, each on a sample."""
    if duration_s is None:
        duration_s = [_VOWEL_S if phone.vowels else _CONSONANT_S for phone in sequence]
    durations = within(duration_s, "duration_s", SHORTEST_PHONE_S)
    if durations.ndim > 1 or durations.size not in (1, len(sequence)):
        raise SpeechmaniError(
            f"There are {durations.size} durations for the {len(sequence)} phones "
            f"{' '.join(phone.label for phone in sequence)}. Give one for all, or one for each."
        )
    edges = np.cumsum([0, *np.broadcast_to(durations, len(sequence))])
    sample_count(edges[-1], sample_rate)
    return np.round(edges * sample_rate) / sample_rate


def _voicing(phone: Phone) -> float:
    if phone.consonant:
        return 0 if phone.consonant.noise else _NASAL_VOICING
    return 1 if phone.vowels else 0


def _turbulence(samples: int, corner: float, rng: np.random.Generator) -> Floats:
    """The derivative of a jet's noise, which is flat up to `corner` cycles per sample."""
    size = 1 << samples.bit_length()
    ratio = np.fft.rfftfreq(size) / corner
    return np.fft.irfft(np.fft.rfft(rng.standard_normal(size)) * ratio / (1 + ratio**2))[:samples]
