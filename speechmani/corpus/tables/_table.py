"""The one table reader and the one table writer."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from speechmani.base import replacing
from speechmani.corpus._problems import FileError, Note, NotLabelsError, quoted, some
from speechmani.corpus._text import to_number, to_seconds
from speechmani.corpus.tables._cells import Grid, Line, ways_to_read, written_cell
from speechmani.corpus.tables._headers import column_names, is_in_milliseconds

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".xlsx"})
HEADER_WITHIN_ROWS = 50

_DECIMAL = re.compile(r"-?\d*+([.,])\d++")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_SPREADSHEET_ERROR = re.compile(r"#(NAME\?|VALUE!|REF!|DIV/0!|NUM!|N/A|ERROR!)")


@dataclass(frozen=True)
class Header:
    """What the rows of one table or `sheet` share. `titles` are its columns' names as typed."""

    path: Path
    titles: dict[str, str]
    sheet: str | None = None
    mixed_decimal_marks: bool = False
    in_milliseconds: frozenset[str] = frozenset()

    def error(self, line: int, message: str) -> FileError:
        sheet = f"sheet {quoted(self.sheet)}, " if self.sheet else ""
        return FileError(self.path, f"{sheet}line {line}: {message}")


@dataclass(frozen=True, slots=True)
class Row:
    """One row, whose cells go by their column's name in lower case. All cells are text."""

    header: Header
    line: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        """The cell without surrounding spaces; empty if the table has no such column."""
        text = self.cells.get(column, "").strip()
        if _SPREADSHEET_ERROR.fullmatch(text):
            raise self.error(
                f"{column} is the spreadsheet error {text}. Type it again; text that starts "
                "with = + - or @ needs an apostrophe before it."
            )
        return unicodedata.normalize("NFC", text)

    def __contains__(self, column: str) -> bool:
        return column in self.cells

    def number(self, column: str) -> float | None:
        """The cell as a finite number, or None if it is empty."""
        if not (text := self[column]):
            return None
        if self.header.mixed_decimal_marks and _THOUSANDS.fullmatch(text):
            raise self.error(
                f"{column} is {text}, which is ambiguous in a table that has both decimal points "
                "and decimal commas. Use one decimal mark, and no thousands separator."
            )
        if (value := to_number(text)) is None:
            raise self.error(f"{column} is {quoted(text)}. Write a plain number, such as 1.25.")
        return value

    def time(self, column: str) -> float | None:
        """The cell in seconds, or None if it is empty or R's ``NA``."""
        if (text := self[column]) in ("", "NA"):
            return None
        if to_number(text) is None and (seconds := to_seconds(text)) is not None:
            return seconds
        value = self.number(column) or 0.0
        if column not in self.header.in_milliseconds:
            return value
        if _THOUSANDS.fullmatch(text) and value < 10:
            raise self.error(
                f"{column} is {text}, which is ambiguous in milliseconds. Write it with no "
                "thousands separator."
            )
        return value / 1000

    def interval(self) -> tuple[float, float] | None:
        """The times under ``start`` and ``end``, or None if both are empty."""
        start, end = self.time("start"), self.time("end")
        if start is None and end is None:
            return None
        if start is None or end is None:
            raise self.error("start or end is empty. Give both.")
        if end < start:
            raise self.error(
                f"the interval ends ({end}) before it starts ({start}). Mend its times."
            )
        return start, end

    def error(self, message: str) -> FileError:
        return self.header.error(self.line, message)


@dataclass(frozen=True)
class _Found:
    """A line that could be the header, with how many of its names we know."""

    grid: Grid
    line: Line
    known: int
    named: int


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    sheets_by: str | None = None,
    note: Note = lambda _: None,
) -> list[Row]:
    """The rows under the header of a text table or an ``.xlsx`` workbook.

    The header is the line near the top that names all `required` columns and the most
    `optional` ones. Several sheets are read as one if they share no value of column `sheets_by`.
    """
    known = {*required, *optional}
    grids = ways_to_read(path, ",;\t ")
    found = [each for grid in grids if (each := _header(grid, required, known))]
    # Any sentence falls apart at its spaces, so they are the last resort.
    found = [each for each in found if each.grid.separator != " "] or found
    if not found:
        raise _no_header(path, required, grids)
    best = max(found, key=lambda each: (each.known, each.named))
    if best.grid.sheet is None:
        return _rows(path, best, known)
    sheets = {e.grid.sheet: _rows(path, e, known) for e in found if e.known >= best.known - 1}
    for grid in grids:
        if grid.sheet not in sheets and _holds_numbers(grid):
            note(
                f"sheet {quoted(grid.sheet or '')} is not read, for it lacks the columns of "
                f"{quoted(best.grid.sheet)}. If it is part of the table, give it that header."
            )
    return _joined(path, {name or "": rows for name, rows in sheets.items() if rows}, sheets_by)


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a CSV file in UTF-8. None is an empty cell, and no text can act as a formula."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(map(written_cell, columns)) + "\n")
        file.writelines(",".join(map(written_cell, row)) + "\n" for row in rows)


def _top(grid: Grid) -> list[Line]:
    return list(islice(grid.lines(math.inf), HEADER_WITHIN_ROWS))


def _header(grid: Grid, required: Sequence[str], known: set[str]) -> _Found | None:
    found = [
        _Found(grid, line, len(known & names), len(names))
        for line in _top(grid)
        if any(map(str.isalpha, "".join(line[1])))
        if set(required) <= (names := set(column_names(line[1], known)))
        and (grid.separator != " " or len(known & names) > 1)
    ]
    return max(found, key=lambda each: (each.known, each.named), default=None)


def _holds_numbers(grid: Grid) -> bool:
    return any(sum(to_seconds(c) is not None for c in cells) > 1 for _, cells in _top(grid))


def _no_header(path: Path, required: Sequence[str], grids: list[Grid]) -> NotLabelsError:
    lines = (cells for each in grids if each.separator != " " for _, cells in _top(each))
    widest = max(lines, key=len, default=None)
    found = f"Found {some(map(quoted, widest), 8)}" if widest else "The file is empty"
    wanted = f"column{'s' * (len(required) > 1)} {', '.join(map(quoted, required))}"
    return NotLabelsError(path, f"no header names the {wanted}. {found}. Add or mend the header.")


def _joined(path: Path, sheets: dict[str, list[Row]], by: str | None) -> list[Row]:
    owners: dict[str, str] = {}
    for sheet, rows in sheets.items():
        for key in dict.fromkeys(row.cells.get(by or "", "").strip() for row in rows):
            if (other := owners.setdefault(_sheet_key(key), sheet)) != sheet:
                what = f"have rows for {quoted(key)}" if key else "hold such a table"
                raise FileError(
                    path,
                    f"the sheets {quoted(other)} and {quoted(sheet)} both {what}, and one may be "
                    "a draft. Hide or delete that one, or put all the rows on one sheet.",
                )
    return [row for rows in sheets.values() for row in rows]


def _sheet_key(cell: str) -> str:
    return re.sub(r"\.[a-z]\w{1,3}$", "", cell.casefold().replace("\\", "/"))


def _rows(path: Path, found: _Found, known: set[str]) -> list[Row]:
    (number, titles), sheet = found.line, found.grid.sheet
    body = [line for line in found.grid.lines(number) if line[0] > number]
    body = [line for line in body if line[1] != titles]  # tables pasted end to end repeat it
    if sheet is None and _has_row_names(titles, body):
        titles = ["", *titles]
    if (
        sheet is not None
    ):  # A workbook's cells cannot slip, so what lies beside the table is a note.
        titles = titles + [""] * (max((len(cells) for _, cells in body), default=0) - len(titles))
    names = column_names(titles, known)
    columns = [name or f"column_{at}" for at, name in enumerate(names, start=1)]
    marks = {
        match[1]
        for _, cells in body
        for name, cell in zip(columns, cells, strict=False)
        if name in known and (match := _DECIMAL.fullmatch(cell))
    }
    typed = {name: title.strip() or name for name, title in zip(columns, titles, strict=True)}
    in_milliseconds = frozenset(name for name in typed if is_in_milliseconds(typed[name]))
    header = Header(path, typed, sheet, len(marks) > 1, in_milliseconds)
    for name in sorted(known):
        if columns.count(name) > 1:
            both = (quoted(t) for t, column in zip(titles, columns, strict=True) if column == name)
            raise header.error(number, f"two columns are named {name}: {some(both)}. Rename one.")
    rows, width = [], 1 + max(at for at, name in enumerate(names) if name)
    for line, cells in body:
        # Saved as text, a note beside the table has an empty title, and a gap before it.
        is_note = sheet is not None or (len(cells) == len(titles) and not any(cells[width:][:1]))
        if any(map(str.strip, cells[width:])) and not is_note:
            raise FileError(
                path,
                f"line {line} has more cells than the header's {width}. Name every column, "
                "and put quotation marks around a cell that holds a comma, even a decimal comma.",
            )
        row = dict(zip(columns, cells + [""] * (len(columns) - len(cells)), strict=False))
        if any(row[name].strip() for name in known & row.keys()):
            rows.append(Row(header, line, row))
    return rows


def _has_row_names(titles: list[str], body: list[Line]) -> bool:
    """R's ``write.table`` numbers the rows, and gives that column not even an empty title."""
    firsts = {cells[0] for _, cells in body if len(cells) == len(titles) + 1 and cells[0].isdigit()}
    return len(firsts) == len(body) and any(cells[-1] for _, cells in body)
