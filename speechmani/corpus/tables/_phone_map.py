"""Phone maps, which rename, merge and delete labels."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from speechmani.base import Segment
from speechmani.corpus._labels import is_silence, normalise, note_lost_letters
from speechmani.corpus._problems import FileError, NotLabelsError, Problems, quoted
from speechmani.corpus.tables._cells import Grid, Line, ways_to_read
from speechmani.corpus.tables._headers import plain_name
from speechmani.corpus.tables._table import read_table

DELETED = ""
_TIMIT_FOLDING = {
    "aa": "ao", "ah": "ax ax-h", "er": "axr", "hh": "hv", "ih": "ix", "l": "el", "m": "em",
    "n": "en nx", "ng": "eng", "sh": "zh", "uw": "ux", "sil": "bcl dcl gcl pcl tcl kcl h# pau epi",
    DELETED: "q",
}  # fmt: skip
TIMIT39 = {old: new for new, olds in _TIMIT_FOLDING.items() for old in olds.split()}

_HEADERS = (("from", "to"), ("old", "new"), ("source", "target"))
_HEAD = "Head the two columns to use with `from` and `to`."
ARROWS = frozenset({"->", "-->", "=>", "→", ">", "="})
_REMARK = re.compile(r"(?<=\S)\s+#\s.*")
_SEPARATED = re.compile(r".[\s,;→]+.")


def mapped(segments: Iterable[Segment], phone_map: Mapping[str, str]) -> tuple[Segment, ...]:
    """Each label changed once. A deleted one leaves its time unlabelled."""
    return tuple(
        replace(s, label=phone_map[s.label]) if s.label in phone_map else s
        for s in segments
        if phone_map.get(s.label) != DELETED
    )


def read_phone_map(source: str | os.PathLike[str] | None, problems: Problems) -> dict[str, str]:
    """``timit39``, or a table of two columns, ``from`` and ``to``, whose header is optional."""
    if source is None:
        return {}
    if str(source).lower() == "timit39":
        return TIMIT39
    path = Path(source)
    if not path.exists():
        raise FileError(path, "no such phone map. Give timit39, or a table of `from` and `to`.")
    mapping: dict[str, str] = {}
    for line, cells in _pairs(path):
        old, new = map(normalise, [*cells, DELETED][:2])
        if not old:
            raise FileError(path, f"line {line}: the label to change is empty. Fill it in.")
        if mapping.setdefault(old, new) != new:
            raise FileError(
                path,
                f"line {line}: {quoted(old)} becomes {quoted(new)} here and "
                f"{quoted(mapping[old])} above. Keep one of the two.",
            )
    if not mapping:
        raise FileError(path, "the phone map has no rows. Add some, or leave --phone-map out.")
    note_lost_letters([*mapping, *mapping.values()], path, problems.note(path))
    return mapping


def _pairs(path: Path) -> list[Line]:
    grids, faults = [], []
    for grid in ways_to_read(path, "\t,; "):
        try:
            grids.append(_entries(grid))
        except FileError as error:
            faults.append(error)
    if path.suffix.lower() == ".xlsx" and sum(any(len(c) > 1 for _, c in r) for r in grids) > 1:
        return _named_columns(path, FileError(path, f"several sheets could be the map. {_HEAD}"))
    lines = max(grids, key=lambda lines: sum(len(c) == 2 for _, c in lines), default=[])
    for at, (_, cells) in enumerate(lines):
        if (names := tuple(map(plain_name, cells))) in _HEADERS:
            lines = [line for line in lines[at:] if line[1] != cells]
            break
        if set(names) >= {"from", "to"} or names[::-1] in _HEADERS:
            lines = []
            break
    if any(len(cells) > 2 for _, cells in lines) or not any(len(c) == 2 for _, c in lines):
        cause = "a phone map has two columns, the label and what it becomes, and this has not."
        return _named_columns(path, next(iter(faults), FileError(path, f"{cause} {_HEAD}")))
    for line, cells in lines:
        if len(cells) == 1 and _SEPARATED.search(cells[0].strip()):
            raise FileError(
                path,
                f"line {line}: {quoted(cells[0])} is not parted as the other lines are. Use the "
                "same separator on every line.",
            )
    return lines


def _named_columns(path: Path, otherwise: FileError) -> list[Line]:
    for columns in _HEADERS:
        with suppress(NotLabelsError):
            rows = read_table(path, columns)
            return [(row.line, [row[column] for column in columns]) for row in rows]
    raise otherwise


def _entries(grid: Grid) -> list[Line]:
    """The lines without comments, arrows, and the tabs that only align them."""
    entries = []
    for line, found in grid.lines(1):
        if _is_comment(found, grid.separator):
            continue
        first, *rest = (_REMARK.sub("", cell).strip() for cell in found)
        filled = [cell for cell in rest if cell]
        if grid.separator in ("\t", " ") and first:
            rest = filled or rest
        if len(filled) > 1 and rest[0] in ARROWS:
            del rest[0]
        beyond = takewhile(lambda cell: not cell.startswith("#"), rest[1:])
        entries.append((line, [first, *rest[:1], *filter(None, beyond)]))
    return entries


def _is_comment(cells: list[str], separator: str | None) -> bool:
    """``#`` is also a name for silence, which a map may well rename."""
    first, *rest = filter(None, map(str.strip, cells))
    if separator == " ":
        return first.startswith("#") and not (len(rest) == 1 and is_silence(rest[0]))
    return first.startswith("#") and (" " in first or len(cells) == 1)
