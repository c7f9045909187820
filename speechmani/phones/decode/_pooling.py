"""The matrices that decoding reads, and a vector for any span of their frames."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from speechmani.base import Rows
from speechmani.features import Frames, part_means
from speechmani.phones._passages import Passages
from speechmani.phones.boundaries._network import Bands
from speechmani.phones.prior._network import PriorNetwork
from speechmani.phones.prior._scores import embedding


@dataclass(frozen=True, eq=False)
class Matrices:
    """What a task reads: the front end's frames, MFCCs with no context, and a prior's views."""

    frames: Rows
    cepstra: Rows
    is_embedding: bool
    prior: Rows | None = None
    bands: Bands | None = None

    @classmethod
    def of(cls, frames: Frames, prior: PriorNetwork | None = None) -> Self:
        embedded = embedding(prior, frames) if prior else None
        is_embedding = not frames.front_end.is_spectral
        return cls(frames.matrix, frames.cepstral().unstacked, is_embedding, embedded)


@dataclass(frozen=True, kw_only=True)
class SpanPooling:
    """Unlike a token's vector, a span's depends on no other span, so that any can be tried."""

    beside: int = 3
    part_weights: tuple[float, ...] = (0.25, 0.8, 1.0, 0.8, 0.25)
    """Of the MFCCs in the frames `beside` a span before it, in its three thirds, and after it."""
    duration_weight: float = 1.0
    longest_phone: int = 30
    """In frames. Beyond this, duration tells nothing more."""
    embedding_thirds: tuple[float, ...] = (0.2, 0.6, 0.2)
    embedding_weight: float = 10.0

    def __call__(
        self, matrices: Matrices, passages: Passages, spans: np.ndarray | None = None
    ) -> np.ndarray:
        """The vector of each ``(start, stop)`` of the passages' rows, or else of each passage."""
        spans = passages.places if spans is None else spans
        starts, stops = spans.T
        thirds = np.linspace(starts, stops, 4, axis=1)
        cuts = np.column_stack([starts - self.beside, thirds, stops + self.beside])
        parts = part_means(passages.read(matrices.cepstra), cuts)
        parts = parts * np.array(self.part_weights, np.float32)[:, None]
        duration = np.log(np.minimum(stops - starts, self.longest_phone), dtype=np.float32)
        columns = [parts.reshape(len(spans), -1), self.duration_weight * duration]
        if matrices.is_embedding:
            means = part_means(passages.read(matrices.frames), thirds)
            middle = np.array(self.embedding_thirds, np.float32) @ means
            length = np.maximum(np.linalg.norm(middle, axis=1, keepdims=True), 1e-9)
            columns.append(self.embedding_weight * middle / length)
        return np.column_stack(columns)
