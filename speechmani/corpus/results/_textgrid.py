"""One recording's TextGrid in a results folder: reading the user's work, and keeping it."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from speechmani.base import PAUSE, Segment, warn
from speechmani.corpus._intervals import filled, in_order, lanes, overlay
from speechmani.corpus._labels import normalise
from speechmani.corpus._problems import place, quoted
from speechmani.corpus._records import CHECKED_TIER, PREDICTED_TIER, Recording, Tier
from speechmani.corpus.audio._samples import read_samples
from speechmani.corpus.formats._annotation import read_annotation
from speechmani.corpus.formats._textgrid_writing import format_textgrid
from speechmani.corpus.reading._file_names import stem_of
from speechmani.corpus.results._drafts import (
    Draft,
    Interval,
    Tiers,
    around_middle,
    compare,
    holds_phones,
    marks_for,
    only_checked,
    phone_tiers,
    same_times,
    with_edit,
)
from speechmani.corpus.results._history import History, Version, tier_digest
from speechmani.corpus.results._record import RecordedFile, digest
from speechmani.corpus.results._segments_table import SegmentsTable, TableRow, same_text


def textgrid_name(recording: Recording) -> str:
    return PurePosixPath(recording.name).with_suffix(".TextGrid").as_posix()


class ResultsTextGrid:
    """The file as it is at this moment. `read` makes its draft, and `write` replaces it."""

    def __init__(self, folder: Path, recording: Recording, table: SegmentsTable) -> None:
        self._file = RecordedFile(folder, textgrid_name(recording))
        self.path, self._digest = self._file.path, digest(self._file.path)
        self._recording, self._table, self._stem = recording, table, stem_of(recording.name)
        self._record = self._file.record() if self._digest else {}
        self._history = History.from_record(self._record)
        self._copies: frozenset[str] = frozenset()
        self._doubts: list[str] = []
        self.new_edits = [
            row
            for row in table.edits.get(self._stem, ())
            if self._edit_key(row) not in self._record.get("table_edits", ())
        ]
        self.differs_from_inferred_table = False

    def read(self) -> Draft | None:
        if self._digest is None and not self.new_edits:
            return None
        found = list(read_annotation(self.path, note=lambda _: None)) if self._digest else []
        marked = _take(found, CHECKED_TIER) or ()
        marks = tuple(mark for mark in marked if mark.label.strip() and mark.end > mark.start)
        if not self._record:
            self._history = History().followed_by(self._infer(found, marks))
        latest = self._history.version()
        older = self._history.older_origin([*found, Tier(CHECKED_TIER, marks)])
        origin = older or latest
        self._copies = origin.copies
        tiers: dict[str, list[Interval]] = {}
        for name in [name for name in latest.tiers if name in origin.tiers]:
            if (segments := _take(found, name)) is not None:
                pauses = holds_phones(name) and not self._recording.tokens_only
                written = origin.tiers[name]
                tiers[name] = list(
                    compare(segments, written, marks, origin.marks, gaps_are_pauses=pauses)
                )
        if older:
            tiers = {
                name: _caught_up(tiers.get(name, []), older, latest, name) for name in latest.tiers
            }
        for row in self.new_edits:
            self._take_edit(tiers, row)
        draft = Draft({name: tuple(s) for name, s in tiers.items()}, tuple(found), marks)
        has_work = any(map(only_checked, tiers.values())) or self._users_tiers(draft)
        if has_work and self._record and not _same_sound(self._record["sound"], self._recording):
            doubt = f"which holds corrections of another recording than {self._recording.path}"
            return Draft({}, version=self._version(), doubts=(doubt,))
        return replace(draft, version=self._version(), doubts=tuple(self._doubts))

    def write(self, tiers: Tiers, draft: Draft | None) -> Draft:
        """Replace those `tiers` of the `draft` that `read` gave, and keep the rest of it."""
        recording, draft = self._recording, draft or Draft({})
        ours = {name: tuple(found) for name, found in {**draft.tiers, **tiers}.items()}
        marks = tuple(marks_for(ours, draft.marks))
        others, copies = self._other_tiers(draft, {*ours, CHECKED_TIER})
        generated = {**ours, CHECKED_TIER: marks} if marks else ours
        span = (0.0, recording.duration_s)
        whole = [*others, *(Tier(name, found, span=span) for name, found in generated.items())]
        text = format_textgrid(whole, None, lambda _: None).encode()
        edits = [self._edit_key(row) for row in self.new_edits]
        earlier = self._record.get("table_edits", ())
        record = self._history.followed_by(Version(ours, marks, copies)).to_record() | {
            "sound": _loudness(recording),
            "table_edits": [e for e in earlier if e[:3] not in [key[:3] for key in edits]] + edits,
        }
        with self._file.replacing(record, self._digest, durable=bool(marks)) as scratch:
            scratch.write_bytes(text)
        self._digest, self.new_edits = hashlib.sha256(text).hexdigest(), []
        return Draft(ours, tuple(others), marks, self._version())

    def is_input(self) -> bool:
        return bool(self._digest) and any(map(self.path.samefile, self._recording.label_files))

    def _version(self) -> str:
        return "".join([self._digest or "", *(repr(self._edit_key(row)) for row in self.new_edits)])

    def _edit_key(self, row: TableRow) -> list[Any]:
        return [self._table.serial, row.interval.start, row.interval.end, row.interval.label]

    def _tier_of(self, row: TableRow, names: Sequence[str]) -> str:
        rows = self._table.written.get(self._stem, ())
        if PREDICTED_TIER in names and all(each.interval.source != "aligned" for each in rows):
            return PREDICTED_TIER
        aligned = (name for name in (f"{row.speaker} - phones", "phones") if name in names)
        return next(aligned, PREDICTED_TIER)

    def _take_edit(self, tiers: dict[str, list[Interval]], row: TableRow) -> None:
        name, now = self._tier_of(row, list(tiers)), row.interval
        shown = [each.interval for each in self._table.written.get(self._stem, ())]
        shown += [Interval(*edit[1:]) for edit in self._record.get("table_edits", ())]
        if (merged := with_edit(tiers.get(name, []), now, shown)) is not None:
            tiers[name] = merged
        else:
            self._doubts.append(
                f"or else segments.csv: the table was corrected to {place(now)}, and this file to "
                "something else. Make the two agree; --overwrite keeps the TextGrid's label"
            )

    def _infer(self, found: list[Tier], marks: Sequence[Segment]) -> Version:
        """Without a record, the table is the only witness of what we wrote."""
        rows = self._table.written.get(self._stem, [])
        is_aligned = any(row.interval.source == "aligned" for row in rows)
        named = {t.name: t for t in found if is_aligned or t.name == PREDICTED_TIER}
        if self._digest and not phone_tiers(named):
            foreign = "an input file" if self.is_input() else "a file that speechmani did not write"
            self._doubts.append(foreign)
        tiers = {}
        for name in phone_tiers(named):
            segments = in_order(named[name].segments)
            own = [row for row in rows if row.speaker == (name.rpartition(" - ")[0] or row.speaker)]
            if not own and any(segment.label for segment in segments):
                self._doubts.append("which segments.csv does not list, so it may hold corrections")
                tiers[name] = [
                    Interval(s.start, s.end, s.label, source="predicted") for s in segments
                ]
                continue
            written = tuple(self._witnessed(own, segments, marks))
            if not self._recording.tokens_only:
                written = filled(Tier(name, written), named[name].span or (0, 0)).segments
            tiers[name] = [
                s
                if isinstance(s, Interval)
                else Interval(s.start, s.end, PAUSE, source="predicted")
                for s in written
            ]
        return Version(tiers)

    def _witnessed(
        self, rows: list[TableRow], segments: Sequence[Segment], marks: Sequence[Segment]
    ) -> Iterator[Segment]:
        """The rows with the TextGrid's times and text, which no spreadsheet has touched."""
        edited = {row.interval.start for row in self.new_edits}
        for row in rows:
            s, there = row.interval, around_middle(segments, row.interval)
            if there is None or not same_times(there, s, 0.00051):
                self.differs_from_inferred_table |= self._table.is_inferred
                yield s
                continue
            s = replace(s, start=there.start, end=there.end)
            if same_text(s.label, normalise(there.label)):
                s = replace(s, label=there.label)
            elif self._table.is_inferred:
                self.differs_from_inferred_table = True
                if row.interval.start in edited and not (row.previous or row.next):
                    s = replace(s, label=there.label)
                elif not (row.previous or row.next or around_middle(marks, s)):
                    self._doubts.append(
                        f"or else segments.csv: it has {place(there)} and the table has "
                        f"{quoted(s.label)}, and we cannot tell which is your correction. Mark it "
                        "on the tier `checked`, or set the row's source to checked"
                    )
            yield s

    def _users_tiers(self, draft: Draft) -> list[Tier]:
        return [tier for tier in draft.other_tiers if tier_digest(tier) not in self._copies]

    def _other_tiers(self, draft: Draft, taken: set[str]) -> tuple[list[Tier], frozenset[str]]:
        """Fresh copies of the corpus's tiers, and their digests. What the user changed stays."""

        def renamed(tier: Tier) -> Tier:
            return replace(tier, name=f"{tier.name} (earlier)") if tier.name in taken else tier

        if self.is_input():
            return list(map(renamed, draft.other_tiers)), self._copies
        fresh = [lane for t in self._recording.tiers for lane in lanes(renamed(t), lambda _: None)]
        copies = frozenset(map(tier_digest, fresh))
        own = [t for t in map(renamed, self._users_tiers(draft)) if tier_digest(t) not in copies]
        for index, tier in enumerate(fresh):
            if changed := next((each for each in own if each.name == tier.name), None):
                fresh[index] = changed
                own.remove(changed)
                warn(
                    f"{self.path}: tier {quoted(tier.name)} differs from the corpus's. It is kept, "
                    "but not learned from: correct the corpus's own file instead."
                )
        return fresh + own, copies


def _take(tiers: list[Tier], name: str) -> list[Segment] | None:
    """Remove the last interval tier of that name, and give its segments."""
    for index, tier in reversed(list(enumerate(tiers))):
        if normalise(tier.name).casefold() == normalise(name).casefold() and not tier.points:
            return in_order(tiers.pop(index).segments)
    return None


def _caught_up(found: list[Interval], older: Version, latest: Version, name: str) -> list[Interval]:
    """The latest tier, with the corrections that were made on a copy of an older one."""
    known = set(only_checked(older.tiers.get(name, ())))
    return overlay(latest.tiers[name], [s for s in only_checked(found) if s not in known])


def _loudness(recording: Recording) -> list[float]:
    """The duration, and the loudness of the first seconds in twenty steps."""
    parts = np.array_split(read_samples(recording, 0, 3, recording.sample_rate), 20)
    return [recording.duration_s, *(float(f"{part.std():.3g}") for part in parts)]


def _same_sound(recorded: list[float], recording: Recording) -> bool:
    """Whether it is the same speech, though it may have been amplified or resampled since."""
    if (now := _loudness(recording)) == recorded:
        return True
    with np.errstate(invalid="ignore", divide="ignore"):
        return abs(now[0] - recorded[0]) < 0.005 and np.corrcoef(now[1:], recorded[1:])[0, 1] > 0.9
