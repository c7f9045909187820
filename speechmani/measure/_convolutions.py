"""Small convolutional networks. The recipes that train them run this same code on PyTorch.

Arrays are ``(..., channels, positions, frames)``, where a position is a band of frequencies.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np

Array: TypeAlias = Any
"""NumPy's array when measuring, and PyTorch's tensor when training."""


@dataclass(frozen=True)
class Layer:
    """A convolution. `taps` is its size over frequency and over time."""

    inputs: int
    outputs: int
    taps: tuple[int, int] = (1, 1)
    dilation: int = 1


class Convolutions:
    layers: ClassVar[Mapping[str, Layer]]

    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.weights = weights

    @classmethod
    def shipped(cls, name: str) -> Self:
        with files(__package__).joinpath(name).open("rb") as file:
            return cls({name: array.astype(np.float32) for name, array in np.load(file).items()})

    def refine(self, values: Array, *names: str) -> Array:
        for name in names:
            values = values + self.convolve(name, self.rectify(values))
        return values

    def rectify(self, values: Array) -> Array:
        return np.maximum(values, np.zeros_like(values[0]))

    def convolve(self, name: str, values: Array) -> Array:
        """One matrix product, on a shifted copy of `values` for each tap."""
        layer = self.layers[name]
        channels, positions, frames = values.shape
        if layer.taps != (1, 1):
            shifted = np.zeros((channels, *layer.taps, positions, frames), np.float32)
            for row, column in np.ndindex(layer.taps):
                rows = _overlap((row - layer.taps[0] // 2) * layer.dilation, positions)
                columns = _overlap((column - layer.taps[1] // 2) * layer.dilation, frames)
                shifted[:, row, column, rows[0], columns[0]] = values[:, rows[1], columns[1]]
            values = shifted
        kernel = self.weights[name].reshape(layer.outputs, -1)
        result = kernel @ values.reshape(-1, positions * frames)
        result += self.weights[f"{name}_bias"][:, None]
        return result.reshape(-1, positions, frames)


def _overlap(shift: int, size: int) -> tuple[slice, slice]:
    """The indices i, and i + `shift`, at which both lie inside an axis."""
    count, start = max(size - abs(shift), 0), max(-shift, 0)
    return slice(start, start + count), slice(start + shift, start + shift + count)
