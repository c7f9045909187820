"""From phone symbols to a moving tract, and from that to sound with exact boundaries."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from speechmani.base import Segment, SpeechmaniError
from speechmani.tract._checks import Floats, within
from speechmani.tract._consonants import CONSONANTS
from speechmani.tract._excitation import excite, fricatives_noise
from speechmani.tract._gestures import SILENCE, PhoneTarget, articulate
from speechmani.tract._phones import (
    VOWELS,
    checked_voice,
    in_ipa,
    phone_tract,
    unknown_phone,
)
from speechmani.tract._physics import DEFAULT_PHYSICS, Physics
from speechmani.tract._simulate import simulate
from speechmani.tract._source import DEFAULT_SOURCE, Source, sample_count
from speechmani.tract._steady import faded, normalised
from speechmani.tract._tract import Tract

SHORTEST_PHONE_S = 0.02
_VOWEL_S, _CONSONANT_S = 0.25, 0.12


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
    return utter(
        sequence,
        phone_edges(sequence, duration_s, sample_rate),
        usual.f0_hz if f0_hz is None else f0_hz,
        phone_tract("ə", voice=voice).scaled_to(length_cm or usual.length_cm),
        variation=variation,
        sample_rate=sample_rate,
        source=source,
        physics=physics,
        seed=seed,
    )


def utter(
    phones: Sequence[PhoneTarget],
    edges_s: Floats,
    f0_hz: ArrayLike,
    neutral: Tract,
    *,
    variation: float = 0.0,
    sample_rate: int,
    source: Source = DEFAULT_SOURCE,
    physics: Physics = DEFAULT_PHYSICS,
    seed: int,
) -> Utterance:
    """Move the tract through the phones and sound it. With no vowel, it rests at `neutral`."""
    rng = np.random.default_rng(seed)
    voice = source.waveform(
        f0_hz=f0_hz, duration_s=edges_s[-1], sample_rate=sample_rate, seed=int(rng.integers(2**32))
    )
    frication = fricatives_noise(phones, edges_s, voice, sample_rate, rng)
    times, tracts = articulate(phones, edges_s, neutral, variation, rng)
    opening_cm2 = tracts.area_cm2.min(axis=1) + (tracts.nose.area_cm2[:, 0] if tracts.nose else 0)
    mouth_cm2 = np.interp(np.arange(len(voice)) / sample_rate, times, opening_cm2)
    sources = excite(phones, edges_s, voice, frication, mouth_cm2, sample_rate, rng)
    # The sources go in already differentiated, so the flow that comes out is the sound.
    air = simulate(
        tracts,
        sources.glottal,
        sample_rate=sample_rate,
        times_s=times,
        frication_pa=sources.frication,
        physics=physics,
    )
    samples = normalised(faded(air.radiated_cm3_s + sources.voice_bar, sample_rate))
    segments = map(Segment, edges_s[:-1].tolist(), edges_s[1:].tolist(), (p.label for p in phones))
    return Utterance(samples, int(sample_rate), tuple(segments))


def parse_phones(
    phones: str | Sequence[str],
    voice: str,
    shapes: Mapping[str, Tract],
    length_cm: float | None = None,
) -> list[PhoneTarget]:
    usual_cm = checked_voice(voice).length_cm
    stretch = 1 if length_cm is None else within(length_cm, "length_cm", 5, 50) / usual_cm

    @cache
    def built_in(symbol: str) -> Tract:
        tract = phone_tract(symbol, voice=voice)
        return tract.scaled_to(stretch * tract.total_length_cm)

    for name, shape in shapes.items():
        if not isinstance(shape, Tract) or shape.shape or shape.nose:
            raise SpeechmaniError(f"The shape {name!r} must be a single Tract with no nose.")
    sequence = []
    for word in (phones if isinstance(phones, str) else " ".join(phones)).split():
        if word in shapes:
            own = shapes[word] if length_cm is None else shapes[word].scaled_to(length_cm)
            sequence.append(PhoneTarget(word, (own,)))
        elif word == SILENCE:
            sequence.append(PhoneTarget(word))
        else:
            for run in re.findall(f"[{''.join(VOWELS)}]+|.ʰ?", in_ipa(word)):
                if run[0] in VOWELS:
                    sequence.append(PhoneTarget(run, tuple(map(built_in, run))))
                elif run in CONSONANTS:
                    sequence.append(PhoneTarget(run, consonant=CONSONANTS[run]))
                else:
                    raise unknown_phone(run, tuple(shapes))
    if not sequence:
        raise SpeechmaniError('There are no phones to say. Give some, such as "m a".')
    return sequence


def phone_edges(
    sequence: list[PhoneTarget], duration_s: ArrayLike | None, sample_rate: int
) -> Floats:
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
