"""The aligner's acoustic model, and how it learns from transcribed pieces of speech."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from operator import add
from typing import Self

import numpy as np

from speechmani.base import map_workers
from speechmani.phones.align._chain import Chain
from speechmani.phones.align._gaussians import Gaussians, Tally
from speechmani.phones.align._lattice import (
    LOOP_COST,
    OTHER_UNIT,
    PAUSE_UNIT,
    STATES,
    Lattice,
    phone_loop,
)
from speechmani.phones.align._listeners import Cues, Listener
from speechmani.phones.align._spectra import Voice, cepstra

GAUSSIAN_WEIGHT = 0.2
CUE_WEIGHTS = (0.6, 0.2)
"""Of the classes' cues: before anything is learned from the corpus, and at the end."""
BOUNDARY_WEIGHT = 1.0
SCORE_RANGE = 8.0
"""No state is further than this behind a frame's best, so that no click decides a path."""
OTHER_COST_PER_FRAME = 0.1
PASSES = (0.3, 0.6, 1.0, 1.0)
"""How far the Gaussians are trusted after each pass. Trusting them at once would fix errors."""

_PAUSE, _OTHER = (slice(STATES * unit, STATES * (unit + 1)) for unit in (PAUSE_UNIT, OTHER_UNIT))


@dataclass(frozen=True, eq=False)
class Sound:
    """All that the model reads of some frames."""

    cepstra: np.ndarray
    cues: Cues

    @classmethod
    def of(cls, bands: np.ndarray, voice: Voice, listener: Listener) -> Self:
        return cls(cepstra(bands - voice.mean), listener.cues(bands, voice))


@dataclass(frozen=True, eq=False)
class Reading:
    """A `chain` through some frames, its `posterior`, and each frame's `misfit`.

    That is how far the chain's score falls short of the best that any phones could reach.
    """

    chain: Chain
    posterior: np.ndarray
    misfit: np.ndarray


@dataclass(frozen=True, eq=False)
class AcousticModel:
    """`classes` has a row for each unit. `shares` are the parts of the `tally`, by piece.

    A piece is aligned without its own share, or a rare phone would stay wherever it first fell.
    """

    classes: np.ndarray
    tally: Tally | None = None
    trust: float = 0.0
    shares: Mapping[int, Tally] = field(default_factory=dict)

    def trained(self, pieces: Sequence[tuple[Sound, Lattice]], known: Iterable[Tally]) -> Self:
        """Learn from the `pieces` by forward-backward, and from the labelled phones `known`."""
        model, known = self, list(known)
        if known and model.tally is None:
            model = replace(model, tally=reduce(add, known), trust=PASSES[0])
        for trust in PASSES[2 * (self.trust == 1) :]:
            numbered = list(enumerate(pieces))
            shares = dict(enumerate(map_workers(model._share, numbered, "Learning the phones")))
            tally = reduce(add, [*known, *shares.values()])
            model = replace(model, tally=tally, trust=trust, shares=shares)
        return model

    def scores(self, sound: Sound, piece: int = -1) -> np.ndarray:
        """``(frames, states)``. Other sound scores a little below the best string of any phones."""
        scores = sound.cues.states[:, self.classes, np.arange(STATES)].reshape(
            len(sound.cepstra), -1
        )
        scores = scores * np.float32(np.interp(self.trust, [0, 1], CUE_WEIGHTS))
        if self.tally is not None:
            tally = self.tally - self.shares[piece] if piece in self.shares else self.tally
            gaussians = Gaussians.fit(tally, self.classes)
            scores += self.trust * GAUSSIAN_WEIGHT * gaussians.log_likelihoods(sound.cepstra)
        scores[:, _PAUSE] = scores[:, _PAUSE].max(axis=1, keepdims=True)
        scores[:, _OTHER] = -np.inf
        scores = np.maximum(scores - scores.max(axis=1, keepdims=True), -SCORE_RANGE)
        free = self._loop.best_path(scores) if len(scores) >= STATES else np.ones(len(scores), int)
        switches = LOOP_COST * (np.diff(self._loop.tokens[free], prepend=-1) != 0)
        best = scores[np.arange(len(scores)), self._loop.columns[free]]
        costs = np.convolve(switches, np.ones(9) / 9)[4:-4] + OTHER_COST_PER_FRAME
        scores[:, _OTHER] = (best - costs)[:, None]
        return scores

    def read(self, sound: Sound, lattice: Lattice, piece: int = -1) -> Reading:
        scores = self.scores(sound, piece)
        chain = Chain.of(lattice, scores)
        band, frames = chain.band(), np.arange(len(scores))[:, None]
        classes = self.classes.ravel()[chain.columns]
        odds = sound.cues.ends[frames, np.roll(classes, 1)[band]]
        odds = (odds + sound.cues.starts[frames, classes[band]]).clip(-10, 10)
        entries = BOUNDARY_WEIGHT * odds * (np.diff(chain.tokens, prepend=-1) != 0)[band]
        posterior = chain.posterior(scores[frames, chain.columns[band]], entries)
        misfit = scores[:, _OTHER.start] - scores[frames[:, 0], chain.columns[chain.path]]
        return Reading(chain, posterior, misfit)

    def _share(self, numbered: tuple[int, tuple[Sound, Lattice]]) -> Tally:
        piece, (sound, lattice) = numbered
        reading = self.read(sound, lattice, piece)
        count, width = len(sound.cepstra), self.classes.size
        cells = width * np.arange(count)[:, None] + reading.chain.columns[reading.chain.band()]
        shares = np.bincount(cells.ravel(), reading.posterior.ravel(), count * width)
        shares = shares.reshape(count, width).astype(np.float32)
        shares[:, _OTHER] = 0
        return Tally.of(sound.cepstra, shares)

    @cached_property
    def _loop(self) -> Lattice:
        return phone_loop(len(self.classes))
