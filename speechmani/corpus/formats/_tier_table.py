"""One recording's tiers as a table with the columns tier, start, end and label."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from speechmani.base import Segment
from speechmani.corpus._intervals import tier_of
from speechmani.corpus._problems import FileError, Note, NotLabelsError, quoted, some
from speechmani.corpus._records import Tier
from speechmani.corpus._text import to_number, to_seconds
from speechmani.corpus.tables._cells import ways_to_read
from speechmani.corpus.tables._table import read_table, write_table

COLUMNS = ("tier", "start", "end", "label")


def read_tier_table(path: Path, note: Note) -> tuple[Tier, ...]:
    """The labels may also be under ``text``, as Praat lists them, and the header may be absent."""
    try:
        rows = read_table(
            path, ["start", "end"], [*COLUMNS, "text", "file", "speaker"], sheets_by="tier"
        )
    except NotLabelsError:
        if segments := _headless(path):
            return (tier_of("labels", segments),)
        raise
    found = defaultdict(list)
    for row in rows:
        if (label := row.cells.get("label", row.cells.get("text"))) is None and not (
            label := row["speaker"]
        ):
            _headless(path)
            titles = some(map(quoted, row.header.titles.values()), 8)
            raise NotLabelsError(path, f"no header names the column 'label'. Found {titles}.")
        if (times := row.interval()) is None:
            raise row.error("start and end are empty. Give both; for a point they are equal.")
        if label == "?" and row.header.titles["start"] == "tmin":
            note("Praat lists an empty interval as ?, so that is how each ? is read.")
            label = ""
        name = row.cells.get("tier", row["file"] or ("labels" if "label" in row else "text"))
        found[name, row["speaker"]].append(Segment(*times, label))
    return tuple(
        replace(tier_of(f"{who} - {name}" if who else name, segments), participant=who)
        for (name, who), segments in found.items()
    )


def _headless(path: Path) -> list[Segment]:
    """Lines of a start, an end and a label. Three numbers are measurements, not labels."""
    for grid in ways_to_read(path, "\t,;"):
        if not any(_segment(cells) for _, cells in islice(grid.lines(math.inf), 2)):
            continue
        lines = [cells for _, cells in grid.lines(math.inf)]
        found = [segment for cells in lines if (segment := _segment(cells))]
        if len(found) < len(lines) - 1 or all(to_number(s.label or "0") is not None for s in found):
            continue
        if len(found) == len(lines):
            return found
        odd = next(cells for cells in lines if not _segment(cells))
        raise FileError(
            path,
            f"it seems to hold labels, but one line has {some(map(quoted, odd))}. Mend that "
            "line, or if it is the header, name the columns start, end and label.",
        )
    return []


def _segment(cells: list[str]) -> Segment | None:
    first, second, label, *rest = [*cells, "", "", ""]
    start, end = to_seconds(first), to_seconds(second)
    if start is None or end is None or end < start or any(rest):
        return None
    return Segment(start, end, label)


def write_tier_table(scratch: Path, tiers: Sequence[Tier], path: Path) -> None:
    if len({tier.name for tier in tiers}) < len(tiers):
        raise FileError(path, "a table would merge tiers that share a name. Rename them first.")
    rows = (
        [t.name, s.start, s.end, s.label] for t in tiers for s in t.segments if s.label or t.points
    )
    write_table(scratch, COLUMNS, rows)
