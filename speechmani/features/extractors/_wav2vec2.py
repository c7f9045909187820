"""Frames from the early layers of a pretrained wav2vec 2.0, HuBERT or WavLM model.

PyTorch and Transformers are imported only when there is audio to encode.
"""

import importlib.util
import json
import math
import os
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from speechmani.features._cache import digest
from speechmani.features._errors import SetupError
from speechmani.features._spectra import SAMPLE_RATE
from speechmani.features.extractors._embedded import Encoded, in_chunks
from speechmani.features.extractors._hub import first_line, model_folder, weights_digest

_MODEL_TYPES = ("wav2vec2", "hubert", "wavlm")
_WEIGHTS = ("model.safetensors", "pytorch_model.bin")
_loading = threading.Lock()
_IS_MAC = sys.platform == "darwin"


@dataclass(frozen=True, kw_only=True)
class Wav2Vec2(Encoded):
    kind = "neural"

    encoder: str = "facebook/wav2vec2-base-960h"
    depths: tuple[float, float] = (3 / 12, 5 / 12)
    """The first and last layer that are averaged, as shares of the model's depth."""
    chunk_s: float = 10.0
    margin_s: float = 1.0
    """Audio on each side of a chunk that the model hears, but whose frames are dropped."""

    def find_encoder(self) -> "_Network":
        return _find(self.encoder, self.depths, (self.chunk_s, self.margin_s))


@dataclass(frozen=True)
class _Network:
    name: str
    folder: Path
    key: str
    runtime: str
    layers: range
    width: int
    hop: int
    reach: int
    chunk_and_margin_s: tuple[float, float]

    def encode(
        self, samples: Iterable[np.ndarray], count: int, top_hz: float
    ) -> Iterator[np.ndarray]:
        def run(window: np.ndarray) -> np.ndarray:
            return self._run(_prepared(window, top_hz, self.reach))

        return in_chunks(run, self, samples, count, self.chunk_and_margin_s)

    def _run(self, samples: np.ndarray) -> np.ndarray:
        with _loading:
            model = _load(self)
        import torch

        if _IS_MAC or threading.current_thread() is not threading.main_thread():
            torch.set_num_threads(1)  # The other cores have workers of their own.
        # Apple's GPU is not safe to use from several threads.
        with torch.inference_mode(), nullcontext() if model.device.type == "cpu" else _loading:
            batch = torch.from_numpy(samples)[None].to(model.device)
            states = model(batch, output_hidden_states=True).hidden_states
            return torch.cat([states[layer] for layer in self.layers]).mean(0).cpu().numpy()


def _find(name: str, depths: tuple[float, float], times_s: tuple[float, float]) -> _Network:
    """Describe the model in a folder or on the Hugging Face hub, without loading its weights."""
    if not all(importlib.util.find_spec(package) for package in ("torch", "transformers")):
        raise SetupError(
            "--features neural needs PyTorch and Transformers. "
            'Run `pip install ".[neural]"` in your clone of speechmani.'
        )
    folder = model_folder(name, _WEIGHTS)
    name = str(folder) if Path(name).is_dir() else name
    try:
        config = json.loads((folder / "config.json").read_bytes())
        if config["model_type"] not in _MODEL_TYPES:
            raise ValueError(f"its type is {config['model_type']}")
        kernels, strides = config["conv_kernel"], config["conv_stride"]
        first, last = (max(1, round(config["num_hidden_layers"] * depth)) for depth in depths)
        layers = range(first, last + 1)
        weights = sorted(folder.glob("model*.safetensors")) or sorted(folder.glob("pytorch*.bin"))
        return _Network(
            name=name,
            folder=folder,
            key=digest(*map(weights_digest, weights), config, layers, *times_s),
            # Versions differ on whether the last of these layers is normalised once more.
            runtime=version("transformers") if config.get("do_stable_layer_norm") else "",
            layers=layers,
            width=config["hidden_size"],
            hop=math.prod(strides),
            reach=1 + sum((k - 1) * math.prod(strides[:i]) for i, k in enumerate(kernels)),
            chunk_and_margin_s=times_s,
        )
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SetupError(
            f"{name}: is not a wav2vec 2.0, HuBERT or WavLM model ({error}). Give --encoder the "
            "hub name of one, or a folder that holds its config.json and its weights."
        ) from error


@lru_cache(maxsize=1)
def _load(encoder: _Network) -> Any:
    if _IS_MAC:  # FAISS brings a second OpenMP. That is safe only if PyTorch keeps to one thread.
        os.environ.setdefault("KMP_DUPLICATE_LIB_OK", "TRUE")
    import torch
    from transformers import AutoModel
    from transformers.utils import logging

    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()  # It would list each weight of the layers that we leave out.
    logging.disable_progress_bar()
    try:
        model, report = AutoModel.from_pretrained(
            encoder.folder,
            num_hidden_layers=encoder.layers[-1],
            trust_remote_code=False,
            output_loading_info=True,
        )
        if missing := sorted(set(report["missing_keys"]) - {"masked_spec_embed"}):
            raise ValueError(f"{missing[0]} is missing")
    except Exception as error:  # Transformers has no one type for weights that will not load.
        raise SetupError(
            f"{encoder.name}: its weights could not be loaded ({first_line(error)}). "
            "Download the model again."
        ) from error
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
    device = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else "cpu"
    return model.float().eval().to(device)


def _prepared(samples: np.ndarray, top_hz: float, least: int) -> np.ndarray:
    """Limit the samples to the corpus's band, without delay, and standardise them."""
    from scipy.signal import firwin, oaconvolve

    samples = np.pad(samples, (0, max(0, least - len(samples))))
    samples = oaconvolve(samples - samples.mean(), firwin(255, top_hz, fs=SAMPLE_RATE), "same")
    return (samples / (samples.std() + 1e-7)).astype(np.float32)
