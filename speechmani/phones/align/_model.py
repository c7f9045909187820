"""The aligner's acoustic model, and how it learns from transcribed pieces of speech."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from operator import add
from typing import Self

import numpy as np

from speechmani.base import map_workers
from speechmani.phones._passages import Passages
from speechmani.phones.align._gaussians import Gaussians, StateStatistics
from speechmani.phones.align._lattice import OTHER_UNIT, PAUSE_UNIT, Lattice
from speechmani.phones.align._observations import UNSURE, Observations, Observer
from speechmani.phones.boundaries._chain import Chain
from speechmani.phones.decode._loops import phone_loop, with_entries
from speechmani.phones.decode._states import STATES
from speechmani.phones.search._beam_search import best_path
from speechmani.phones.search._graph import SearchGraph

GAUSSIAN_WEIGHT = 0.2
CLASS_WEIGHTS = (0.6, 0.2)
"""Of the classes' scores: before anything is learned from the corpus, and at the end."""
SCORE_RANGE = 8.0
"""No state is further than this behind a frame's best, so that no click decides a path."""
BEAM = 150.0
"""Wide, since a path must not lose its words for lingering in other sound."""
LOOP_COST, LOOP_BEAM = 4.0, 12.0
OTHER_COST_PER_FRAME, RETRY_COST_PER_FRAME = 0.1, 3.0
PASSES = (0.3, 0.6, 1.0, 1.0)
"""How far the Gaussians are trusted after each pass. Trusting them at once would fix errors."""

_OTHER = STATES * OTHER_UNIT


@dataclass(frozen=True, eq=False)
class AlignedFrames:
    """A `chain` through some frames, its `posterior`, and each frame's `nodes` and `misfit`.

    That is how far the chain's score falls short of the best that any phones could reach.
    """

    chain: Chain
    posterior: np.ndarray
    nodes: np.ndarray
    misfit: np.ndarray


@dataclass(frozen=True, eq=False)
class AcousticModel:
    """A `Scorer`. `classes` has a row for each unit, and `shares` are the `statistics` by piece.

    A piece is aligned without its own share, or a rare phone would stay wherever it first fell.
    """

    observe: Observer
    classes: np.ndarray
    statistics: StateStatistics | None = None
    trust: float = 0.0
    shares: Mapping[int, StateStatistics] = field(default_factory=dict)

    def __call__(self, passages: Passages, /) -> np.ndarray:
        return self._scores(self.observe(passages))

    def trained(
        self, pieces: Sequence[tuple[Observations, Lattice]], known: Iterable[StateStatistics]
    ) -> Self:
        """Learn from the `pieces` by forward-backward, and from the labelled phones `known`."""
        model, known = replace(self, shares={}), list(known)
        if known and model.statistics is None:
            model = replace(model, statistics=reduce(add, known), trust=PASSES[0])
        for trust in PASSES[-2:] if self.trust == 1 else PASSES:
            numbered = list(enumerate(pieces))
            shares = dict(enumerate(map_workers(model._share, numbered, "Learning the phones")))
            total = reduce(add, [*known, *shares.values()])
            model = replace(model, statistics=total, trust=trust, shares=shares)
        return model

    def align(self, observed: Observations, lattice: Lattice, piece: int = -1) -> AlignedFrames:
        scores = self._scores(observed, piece)
        other = scores[:, _OTHER].copy()
        # A word that fits badly may have been squeezed into a pause, with its own sound taken for
        # other sound. So the search is repeated with that made dear.
        for cost in 0.0, RETRY_COST_PER_FRAME:
            scores[:, _OTHER] = other - cost
            path = best_path(lattice.graph, scores, BEAM)
            assert path is not None
            columns = lattice.columns[nodes := path.by_frame()]
            misfit = (other - scores[np.arange(len(nodes)), columns]) * (columns != _OTHER)
            if misfit[columns > _OTHER].sum() <= 0 or _OTHER not in columns:
                break
        chain = Chain.of(columns, lattice.tokens[nodes])
        posterior = chain.posterior(scores, observed.heard, self.classes)
        return AlignedFrames(chain, posterior, nodes, misfit * (observed.units <= PAUSE_UNIT))

    def _scores(self, observed: Observations, piece: int = -1) -> np.ndarray:
        """Other sound scores a little below the best string of any phones."""
        weight = np.float32(np.interp(self.trust, [0, 1], CLASS_WEIGHTS))
        scores = weight * observed.heard.by_phone(self.classes)
        if (statistics := self.statistics) is not None:
            statistics = statistics - self.shares[piece] if piece in self.shares else statistics
            gaussians = Gaussians.fit(statistics, self.classes)
            scores += self.trust * GAUSSIAN_WEIGHT * gaussians.log_likelihoods(observed.vectors)
        by_unit = scores.reshape(len(scores), -1, STATES)
        by_unit[:, PAUSE_UNIT] = by_unit[:, PAUSE_UNIT].max(axis=1, keepdims=True)
        by_unit[:, OTHER_UNIT] = -np.inf
        np.maximum(scores - scores.max(axis=1, keepdims=True), -SCORE_RANGE, out=scores)
        by_unit[:, OTHER_UNIT] = self._free_scores(by_unit)[:, None] - OTHER_COST_PER_FRAME
        known = np.flatnonzero(observed.units != UNSURE)
        by_unit[known, observed.units[known]] += SCORE_RANGE * (
            observed.units[known, None] != OTHER_UNIT
        )
        by_unit[observed.units >= OTHER_UNIT, PAUSE_UNIT] -= SCORE_RANGE
        return scores

    def _free_scores(self, by_unit: np.ndarray) -> np.ndarray:
        """Each frame's part in the score of the best phones, when there is no transcript."""
        scores = with_entries(by_unit)
        if (path := best_path(self._loop, scores, LOOP_BEAM)) is None:
            return np.zeros(len(scores))
        entries = np.bincount(path.edges[:-1:STATES], minlength=len(scores))
        costs = LOOP_COST * np.convolve(entries, np.ones(9) / 9)[4:-4]
        return scores[np.arange(len(scores)), path.by_frame()] - costs

    def _share(self, numbered: tuple[int, tuple[Observations, Lattice]]) -> StateStatistics:
        piece, (observed, lattice) = numbered
        found = self.align(observed, lattice, piece)
        count, width = len(observed.vectors), self.classes.size
        cells = width * np.arange(count)[:, None] + found.chain.columns[found.chain.band]
        shares = np.bincount(cells.ravel(), found.posterior.ravel(), count * width)
        shares = shares.reshape(count, width).astype(np.float32)
        shares[:, _OTHER] = 0
        return StateStatistics.of(observed.vectors, shares)

    @cached_property
    def _loop(self) -> SearchGraph:
        return phone_loop(np.full((len(self.classes),) * 2, -LOOP_COST), STATES)
