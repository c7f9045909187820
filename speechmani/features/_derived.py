"""Frames that some function makes of an encoder's, kept in the cache like any others."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from speechmani.features._cache import digest
from speechmani.features._matrix import NO_CONTEXT, FrameMatrix
from speechmani.features._source import FrameSource
from speechmani.features._speaker_normalisation import sharded
from speechmani.features._speaker_statistics import SpeakerStatistics


@dataclass(frozen=True, eq=False)
class _Deriver:
    name: str
    function: Callable[[np.ndarray], np.ndarray]
    reach: int
    mean: np.ndarray

    def __call__(self, source: FrameSource, rows: slice) -> np.ndarray:
        assert source.embedding is not None
        wanted = np.arange(rows.start - self.reach, rows.stop + self.reach)
        wanted = wanted.clip(source.rows.start, source.rows.stop - 1)
        values = source.embedding[wanted[0] : wanted[-1] + 1] - self.mean
        return self.function(values[wanted - wanted[0]])

    def key(self) -> str:
        return digest(self.name, self.mean.tobytes())


def derive(
    sources: Sequence[FrameSource],
    speakers: Mapping[str, SpeakerStatistics],
    name: str,
    function: Callable[[np.ndarray], np.ndarray],
    width: int,
    reach: int,
) -> FrameMatrix:
    makers = {who: _Deriver(name, function, reach, s.embedding_mean) for who, s in speakers.items()}
    return sharded(sources, makers, width, "<f2", NO_CONTEXT)
