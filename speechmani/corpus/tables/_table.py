"""The one table reader and the one table writer."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from pathlib import Path

from speechmani.base import replacing
from speechmani.corpus._problems import FileError, NotLabelsError, quoted, some
from speechmani.corpus._text import to_number
from speechmani.corpus.tables._cells import Line, ways_to_read, written_cell

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".xlsx"})
HEADER_WITHIN_ROWS = 50

_DECIMAL = re.compile(r"-?\d*+([.,])\d++")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_SPREADSHEET_ERROR = re.compile(r"#(NAME\?|VALUE!|REF!|DIV/0!|NUM!|N/A|ERROR!)")


@dataclass(frozen=True, slots=True)
class Row:
    """One row, whose cells go by their column's name in lower case. All cells are text."""

    path: Path
    line: int
    cells: dict[str, str]
    mixed_decimal_marks: bool = False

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
        if self.mixed_decimal_marks and _THOUSANDS.fullmatch(text):
            raise self.error(
                f"{column} is {text}, which is ambiguous in a table that has both decimal points "
                "and decimal commas. Use one decimal mark, and no thousands separator."
            )
        if (value := to_number(text)) is None:
            raise self.error(f"{column} is {quoted(text)}. Write a plain number, such as 1.25.")
        return value

    def error(self, message: str) -> FileError:
        return FileError(self.path, f"line {self.line}: {message}")


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> list[Row]:
    """The rows under the header of a CSV, tab-separated or ``.xlsx`` file.

    The header is the line near the top that names all `required` columns and the most
    `optional` ones, under any separator or on any sheet. Empty rows are passed over.
    """
    known = {*required, *optional}
    readings = ways_to_read(path, ",;\t")
    tops = [list(islice(read(math.inf), HEADER_WITHIN_ROWS)) for read in readings]
    headers = [
        ((len(known & names), len(names)), read, header)
        for read, top in zip(readings, tops, strict=True)
        for header in top
        if set(required) <= (names := set(map(_column_name, header[1])))
    ]
    if not headers:
        raise _no_header(path, required, tops)
    _, read, header = max(headers, key=itemgetter(0))
    return _rows(path, header, [line for line in read(header[0]) if line[0] > header[0]], known)


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a CSV file in UTF-8. None is an empty cell, and no text can act as a formula."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(map(written_cell, columns)) + "\n")
        file.writelines(",".join(map(written_cell, row)) + "\n" for row in rows)


def _column_name(cell: str) -> str:
    name = unicodedata.normalize("NFKC", cell).casefold().replace("(s)", "")
    return "_".join(re.findall(r"[^\W_]+", name))


def _no_header(path: Path, required: Sequence[str], tops: list[list[Line]]) -> NotLabelsError:
    widest = max((cells for top in tops for _, cells in top), key=len, default=None)
    found = f"Found {some(map(quoted, widest), 8)}" if widest else "The file is empty"
    wanted = f"column{'s' * (len(required) > 1)} {', '.join(map(quoted, required))}"
    return NotLabelsError(path, f"no header names the {wanted}. {found}. Add or mend the header.")


def _rows(path: Path, header: Line, body: list[Line], known: set[str]) -> list[Row]:
    columns = list(map(_column_name, header[1]))
    while not columns[-1]:
        columns.pop()
    for name in sorted(known):
        if columns.count(name) > 1:
            raise FileError(path, f"line {header[0]}: two columns are named {name}. Rename one.")
    marks = {
        match[1]
        for _, cells in body
        for name, cell in zip(columns, cells, strict=False)
        if name in known and (match := _DECIMAL.fullmatch(cell))
    }
    rows = []
    for line, cells in body:
        if any(map(str.strip, cells[len(columns) :])):
            raise FileError(
                path,
                f"line {line} has more cells than the header's {len(columns)}. Name every column, "
                "and put quotation marks around a cell that holds a comma, even a decimal comma.",
            )
        if cells != header[1]:  # tables pasted end to end repeat it
            padded = cells + [""] * (len(columns) - len(cells))
            rows.append(Row(path, line, dict(zip(columns, padded, strict=False)), len(marks) > 1))
    return rows
