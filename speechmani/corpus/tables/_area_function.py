"""Tables of area functions, and of vowels' formants."""

import math
from dataclasses import dataclass
from pathlib import Path

from speechmani.base import SpeechmaniError
from speechmani.corpus.tables._table import Row, read_table
from speechmani.tract import Tract


@dataclass(frozen=True, slots=True)
class MeasuredVowel:
    label: str
    f1_hz: float
    f2_hz: float


def read_area_functions(path: Path) -> dict[str, Tract]:
    """Read ``length_cm,area_cm2``, a row per section, with optional ``vowel`` and ``section``.

    Rows run from the glottis to the lips, unless ``section`` numbers them. Without ``vowel`` there
    is one shape, named after the file.
    """
    by_name: dict[str, list[Row]] = {}
    rows = read_table(path, ("length_cm", "area_cm2"), ("vowel", "section"))
    _refuse_totals(rows)
    for row in rows:
        name = row["vowel"] if "vowel" in row.cells else path.stem
        if not name:
            raise row.error("vowel is empty. Name the vowel in every row.")
        by_name.setdefault("_".join(name.split()), []).append(row)
    if not by_name:
        raise SpeechmaniError(f"{path}: the table has no rows. Add one for each section.")
    return {name: _tract(_in_order(rows)) for name, rows in by_name.items()}


def read_vowel_formants(path: Path) -> list[MeasuredVowel]:
    """Read ``f1,f2`` in Hz, with an optional ``vowel`` or ``label``.

    A row in which either was not measured (empty, 0, NA or Praat's --undefined--) is left out.
    """
    missing = {"", "na", "nan", "?", "--undefined--"}
    vowels = []
    for row in read_table(path, ("f1", "f2"), ("vowel", "label")):
        if not missing & {row["f1"].lower(), row["f2"].lower()}:
            f1, f2 = _size(row, "f1"), _size(row, "f2")
            if 0 < f2 < 100:
                raise row.error(f"f2 is {f2:g}. Give the formants in Hz.")
            if f1 and f2:
                vowels.append(MeasuredVowel(row["vowel"] or row["label"], f1, f2))
    if not vowels:
        raise SpeechmaniError(f"{path}: no row has both f1 and f2. Give them in Hz.")
    return vowels


def _refuse_totals(rows: list[Row]) -> None:
    def is_sum(column: str) -> bool:
        *others, last = (_size(row, column) for row in rows)
        return math.isclose(sum(others), last, rel_tol=1e-3)

    if len(rows) > 3 and (
        rows[-1]["vowel"].lower() == "total" or (is_sum("length_cm") and is_sum("area_cm2"))
    ):
        raise rows[-1].error("this row looks like the total of the others. Delete it.")


def _in_order(rows: list[Row]) -> list[Row]:
    if "section" not in rows[0]:
        return rows
    numbered: dict[float, Row] = {}
    for row in rows:
        if (first := numbered.setdefault(_size(row, "section"), row)) is not row:
            raise row.error(
                f"section {row['section']} is also on line {first.line}. "
                "Number each section once, and tell shapes apart by a column called vowel."
            )
    return [numbered[number] for number in sorted(numbered)]


def _tract(rows: list[Row]) -> Tract:
    lengths = [_size(row, "length_cm") for row in rows]
    remedy = "Give each section's own length, not its distance from the glottis."
    if 0 in lengths:
        raise rows[lengths.index(0)].error(f"length_cm is 0. {remedy}")
    if len(rows) > 3 and sum(lengths) > 50 and lengths == sorted(set(lengths)):
        raise rows[0].error(f"length_cm rises in every row, to {lengths[-1]:g} cm. {remedy}")
    areas = [_size(row, "area_cm2") for row in rows]
    try:
        return Tract(length_cm=lengths, area_cm2=areas)
    except SpeechmaniError as error:
        raise rows[0].error(str(error)) from error


def _size(row: Row, column: str) -> float:
    value = row.number(column)
    if value is None or not 0 <= value < math.inf:
        raise row.error(f"{column} is {row[column]!r}. Write a number that is not negative.")
    return value
