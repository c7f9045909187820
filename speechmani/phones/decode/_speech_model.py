"""Scoring and decoding running speech, a batch of passages at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from speechmani.base import PAUSE
from speechmani.features import Frames
from speechmani.learn import Expansion
from speechmani.phones._passages import Passages, enumerate_frames
from speechmani.phones.decode._batch import Batch, Matrices
from speechmani.phones.decode._lattice import as_wholes, best_paths, through_states
from speechmani.phones.decode._settings import Decoding
from speechmani.phones.prior._scores import PriorScores

_NEVER = -1e9
_TIME_DIGITS = 6

Paths = list[tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Decisions:
    """Labelled spans: each one's `passage`, frame `offsets` within it, and the two best classes.

    `cues` are what its confidence is estimated from, and `logits` rank all the classes.
    """

    passage: np.ndarray
    offsets: np.ndarray
    classes: np.ndarray
    runners_up: np.ndarray
    cues: np.ndarray
    logits: np.ndarray

    @property
    def odds(self) -> np.ndarray:
        """How far each span's class is ahead of the others."""
        return self.cues[:, 0]

    def confidence(self, weights: np.ndarray) -> np.ndarray:
        return special.expit(self.cues @ weights)

    def segments(self, passages: Passages) -> Passages:
        """The spans as passages of their own, given the `passages` that were decided on."""
        within = passages[self.passage]
        rows = within.rows[:, :1] + self.offsets
        times = ((rows - within.limits[:, :1]) * Frames.step_s).round(_TIME_DIGITS)
        times = np.where(rows == within.rows, within.times, times)  # given edges stay exact
        return replace(within, times=times, rows=rows)


@dataclass(frozen=True, eq=False)
class SpeechModel:
    """All that scores speech. The `segment_logits` are added.

    With none of those and no `prior`, decoding takes one pass.
    """

    decoding: Decoding
    state_scores: Expansion
    boundary_weights: np.ndarray
    log_pairs: np.ndarray
    segment_logits: tuple[Expansion, ...] = ()
    prior: PriorScores | None = None

    def matrices(self, frames: Frames) -> Matrices:
        return Matrices.of(frames, self.prior.weights if self.prior else None)

    def decode(self, matrices: Matrices, passages: Passages) -> Decisions:
        """Segment and label each passage."""
        decoding, batch = self.decoding, Batch(matrices, passages)
        evidence = self._evidence(batch)
        cues = decoding.boundary_cues(batch.cepstra)
        boundaries = decoding.boundary_weight * cues @ self.boundary_weights
        has_second_pass = bool(self.segment_logits or self.prior)
        bonus = decoding.piece_bonus if has_second_pass else decoding.segment_bonus
        switches = self.log_pairs + bonus
        switches[np.diag_indices(len(switches))] -= decoding.repeat_cost
        by_state = evidence.transpose(0, 2, 1)
        paths = best_paths(by_state, batch.places, through_states, switches, boundaries)
        if has_second_pass:
            paths = self._join(batch, evidence, boundaries, paths)
        passage = np.repeat(np.arange(len(paths)), [len(classes) for _, classes in paths])
        spans, classes = _spans(paths), np.concatenate([classes for _, classes in paths])
        scores = self._span_scores(batch, evidence, spans)
        return self._decisions(batch, passage, spans, classes, scores)

    def classify(self, matrices: Matrices, phones: Sequence[str], tokens: Passages) -> Decisions:
        """Give each token one of the `phones`, but never the empty label, which would erase it."""
        batch = Batch(matrices, tokens)
        evidence = self._evidence(batch)
        scores = self._span_scores(batch, evidence, batch.places)
        scores[:, [phone == PAUSE for phone in phones]] = _NEVER
        return self._decisions(
            batch, np.arange(len(tokens)), batch.places, scores.argmax(1), scores
        )

    def _evidence(self, batch: Batch) -> np.ndarray:
        states = self.decoding.states
        own = states.probabilities(self.state_scores(batch.frames))
        if self.prior is None:
            return states.evidence(own)
        assert batch.matrices.prior is not None
        known = self.prior.probabilities(batch.passages.read(batch.matrices.prior))
        own, known = map(states.evidence, self.prior.completed(own, known))
        return own + np.float32(self.prior.share) * (known - own)

    def _span_scores(self, batch: Batch, evidence: np.ndarray, spans: np.ndarray) -> np.ndarray:
        decoding = self.decoding
        scores = decoding.states.span_evidence(evidence, spans)
        own = None
        if self.segment_logits:
            vectors = decoding.pooling(batch, spans)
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

    def _join(
        self, batch: Batch, evidence: np.ndarray, boundaries: np.ndarray, paths: Paths
    ) -> Paths:
        """The second pass: keep the cuts between the segments that score best as wholes."""
        pieces, counts = _spans(paths), np.array([len(classes) for _, classes in paths])
        before = enumerate_frames(counts)[1]
        last, more = np.nonzero(np.arange(self.decoding.most_pieces) <= before[:, None])
        spans = np.column_stack([pieces[last - more, 0], pieces[last, 1]])
        scores = np.full((len(pieces), self.decoding.most_pieces, len(self.log_pairs)), -np.inf)
        scores[last, more] = self._span_scores(batch, evidence, spans) + self.decoding.span_bonus
        places = np.column_stack([counts.cumsum() - counts, counts.cumsum()])
        first_classes = np.concatenate([classes for _, classes in paths])
        repeats = np.where(
            (before > 0) & (np.diff(first_classes, prepend=-1) == 0), first_classes, -1
        )
        joined = []
        for edges, classes in best_paths(
            scores, places, as_wholes, self.log_pairs, boundaries[pieces[:, 0]]
        ):
            is_new = (np.diff(classes, prepend=-1) != 0) | (repeats[edges[:-1]] == classes)
            frames = np.append(pieces[edges[:-1][is_new], 0], pieces[edges[-1] - 1, 1])
            joined.append((frames, classes[is_new]))
        return joined

    def _decisions(
        self,
        batch: Batch,
        passage: np.ndarray,
        spans: np.ndarray,
        classes: np.ndarray,
        scores: np.ndarray,
    ) -> Decisions:
        decoding, lengths = self.decoding, np.diff(spans)
        # Neighbouring frames are far from independent, and past a phone's length they add nothing.
        independent = np.sqrt(np.minimum(lengths, decoding.span_frames))
        logits = decoding.margin_scale * scores / lengths * independent
        is_own = np.arange(scores.shape[1]) == classes[:, None]
        others = np.where(is_own, _NEVER, logits)
        margin = logits[is_own] - special.logsumexp(others, axis=1)
        odds = decoding.wide_margin * np.arcsinh(margin / decoding.wide_margin)
        length = np.minimum(lengths, decoding.pooling.longest_phone) / decoding.usual_frames
        cues = np.column_stack([odds, np.log(length), np.ones_like(odds)])
        offsets = spans - batch.places[passage, :1]
        return Decisions(passage, offsets, classes, others.argmax(1), cues, logits)


def _spans(paths: Paths) -> np.ndarray:
    return np.vstack([np.column_stack([edges[:-1], edges[1:]]) for edges, _ in paths])
