"""segments.csv: writing it, and finding the rows that the user has changed."""

import codecs
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import cast

from speechmani.base import PAUSE, Segment, Source, counted
from speechmani.corpus._annotation import Annotation, TierKey
from speechmani.corpus._intervals import around_middle, same_times
from speechmani.corpus._labels import normalise
from speechmani.corpus._problems import FileError, quoted, some
from speechmani.corpus._records import TOUCHING_S, Recording
from speechmani.corpus._text import to_number
from speechmani.corpus.reading._file_names import stem_of
from speechmani.corpus.results._corrections import as_checked
from speechmani.corpus.results._files import RECORD_FOLDER, digest, replace_unchanged
from speechmani.corpus.results._spreadsheet import Damage
from speechmani.corpus.tables._table import read_table, write_table

TABLE_NAME = "segments.csv"
COLUMNS = (
    "file", "speaker", "start", "end", "label", "confidence", "runner_up", "source", "previous",
    "next", "word",
)  # fmt: skip
TABLE_PRECISION_S = 2e-7


@dataclass(frozen=True, slots=True)
class TableRow:
    """The `phone` has the row's times, label and source. `word` is None if there is no column."""

    file: str
    speaker: str
    phone: Segment
    confidence: float | None
    runner_up: str
    previous: str
    next: str
    word: str | None

    @property
    def fingerprint(self) -> tuple[object, ...]:
        """What tells one run's row from another's, and what a user has no reason to type."""
        start, confidence = round(self.phone.start, 2), round(self.confidence or 0, 2)
        return self.file, start, confidence, self.previous, self.next

    @property
    def texts(self) -> tuple[str, ...]:
        others = self.runner_up, self.previous, self.next, self.word or "", self.speaker
        return self.phone.label, *others

    def cells(self) -> list[object]:
        s, confidence = self.phone, self.confidence and round(self.confidence, 4)
        place = self.file, self.speaker, round(s.start, 7), round(s.end, 7)
        context = self.previous, self.next, self.word
        return [*place, s.label, confidence, self.runner_up, s.source, *context]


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
    """The table as it is now, compared with our copy of the version that it was edited from.

    `phone_edits` and `word_edits` are the rows that differ. The `fault` says why the user's edits
    cannot be known, and `doubts` name changes that a new table could not keep. Without any copy,
    the table `is_inferred`: `written` is then our best reading of what it first said.
    """

    def __init__(self, folder: Path) -> None:
        self.path, self._copies = folder / TABLE_NAME, folder / RECORD_FOLDER / "tables"
        self.digest = digest(self.path)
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
        return {*self.phone_edits, *self.word_edits}

    @cached_property
    def written(self) -> Rows:
        return _read(self.path)[0] if self.digest else {}

    @cached_property
    def is_unicode(self) -> bool:
        """Whether it was surely saved in an encoding that holds every letter."""
        content = self.path.read_bytes() if self.digest else b""
        is_utf_8 = content.decode(errors="ignore").encode() == content and not content.isascii()
        return is_utf_8 or content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))

    def keep_inferred(self) -> None:
        """Store what we inferred, before the TextGrids that it was compared with are replaced."""
        if self.digest and not self._numbers:
            self._write_copy(0, [row for rows in self.written.values() for row in rows])
            self._numbers = [0]

    def write(self, results: Sequence[tuple[Recording, Annotation]]) -> None:
        """A row for each phone. A pause with no name has none."""
        copy = self._copy(self.latest_number + 1)
        self._write_copy(self.latest_number + 1, [row for r in results for row in _rows(*r)])
        content, coming = copy.read_bytes(), digest(copy)
        if self.latest_number and coming == digest(self._copy(self.latest_number)):
            copy.unlink()
        if coming != self.digest:
            replace_unchanged(self.path, content, self.digest)

    def _copy(self, number: int) -> Path:
        return self._copies / str(number)

    def _write_copy(self, number: int, rows: Sequence[TableRow]) -> None:
        width = len(COLUMNS) - (not any(row.word for row in rows))
        write_table(self._copy(number), COLUMNS[:width], (row.cells()[:width] for row in rows))

    def _compare(self) -> None:
        found, added_columns = _read(self.path)
        if added_columns:
            self.doubts.append(f"and lose your column {some(map(quoted, added_columns))}")
        if self._numbers:
            self._find_origin(found)
        else:
            self.written = {stem: list(_as_first_written(rows)) for stem, rows in found.items()}
            self.seen = self.written
            if any(map(_lacks_rows, found.values())):
                self.doubts.append("in which rows have been deleted or their times changed")
        pairs = [
            (stem, _counterpart(row, self.written.get(stem, [])), row)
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
            copy = _read(self._copy(number))[0]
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


def _read(path: Path) -> tuple[Rows, list[str]]:
    """The rows, and the columns that the user has added and filled."""
    rows: Rows = defaultdict(list)
    added: set[str] = set()
    for row in read_table(path, ("file", "start", "end", "label", "source"), COLUMNS):
        start, end = row.interval() or (0, 0)
        if not 0 <= start < end:
            raise row.error("a row needs a start, and a later end")
        source = cast(Source, row["source"].lower())
        phone = Segment(start, end, normalise(row["label"]), source=source)
        texts = normalise(row["runner_up"]), normalise(row["previous"]), normalise(row["next"])
        word = normalise(row["word"]) if "word" in row else None
        rows[stem_of(row["file"])].append(
            TableRow(row["file"], row["speaker"], phone, to_number(row["confidence"]), *texts, word)
        )
        added.update(c for c in row.cells.keys() - {*COLUMNS, "column_1"} if row.cells[c].strip())
    return {stem: sorted(found, key=_start) for stem, found in rows.items()}, sorted(added)


def _start(row: TableRow) -> float:
    return row.phone.start


def _counterpart(row: TableRow, written: list[TableRow]) -> TableRow | None:
    """The written row with these times. A spreadsheet saves only the decimals that it shows."""
    times = row.phone.start, row.phone.end
    decimals = next((n for n in range(2, 7) if all(round(t, n) == t for t in times)), 7)
    within_s = 0.51 * 10**-decimals
    first = bisect_left(written, row.phone.start - within_s, key=_start)
    near = written[first : bisect_right(written, row.phone.start + within_s, key=_start)]
    return max(
        (was for was in near if same_times(was.phone, row.phone, within_s)),
        key=lambda was: (was.speaker == row.speaker, was.phone.label == row.phone.label),
        default=None,
    )


def _touch(first: Segment, second: Segment) -> bool:
    return abs(second.start - first.end) < TOUCHING_S


def _as_first_written(rows: list[TableRow]) -> Iterator[TableRow]:
    """Undo the edits that the table itself betrays: its neighbours repeat each row's label."""
    for before, row, after in zip([None, *rows], rows, [*rows[1:], None], strict=False):
        s = row.phone
        repeated = {before.next if before and _touch(before.phone, s) else ""}
        repeated |= {after.previous if after and _touch(s, after.phone) else ""}
        label = s.label if s.label in repeated - {""} else max(repeated) or s.label
        # Only a guess has a confidence, so this one's source has been changed.
        source = "predicted" if s.is_trusted and row.confidence is not None else s.source
        yield replace(row, phone=replace(s, label=label, source=source))


def _lacks_rows(rows: list[TableRow]) -> bool:
    starts = {(row.speaker, round(row.phone.start, 3)) for row in rows}
    ends = {(row.speaker, round(row.phone.end, 3)) for row in rows}
    return any(
        (row.next and (row.speaker, round(row.phone.end, 3)) not in starts)
        or (row.previous and (row.speaker, round(row.phone.start, 3)) not in ends)
        for row in rows
    )


def _rows(recording: Recording, annotation: Annotation) -> Iterator[TableRow]:
    tiers = annotation.tiers()
    for (speaker, level), phones in tiers.items():
        words = tiers.get(TierKey(speaker, "words"), ())
        for before, s, after in zip([None, *phones], phones, [*phones[1:], None], strict=False):
            if level == "phones" and s.label != PAUSE:
                word = around_middle(words, s)
                yield TableRow(
                    recording.name,
                    speaker or recording.speaker,
                    s,
                    s.confidence,
                    s.runner_up or "",
                    before.label if before and _touch(before, s) else "",
                    after.label if after and _touch(s, after) else "",
                    word.label if word else "",
                )
