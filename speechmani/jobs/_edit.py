"""Correct a corpus's labels in a browser, while a model learns from the corrections."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from speechmani.base import (
    AligningOptions,
    LabellerOptions,
    StrPath,
    TrainingOptions,
    chosen,
    warn,
)
from speechmani.corpus import (
    Annotation,
    Corpus,
    Inventory,
    Results,
    TierKey,
    Word,
    has_results,
    is_silence,
    known_sounds,
    overlapping,
)
from speechmani.editor import Aligner, EditorServer, Models, Session
from speechmani.jobs._label import label
from speechmani.jobs._learning import inventory_of
from speechmani.jobs._transcripts import asks_for_transcripts, open_transcribed, speller_for
from speechmani.phones import PhoneLabeller, load_prior

_LEAST_SPELT_ALIKE = 0.7


class Editor(ExitStack):
    """A running editor, at this `address`. Call its `close`, or use it in a ``with`` statement.

    Edits and new guesses are saved as they come. Closing also brings the tables up to date.
    """

    address: str


def edit(
    corpus: StrPath, out: StrPath, *, port: int = 0, **options: Unpack[TrainingOptions]
) -> Editor:
    """Serve a page on which to correct the results in `out`. If it has none, `label` runs first.

    The server runs on a thread of its own, and only this machine can reach it.

    >>> from speechmani import jobs
    >>> _ = jobs.synth("recordings", "i a s", speakers=1, utterances=2)
    >>> with jobs.edit("recordings", "results") as editor:
    ...     editor.address.startswith("http://127.0.0.1:")
    True
    """
    folder = Path(out)
    server = EditorServer(folder, port)
    try:
        if not (had_results := has_results(folder)):
            label(corpus, out, **options)
        with open_transcribed(corpus, options, TrainingOptions, quiet=not had_results) as opened:
            results = Results(folder, opened.whole.recordings)
            stored = results.write([])  # It refuses a folder in which work could be lost.
        server.start(
            session := Session(opened.whole, results, _models(opened.whole, stored, options))
        )
    except BaseException:
        server.stop()
        raise
    editor = Editor()
    editor.address = server.address
    editor.callback(session.close)
    editor.callback(server.stop)
    return editor


def _models(corpus: Corpus, stored: Mapping[str, Annotation], options: TrainingOptions) -> Models:
    inventory = inventory_of(options) or _drafted_phones(stored.values(), options)
    labeller = PhoneLabeller(**chosen(options, LabellerOptions) | {"inventory": inventory})
    if (spell := _spelling(corpus, stored.values(), chosen(options, AligningOptions))) is None:
        return Models(labeller)
    prior = None if (name := options.get("prior")) == "none" else load_prior(name or "field")
    return Models(labeller, Aligner(spell, prior))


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
