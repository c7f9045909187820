"""The formant network.

Convolutions over frequency and time find the resonances. A summary of each whole frame, followed
over about a third of a second and given the length of the speaker's tract, tells which is which.
"""

from dataclasses import dataclass
from functools import cache

from speechmani.measure._convolutions import Array, Convolutions, Layer
from speechmani.measure._spectrogram import BINS, POSITIONS, SUB_BINS

FORMANTS = 4
USUAL_LENGTH_CM = 15.5
LENGTH_SPREAD = 0.15
"""The network takes and gives a tract's length as log(length / USUAL_LENGTH_CM) / LENGTH_SPREAD."""
USUAL_BANDWIDTH_HZ = 150.0

_LOCAL, _NARROW, _SUMMARY = 24, 8, 112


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


class Network(Convolutions):
    layers = LAYERS

    def encode(self, seen: Array) -> Encoding:
        local = self.convolve("stem", seen)
        local = self.refine(local, "peaks_1", "peaks_2", "peaks_3")
        narrow = self.convolve("narrow", self.rectify(local))
        summary = self.convolve("summarise", _regrouped(narrow, _NARROW * POSITIONS, 1))
        summary = self.refine(summary, "context_1", "context_2")
        votes = self.convolve("length_votes", self.rectify(summary))
        return Encoding(local, summary, votes[..., 0, 0, :], votes[..., 1, 0, :])

    def decode(self, encoding: Encoding, length: Array) -> Beliefs:
        """`length` is ``(..., 1, 1, 1)``."""
        summary = encoding.summary + self.convolve("given_length", length)
        summary = self.rectify(self.refine(summary, "context_3", "context_4"))
        narrow = _regrouped(self.convolve("spread", summary), _NARROW, POSITIONS)
        local = encoding.local + self.convolve("widen", narrow)
        local = self.rectify(self.refine(local, "tracks_1", "tracks_2", "tracks_3"))
        frequency = _regrouped(self.convolve("frequency", local), FORMANTS, SUB_BINS, POSITIONS)
        return Beliefs(
            _regrouped(frequency.swapaxes(-2, -3), FORMANTS, BINS, axes=3),
            self.convolve("bandwidth", local),
            self.convolve("audible", summary)[..., 0, :],
        )


@cache
def trained_network() -> Network:
    return Network.shipped("formant_tracker.npz")


def _regrouped(values: Array, *shape: int, axes: int = 2) -> Array:
    """Give `shape` to the last `axes` axes before the frames."""
    return values.reshape(*values.shape[: -1 - axes], *shape, values.shape[-1])
