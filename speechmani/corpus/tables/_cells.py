"""A CSV file or a workbook to lines of cells, and a value to a cell."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from speechmani.corpus._problems import FileError
from speechmani.corpus._text import read_bytes, read_text, refuse_oversize

Line = tuple[int, list[str]]
"""A line's number and its cells."""


@dataclass(frozen=True)
class Grid:
    """One `sheet` of a workbook, or a text cut at one `separator`.

    `lines` gives those that are not empty. Faulty quoting is an error from the line number given.
    """

    lines: Callable[[float], Iterator[Line]]
    separator: str | None = None
    sheet: str | None = None


# Apostrophes already there count too, so that the reader can always take one away.
_FORMULA = re.compile(r"'*[=+\-@].", re.DOTALL)
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^ | $')
_OPENS_QUOTE = {
    separator: re.compile(
        rf'(?<![^{separator}\n])(?:"(?:[^"{barred}]|"")*+"(?![^{separator}\n])|("[^{separator}\n]*))'
    )
    for separator, barred in (("\t", "\t"), (" ", "\n"))
}


def ways_to_read(path: Path, separators: str) -> list[Grid]:
    """One for each sheet of a workbook, or for the text cut at each separator."""
    suffix = path.suffix.lower()
    if suffix in {".xls", ".ods", ".numbers"}:
        raise FileError(path, f"{suffix} workbooks cannot be read. Save it as .xlsx or as CSV.")
    if suffix == ".xlsx":
        return [
            Grid(partial(lambda lines, _: iter(lines), lines), sheet=name)
            for name, lines in _sheets(path).items()
        ]
    text = read_text(path)
    return [Grid(partial(_split, text, each, path), each) for each in separators]


def written_cell(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value)
    text = f"'{value}" if _FORMULA.match(value) else value
    # The csv module leaves semicolons and leading spaces bare, which some readers cut or drop.
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _split(text: str, separator: str, path: Path, strict_from: float) -> Iterator[Line]:
    if (
        separator in _OPENS_QUOTE
    ):  # X-SAMPA marks stress with ", and most who type tabs quote nothing
        text = _OPENS_QUOTE[separator].sub(lambda cell: written_cell(cell[1]) or cell[0], text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            if (cells := next(reader, None)) is None:
                return
        except csv.Error as error:
            if line < strict_from:
                continue
            raise FileError(
                path,
                f"line {line}: a quotation mark is not closed where its cell ends ({error}). "
                'Write a cell that holds one as "a""b", or save the table from a spreadsheet.',
            ) from error
        if any(map(str.strip, cells)):
            yield line, list(map(_unguarded, cells))


def _sheets(path: Path) -> dict[str, list[Line]]:
    data = read_bytes(path)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            refuse_oversize(path, sum(member.file_size for member in archive.infolist()))
        values, formulas = (_workbook(data, computed) for computed in (True, False))
    except FileError:
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged file
        raise FileError(
            path, f"it is not a readable workbook ({error}). Save it again as .xlsx or as CSV."
        ) from error
    sheets = {}
    for name in values:
        rows = (
            list(map(_cell_text, *row)) for row in zip(values[name], formulas[name], strict=True)
        )
        sheets[name] = [line for line in enumerate(rows, start=1) if any(map(str.strip, line[1]))]
    return sheets


def _workbook(data: bytes, computed: bool) -> dict[str, list[tuple[object, ...]]]:
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about styles and extensions that it drops
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=computed)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs declare too few rows
        return {s.title: list(s.values) for s in book.worksheets if s.sheet_state == "visible"}


def _cell_text(computed: object, typed: object) -> str:
    # A formula that was never computed counts as its text, never as an empty cell.
    value = typed if computed is None else computed
    return "" if value is None else _unguarded(str(value))
