"""Correct a corpus's labels in a browser, while a model learns from the corrections."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Unpack

from speechmani.base import LabellerOptions, StrPath, TrainingOptions, chosen
from speechmani.corpus import Annotation, Inventory, Results, has_results, is_silence, known_sounds
from speechmani.editor import EditorServer, Session
from speechmani.jobs._label import label
from speechmani.jobs._learning import inventory_of
from speechmani.jobs._transcripts import open_transcribed
from speechmani.phones import PhoneLabeller


class Editor(ExitStack):
    """A running editor, at this `address`. Call its `close`, or use it in a ``with`` statement.

    Edits and new guesses are saved as they come. Closing also brings segments.csv up to date.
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
    server = EditorServer(Path(out), port)
    try:
        if not (had_results := has_results(Path(out))):
            label(corpus, out, **options)
        with open_transcribed(corpus, options, TrainingOptions, quiet=not had_results) as opened:
            results = Results(Path(out), opened.whole.recordings)
            stored = results.write([])  # It refuses a folder in which work could be lost.
        inventory = inventory_of(options)
        settings = chosen(options, LabellerOptions) | {
            "inventory": inventory or _drafted_phones(stored.values(), options)
        }
        server.start(session := Session(opened.whole, results, PhoneLabeller(**settings)))
    except BaseException:
        server.stop()
        raise
    editor = Editor()
    editor.address = server.address
    editor.callback(session.close)
    editor.callback(server.stop)
    return editor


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
