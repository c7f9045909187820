"""How what a results folder holds is combined with the corpus, and with a new run's guesses."""

from dataclasses import replace

from speechmani.base import Segment
from speechmani.corpus._annotation import Annotation, TierKey
from speechmani.corpus._intervals import around_middle, in_order, runs
from speechmani.corpus._nesting import nested
from speechmani.corpus._overlaying import overlaid
from speechmani.corpus._records import Recording

DOUBTFUL = 0.3
"""An aligned word with less confidence than this probably is not what was said."""


def reusable(stored: Annotation) -> Annotation:
    """What a later command builds on: who talks when, good alignments, and all that is checked."""
    aligned = (word for word in stored.words if word.source == "aligned")
    doubtful = Annotation(words=tuple(w for w in aligned if (w.confidence or 1) < DOUBTFUL)).tiers()
    kept = stored.where(lambda item: item.source in ("checked", "aligned"))
    phones = (
        s
        for s in kept.phones
        if s.is_trusted or not around_middle(doubtful.get(TierKey(s.speaker, "words"), ()), s)
    )
    turns = (turn for turn in stored.turns if turn.source != "given")
    return replace(kept, turns=tuple(turns), phones=tuple(phones))


def with_results(recording: Recording, stored: Annotation) -> Recording:
    """The corpus's own labels win over the `stored` guesses, and corrections win over both."""
    if not stored:
        return recording
    return recording.with_annotation(combined(stored, recording.annotation, stored))


def untranscribed(stored: Annotation, aligned: Annotation) -> Annotation:
    """The stored draft of the words and phones for which there was no transcript to align."""
    transcripts = (s for s in aligned.utterances if s.label and s.is_trusted)
    timed = aligned.only("words", "phones").where(lambda item: item.source == "aligned")
    spans = [Segment(*span, "") for span in runs(in_order([*transcripts, *timed]))]
    rest = stored.only("words", "phones").where(lambda item: not around_middle(spans, item))
    guesses = rest.where(lambda item: item.source == "predicted")
    given = rest.only("phones").where(lambda item: item.source == "given" and guesses.phones)
    return Annotation.joined([guesses, given])


def combined(guesses: Annotation, new: Annotation, stored: Annotation) -> Annotation:
    """An empty interval in the corpus does not wipe out what a model has put there."""
    checked = stored.where(lambda item: item.source == "checked")
    filled = replace(new.where(lambda item: item.label), phones=new.phones)
    return nested(overlaid(new, guesses, filled, checked))
