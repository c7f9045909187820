"""Placing symbols on a chart so that none is printed over another."""

from collections.abc import Sequence

import numpy as np

_DIRECTIONS = 12
_DISTANCES = np.arange(1.1, 6, 0.4)
"""In symbols' heights. A shorter line to a symbol could be taken for a diacritic."""


def place_symbols(
    wanted: np.ndarray, sizes: np.ndarray, obstacles: Sequence[np.ndarray] | np.ndarray = ()
) -> np.ndarray:
    """The free place that is nearest to each `wanted` one, taking the symbols in turn.

    Places are rows of (x, y) in the unit square, and `sizes` rows of (width, height). No symbol
    covers one of the `obstacles`, which are places too.

    >>> place_symbols(np.full((2, 2), 0.5), np.full((2, 2), 0.1)).round(2).tolist()
    [[0.5, 0.5], [0.5, 0.61]]
    """
    angles = np.linspace(0, 2 * np.pi, _DIRECTIONS, endpoint=False)
    directions = np.column_stack([np.sin(angles), np.cos(angles)])
    steps = np.vstack([[0, 0], *(distance * directions for distance in _DISTANCES)])
    taken = np.reshape(obstacles, (-1, 2))
    taken_sizes = np.full(taken.shape, 0.4 * sizes[:, 1].min())
    for number, (place, size) in enumerate(zip(wanted, sizes, strict=True)):
        candidates = (place + size[1] * steps).clip(size / 2, 1 - size / 2)
        collisions = _overlaps(candidates, size, taken, taken_sizes).astype(float)
        # A symbol that must move should not take the place that a later one wants.
        later = slice(number + 1, None)
        collisions[1:] += 0.01 * _overlaps(candidates[1:], size, wanted[later], sizes[later])
        taken = np.vstack([taken, candidates[collisions.argmin()]])
        taken_sizes = np.vstack([taken_sizes, size])
    return taken[-len(wanted) :]


def _overlaps(
    places: np.ndarray, size: np.ndarray, others: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    """How many of the `others` a symbol of this `size` would overlap at each of the `places`."""
    return (np.abs(places[:, None] - others) < (size + sizes) / 2).all(axis=2).sum(axis=1)
