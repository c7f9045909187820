"""Phone maps, which rename, merge and delete labels."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from speechmani.base import Segment
from speechmani.corpus._labels import normalise
from speechmani.corpus._problems import FileError, NotLabelsError, quoted
from speechmani.corpus.tables._cells import Line, ways_to_read
from speechmani.corpus.tables._table import read_table

DELETED = ""
_TIMIT_FOLDING = {
    "aa": "ao", "ah": "ax ax-h", "er": "axr", "hh": "hv", "ih": "ix", "l": "el", "m": "em",
    "n": "en nx", "ng": "eng", "sh": "zh", "uw": "ux", "sil": "bcl dcl gcl pcl tcl kcl h# pau epi",
    DELETED: "q",
}  # fmt: skip
TIMIT39 = {old: new for new, olds in _TIMIT_FOLDING.items() for old in olds.split()}


def mapped(segments: Iterable[Segment], phone_map: Mapping[str, str]) -> tuple[Segment, ...]:
    """Each label changed once. A deleted one leaves its time unlabelled."""
    return tuple(
        Segment(s.start, s.end, phone_map[s.label]) if s.label in phone_map else s
        for s in segments
        if phone_map.get(s.label) != DELETED
    )


def read_phone_map(source: str | os.PathLike[str] | None) -> dict[str, str]:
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
    return mapping


def _pairs(path: Path) -> list[Line]:
    for columns in (("from", "to"), ("old", "new"), ("source", "target")):
        with suppress(NotLabelsError):
            return [(row.line, [row[c] for c in columns]) for row in read_table(path, columns)]
    return _headless_pairs(path)


def _headless_pairs(path: Path) -> list[Line]:
    """The file cut at the separator that makes most of its lines pairs."""
    readings, faults = [], []
    for read in ways_to_read(path, "\t,; "):
        try:
            readings.append([(line, _trimmed(cells)) for line, cells in read(1)])
        except FileError as error:
            faults.append(error)
    lines = max(readings, key=lambda lines: sum(len(c) == 2 for _, c in lines), default=[])
    if any(len(cells) > 2 for _, cells in lines) or not any(len(c) == 2 for _, c in lines):
        raise next(iter(faults), None) or FileError(
            path,
            "a phone map has two columns, the label and what it becomes, and this has not. "
            "If it has more, head the two to use with `from` and `to`.",
        )
    return lines


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: 1 + max(index for index, cell in enumerate(cells) if cell.strip())]
