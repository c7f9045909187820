"""Adding pitch and formants to tokens' vectors, as far as the labels show them to matter."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from scipy import special
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_score

from speechmani.base import UNKNOWN, Segment
from speechmani.corpus import Recording
from speechmani.features import Frames
from speechmani.geometry import sample_rows
from speechmani.measure import token_contours

PITCH_WEIGHTS, FORMANT_WEIGHTS = (0.0, 1.0, 5.0), (0.0, 0.7)
"""Each block's root of total variance, beside that of the front end's own vectors."""
CLEARLY_BETTER = 0.8
_MOST_LABELS = 600
_MOST_TOKENS = 1000
_NO_CLUSTERS, _CLEAR_CLUSTERS = 0.15, 0.4
"""Mean silhouettes. Mandarin's tones have about 0.1 in the spectrum, and 0.5 with their pitch."""

Segments = Sequence[Sequence[Segment]]


def cue_scales(
    frames: Frames, recordings: Sequence[Recording], segments: Segments, vectors: np.ndarray
) -> np.ndarray:
    """The factors of the pitch and of the formants under which each label best finds its like.

    With one label of each kind there is nothing to test. Pitch then counts only if the tokens
    cluster around those labels by their pitch, and not by their spectrum.
    """
    labels = np.array([segment.label for each in segments for segment in each])
    rows = np.flatnonzero(labels != UNKNOWN)
    rows = rows[:: 1 + len(rows) // _MOST_LABELS]
    if len(set(labels[rows])) < 2:
        return np.zeros(2)
    is_testable = len(rows) >= 2 * len(set(labels[rows]))
    may_be_tones = _silhouette(vectors, labels) < _NO_CLUSTERS
    if not (may_be_tones or is_testable):
        return np.zeros(2)
    contours = token_contours(frames, recordings, segments)
    units = np.array([_size(vectors) / max(_size(each), 1e-3) for each in contours])
    usual, tonal = (0.0, 0.0), (PITCH_WEIGHTS[-1], 0.0)
    with_pitch = _joined(vectors, contours, units * tonal)
    if may_be_tones and _silhouette(with_pitch, labels) > _CLEAR_CLUSTERS:
        usual = tonal
    if is_testable:
        losses = {
            weights: _loss(
                _joined(vectors[rows], [c[rows] for c in contours], units * weights), labels[rows]
            )
            for weights in product(PITCH_WEIGHTS, FORMANT_WEIGHTS)
        }
        best = min(losses, key=losses.__getitem__)
        usual = best if losses[best] < CLEARLY_BETTER * losses[usual] else usual
    return units * usual


def with_cues(
    frames: Frames,
    recordings: Sequence[Recording],
    segments: Segments,
    vectors: np.ndarray,
    scales: np.ndarray,
) -> np.ndarray:
    return (
        _joined(vectors, token_contours(frames, recordings, segments), scales)
        if scales.any()
        else vectors
    )


def weighted_by_labels(
    frames: Frames, recordings: Sequence[Recording], segments: Segments, vectors: np.ndarray
) -> np.ndarray:
    return with_cues(
        frames, recordings, segments, vectors, cue_scales(frames, recordings, segments, vectors)
    )


def _joined(vectors: np.ndarray, contours: Sequence[np.ndarray], scales: np.ndarray) -> np.ndarray:
    blocks = (np.float32(scale) * each for each, scale in zip(contours, scales, strict=True))
    return np.hstack([vectors, *blocks])


def _size(vectors: np.ndarray) -> float:
    return float(np.sqrt(vectors.var(axis=0).sum()))


def _silhouette(vectors: np.ndarray, labels: np.ndarray) -> float:
    """How clearly the tokens fall into clusters, when each goes with the nearest class's mean."""
    classes = dict.fromkeys(labels[labels != UNKNOWN])
    means = [vectors[labels == label].mean(axis=0) for label in classes]
    some = vectors[sample_rows(len(vectors), _MOST_TOKENS, 0)]
    nearest = cdist(some, means).argmin(axis=1)
    return float(silhouette_score(some, nearest)) if 1 < len(set(nearest)) < len(some) else 0.0


def _loss(vectors: np.ndarray, labels: np.ndarray) -> float:
    """How seldom a token's near neighbours share its label, at the best sharpness of "near"."""
    distances = cdist(vectors, vectors, "sqeuclidean")
    distances = distances / (distances.mean() + 1e-12) + np.diag(np.full(len(labels), np.inf))
    chances = (special.softmax(-sharpness * distances, axis=1) for sharpness in (3, 6, 12, 24, 48))
    return (
        min(-np.log((each * (labels[:, None] == labels)).sum(1) + 0.02).mean() for each in chances)
        + 0.1
    )
