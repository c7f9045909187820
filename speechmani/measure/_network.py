"""The formant network. The recipe that trains it runs this same code on PyTorch's tensors.

Arrays are ``(..., channels, positions, frames)``, where a position is a band of frequencies.
Convolutions over frequency and time find the resonances. A summary of each whole frame, followed
over about a third of a second and given the length of the speaker's tract, tells which is which.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, TypeAlias

import numpy as np

from speechmani.measure._spectrogram import BINS, POSITIONS, SUB_BINS

Array: TypeAlias = Any
"""NumPy's array when tracking, and PyTorch's tensor when training."""

FORMANTS = 4
USUAL_LENGTH_CM = 15.5
LENGTH_SPREAD = 0.15
"""The network takes and gives a tract's length as log(length / USUAL_LENGTH_CM) / LENGTH_SPREAD."""
USUAL_BANDWIDTH_HZ = 150.0

_LOCAL, _NARROW, _SUMMARY = 24, 8, 112


@dataclass(frozen=True)
class Layer:
    """A convolution. `taps` is its size over frequency and over time."""

    inputs: int
    outputs: int
    taps: tuple[int, int] = (1, 1)
    dilation: int = 1


LAYERS = {
    "stem": Layer(SUB_BINS + 1, _LOCAL, (3, 3)),
    "peaks_1": Layer(_LOCAL, _LOCAL, (3, 1)),
    "peaks_2": Layer(_LOCAL, _LOCAL, (3, 1), 2),
    "peaks_3": Layer(_LOCAL, _LOCAL, (1, 3)),
    "narrow": Layer(_LOCAL, _NARROW),
    "summarise": Layer(_NARROW * POSITIONS, _SUMMARY),
    "context_1": Layer(_SUMMARY, _SUMMARY, (1, 3)),
    "context_2": Layer(_SUMMARY, _SUMMARY, (1, 3), 3),
    "length_votes": Layer(_SUMMARY, 2),
    "given_length": Layer(1, _SUMMARY),
    "context_3": Layer(_SUMMARY, _SUMMARY, (1, 3), 8),
    "context_4": Layer(_SUMMARY, _SUMMARY, (1, 3), 2),
    "audible": Layer(_SUMMARY, FORMANTS),
    "spread": Layer(_SUMMARY, _NARROW * POSITIONS),
    "widen": Layer(_NARROW, _LOCAL),
    "tracks_1": Layer(_LOCAL, _LOCAL, (3, 1)),
    "tracks_2": Layer(_LOCAL, _LOCAL, (1, 3), 2),
    "tracks_3": Layer(_LOCAL, _LOCAL, (3, 1)),
    "frequency": Layer(_LOCAL, FORMANTS * SUB_BINS),
    "bandwidth": Layer(_LOCAL, FORMANTS),
}
REACH = sum(layer.dilation * (layer.taps[1] // 2) for layer in LAYERS.values())
"""No frame further away than this affects a frame's result."""


@dataclass(frozen=True)
class Encoding:
    """What the network makes of a sound before it is told whose it is.

    Each frame votes for a `length` of the tract, with the weight exp(`log_weight`).
    """

    local: Array
    summary: Array
    length: Array
    log_weight: Array


@dataclass(frozen=True)
class Beliefs:
    frequency: Array
    """``(..., formants, bins, frames)``: log probabilities, up to a constant."""
    bandwidth: Array
    """``(..., formants, positions, frames)``: log(B / USUAL_BANDWIDTH_HZ), were it there."""
    audible: Array
    """``(..., formants, frames)``: the log odds that the sound shows this formant at all."""


class Network:
    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.weights = weights

    def encode(self, seen: Array) -> Encoding:
        local = self.convolve("stem", seen)
        local = self._refine(local, "peaks_1", "peaks_2", "peaks_3")
        narrow = self.convolve("narrow", self.rectify(local))
        summary = self.convolve("summarise", _regrouped(narrow, _NARROW * POSITIONS, 1))
        summary = self._refine(summary, "context_1", "context_2")
        votes = self.convolve("length_votes", self.rectify(summary))
        return Encoding(local, summary, votes[..., 0, 0, :], votes[..., 1, 0, :])

    def decode(self, encoding: Encoding, length: Array) -> Beliefs:
        """`length` is ``(..., 1, 1, 1)``."""
        summary = encoding.summary + self.convolve("given_length", length)
        summary = self.rectify(self._refine(summary, "context_3", "context_4"))
        narrow = _regrouped(self.convolve("spread", summary), _NARROW, POSITIONS)
        local = encoding.local + self.convolve("widen", narrow)
        local = self.rectify(self._refine(local, "tracks_1", "tracks_2", "tracks_3"))
        frequency = _regrouped(self.convolve("frequency", local), FORMANTS, SUB_BINS, POSITIONS)
        return Beliefs(
            _regrouped(frequency.swapaxes(-2, -3), FORMANTS, BINS, axes=3),
            self.convolve("bandwidth", local),
            self.convolve("audible", summary)[..., 0, :],
        )

    def _refine(self, values: Array, *names: str) -> Array:
        for name in names:
            values = values + self.convolve(name, self.rectify(values))
        return values

    def rectify(self, values: Array) -> Array:
        return np.maximum(values, np.zeros_like(values[0]))

    def convolve(self, name: str, values: Array) -> Array:
        """One matrix product, on a shifted copy of `values` for each tap."""
        layer = LAYERS[name]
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


@cache
def trained_network() -> Network:
    with files(__package__).joinpath("formant_tracker.npz").open("rb") as file:
        return Network({name: array.astype(np.float32) for name, array in np.load(file).items()})


def _regrouped(values: Array, *shape: int, axes: int = 2) -> Array:
    """Give `shape` to the last `axes` axes before the frames."""
    return values.reshape(*values.shape[: -1 - axes], *shape, values.shape[-1])


def _overlap(shift: int, size: int) -> tuple[slice, slice]:
    """The indices i, and i + `shift`, at which both lie inside an axis."""
    count, start = max(size - abs(shift), 0), max(-shift, 0)
    return slice(start, start + count), slice(start + shift, start + shift + count)
