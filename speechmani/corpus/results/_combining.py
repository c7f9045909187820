"""How what a results folder holds is combined with the corpus, and with a new run's guesses."""

from dataclasses import replace

from speechmani.base import Segment
from speechmani.corpus._annotation import Annotation
from speechmani.corpus._intervals import around_middle, in_order, runs
from speechmani.corpus._nesting import nested
from speechmani.corpus._overlaying import overlaid
from speechmani.corpus._records import Recording


def reusable(stored: Annotation) -> Annotation:
    """What a later command builds on: who talks when, alignments, and all that is checked."""
    kept = stored.where(lambda item: item.source in ("checked", "aligned"))
    return replace(kept, turns=tuple(turn for turn in stored.turns if turn.source != "given"))


def with_results(recording: Recording, stored: Annotation) -> Recording:
    """The corpus's own labels win over the `stored` guesses, and corrections win over both."""
    if not stored:
        return recording
    return recording.with_annotation(combined(stored, recording.annotation, stored))


def still_useful(stored: Annotation, new: Annotation) -> Annotation:
    """The predictions, and the phones around them, that no new alignment has replaced."""
    aligned = new.only("words", "phones").where(lambda item: item.source == "aligned")
    transcripts = (s for s in new.utterances if s.label and s.is_trusted and aligned)
    spans = [Segment(*span, "") for span in runs(in_order([*transcripts, *aligned]))]
    timed = stored.only("words", "phones").where(lambda item: not around_middle(spans, item))
    kept = Annotation.joined([timed, stored.without("words", "phones")])
    guesses = kept.where(lambda item: item.source == "predicted")
    given = kept.only("phones").where(lambda item: item.source == "given" and guesses.phones)
    return Annotation.joined([guesses, given])


def combined(guesses: Annotation, new: Annotation, stored: Annotation) -> Annotation:
    """An empty interval in the corpus does not wipe out what a model has put there."""
    checked = stored.where(lambda item: item.source == "checked")
    filled = replace(new.where(lambda item: item.label), phones=new.phones)
    return nested(overlaid(new, guesses, filled, checked))
