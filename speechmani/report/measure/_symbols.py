"""Placing symbols on a chart so that none is printed over another."""

from collections.abc import Sequence

import numpy as np

_RINGS, _DIRECTIONS = 12, 12


def place_symbols(
    wanted: np.ndarray, sizes: np.ndarray, obstacles: Sequence[np.ndarray] | np.ndarray = ()
) -> np.ndarray:
    """The free place that is nearest to each `wanted` one, taking the symbols in turn.

    Places are rows of (x, y) in the unit square, and `sizes` rows of (width, height). No symbol
    covers one of the `obstacles`, which are places too.

    >>> place_symbols(np.full((2, 2), 0.5), np.full((2, 2), 0.1)).round(2).tolist()
    [[0.5, 0.5], [0.5, 0.62]]
    """
    angles = np.linspace(0, 2 * np.pi, _DIRECTIONS, endpoint=False)
    directions = np.column_stack([np.sin(angles), np.cos(angles)])
    steps = np.vstack([[0, 0], *(0.4 * ring * directions for ring in range(1, _RINGS + 1))])
    taken = np.reshape(obstacles, (-1, 2))
    taken_sizes = np.full(taken.shape, 0.4 * sizes[:, 1].min())
    for place, size in zip(wanted, sizes, strict=True):
        candidates = (place + size[1] * steps).clip(size / 2, 1 - size / 2)
        gaps = np.abs(candidates[:, None] - taken) - (size + taken_sizes) / 2
        collisions = (gaps < 0).all(axis=2).sum(axis=1)
        taken = np.vstack([taken, candidates[collisions.argmin()]])
        taken_sizes = np.vstack([taken_sizes, size])
    return taken[-len(wanted) :]
