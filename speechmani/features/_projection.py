"""Fitting the map from a wide embedding to a few of its principal components."""

from collections.abc import Mapping, Sequence

import numpy as np

from speechmani.base import map_workers
from speechmani.features._front_end import Projection
from speechmani.features._source import FrameSource, batches
from speechmani.features._speaker_statistics import SpeakerStatistics

COMPONENTS = 128
WHITENING = 0.15
"""Each component is scaled by its variance to the power of minus this; 0.5 would whiten fully."""

_FITTED_FRAMES = 200_000
_TASK_FRAMES, _PRODUCT_FRAMES = 100_000, 8192


def fit_projection(
    sources: Sequence[FrameSource], speakers: Mapping[str, SpeakerStatistics]
) -> Projection:
    """Standardise the frames, less their speakers' means, and find their principal components."""
    stride = max(2, sum(map(len, sources)) // _FITTED_FRAMES)
    tasks = [
        [(source, speakers[source.speaker], stride) for source in group]
        for group in batches(sources, len, _TASK_FRAMES)
    ]
    scatter = np.asarray(sum(map_workers(_scatter, tasks, "Fitting the projection")))
    variance = np.diag(scatter)
    scale = np.where(variance > 0, variance, np.inf) ** -0.5
    eigenvalues, eigenvectors = np.linalg.eigh(scatter * np.outer(scale, scale))
    eigenvalues, eigenvectors = (
        eigenvalues[::-1][:COMPONENTS],
        eigenvectors[:, ::-1][:, :COMPONENTS],
    )
    return Projection.of(
        scale[:, None] * eigenvectors * np.maximum(eigenvalues, 1e-3) ** -WHITENING
    )


def _scatter(task: list[tuple[FrameSource, SpeakerStatistics, int]]) -> np.ndarray:
    width = len(task[0][1].embedding_mean)
    total = np.zeros((width, width))
    # One product for many short recordings is several times as quick as one for each.
    for group in batches(task, lambda each: len(each[0]), _PRODUCT_FRAMES):
        parts = (_weighed(*each, rows) for each in group for rows in each[0].blocks())
        for centred in parts if len(group) == 1 else [np.vstack(list(parts))]:
            total += centred.T @ centred
    return total


def _weighed(
    source: FrameSource, speaker: SpeakerStatistics, stride: int, rows: slice
) -> np.ndarray:
    assert source.embedding is not None
    weights = speaker.level.weights(source.loudness_db(rows))[::stride, None]
    centred = source.embedding[np.arange(rows.start, rows.stop, stride)] - speaker.embedding_mean
    centred *= np.sqrt(weights)
    return centred
