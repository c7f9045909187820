"""The steps in which one person talks alone, gathered from any number of recordings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from speechmani.speakers._steps import LAGS, STEP_TYPE, Analysis, Part

Excerpt = tuple[Analysis, np.ndarray]
"""A recording, and a mask of its steps."""

_USUAL_OCTAVES = np.log2(150.0)
_PIECE, _SHORTEST_PIECE, _LIKELY_CHANGE = 10, 4, 0.25
_SAMPLED_STEPS = 50


@dataclass(frozen=True, eq=False)
class Speech:
    """Row i is the step ``numbers[i]`` of ``analyses[sources[i]]``.

    ``overlaps[i]`` counts the steps between it and the row before in which two people talk.
    """

    analyses: Sequence[Analysis]
    sources: np.ndarray
    numbers: np.ndarray
    steps: np.ndarray
    overlaps: np.ndarray

    @classmethod
    def of(cls, excerpts: Iterable[Excerpt]) -> Self:
        """Of each excerpt, the steps that have one talker."""
        excerpts = list(excerpts)
        found = (
            _rows(source, part, is_kept)
            for source, (analysis, is_kept) in enumerate(excerpts)
            for part in analysis.parts
        )
        analyses = [analysis for analysis, _ in excerpts]
        return cls(analyses, *map(np.concatenate, zip(*found, strict=True)))

    def __len__(self) -> int:
        return len(self.numbers)

    def excerpts(self, is_kept: np.ndarray) -> list[Excerpt]:
        """The steps of the rows that are kept."""
        found = []
        for source in np.unique(self.sources[is_kept]):
            mask = np.zeros(len(self.analyses[source].talkers), bool)
            mask[self.numbers[is_kept & (self.sources == source)]] = True
            found.append((self.analyses[source], mask))
        return found

    @property
    def is_voiced(self) -> np.ndarray:
        """For each frame of each step."""
        return self.steps["f0_hz"] > 0

    @property
    def octaves(self) -> np.ndarray:
        """The pitch of each frame of each step, drawn straight across the unvoiced frames."""
        f0_hz = self.steps["f0_hz"].astype(np.float32)
        if not len(voiced := np.flatnonzero(f0_hz)):
            return np.full_like(f0_hz, _USUAL_OCTAVES)
        filled = np.interp(np.arange(f0_hz.size), voiced, np.log2(f0_hz.ravel()[voiced]))
        return filled.reshape(f0_hz.shape).astype(np.float32)

    @cached_property
    def changes(self) -> np.ndarray:
        """The chance that the speaker changes after each row but the last, before hearing who."""
        unsure = 1 - self.steps["talkers"][:, 1].astype(np.float32)
        chances = 1.001 - self._same_speaker(1) + 0.15 * (self._gaps(1) > 1)
        chances += 0.3 * ((self.overlaps[1:] > 0) + np.maximum(unsure[1:], unsure[:-1]))
        return chances.clip(0.001, 0.8)

    @cached_property
    def pieces(self) -> np.ndarray:
        """Each row's piece: about a second, in which the speaker is unlikely to change."""
        edges = [0]
        for cut in (*(np.flatnonzero(self.changes > _LIKELY_CHANGE) + 1), len(self)):
            if cut - edges[-1] >= _SHORTEST_PIECE or cut == len(self):
                count = max(1, round((cut - edges[-1]) / _PIECE))
                edges += np.linspace(edges[-1], cut, count + 1).astype(int)[1:].tolist()
        return np.arange(len(edges) - 1).repeat(np.diff(edges))

    @cached_property
    def utterances(self) -> np.ndarray:
        """Each row's utterance, which lasts until its recording ends or a change is heard."""
        return np.r_[0, np.cumsum(self._same_speaker(1) <= 0.5)]

    @cached_property
    def heard_together(self) -> sparse.dia_array:
        """Entry (i, j) is 1 if row j is later than row i, and the segmenter compared them."""
        return self._band([self._gaps(lag) <= LAGS for lag in self._lags])

    @cached_property
    def heard_as_two(self) -> sparse.dia_array:
        """For the same entries, the segmenter's chance that the rows are different people's."""
        return self._band(
            [(self._gaps(lag) <= LAGS) * (1 - self._same_speaker(lag)) for lag in self._lags]
        )

    @property
    def _lags(self) -> range:
        return range(1, min(LAGS, len(self)) + 1)

    def _band(self, diagonals: list[np.ndarray]) -> sparse.dia_array:
        shape = len(self), len(self)
        return sparse.diags_array(diagonals, offsets=self._lags, shape=shape, dtype=np.float32)

    def _gaps(self, lag: int) -> np.ndarray:
        """The time in steps from each row to the one `lag` later: endless between recordings."""
        is_together = self.sources[lag:] == self.sources[:-lag]
        return np.where(is_together, self.numbers[lag:] - self.numbers[:-lag], np.inf)

    def _same_speaker(self, lag: int) -> np.ndarray:
        """The segmenter's chance that a row's speaker is that of the one `lag` later."""
        gaps = self._gaps(lag)
        columns = np.minimum(gaps, LAGS).astype(int) - 1
        heard = self.steps["same_speaker"][np.arange(len(gaps)), columns].astype(np.float32)
        return np.where(gaps <= LAGS, heard, 0.5)


def sums_by(units: np.ndarray, values: np.ndarray) -> np.ndarray:
    """`units` number consecutive rows, as `Speech.pieces` does."""
    return np.add.reduceat(values, np.flatnonzero(np.diff(units, prepend=-1)))


def runs_of(mask: np.ndarray) -> list[list[int]]:
    """The first step and the stop of each unbroken run."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2).tolist()


def thinned(mask: np.ndarray, most: int) -> np.ndarray:
    """About `most` of the mask's steps, in stretches that are evenly spread."""
    share = most / max(mask.sum(), most)
    stretch = (np.cumsum(mask) - 1) // _SAMPLED_STEPS
    return mask & (np.ceil((stretch + 1) * share) > np.ceil(stretch * share))


def excerpts_of(analyses: Iterable[Analysis], mask: np.ndarray) -> list[Excerpt]:
    """Share out a mask of all their steps. Recordings with none are left out."""
    found, first = [], 0
    for analysis in analyses:
        own = mask[first : first + len(analysis.talkers)]
        first += len(own)
        if own.any():
            found.append((analysis, own))
    return found


def _rows(source: int, part: Part, is_kept: np.ndarray) -> tuple[np.ndarray, ...]:
    is_kept = is_kept[part.first :][: len(part.talkers)]
    rows = np.flatnonzero((part.talkers == 1) & is_kept)
    steps = part.read()[rows] if len(rows) else np.empty(0, STEP_TYPE)
    # Overlap before the first row, or in time that was left out, lies between no two rows.
    together, alone = (np.cumsum(part.talkers == n)[rows] for n in (2, 1))
    overlaps = np.diff(together, prepend=0) * (np.diff(alone, prepend=-1) == 1)
    return np.full(len(rows), source), part.first + rows, steps, overlaps
