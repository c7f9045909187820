"""The phone labeller, as the editor uses it on whole recordings with any number of speakers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np

from speechmani.base import PAUSE, UNKNOWN, Segment, SpeechmaniError
from speechmani.corpus import (
    Annotation,
    Corpus,
    Recording,
    TierKey,
    around_middle,
    in_order,
    overlaid,
    overlapping,
    overlay,
    runs,
)
from speechmani.editor._excerpts import are_same_sounds, holding, into, out_of, to_hear
from speechmani.editor._patches import SAME_TIME_S, gap, is_gap
from speechmani.features import token_vectors
from speechmani.phones import PhoneLabeller


class PhoneGuesser:
    """It revises the guesses that a draft has, and adds none anywhere else."""

    def __init__(self, corpus: Corpus, labeller: PhoneLabeller, left_out: frozenset[str]) -> None:
        self._corpus, self._labeller, self._left_out = corpus, labeller, left_out
        self._tokens = {
            r.name: Annotation(phones=tuple(s for s in r.segments if s.label == UNKNOWN))
            for r in corpus.recordings
        }
        self._excerpts: dict[str, list[Recording]] = {}

    @property
    def is_fitted(self) -> bool:
        return bool(self._excerpts)

    @property
    def phones(self) -> list[str]:
        return [phone for phone in self._labeller.phones_ if phone] if self.is_fitted else []

    def has_guesses(self, recording: Recording) -> bool:
        return any(_drafted(recording.annotation).values())

    def learn(self, recordings: Mapping[str, Recording]) -> bool:
        """Learn from these recordings, at first all of them. Say whether they held anything new."""
        new = {n: to_hear(self._labels_only(r), self._left_out) for n, r in recordings.items()}
        had = {e.name: e for name in new for e in self._excerpts.get(name, ())}
        now = [each for own in new.values() for each in own]
        if not are_same_sounds(now, had.values()):
            every = (each for own in (self._excerpts | new).values() for each in own)
            self._labeller.fit(replace(self._corpus, recordings=tuple(every)))
        else:
            changed = (e for e in now if e.segments != had[e.name].segments and self._has_frames(e))
            if not (corrections := {each.name: each.segments for each in changed}):
                return False
            self._labeller.update(corrections)
        self._excerpts = self._excerpts | new
        return True

    def predict(self, recording: Recording, span: Segment) -> Annotation:
        """New guesses in place of the old ones in this span."""
        found = []
        for key, guesses in _drafted(recording.annotation).items():
            near = overlapping(guesses, span)
            for excerpt, own in groupby(near, partial(self._excerpt_of, recording)):
                if excerpt:
                    spans = [gap(*run) for run in runs(into(excerpt, s) for s in own)]
                    found += [
                        out_of(excerpt, s, key.speaker) for s in self._labelled(excerpt, spans)
                    ]
        return Annotation(phones=tuple(in_order(found)))

    def merged(self, annotation: Annotation, guesses: Annotation) -> Annotation:
        """The user may have checked more since the guesses were made."""
        kept = annotation.only("phones").where(lambda item: item.source != "predicted")
        return overlaid(annotation, guesses, kept)

    def chances(self, recording: Recording, token: Segment) -> dict[str, float]:
        """Every phone's chance, the highest first, or nothing if the token is in no turn."""
        if not (excerpt := self._excerpt_of(recording, token)):
            return {}
        return self._labeller.phone_probabilities(excerpt.name, [into(excerpt, token)])[0]

    def vectors(self, tokens: Sequence[tuple[Recording, Segment]]) -> np.ndarray:
        """A row for each token. Tokens that sound alike have rows that lie near each other."""
        heard = [excerpt for token in tokens if (excerpt := self._excerpt_of(*token))]
        if len(heard) < len(tokens):
            raise SpeechmaniError("The model has not heard some of these tokens yet. Try again.")
        segments = [[into(excerpt, s)] for excerpt, (_, s) in zip(heard, tokens, strict=True)]
        return token_vectors(self._labeller.frames_, heard, segments)

    def _labels_only(self, recording: Recording) -> Recording:
        """The corpus's unlabelled tokens keep their boundaries."""
        annotation = recording.annotation
        labels = annotation.only("phones").where(lambda item: item.source != "predicted")
        phones = overlaid(self._tokens[recording.name], labels).phones
        return recording.with_annotation(Annotation(turns=annotation.turns, phones=phones))

    def _labelled(self, excerpt: Recording, spans: Sequence[Segment]) -> list[Segment]:
        given = list(excerpt.segments)
        if not excerpt.tokens_only:  # Calling all other time a pause keeps the search out of it.
            edges = [0.0, *(t for s in spans for t in (s.start, s.end)), excerpt.duration_s]
            rest = (Segment(a, b, PAUSE) for a, b in zip(edges[::2], edges[1::2], strict=True))
            given = overlay([s for s in rest if s.duration_s > SAME_TIME_S], given)
        found = self._labeller.label_recording(excerpt.name, given=given)
        return [s for s in found if s.source == "predicted" and around_middle(spans, s)]

    def _excerpt_of(self, recording: Recording, item: Segment) -> Recording | None:
        excerpt = holding(self._excerpts.get(recording.name, ()), item)
        return excerpt if excerpt and self._has_frames(excerpt) else None

    def _has_frames(self, excerpt: Recording) -> bool:
        return excerpt in self._labeller.frames_


def _drafted(annotation: Annotation) -> dict[TierKey, list[Segment]]:
    """The guessed phones. Those inside a word follow from its spelling, and are not guessed."""
    tiers = annotation.tiers()
    return {
        key: [
            phone
            for phone in phones
            if phone.source == "predicted" and not is_gap(phone)
            if not ((word := around_middle(words, phone)) and word.label and word.source != "given")
        ]
        for key, phones in tiers.items()
        if key.level == "phones"
        for words in [tiers.get(TierKey(key.speaker, "words"), [])]
    }
