"""Correct a corpus's labels in a browser, while a model learns from the corrections."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from speechmani.base import (
    AligningOptions,
    LabellerOptions,
    RunningOptions,
    StrPath,
    TrainingOptions,
    TranscribingOptions,
    as_list,
    chosen,
    warn,
)
from speechmani.corpus import (
    Annotation,
    Corpus,
    Inventory,
    Recording,
    Results,
    TierKey,
    Word,
    by_turn,
    has_results,
    is_silence,
    known_sounds,
    overlapping,
)
from speechmani.editor import Aligner, EditorServer, Models, Session
from speechmani.jobs._align import DISAGREEMENTS_NAME
from speechmani.jobs._label import label
from speechmani.jobs._learning import inventory_of
from speechmani.jobs._open_corpus import OpenCorpus
from speechmani.jobs._transcribe import LATEST_MODEL, transcribe
from speechmani.jobs._transcripts import asks_for_transcripts, open_transcribed, speller_for
from speechmani.jobs._voices import sort_voices
from speechmani.phones import PhoneLabeller, Transcriber, load_prior

_LEAST_SPELT_ALIKE = 0.7


class Editor(ExitStack):
    """A running editor, at this `address`. Call its `close`, or use it in a ``with`` statement.

    Edits and new guesses are saved as they come. Closing also brings the tables up to date.
    """

    address: str


def edit(
    corpus: StrPath, out: StrPath, *, port: int = 0, **options: Unpack[TrainingOptions]
) -> Editor:
    """Serve a page on which to correct the results in `out`.

    If there are none, `label` runs first, or `transcribe` if a `text` is given. The server runs on
    a thread of its own, and only this machine can reach it.

    >>> from speechmani import jobs
    >>> _ = jobs.synth("recordings", "i a s", speakers=1, utterances=2)
    >>> with jobs.edit("recordings", "results") as editor:
    ...     editor.address.startswith("http://127.0.0.1:")
    True
    """
    folder = Path(out)
    server = EditorServer(folder, port)
    try:
        had_results = has_results(folder)
        if not had_results and options.get("text"):
            transcribe(corpus, out, **chosen(options, TranscribingOptions))
        elif not had_results:
            label(corpus, out, **options)
        # The corpus must be read as `align` or `transcribe` read it, or its tiers would change.
        has_texts = any(
            (folder / name).exists() for name in (DISAGREEMENTS_NAME, "transcripts.csv")
        )
        with open_transcribed(
            corpus, options, TrainingOptions, always=has_texts, quiet=not had_results
        ) as opened:
            results = Results(folder, opened.whole.recordings)
            whole, newly_sorted = _with_voices_sorted(opened, results, options)
            stored = dict(results.write(newly_sorted))  # It refuses if work could be lost.
        speakers = {each.speaker for each in by_turn(opened.whole).recordings}
        left_out = frozenset(name for name in speakers if not opened.wants(name))
        session = Session(whole, results, _models(whole, stored, folder, options), left_out)
        server.start(session)
    except BaseException:
        server.stop()
        raise
    editor = Editor()
    editor.address = server.address
    editor.callback(session.close)
    editor.callback(server.stop)
    return editor


def _with_voices_sorted(
    opened: OpenCorpus, results: Results, options: TrainingOptions
) -> tuple[Corpus, list[Recording]]:
    """The corpus with the speakers that `label` would find, and the recordings that got turns."""
    corpus = opened.whole
    opened.use(results.corrected(corpus))
    if without_turns := {each.name for each in opened.whole.recordings if not each.turns}:
        finding = sort_voices(opened, options)
    elif wanted := as_list(options.get("speaker")):
        opened.keep_to(wanted)
    heard = opened.whole.recordings
    if newly_sorted := [each for each in heard if each.turns and each.name in without_turns]:
        warn(f"{finding} The results now have tiers for each speaker.".strip())
    named = (
        replace(given, speaker=each.speaker, speaker_status=each.speaker_status)
        for given, each in zip(corpus.recordings, heard, strict=True)
    )
    return replace(corpus, recordings=tuple(named)), newly_sorted


def _models(
    corpus: Corpus, stored: Mapping[str, Annotation], folder: Path, options: TrainingOptions
) -> Models:
    inventory = inventory_of(options) or _drafted_phones(stored.values(), options)
    labeller = PhoneLabeller(**chosen(options, LabellerOptions) | {"inventory": inventory})
    prior = None if (name := options.get("prior")) == "none" else load_prior(name or "field")
    if not (folder / LATEST_MODEL).is_file():
        spell = _spelling(corpus, stored.values(), chosen(options, AligningOptions))
        return Models(labeller, spell and Aligner(spell, prior))
    transcriber = Transcriber.load(folder / LATEST_MODEL, **chosen(options, RunningOptions))
    # The spelling is looked up each time, since it grows as the model learns.
    aligner = Aligner(
        lambda text: transcriber.model_.orthography.words(text),
        prior if prior and prior.credit == transcriber.model_.credit else None,
    )
    here = {each.label for annotation in stored.values() for each in annotation.utterances}
    elsewhere = [text for text in transcriber.model_.transcripts if text not in here]
    sentences = [" ".join(words) for words in transcriber.model_.writing.lines(elsewhere)]
    return Models(labeller, aligner, transcriber, sentences)


def _spelling(
    corpus: Corpus, stored: Iterable[Annotation], options: AligningOptions
) -> Callable[[str], Sequence[Word]] | None:
    """How to spell out a corrected text. It must be the way in which the results were spelt."""
    aligned = _pronunciations(stored)
    if not (aligned or asks_for_transcripts(options)):
        return None
    speller = speller_for(corpus, options)
    alike = sum(
        any(phones in word.variants for word in speller.words(text))
        for text, phones in aligned.items()
    )
    if alike >= _LEAST_SPELT_ALIKE * len(aligned):
        return speller.words
    warn(
        "These results were aligned with another --spelling or --dictionary. Give `edit` the same "
        "one, or words that you type for the first time will get no phones."
    )
    return lambda text: [
        replace(word, variants=(known,) if (known := aligned.get(word.text.casefold())) else ())
        for word in speller.words(text)
    ]


def _pronunciations(stored: Iterable[Annotation]) -> dict[str, tuple[str, ...]]:
    found = {}
    for annotation in stored:
        tiers = annotation.tiers()
        for word in (word for word in annotation.words if not word.is_trusted):
            phones = overlapping(tiers.get(TierKey(word.speaker, "phones"), []), word)
            if phones and not any(phone.is_trusted for phone in phones):
                found[word.label.casefold()] = tuple(phone.label for phone in phones)
    return found


def _drafted_phones(stored: Iterable[Annotation], options: TrainingOptions) -> Inventory | None:
    """If the draft has phones that nobody labelled, they stand in for its inventory."""
    if options.get("prior") == "none" or options.get("features") not in (None, "whisper"):
        return None
    intervals = [each for annotation in stored for each in annotation.phones]
    labelled = {each.label for each in intervals if each.source != "predicted"}
    phones = {each.label for each in intervals}
    sounds = known_sounds(phones, None)
    if sounds.keys() <= labelled:
        return None
    return Inventory(sounds, *sorted(filter(is_silence, filter(None, phones)))[:1])
