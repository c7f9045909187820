"""From what was extracted to the frames that are learned from, speaker by speaker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Protocol

import numpy as np

from speechmani.base import map_workers
from speechmani.features._cache import NORMALISED, cache_folder, digest
from speechmani.features._cache_entry import CacheEntry
from speechmani.features._front_end import FrontEnd, LinearMap
from speechmani.features._matrix import NO_CONTEXT, FrameMatrix
from speechmani.features._source import FrameSource, batches
from speechmani.features._speaker_statistics import SpeakerStatistics

_SHARD_FRAMES = 120_000


class FrameMaker(Protocol):
    def __call__(self, source: FrameSource, rows: slice) -> np.ndarray: ...
    def key(self) -> str: ...


@dataclass(frozen=True, eq=False)
class _Normaliser:
    speaker: SpeakerStatistics
    linear: LinearMap
    limit_sd: float

    def __call__(self, source: FrameSource, rows: slice) -> np.ndarray:
        if source.embedding is None:
            values = self.speaker.level.bands(source.spectra[rows])
            if source.shared_bands is not None:
                values = self.speaker.completed(values[:, : source.shared_bands])
        else:
            values = source.embedding[rows]
        frames = (values - self.linear.mean) @ self.linear.matrix
        if self.linear.weights is None:
            return frames / np.maximum(np.linalg.norm(frames, axis=1, keepdims=True), 1e-12)
        return frames.clip(-self.limit_sd, self.limit_sd) * self.linear.weights

    def key(self) -> str:
        arrays = (each.tobytes() for each in vars(self.linear).values() if each is not None)
        return digest(self.speaker.level, self.limit_sd, *arrays)


def normalise(
    sources: Sequence[FrameSource],
    speakers: Mapping[str, SpeakerStatistics],
    front_end: FrontEnd,
    warp: float = 1.0,
) -> FrameMatrix:
    """Write the sources' normalised frames to the cache, unless they are there."""
    settings = front_end.normalisation
    normalisers = {
        name: _Normaliser(speaker, front_end.normaliser(speaker, warp), settings.limit_sd)
        for name, speaker in speakers.items()
    }
    width = next(iter(normalisers.values())).linear.matrix.shape[1]
    dtype, context = ("<f2", NO_CONTEXT) if front_end.is_projected else ("<f4", settings.context)
    return sharded(sources, normalisers, width, dtype, context)


def sharded(
    sources: Sequence[FrameSource],
    makers: Mapping[str, FrameMaker],
    width: int,
    dtype: str,
    context: tuple[tuple[int, float], ...],
) -> FrameMatrix:
    """The matrix of the frames that each source's speaker's maker gives."""
    keys = {speaker: maker.key() for speaker, maker in makers.items()}
    groups = batches(sources, len, _SHARD_FRAMES)
    tasks = []
    for group in groups:
        key = digest([(source.key, keys[source.speaker]) for source in group])
        folder = cache_folder() / NORMALISED if all(s.spectra.folder for s in group) else None
        shard = CacheEntry(folder, key, (sum(map(len, group)), width), dtype)
        tasks.append((shard, [(source, makers[source.speaker]) for source in group]))
    return FrameMatrix(
        shards=tuple(map_workers(_write_shard, tasks, "Normalising frames")),
        starts=np.cumsum([0, *map(len, sources)]),
        shard_of=np.repeat(np.arange(len(groups)), [len(group) for group in groups]),
        stored_at=np.array([at for g in groups for at in accumulate(map(len, g[:-1]), initial=0)]),
        context=context,
    )


def _write_shard(task: tuple[CacheEntry, list[tuple[FrameSource, FrameMaker]]]) -> CacheEntry:
    shard, members = task
    if shard.is_complete():
        shard.mark_used()
        return shard
    return shard.written(apply(s, rows) for s, apply in members for rows in s.blocks())
