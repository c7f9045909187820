"""segments.csv: writing it, and finding the rows that the user has changed."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from speechmani.base import PAUSE, counted
from speechmani.corpus._annotation import Annotation
from speechmani.corpus._intervals import around_middle
from speechmani.corpus._problems import FileError, quoted, some
from speechmani.corpus._records import Recording
from speechmani.corpus.results._corrections import as_checked
from speechmani.corpus.results._files import RECORD_FOLDER, digest, replace_unchanged
from speechmani.corpus.results._spreadsheet import Damage, is_in_unicode
from speechmani.corpus.results._table_rows import (
    COLUMNS,
    Rows,
    TableRow,
    as_first_written,
    counterpart,
    lacks_rows,
    read_rows,
    rows_of,
)
from speechmani.corpus.results._transcripts_table import TranscriptsTable
from speechmani.corpus.results._turns_table import TurnsTable
from speechmani.corpus.tables._table import write_table

TABLE_NAME = "segments.csv"
TABLE_PRECISION_S = 2e-7


def is_results_table(path: Path) -> bool:
    """Whether this is our segments.csv, even after a spreadsheet has saved it."""
    if path.name != TABLE_NAME:
        return False
    try:
        with path.open("rb") as file:
            return b"runner_up" in file.read(1000).replace(b"\0", b"")
    except OSError:
        return False


class SegmentsTable:
    """The table as it is now, compared with our copy of the version that it was edited from.

    `phone_edits` and `word_edits` are the rows that differ. The `fault` says why the user's edits
    cannot be known, and `doubts` name changes that a new table could not keep. Without any copy,
    the table `is_inferred`: `written` is then our best reading of what it first said.
    `turns` and `transcripts` are the folder's other tables.
    """

    def __init__(self, folder: Path) -> None:
        self.path, self._copies = folder / TABLE_NAME, folder / RECORD_FOLDER / "tables"
        self.digest, self.turns = digest(self.path), TurnsTable(folder)
        self.transcripts = TranscriptsTable(folder)
        names = (path.name for path in self._copies.glob("*"))
        self._numbers = sorted((int(name) for name in names if name.isdecimal()), reverse=True)
        self.number = self.latest_number = max(self._numbers, default=0)
        self.phone_edits: Rows = defaultdict(list)
        self.word_edits: Rows = defaultdict(list)
        self.seen: Rows = {}
        self.is_garbled = False
        self.fault: FileError | None = None
        self.doubts: list[str] = []
        if self.digest not in (None, digest(self._copy(self.number))):
            try:
                self._compare()
            except FileError as error:
                self.written, self.fault = {}, error

    @property
    def is_inferred(self) -> bool:
        return self.number == 0

    @property
    def edited_stems(self) -> set[str]:
        return {
            *self.phone_edits,
            *self.word_edits,
            *self.turns.edits,
            *self.transcripts.edited_stems,
        }

    @cached_property
    def written(self) -> Rows:
        return read_rows(self.path)[0] if self.digest else {}

    @cached_property
    def is_unicode(self) -> bool:
        """Whether it was surely saved in an encoding that holds every letter."""
        return bool(self.digest) and is_in_unicode(self.path)

    def keep_inferred(self) -> None:
        """Store what we inferred, before the TextGrids that it was compared with are replaced."""
        if self.digest and not self._numbers:
            rows = [row for rows in self.written.values() for row in rows]
            _write_rows(self._copy(0), rows, any(row.word for row in rows))
            self._numbers = [0]

    def write(self, results: Iterable[tuple[Recording, Annotation]], *, has_words: bool) -> None:
        """A row for each phone. A pause with no name has none."""
        copy, latest = self._copy(self.latest_number + 1), self._copy(self.latest_number)
        _write_rows(copy, (row for each in results for row in rows_of(*each)), has_words)
        coming = digest(copy)
        if self.latest_number and coming == digest(latest):
            copy.unlink()
            copy = latest
        if coming != self.digest:
            replace_unchanged(self.path, copy, self.digest)

    def _copy(self, number: int) -> Path:
        return self._copies / str(number)

    def _compare(self) -> None:
        found, added_columns = read_rows(self.path)
        if added_columns:
            self.doubts.append(f"and lose your column {some(map(quoted, added_columns))}")
        if self._numbers:
            self._find_origin(found)
        else:
            self.written = {stem: list(as_first_written(rows)) for stem, rows in found.items()}
            self.seen = self.written
            if any(map(lacks_rows, found.values())):
                self.doubts.append("in which rows have been deleted or their times changed")
        pairs = [
            (stem, counterpart(row, self.written.get(stem, [])), row)
            for stem, rows in found.items()
            for row in rows
        ]
        cells = (
            cell for _, was, row in pairs if was for cell in zip(was.texts, row.texts, strict=True)
        )
        damage = Damage(cells, is_unicode=self.is_unicode)
        self.is_garbled = bool(damage)
        for stem, was, row in pairs:
            self._compare_row(stem, was, row, damage)
        kept = {was for _, was, _ in pairs}
        edited = {stem: [row.phone for row in rows] for stem, rows in self.phone_edits.items()}
        deleted = sum(
            row not in kept and not around_middle(edited.get(stem, ()), row.phone)
            for stem, rows in self.written.items()
            for row in rows
        )
        if deleted:
            self.doubts.append(f"from which {counted(deleted, 'row')} had been deleted")

    def _find_origin(self, found: Rows) -> None:
        """A spreadsheet may have saved a table that it opened many runs ago.

        Where several versions fit, we cannot tell an old label from one that was typed again. It
        then counts as an edit by someone who has not `seen` the later correction, so both are kept.
        """
        marks = {row.fingerprint for rows in found.values() for row in rows}
        texts = {(row.fingerprint, row.texts) for rows in found.values() for row in rows}
        least = closest = float("inf")
        for number in self._numbers:
            copy = read_rows(self._copy(number))[0]
            rows = [row for own in copy.values() for row in own]
            distance = len(marks ^ {row.fingerprint for row in rows})
            edits = len(texts - {(row.fingerprint, row.texts) for row in rows})
            if distance < least:
                self.number, self.written, least, closest = number, copy, distance, float("inf")
            if distance == least and edits < closest:
                self.seen, closest = copy, edits
            if least == 0 < distance:
                break

    def _compare_row(self, stem: str, was: TableRow | None, row: TableRow, damage: Damage) -> None:
        def typed(cell: str, written: str) -> str:
            if damage.is_same(cell, written):
                return written
            if damage.is_unreadable(cell, written) and not self.is_inferred:
                raise FileError(
                    self.path,
                    f"it was not saved as UTF-8, so {quoted(cell)} at {row.phone.start} s of "
                    f"{row.file} may not be what you typed. Type it again, and save as CSV UTF-8.",
                )
            return cell

        if was is None:
            phone = as_checked(replace(row.phone, label=typed(row.phone.label, PAUSE)))
            self.phone_edits[stem].append(replace(row, phone=phone))
            return
        if not damage.is_same(row.speaker, was.speaker):
            self.doubts.append("in which a speaker has been changed")
        label = typed(row.phone.label, was.phone.label)
        if label != was.phone.label or (
            row.phone.is_trusted and row.phone.source != was.phone.source
        ):
            phone = as_checked(replace(was.phone, label=label))
            self.phone_edits[stem].append(replace(was, phone=phone))
        if row.word is not None and (word := typed(row.word, was.word or "")) != (was.word or ""):
            self.word_edits[stem].append(replace(was, word=word))


def _write_rows(path: Path, rows: Iterable[TableRow], has_words: bool) -> None:
    width = len(COLUMNS) - (not has_words)
    write_table(path, COLUMNS[:width], (row.cells()[:width] for row in rows))
