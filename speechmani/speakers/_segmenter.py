"""pyannote's segmentation network (Plaquet and Bredin 2023, MIT licence), on ONNX Runtime.

It hears up to ten seconds, and says which of three speakers talk in each frame. The numbers that
it gives them mean nothing outside that window.
"""

import threading
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from speechmani.base import StrPath
from speechmani.features import SAMPLE_RATE, SetupError, model_folder, onnx_session, weights_digest

HUB_NAME = "onnx-community/pyannote-segmentation-3.0"
REVISION = "733a93b6473d019a773298e08cefa686894b1854"
_SHA256 = "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25"
_WEIGHTS = "onnx/model.onnx"

WINDOW = 10 * SAMPLE_RATE
NOBODY, ALONE, TOGETHER = slice(0, 1), slice(1, 4), slice(4, 7)
"""The network's classes: no speech, each speaker alone, and each pair of speakers."""

_FRAME_HOP, _FRAME_SIZE = 270, 991
_loading = threading.Lock()


@dataclass(frozen=True)
class Segmenter:
    weights: Path
    key: str

    @classmethod
    def find(cls, name: StrPath | None = None) -> Self:
        """The network in a folder or on the hub, from which it is downloaded once."""
        source = str(name or HUB_NAME)
        remedy = (
            f"Or copy config.json and {_WEIGHTS} from the page of {HUB_NAME} on huggingface.co to "
            "a folder, and give that as --segmenter."
        )
        pinned = (REVISION, _SHA256) if source == HUB_NAME else (None, None)
        folder = model_folder(source, [_WEIGHTS], *pinned, remedy=remedy)
        if (weights := next(folder.rglob(Path(_WEIGHTS).name), None)) is None:
            raise SetupError(f"{folder}: has no {_WEIGHTS}. Give --segmenter a copy of {HUB_NAME}.")
        return cls(weights, weights_digest(weights))

    def __call__(self, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The sample at the middle of each frame, and each class's probability there."""
        with _loading:
            session = _load(self)
        sound = np.pad(samples.astype(np.float32), (0, max(0, SAMPLE_RATE // 2 - len(samples))))
        chances = np.exp(session.run(None, {"input_values": sound[None, None]})[0][0])
        return _FRAME_SIZE // 2 + _FRAME_HOP * np.arange(len(chances)), chances


@lru_cache(maxsize=1)
def _load(segmenter: Segmenter) -> Any:
    try:
        return onnx_session(segmenter.weights)
    except Exception as error:  # Its errors have no other class in common.
        raise SetupError(
            f"{segmenter.weights}: this is damaged, or no ONNX file. Download {HUB_NAME} again."
        ) from error
