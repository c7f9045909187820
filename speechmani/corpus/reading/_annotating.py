"""From the chosen tiers and the tables of labels to a recording's one annotation."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from speechmani.base import Segment
from speechmani.corpus._annotation import Annotation, TierKey
from speechmani.corpus._intervals import around_middle, in_order, overlay
from speechmani.corpus._nesting import with_turns
from speechmani.corpus._problems import Problems
from speechmani.corpus._records import Recording, Tier
from speechmani.corpus.audio._validation import is_mp3
from speechmani.corpus.formats._annotation import TIERED_SUFFIXES
from speechmani.corpus.reading._channels import with_channels
from speechmani.corpus.reading._cleaning import check_span, clean, clean_text, stated_segments
from speechmani.corpus.reading._label_files import LabelFile
from speechmani.corpus.reading._speakers import Speakers
from speechmani.corpus.tables._label_table import LabelTable

Tiers = dict[TierKey, list[Segment]]


@dataclass(frozen=True)
class Annotator:
    """Lays label files and the `tables` of phones over one another, layer by layer."""

    tables: Mapping[int, LabelTable]
    keep_pauses: bool
    keep_early: bool
    problems: Problems

    def annotated(
        self, recording: Recording, files: Sequence[LabelFile], speakers: Speakers
    ) -> Recording:
        files = [_renamed(file, speakers.names) for file in files]
        layers: list[tuple[int, Tiers]] = []
        for file in files:
            with self.problems.catching():
                layers.append((file.layer, self._from_file(recording, file)))
        tables = {n: table for n, table in self.tables.items() if recording.name in table.segments}
        for number, table in tables.items():
            with self.problems.catching():
                layers.append((number, self._from_table(recording, table, speakers.names)))
        annotation = _laid_over([tiers for _, tiers in sorted(layers, key=lambda each: each[0])])
        has_times = any(s.start > 0 or s.end < recording.duration_s for s in annotation.phones)
        if has_times and is_mp3(recording.path):
            self.problems.note(recording.path)(
                "it is MP3, whose decoders disagree by up to 66 ms, a whole phone, so its labels "
                "may be shifted. Convert it to WAV, and check the labels against that."
            )
        offered = (s for t in self.tables.values() for s in t.offered.get(recording.name, ()))
        lines = (s for file in files for _, tier in file.keyed for s in tier.segments)
        recording = replace(
            recording.with_annotation(annotation),
            dialogue=tuple(s for s in lines if s.speaker and s.end == math.inf),
            speaker=speakers.own,
            speaker_status="assumed" if speakers.is_assumed else "named",
            tokens_only=any(table.has_unlabelled_tokens for table in tables.values()),
            tiers=_kept_tiers(files, annotation),
            offered=tuple(in_order({_to_end(s, recording) for s in offered})),
        )
        return with_channels(recording)

    def _from_file(self, recording: Recording, file: LabelFile) -> Tiers:
        found, duration_s = {}, recording.duration_s
        for key, tier in file.keyed:
            check_span(tier, duration_s, file.path, self.problems)
            if key.level == "phones":
                raw = stated_segments(tier, duration_s if self.keep_pauses else None)
                found[key] = self._clean(raw, file.path, recording, self.keep_pauses)
            else:
                found[key] = clean_text(tier, key, duration_s, file.path, self.problems)
        return found

    def _from_table(
        self, recording: Recording, table: LabelTable, names: Mapping[str, str]
    ) -> Tiers:
        rows = defaultdict(list)
        for segment in table.segments[recording.name]:
            rows[TierKey(names[segment.speaker], "phones")].append(_to_end(segment, recording))
        about = Path(f"{table.path}, rows for {recording.name}")
        return {key: self._clean(own, about, recording, False) for key, own in rows.items()}

    def _clean(
        self, raw: Sequence[Segment], path: Path, recording: Recording, keep_pauses: bool
    ) -> list[Segment]:
        limits = {"keep_pauses": keep_pauses, "keep_early": self.keep_early}
        return clean(raw, path, self.problems, duration_s=recording.duration_s, **limits)


def _renamed(file: LabelFile, names: Mapping[str, str]) -> LabelFile:
    tiers = (
        replace(t, key=TierKey(names[t.key.speaker], t.key.level)) if t.key else t
        for t in file.tiers or ()
    )
    return replace(file, tiers=tuple(tiers))


def _laid_over(layers: Sequence[Tiers]) -> Annotation:
    """An item that names nobody goes to whoever is speaking then."""
    named = (Annotation.from_tiers(tiers).where(lambda s: s.speaker) for tiers in layers)
    spoken = with_turns(Annotation.joined(named)).only("turns").tiers()
    result: Tiers = defaultdict(list)
    for tiers in layers:
        for key, items in tiers.items():
            owned = defaultdict(list)
            for s in items:
                talking = (k.speaker for k, turns in spoken.items() if around_middle(turns, s))
                owned[key.speaker or next(talking, "")].append(s)
            for speaker, own in owned.items():
                place = TierKey(speaker, key.level)
                result[place] = overlay(result[place], own)
    return with_turns(Annotation.from_tiers(result))


def _kept_tiers(files: Sequence[LabelFile], annotation: Annotation) -> tuple[Tier, ...]:
    """The tiers of the files that were read from, each under its name once."""
    read, kept = annotation.tiers(), list[Tier]()
    for file in [file for file in files if file.levels] or files[:1]:
        earlier, has_tiers = {t.name for t in kept}, file.path.suffix.lower() in TIERED_SUFFIXES
        for tier in (tier for tier in file.tiers or () if tier.key or tier.name not in earlier):
            if has_tiers or not tier.key or tier.key.level == "phones":
                kept.append(tier)
            elif tier.key in read:  # A list may have lines that overlap, or no times.
                role = "text" if tier.key.level == "utterances" else tier.key.level
                name = f"{tier.key.speaker} - {role}" if tier.key.speaker else role
                kept.append(replace(tier, name=name, segments=tuple(read[tier.key])))
    return tuple(kept)


def _to_end(segment: Segment, recording: Recording) -> Segment:
    return replace(segment, end=recording.duration_s) if segment.end == math.inf else segment
