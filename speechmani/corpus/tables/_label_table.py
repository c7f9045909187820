"""The table of labels: ``file,start,end,label,speaker``, for many recordings at once."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from speechmani.base import UNKNOWN, Segment
from speechmani.corpus._labels import normalise
from speechmani.corpus._problems import FileError, Problems, quoted, some
from speechmani.corpus._text import interval
from speechmani.corpus.tables._table import Row, read_table

COLUMNS = ("file", "start", "end", "label", "speaker")
_KNOWN = (*COLUMNS, "worksheet_start", "source")
_TIME_NAME = re.compile(r"(^|_)(start|begin|end|stop|onset|offset|time|[tx]_?(min|max)|t[12])")


@dataclass
class LabelTable:
    """What a table or worksheet says, by the file names in it. A whole file ends at infinity."""

    path: Path
    is_worksheet: bool = False
    only_names_speakers: bool = False
    segments: dict[str, list[Segment]] = field(default_factory=lambda: defaultdict(list))
    offered: dict[str, list[Segment]] = field(default_factory=lambda: defaultdict(list))
    speakers: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    first_lines: dict[str, int] = field(default_factory=dict)

    @property
    def has_unlabelled_tokens(self) -> bool:
        return any(s.label == UNKNOWN for found in self.segments.values() for s in found)


def read_label_table(path: Path, problems: Problems, *, predicted: bool = False) -> LabelTable:
    """Rows that our own results mark as predicted are read only if `predicted` is set."""
    rows = read_table(path, ["file"], _KNOWN)
    if not rows:
        raise FileError(path, "the table has a header and no rows. Add a row for each token.")
    columns = set(rows[0].cells)
    _check_columns(path, columns, problems)
    table = LabelTable(
        path,
        is_worksheet="worksheet_start" in columns or path.stem.lower() == "worksheet",
        only_names_speakers=columns & set(COLUMNS) == {"file", "speaker"},
    )
    faults = []
    for row in rows:
        try:
            if row["source"] == "predicted" and not predicted:
                problems.note(path)(
                    "its rows marked predicted are not learned from. Change a row's source to "
                    "given once you have checked it, or add --tier predicted to use them all."
                )
            else:
                _add_row(table, row)
        except FileError as error:
            faults.append(error)
    if len(faults) == len(rows):
        raise FileError(path, f"no row can be used. {faults[0].args[1]}")
    for fault in faults:
        problems.add(*fault.args)
    labels = "".join({s.label for found in table.segments.values() for s in found} - {UNKNOWN})
    if "?" in labels and labels.isascii() and path.suffix.lower() != ".xlsx":
        problems.note(path)(
            "some labels hold a ?. That is right in X-SAMPA, but a spreadsheet also writes it for "
            "IPA letters that it has lost: if so, save the table again as CSV UTF-8 or .xlsx."
        )
    return table


def _check_columns(path: Path, columns: set[str], problems: Problems) -> None:
    """A column under another name must not pass for a missing one, which has a meaning."""
    others = sorted(columns - {*_KNOWN, ""})
    missing = {"start", "end"} - columns
    lookalikes = [name for name in others if _TIME_NAME.search(name)]
    if len(missing) == 1 or (missing and lookalikes):
        instead = f", though it has {some(map(quoted, lookalikes))}" if lookalikes else ""
        raise FileError(
            path,
            f"it has no column {' or '.join(sorted(missing, reverse=True))}{instead}. Name the "
            "times start and end, and give them in seconds.",
        )
    if "label" not in columns and others:
        problems.note(path)(
            f"it has no column `label`, so it gives no labels. If they are in "
            f"{some(map(quoted, others))}, rename that column."
        )


def _add_row(table: LabelTable, row: Row) -> None:
    if not (name := row["file"]):
        raise row.error("file is empty. Name the recording on every row.")
    start, end = row.number("start"), row.number("end")
    if start is None and end is None:
        start, end = 0.0, math.inf
    if start is None or end is None:
        raise row.error("start or end is empty. Give both, or neither for the whole file.")
    token = interval(start, end, normalise(row["label"]) or UNKNOWN, row.path, f"line {row.line}")
    table.first_lines.setdefault(name, row.line)
    if table.is_worksheet:
        table.offered[name].append(Segment(start, end, UNKNOWN))
    elif row["speaker"]:
        table.speakers[name].append(normalise(row["speaker"]))
    if token.label != UNKNOWN or not table.is_worksheet:
        table.segments[name].append(token)
