"""The built-in consonants: where each narrows the tract, and what the larynx does meanwhile."""

import math
from dataclasses import dataclass, replace

import numpy as np

from speechmani.tract._checks import Floats

PLACES = ("labial", "alveolar", "velar")
THROUGHOUT = -math.inf
"""The voice onset time of a stop that is voiced for the whole of its closure."""


@dataclass(frozen=True)
class Consonant:
    """A front part imposed on a vowel's shape. Places run from 0 at the glottis to 1 at the lips.

    The first place is where the vowel's own shape ends.
    """

    places: tuple[float, ...] = ()
    areas_cm2: tuple[float, ...] = ()
    port_cm2: float = 0.0
    voicing: float = 0.0
    """The strength of the voice, where a vowel has 1."""
    noise: float = 0.0
    """The strength of the frication."""
    noise_corner_hz: float = 4000.0
    tongue: tuple[tuple[str, float], ...] = ()
    """Vowels whose shapes the tract moves towards, each with its share of the way."""
    opening_s: float = 0.06
    is_breathed: bool = False
    """Whether air flows through an open glottis, as it does for h."""

    def imposed_on(self, area_cm2: Floats, positions: Floats) -> Floats:
        if not self.places:
            return area_cm2
        radius = np.sqrt(area_cm2)
        start = radius @ np.maximum(1 - len(positions) * np.abs(positions - self.places[0]), 0)
        own = np.interp(positions, self.places, [0, *np.sqrt(self.areas_cm2)])
        own = own + start[..., None] * np.interp(positions, self.places[:2], [1, 0])
        return np.where(positions < self.places[0], radius, own) ** 2


@dataclass(frozen=True)
class Stop(Consonant):
    """A closure between the middle two of four places. Beyond the outer two, the vowel remains."""

    place: float = 0.0
    vot_s: float = THROUGHOUT

    def imposed_on(self, area_cm2: Floats, positions: Floats) -> Floats:
        return area_cm2 * np.interp(positions, self.places, [1, 0, 0, 1]) ** 2

    def release_s(self, start: float, end: float) -> float:
        """A stop's segment holds its closure and its aspiration. It ends where the voice starts."""
        return end - min(max(self.vot_s, 0), _MOST_ASPIRATED * (end - start))


_MOST_ASPIRATED = 0.7
# For each of PLACES: the four places of the closure, the seconds that it takes to open, the share
# of the way to the tongue of ɪ, and the burst's strength and corner frequency.
_STOPS = np.array(
    [
        [0.84, 0.96, 1.01, 1.02, 0.040, 0.0, 3.0, 3000],
        [0.68, 0.84, 0.89, 0.93, 0.060, 0.5, 2.0, 4000],
        [0.42, 0.61, 0.68, 0.80, 0.100, 0.3, 4.0, 1200],
    ]
)


def stop(place: float, vot_s: float) -> Stop:
    """A stop anywhere from the lips (0) over the alveolar ridge (1) to the velum (2)."""
    *places, opening_s, fronting, noise, corner_hz = (
        float(np.interp(place, range(len(PLACES)), column)) for column in _STOPS.T
    )
    return Stop(
        tuple(places),
        noise=noise,
        noise_corner_hz=corner_hz,
        tongue=(("ɪ", fronting),),
        opening_s=opening_s,
        place=place,
        vot_s=vot_s,
    )


def _voiced(fricative: Consonant) -> Consonant:
    """The glottis takes half of the lungs' pressure, so the voice and the jet are weaker."""
    return replace(fricative, voicing=0.4, noise=0.45 * fricative.noise)


# Drawn to follow the mean spectra of men's consonants in TIMIT: see recipes/spectrograms.py.
_S = Consonant((0.72, 0.85, 0.91, 0.92, 1), (0.1, 0.1, 1.2, 1.2), noise=2.0)
_SH = Consonant((0.6, 0.74, 0.85, 0.87, 1), (0.12, 0.12, 2.5, 2.5), noise=1.1)
_F = Consonant((0.8, 0.95, 0.98, 1), (1.0, 0.15, 0.15), noise=3.5, noise_corner_hz=12e3)

CONSONANTS = {
    "m": Consonant((0.8, 0.96, 1), (0, 0), port_cm2=2.0, voicing=0.3),
    "n": Consonant((0.62, 0.84, 0.91, 0.95, 1), (0, 0, 1.5, 2), port_cm2=2.0, voicing=0.3),
    "s": _S, "ʃ": _SH, "f": _F,
    "z": _voiced(_S), "ʒ": _voiced(_SH), "v": _voiced(_F),
    "h": Consonant(is_breathed=True),
    "l": Consonant(
        (0.7, 0.84, 0.9, 0.94, 1), (0.35, 0.35, 2, 2.5), voicing=0.6, tongue=(("ʊ", 0.6),)
    ),
    "j": Consonant(voicing=0.6, tongue=(("i", 1.15),)),
    "w": Consonant((0.85, 0.96, 1), (0.25, 0.25), voicing=0.6, tongue=(("u", 1.0),)),
    # The further back the closure, the later the voice starts (Lisker and Abramson, 1964).
    "b": stop(0, THROUGHOUT), "d": stop(1, THROUGHOUT), "ɡ": stop(2, THROUGHOUT),
    "p": stop(0, 0.012), "t": stop(1, 0.018), "k": stop(2, 0.028),
    "pʰ": stop(0, 0.058), "tʰ": stop(1, 0.070), "kʰ": stop(2, 0.080),
}  # fmt: skip
