"""Telling classes of sound apart with no training, for a prior that has no boundary network."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from speechmani.features import Spectra, band_edges_hz
from speechmani.phones._passages import Passages
from speechmani.phones.boundaries._network import TOP_HZ, Bands, ClassScores
from speechmani.phones.boundaries._sound_classes import CLASSES
from speechmani.phones.decode._states import STATES

_SAMPLE_FRAMES = 20_000


@dataclass(frozen=True, eq=False)
class BandEnergies:
    """Each standardised band's noise `floor` and `peak`, against which its energy is measured."""

    floor: np.ndarray
    peak: np.ndarray

    @classmethod
    def of(cls, bands: Bands) -> Self:
        sample = bands[:: 1 + bands.shape[0] // _SAMPLE_FRAMES]
        speech = sample[sample.mean(axis=1) >= min(0, sample.mean(axis=1).max())]
        return cls(np.quantile(sample, 0.05, axis=0), np.quantile(speech, 0.95, axis=0))

    def __call__(self, bands: Bands, passages: Passages) -> ClassScores:
        heights = (passages.read(bands) - self.floor) / np.maximum(self.peak - self.floor, 0.1)
        regions = np.searchsorted([500, 3000], band_edges_hz(Spectra(), TOP_HZ)[1:-1])
        energies = np.column_stack([heights[:, regions == n].clip(0, 1).mean(1) for n in range(3)])
        typical = np.array([_typical_energies(name) for name in CLASSES], np.float32)
        scores = -np.sum((energies[:, None] - typical) ** 2, axis=2) / (2 * 0.15**2)
        flat = np.zeros_like(scores)
        return ClassScores.of(np.repeat(scores[..., None], STATES, axis=2), flat, flat)


def _typical_energies(sound_class: str) -> tuple[float, float, float]:
    """In each region of the spectrum, from 0 at the noise floor to 1 at the speaker's peak."""
    match sound_class.split():
        case ["pause"]:
            return 0.1, 0.1, 0.1
        case [*_, "vowel"]:
            return 0.85, 0.75, 0.6
        case ["voiced", "stop"]:
            return 0.6, 0.3, 0.25
        case [_, "stop"]:
            return 0.3, 0.3, 0.3
        case ["voiced", "fricative"]:
            return 0.6, 0.45, 0.4
        case [_, "fricative"]:
            return 0.35, 0.45, 0.5
        case [_, "sibilant"] | ["affricate"]:
            return 0.35, 0.45, 0.8
    return 0.8, 0.55, 0.35
