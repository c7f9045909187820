"""Learning phones from tokens whose boundaries are known, with one vector for each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from speechmani.base import UNKNOWN, Segment
from speechmani.corpus import Recording
from speechmani.features import Frames, scaled_token_vectors
from speechmani.learn import Expansion
from speechmani.phones.train._learning import Learning
from speechmani.phones.train._token_cues import cue_scales, with_cues
from speechmani.phones.train._token_space import TokenSpace


@dataclass(frozen=True, eq=False)
class TokenModel:
    """The `logits` of the `phones`, as functions of token vectors made with these `scales`.

    `cue_scales` are those of the pitch and the formants that join the vectors.
    """

    phones: tuple[str, ...]
    logits: Expansion
    scales: np.ndarray
    cue_scales: np.ndarray

    def probabilities(self, frames: Frames, recordings: Sequence[Recording]) -> np.ndarray:
        """A row for each segment of each recording, labelled or not, and a column for each phone.

        Give all of a speaker's recordings at once, since the mean of their tokens is removed.
        """
        segments = [recording.segments for recording in recordings]
        if not any(segments):
            return np.empty((0, len(self.phones)))
        vectors, _ = scaled_token_vectors(frames, recordings, segments, self.scales)
        vectors = with_cues(frames, recordings, segments, vectors, self.cue_scales)
        return softmax(self.logits.on_workers(vectors, "Labelling tokens"), axis=1)

    def label(self, frames: Frames, recordings: Sequence[Recording]) -> list[tuple[Segment, ...]]:
        """Give each unlabelled token a phone, and keep the other segments as they are."""
        rows = iter(self.probabilities(frames, recordings))
        return [tuple(self._labelled(s, next(rows)) for s in r.segments) for r in recordings]

    def _labelled(self, token: Segment, probabilities: np.ndarray) -> Segment:
        if token.label != UNKNOWN:
            return token
        best, *others = np.argsort(-probabilities)[:2]
        return replace(
            token,
            label=self.phones[best],
            confidence=float(probabilities[best]),
            runner_up=self.phones[others[0]] if others else None,
        )


class TokenTrainer:
    """Does the label-free work on the recordings' tokens once, for any number of label sets."""

    def __init__(
        self, frames: Frames, recordings: Sequence[Recording], learning: Learning | None = None
    ) -> None:
        self._frames, self._recordings = frames, recordings
        self._segments, self._learning = [each.segments for each in recordings], learning
        self._vectors, self._scales = scaled_token_vectors(frames, recordings, self._segments)
        self._spaces: dict[bytes, TokenSpace] = {}

    def fit(self, recordings: Sequence[Recording], *, supervised: bool = False) -> TokenModel:
        """Learn from the labelled segments of `recordings`, which are among the trainer's own.

        The `supervised` twin differs only in having no graph.
        """
        cues, vectors, phones, classes = self._examples(recordings)
        logits = self._space(cues).logits(vectors, classes, supervised=supervised)
        return TokenModel(tuple(phones.tolist()), logits, self._scales, cues)

    def errors(self, recordings: Sequence[Recording]) -> list[np.ndarray]:
        """Which held-out tokens are misnamed with the graph, and which without it."""
        cues, vectors, _, classes = self._examples(recordings)
        return [
            self._space(cues).errors(vectors, classes, supervised=each) for each in (False, True)
        ]

    def _space(self, cues: np.ndarray) -> TokenSpace:
        if (key := cues.round(3).tobytes()) not in self._spaces:
            vectors = with_cues(self._frames, self._recordings, self._segments, self._vectors, cues)
            self._spaces[key] = TokenSpace(vectors, self._learning)
        return self._spaces[key]

    def _examples(self, recordings: Sequence[Recording]) -> tuple[np.ndarray, ...]:
        given = {r.name: [s for s in r.segments if s.label != UNKNOWN] for r in recordings}
        segments = [_beside_others(given.get(r.name, []), r) for r in self._recordings]
        vectors, _ = scaled_token_vectors(self._frames, self._recordings, segments, self._scales)
        cues = cue_scales(self._frames, self._recordings, segments, vectors)
        vectors = with_cues(self._frames, self._recordings, segments, vectors, cues)
        labels = [segment.label for each in segments for segment in each]
        rows = [row for row, label in enumerate(labels) if label != UNKNOWN]
        return cues, vectors[rows], *np.unique([labels[row] for row in rows], return_inverse=True)


def _beside_others(given: list[Segment], recording: Recording) -> list[Segment]:
    """Add the recording's other tokens without their labels: they count in the speaker's mean."""
    taken = {(segment.start, segment.end) for segment in given}
    others = (s for s in recording.segments if (s.start, s.end) not in taken)
    return [*given, *(Segment(s.start, s.end, UNKNOWN) for s in others)]
