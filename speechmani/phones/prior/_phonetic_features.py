"""A phone's beginning, middle and end as phonetic features, which unseen phones share."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from speechmani.base import PAUSE
from speechmani.corpus import PLACES, Articulation, Consonant, Vowel, articulations, broad_class

Features = dict[str, float]

_ARTICULATORS = dict(
    zip(PLACES, ["lips"] * 2 + ["blade"] * 5 + ["body"] * 3 + ["throat"] * 2, strict=True)
)
_CLASSES = {"sibilant": "szʃʒʂʐɕʑ", "rhotic": "rɾɹɻɽɺʀʁ", "r-coloured": "ɹɻ"}
_GLIDES = {"j": "i", "w": "u", "ʍ": "u", "ɥ": "y", "ɰ": "ɯ"}
_INAUDIBLE = {"tone", "voiced", "voiceless"}


def feature_matrix(sounds: Sequence[str], names: Sequence[str]) -> np.ndarray:
    """The features with these `names`, in one row for each state of each sound."""
    rows = [state for sound in sounds for state in state_features(sound)]
    return np.array([[row.get(name, 0) for name in names] for row in rows], np.float32)


@lru_cache(maxsize=4096)
def state_features(sound: str) -> tuple[Features, Features, Features]:
    """A sound is IPA, or `PAUSE`. A diphthong or affricate moves from its first letter to its last.

    >>> [state.get("manner fricative", 0) for state in state_features("t͡s")]
    [0, 0.5, 1]
    """
    first: Features = {"pause": 1}
    last, whole = first, {}
    if sound != PAUSE:
        letters = articulations(sound)
        first, last = _letter_features(letters[0]), _letter_features(letters[-1])
        marks = {mark for letter in letters for mark in letter.marks} - _INAUDIBLE
        if len(letters) > 1:
            is_doubled = len({letter.letter for letter in letters}) == 1
            marks.add("long" if is_doubled else f"complex {broad_class(sound)}")
        whole = dict.fromkeys(marks, 1.0)
    middle = {name: (first.get(name, 0) + last.get(name, 0)) / 2 for name in first | last}
    return (
        first | whole | {"beginning": 1},
        middle | whole | {"middle": 1},
        last | whole | {"end": 1},
    )


def _letter_features(letter: Articulation) -> Features:
    is_voiced = isinstance(letter, Vowel) or letter.voiced or "voiced" in letter.marks
    features = {
        f"letter {letter.letter}": 1.0,
        "voiced" if is_voiced and "voiceless" not in letter.marks else "voiceless": 1.0,
    }
    features |= {name: 1.0 for name, members in _CLASSES.items() if letter.letter in members}
    if "rhotic" in letter.marks:
        features["r-coloured"] = 1.0
    if isinstance(letter, Vowel):
        return features | _quality(letter) | {"vowel": 1.0}
    return features | _consonant_features(letter)


def _consonant_features(consonant: Consonant) -> Features:
    features: Counter[str] = Counter(f"manner {word}" for word in consonant.manner.split())
    features.update([f"class {broad_class(consonant.letter)}", _ARTICULATORS[consonant.place]])
    place = PLACES.index("dental" if "dental" in consonant.marks else consonant.place)
    found = _between("place", place / (len(PLACES) - 1), 7) | {PLACES[place]: 1.0} | features
    if consonant.letter in _GLIDES:
        [vowel] = articulations(_GLIDES[consonant.letter])
        assert isinstance(vowel, Vowel)
        found |= _quality(vowel)
    return found


def _quality(vowel: Vowel) -> Features:
    marks = vowel.marks
    openness = vowel.openness + (("lowered" in marks) - ("raised" in marks)) / 8
    backness = vowel.backness + (("retracted" in marks) - ("advanced" in marks)) / 6
    if "centralised" in marks:
        backness = (backness + 0.5) / 2
    lips = {"rounded": 1.0} if vowel.rounded else {}
    return _between("openness", openness, 4) | _between("backness", backness, 3) | lips


def _between(name: str, position: float, steps: int) -> Features:
    """A position from 0 to 1, shared between the two nearest of some evenly spaced steps."""
    place = min(max(position, 0), 1) * (steps - 1)
    return {f"{name} {n}": 1 - abs(place - n) for n in range(steps) if abs(place - n) < 1}
