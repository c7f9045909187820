"""The table of labels: ``file,start,end,label,speaker``, for many recordings at once."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, groupby
from pathlib import Path

import numpy as np

from speechmani.base import UNKNOWN, Segment
from speechmani.corpus._labels import normalise, note_lost_letters
from speechmani.corpus._problems import FileError, Note, Problems, quoted, some
from speechmani.corpus._text import to_seconds
from speechmani.corpus.tables._table import Row, read_table

COLUMNS = ("file", "start", "end", "label", "speaker")
_KNOWN = (*COLUMNS, "text", "worksheet_start", "source")
_TIME_NAME = re.compile(
    r"(^|_)(start|begin|end|stop|onset|offset|time|[tx]_?(min|max)|t[12]|from$|to$)"
)
_MEASUREMENT = re.compile(r"(^|_)([fb]\d|hz|db|bark|mel|pitch|intensity|age|confidence)(_|$)")
_MISSING = frozenset({"NA", "N/A", "NaN", "nan", "None", "NULL", "<NA>"})


@dataclass
class LabelTable:
    """What a table or worksheet says, by the file names in it. A whole file ends at infinity.

    `label_column` is the column that the labels came from: ``label``, ``text``, or none.
    """

    path: Path
    is_worksheet: bool = False
    label_column: str = "label"
    segments: dict[str, list[Segment]] = field(default_factory=lambda: defaultdict(list))
    offered: dict[str, list[Segment]] = field(default_factory=lambda: defaultdict(list))
    first_lines: dict[str, int] = field(default_factory=dict)

    @property
    def only_names_speakers(self) -> bool:
        rows = (s for found in self.segments.values() for s in found)
        return not self.label_column and all(s.speaker and s.end == math.inf for s in rows)

    @cached_property
    def has_unlabelled_tokens(self) -> bool:
        return any(s.label == UNKNOWN for found in self.segments.values() for s in found)


def read_label_table(path: Path, problems: Problems, *, predicted: bool = False) -> LabelTable:
    """Rows that our own results mark as predicted are read only if `predicted` is set."""
    note = problems.note(path)
    rows = read_table(path, ["file"], _KNOWN, sheets_by="file", note=note)
    if not rows:
        raise FileError(path, "the table has a header and no rows. Add a row for each token.")
    for _, sheet in groupby(rows, key=lambda row: row.header.sheet):
        _check_columns(path, list(sheet), note)
    columns = set(rows[0].cells)
    table = LabelTable(
        path,
        is_worksheet="worksheet_start" in columns or path.stem.lower() == "worksheet",
        label_column=next((name for name in ("label", "text") if name in columns), ""),
    )
    faults = []
    for row in rows:
        try:
            if row["source"] == "predicted" and not predicted:
                note(
                    "its rows marked predicted are not learned from. Change a row's source to "
                    "checked once you have checked it, or add --tier predicted to use them all."
                )
            else:
                _add_row(table, row)
        except FileError as error:
            faults.append(error)
    if len(faults) == len(rows):
        raise FileError(path, f"no row can be used. {faults[0].args[1]}")
    for fault in faults:
        problems.add(*fault.args)
    labels = {s.label for found in table.segments.values() for s in found}
    if table.label_column == "text":
        return table
    note_lost_letters(labels, path, note)
    for label in sorted(labels & _MISSING):
        note(f"{quoted(label)} is read as a label. If it stands for none, empty those cells.")
    return table


def _check_columns(path: Path, rows: list[Row], note: Note) -> None:
    """A column under another name must not pass for a missing one, which has a meaning."""
    titles = rows[0].header.titles
    others = [name for name in titles if name not in _KNOWN and any(r.cells[name] for r in rows)]
    if missing := sorted({"start", "end"} - titles.keys(), reverse=True):
        listed = some(quoted(titles[name]) for name in _time_columns(rows, others))
        if listed or len(missing) == 1:
            instead = f", though it has {listed}" if listed else ""
            raise FileError(
                path,
                f"it has no column {' or '.join(missing)}{instead}. Name the times start and end, "
                "in seconds. If each row is a whole file, add both columns and leave them empty.",
            )
    if not titles.keys() & {"label", "text", "confidence"} and others:
        note(
            f"it has no column `label`, so it gives no labels. If they are in "
            f"{some(quoted(titles[name]) for name in others)}, rename that column."
        )


def _time_columns(rows: list[Row], others: list[str]) -> list[str]:
    """The columns that may hold times, in whatever language."""
    numbers = {}
    for name in (name for name in others[:100] if not _MEASUREMENT.search(name)):
        values = np.array([to_seconds(row.cells[name]) for row in rows[:200]], float)
        if np.isfinite(values).mean() >= 0.5:
            numbers[name] = values
    rising = [
        name
        for pair in combinations(numbers, 2)
        if pair[0] != "column_1"
        and (numbers[pair[0]] < numbers[pair[1]]).mean() > 0.5
        and not (numbers[pair[0]] > numbers[pair[1]]).mean() > 0.1
        for name in pair
    ]
    return list(dict.fromkeys([*filter(_TIME_NAME.search, numbers), *rising]))


def _add_row(table: LabelTable, row: Row) -> None:
    if not (name := row["file"]):
        raise row.error("file is empty. Name the recording on every row.")
    start, end = row.interval() or (0.0, math.inf)
    label = normalise(row[table.label_column]) or UNKNOWN * (table.label_column != "text")
    speaker = "" if table.is_worksheet else normalise(row["speaker"])
    table.first_lines.setdefault(name, row.line)
    if table.is_worksheet:
        table.offered[name].append(Segment(start, end, UNKNOWN))
    if label != UNKNOWN or not table.is_worksheet:
        table.segments[name].append(Segment(start, end, label, speaker=speaker))
