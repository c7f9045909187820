"""The prior's two small networks: one embeds a frame, and the other a state of a phone."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

OFFSETS = (-3, -1, 0, 1, 3)
"""The frames that are read around each frame, in steps of 20 ms."""
REACH = max(OFFSETS)
WIDTH = 512
NARROW, HIDDEN, EMBEDDING, PHONE_HIDDEN = 160, 384, 96, 192


@dataclass(frozen=True, eq=False)
class PriorNetwork:
    """A frame's score for a state is the product of their embeddings, plus the state's bias.

    `embed` and `phone_embed` each have one further column: the log odds that a stop is still
    closed, and that bias.
    """

    narrow: np.ndarray
    hidden: np.ndarray
    hidden_bias: np.ndarray
    embed: np.ndarray
    phone_hidden: np.ndarray
    phone_embed: np.ndarray

    @classmethod
    def at_random(cls, features: int, random: np.random.Generator) -> Self:
        def matrix(rows: int, columns: int) -> np.ndarray:
            return rows**-0.5 * random.standard_normal((rows, columns), np.float32)

        return cls(
            narrow=matrix(WIDTH, NARROW),
            hidden=matrix(len(OFFSETS) * NARROW, HIDDEN),
            hidden_bias=np.zeros(HIDDEN, np.float32),
            embed=matrix(HIDDEN, EMBEDDING + 1),
            phone_hidden=matrix(features, PHONE_HIDDEN),
            phone_embed=matrix(PHONE_HIDDEN, EMBEDDING + 1),
        )

    @classmethod
    def of(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """From stored arrays. Shapes that do not fit together raise ValueError."""
        weights = cls(**{name: array.astype(np.float32) for name, array in arrays.items()})
        frame = weights.embed_frames(np.zeros((2 * REACH + 1, WIDTH), np.float32), 1)
        np.vecdot(frame, weights.embed_states(np.zeros((1, len(weights.phone_hidden)))))
        return weights

    @cached_property
    def key(self) -> str:
        return hashlib.sha256(b"".join(a.tobytes() for a in self.arrays().values())).hexdigest()

    def arrays(self) -> dict[str, np.ndarray]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def embed_frames(self, frames: np.ndarray, step: int) -> np.ndarray:
        """Embed the frames, but for `REACH`·`step` at each end. There are `step` in 20 ms."""
        stacked = with_context(frames @ self.narrow, step)
        return np.maximum(stacked @ self.hidden + self.hidden_bias, 0) @ self.embed

    def embed_states(self, features: np.ndarray) -> np.ndarray:
        return np.maximum(features @ self.phone_hidden, 0) @ self.phone_embed


def with_context(frames: np.ndarray, step: int = 1) -> np.ndarray:
    """Each frame beside those at `OFFSETS` from it. Time is the last axis but one."""
    count = frames.shape[-2] - 2 * REACH * step
    starts = ((REACH + offset) * step for offset in OFFSETS)
    return np.concatenate([frames[..., start : start + count, :] for start in starts], axis=-1)
