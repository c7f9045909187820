"""Averaging frames over stretches of time."""

import numpy as np
from scipy import sparse

_INSTANT = 1e-4


def part_means(frames: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """The mean frame between each two neighbouring `cuts`, which are fractional row numbers.

    A frame weighs as much as lies inside, and a part of no length takes the frame where it is.

    >>> part_means(np.array([[0.0], [2.0], [4.0]]), np.array([[0, 2, 2, 2.5]])).tolist()
    [[[1.0], [4.0], [4.0]]]
    """
    starts = np.minimum(cuts[:, :-1], len(frames) - _INSTANT)
    ends = np.maximum(cuts[:, 1:], starts + _INSTANT)
    shape, starts, ends = starts.shape, starts.reshape(-1), ends.reshape(-1)
    firsts = np.floor(starts).astype(np.intp)
    counts = np.ceil(ends).astype(np.intp) - firsts
    edges, part = np.append(0, counts.cumsum()), np.repeat(np.arange(len(counts)), counts)
    rows = (firsts - edges[:-1])[part] + np.arange(len(part))
    inside = np.minimum(rows + 1, ends[part]) - np.maximum(rows, starts[part])
    shares = (inside / (ends - starts)[part]).astype(np.float32)
    weights = sparse.csr_array(
        (shares, rows.clip(0, len(frames) - 1), edges), (len(counts), len(frames))
    )
    return (weights @ np.asarray(frames, np.float32)).reshape(*shape, frames.shape[1])
