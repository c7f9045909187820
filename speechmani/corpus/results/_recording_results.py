"""One recording's results: its record, with whatever the user has since changed in the files."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from speechmani.base import Segment
from speechmani.corpus._annotation import Annotation, TierKey
from speechmani.corpus._intervals import SAME_TIME_S
from speechmani.corpus._problems import FileError
from speechmani.corpus._records import Recording, Tier
from speechmani.corpus.formats._annotation import read_annotation
from speechmani.corpus.reading._file_names import stem_of
from speechmani.corpus.results import _earlier_formats as earlier
from speechmani.corpus.results._corrections import Corrections
from speechmani.corpus.results._edits import find_edits, is_marks
from speechmani.corpus.results._elan_file import (
    ELAN_PRECISION_S,
    STAMP_PROPERTY,
    elan_document,
    elan_stamp,
)
from speechmani.corpus.results._files import RECORD_FOLDER, digest_of
from speechmani.corpus.results._history import History, Log, Version
from speechmani.corpus.results._layout import TierLayout, lay_out, tier_name
from speechmani.corpus.results._own_tiers import conflict_tier, merged, own_tiers, tier_digest
from speechmani.corpus.results._places import Places, original_stem, results_stem
from speechmani.corpus.results._record import Record, read_record, record_path, write_record
from speechmani.corpus.results._segments_table import TABLE_PRECISION_S, SegmentsTable
from speechmani.corpus.results._table_edits import table_edits
from speechmani.corpus.results._textgrid import stamp_for, stamp_of, textgrid_bytes
from speechmani.corpus.results._transcripts_table import TRANSCRIPTS_PRECISION_S
from speechmani.corpus.results._turns_table import TURNS_PRECISION_S
from speechmani.corpus.results._views import Views

FOREIGN = "a file that speechmani did not write"


class RecordingResults:
    """The state at this moment. `store` makes a new one.

    `own_tiers` are those that the user added. A `fault` keeps us from knowing the annotation, and
    each of the `doubts` says why writing a file again could lose some of the user's work.
    """

    def __init__(
        self, folder: Path, recording: Recording, places: Places, table: SegmentsTable
    ) -> None:
        self._folder, self.recording, self._places, self._table = folder, recording, places, table
        self._stem = results_stem(recording.name)
        self._stored_as, self._sound = places.stored_as[self._stem], places.sounds[self._stem]
        self.fault: FileError | None = None
        self.doubts: list[tuple[Path, str]] = []
        self.differs_from_table = False
        stored = read_record(folder, self._stored_as)
        self._record = stored or Record((), log_name=digest_of(os.fsencode(self._stem))[:32])
        self._log = Log(self._record.log_path(folder))
        self._grids = Views(folder, self._stem, ".TextGrid", self._record, places)
        self._elans = Views(folder, self._stem, ".eaf", self._record, places)
        self.path = self._grids.path
        self.listed_as = self._listed_as()
        draft_edits = [] if stored else self._migrate()
        record = self._record
        # A file that is deleted comes back, but a folder that has been emptied starts afresh.
        is_kept = bool(self._grids.copies or (table.digest and record.sound))
        kept = record.annotation if is_kept else Annotation()
        self._corrections = Corrections(kept, record.taken)
        self._corrections.take("draft", {}, {TierKey("", "phones"): draft_edits}, SAME_TIME_S)
        self.own_tiers = own_tiers(record.textgrid.latest.tiers()) if is_kept else []
        self._renamed = dict(record.renamed)
        self._elan_names = [tier.name for tier in record.elan.latest.headers]
        self.is_stale = stored is None or self._stored_as != self._stem
        self._take_textgrids()
        self._take_elan_files()
        self._take_table()
        self._keep_conflicts()
        self.exists = bool(is_kept or self._corrections.annotation)
        if self.exists and record.sound and not self._sound.matches(record.sound):
            self._forget_other_sound()

    @property
    def annotation(self) -> Annotation:
        return self._corrections.annotation

    @property
    def has_foreign_elan_file(self) -> bool:
        return bool(self._elans.copies) and not self._record.elan.digest

    def layout(self, annotation: Annotation, phone_tier: str | None = None) -> TierLayout:
        corpus_tiers = () if self.is_input else self.recording.tiers
        name = phone_tier or self._record.phone_tier
        return lay_out(annotation, corpus_tiers, self.own_tiers, name, self._renamed)

    def store(
        self, annotation: Annotation, phone_tier: str | None, elan_at: Path | None
    ) -> dict[Views, bytes]:
        """Write the record, and give the new content of the files that show it.

        An ELAN file is started if `elan_at` names the folder in which it is to end up.
        """
        record, layout = self._record, self.layout(annotation, phone_tier)
        duration_s = self.recording.duration_s
        stamp = stamp_for(record.textgrid.latest.number + 1, duration_s)
        textgrid = record.textgrid.followed_by(layout.remembered, stamp, self._log)
        files = {self._grids: textgrid_bytes(layout, textgrid.latest.stamp or duration_s)}
        elan = record.elan
        if elan_at or (elan.digest and self._elans.exists):
            edited = next(iter(self._elans.copies), None) if elan.is_edited else None
            destination = (elan_at or self._folder) / f"{self._stem}.eaf"
            document, tiers = elan_document(
                layout, self.recording, destination, edited, self._elan_names
            )
            elan = elan.followed_by(tiers, elan.latest.number + 1, self._log)
            document.set_property(STAMP_PROPERTY, str(elan.latest.number))
            files[self._elans] = document.to_bytes()
            elan = replace(elan, digest=digest_of(files[self._elans]))
        formers = dict.fromkeys([original_stem(self._stored_as), self._stored_as])
        is_moved = self._stored_as not in ("", self._stem)
        moved = tuple((stem, self._table.latest_number) for stem in formers if is_moved)
        self._write_record(
            replace(
                record,
                sound=self._sound.numbers,
                annotation=annotation,
                textgrid=replace(textgrid, digest=digest_of(files[self._grids])),
                elan=elan,
                taken=self._corrections.taken,
                corpus_tiers=record.corpus_tiers | layout.copies,
                phone_tier=phone_tier or record.phone_tier,
                renamed=tuple(self._renamed.items()),
                former_stems=record.former_stems + moved,
            )
        )
        self._places.stored_as[self._stem] = self._stem
        return files

    def _write_record(self, record: Record) -> None:
        """The record moves in one step, so that it is never in two places or in none."""
        self._log.flush()
        write_record(self._folder, stem := self._stored_as or self._stem, record)
        for suffix in earlier.FORMAT_2_SUFFIXES:
            (self._folder / RECORD_FOLDER / f"{stem}{suffix}").unlink(missing_ok=True)
        if stem != self._stem:
            target = record_path(self._folder, self._stem)
            target.parent.mkdir(parents=True, exist_ok=True)
            record_path(self._folder, stem).replace(target)

    def _listed_as(self) -> str:
        former = (stem for stem, last in self._record.former_stems if self._table.number <= last)
        return stem_of(f"{next(former, original_stem(self._stored_as))}.wav")

    @property
    def is_input(self) -> bool:
        return self.path.is_file() and any(map(self.path.samefile, self.recording.label_files))

    def _migrate(self) -> list[Segment]:
        found = earlier.from_format_2(self._folder, self._stored_as, self.recording, self._log)
        path = next(iter(self._grids.copies), None)
        if found is None and path and (tiers := self._read(path)):
            found = earlier.inferred(tiers, self._table, self.listed_as, self.recording, self._log)
            if found is None:
                self.doubts.append((path, "an input file" if self.is_input else FOREIGN))
                self.fault = FileError(path, f"this is {FOREIGN}. Move it out of the results.")
        if found is None:
            return []
        self._record = replace(found.record, log_name=self._record.log_name)
        self.doubts += ((self.path, doubt) for doubt in found.doubts)
        self.differs_from_table = found.differs_from_table
        return found.draft_edits

    def _read(self, path: Path) -> Sequence[Tier]:
        try:
            return read_annotation(path, recording=self.recording, note=lambda _: None)
        except FileError as error:
            self.fault = error
            self.doubts.append((path, f"which cannot be read ({error.args[1]})"))
            return ()

    def _take_textgrids(self) -> None:
        history, duration_s = self._record.textgrid, (self._record.sound or [0.0])[0]
        self.is_stale |= not self._grids.is_current(history)
        for path, found in self._grids.copies.items():
            if found == history.digest or not (tiers := self._read(path)):
                continue
            origin = self._origin("TextGrid", history, tiers, stamp_of(tiers, duration_s))
            rest = self._take("TextGrid", tiers, origin, SAME_TIME_S)
            if len(rest) == len(tiers) and origin.headers and path != self.path:
                self.doubts.append((path, FOREIGN))
            copies = self._record.corpus_tiers | set(map(tier_digest, self.recording.tiers))
            saved = [tier for tier in rest if self.is_input or tier_digest(tier) not in copies]
            self.own_tiers = merged(self.own_tiers, own_tiers(origin.tiers()), own_tiers(saved))

    def _take_elan_files(self) -> None:
        """Of the user's own tiers only the marks are taken. The rest stay in the ELAN file."""
        if not ((history := self._record.elan).digest and self._elans.exists):
            return
        self.is_stale |= not self._elans.is_current(history)
        for number, (path, found) in enumerate(self._elans.copies.items()):
            if found == history.digest or not (tiers := self._read(path)):
                continue
            origin = self._origin("ELAN", history, tiers, elan_stamp(path))
            rest = self._take("ELAN", tiers, origin, ELAN_PRECISION_S)
            opened, saved = (own_tiers(filter(is_marks, each)) for each in (origin.tiers(), rest))
            self.own_tiers = merged(self.own_tiers, opened, saved)
            if number == 0:
                self._elan_names = [t.name for t in tiers if t not in rest or is_marks(t)]
            self._record = replace(self._record, elan=replace(history, is_edited=True))

    def _take_table(self) -> None:
        if self.listed_as in self._table.edited_stems:
            edits = table_edits(self._table, self.listed_as, self.annotation)
            self._corrections.take(f"table {self._table.number}", *edits, TABLE_PRECISION_S)
            turns = self._table.turns
            edits = turns.edits_of(self.listed_as)
            self._corrections.take(f"turns {turns.version}", *edits, TURNS_PRECISION_S)
            edits = self._table.transcripts.edits(self.listed_as, self.annotation)
            self._corrections.take("transcripts", *edits, TRANSCRIPTS_PRECISION_S)
            self.is_stale = True

    def _keep_conflicts(self) -> None:
        for key, lost in self._corrections.conflicts.items():
            name = self._renamed.get(key) or tier_name(key, self._record.phone_tier)
            self.own_tiers = merged(self.own_tiers, [], [conflict_tier(name, lost)] * bool(lost))

    def _origin(
        self, kind: str, history: History, tiers: Sequence[Tier], stamp: float | None
    ) -> Version:
        taken = self._record.taken
        return history.origin(tiers, stamp, self._log, lambda n: taken.get(f"{kind} {n}", ()))

    def _take(
        self, kind: str, tiers: Sequence[Tier], origin: Version, within_s: float
    ) -> list[Tier]:
        """Take the edits of our tiers, and give the other tiers."""
        rest, shown = list(tiers), origin.tiers()
        # Format 2 could hold a draft beside an alignment, which are two views of one tier.
        first = {tier.key: tier.name for tier in reversed(shown)}
        for is_first in (True, False):
            own = [t for t in shown if not t.key or (first[t.key] == t.name) == is_first]
            edits = find_edits(rest, own, tokens_only=self.recording.tokens_only)
            copy = f"{kind} {origin.number}" + " draft" * (not is_first)
            self._corrections.take(copy, edits.shown, edits.changed, within_s, edits.speakers)
            self._renamed |= edits.renamed
            rest = edits.rest
        return rest

    def _forget_other_sound(self) -> None:
        self.fault = FileError(
            self.path,
            f"these results are of another sound: {self.recording.name} has been replaced or "
            "trimmed since. Put the earlier audio back, or label or align the new one.",
        )
        is_checked = any(item.source == "checked" for item in self.annotation)
        if is_checked or self.own_tiers or self._record.elan.is_edited:
            cause = f"which holds corrections of another recording than {self.recording.path}"
            self.doubts.insert(0, (self.path, cause))
        self._corrections = Corrections(Annotation(), self._corrections.taken)
        self._record = replace(self._record, elan=replace(self._record.elan, is_edited=False))
        self.own_tiers, self.exists = [], False
