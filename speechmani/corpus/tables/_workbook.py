"""Writing a table for a spreadsheet, which would take a CSV file's IPA for another encoding."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from speechmani.base import replacing


def write_workbook(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Text stays text, even where it looks like a formula."""
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet(path.stem)
    sheet.freeze_panes = "A2"

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value))
        text.data_type = "s"
        return text

    for row in (columns, *rows):
        sheet.append(list(map(cell, row)))
    with replacing(path) as scratch:
        book.save(scratch)
