"""One recording's results: its record, with whatever the user has since changed in the files."""

from collections.abc import Mapping, Sequence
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
from speechmani.corpus.results._files import RECORD_FOLDER, digest, digest_of, replace_unchanged
from speechmani.corpus.results._history import History, Log, Version
from speechmani.corpus.results._layout import TierLayout, lay_out, tier_name
from speechmani.corpus.results._own_tiers import conflict_tier, merged, own_tiers, tier_digest
from speechmani.corpus.results._places import Places, original_stem, results_stem
from speechmani.corpus.results._record import Record, read_record, record_path, write_record
from speechmani.corpus.results._segments_table import TABLE_PRECISION_S, SegmentsTable
from speechmani.corpus.results._table_edits import table_edits
from speechmani.corpus.results._textgrid import stamp_for, stamp_of, textgrid_bytes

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
        self.path, self._elan_path = (folder / f"{self._stem}{s}" for s in (".TextGrid", ".eaf"))
        self.fault: FileError | None = None
        self.doubts: list[tuple[Path, str]] = []
        self.differs_from_table = False
        stored = read_record(folder, self._stored_as)
        self._record = stored or Record(())
        self._log = Log(self._record.log_path(folder))
        self._digests: dict[Path, str] = {}
        self._grids, self._elans = (self._copies(suffix) for suffix in (".TextGrid", ".eaf"))
        self.listed_as = self._listed_as()
        draft_edits = [] if stored else self._migrate()
        record = self._record
        # A file that is deleted comes back, but a folder that has been emptied starts afresh.
        is_kept = bool(self._grids or (table.digest and record.sound))
        kept = record.annotation if is_kept else Annotation()
        self._corrections = Corrections(kept, record.taken)
        self._corrections.take("draft", {}, {TierKey("", "phones"): draft_edits}, SAME_TIME_S)
        self.own_tiers = own_tiers(record.textgrid.latest.tiers()) if is_kept else []
        self._renamed = dict(record.renamed)
        self._elan_names = [tier.name for tier in record.elan.latest.headers]
        self.is_stale = stored is None or self._stored_as != self._stem
        self._take_edits()
        self.exists = bool(is_kept or self._corrections.annotation)
        if self.exists and record.sound and not self._sound.matches(record.sound):
            self._forget_other_sound()

    @property
    def annotation(self) -> Annotation:
        return self._corrections.annotation

    @property
    def has_foreign_elan_file(self) -> bool:
        return bool(self._elans) and not self._record.elan.digest

    def layout(self, annotation: Annotation, phone_tier: str | None = None) -> TierLayout:
        corpus_tiers = () if self.is_input else self.recording.tiers
        name = phone_tier or self._record.phone_tier
        return lay_out(annotation, corpus_tiers, self.own_tiers, name, self._renamed)

    def store(
        self, annotation: Annotation, phone_tier: str | None, elan_at: Path | None
    ) -> dict[Path, bytes]:
        """Write the record, and give the files that show it, for `replace_files`.

        An ELAN file is started if `elan_at` names the folder in which it is to end up.
        """
        record, layout = self._record, self.layout(annotation, phone_tier)
        duration_s = self.recording.duration_s
        stamp = stamp_for(record.textgrid.latest.number + 1, duration_s)
        textgrid = record.textgrid.followed_by(layout.remembered, stamp, self._log)
        files = {self.path: textgrid_bytes(layout, textgrid.latest.stamp or duration_s)}
        elan = record.elan
        if elan_at or (elan.digest and (self._elans or self._elan_path in self._digests)):
            edited = next(iter(self._elans), None) if elan.is_edited else None
            destination = (elan_at or self._folder) / f"{self._stem}.eaf"
            document, tiers = elan_document(
                layout, self.recording, destination, edited, self._elan_names
            )
            elan = elan.followed_by(tiers, elan.latest.number + 1, self._log)
            document.set_property(STAMP_PROPERTY, str(elan.latest.number))
            files[self._elan_path] = document.to_bytes()
        digests = {path: digest_of(content) for path, content in files.items()}
        formers = dict.fromkeys([original_stem(self._stored_as), self._stored_as])
        is_moved = self._stored_as not in ("", self._stem)
        moved = tuple((stem, self._table.latest_number) for stem in formers if is_moved)
        self._write_record(
            replace(
                record,
                sound=self._sound.numbers,
                annotation=annotation,
                textgrid=replace(textgrid, digest=digests[self.path]),
                elan=replace(elan, digest=digests.get(self._elan_path, elan.digest)),
                taken=self._corrections.taken,
                corpus_tiers=record.corpus_tiers | layout.copies,
                phone_tier=phone_tier or record.phone_tier,
                renamed=tuple(self._renamed.items()),
                former_stems=record.former_stems + moved,
            )
        )
        self._places.stored_as[self._stem] = self._stem
        return files

    def replace_files(self, files: Mapping[Path, bytes]) -> None:
        for path, content in files.items():
            if digest_of(content) != self._digests.get(path):
                replace_unchanged(path, content, self._digests.get(path))
        for path, found in (self._grids | self._elans).items():
            stem = results_stem(path.relative_to(self._folder).as_posix())
            is_replaced = path.suffix in {each.suffix for each in files}
            if is_replaced and not self._places.has_record(stem) and digest(path) == found:
                path.unlink()

    def _write_record(self, record: Record) -> None:
        """The record moves in one step, so that it is never in two places or in none."""
        self._log.flush()
        write_record(self._folder, stem := self._stored_as or self._stem, record)
        for suffix in earlier.FORMAT_2_SUFFIXES:
            (self._folder / RECORD_FOLDER / f"{stem}{suffix}").unlink(missing_ok=True)
        if stem != self._stem:
            (target := record_path(self._folder, self._stem)).parent.mkdir(
                parents=True, exist_ok=True
            )
            record_path(self._folder, stem).replace(target)

    def _copies(self, suffix: str) -> dict[Path, str]:
        """Each file's digest. Praat may save under a name that the recording no longer has."""
        formers = (stem for stem, _ in reversed(self._record.former_stems))
        stems = self._stored_as, self._stem, original_stem(self._stored_as), *formers
        own = {}
        for stem in filter(None, dict.fromkeys(stems)):
            if found := digest(path := self._folder / f"{stem}{suffix}"):
                self._digests[path] = found
                if self._owner(path, stem) == self._stored_as:
                    own[path] = found
        return own

    def _owner(self, path: Path, stem: str) -> str:
        """Of the records that have had a file of this name, the one that it was edited from."""
        claimants = sorted(self._places.claimants(stem), key=lambda each: (each != stem, each))
        if len(claimants) < 2:
            return next(iter(claimants), self._stored_as)
        tiers, distances = self._read(path), {}
        for claimant in claimants:
            if (record := read_record(self._folder, claimant)) is None:
                return claimants[0]
            history = record.elan if path.suffix == ".eaf" else record.textgrid
            if history.digest == self._digests[path]:
                return claimant
            distances[claimant] = history.distance(tiers, Log(record.log_path(self._folder)))
        return min(distances, key=distances.__getitem__)

    def _listed_as(self) -> str:
        former = (stem for stem, last in self._record.former_stems if self._table.number <= last)
        return stem_of(f"{next(former, original_stem(self._stored_as))}.wav")

    @property
    def is_input(self) -> bool:
        return self.path in self._grids and any(map(self.path.samefile, self.recording.label_files))

    def _migrate(self) -> list[Segment]:
        found = earlier.from_format_2(self._folder, self._stored_as, self.recording, self._log)
        if (
            found is None
            and (path := next(iter(self._grids), None))
            and (tiers := self._read(path))
        ):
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

    def _take_edits(self) -> None:
        record, duration_s = self._record, (self._record.sound or [0.0])[0]
        self.is_stale |= list(self._grids.items()) != [(self.path, record.textgrid.digest)]
        for path, found in self._grids.items():
            if found != record.textgrid.digest and (tiers := self._read(path)):
                origin = self._origin(
                    "TextGrid", record.textgrid, tiers, stamp_of(tiers, duration_s)
                )
                rest = self._take("TextGrid", tiers, origin, SAME_TIME_S)
                if len(rest) == len(tiers) and origin.headers and path != self.path:
                    self.doubts.append((path, FOREIGN))
                copies = record.corpus_tiers | set(map(tier_digest, self.recording.tiers))
                saved = [t for t in rest if self.is_input or tier_digest(t) not in copies]
                self.own_tiers = merged(self.own_tiers, own_tiers(origin.tiers()), own_tiers(saved))
        for path, found in self._elans.items():
            if record.elan.digest not in ("", found) and (tiers := self._read(path)):
                origin = self._origin("ELAN", record.elan, tiers, elan_stamp(path))
                rest = self._take("ELAN", tiers, origin, ELAN_PRECISION_S)
                opened, saved = (own_tiers(filter(is_marks, t)) for t in (origin.tiers(), rest))
                self.own_tiers = merged(self.own_tiers, opened, saved)
                if path == next(iter(self._elans)):
                    self._elan_names = [t.name for t in tiers if t not in rest or is_marks(t)]
                self._record = replace(record, elan=replace(record.elan, is_edited=True))
        if record.elan.digest and (self._elans or self._elan_path in self._digests):
            self.is_stale |= list(self._elans.items()) != [(self._elan_path, record.elan.digest)]
        if self.listed_as in self._table.edited_stems:
            edits = table_edits(self._table, self.listed_as, self.annotation)
            self._corrections.take(f"table {self._table.number}", *edits, TABLE_PRECISION_S)
            self.is_stale = True
        for key, lost in self._corrections.conflicts.items():
            for edit in lost:
                name = self._renamed.get(key) or tier_name(key, record.phone_tier)
                self.own_tiers = merged(self.own_tiers, [], [conflict_tier(name, [edit])])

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
            self._corrections.take(copy, edits.shown, edits.changed, within_s)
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
