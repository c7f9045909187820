"""All that the aligner reads of a corpus: its cached frames, and what is known of some of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from speechmani.base import Rows, Segment
from speechmani.corpus import Recording, is_silence, overlay
from speechmani.features import Frames, Mfcc
from speechmani.phones._passages import Passages
from speechmani.phones.align._band_energies import BandEnergies
from speechmani.phones.align._lattice import OTHER_UNIT, PAUSE_UNIT
from speechmani.phones.boundaries._network import Bands, ClassScores
from speechmani.phones.prior._prior import Prior

UNSURE = -1
_MOST_FEATURES = 24
"""Of a front end other than MFCCs. An encoder's principal components come in order of size."""
_COMPONENT_SCALE = 6.0
"""Brings the components of a frame of unit length to about the size of the MFCCs."""


@dataclass(frozen=True, eq=False)
class Observations:
    """For some frames: the Gaussians' `vectors`, the classes `heard`, and each one's known unit."""

    vectors: np.ndarray
    heard: ClassScores
    units: np.ndarray

    def __getitem__(self, rows: slice) -> Self:
        return type(self)(self.vectors[rows], self.heard[rows], self.units[rows])


@dataclass(frozen=True, eq=False)
class Observer:
    """The rows from each of `known_from` on are of that one of `known_units`, or are `UNSURE`."""

    cepstra: Rows
    features: Rows | None
    feature_scale: float
    bands: Bands
    hear: Callable[[Bands, Passages], ClassScores]
    known_from: np.ndarray
    known_units: np.ndarray

    @classmethod
    def of(
        cls,
        frames: Frames,
        recordings: Sequence[Recording],
        non_speech: Sequence[Sequence[Segment]],
        units: Mapping[str, int],
        prior: Prior | None,
    ) -> Self:
        known = [
            overlay(quiet, [s for s in each.segments if s.source == "checked"])
            for each, quiet in zip(recordings, non_speech, strict=True)
        ]
        rows = Passages.of(frames, recordings, known).rows
        found = [unit_of(s.label, units) for each in known for s in each]
        order = np.argsort(rows[:, 0], kind="stable")
        steps = np.column_stack([found, np.full(len(found), UNSURE)]).astype(int)[order]
        return cls(
            frames.cepstral().unstacked,
            None if isinstance(frames.front_end, Mfcc) else frames.unstacked,
            _COMPONENT_SCALE if frames.front_end.is_projected else 1.0,
            bands := Bands.of(frames),
            (prior and prior.boundary_network) or BandEnergies.of(bands),
            np.maximum.accumulate(np.append(0, rows[order])),
            np.append(UNSURE, steps),
        )

    def __call__(self, passages: Passages) -> Observations:
        """Of the rows that `Passages.read` gives."""
        known = np.searchsorted(self.known_from, passages.row_numbers(), side="right") - 1
        heard = self.hear(self.bands, passages)
        return Observations(self.vectors(passages), heard, self.known_units[known])

    def vectors(self, passages: Passages) -> np.ndarray:
        """MFCCs and their slopes, which place boundaries best, then the front end's frames."""
        cepstra = passages.read(self.cepstra)
        slopes = sum((np.roll(cepstra, -n, 0) - np.roll(cepstra, n, 0)) / n for n in (1, 2))
        if self.features is None:
            return np.hstack([cepstra, slopes])
        own = self.feature_scale * passages.read(self.features)[:, :_MOST_FEATURES]
        return np.hstack([cepstra, slopes, own])


def unit_of(label: str, units: Mapping[str, int]) -> int:
    """A phone that no transcript has is other sound."""
    return units.get(label, PAUSE_UNIT if is_silence(label) else OTHER_UNIT)
