"""The rows of segments.csv."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from speechmani.base import PAUSE, LabelSource, Segment
from speechmani.corpus._annotation import Annotation, TierKey
from speechmani.corpus._intervals import around_middle, same_times
from speechmani.corpus._labels import normalise
from speechmani.corpus._records import TOUCHING_S, Recording
from speechmani.corpus._text import to_number
from speechmani.corpus.reading._file_names import stem_of
from speechmani.corpus.tables._table import read_table

COLUMNS = (
    "file", "speaker", "start", "end", "label", "confidence", "runner_up", "source", "previous",
    "next", "word",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class TableRow:
    """The `phone` has the row's times, label and source. `word` is None if there is no column."""

    file: str
    speaker: str
    phone: Segment
    confidence: float | None
    runner_up: str
    previous: str
    next: str
    word: str | None

    @property
    def fingerprint(self) -> tuple[object, ...]:
        """What tells one run's row from another's, and what a user has no reason to type."""
        start, confidence = round(self.phone.start, 2), round(self.confidence or 0, 2)
        return self.file, start, confidence, self.previous, self.next

    @property
    def texts(self) -> tuple[str, ...]:
        others = self.runner_up, self.previous, self.next, self.word or "", self.speaker
        return self.phone.label, *others

    def cells(self) -> list[object]:
        s, confidence = self.phone, self.confidence and round(self.confidence, 4)
        place = self.file, self.speaker, round(s.start, 7), round(s.end, 7)
        context = self.previous, self.next, self.word
        return [*place, s.label, confidence, self.runner_up, s.source, *context]


Rows = dict[str, list[TableRow]]
"""Each recording's rows in order of time, by its path without the extension."""


def read_rows(path: Path) -> tuple[Rows, list[str]]:
    """The rows, and the columns that the user has added and filled."""
    rows: Rows = defaultdict(list)
    added: set[str] = set()
    for row in read_table(path, ("file", "start", "end", "label", "source"), COLUMNS):
        start, end = row.interval() or (0, 0)
        if not 0 <= start < end:
            raise row.error("a row needs a start, and a later end")
        source = cast(LabelSource, row["source"].lower())
        phone = Segment(start, end, normalise(row["label"]), source=source)
        texts = normalise(row["runner_up"]), normalise(row["previous"]), normalise(row["next"])
        word = normalise(row["word"]) if "word" in row else None
        rows[stem_of(row["file"])].append(
            TableRow(row["file"], row["speaker"], phone, to_number(row["confidence"]), *texts, word)
        )
        added.update(c for c in row.cells.keys() - {*COLUMNS, "column_1"} if row.cells[c].strip())
    return {stem: sorted(found, key=_start) for stem, found in rows.items()}, sorted(added)


def _start(row: TableRow) -> float:
    return row.phone.start


def counterpart(row: TableRow, written: list[TableRow]) -> TableRow | None:
    """The written row with these times. A spreadsheet saves only the decimals that it shows."""
    times = row.phone.start, row.phone.end
    decimals = next((n for n in range(2, 7) if all(round(t, n) == t for t in times)), 7)
    within_s = 0.51 * 10**-decimals
    first = bisect_left(written, row.phone.start - within_s, key=_start)
    near = written[first : bisect_right(written, row.phone.start + within_s, key=_start)]
    return max(
        (was for was in near if same_times(was.phone, row.phone, within_s)),
        key=lambda was: (was.speaker == row.speaker, was.phone.label == row.phone.label),
        default=None,
    )


def _touch(first: Segment, second: Segment) -> bool:
    return abs(second.start - first.end) < TOUCHING_S


def as_first_written(rows: list[TableRow]) -> Iterator[TableRow]:
    """Undo the edits that the table itself betrays: its neighbours repeat each row's label."""
    for before, row, after in zip([None, *rows], rows, [*rows[1:], None], strict=False):
        s = row.phone
        repeated = {before.next if before and _touch(before.phone, s) else ""}
        repeated |= {after.previous if after and _touch(s, after.phone) else ""}
        label = s.label if s.label in repeated - {""} else max(repeated) or s.label
        # Only a guess has a confidence, so this one's source has been changed.
        source = "predicted" if s.is_trusted and row.confidence is not None else s.source
        yield replace(row, phone=replace(s, label=label, source=source))


def lacks_rows(rows: list[TableRow]) -> bool:
    starts = {(row.speaker, round(row.phone.start, 3)) for row in rows}
    ends = {(row.speaker, round(row.phone.end, 3)) for row in rows}
    return any(
        (row.next and (row.speaker, round(row.phone.end, 3)) not in starts)
        or (row.previous and (row.speaker, round(row.phone.start, 3)) not in ends)
        for row in rows
    )


def rows_of(recording: Recording, annotation: Annotation) -> Iterator[TableRow]:
    tiers = annotation.tiers()
    for (speaker, level), phones in tiers.items():
        words = tiers.get(TierKey(speaker, "words"), ())
        for before, s, after in zip([None, *phones], phones, [*phones[1:], None], strict=False):
            if level == "phones" and s.label != PAUSE:
                word = around_middle(words, s)
                yield TableRow(
                    recording.name,
                    speaker or recording.speaker,
                    s,
                    s.confidence,
                    s.runner_up or "",
                    before.label if before and _touch(before, s) else "",
                    after.label if after and _touch(s, after) else "",
                    word.label if word else "",
                )
