"""The classes of sound that look alike in any language, and the classes of a corpus's phones."""

from collections.abc import Mapping, Sequence

import numpy as np

from speechmani.corpus import Articulation, Vowel, articulations, broad_class, ipa_of, is_silence

CLASSES = (
    "pause",
    "close front vowel", "close back vowel", "mid front vowel", "mid back vowel", "central vowel",
    "open vowel", "front glide", "back glide", "rhotic", "tap or trill", "lateral", "nasal",
    "voiced stop", "voiceless stop", "glottal stop", "affricate", "voiced sibilant",
    "voiceless sibilant", "voiced fricative", "voiceless fricative", "glottal fricative",
)  # fmt: skip
PAUSE_CLASS = CLASSES.index("pause")
ANY_CLASS = len(CLASSES)
"""Stands for a phone whose sound is not known, and for sound that is not spelled out."""


def phone_classes(phones: Sequence[str], sounds: Mapping[str, str] | None = None) -> np.ndarray:
    """The class of each phone's onset, middle and offset. `sounds` has their IPA, where known.

    >>> [CLASSES[each] for each in phone_classes(["aɪ"])[0]]
    ['open vowel', 'open vowel', 'close front vowel']
    """
    sounds = ipa_of(phones) if sounds is None else sounds
    rows = [
        _classes(sounds[p]) if p in sounds else [PAUSE_CLASS if is_silence(p) else ANY_CLASS] * 3
        for p in phones
    ]
    return np.array(rows, int).reshape(-1, 3)


def _classes(phone: str) -> list[int]:
    letters = articulations(phone)
    first, last = _class(letters[0]), _class(letters[-1])
    if broad_class(phone) == "affricate":
        first = last = "affricate"
    onset = "nasal" if "prenasalised" in letters[0].marks else first
    return [CLASSES.index(name) for name in (onset, first, last)]


def _class(letter: Articulation) -> str:
    if isinstance(letter, Vowel):
        if "rhotic" in letter.marks:
            return "rhotic"
        if letter.openness > 0.75:
            return "open vowel"
        if letter.backness == 0.5 or letter.letter == "ʌ":
            return "central vowel"
        height = "close" if letter.openness < 0.25 else "mid"
        return f"{height} {'front' if letter.backness < 0.5 else 'back'} vowel"
    voicing = "voiced" if letter.voiced and "voiceless" not in letter.marks else "voiceless"
    match letter.manner:
        case "plosive" | "implosive" | "click":
            return "glottal stop" if letter.place == "glottal" else f"{voicing} stop"
        case "fricative" | "lateral fricative" if letter.place == "glottal":
            return "glottal fricative"
        case "fricative" | "lateral fricative":
            return f"{voicing} {'sibilant' if letter.letter in 'szʃʒʂʐɕʑ' else 'fricative'}"
        case "tap" | "trill":
            return "tap or trill"
        case "lateral approximant":
            return "lateral"
        case "approximant" if letter.letter in "ɹɻ":
            return "rhotic"
        case "approximant":
            return "front glide" if letter.place == "palatal" else "back glide"
    return "nasal"
