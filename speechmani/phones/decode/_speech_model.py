"""Scoring and decoding running speech, a batch of passages at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from speechmani.base import PAUSE
from speechmani.features import Frames
from speechmani.learn import Expansion
from speechmani.phones._passages import Passages, enumerate_frames
from speechmani.phones.boundaries._network import Bands
from speechmani.phones.boundaries._refinement import Refinement
from speechmani.phones.decode._confidence import CUES
from speechmani.phones.decode._loops import phone_loop, segment_loop, with_entries
from speechmani.phones.decode._pooling import Matrices
from speechmani.phones.decode._settings import Decoding
from speechmani.phones.decode._states import STATES
from speechmani.phones.prior._scores import PriorScores
from speechmani.phones.search._beam_search import best_path

BEAM = 40.0
"""About seven frames of the strongest evidence, so the beam all but never changes a label."""
_NEVER = -1e9
_TIME_DIGITS = 4


@dataclass(frozen=True)
class Decisions:
    """Labelled spans: each one's `passage`, frame `offsets` within it, and the two best classes.

    `cues` are what its confidence is estimated from, and `logits` rank all the classes. `misfit`
    and `rivals` are those of a prior's `Fit`. `shifts` move its edges by fractions of frames.
    """

    passage: np.ndarray
    offsets: np.ndarray
    classes: np.ndarray
    runners_up: np.ndarray
    cues: np.ndarray
    logits: np.ndarray
    misfit: np.ndarray
    rivals: np.ndarray
    shifts: np.ndarray | float = 0.0

    @property
    def odds(self) -> np.ndarray:
        """How far each span's class is ahead of the others."""
        return self.cues[:, CUES.index("margin")]

    def confidence(self, weights: np.ndarray) -> np.ndarray:
        return special.expit(self.cues @ weights)

    def segments(self, passages: Passages) -> Passages:
        """The spans as passages of their own, given the `passages` that were decided on."""
        within = passages[self.passage]
        rows = within.rows[:, :1] + self.offsets
        times = ((rows + self.shifts - within.limits[:, :1]) * Frames.step_s).round(_TIME_DIGITS)
        times = np.where(rows == within.rows, within.times, times)  # given edges stay exact
        return replace(within, times=times, rows=rows)


@dataclass(frozen=True, eq=False)
class SpeechModel:
    """All that scores speech. The `segment_logits` are added.

    With none of those and no `prior`, decoding takes one pass. The `refinement` is applied
    where the matrices have `bands`, so training can do without it.
    """

    decoding: Decoding
    state_scores: Expansion
    boundary_weights: np.ndarray
    log_pairs: np.ndarray
    segment_logits: tuple[Expansion, ...] = ()
    prior: PriorScores | None = None
    refinement: Refinement | None = None

    def matrices(self, frames: Frames) -> Matrices:
        matrices = Matrices.of(frames, self.prior.network if self.prior else None)
        return replace(matrices, bands=Bands.of(frames)) if self.refinement else matrices

    def scores(self, matrices: Matrices, passages: Passages) -> np.ndarray:
        """Given its `matrices`, this is a `Scorer` with `STATES` columns for each phone."""
        states = self.decoding.states
        own = states.probabilities(self.state_scores(passages.read(matrices.frames)))
        if self.prior is None:
            return states.evidence(own).reshape(len(own), -1)
        assert matrices.prior is not None
        known = self.prior.probabilities(passages.read(matrices.prior))
        own, known = map(states.evidence, self.prior.completed(own, known))
        return (own + np.float32(self.prior.share) * (known - own)).reshape(len(own), -1)

    def decode(self, matrices: Matrices, passages: Passages) -> Decisions:
        """Segment and label each passage."""
        decoding, evidence = self.decoding, self._evidence(matrices, passages)
        cues = decoding.boundary_cues(passages.read(matrices.cepstra))
        boundaries = decoding.boundary_weight * cues @ self.boundary_weights
        span_scores = partial(self._span_scores, matrices, passages, evidence)
        found = self._first_pass(passages, evidence, boundaries)
        if self._has_second_pass:
            found = self._second_pass(found, span_scores, boundaries)
        decisions = self._decisions(matrices, passages, found, span_scores(found.spans))
        if self.refinement is None or matrices.bands is None:
            return decisions
        scores = decoding.refinement_weight * evidence.reshape(len(evidence), -1)
        spans = self.refinement(matrices.bands, passages, scores, found.spans, found.classes)
        return replace(decisions, shifts=spans - found.spans)

    def classify(self, matrices: Matrices, phones: Sequence[str], tokens: Passages) -> Decisions:
        """Give each token one of the `phones`, but never the empty label, which would erase it."""
        evidence = self._evidence(matrices, tokens)
        scores = self._span_scores(matrices, tokens, evidence, tokens.places)
        scores[:, [phone == PAUSE for phone in phones]] = _NEVER
        found = _Spans(np.arange(len(tokens)), tokens.places, scores.argmax(1))
        return self._decisions(matrices, tokens, found, scores)

    @property
    def _has_second_pass(self) -> bool:
        return bool(self.segment_logits or self.prior)

    def _evidence(self, matrices: Matrices, passages: Passages) -> np.ndarray:
        return self.scores(matrices, passages).reshape(-1, len(self.log_pairs), STATES)

    def _span_scores(
        self, matrices: Matrices, passages: Passages, evidence: np.ndarray, spans: np.ndarray
    ) -> np.ndarray:
        decoding = self.decoding
        scores = decoding.states.span_evidence(evidence, spans)
        own = None
        if self.segment_logits:
            vectors = decoding.pooling(matrices, passages, spans)
            own = special.log_softmax(sum(each(vectors) for each in self.segment_logits), axis=1)
        if self.prior is not None:  # A phone with no label is judged by its frames alone.
            by_frames = special.softmax(scores / np.diff(spans), axis=1)[..., None]
            if own is not None:
                by_frames = self.prior.completed(np.exp(own)[..., None], by_frames)[0]
            own = np.log(by_frames[..., 0] + 1e-12)
        if own is None:
            return scores
        frames = np.minimum(np.diff(spans), decoding.span_frames).astype(np.float32)
        return scores + decoding.span_weight * frames * (own + decoding.span_offset)

    def _first_pass(
        self, passages: Passages, evidence: np.ndarray, boundaries: np.ndarray
    ) -> "_Spans":
        decoding = self.decoding
        bonus = decoding.piece_bonus if self._has_second_pass else decoding.segment_bonus
        switches = self.log_pairs + bonus - decoding.repeat_cost * np.eye(len(self.log_pairs))
        graph, scores = phone_loop(switches, STATES), with_entries(evidence, boundaries)
        found = []
        for number, (start, stop) in enumerate(passages.places):
            if path := best_path(graph, scores[start:stop], BEAM):
                edges = start + path.edges[::STATES]
                found.append(_Spans.of(number, edges, path.outputs[::STATES] // STATES))
            else:  # It has fewer frames than a phone has states.
                best = evidence[start:stop].sum(axis=(0, 2)).argmax(keepdims=True)
                found.append(_Spans.of(number, np.array([start, stop]), best))
        return _Spans.joined(found)

    def _second_pass(
        self,
        pieces: "_Spans",
        span_scores: Callable[[np.ndarray], np.ndarray],
        boundaries: np.ndarray,
    ) -> "_Spans":
        """Keep the cuts between the segments that score best as wholes."""
        most, counts = self.decoding.most_pieces, np.bincount(pieces.passage)
        before = enumerate_frames(counts)[1]
        last, more = np.nonzero(np.arange(most) <= before[:, None])
        spans = np.column_stack([pieces.spans[last - more, 0], pieces.spans[last, 1]])
        scores = np.full((len(before), most, len(self.log_pairs)), -np.inf, np.float32)
        scores[last, more] = (
            span_scores(spans) + self.decoding.span_bonus + boundaries[spans[:, :1]]
        )
        scores = np.pad(scores.reshape(len(before), -1), ((0, 0), (1, 0)))
        # A phone follows itself only where the first pass heard it begin again.
        is_repeat = (before > 0) & (np.diff(pieces.classes, prepend=-1) == 0)
        repeats = np.where(is_repeat, pieces.classes, -1)
        graph, found = segment_loop(self.log_pairs, most), []
        for number, (start, stop) in enumerate(pairwise(np.append(0, counts.cumsum()))):
            path = best_path(graph, scores[start:stop])
            assert path is not None
            classes, firsts = path.outputs, start + np.append(0, path.edges[:-2] + 1)
            is_new = (np.diff(classes, prepend=-1) != 0) | (repeats[firsts] == classes)
            edges = np.append(pieces.spans[firsts[is_new], 0], pieces.spans[stop - 1, 1])
            found.append(_Spans.of(number, edges, classes[is_new]))
        return _Spans.joined(found)

    def _decisions(
        self, matrices: Matrices, passages: Passages, found: "_Spans", scores: np.ndarray
    ) -> Decisions:
        (passage, spans, classes), decoding = found, self.decoding
        lengths = np.diff(spans)
        # Neighbouring frames are far from independent, and past a phone's length they add nothing.
        independent = np.sqrt(np.minimum(lengths, decoding.span_frames))
        logits = decoding.margin_scale * scores / lengths * independent
        is_own = np.arange(scores.shape[1]) == classes[:, None]
        others = np.where(is_own, _NEVER, logits)
        margin = logits[is_own] - special.logsumexp(others, axis=1)
        odds = decoding.wide_margin * np.arcsinh(margin / decoding.wide_margin)
        length = np.minimum(lengths, decoding.pooling.longest_phone) / decoding.usual_frames
        chance = silence = misfit = rivals = np.zeros(len(spans), int)
        if self.prior and matrices.prior is not None:
            chances, misfit, rivals = self.prior.fit(passages.read(matrices.prior), spans)
            chance, silence = np.log(chances[is_own] + 0.01), self.prior.is_silence[classes]
        cues = np.column_stack([odds, np.log(length), np.ones_like(odds), chance, silence])
        offsets = spans - passages.places[passage, :1]
        return Decisions(passage, offsets, classes, others.argmax(1), cues, logits, misfit, rivals)


class _Spans(NamedTuple):
    """Each span's passage, its ``(start, stop)`` among the rows that are read, and its class."""

    passage: np.ndarray
    spans: np.ndarray
    classes: np.ndarray

    @classmethod
    def of(cls, passage: int, edges: np.ndarray, classes: np.ndarray) -> Self:
        return cls(
            np.full(len(classes), passage), np.column_stack([edges[:-1], edges[1:]]), classes
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))
