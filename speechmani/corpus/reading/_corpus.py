"""A folder to a corpus."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from speechmani.base import UNKNOWN, Segment, SpeechmaniError, as_list, track
from speechmani.corpus._intervals import in_order, overlay
from speechmani.corpus._problems import Problems, some, stop_at_errors
from speechmani.corpus._records import PREDICTED_TIER, Corpus, Recording
from speechmani.corpus.audio._validation import is_mp3, probe
from speechmani.corpus.reading._channels import on_own_channel
from speechmani.corpus.reading._cleaning import check_span, clean, stated_segments
from speechmani.corpus.reading._layout import lay_out
from speechmani.corpus.reading._pairing import Layer
from speechmani.corpus.reading._speakers import find_speakers
from speechmani.corpus.reading._tags import without_tags
from speechmani.corpus.reading._tier_choice import Choice, Chooser, Fit
from speechmani.corpus.reading._typos import note_slips
from speechmani.corpus.tables._label_table import LabelTable
from speechmani.corpus.tables._phone_map import mapped, read_phone_map

StrPath = str | os.PathLike[str]
Chosen = tuple[int, Choice]
"""A recording's annotation, after the number of the layer that it came from."""


def read_corpus(
    folder: StrPath,
    *,
    labels: StrPath | Sequence[StrPath] | None = (),
    tier: str | int | None = None,
    ignore_tier: str | Sequence[str] | None = (),
    phone_map: StrPath | None = None,
    speaker_pattern: str | None = None,
    empty: str = "unknown",
    channel: int | None = None,
    strict: bool = False,
    keep_going: bool = False,
    transcribed: bool = False,
    keep_early_labels: bool = False,
) -> Corpus:
    """Read every recording's header and labels. docs/formats.md gives the rules.

    A bad file is left out and listed in the result's `problems`; `strict` raises instead.
    With `keep_going`, even a fatal problem is only listed, and the corpus may be empty. If the
    corpus is known to be `transcribed`, words and sentences are passed over without a warning.
    A file whose last labels outlast its audio is left out, unless `keep_early_labels`.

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
    paths = as_list(labels)
    layout = lay_out(
        root, [Path(path).resolve() for path in paths], problems, predicted=tier == PREDICTED_TIER
    )
    speakers = find_speakers(root, layout, speaker_pattern, problems)
    chooser = Chooser(tier, problems, ignored=as_list(ignore_tier), transcribed=transcribed)
    found = []
    for name, path in track(layout.audio.items(), "Reading the corpus", len(layout.audio)):
        with problems.catching():
            recording = probe(path, name, channel, problems.note(path), speakers[name])
            recording = replace(recording, label_files=layout.label_files(name))
            found.append((recording, _choose(recording, layout.layers, chooser)))
    chooser.report_unknown_tier(root)
    layers = _Layers(layout.layers, found, empty == "silence", keep_early_labels, problems)
    recordings = [layers.label(recording, chosen) for recording, chosen in found]
    seen = {segment.label for recording in recordings for segment in recording.segments}
    if (
        not seen and not transcribed
    ):  # perhaps the files that were taken for notes were meant as labels
        for error in chooser.passed_over:
            problems.note(error.args[0])(error.args[1])
    if seen.isdisjoint(mapping):
        recordings = without_tags(recordings, root, problems)
        seen = {segment.label for recording in recordings for segment in recording.segments}
    if mapping and seen - {UNKNOWN} and seen.isdisjoint(mapping):
        problems.note(root)(f"the phone map {phone_map} changes no label. Is it the right one?")
    recordings = [replace(r, segments=mapped(r.segments, mapping)) for r in recordings]
    note_slips(root, recordings, problems)
    corpus = Corpus(root, tuple(recordings), problems.gathered(), layout.inputs)
    if not keep_going:
        stop_at_errors(corpus.problems, strict=strict)
        if not recordings:
            causes = some(corpus.problems, 10, "\n")
            raise SpeechmaniError(f"{folder}: no audio file here can be used.\n{causes}")
    return corpus


def _choose(recording: Recording, layers: list[Layer], chooser: Chooser) -> Chosen | None:
    """The last annotation that has a tier to learn from, or that is broken."""
    fallback = None
    for index, layer in reversed(list(enumerate(layers))):
        if isinstance(layer, LabelTable) or recording.name not in layer:
            continue
        if choice := chooser.choose(layer[recording.name], recording):
            if choice.tier or not choice.tiers:
                return index, choice
            fallback = fallback or (index, choice)
    return fallback


class _Layers:
    """Lays each recording's annotation, tables and worksheets over one another, in order."""

    def __init__(
        self,
        layers: list[Layer],
        found: list[tuple[Recording, Chosen | None]],
        keep_pauses: bool,
        keep_early: bool,
        problems: Problems,
    ) -> None:
        self._keep_pauses, self._problems = keep_pauses, problems
        self._clean = partial(clean, problems=problems, keep_early=keep_early)
        self._has_phones = any(chosen and chosen[1].fit == Fit.PHONES for _, chosen in found)
        tables = {i: layer for i, layer in enumerate(layers) if isinstance(layer, LabelTable)}
        # Beside other labels, a list of speakers does not mean that each file is one token.
        has_labels = self._has_phones or not all(t.only_names_speakers for t in tables.values())
        self._tables = {
            index: table
            for index, table in tables.items()
            if not (table.only_names_speakers and has_labels)
        }
        self._limiting = [table for table in self._tables.values() if table.has_unlabelled_tokens]

    def label(self, recording: Recording, chosen: Chosen | None) -> Recording:
        name = recording.name
        layers: dict[int, LabelTable | Choice] = dict([chosen] if chosen else []) | self._tables
        segments: list[Segment] = []
        for _, layer in sorted(layers.items()):
            with self._problems.catching():
                if isinstance(layer, Choice):
                    segments = overlay(segments, self._from_file(recording, layer))
                elif name in layer.segments:
                    segments = overlay(segments, self._from_table(recording, layer))
        if any(s.start > 0 or s.end < recording.duration_s for s in segments) and is_mp3(
            recording.path
        ):
            self._problems.note(recording.path)(
                "it is MP3, whose decoders disagree by up to 66 ms, a whole phone, so its labels "
                "may be shifted. Convert it to WAV, and check the labels against that."
            )
        offered = (s for table in self._tables.values() for s in table.offered.get(name, ()))
        recording = replace(
            recording,
            segments=tuple(segments),
            tokens_only=any(name in table.segments for table in self._limiting),
            tiers=chosen[1].tiers if chosen else (),
            offered=tuple(in_order({_to_end(s, recording) for s in offered})),
        )
        if chosen and chosen[1].tier:
            return on_own_channel(recording, chosen[1].tier, self._problems.note(recording.path))
        return recording

    def _from_file(self, recording: Recording, choice: Choice) -> list[Segment]:
        if choice.tier is None:
            return []
        if choice.fit == Fit.WORDS and self._has_phones:
            self._problems.note(choice.path)(
                "other files have phones and this seems to have none, so it counts as unlabelled. "
                "If its labels are phones, name their tier with --tier."
            )
            return []
        duration_s = recording.duration_s
        check_span(choice.tier, duration_s, choice.path, self._problems)
        raw = stated_segments(choice.tier, duration_s if self._keep_pauses else None)
        return self._clean(raw, choice.path, duration_s=duration_s, keep_pauses=self._keep_pauses)

    def _from_table(self, recording: Recording, table: LabelTable) -> list[Segment]:
        raw = [_to_end(segment, recording) for segment in table.segments[recording.name]]
        about = Path(f"{table.path}, rows for {recording.name}")
        return self._clean(raw, about, duration_s=recording.duration_s)


def _to_end(segment: Segment, recording: Recording) -> Segment:
    return replace(segment, end=recording.duration_s) if segment.end == math.inf else segment
