"""The steps between two syllables, each of which is the sound of a real tube."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from speechmani.base import SpeechmaniError, warn
from speechmani.tract._checks import Floats
from speechmani.tract._consonants import Stop, stop
from speechmani.tract._formants import formants
from speechmani.tract._gestures import areas_at, common_positions
from speechmani.tract._moving_vowel import CLOSURE_S, MovingVowel, stretched
from speechmani.tract._shape import reshaped_to
from speechmani.tract._speech import Utterance
from speechmani.tract._tract import Tract

Spacing = Literal["bark", "shape"]
DIMENSIONS = ("vowel", "place", "vot", "duration", "pitch")
_NARROWEST_CM2 = 0.01
_NOTICEABLE_MISS = 0.02


@dataclass(frozen=True, eq=False)
class Syllable:
    """A vowel, perhaps after a stop."""

    vowel: MovingVowel
    onset: Stop | None = None

    @property
    def tube(self) -> Tract:
        """The tract in the middle of the vowel."""
        return self.vowel.tracts[self.vowel.tracts.shape[0] // 2]

    @property
    def f0_hz(self) -> float:
        return float(stretched(self.vowel.f0_hz, 3)[1])


def bark(frequency_hz: Floats) -> Floats:
    """Traunmüller's (1990) formula.

    >>> bark(np.array([500, 1000])).round(2)
    array([4.92, 8.53])
    """
    return 26.81 * frequency_hz / (1960 + frequency_hz) - 0.53


def _hertz(barks: Floats) -> Floats:
    return 1960 * (barks + 0.53) / (26.28 - barks)


def differences(first: Syllable, last: Syllable) -> list[str]:
    """Those of the `DIMENSIONS` along which the two ends differ."""

    def values(end: Syllable) -> list[ArrayLike]:
        onset, vowel = end.onset or Stop(), end.vowel
        shape = np.append(vowel.tracts.area_cm2, vowel.tracts.length_cm)
        return [shape, onset.place, onset.vot_s, vowel.duration_s, vowel.f0_hz]

    compared = zip(DIMENSIONS, values(first), values(last), strict=True)
    return [name for name, ours, theirs in compared if not np.array_equal(ours, theirs)]


def steps_between(
    first: Syllable, last: Syllable, count: int, *, spacing: Spacing = "bark", grid: bool = False
) -> list[Syllable]:
    """`count` steps on which all differences change together or, on a `grid`, each by itself."""
    if bool(first.onset) != bool(last.onset):
        raise SpeechmaniError("One end starts with a stop and the other does not. Give both one.")
    varied = differences(first, last)
    if not varied:
        raise SpeechmaniError(
            "The two ends are the same. Change one, or give two values of --f0, --duration or "
            "--vot."
        )
    if grid and len(varied) != 2:
        raise SpeechmaniError(
            f"--grid crosses two things, but the ends differ in {', '.join(varied)}."
        )
    shares = np.linspace(0, 1, count).tolist()
    rows = product(shares, shares) if grid else ([share] * len(varied) for share in shares)
    still = dict.fromkeys(DIMENSIONS, 0.0)
    return [
        _step(first, last, still | dict(zip(varied, row, strict=True)), spacing) for row in rows
    ]


def say_equally(steps: list[Syllable], sample_rate: int, seed: int) -> list[Utterance]:
    """The steps' sounds at one RMS level, the highest at which none of them clips.

    After a stop, the level is that of the last third of the vowel, which every step has voiced.
    """
    said = [each.vowel.say(after=each.onset, sample_rate=sample_rate, seed=seed) for each in steps]
    levels = [
        np.std(
            sound.samples[-round(step.vowel.duration_s * sample_rate / (3 if step.onset else 1)) :]
        )
        for step, sound in zip(steps, said, strict=True)
    ]
    pairs = zip(said, levels, strict=True)
    return [replace(each, samples=each.samples * min(levels) / level) for each, level in pairs]


def _step(first: Syllable, last: Syllable, share: dict[str, float], spacing: Spacing) -> Syllable:
    one, other = first.vowel, last.vowel
    vowel = replace(
        one,
        tracts=_tracts(one.tracts, other.tracts, share["vowel"], spacing),
        f0_hz=np.exp(_mixed(np.log(one.f0_hz), np.log(other.f0_hz), share["pitch"])),
        duration_s=one.duration_s + share["duration"] * (other.duration_s - one.duration_s),
        timbre_db=_mixed(one.timbre_db, other.timbre_db, share["vowel"]),
    )
    if not (first.onset and last.onset):
        return Syllable(vowel)
    ends = (np.array([s.place, max(s.vot_s, -CLOSURE_S)]) for s in (first.onset, last.onset))
    place, vot_s = _mixed(next(ends), next(ends), np.array([share["place"], share["vot"]]))
    return Syllable(vowel, stop(float(place), float(vot_s)))


def _mixed(first: Floats, last: Floats, share: float | Floats) -> Floats:
    count = max(len(first), len(last))
    return (1 - share) * stretched(first, count) + share * stretched(last, count)


def _tracts(first: Tract, last: Tract, share: float, spacing: Spacing) -> Tract:
    """Mix the log areas. For Bark, go on to the nearest shape on the formants' straight line."""
    if share == 0:
        return first
    positions = common_positions([first[0], last[0]])

    def logs(tracts: Tract) -> Floats:
        frames = (tracts[n] for n in range(tracts.shape[0]))
        rows = [np.append(areas_at(each, positions), each.total_length_cm) for each in frames]
        return np.log(np.maximum(rows, _NARROWEST_CM2))

    mixed = np.exp(_mixed(logs(first), logs(last), share))
    tracts = Tract(length_cm=mixed[:, -1:] / len(positions), area_cm2=mixed[:, :-1])
    if spacing == "shape":
        return tracts
    one, other = (bark(formants(end, count=3).frequency_hz) for end in (first, last))
    wanted = _hertz(_mixed(one, other, share))
    tracts = reshaped_to(tracts, wanted)
    if np.abs(formants(tracts, count=3).frequency_hz / wanted - 1).max() > _NOTICEABLE_MISS:
        warn("No tube has the formants of some steps, so they are not quite equal in Bark.")
    return tracts
