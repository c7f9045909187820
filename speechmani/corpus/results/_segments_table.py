"""segments.csv: writing it, and finding the rows that the user has changed."""

import shutil
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import cast

from speechmani.base import PAUSE, Segment, counted
from speechmani.corpus._labels import normalise
from speechmani.corpus._problems import FileError, quoted, some
from speechmani.corpus._records import TOUCHING_S, Recording
from speechmani.corpus._text import to_number
from speechmani.corpus.reading._file_names import stem_of
from speechmani.corpus.results._drafts import (
    Draft,
    Interval,
    Source,
    Tiers,
    around_middle,
    as_checked,
    same_times,
)
from speechmani.corpus.results._record import RECORD_FOLDER, RecordedFile, digest
from speechmani.corpus.tables._table import read_table, write_table

TABLE_NAME = "segments.csv"
COLUMNS = (
    "file", "speaker", "start", "end", "label", "confidence", "runner_up", "source", "previous",
    "next",
)  # fmt: skip
MOST_COPIES = 4


@dataclass(frozen=True, slots=True)
class TableRow:
    file: str
    speaker: str
    interval: Interval
    previous: str
    next: str

    @property
    def fingerprint(self) -> tuple[object, ...]:
        """What tells one run's row from another's, and what a user has no reason to type."""
        s = self.interval
        return self.file, round(s.start, 2), round(s.confidence or 0, 2), self.previous, self.next

    def cells(self) -> list[object]:
        s = self.interval
        confidence = None if s.confidence is None else round(s.confidence, 4)
        place = self.file, self.speaker, round(s.start, 7), round(s.end, 7)
        return [*place, s.label, confidence, s.runner_up, s.source, self.previous, self.next]


Rows = dict[str, list[TableRow]]
"""Each recording's rows in order of time, by its path without the extension."""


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
    """The table as it is now, compared with our copy of the table that it was edited from.

    `edits` are the rows that differ. `doubts` name the changes that a new table could not keep.
    `serial` numbers the copy. Without one, `is_inferred`, and `written` is our best reading of what
    the table first said.
    """

    def __init__(self, folder: Path) -> None:
        self._file = RecordedFile(folder, TABLE_NAME)
        self._copies = folder / RECORD_FOLDER / "tables"
        self._record = self._file.record()
        self.path, self.digest = self._file.path, digest(self._file.path)
        self.edits: Rows = {}
        self.doubts: list[str] = []
        serials = [n for n in self._record.get("serials", ()) if self._copy(n).is_file()]
        self.serial: int = serials[0] if serials else 0
        if self.digest is not None and self.digest != self._record.get("digest"):
            try:
                self._compare(serials)
            except FileError as error:
                self.written = {}
                is_ours = is_results_table(self.path)
                foreign = "a file that speechmani did not write"
                self.doubts = [f"which cannot be read ({error.args[1]})" if is_ours else foreign]

    @property
    def is_inferred(self) -> bool:
        return self.serial == 0

    @cached_property
    def written(self) -> Rows:
        return _read(self.path)[0] if self.digest else {}

    def adopt(self) -> None:
        """Store what we inferred, before the TextGrids that it was compared with are replaced."""
        if self.digest is not None and not self._record:
            rows = (row.cells() for found in self.written.values() for row in found)
            write_table(self._copy(0), COLUMNS, rows)
            self._file.keep_record(record := {"serials": [0]})
            self._record = record

    def write(self, results: Sequence[tuple[Recording, Tiers]]) -> None:
        """A row for each phone. A pause with no name has none."""
        has_words = any(name.endswith("words") for _, tiers in results for name in tiers)
        rows = (cells for result in results for cells in _cells(*result, has_words))
        serials = self._record.get("serials", [])
        copy = self._copy(serial := max(serials, default=0) + 1)
        write_table(copy, COLUMNS + ("word",) * has_words, rows)
        record = {"digest": digest(copy), "serials": [serial, *serials][:MOST_COPIES]}
        if record["digest"] == self.digest == self._record.get("digest"):
            copy.unlink()
            return
        with self._file.replacing(record, self.digest, durable=False) as scratch:
            shutil.copyfile(copy, scratch)
        for old in serials[MOST_COPIES - 1 :]:
            self._copy(old).unlink(missing_ok=True)

    def _copy(self, serial: int) -> Path:
        return self._copies / str(serial)

    def _compare(self, serials: list[int]) -> None:
        found, added_columns = _read(self.path)
        if added_columns:
            self.doubts.append(f"and lose your column {some(map(quoted, added_columns))}")
        if serials:  # A spreadsheet may have saved a table that it opened several runs ago.
            seen = {row.fingerprint for rows in found.values() for row in rows}
            self.serial, self.written = max(
                ((serial, _read(self._copy(serial))[0]) for serial in serials),
                key=lambda copy: sum(r.fingerprint in seen for rs in copy[1].values() for r in rs),
            )
        else:
            self.written = {stem: list(_as_first_written(rows)) for stem, rows in found.items()}
            if any(map(_lacks_rows, found.values())):
                self.doubts.append("in which rows have been deleted or their times changed")
        deleted = 0
        for stem in found.keys() | self.written.keys():
            deleted += self._compare_recording(stem, found.get(stem, []))
        if deleted:
            self.doubts.append(f"from which {counted(deleted, 'row')} had been deleted")

    def _compare_recording(self, stem: str, rows: list[TableRow]) -> int:
        """Note the edits, and count the rows that are gone."""
        written, edits = self.written.get(stem, []), []
        gone = set(written)
        for row in rows:
            was, now = _counterpart(row, written), row.interval
            if was is None:
                edits.append(replace(row, interval=as_checked(now)))
                continue
            gone.discard(was)
            if not same_text(row.speaker, was.speaker):
                self.doubts.append("in which a speaker has been changed")
            is_same = same_text(now.label, was.interval.label)
            if not is_same or (now.source != was.interval.source and _is_trusted(now)):
                label = was.interval.label if is_same else now.label
                edits.append(replace(was, interval=as_checked(replace(was.interval, label=label))))
        if edits:
            self.edits[stem] = edits
        return sum(not around_middle([e.interval for e in edits], row.interval) for row in gone)


def same_text(cell: str, written: str) -> bool:
    """Whether the cell says what we wrote, or only what a spreadsheet makes of it.

    >>> same_text("?", "ə"), same_text("É™", "ə"), same_text("1", "01"), same_text("e", "ə")
    (True, True, True, False)
    """
    if cell == written:
        return True
    lost = written.encode("cp1252", "replace").decode("cp1252")
    garbled = normalise(written.encode().decode("cp1252", "replace"))
    return cell in (lost, garbled) or (cell.isdigit() and to_number(cell) == to_number(written))


def _is_trusted(interval: Interval) -> bool:
    return interval.source in ("given", "checked")


def _read(path: Path) -> tuple[Rows, list[str]]:
    """The rows, and the columns that the user has added and filled."""
    rows: Rows = defaultdict(list)
    added: dict[str, None] = {}
    for row in read_table(path, ("file", "start", "end", "label", "source"), COLUMNS):
        start, end = row.interval() or (0, 0)
        if not 0 <= start < end:
            raise row.error("a row needs a start, and a later end")
        guess = to_number(row["confidence"]), row["runner_up"] or None
        interval = Interval(
            start, end, normalise(row["label"]), *guess, cast(Source, row["source"].lower())
        )
        neighbours = normalise(row["previous"]), normalise(row["next"])
        rows[stem_of(row["file"])].append(
            TableRow(row["file"], row["speaker"], interval, *neighbours)
        )
        added |= {
            c: None
            for c in row.cells.keys() - {*COLUMNS, "word", "column_1"}
            if row.cells[c].strip()
        }
    return {stem: sorted(found, key=_start) for stem, found in rows.items()}, sorted(added)


def _start(row: TableRow) -> float:
    return row.interval.start


def _counterpart(row: TableRow, written: list[TableRow]) -> TableRow | None:
    """The written row with these times. A spreadsheet saves only the decimals that it shows."""
    now = row.interval
    decimals = next((n for n in range(2, 7) if same_times(now, _rounded(now, n), 0)), 7)
    within_s = 0.51 * 10**-decimals
    first = bisect_left(written, now.start - within_s, key=_start)
    near = written[first : bisect_right(written, now.start + within_s, key=_start)]
    return max(
        (was for was in near if same_times(was.interval, now, within_s)),
        key=lambda was: (was.speaker == row.speaker, was.interval.label == now.label),
        default=None,
    )


def _rounded(segment: Segment, decimals: int) -> Segment:
    return Segment(round(segment.start, decimals), round(segment.end, decimals), segment.label)


def _touch(first: Segment, second: Segment) -> bool:
    return abs(second.start - first.end) < TOUCHING_S


def _as_first_written(rows: list[TableRow]) -> Iterator[TableRow]:
    """Undo the edits that the table itself betrays: its neighbours repeat each row's label."""
    for before, row, after in zip([None, *rows], rows, [*rows[1:], None], strict=False):
        s = row.interval
        repeated = {before.next if before and _touch(before.interval, s) else ""}
        repeated |= {after.previous if after and _touch(s, after.interval) else ""}
        label = s.label if s.label in repeated - {""} else max(repeated) or s.label
        # Only a guess has a confidence, so this one's source has been changed.
        source = "predicted" if _is_trusted(s) and s.confidence is not None else s.source
        yield replace(row, interval=replace(s, label=label, source=source))


def _lacks_rows(rows: list[TableRow]) -> bool:
    starts = {(row.speaker, round(row.interval.start, 3)) for row in rows}
    ends = {(row.speaker, round(row.interval.end, 3)) for row in rows}
    return any(
        (row.next and (row.speaker, round(row.interval.end, 3)) not in starts)
        or (row.previous and (row.speaker, round(row.interval.start, 3)) not in ends)
        for row in rows
    )


def _cells(recording: Recording, tiers: Tiers, has_words: bool) -> Iterable[list[object]]:
    for name, phones, words in Draft(tiers).by_speaker():
        speaker = name or recording.speaker
        for before, s, after in zip([None, *phones], phones, [*phones[1:], None], strict=False):
            if s.label != PAUSE:
                previous = before.label if before and _touch(before, s) else ""
                following = after.label if after and _touch(s, after) else ""
                word = around_middle(words, s)
                cells = TableRow(recording.name, speaker, s, previous, following).cells()
                yield [*cells, word.label if word else None] if has_words else cells
