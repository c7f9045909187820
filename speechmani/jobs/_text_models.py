"""Learning to transcribe, as a step of the jobs that may do that beside or instead of phones."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from speechmani.base import Segment, Spool, TranscriberOptions, chosen, step
from speechmani.corpus import Annotation, Recording
from speechmani.jobs._open_corpus import OpenCorpus
from speechmani.jobs._transcripts import asks_for_transcripts
from speechmani.phones import TextModel, Transcriber, transcribed_s

ENOUGH_S = 120.0
"""From this much transcribed speech on, the network finds phones better than LapRLS does."""


def is_about_text(recordings: Sequence[Recording], options: Any) -> bool:
    """Whether the options name spelling, or the corpus has transcripts and nothing else."""
    if asks_for_transcripts(options) or options.get("text"):
        return True
    has_phones = options.get("inventory") or any(each.segments for each in recordings)
    return not has_phones and transcribed_s(recordings) > 0


def text_finds_phones(recordings: Sequence[Recording], options: Mapping[str, Any]) -> bool:
    """Whether transcripts and texts say more of the phones than the corpus's phone labels do."""
    has_words = options.get("dictionary") or options.get("spelling") not in (None, "phones")
    is_other_learner = any(map(options.get, ("learner", "penalty", "full_graph")))
    labelled_s = sum(
        s.duration_s for r in recordings for s in r.segments if s.is_trusted and s.label
    )
    said_s = transcribed_s(recordings) + ENOUGH_S * bool(options.get("text"))
    return bool(has_words) and not is_other_learner and said_s >= max(ENOUGH_S, 2 * labelled_s)


def transcriber_for(options: Mapping[str, Any], model: TextModel | None = None) -> Transcriber:
    own = chosen(options, TranscriberOptions)
    return Transcriber(**own) if model is None else Transcriber.of(model, **own)


def learn_to_transcribe(opened: OpenCorpus, transcriber: Transcriber) -> Transcriber:
    transcriber.check(opened.corpus.recordings)
    opened.front_end = transcriber.front_end
    frames = opened.frames()
    with step("Learning"):
        transcriber.fit(opened.corpus, frames)
    opened.add_problems(transcriber.problems_)
    return transcriber


def listen(opened: OpenCorpus, transcriber: Transcriber) -> Transcriber:
    """Get a model that has learned elsewhere ready for the corpus."""
    opened.front_end = transcriber.front_end
    frames = opened.frames()
    return transcriber.listen(opened.corpus, frames)


def transcription(opened: OpenCorpus, transcriber: Transcriber) -> Mapping[str, Annotation]:
    """The annotations under the names in `opened.corpus`."""
    with step("Transcribing"):
        found = transcriber.transcribe_recordings()
    named = {problem.file for problem in transcriber.problems_}
    unaligned = (problem for problem in found.problems if problem.file not in named)
    opened.add_problems([replace(problem, severity="warning") for problem in unaligned])
    return found.annotations


def drafted_phones(opened: OpenCorpus, transcriber: Transcriber) -> Mapping[str, Annotation]:
    """The transcription without its drafts of text, and with phones as `align` names them."""
    as_spelt = transcriber.model_.orthography.as_spelt

    def renamed(s: Segment) -> Segment:
        label, runner_up = as_spelt(s.label), s.runner_up and as_spelt(s.runner_up)
        return s if s.is_trusted else replace(s, label=label, runner_up=runner_up)

    drafted = Spool(Annotation)
    for name, found in transcription(opened, transcriber).items():
        kept = found.where(lambda item: item.source != "predicted")
        drafted[name] = replace(kept, phones=tuple(map(renamed, found.phones)))
    return drafted
