"""Manifold regularization on frames: from a frame to a score for each state of each phone."""

from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from speechmani.base import Rows
from speechmani.features import Frames
from speechmani.geometry import nearest_neighbors, neighbor_graph
from speechmani.learn import (
    Examples,
    Expansion,
    IntrinsicSpace,
    Kernel,
    Penalty,
    choose_landmarks,
    fit_hinge,
    fit_squared,
    graph_penalty,
    intrinsic_space,
    kernel_basis,
    moments,
    spread,
    squares_penalty,
)
from speechmani.phones._examples import Labels
from speechmani.phones._learning import Ingredient, Learning
from speechmani.phones._passages import enumerate_frames
from speechmani.phones._states import STATES, state_shares

LANDMARKS = 1500
WIDTH = 0.82
"""The kernel's width, as a share of the root of the frames' total variance."""
NEIGHBORS = 10
GRAPH_FRAMES = 60_000
"""Beyond this many frames, the graph is built on a random sample."""
TUBE_FACTORS = (0.9, 1.1)

# The three penalties' weights, beside a loss that is summed over the labelled frames.
AMBIENT = 0.15
INTRINSIC = 500.0
TUBE = 1500.0

_STRETCH_FRAMES = 100
_TERMS = 10 * LANDMARKS
_MOST_EXAMPLES = {"laprls": 300_000, "lapsvm": 30_000}
_FRAMES_PER_TOKEN = 40


@dataclass(frozen=True, eq=False)
class _Interleaved:
    """The same `rows` of several matrices: row i of the first, row i of the second, and so on."""

    matrices: tuple[Rows, ...]
    rows: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.matrices) * len(self.rows), self.matrices[0].shape[1]

    def __getitem__(self, index: Any, /) -> np.ndarray:
        row, source = np.divmod(np.arange(self.shape[0])[index], len(self.matrices))
        frames = np.empty((len(row), self.shape[1]), np.float32)
        for number, matrix in enumerate(self.matrices):
            frames[source == number] = matrix[self.rows[row[source == number]]]
        return frames


class FrameLearner:
    """Holds the label-free work on a corpus's frames, for any number of label sets."""

    def __init__(self, frames: Frames, learning: Learning) -> None:
        self._frames, self._learning = frames, learning
        landmarks = choose_landmarks(frames.matrix, LANDMARKS, seed=learning.seed)
        self._basis = kernel_basis(landmarks, Kernel("gaussian", WIDTH * spread(landmarks)))
        self._spaces = {(False, False): IntrinsicSpace(self._basis, np.zeros(self._basis.size))}

    def fit(self, labels: Labels, without: Set[Ingredient]) -> Expansion:
        """Scores that estimate each state's probability, in columns grouped by phone."""
        examples = _examples(labels, self._learning, has_states=Ingredient.STATES not in without)
        space = self._space(
            has_graph=Ingredient.FRAME_GRAPH not in without,
            has_tubes=Ingredient.TUBE_EDGES not in without and self._frames.front_end.is_spectral,
        )
        basis, ridge = space.basis, space.ridge(AMBIENT, 1.0) / len(examples)
        if self._learning.learner == "laprls":
            return fit_squared(moments(self._frames.matrix, basis, examples), ridge)
        # A margin runs from -1 to 1, twice a probability's range, so it takes twice the ridge.
        likeliest = examples.targets == examples.targets.max(axis=1, keepdims=True)
        margins = fit_hinge(
            self._frames.matrix, basis, Examples(examples.numbers, likeliest), 2 * ridge
        )
        return margins.combined(np.eye(margins.size) / 2, (margins.intercept + 1) / 2)

    def _space(self, *, has_graph: bool, has_tubes: bool) -> IntrinsicSpace:
        if (key := (has_graph, has_tubes)) not in self._spaces:
            graph = [INTRINSIC * self._graph_penalty] if has_graph else []
            tubes = [TUBE * self._tube_penalty] if has_tubes else []
            self._spaces[key] = intrinsic_space(self._basis, np.sum([*graph, *tubes], axis=0))
        return self._spaces[key]

    @cached_property
    def _graph_penalty(self) -> np.ndarray:
        seed, matrix = self._learning.seed, self._frames.matrix
        rows = self._sample(len(matrix) if self._learning.full_graph else GRAPH_FRAMES)
        points = _Interleaved((matrix,), rows)
        # The frames next to a frame are its nearest, and joining them teaches nothing.
        stretch = min(_STRETCH_FRAMES, len(matrix) // (4 * NEIGHBORS) + 1)
        neighbors = nearest_neighbors(points, NEIGHBORS, groups=rows // stretch, seed=seed)
        return graph_penalty(
            points,
            self._basis,
            neighbor_graph(neighbors),
            self._learning.graph_penalty or Penalty(power=2),
            order=neighbors.order,
            max_terms=None if self._learning.full_graph else _TERMS,
            seed=seed,
        )

    @cached_property
    def _tube_penalty(self) -> np.ndarray:
        """The mean squared change of f when the same sound comes from a longer or shorter tube."""
        copies = [self._frames.warped(factor).matrix for factor in TUBE_FACTORS]
        points = _Interleaved((self._frames.matrix, *copies), self._sample(_TERMS // 3))
        star = np.column_stack([np.ones(len(copies)), -np.eye(len(copies))])
        edges = sparse.kron(sparse.eye_array(len(points.rows)), sparse.csr_array(star))
        return squares_penalty(points, self._basis, edges) / edges.shape[0]

    def _sample(self, most: int) -> np.ndarray:
        total = len(self._frames.matrix)
        random = np.random.default_rng(self._learning.seed)
        return np.sort(random.choice(total, min(most, total), replace=False))


def _examples(labels: Labels, learning: Learning, *, has_states: bool) -> Examples:
    lengths = labels.tokens.lengths
    token, offset = enumerate_frames(lengths)
    # A long pause would outweigh many phones, so its middle is thinned.
    from_edge = np.minimum(offset, lengths[token] - 1 - offset)
    stride = 1 + lengths[token] // _FRAMES_PER_TOKEN
    kept = np.flatnonzero((from_edge < _FRAMES_PER_TOKEN // 4) | (offset % stride == 0))
    if len(kept) > (most := _MOST_EXAMPLES[learning.learner]):
        kept = np.sort(np.random.default_rng(learning.seed).choice(kept, most, replace=False))
    token, offset = token[kept], offset[kept]

    shares = state_shares(offset, lengths[token])
    if not has_states:
        shares = np.full_like(shares, 1 / STATES)
    targets = np.zeros((len(kept), len(labels.phones), STATES), np.float32)
    targets[np.arange(len(kept)), labels.classes[token]] = shares
    return Examples(labels.tokens.rows[token, 0] + offset, targets.reshape(len(kept), -1))
