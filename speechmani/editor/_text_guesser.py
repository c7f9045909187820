"""The transcriber, as the editor uses it on whole recordings with any number of speakers."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from speechmani.base import PAUSE, Segment
from speechmani.corpus import Annotation, Corpus, Recording, overlaid, overlay
from speechmani.editor._excerpts import are_same_sounds, holding, into, out_of, to_hear
from speechmani.editor._realigner import inside, with_inside
from speechmani.phones import Transcriber

_LONGEST_UTTERANCE_S = 60.0


class TextGuesser:
    """It revises the text of drafts in which nothing is checked yet, and keeps their times."""

    def __init__(self, corpus: Corpus, transcriber: Transcriber, left_out: frozenset[str]) -> None:
        self._corpus, self._transcriber, self._left_out = corpus, transcriber, left_out
        self._excerpts: dict[str, list[Recording]] = {}
        # The offers must not change under the user's hands each time that the model learns.
        self._readings = lru_cache(8)(transcriber.readings)

    def has_guesses(self, recording: Recording) -> bool:
        return any(map(_is_draft, recording.utterances))

    def learn(self, recordings: Mapping[str, Recording]) -> bool:
        """Learn from these recordings, at first all of them. Say whether they held anything new."""
        new = {name: to_hear(_transcripts(r), self._left_out) for name, r in recordings.items()}
        had = {e.name: e for name in new for e in self._excerpts.get(name, ())}
        now = [each for own in new.values() for each in own]
        if not are_same_sounds(now, had.values()):
            now = [each for own in (self._excerpts | new).values() for each in own]
            had = {each.name: _as_given(each) for each in now}
            self._transcriber.listen(replace(self._corpus, recordings=tuple(had.values())))
        if changed := [each for each in now if each.utterances != had[each.name].utterances]:
            self._transcriber.update(changed)
        self._excerpts = self._excerpts | new
        return bool(changed)

    def predict(self, recording: Recording, span: Segment) -> Annotation:
        near = (s for s in recording.utterances if s.end > span.start and s.start < span.end)
        return Annotation.joined(self._redrafted(recording, s) for s in near if _is_draft(s))

    def merged(self, annotation: Annotation, guesses: Annotation) -> Annotation:
        """The user may have checked more since the guesses were made."""
        drafts = {(s.speaker, s.start, s.end) for s in annotation.utterances if _is_draft(s)}
        for new in guesses.utterances:
            is_untouched = not any(item.is_trusted for item in inside(annotation, new))
            if (new.speaker, new.start, new.end) in drafts and is_untouched:
                annotation = overlaid(annotation, Annotation(utterances=(new,)))
                annotation = with_inside(annotation, new, inside(guesses, new))
        return annotation

    def words_heard(self, name: str, utterance: Segment) -> set[str]:
        """The words of every text that the utterance could be."""
        excerpt = holding(self._excerpts.get(name, ()), utterance)
        if excerpt is None or utterance.duration_s > _LONGEST_UTTERANCE_S:
            return set()
        span = into(excerpt, utterance)
        texts = self._readings(excerpt.name, span.start, span.end)
        return {word for text in texts for word in text.split()}

    def _redrafted(self, recording: Recording, old: Segment) -> Annotation:
        if (excerpt := holding(self._excerpts.get(recording.name, ()), old)) is None:
            return Annotation()
        # An empty utterance waits for its text, and a checked empty one keeps the model out.
        waiting = into(excerpt, Segment(old.start, old.end, PAUSE))
        rest = Segment(0.0, excerpt.duration_s, PAUSE, source="checked")
        asked = excerpt.with_annotation(Annotation(utterances=tuple(overlay([rest], [waiting]))))

        def draft(timed: bool) -> Annotation:
            found = self._transcriber.transcribe_recordings([asked], timed=timed)
            guesses = found.annotations[asked.name].where(lambda item: item.source == "predicted")
            return guesses.mapped(lambda item: out_of(excerpt, item, old.speaker))

        rough, timed = draft(timed=False), inside(recording.annotation, old)
        if len(rough.utterances) != 1:
            return Annotation()
        new = replace(rough.utterances[0], start=old.start, end=old.end)
        if [word.label for word in rough.words] != [word.label for word in timed.words]:
            return replace(draft(timed=True), utterances=(new,))
        pairs = zip(timed.words, rough.words, strict=True)
        words = tuple(replace(word, confidence=guess.confidence) for word, guess in pairs)
        return replace(timed, utterances=(new,), words=words)


def _is_draft(utterance: Segment) -> bool:
    return utterance.source == "predicted" and bool(utterance.label)


def _transcripts(recording: Recording) -> Recording:
    trusted = recording.annotation.only("utterances", "words").where(lambda item: item.is_trusted)
    return recording.with_annotation(replace(trusted, turns=recording.turns))


def _as_given(excerpt: Recording) -> Recording:
    """The stored model may be older than the corrections, so they all count as new to it."""
    return excerpt.with_annotation(excerpt.annotation.where(lambda item: item.source == "given"))
