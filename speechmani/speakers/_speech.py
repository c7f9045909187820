"""The steps in which one person talks alone, gathered from any number of recordings."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from speechmani.corpus import Recording
from speechmani.speakers._steps import LAGS, Analysis, Part

_USUAL_OCTAVES = np.log2(150.0)


@dataclass(frozen=True, eq=False)
class Speech:
    """Row i is the step ``numbers[i]`` of the recording ``recordings[sources[i]]``."""

    recordings: tuple[Recording, ...]
    sources: np.ndarray
    numbers: np.ndarray
    steps: np.ndarray
    follows_overlap: np.ndarray

    @classmethod
    def of(cls, analyses: Iterable[tuple[Analysis, np.ndarray]]) -> Self:
        """Of each recording, the steps that its mask keeps and that have one talker."""
        recordings, found = [], list[tuple[np.ndarray, ...]]()
        for source, (analysis, is_kept) in enumerate(analyses):
            recordings.append(analysis.recording)
            found += (_rows(source, part, is_kept) for part in analysis.parts)
        sources, numbers, steps, overlaps = map(np.concatenate, zip(*found, strict=True))
        return cls(tuple(recordings), sources, numbers, steps, overlaps)

    def __len__(self) -> int:
        return len(self.numbers)

    @cached_property
    def cepstra(self) -> np.ndarray:
        """Each step's mean, without the level."""
        return self.steps["cepstra"][:, :, 1:].mean(axis=1, dtype=np.float32)

    @cached_property
    def octaves(self) -> np.ndarray:
        """Each step's pitch, which is drawn straight across the unvoiced frames."""
        f0_hz = self.steps["f0_hz"].astype(np.float32)
        if not len(voiced := np.flatnonzero(f0_hz)):
            return np.full(len(self), _USUAL_OCTAVES, np.float32)
        filled = np.interp(np.arange(f0_hz.size), voiced, np.log2(f0_hz.ravel()[voiced]))
        return filled.reshape(f0_hz.shape).mean(axis=1, dtype=np.float32)

    def gaps(self, lag: int) -> np.ndarray:
        """The time in steps from each row to the one `lag` later: endless between recordings."""
        is_together = self.sources[lag:] == self.sources[:-lag]
        return np.where(is_together, self.numbers[lag:] - self.numbers[:-lag], np.inf)

    def same_speaker(self, lag: int) -> np.ndarray:
        """The segmenter's chance that a row's speaker is that of the one `lag` later."""
        gaps = self.gaps(lag)
        columns = np.minimum(gaps, LAGS).astype(int) - 1
        heard = self.steps["same_speaker"][np.arange(len(gaps)), columns].astype(np.float32)
        return np.where(gaps <= LAGS, heard, 0.5)

    @cached_property
    def changes(self) -> np.ndarray:
        """The chance that the speaker changes after each row but the last, before hearing who."""
        unsure = 1 - self.steps["talkers"][:, 1].astype(np.float32)
        chances = 1.001 - self.same_speaker(1) + 0.15 * (self.gaps(1) > 1)
        chances += 0.3 * (self.follows_overlap[1:] + np.maximum(unsure[1:], unsure[:-1]))
        return chances.clip(0.001, 0.8)

    def stretches(self, rows: np.ndarray) -> Iterator[tuple[Recording, int, int]]:
        """The unbroken runs among these rows: a recording, the first step and the stop."""
        sources, numbers = self.sources[rows], self.numbers[rows]
        breaks = np.flatnonzero((np.diff(numbers) != 1) | (np.diff(sources) != 0)) + 1
        for first, stop in zip([0, *breaks], [*breaks, len(rows)], strict=True):
            yield self.recordings[sources[first]], int(numbers[first]), int(numbers[stop - 1]) + 1


def _rows(source: int, part: Part, is_kept: np.ndarray) -> tuple[np.ndarray, ...]:
    rows = np.flatnonzero((part.talkers == 1) & is_kept[part.first :][: len(part.talkers)])
    steps = part.read()[rows] if len(rows) else np.empty(0, part.dtype)
    overlaps = np.diff(np.cumsum(part.talkers == 2)[rows], prepend=0) > 0
    return np.full(len(rows), source), part.first + rows, steps, overlaps
