"""One recording's tiers as a table with the columns tier, start, end and label."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from speechmani.corpus._intervals import tier_of
from speechmani.corpus._problems import Note
from speechmani.corpus._records import Tier
from speechmani.corpus._text import interval
from speechmani.corpus.tables._table import read_table, write_table

COLUMNS = ("tier", "start", "end", "label")


def read_tier_table(path: Path) -> tuple[Tier, ...]:
    found = defaultdict(list)
    for row in read_table(path, COLUMNS[1:], ["tier", "file"]):
        start, end = row.number("start"), row.number("end")
        if start is None or end is None:
            raise row.error("start or end is empty. Give both; for a point they are equal.")
        name = row.cells.get("tier", row["file"] or "labels")
        found[name].append(interval(start, end, row.cells["label"], path, f"line {row.line}"))
    return tuple(tier_of(name, segments) for name, segments in found.items())


def write_tier_table(path: Path, tiers: Sequence[Tier], note: Note) -> None:
    if len({tier.name for tier in tiers}) < len(tiers):
        note("tiers that share a name become one when the table is read. Rename them in Praat.")
    rows = ([t.name, s.start, s.end, s.label] for t in tiers for s in t.segments if s.label)
    write_table(path, COLUMNS, rows)
