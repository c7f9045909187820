"""Some passages' frames in a task's memory, and a vector for any span of them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from speechmani.base import Rows
from speechmani.features import Frames, part_means
from speechmani.phones._passages import Passages

BESIDE = 3
PART_WEIGHTS = (0.25, 0.8, 1.0, 0.8, 0.25)
"""Of the MFCCs in the `BESIDE` frames before a span, in its three thirds, and after it."""
DURATION_WEIGHT = 1.0
LONGEST_PHONE = 30
"""In frames. Beyond this, duration tells nothing more."""
EMBEDDING_THIRDS = (0.2, 0.6, 0.2)
EMBEDDING_WEIGHT = 10.0


@dataclass(frozen=True, eq=False)
class Views:
    """The matrices that a task reads: the front end's frames, and MFCCs with no context."""

    frames: Rows
    cepstra: Rows
    is_embedding: bool

    @classmethod
    def of(cls, frames: Frames) -> Self:
        mfcc = frames if frames.front_end.kind == "mfcc" else frames.cepstral()
        return cls(frames.matrix, mfcc.unstacked, not frames.front_end.is_spectral)


class Batch:
    """A span is a ``(start, stop)`` of rows in `frames`; the passages' own are their `places`."""

    def __init__(self, views: Views, passages: Passages) -> None:
        self.frames, self.cepstra = passages.read(views.frames), passages.read(views.cepstra)
        self.places = passages.places
        self._is_embedding = views.is_embedding

    def vectors(self, spans: np.ndarray) -> np.ndarray:
        """Unlike a token's vector, a span's depends on no other span, so any can be tried."""
        starts, stops = spans.T
        thirds = np.linspace(starts, stops, 4, axis=1)
        cuts = np.column_stack([starts - BESIDE, thirds, stops + BESIDE])
        parts = part_means(self.cepstra, cuts) * np.array(PART_WEIGHTS, np.float32)[:, None]
        duration = np.log(np.minimum(stops - starts, LONGEST_PHONE), dtype=np.float32)
        columns = [parts.reshape(len(spans), -1), DURATION_WEIGHT * duration]
        if self._is_embedding:
            middle = np.array(EMBEDDING_THIRDS, np.float32) @ part_means(self.frames, thirds)
            length = np.maximum(np.linalg.norm(middle, axis=1, keepdims=True), 1e-9)
            columns.append(EMBEDDING_WEIGHT * middle / length)
        return np.column_stack(columns)
