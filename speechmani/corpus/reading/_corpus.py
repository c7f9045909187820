"""A folder to a corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from speechmani.base import UNKNOWN, SpeechmaniError, StrPath, as_list, track
from speechmani.corpus._problems import Problems, some, stop_at_errors
from speechmani.corpus._records import PREDICTED_TIER, Corpus
from speechmani.corpus.audio._validation import probe
from speechmani.corpus.reading._annotating import Annotator
from speechmani.corpus.reading._earlier_results import (
    Predictions,
    results_folder,
    with_earlier_results,
)
from speechmani.corpus.reading._label_files import LabelFile, read_together
from speechmani.corpus.reading._layout import Layout, lay_out
from speechmani.corpus.reading._speakers import name_speakers
from speechmani.corpus.reading._tags import without_tags
from speechmani.corpus.reading._tier_choice import TierChooser
from speechmani.corpus.reading._typos import without_slips
from speechmani.corpus.tables._label_table import LabelTable
from speechmani.corpus.tables._phone_map import mapped, read_phone_map
from speechmani.corpus.tables._worksheet import WORKSHEET_FILES


def read_corpus(
    folder: StrPath,
    *,
    labels: StrPath | Sequence[StrPath] | None = (),
    tier: str | int | None = None,
    transcript_tier: str | Sequence[str] | None = (),
    ignore_tier: str | Sequence[str] | None = (),
    phone_map: StrPath | None = None,
    speaker_pattern: str | None = None,
    empty: str = "unknown",
    channel: int | None = None,
    strict: bool = False,
    keep_going: bool = False,
    transcribed: bool = False,
    keep_early_labels: bool = False,
    keep_predictions: bool = False,
) -> Corpus:
    """Read every recording's header and annotation. docs/formats.md gives the rules.

    A bad file is left out and listed in the result's `problems`; `strict` raises instead.
    With `keep_going`, even a fatal problem is only listed, and the corpus may be empty. If the
    corpus is known to be `transcribed`, words and sentences are passed over without a warning.
    A file whose last labels outlast its audio is left out, unless `keep_early_labels`.
    A results folder among the `labels` gives its predictions only if `keep_predictions`.

    >>> import speechmani
    >>> _ = speechmani.jobs.synth("recordings", "i a", speakers=1, utterances=2)
    >>> [recording.name for recording in read_corpus("recordings").recordings]
    ['man01/001.wav', 'man01/002.wav']
    """
    if empty not in ("unknown", "silence"):
        raise SpeechmaniError(f"empty is {empty!r}. Choose 'unknown' or 'silence'.")
    if channel is not None and channel < 1:
        raise SpeechmaniError(f"channel is {channel}. Count from 1, the left channel.")
    if not (root := Path(folder).resolve()).is_dir():
        cause = "this is a file" if root.exists() else "no such folder"
        raise SpeechmaniError(f"{folder}: {cause}. Give the folder that holds the recordings.")
    problems = Problems(root)
    mapping: Mapping[str, str] = {}
    with problems.catching("fatal"):
        mapping = read_phone_map(phone_map, problems)
    paths = [Path(path).resolve() for path in as_list(labels)]
    results = {path: found for path in paths if (found := results_folder(path))}
    is_plain = tier not in (None, PREDICTED_TIER)  # A named tier is read from any folder.
    plain = [path for path in paths if path not in results or (is_plain and path.is_dir())]
    sheets = [
        p / n for p in results.keys() - plain for n in WORKSHEET_FILES[1:] if (p / n).is_file()
    ]
    layout = lay_out(root, plain + sheets, problems, predicted=tier == PREDICTED_TIER)
    chooser = TierChooser(
        problems, tier, as_list(transcript_tier), as_list(ignore_tier), transcribed
    )
    bare, files = [], {}
    for name, path in track(layout.audio.items(), "Reading the corpus", len(layout.audio)):
        with problems.catching():
            recording = probe(path, name, channel, problems.note(path))
            own = layout.label_files(name)
            files[name] = read_together(own, recording, chooser)
            bare.append(replace(recording, label_files=tuple(file.path for file in own)))
    chooser.report_unknown_tiers(root)
    speakers = name_speakers(root, layout, files, speaker_pattern, problems)
    tables = _tables_of_phones(layout, files)
    annotator = Annotator(tables, empty == "silence", keep_early_labels, problems)
    recordings = [annotator.annotated(r, files[r.name], speakers[r.name]) for r in bare]
    for recording in (r for r in recordings if not (r.segments or transcribed or results)):
        chooser.report_doubts(recording.label_files)
    seen = {segment.label for recording in recordings for segment in recording.segments}
    if seen.isdisjoint(mapping):
        recordings = without_tags(recordings, root, problems)
        seen = {segment.label for recording in recordings for segment in recording.segments}
    if mapping and seen - {UNKNOWN} and seen.isdisjoint(mapping):
        problems.note(root)(f"the phone map {phone_map} changes no label. Is it the right one?")
    recordings = [replace(r, segments=mapped(r.segments, mapping)) for r in recordings]
    recordings = without_slips(root, recordings, problems)
    wanted: Predictions = "trust" if tier == PREDICTED_TIER else "ignore"
    for found in results.values():
        predictions = "keep" if keep_predictions else wanted
        recordings = with_earlier_results(recordings, found, predictions, mapping, problems)
    corpus = Corpus(root, tuple(recordings), problems.gathered(), layout.inputs)
    if not keep_going:
        stop_at_errors(corpus.problems, strict=strict)
        if not recordings:
            causes = some(corpus.problems, 10, "\n")
            raise SpeechmaniError(f"{folder}: no audio file here can be used.\n{causes}")
    return corpus


def _tables_of_phones(
    layout: Layout, files: Mapping[str, list[LabelFile]]
) -> dict[int, LabelTable]:
    """Beside other labels, a list of speakers does not mean that each file is one token."""
    tables = {n: layer for n, layer in enumerate(layout.layers) if isinstance(layer, LabelTable)}
    labelling = {n: table for n, table in tables.items() if not table.only_names_speakers}
    has_labels = labelling or any(file.levels for own in files.values() for file in own)
    return labelling if has_labels else tables
