"""One vector per token, pooled from its frames."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from speechmani.base import Segment, map_workers
from speechmani.corpus import Recording
from speechmani.features._frames import Frames
from speechmani.features._front_end import FrontEnd
from speechmani.features._matrix import FrameMatrix
from speechmani.features._pooling import part_means
from speechmani.features.extractors import Mfcc

# Each block's root of total variance, beside that of the front end's own frames.
_DURATION_WEIGHT = 0.26
_DURATION_WEIGHT_PROJECTED = 0.16

_LEAST_SPREAD = 0.1
_TASK_FRAMES = 20_000


def token_vectors(
    frames: Frames, recordings: Sequence[Recording], segments: Sequence[Sequence[Segment]]
) -> np.ndarray:
    """A float32 row for each of each recording's `segments`, ready for Euclidean distances."""
    return scaled_token_vectors(frames, recordings, segments)[0]


def scaled_token_vectors(
    frames: Frames,
    recordings: Sequence[Recording],
    segments: Sequence[Sequence[Segment]],
    scales: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The token vectors, and the `scales` that balance their blocks: fitted here, unless given."""
    counts = [len(each) for each in segments]
    times = np.array([(s.start, s.end) for each in segments for s in each]).reshape(-1, 2)
    spans = np.repeat([(s.start, s.stop) for s in map(frames.span, recordings)], counts, axis=0)
    front_end = frames.front_end
    cuts = _cuts(times, spans, front_end.pooling.margin_s)

    duration = np.log(np.maximum(np.diff(times), frames.step_s), dtype=np.float32)
    parts = [
        (_pooled(frames, cuts), 1.0),
        (duration, _DURATION_WEIGHT_PROJECTED if front_end.is_projected else _DURATION_WEIGHT),
    ]
    if front_end.token_cepstral_weight:
        parts.append((_pooled(frames.cepstral(), cuts), front_end.token_cepstral_weight))
    numbers = np.unique([recording.speaker for recording in recordings], return_inverse=True)[1]
    for part, _ in parts:
        _remove_speaker_means(part, np.repeat(numbers, counts), front_end.pooling.prior_tokens)
    if scales is None:
        sizes = np.array([np.linalg.norm(part) for part, _ in parts], np.float64)
        spreads = np.maximum(sizes / np.sqrt(max(len(times), 1)), _LEAST_SPREAD)
        scales = np.array([weight for _, weight in parts]) / spreads
    for (part, _), scale in zip(parts, scales, strict=True):
        part *= scale
    return np.hstack([part for part, _ in parts]), scales


def cepstral_reweighting(front_end: FrontEnd) -> np.ndarray:
    """The factors that turn a frame's weights on the MFCCs into a token's."""
    count = front_end.normalisation.cepstra
    of_tokens = np.linspace(*front_end.pooling.cepstral_weights, count)
    return of_tokens / np.linspace(*front_end.normalisation.cepstral_weights, count)


def _cuts(times: np.ndarray, spans: np.ndarray, margin_s: float) -> np.ndarray:
    """The six edges of each token's parts, as fractional rows inside its recording's span."""
    thirds = np.linspace(times[:, 0], times[:, 1], 4, axis=1)
    edges = np.column_stack([times[:, 0] - margin_s, thirds, times[:, 1] + margin_s])
    return np.clip(spans[:, :1] + edges / Frames.step_s, spans[:, :1], spans[:, 1:] - 1e-3)


def _pooled(frames: Frames, cuts: np.ndarray) -> np.ndarray:
    matrix, front_end = frames.unstacked, frames.front_end
    mixing = np.diag(front_end.pooling.part_weights)
    if front_end.is_projected:
        mixing = np.array([front_end.pooling.projected_part_weights])
    task_of = np.cumsum(cuts[:, -1] - cuts[:, 0]) // _TASK_FRAMES
    tasks = np.split(cuts, np.flatnonzero(np.diff(task_of)) + 1)
    pooled = np.concatenate(list(map_workers(partial(_pool, matrix, mixing), tasks, "Pooling")))
    if isinstance(front_end, Mfcc):
        pooled *= cepstral_reweighting(front_end)
    elif front_end.is_projected:
        pooled /= np.maximum(np.linalg.norm(pooled, axis=2, keepdims=True), 1e-12)
    return pooled.reshape(len(cuts), len(mixing) * matrix.shape[1])


def _pool(matrix: FrameMatrix, mixing: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Read each token's frames, end to end, and mix the means of its parts."""
    firsts = cuts[:, 0].astype(np.intp)
    counts = cuts[:, -1].astype(np.intp) + 1 - firsts
    shifts = firsts + counts - np.cumsum(counts)
    frames = matrix[np.arange(counts.sum()) + np.repeat(shifts, counts)]
    return (mixing @ part_means(frames, cuts - shifts[:, None])).astype(np.float32)


def _remove_speaker_means(vectors: np.ndarray, speakers: np.ndarray, prior_tokens: int) -> None:
    """Remove a little less from a speaker with few tokens, whose mean is also their phones'."""
    if len(vectors):
        vectors -= vectors.mean(axis=0, dtype=np.float64)
    for speaker in np.unique(speakers):
        own = speakers == speaker
        vectors[own] -= vectors[own].sum(axis=0, dtype=np.float64) / (own.sum() + prior_tokens)
