"""Telling whether two files hold the same speech, though one was amplified or resampled."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from speechmani.base import map_workers
from speechmani.corpus._records import LOWEST_RATE, PAST_END_S, Recording
from speechmani.corpus.audio._samples import read_samples

_PLACES, _STEPS, _PLACE_S = 4, 16, 1.0
_SAME_DURATION_S = 0.005
_FORMAT_2_STEPS = 20


class Fingerprint:
    """A recording's duration, and how its loudness runs in a few places from start to end."""

    def __init__(self, recording: Recording) -> None:
        self._recording, self._numbers = recording, tuple[float, ...]()

    @property
    def numbers(self) -> tuple[float, ...]:
        self._numbers = self._numbers or self._measured()
        return self._numbers

    @classmethod
    def take_all(cls, fingerprints: Iterable[Self]) -> None:
        """On all the workers, since compressed audio is slow to decode."""
        new = [each for each in fingerprints if not each._numbers]
        measured = map_workers(cls._measured, new, "Taking fingerprints")
        for each, numbers in zip(new, measured, strict=True):
            each._numbers = numbers

    def _measured(self) -> tuple[float, ...]:
        mixed = replace(self._recording, channel=None)
        length = min(_PLACE_S, mixed.duration_s / _PLACES)
        # The places of a short recording meet, and one read is much quicker than four.
        places = 1 if length < _PLACE_S else _PLACES
        length *= _PLACES / places
        starts = np.linspace(0, mixed.duration_s - length, places).tolist()
        heard = [read_samples(mixed, start, start + length, LOWEST_RATE) for start in starts]
        return self._loudness(np.concatenate(heard), _PLACES * _STEPS)

    def matches(self, stored: Sequence[float]) -> bool:
        if len(stored) == 1:  # Results that had no record give only their duration.
            return abs(stored[0] - self._recording.duration_s) <= PAST_END_S
        if abs(stored[0] - (recording := self._recording).duration_s) >= _SAME_DURATION_S:
            return False
        if len(stored) == 1 + _FORMAT_2_STEPS:
            opening = read_samples(recording, 0, 3, recording.sample_rate)
            own, least = self._loudness(opening, _FORMAT_2_STEPS), 0.9
        else:
            own, least = self.numbers, 0.99
        with np.errstate(invalid="ignore", divide="ignore"):
            return own == tuple(stored) or np.corrcoef(own[1:], stored[1:])[0, 1] > least

    def _loudness(self, samples: np.ndarray, steps: int) -> tuple[float, ...]:
        size, longer = divmod(len(samples), steps)
        first, rest = np.split(samples, [longer * (size + 1)])
        parts = first.reshape(longer, size + 1), rest.reshape(steps - longer, size)
        spreads = np.concatenate([each.std(axis=1) for each in parts]).tolist()
        return (self._recording.duration_s, *(float(f"{each:.3g}") for each in spreads))
