"""How likely each frame is to begin a segment, whatever the phones.

Spectral change looks alike in all phones, so a few dozen labelled boundaries are enough.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from speechmani.base import Rows, map_workers
from speechmani.phones._logistic import fit_logistic
from speechmani.phones._passages import Passages, enumerate_frames

_MOST_FRAMES = 30_000
_FRAMES_PER_TOKEN = 30


@dataclass(frozen=True, kw_only=True)
class BoundaryCues:
    """The change across a few `gaps` of frames, up to `reach` frames from the place in question."""

    gaps: tuple[int, ...] = (1, 2, 3)
    reach: int = 3
    least_change: float = 0.5
    slope_cepstra: int = 3
    level_cepstra: int = 2
    cepstral_weight: float = 0.3

    @property
    def count(self) -> int:
        changes = len(self.gaps) * (2 * self.reach + 1)
        return changes + 2 * self.slope_cepstra + self.level_cepstra + 1

    def __call__(self, cepstra: np.ndarray) -> np.ndarray:
        """The cues at the start of each frame. They wrap round within the margins."""

        def at(offset: int) -> np.ndarray:
            return np.roll(cepstra, -offset, axis=0)

        distances = (np.linalg.norm(at(gap - 1) - at(-gap), axis=1) for gap in self.gaps)
        changes = [np.log(self.least_change + each) for each in distances]
        slope = self.cepstral_weight * (at(1) - at(-2))[:, : self.slope_cepstra]
        level = self.cepstral_weight * (at(0) + at(-1))[:, : self.level_cepstra]
        offsets = range(-self.reach, self.reach + 1)
        around = [np.roll(change, -offset) for change in changes for offset in offsets]
        return np.column_stack([*around, slope, np.abs(slope), level, np.ones_like(changes[0])])

    def fit(self, cepstra: Rows, tokens: Passages, seed: int) -> np.ndarray:
        """Weights that turn the cues into the log of a likelihood ratio."""
        batches = tokens.sample(_MOST_FRAMES, seed).batches()
        found = map_workers(partial(self._examples, cepstra), batches, "Reading the boundaries")
        cues, is_edge = (np.concatenate(part) for part in zip(*found, strict=True))
        prior = np.zeros(self.count)
        prior[-1] = np.log((is_edge.sum() + 1) / ((~is_edge).sum() + 1))
        return fit_logistic(cues, is_edge, prior, precision=1.0) - prior

    def _examples(self, cepstra: Rows, tokens: Passages) -> tuple[np.ndarray, np.ndarray]:
        """Each token's edges and the frames between, but no edge twice and no recording's end."""
        token, offset = enumerate_frames(tokens.lengths + 1)
        rows, limits = tokens.rows[token, 0] + offset, tokens.limits[token]
        from_edge = np.minimum(offset, tokens.lengths[token] - offset)
        kept = np.r_[True, np.diff(rows) != 0] & (limits[:, 0] < rows) & (rows < limits[:, 1])
        kept &= from_edge < _FRAMES_PER_TOKEN // 2
        cues = self(tokens.read(cepstra))[tokens.places[token, 0] + offset]
        return cues[kept], from_edge[kept] == 0
