"""The movement of the tract through a sequence of phones.

Vowels are targets that the tract holds and glides between. A consonant is a constriction laid
over that glide, so its transitions depend on the vowels around it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from speechmani.tract._checks import Floats
from speechmani.tract._consonants import Consonant, Stop
from speechmani.tract._phones import nose_for, with_tongue
from speechmani.tract._shape import SECTIONS
from speechmani.tract._tract import Tract

SILENCE = "sil"
_KEYFRAME_S = 0.008
_AFTER_RELEASE_S = np.arange(0, 0.02, 0.002)
_GLIDE_S = 0.05
_CLOSING_S, _TONGUE_S = 0.06, 0.08
_FADE_S = 0.008


@dataclass(frozen=True)
class PhoneTarget:
    """One vowel or several in a glide, a consonant, or with neither, a pause."""

    label: str
    vowels: tuple[Tract, ...] = ()
    consonant: Consonant | None = None
    is_track: bool = False
    """Whether the vowels are frames from its start to its end, and not targets to glide between."""


def articulate(
    phones: Sequence[PhoneTarget],
    edges_s: Floats,
    neutral: Tract,
    variation: float,
    rng: np.random.Generator,
) -> tuple[Floats, Tract]:
    """The times of the keyframes, and the tract at each."""
    positions = common_positions([vowel for phone in phones for vowel in phone.vowels])
    sections = len(positions)
    cosines = np.cos(np.pi * np.outer(np.arange(1, 6), positions))

    def target(vowel: Tract) -> Floats:
        """The radii, and last the length."""
        change = variation * rng.standard_normal(len(cosines)) @ cosines / np.sqrt(len(cosines) / 2)
        return np.append(
            np.sqrt(areas_at(vowel, positions) * np.exp(change)), vowel.total_length_cm
        )

    knots, targets = [], []
    for phone, start, end in zip(phones, edges_s, edges_s[1:], strict=False):
        if len(phone.vowels) == 1:
            margin = min(_GLIDE_S, 0.4 * (end - start))
            knots += [start + margin, end - margin]
            targets += [target(phone.vowels[0])] * 2
        elif phone.vowels:
            first, last = (0.001, 0.999) if phone.is_track else (0.2, 0.9)
            knots += list(start + (end - start) * np.linspace(first, last, len(phone.vowels)))
            targets += map(target, phone.vowels)
    spans = zip(edges_s, edges_s[1:], np.ceil(np.diff(edges_s) / _KEYFRAME_S), strict=False)
    keyframes = [np.linspace(a, b, int(count) + 1) for a, b, count in spans]
    for phone, start, end in zip(phones, edges_s, edges_s[1:], strict=False):
        if isinstance(phone.consonant, Stop):
            keyframes.append(phone.consonant.release_s(start, end) + _AFTER_RELEASE_S)
    times = np.unique(np.hstack(keyframes).round(9))
    glide = _eased(times, np.array(knots or [0.0]), np.array(targets or [target(neutral)]))
    radius, length = glide[:, :-1], glide[:, -1]

    port = np.zeros(len(times))
    for index, phone in enumerate(phones):
        if consonant := phone.consonant:
            # The tongue's body is slow, and its movement is what the formant transitions show.
            rows, near = _nearness(phones, edges_s, index, times, _TONGUE_S, _TONGUE_S)
            way = np.sin(np.pi / 2 * near[:, None]) ** 2
            radius[rows] = np.sqrt(with_tongue(radius[rows] ** 2, positions, consonant, way))
            # The lips and the tip are fastest at the moment of contact.
            rows, near = _nearness(phones, edges_s, index, times, _CLOSING_S, consonant.opening_s)
            weight, shape = near**2, consonant.imposed_on(radius[rows] ** 2, positions)
            radius[rows] += weight[:, None] * (np.sqrt(shape) - radius[rows])
            port[rows] += weight * (consonant.port_cm2 - port[rows])
    nose = nose_for(length, port, sections) if port.any() else None
    return times, Tract(length_cm=length[:, None] / sections, area_cm2=radius**2, nose=nose)


def common_positions(vowels: Sequence[Tract]) -> Floats:
    """The middles of equal sections, as shares of the length, fine enough for all these shapes."""
    is_standard = all(v.area_cm2.size == SECTIONS and not np.ptp(v.length_cm) for v in vowels)
    sections = SECTIONS if is_standard else 8 * SECTIONS
    return (np.arange(sections) + 0.5) / sections


def areas_at(vowel: Tract, positions: Floats) -> Floats:
    ends = np.cumsum(vowel.length_cm)
    return vowel.area_cm2[np.searchsorted(ends / ends[-1], positions)]


def fade(levels: Sequence[float], edges_s: Floats, times_s: Floats) -> Floats:
    """Each phone's level, changing quickly at the boundaries and from and to 0 at the ends."""
    inner = np.column_stack([edges_s[:-1] + _FADE_S, edges_s[1:] - _FADE_S]).ravel()
    values = np.pad(np.repeat(np.array(levels, dtype=float), 2), 1)
    return _eased(times_s, np.array([0, *inner, edges_s[-1]]), values[:, None])[:, 0]


def _nearness(
    phones: Sequence[PhoneTarget],
    edges_s: Floats,
    index: int,
    times_s: Floats,
    onset_s: float,
    offset_s: float,
) -> tuple[slice, Floats]:
    """How far a consonant is formed: wholly within its segment, so that its edges are audible."""
    start, end = edges_s[index : index + 2]
    room = 0.45 * np.diff(edges_s, prepend=-np.inf, append=np.inf)
    before, after = min(room[index], onset_s), room[index + 2]
    if isinstance(consonant := phones[index].consonant, Stop):
        release = consonant.release_s(start, end)
        end, after = release, after + end - release
    after = min(after, offset_s)
    if index and phones[index - 1].consonant:
        before = min(before, 2 * _FADE_S)
    rows = slice(*np.searchsorted(times_s, [start - before, end + after]))
    away = np.maximum((start - times_s[rows]) / before, (times_s[rows] - end) / after)
    return rows, 1 - np.maximum(away, 0)


def _eased(times_s: Floats, knots_s: Floats, values: Floats) -> Floats:
    """Interpolate rows of `values` by half cosines, which start and stop gently."""
    place = np.interp(times_s, knots_s, np.arange(len(knots_s)))
    before = place.astype(int)
    after = np.minimum(before + 1, len(knots_s) - 1)
    blend = np.sin(np.pi / 2 * (place - before))[:, None] ** 2
    return values[before] + blend * (values[after] - values[before])
