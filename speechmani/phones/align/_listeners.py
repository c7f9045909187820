"""What can be heard in any language before anything is learned from the corpus."""

from dataclasses import dataclass
from importlib import resources
from typing import Protocol, Self

import numpy as np

from speechmani.base import StrPath, blocks
from speechmani.phones.align._lattice import STATES
from speechmani.phones.align._sound_classes import CLASSES
from speechmani.phones.align._spectra import BAND_EDGES_HZ, Voice

DILATIONS = (1, 2, 4, 1)
FIRST_TAPS, TAPS = 5, 3
INPUT_SCALE_DB = 15.0
WEIGHTS_FILE = "field_boundaries.npz"

CREDIT = (
    "The boundary network learned from VoxAngeles (Chodroff, Pažon, Baker and Moran 2024). Its "
    "licence is CC BY-NC 4.0, which rules out commercial use; --prior none does without it."
)

_REACH_FRAMES = FIRST_TAPS // 2 + sum(DILATIONS)
_BLOCK_FRAMES = 4000


@dataclass(frozen=True, eq=False)
class Cues:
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


class Listener(Protocol):
    @property
    def credit(self) -> str: ...

    def cues(self, bands: np.ndarray, voice: Voice) -> Cues: ...


class BandEnergies:
    """Tells classes apart by the energy in three bands, with no training."""

    credit = ""

    def cues(self, bands: np.ndarray, voice: Voice) -> Cues:
        heights = ((bands - voice.floor) / np.maximum(voice.peak - voice.floor, 1)).clip(0, 1)
        regions = np.searchsorted([500, 3000], BAND_EDGES_HZ[1:-1])
        energies = np.column_stack([heights[:, regions == each].mean(axis=1) for each in range(3)])
        typical = np.array([_typical_energies(name) for name in CLASSES], np.float32)
        scores = -np.sum((energies[:, None] - typical) ** 2, axis=2) / (2 * 0.15**2)
        flat = np.zeros_like(scores)
        return Cues.of(np.repeat(scores[..., None], STATES, axis=2), flat, flat)


def _typical_energies(sound_class: str) -> tuple[float, float, float]:
    """In each region of the spectrum, from 0 at the noise floor to 1 at the speaker's peak."""
    match sound_class.split():
        case ["pause"]:
            return 0.1, 0.1, 0.1
        case [*_, "vowel"]:
            return 0.85, 0.75, 0.6
        case ["voiced", "stop"]:
            return 0.6, 0.3, 0.25
        case [_, "stop"]:
            return 0.3, 0.3, 0.3
        case ["voiced", "fricative"]:
            return 0.6, 0.45, 0.4
        case [_, "fricative"]:
            return 0.35, 0.45, 0.5
        case [_, "sibilant"] | ["affricate"]:
            return 0.35, 0.45, 0.8
    return 0.8, 0.55, 0.35


@dataclass(frozen=True, eq=False)
class BoundaryNetwork:
    """A small convolutional network that learned classes and boundaries from field word lists.

    Each of `kernels` is ``(taps, inputs, outputs)``. recipes/train_boundaries.py makes them.
    """

    kernels: tuple[np.ndarray, ...]
    biases: tuple[np.ndarray, ...]

    credit = CREDIT

    @classmethod
    def shipped(cls) -> Self:
        with resources.files(__package__).joinpath(WEIGHTS_FILE).open("rb") as file:
            arrays = {name: array.astype(np.float32) for name, array in np.load(file).items()}
        layers = range(len(arrays) // 2)
        return cls(*(tuple(arrays[f"{kind}{n}"] for n in layers) for kind in ("kernel", "bias")))

    def cues(self, bands: np.ndarray, voice: Voice) -> Cues:
        inputs = np.pad(network_inputs(bands, voice), ((_REACH_FRAMES,) * 2, (0, 0)), mode="edge")
        outputs = np.concatenate(
            [
                self._outputs(inputs[rows.start : rows.stop + 2 * _REACH_FRAMES])
                for rows in blocks(len(bands), _BLOCK_FRAMES)
            ]
        ).reshape(len(bands), len(CLASSES), STATES + 2)
        return Cues.of(outputs[..., :STATES], outputs[..., STATES], outputs[..., STATES + 1])

    def _outputs(self, inputs: np.ndarray) -> np.ndarray:
        hidden = np.maximum(self._convolve(0, inputs, 1), 0)
        for layer, dilation in enumerate(DILATIONS, start=1):
            change = np.maximum(self._convolve(layer, hidden, dilation), 0)
            hidden = hidden[dilation:-dilation] + change
        return self._convolve(-1, hidden, 1)

    def _convolve(self, layer: int, rows: np.ndarray, dilation: int) -> np.ndarray:
        kernel = self.kernels[layer]
        count = len(rows) - dilation * (len(kernel) - 1)
        taps = (rows[dilation * n :][:count] @ tap for n, tap in enumerate(kernel))
        return sum(taps, self.biases[layer])


def listener_for(prior: StrPath | None) -> Listener:
    """The network belongs to the prior `field`, whose data and licence it shares."""
    return BoundaryNetwork.shipped() if prior in (None, "field") else BandEnergies()


def network_inputs(bands: np.ndarray, voice: Voice) -> np.ndarray:
    return (bands.astype(np.float32) - voice.mean) / INPUT_SCALE_DB
