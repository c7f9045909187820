"""The first layers of Whisper's encoder (Radford and others 2022), as NumPy matrix products."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from safetensors import safe_open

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
class _Affine:
    matrix: np.ndarray
    bias: np.ndarray

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        product = rows @ self.matrix
        product += self.bias
        return product

    def after_norm(self, gain: np.ndarray, shift: np.ndarray) -> "_Affine":
        """The same map with a layer norm's gain and shift folded in."""
        return _Affine(gain[:, None] * self.matrix, shift @ self.matrix + self.bias)


@dataclass(frozen=True, eq=False)
class _Layer:
    queries_keys_values: _Affine
    mix_heads: _Affine
    widen: _Affine
    narrow: _Affine

    @classmethod
    def of(cls, weights: Mapping[str, np.ndarray]) -> Self:
        def affine(name: str) -> _Affine:
            matrix = np.ascontiguousarray(weights[f"{name}.weight"].T)
            return _Affine(matrix, weights.get(f"{name}.bias", np.zeros(WIDTH, np.float32)))

        def norm(name: str) -> tuple[np.ndarray, np.ndarray]:
            return weights[f"{name}_layer_norm.weight"], weights[f"{name}_layer_norm.bias"]

        queries, keys, values = (affine(f"self_attn.{each}_proj") for each in "qkv")
        scale = (WIDTH // HEADS) ** -0.5
        together = _Affine(
            np.hstack([scale * queries.matrix, keys.matrix, values.matrix]),
            np.hstack([scale * queries.bias, keys.bias, values.bias]),
        )
        return cls(
            together.after_norm(*norm("self_attn")),
            affine("self_attn.out_proj"),
            affine("fc1").after_norm(*norm("final")),
            affine("fc2"),
        )

    def __call__(self, frames: np.ndarray) -> np.ndarray:
        heads = self.queries_keys_values(_standardised(frames)).reshape(len(frames), 3, HEADS, -1)
        attended = [_attention(*head) for head in heads.transpose(2, 1, 0, 3)]
        frames = frames + self.mix_heads(np.hstack(attended))
        return frames + self.narrow(_gelu(self.widen(_standardised(frames))))


@dataclass(frozen=True, eq=False)
class WhisperNetwork:
    """Two convolutions, a table of positions and the transformer layers up to the last of `LAYERS`.

    Whisper itself pads all sound to 30 s. This does not, so a word costs only its own length.
    """

    convolutions: tuple[_Affine, _Affine]
    positions: np.ndarray
    layers: tuple[_Layer, ...]

    @classmethod
    def read(cls, path: Path) -> Self:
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

            first, second = (
                _Affine(np.ascontiguousarray(each["weight"].reshape(WIDTH, -1).T), each["bias"])
                for each in map(under, ("conv1", "conv2"))
            )
            layers = tuple(_Layer.of(under(f"layers.{number}")) for number in range(LAYERS[-1]))
            return cls((first, second), under("embed_positions")["weight"], layers)

    def __call__(self, spectra: np.ndarray, layers: range = LAYERS) -> np.ndarray:
        """Frames of at most 30 s of `whisper_spectra`. Frame j is centred on the spectrum 2j."""
        frames = spectra
        for convolve, stride in zip(self.convolutions, (1, STRIDE), strict=True):
            triples = sliding_window_view(np.pad(frames, ((1, 1), (0, 0))), 3, axis=0)[::stride]
            frames = _gelu(convolve(triples.reshape(len(triples), -1)))
        frames += self.positions[: len(frames)]
        total = np.zeros_like(frames)
        for number, layer in enumerate(self.layers[: layers[-1]], start=1):
            frames = layer(frames)
            if number in layers:
                total += _standardised(frames)
        return total / len(layers)


def _attention(queries: np.ndarray, keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    weights = queries @ keys.T
    weights -= weights.max(axis=1, keepdims=True)
    np.exp(weights, out=weights)
    return weights @ values / weights.sum(axis=1, keepdims=True)


def _standardised(frames: np.ndarray) -> np.ndarray:
    centred = frames - frames.mean(axis=1, keepdims=True)
    centred /= np.sqrt(np.vecdot(centred, centred) / WIDTH + 1e-5)[:, None]
    return centred


def _gelu(values: np.ndarray) -> np.ndarray:
    """x·Φ(x), in place. The logistic form is within 0.0005 of it, and much quicker than erf."""
    gate = values * values
    gate *= -0.0713548
    gate -= 1.5957691
    gate *= values
    np.exp(np.minimum(gate, 80, out=gate), out=gate)
    gate += 1
    values /= gate
    return values
