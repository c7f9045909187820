"""Fitting a model of running speech: the label-free work, and the work on one set of labels."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from speechmani.base import UNKNOWN, map_workers
from speechmani.corpus import Recording
from speechmani.features import Frames, Whisper, steady_stretches
from speechmani.learn import Expansion
from speechmani.phones._passages import Passages, unlabelled_time
from speechmani.phones.decode._pooling import Matrices
from speechmani.phones.decode._settings import Decoding
from speechmani.phones.decode._speech_model import SpeechModel
from speechmani.phones.prior._scores import PriorScores
from speechmani.phones.train._frame_learner import FrameLearner, FrameTargets
from speechmani.phones.train._labels import Labels
from speechmani.phones.train._learning import Ingredient, Learning
from speechmani.phones.train._segment_learner import (
    AMPLE_LABELS,
    EVEN_AT,
    NEIGHBORS,
    SegmentGraph,
    fit_direct,
)

GRAPH_FRAMES = 360_000
"""Beyond this much audio, the graph on segments is built on a random sample."""
_FEWEST_FOR_BOUNDARIES = 100


class SpeechSpace:
    """All that is learned from the recordings before any label is looked at."""

    def __init__(self, frames: Frames, recordings: Sequence[Recording], learning: Learning) -> None:
        self.frames, self.learning = frames, learning
        self.is_whisper = isinstance(frames.front_end, Whisper)
        self.decoding = Decoding.for_whisper() if self.is_whisper else Decoding()
        self.recordings = recordings
        self.matrices = Matrices.of(frames, learning.prior.network if learning.prior else None)
        self.frame_learner = FrameLearner(frames, learning, self.decoding.states)

    def pooled(self, passages: Passages) -> np.ndarray:
        pool = partial(self.decoding.pooling, self.matrices)
        return np.vstack(list(map_workers(pool, passages.batches(), "Pooling")))

    @cached_property
    def segment_graph(self) -> SegmentGraph | None:
        """Its nodes are the tokens that await labels, and the steady stretches of other speech."""
        frames, recordings, seed = self.frames, self.recordings, self.learning.seed
        most = len(frames.matrix) if self.learning.full_graph else GRAPH_FRAMES
        tokens = [
            [s for s in r.segments if r.tokens_only or s.label == UNKNOWN] for r in recordings
        ]
        bare = [replace(recording, segments=()) for recording in recordings]
        time = unlabelled_time(frames, bare, self.decoding.longest_passage).sample(most, seed)
        spans = list(time.stretches(recordings))
        cut = Passages.of(frames, [r for r, _ in spans], steady_stretches(frames, spans))
        nodes = Passages.joined([Passages.of(frames, recordings, tokens).sample(most, seed), cut])
        return SegmentGraph(self.pooled(nodes), seed) if len(nodes) > NEIGHBORS else None


@dataclass(frozen=True, eq=False)
class SpeechLearner:
    """Fits models to one set of `labels`. What does not depend on the ingredients is done once."""

    space: SpeechSpace
    labels: Labels
    targets: FrameTargets
    prior: PriorScores | None = None

    def with_labels(self, labels: Labels) -> "SpeechLearner":
        targets = self.space.frame_learner.targets(labels, self.targets)
        return SpeechLearner(self.space, labels, targets, self.prior)

    def fit(self, without: Set[Ingredient], like: SpeechModel | None = None) -> SpeechModel:
        """With `like`, learn only how the phones sound, and keep the rest of that model."""
        labels, decoding = self.labels, self.space.decoding
        states = self.space.frame_learner.fit(self.targets, without)
        logits = () if Ingredient.SEGMENT_SCORES in without else self._segment_logits(without)
        prior = self.prior and self.prior.beside(labels.counts)
        if like is not None:
            return replace(like, state_scores=states, segment_logits=logits, prior=prior)
        unseen = 1.0 if prior else 1e-30
        pairs = labels.log_pair_probabilities(unseen)
        return SpeechModel(
            decoding.paced(labels.typical_frames) if self.space.is_whisper else decoding,
            states,
            self._boundary_weights * (Ingredient.BOUNDARIES not in without),
            np.log(labels.lone_probabilities(unseen))
            if Ingredient.PHONE_PAIRS in without
            else pairs,
            logits,
            prior,
        )

    def _segment_logits(self, without: Set[Ingredient]) -> tuple[Expansion, ...]:
        if not len(self.labels):
            return ()
        is_wanted = Ingredient.SEGMENT_GRAPH not in without and len(self.labels) < AMPLE_LABELS
        if not is_wanted or (graph := self.space.segment_graph) is None:
            return (self._direct,)
        share = EVEN_AT / (EVEN_AT + len(self.labels))
        spread = graph.spread(graph.places(self._vectors), self._one_hot)
        return self._direct.scaled(1 - share), spread.scaled(share)

    @cached_property
    def _boundary_weights(self) -> np.ndarray:
        space = self.space
        if len(self.labels) < _FEWEST_FOR_BOUNDARIES and self.prior and space.learning.prior:
            return space.learning.prior.boundary_weights
        cues = space.decoding.boundary_cues
        return cues.fit(space.matrices.cepstra, self.labels.tokens, space.learning.seed)

    @cached_property
    def _direct(self) -> Expansion:
        return fit_direct(self._vectors, self._one_hot, self.space.learning.seed)

    @cached_property
    def _vectors(self) -> np.ndarray:
        return self.space.pooled(self.labels.tokens)

    @property
    def _one_hot(self) -> np.ndarray:
        return np.eye(len(self.labels.phones), dtype=np.float32)[self.labels.classes]
