"""The first layers of Whisper's encoder (Radford and others 2022), on ONNX Runtime."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors import safe_open

from speechmani.features._onnx import OnnxGraph
from speechmani.features._spectra import HOP, SAMPLE_RATE, MelSpectrogram, mel_filters

LAYERS = range(2, 5)
"""The layers whose outputs are standardised and averaged, counted from 1."""
WIDTH = 512
HEADS = 8
BANDS = 80
WINDOW = 400
STRIDE = 2
"""The network gives one frame for this many spectra."""

_RANGE_DECADES = 8


def whisper_spectra(samples: np.ndarray, top_hz: float, hop: int = HOP) -> np.ndarray:
    """The log-mel spectra that Whisper reads. Row i is centred on the sample i·`hop`."""
    padded = np.pad(np.asarray(samples, np.float32), WINDOW // 2, mode="reflect")
    power = _spectrogram(top_hz).power(padded[:-1], hop)
    decades = np.log10(np.maximum(power, 1e-10))
    return (np.maximum(decades, decades.max() - _RANGE_DECADES) + 4) / 4


@cache
def _spectrogram(top_hz: float) -> MelSpectrogram:
    filters = mel_filters(WINDOW, BANDS, 0, SAMPLE_RATE / 2, norm="slaney")
    filters[np.fft.rfftfreq(WINDOW, 1 / SAMPLE_RATE) > top_hz] = 0
    return MelSpectrogram(np.hanning(WINDOW + 1)[:-1], filters)


@dataclass(frozen=True, eq=False)
class WhisperNetwork:
    """Two convolutions, a table of positions and the transformer layers up to the last wanted.

    Whisper itself pads all sound to 30 s. This does not, so a word costs only its own length.
    """

    session: Any
    positions: np.ndarray

    @classmethod
    def read(cls, path: Path, layers: range = LAYERS) -> Self:
        """Read what is needed of a ``model.safetensors`` in the layout of Transformers."""
        with safe_open(path, framework="numpy") as file:
            names = file.keys()

            def under(prefix: str) -> dict[str, np.ndarray]:
                prefix = f"model.encoder.{prefix}."
                return {
                    name.removeprefix(prefix): file.get_tensor(name).astype(np.float32)
                    for name in names
                    if name.startswith(prefix)
                }

            positions = under("embed_positions")["weight"]
            if positions.shape[1] != WIDTH:
                raise ValueError(f"its frames have {positions.shape[1]} values, not {WIDTH}")
            graph = OnnxGraph({"spectra": [1, None, BANDS], "positions": [None, WIDTH]})
            frames = graph("Transpose", "spectra", perm=[0, 2, 1])
            for weights, stride in ((under("conv1"), 1), (under("conv2"), STRIDE)):
                kernel, bias = weights["weight"], weights["bias"]
                frames = graph("Conv", frames, kernel, bias, pads=[1, 1], strides=[stride])
                frames = graph("Gelu", frames)
            frames = graph("Add", graph("Transpose", frames, perm=[0, 2, 1]), "positions")
            wanted = []
            for number in range(1, layers[-1] + 1):
                frames = _layer(graph, frames, under(f"layers.{number - 1}"))
                if number in layers:
                    wanted.append(_standardised(graph, frames))
        return cls(graph.session(graph("Mean", *wanted)), positions)

    def __call__(self, spectra: np.ndarray) -> np.ndarray:
        """Frames of at most 30 s of `whisper_spectra`. Frame j is centred on the spectrum 2j."""
        positions = self.positions[: -(-len(spectra) // STRIDE)]
        inputs = {"spectra": spectra[None].astype(np.float32), "positions": positions}
        frames: np.ndarray = self.session.run(None, inputs)[0][0]
        return frames


def _layer(graph: OnnxGraph, frames: str, weights: Mapping[str, np.ndarray]) -> str:
    def affine(*names: str) -> tuple[np.ndarray, np.ndarray]:
        biases = [weights.get(f"{name}.bias", np.zeros(WIDTH, np.float32)) for name in names]
        return np.hstack([weights[f"{name}.weight"].T for name in names]), np.hstack(biases)

    def after_norm(norm: str, frames: str, matrix: np.ndarray, bias: np.ndarray) -> str:
        gain, shift = weights[f"{norm}_layer_norm.weight"], weights[f"{norm}_layer_norm.bias"]
        folded = gain[:, None] * matrix, shift @ matrix + bias
        return _product(graph, _standardised(graph, frames), *folded)

    together = after_norm("self_attn", frames, *affine(*(f"self_attn.{n}_proj" for n in "qkv")))
    heads = graph.several(3, "Split", together, axis=-1)
    attended = graph("MultiHeadAttention", *heads, num_heads=HEADS)
    frames = graph("Add", frames, _product(graph, attended, *affine("self_attn.out_proj")))
    widened = graph("Gelu", after_norm("final", frames, *affine("fc1")))
    return graph("Add", frames, _product(graph, widened, *affine("fc2")))


def _product(graph: OnnxGraph, frames: str, matrix: np.ndarray, bias: np.ndarray) -> str:
    """``frames @ matrix + bias`` in 8-bit arithmetic, which is up to three times as quick.

    Each frame has a scale of its own, or a few large ones would use up the range of the rest.
    """
    tiny = np.array(1e-9, np.float32)
    steps = np.abs(matrix).max(axis=0) / 127 + tiny
    peaks = graph("Add", graph("ReduceMax", graph("Abs", frames), axes=[-1]), tiny)
    rounded = np.round(matrix / steps).astype(np.int8)
    product = graph("DynamicQuantizeMatMul", graph("Div", frames, peaks), rounded, steps)
    return graph("Add", graph("Mul", product, peaks), bias)


def _standardised(graph: OnnxGraph, frames: str) -> str:
    return graph("LayerNormalization", frames, np.ones(WIDTH, np.float32))
