"""The built-in phones of a man, a woman and a child."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from speechmani.base import SpeechmaniError
from speechmani.tract._checks import Floats
from speechmani.tract._consonants import CONSONANTS, Consonant
from speechmani.tract._shape import POSITIONS, SECTIONS, vowel_shape
from speechmani.tract._tract import Nose, Tract


@dataclass(frozen=True)
class Voice:
    length_cm: float
    f0_hz: float


VOICES = {"man": Voice(17.5, 131.0), "woman": Voice(15.0, 220.0), "child": Voice(13.5, 237.0)}

# F1 to F3 in Hz for each of VOICES. Means of the steady-state measurements of American English by
# Hillenbrand, Getty, Clark and Wheeler (1995).
_HILLENBRAND = {
    "i": ((343, 2323, 3001), (437, 2761, 3373), (452, 3082, 3702)),
    "ɪ": ((429, 2034, 2687), (484, 2369, 3057), (513, 2556, 3409)),
    "e": ((476, 2090, 2692), (535, 2526, 3050), (565, 2649, 3323)),
    "ɛ": ((588, 1803, 2604), (727, 2063, 2953), (740, 2279, 3297)),
    "æ": ((591, 1930, 2595), (676, 2335, 2973), (718, 2497, 3289)),
    "ɑ": ((756, 1309, 2535), (921, 1526, 2832), (992, 1689, 2937)),
    "ɔ": ((656, 1023, 2521), (804, 1188, 2824), (836, 1303, 2951)),
    "o": ((498, 910, 2459), (555, 1036, 2828), (599, 1140, 3006)),
    "ʊ": ((469, 1123, 2435), (519, 1229, 2829), (571, 1506, 3076)),
    "u": ((380, 992, 2355), (460, 1106, 2735), (493, 1404, 2992)),
    "ʌ": ((621, 1181, 2548), (760, 1416, 2901), (738, 1538, 3126)),
    "ɝ": ((475, 1379, 1711), (524, 1588, 1930), (586, 1721, 2154)),
}
# Means of Weenink's (1985) measurements of Dutch, ten speakers of each kind.
_WEENINK = {
    "a": ((798, 1340, 2654), (914, 1534, 2747), (1084, 2006, 3168)),
    "y": ((302, 1672, 2162), (308, 1828, 2587), (353, 2210, 3061)),
    "ø": ((458, 1514, 2236), (500, 1707, 2545), (616, 2013, 3218)),
}
# Fant's (1960) recording of a man's Russian ы, scaled by length for the other voices.
_FANT = {"ɯ": [np.array([300, 1480, 2220]) * 17.5 / voice.length_cm for voice in VOICES.values()]}

FORMANT_TARGETS_HZ = {
    symbol: dict(zip(VOICES, np.array(targets, dtype=float), strict=True))
    for symbol, targets in (_HILLENBRAND | _WEENINK | _FANT).items()
}
VOWELS = (*FORMANT_TARGETS_HZ, "ə")


VELUM = 0.5
_NARROWEST_CM2 = 0.01
_NOSE_OVER_TRACT_LENGTH = 0.65
_NOSE_CM2 = (3.5, 3.5, 3.0, 2.6, 2.3, 2.3, 2.4, 2.5, 2.5, 2.2)

X_SAMPA = {
    "I": "ɪ", "E": "ɛ", "{": "æ", "A": "ɑ", "O": "ɔ", "U": "ʊ", "V": "ʌ", "3`": "ɝ",
    "2": "ø", "M": "ɯ", "@": "ə", "S": "ʃ", "Z": "ʒ", "g": "ɡ", "_h": "ʰ",
}  # fmt: skip


def phone_tract(symbol: str, *, voice: str = "man") -> Tract:
    """The shape of a built-in phone, by its IPA or X-SAMPA symbol.

    The phones are i ɪ e ɛ æ ɑ ɔ o ʊ u ʌ ɝ a y ø ɯ ə, b d ɡ p t k pʰ tʰ kʰ, m n, f s ʃ v z ʒ h and
    l j w. The voices are ``"man"``, ``"woman"`` and ``"child"``.
    A vowel is `invert_formants` of published measurements, and ə is
    the neutral tube. A consonant is given as in the context of ə. To hear one, use `speak`.

    >>> from speechmani.tract import formants
    >>> formants(phone_tract("u", voice="woman"), count=2).frequency_hz.round()
    array([ 460., 1106.])
    """
    symbol = in_ipa(symbol)
    checked_voice(voice)
    if symbol in VOWELS:
        return _vowels(voice)[symbol]
    if symbol not in CONSONANTS:
        raise unknown_phone(symbol)
    consonant, neutral = CONSONANTS[symbol], _vowels(voice)["ə"]
    area = constricted(neutral.area_cm2, POSITIONS, consonant)
    nose = nose_for(neutral.total_length_cm, np.array(consonant.port_cm2), SECTIONS)
    return Tract(
        length_cm=neutral.length_cm, area_cm2=area, nose=nose if consonant.port_cm2 else None
    )


def in_ipa(word: str) -> str:
    return re.sub("|".join(map(re.escape, X_SAMPA)), lambda found: X_SAMPA[found[0]], word)


def with_tongue(area_cm2: Floats, positions: Floats, consonant: Consonant, way: Floats) -> Floats:
    """A vowel's areas when the tongue's body has come this share of the `way` to the consonant."""
    for symbol, share in consonant.tongue:
        target = np.interp(positions, POSITIONS, _vowels("man")[symbol].area_cm2)
        area_cm2 = area_cm2 * (target / np.maximum(area_cm2, _NARROWEST_CM2)) ** (share * way)
    return area_cm2


def constricted(area_cm2: Floats, positions: Floats, consonant: Consonant) -> Floats:
    """A vowel's areas once the consonant is fully formed."""
    return consonant.imposed_on(with_tongue(area_cm2, positions, consonant, np.ones(1)), positions)


def with_consonant(vowel: Tract, consonant: Consonant) -> Tract:
    ends = np.cumsum(vowel.length_cm)
    area = constricted(vowel.area_cm2, (ends - vowel.length_cm / 2) / ends[-1], consonant)
    return Tract(length_cm=vowel.length_cm, area_cm2=area)


def nose_for(tract_length_cm: Floats, port_cm2: Floats, sections: int) -> Nose:
    cavity = np.broadcast_to(_NOSE_CM2, (*port_cm2.shape, len(_NOSE_CM2)))
    area = np.concatenate([port_cm2[..., None], cavity], axis=-1)
    length = _NOSE_OVER_TRACT_LENGTH * tract_length_cm[..., None] / area.shape[-1]
    return Nose(length_cm=length, area_cm2=area, after_section=round(VELUM * sections))


def checked_voice(voice: str) -> Voice:
    if voice not in VOICES:
        raise SpeechmaniError(f"There is no voice {voice!r}. Choose {', '.join(VOICES)}.")
    return VOICES[voice]


def unknown_phone(symbol: str, own: tuple[str, ...] = ()) -> SpeechmaniError:
    return SpeechmaniError(
        f"There is no phone {symbol!r}. Choose from {' '.join((*own, *VOWELS, *CONSONANTS))}, "
        f"or write {' '.join(X_SAMPA)} for {' '.join(X_SAMPA.values())}."
    )


@cache
def _vowels(voice: str) -> dict[str, Tract]:
    table = (files(__package__) / "vowel_shapes.txt").read_text(encoding="utf-8")
    return {"ə": vowel_shape([0], length_cm=VOICES[voice].length_cm)} | {
        symbol: vowel_shape(list(map(float, modes)), length_cm=float(length_cm))
        for symbol, speaker, length_cm, *modes in map(str.split, table.splitlines()[1:])
        if speaker == voice
    }
