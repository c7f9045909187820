"""A small convolutional network that hears classes of sound, and boundaries, in any language."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from speechmani.base import Rows
from speechmani.features import Frames, Spectra, band_edges_hz
from speechmani.phones._passages import MARGIN, Passages, enumerate_frames
from speechmani.phones.boundaries._sound_classes import CLASSES
from speechmani.phones.decode._states import STATES

DILATIONS = (1, 2, 4, 1)
FIRST_TAPS, TAPS = 5, 3
TOP_HZ = 7400.0

_REACH = FIRST_TAPS // 2 + sum(DILATIONS)
_PREFIX = "boundaries."


@dataclass(frozen=True, eq=False)
class Bands:
    """A corpus's standardised mel bands, moved to the frequencies of bands that end at `TOP_HZ`."""

    matrix: Rows
    mixing: np.ndarray

    @classmethod
    def of(cls, frames: Frames) -> Self:
        own = band_edges_hz(frames.front_end.spectra, frames.front_end.top_hz or TOP_HZ)[1:-1]
        wanted = band_edges_hz(Spectra(), TOP_HZ)[1:-1]
        mixing = [np.interp(wanted, own, band, right=0) for band in np.eye(len(own))]
        return cls(frames.log_mel().unstacked, np.array(mixing, np.float32))

    @property
    def shape(self) -> tuple[int, int]:
        return self.matrix.shape[0], self.mixing.shape[1]

    def __getitem__(self, index: Any, /) -> np.ndarray:
        return self.matrix[index] @ self.mixing


@dataclass(frozen=True, eq=False)
class ClassScores:
    """For each frame, the log-likelihood of each state of each class of sound, up to a constant.

    A boundary just before frame t, from a sound of class a to one of class b, has the log odds
    ``ends[t, a] + starts[t, b]``. The last class is `ANY_CLASS`.
    """

    states: np.ndarray
    ends: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, states: np.ndarray, ends: np.ndarray, starts: np.ndarray) -> Self:
        """Complete them with `ANY_CLASS`, which is the average of all classes but the pause."""
        states = states - states.max(axis=(1, 2), keepdims=True)
        any_state = np.log(np.exp(states[:, 1:]).mean(axis=1, keepdims=True) + 1e-30)
        edges = (np.column_stack([each, each[:, 1:].mean(axis=1)]) for each in (ends, starts))
        return cls(np.concatenate([states, any_state], axis=1), *edges)

    def __getitem__(self, rows: slice) -> Self:
        return type(self)(self.states[rows], self.ends[rows], self.starts[rows])

    def by_phone(self, classes: np.ndarray) -> np.ndarray:
        """`STATES` columns for each phone, given the `classes` of its states."""
        return self.states[:, classes, np.arange(STATES)].reshape(len(self.states), -1)


@dataclass(frozen=True, eq=False)
class BoundaryNetwork:
    """Each of `kernels` is ``(taps, inputs, outputs)``. recipes/train_boundaries.py makes them."""

    kernels: tuple[np.ndarray, ...]
    biases: tuple[np.ndarray, ...]

    @classmethod
    def taken_from(cls, arrays: dict[str, np.ndarray]) -> Self | None:
        """Remove its arrays from a file's, if it is among them. Bad shapes raise ValueError."""
        own = {n: arrays.pop(n).astype(np.float32) for n in list(arrays) if n.startswith(_PREFIX)}
        if not own:
            return None
        layers, kinds = range(len(DILATIONS) + 2), ("kernel", "bias")
        network = cls(*(tuple(own[f"{_PREFIX}{kind}{n}"] for n in layers) for kind in kinds))
        network._outputs(np.zeros((2 * _REACH + 1, Spectra().mel_bands), np.float32))
        return network

    def arrays(self) -> Mapping[str, np.ndarray]:
        kinds = {"kernel": self.kernels, "bias": self.biases}.items()
        return {f"{_PREFIX}{k}{n}": a.astype("f2") for k, own in kinds for n, a in enumerate(own)}

    def __call__(self, bands: Bands, passages: Passages) -> ClassScores:
        """The scores of the rows that `Passages.read` gives."""
        outputs = self._outputs(passages.read(bands, MARGIN + _REACH))
        passage = enumerate_frames(passages.lengths + 2 * MARGIN)[0]
        outputs = outputs[np.arange(len(passage)) + 2 * _REACH * passage]
        return ClassScores.of(outputs[..., :STATES], outputs[..., STATES], outputs[..., STATES + 1])

    def _outputs(self, inputs: np.ndarray) -> np.ndarray:
        hidden = np.maximum(self._convolve(0, inputs, 1), 0)
        for layer, dilation in enumerate(DILATIONS, start=1):
            change = np.maximum(self._convolve(layer, hidden, dilation), 0)
            hidden = hidden[dilation:-dilation] + change
        return self._convolve(-1, hidden, 1).reshape(len(hidden), len(CLASSES), STATES + 2)

    def _convolve(self, layer: int, rows: np.ndarray, dilation: int) -> np.ndarray:
        kernel = self.kernels[layer]
        count = len(rows) - dilation * (len(kernel) - 1)
        taps = (rows[dilation * n :][:count] @ tap for n, tap in enumerate(kernel))
        return sum(taps, self.biases[layer])
