"""Frames from the early layers of whisper-base, which has heard a hundred languages."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from safetensors import SafetensorError

from speechmani.features._cache import digest
from speechmani.features._errors import SetupError
from speechmani.features._spectra import HOP
from speechmani.features.extractors._embedded import Encoded, in_chunks
from speechmani.features.extractors._hub import first_line, model_folder, weights_digest
from speechmani.features.extractors._whisper_network import (
    LAYERS,
    STRIDE,
    WIDTH,
    WINDOW,
    WhisperNetwork,
    whisper_spectra,
)

HUB_NAME = "openai/whisper-base"
REVISION = "e37978b90ca9030d5170a5c07aadb050351a65bb"
_SHA256 = "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b"
_WEIGHTS = "model.safetensors"
_loading = threading.Lock()


@dataclass(frozen=True, kw_only=True)
class Whisper(Encoded):
    kind = "whisper"

    encoder: str = HUB_NAME
    chunk_s: float = 6.0
    margin_s: float = 0.4
    """Audio on each side of a chunk that the network hears, but whose frames are dropped."""

    def find_encoder(self) -> "WhisperEncoder":
        pinned = (REVISION, _SHA256) if self.encoder == HUB_NAME else ()
        folder = model_folder(self.encoder, [_WEIGHTS], *pinned)
        if not (weights := folder / _WEIGHTS).is_file():
            raise SetupError(f"{folder}: has no {_WEIGHTS}. Give --encoder a copy of {HUB_NAME}.")
        name = str(folder) if Path(self.encoder).is_dir() else self.encoder
        key = digest(weights_digest(weights), LAYERS, *self._times_s)
        return WhisperEncoder(name, weights, key, self._times_s)

    @property
    def _times_s(self) -> tuple[float, float]:
        return self.chunk_s, self.margin_s


@dataclass(frozen=True)
class WhisperEncoder:
    name: str
    weights: Path
    key: str
    chunk_and_margin_s: tuple[float, float]

    runtime = "8-bit"
    width = WIDTH
    hop = STRIDE * HOP
    reach = 0  # A frame is centred on its first sample.

    def network(self, layers: range = LAYERS) -> WhisperNetwork:
        with _loading:
            return _load(self, layers)

    def encode(
        self, samples: Iterable[np.ndarray], count: int, top_hz: float
    ) -> Iterator[np.ndarray]:
        def run(window: np.ndarray) -> np.ndarray:
            window = np.pad(window, (0, max(0, WINDOW - len(window))))
            return self.network()(whisper_spectra(window, top_hz))

        return in_chunks(run, self, samples, count, self.chunk_and_margin_s)


@lru_cache(maxsize=2)
def _load(encoder: WhisperEncoder, layers: range) -> WhisperNetwork:
    try:
        return WhisperNetwork.read(encoder.weights, layers)
    except (SafetensorError, KeyError, ValueError) as error:
        raise SetupError(
            f"{encoder.name}: these are not the weights of whisper-base, or they are damaged "
            f"({first_line(error)}). Download {HUB_NAME} again."
        ) from error
