"""transcripts.csv: a row for each utterance, in which the user may correct the text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, cast

from speechmani.base import LabelSource, Segment
from speechmani.corpus._annotation import Annotation, TierKey
from speechmani.corpus._intervals import in_order
from speechmani.corpus._labels import normalise
from speechmani.corpus._problems import FileError, quoted, some
from speechmani.corpus._records import Recording
from speechmani.corpus._text import to_number
from speechmani.corpus.reading._file_names import stem_of
from speechmani.corpus.results._corrections import Tiers, as_checked
from speechmani.corpus.results._files import RECORD_FOLDER, digest, replace_unchanged
from speechmani.corpus.results._guard import refusal
from speechmani.corpus.results._spreadsheet import is_in_unicode
from speechmani.corpus.tables._table import read_table, write_table

TRANSCRIPTS_NAME = "transcripts.csv"
TRANSCRIPTS_PRECISION_S = 0.005
_COLUMNS = ("file", "speaker", "start", "end", "text", "source", "confidence")


class _Row(NamedTuple):
    file: str
    speaker: str
    utterance: Segment
    confidence: float | None

    @property
    def fingerprint(self) -> tuple[object, ...]:
        """What tells one run's row from another's, and what a user has no reason to type."""
        numbers = self.utterance.start, self.utterance.end, self.confidence or 0
        return self.file, *(round(number, 3) for number in numbers)

    def cells(self) -> list[object]:
        s, confidence = self.utterance, self.confidence and round(self.confidence, 3)
        times = round(s.start, 3), round(s.end, 3)
        return [self.file, self.speaker, *times, s.label, s.source, confidence]


class TranscriptsTable:
    """The table as it is now, compared with every row that we have ever written to it.

    So a spreadsheet that has been open for many runs changes only what was typed in it. `doubts`
    name the changes that a new table could not keep.
    """

    def __init__(self, folder: Path) -> None:
        self.path, self._folder = folder / TRANSCRIPTS_NAME, folder / RECORD_FOLDER / "transcripts"
        self.digest, self.doubts = digest(self.path), list[str]()
        self._edits = defaultdict[str, list[tuple[_Row | None, _Row]]](list)
        if self.digest not in (None, digest(self._folder / "latest.csv")):
            try:
                self._compare()
            except FileError as error:
                self._edits.clear()
                self.doubts.append(f"which cannot be read ({error.args[1]})")

    @property
    def edited_stems(self) -> set[str]:
        return set(self._edits)

    def edits(self, stem: str, annotation: Annotation) -> tuple[Tiers, Tiers]:
        """What the table had shown of a recording, and what the user changed in it."""
        shown, changed = (defaultdict[TierKey, list[Segment]](list) for _ in range(2))
        for was, row in sorted(self._edits[stem], key=lambda pair: pair[1].utterance.start):
            key = TierKey(row.speaker if row.speaker in annotation.speakers else "", "utterances")
            shown[key] = in_order([*shown[key], *([was.utterance] if was else [])])
            changed[key].append(as_checked(row.utterance))
        return shown, changed

    def write(self, results: Iterable[tuple[Recording, Annotation]], *, overwrite: bool) -> None:
        """The table begins with the first draft."""
        rows = [row for each in results for row in _rows(*each)]
        if not (self._folder.exists() or any(not row.utterance.is_trusted for row in rows)):
            return
        if self.digest and not self._folder.exists() and not overwrite:
            raise refusal(self.path, "a file that speechmani did not write")
        ever = {tuple(row.cells()): None for row in (*self._ever_written(), *rows)}
        current = dict.fromkeys(tuple(row.cells()) for row in rows)
        write_table(self._folder / "all.csv", _COLUMNS, [*(ever.keys() - current.keys()), *current])
        write_table(latest := self._folder / "latest.csv", _COLUMNS, current)
        if digest(latest) != self.digest:
            replace_unchanged(self.path, latest, self.digest)

    def _ever_written(self) -> list[_Row]:
        path = self._folder / "all.csv"
        return _read(path)[0] if path.is_file() else []

    def _compare(self) -> None:
        if not self._folder.exists():
            return
        (rows, added), versions = _read(self.path), defaultdict(list)
        for row in self._ever_written():
            versions[row.fingerprint].append(row)
        if added:
            self.doubts.append(f"to which you have added {some(map(quoted, added))}")
        pairs = [(versions.get(row.fingerprint, [None])[-1], row) for row in rows]
        is_unicode = is_in_unicode(self.path)
        for was, row in pairs:
            typed, written = row.utterance, was.utterance.label if was else ""
            if (
                was
                and row.speaker != was.speaker
                and row.speaker.isascii()
                and was.speaker.isascii()
            ):
                self.doubts.append("in which a speaker has been changed")
            if typed.label != written and _is_garbled(typed.label, written, is_unicode):
                raise FileError(
                    self.path,
                    f"{quoted(typed.label)} is garbled. Open and save it as CSV UTF-8",
                )
            is_confirmed = was and typed.is_trusted and not was.utterance.is_trusted
            if typed.label != written or is_confirmed:
                # An earlier text may be a stale window's or be typed again, so both are kept.
                is_earlier = any(
                    v.utterance.label == typed.label for v in versions[row.fingerprint][:-1]
                )
                self._edits[stem_of(row.file)].append((None if is_earlier else was, row))


def _is_garbled(found: str, written: str, is_unicode: bool) -> bool:
    """An old code page loses letters, and UTF-8 that was opened in one has several for each."""
    if not is_unicode:
        return not (found + written).isascii()
    plain = [text.encode("ascii", "ignore").replace(b" ", b"") for text in (found, written)]
    return plain[0] == plain[1] and len(written) < len(found) == len(written.encode())


def _read(path: Path) -> tuple[list[_Row], list[str]]:
    """The rows, and the columns that the user has added and filled."""
    rows, added = [], set[str]()
    for row in read_table(path, ("file", "start", "end", "text", "source"), _COLUMNS):
        start, end = row.interval() or (0, 0)
        if not 0 <= start < end:
            raise row.error("a row needs a start, and a later end")
        said = Segment(
            start, end, normalise(row["text"]), source=cast(LabelSource, row["source"].lower())
        )
        rows.append(_Row(row["file"], row["speaker"], said, to_number(row["confidence"])))
        added.update(c for c in row.cells.keys() - {*_COLUMNS, "column_1"} if row.cells[c].strip())
    return rows, sorted(added)


def _rows(recording: Recording, annotation: Annotation) -> Iterator[_Row]:
    for s in (each for each in annotation.utterances if each.label):
        yield _Row(recording.name, s.speaker or recording.speaker, s, s.confidence)
