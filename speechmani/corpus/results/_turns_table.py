"""turns.csv and turns.rttm: writing them, and finding the turns that the user has given away."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from speechmani.base import Segment
from speechmani.corpus._annotation import Annotation, TierKey
from speechmani.corpus._labels import normalise
from speechmani.corpus._problems import FileError
from speechmani.corpus._records import Recording
from speechmani.corpus.reading._file_names import stem_of
from speechmani.corpus.results._corrections import Tiers, as_checked
from speechmani.corpus.results._files import RECORD_FOLDER, digest, replace_unchanged, write_bytes
from speechmani.corpus.tables._table import read_table, write_table

TURNS_NAME, RTTM_NAME = "turns.csv", "turns.rttm"
TURNS_PRECISION_S = 6e-4

_COLUMNS = ("file", "speaker", "start", "end", "source", "confidence")
_Place = tuple[str, float, float, float | None]


class TurnsTable:
    """The two files as they are now, compared with our copies of what was last written.

    A row whose speaker has been retyped, or whose source is now ``checked``, is a correction. Any
    other change is one of the `doubts`, which say why writing again would lose the user's work.
    """

    def __init__(self, folder: Path) -> None:
        self.path, self._rttm = folder / TURNS_NAME, folder / RTTM_NAME
        self._digests = {path: digest(path) for path in (self.path, self._rttm)}
        self.doubts: list[tuple[Path, str]] = []
        self.edits: dict[str, list[tuple[Segment, str]]] = defaultdict(list)
        self.version = digest(_copy(self.path)) or ""
        if self.version and self._is_changed(self._rttm):
            self.doubts.append((self._rttm, "which has changed, and is not read back"))
        if self.version and self._is_changed(self.path):
            try:
                self._compare()
            except FileError as error:
                self.doubts.append((self.path, f"which cannot be read ({error.args[1]})"))

    @property
    def foreign(self) -> list[Path]:
        return [] if self.version else [path for path, found in self._digests.items() if found]

    def edits_of(self, stem: str) -> tuple[Tiers, Tiers]:
        """The recording's edited turns as the table had shown them, and as they are now."""
        shown, changed = (defaultdict[TierKey, list[Segment]](list) for _ in range(2))
        for turn, speaker in sorted(self.edits.get(stem, ()), key=lambda edit: edit[0].start):
            shown[key := TierKey(turn.speaker, "turns")].append(turn)
            changed[key].append(as_checked(replace(turn, label=speaker)))
        return shown, changed

    def write(self, results: Iterable[tuple[Recording, Annotation]]) -> None:
        """They exist from the first turn that the corpus itself does not give."""
        turns = [(recording, t) for recording, each in results for t in each.turns if t.label]
        if not self.version and all(turn.source == "given" for _, turn in turns):
            return
        write_table(_copy(self.path), _COLUMNS, (_cells(*pair) for pair in turns))
        write_bytes(_copy(self._rttm), "".join(_rttm_line(*pair) for pair in turns).encode())
        for path, found in self._digests.items():
            if digest(_copy(path)) != found:
                replace_unchanged(path, _copy(path), found)

    def _is_changed(self, path: Path) -> bool:
        return self._digests[path] not in (None, digest(_copy(path)))

    def _compare(self) -> None:
        written, found = (defaultdict[_Place, list[Segment]](list) for _ in range(2))
        for path, turns in ((_copy(self.path), written), (self.path, found)):
            for place, turn in _read(path):
                turns[place].append(turn)
        if {p: len(t) for p, t in written.items()} != {p: len(t) for p, t in found.items()}:
            cause = "in which rows or times have changed (make such changes in the TextGrid)"
            self.doubts.append((self.path, cause))
            return
        for place, rows in written.items():
            before = [turn for turn in rows if turn not in found[place]]
            after = [turn for turn in found[place] if turn not in rows]
            for was, now in zip(before, after, strict=False):
                self.edits[place[0]].append((was, now.label))


def _copy(path: Path) -> Path:
    return path.parent / RECORD_FOLDER / path.name


def _read(path: Path) -> Iterator[tuple[_Place, Segment]]:
    for row in read_table(path, _COLUMNS):
        if any(row.cells[c].strip() for c in row.cells.keys() - {*_COLUMNS, "column_1"}):
            raise row.error("it has a column of your own, which a new table would not keep")
        if "?" in (speaker := normalise(row["speaker"])) and path.parent.name != RECORD_FOLDER:
            raise row.error("a name has lost letters. Type it again, and save as CSV UTF-8")
        (start, end), confidence = row.interval() or (0.0, 0.0), row.number("confidence")
        is_checked = row["source"].lower() in ("checked", "given")
        turn = Segment(start, end, speaker, source="checked" if is_checked else "predicted")
        yield (stem_of(row["file"]), start, end, confidence), replace(turn, speaker=speaker)


def _cells(recording: Recording, turn: Segment) -> list[object]:
    times = round(turn.start, 3), round(turn.end, 3)
    return [recording.name, turn.speaker or recording.speaker, *times, turn.source, turn.confidence]


def _rttm_line(recording: Recording, turn: Segment) -> str:
    """Spaces part RTTM's fields, so a name can hold none."""
    names = str(PurePosixPath(recording.name).with_suffix("")), turn.speaker or recording.speaker
    file, speaker = ("_".join(name.split()) for name in names)
    times = f"{turn.start:.3f} {turn.duration_s:.3f}"
    return f"SPEAKER {file} 1 {times} <NA> <NA> {speaker} <NA> <NA>\n"
