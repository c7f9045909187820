"""Scoring and decoding running speech, a batch of passages at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from speechmani.base import PAUSE
from speechmani.features import Frames
from speechmani.learn import Expansion
from speechmani.phones._batch import LONGEST_PHONE, Batch, Views
from speechmani.phones._boundaries import boundary_cues
from speechmani.phones._lattice import best_spans, candidate_spans
from speechmani.phones._passages import Passages
from speechmani.phones._states import span_evidence, state_evidence
from speechmani.phones._viterbi import viterbi

# Weights and bonuses, on the scale of one frame's log evidence.
BOUNDARY_WEIGHT = 2.5
SEGMENT_BONUS = 1.5
PIECE_BONUS = 4.5
"""The first pass is paid to cut too often, and the second chooses which cuts to keep."""
SPAN_BONUS = 0.75
SPAN_WEIGHT = 0.8
SPAN_OFFSET = 1.4
SPAN_FRAMES = 15
"""A segment's own score counts once for each of its frames, up to this many."""
_NEVER = -1e9
_TIME_DIGITS = 6


@dataclass(frozen=True)
class Decisions:
    """Labelled spans: each one's `passage`, frame `offsets` within it, and the two best classes.

    `cues` are what its confidence is estimated from.
    """

    passage: np.ndarray
    offsets: np.ndarray
    classes: np.ndarray
    runners_up: np.ndarray
    cues: np.ndarray

    @property
    def odds(self) -> np.ndarray:
        """How far each span's class is ahead of the others."""
        return self.cues[:, 0]

    def segments(self, passages: Passages) -> Passages:
        """The spans as passages of their own, given the `passages` that were decided on."""
        within = passages[self.passage]
        rows = within.rows[:, :1] + self.offsets
        times = ((rows - within.limits[:, :1]) * Frames.step_s).round(_TIME_DIGITS)
        times = np.where(rows == within.rows, within.times, times)  # given edges stay exact
        return replace(within, times=times, rows=rows)


@dataclass(frozen=True, eq=False)
class SpeechModel:
    """All that scores speech. Without `segment_logits`, it is the first pass alone."""

    state_scores: Expansion
    boundary_weights: np.ndarray
    log_pairs: np.ndarray
    segment_logits: Expansion | None = None

    def segment_vectors(self, views: Views, passages: Passages) -> np.ndarray:
        """The vectors of the segments that the passages are decoded into."""
        batch = Batch(views, passages)
        return batch.vectors(self._decode(batch, self._evidence(batch))[1])

    def decode(self, views: Views, passages: Passages) -> Decisions:
        """Segment and label each passage."""
        batch = Batch(views, passages)
        evidence = self._evidence(batch)
        passage, spans, classes = self._decode(batch, evidence)
        scores = self._span_scores(batch, evidence, spans)
        return _decisions(batch, passage, spans, classes, scores)

    def classify(self, views: Views, phones: Sequence[str], tokens: Passages) -> Decisions:
        """Give each token one of the `phones`, but never the empty label, which would erase it."""
        batch = Batch(views, tokens)
        scores = self._span_scores(batch, self._evidence(batch), batch.places)
        scores[:, [phone == PAUSE for phone in phones]] = _NEVER
        return _decisions(batch, np.arange(len(tokens)), batch.places, scores.argmax(1), scores)

    def _evidence(self, batch: Batch) -> np.ndarray:
        return state_evidence(self.state_scores(batch.frames), len(self.log_pairs))

    def _span_scores(self, batch: Batch, evidence: np.ndarray, spans: np.ndarray) -> np.ndarray:
        scores = span_evidence(evidence, spans)
        if self.segment_logits is None:
            return scores
        own = special.log_softmax(self.segment_logits(batch.vectors(spans)), axis=1) + SPAN_OFFSET
        frames = np.minimum(np.diff(spans), SPAN_FRAMES).astype(np.float32)
        return scores + SPAN_WEIGHT * frames * own

    def _decode(self, batch: Batch, evidence: np.ndarray) -> tuple[np.ndarray, ...]:
        """The passage, span and class of each segment."""
        boundaries = BOUNDARY_WEIGHT * boundary_cues(batch.cepstra) @ self.boundary_weights
        switches = self.log_pairs + (SEGMENT_BONUS if self.segment_logits is None else PIECE_BONUS)
        np.fill_diagonal(switches, _NEVER)
        paths = []
        for start, stop in batch.places:
            edges, classes = viterbi(evidence[start:stop], switches, boundaries[start:stop])
            paths.append((start + edges, classes))
        if self.segment_logits is not None:
            paths = self._join(batch, evidence, boundaries, [edges for edges, _ in paths])
        passage = np.repeat(np.arange(len(paths)), [len(classes) for _, classes in paths])
        spans = np.vstack([np.column_stack([edges[:-1], edges[1:]]) for edges, _ in paths])
        return passage, spans, np.concatenate([classes for _, classes in paths])

    def _join(
        self, batch: Batch, evidence: np.ndarray, boundaries: np.ndarray, cuts: list[np.ndarray]
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        """The second pass: keep the cuts between the segments that score best as wholes."""
        candidates = [candidate_spans(len(edges) - 1) for edges in cuts]
        spans = np.vstack([edges[each] for edges, each in zip(cuts, candidates, strict=True)])
        scores = self._span_scores(batch, evidence, spans) + boundaries[spans[:, :1]] + SPAN_BONUS
        shares = np.split(scores, np.cumsum([len(each) for each in candidates])[:-1])
        paths = []
        for edges, each, share in zip(cuts, candidates, shares, strict=True):
            chosen, classes = best_spans(each, share, self.log_pairs)
            is_new = np.diff(classes, prepend=-1) != 0
            paths.append((np.append(edges[each[chosen[is_new], 0]], edges[-1]), classes[is_new]))
        return paths


def _decisions(
    batch: Batch, passage: np.ndarray, spans: np.ndarray, classes: np.ndarray, scores: np.ndarray
) -> Decisions:
    lengths = np.diff(spans)
    # Neighbouring frames are far from independent, and past a phone's length they add nothing.
    logits = scores / lengths * np.sqrt(np.minimum(lengths, SPAN_FRAMES)) / 2
    own = logits[np.arange(len(spans)), classes]
    logits[np.arange(len(spans)), classes] = _NEVER
    # Compressed, because a very wide margin is not that much safer than a wide one.
    odds = 4 * np.arcsinh((own - special.logsumexp(logits, axis=1)) / 4)
    cues = np.column_stack(
        [odds, np.log(np.minimum(lengths, LONGEST_PHONE) / 8), np.ones_like(odds)]
    )
    return Decisions(passage, spans - batch.places[passage, :1], classes, logits.argmax(1), cues)
