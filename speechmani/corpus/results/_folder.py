"""A results folder: the one store of a user's corrections, and the one writer of results."""

import shutil
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from speechmani.base import Segment, SpeechmaniError, track, warn
from speechmani.corpus._intervals import in_order, overlay
from speechmani.corpus._problems import FileError, place, quoted
from speechmani.corpus._records import PREDICTED_TIER, TOUCHING_S, Corpus, Recording, Tier
from speechmani.corpus.reading._file_names import stem_of
from speechmani.corpus.results._drafts import Draft, Interval, Tiers, only_checked, with_source
from speechmani.corpus.results._elan_file import ResultsElanFile
from speechmani.corpus.results._guard import refusal, require_writable
from speechmani.corpus.results._record import ChangedError
from speechmani.corpus.results._segments_table import TABLE_NAME, SegmentsTable, is_results_table
from speechmani.corpus.results._textgrid import ResultsTextGrid

Generated = Mapping[str, Sequence[Segment]]
"""One recording's tiers by name: ``predicted``, ``words``, ``phones``, ``Ana - phones``."""


class Results:
    """The TextGrids and segments.csv in `folder`, which need not exist yet.

    An interval is checked when it differs from what we wrote, in the TextGrid or in the table, or
    when it lies under a label on the tier ``checked``. Checked intervals and the user's own tiers
    survive every write. One that would lose anything else is refused, unless `overwrite`.
    With `elan`, each recording also gets an ELAN file.

    >>> import numpy as np
    >>> take = Recording.from_samples(np.zeros(16000), 16000, name="take.wav")
    >>> results, guess = Results(Path("out")), {"predicted": [Segment(0.0, 1.0, "a", 0.6)]}
    >>> _ = results.write([take], [guess])
    >>> grid = Path("out/take.TextGrid")
    >>> _ = grid.write_text(grid.read_text().replace('"a"', '"o"'))
    >>> [(s.label, s.source) for s in results.write([take], [guess])[0].intervals]
    [('o', 'checked')]
    """

    def __init__(self, folder: Path, *, overwrite: bool = False, elan: bool = False) -> None:
        self.folder, self._overwrite = Path(folder), overwrite
        self._elan, self._destination = elan, self.folder
        self._lock = threading.RLock()
        self._cached: tuple[object, SegmentsTable] | None = None

    @property
    def exists(self) -> bool:
        return is_results_table(self.folder / TABLE_NAME)

    def read(self, recording: Recording) -> Draft | None:
        """The recording's results as they are now, or None if it has none."""
        with self._lock:
            return ResultsTextGrid(self.folder, recording, self._table()).read()

    def corrected(self, corpus: Corpus) -> Corpus:
        """The corpus with the checked intervals laid over its labels.

        Whatever would make `write` refuse is raised here, before the slow work.
        """
        with self._lock:
            table = self._writable_table(corpus.recordings)
            if table.digest and any(
                p.name == TABLE_NAME and table.path.samefile(p) for p in corpus.inputs
            ):
                raise _is_input(table.path)
            recordings = []
            for recording in track(
                corpus.recordings, "Reading corrections", len(corpus.recordings)
            ):
                _, draft = self._open(recording, table)
                if self._elan and not self._overwrite:
                    ResultsElanFile(self.folder, recording, self.folder).require_ours()
                checked = draft.checked if draft else ()
                recordings.append(
                    replace(recording, segments=tuple(overlay(recording.segments, checked)))
                )
        return replace(corpus, recordings=tuple(recordings))

    def write(
        self,
        recordings: Sequence[Recording],
        tiers: Sequence[Generated],
        *,
        stage: Path | None = None,
        parents: Mapping[str, Mapping[str, Tier]] | None = None,
    ) -> list[Draft]:
        """Write each recording's TextGrid, and segments.csv. Checked intervals win over `tiers`.

        A folder that does not exist yet is built in `stage`, so that it appears all at once.
        `parents` gives, by recording, the user's tier under which each of ours goes in ELAN.
        """
        if stage is not None and not self.folder.exists():
            staged = Results(stage, elan=self._elan)
            staged._destination = self.folder
            return staged.write(recordings, tiers, parents=parents)
        with self._lock:
            table, drafts, listed = self._writable_table(recordings), [], []
            pairs = list(zip(recordings, tiers, strict=True))
            for recording, generated in track(pairs, "Writing TextGrids", len(pairs)):
                grid, draft = self._open(recording, table)  # The user may have worked meanwhile.
                kept = draft.tiers if draft else {}
                merged = {
                    name: overlay(intervals, only_checked(kept.get(name, ())))
                    for name, intervals in _intervals(generated).items()
                }
                drafts.append(self._write(grid, merged, draft, table))
                listed.append((recording, drafts[-1].tiers if PREDICTED_TIER in merged else merged))
                elan = ResultsElanFile(self.folder, recording, self._destination)
                if self._elan or elan.is_edited:
                    elan.write(drafts[-1], (parents or {}).get(recording.name, {}))
            table.write(listed)
        return drafts

    def save(self, recording: Recording, tiers: Generated, *, version: str | None) -> Draft:
        """Replace one recording's `tiers` by exactly these intervals, with the sources they carry.

        `version` is that of the draft that they were made from, or None if there was none. If the
        file has changed since, this raises `ChangedError`. segments.csv is left as it is.
        """
        with self._lock:
            grid, draft = self._open(recording, table := self._table())
            if (draft.version if draft else None) != version:
                raise ChangedError(
                    f"{grid.path}: another program has changed this file. Reload it."
                )
            return self._write(grid, _intervals(tiers), draft, table)

    def write_table(self, recordings: Sequence[Recording]) -> None:
        """Write segments.csv again from the TextGrids, which first take in its corrections."""
        with self._lock:
            table, listed = self._writable_table(recordings), []
            for recording in recordings:
                grid, draft = self._open(recording, table)
                if draft is not None:
                    if grid.new_edits or table.is_inferred:
                        self._write(grid, {}, draft, table)
                    listed.append((recording, draft.tiers))
            table.write(listed)

    def _table(self) -> SegmentsTable:
        """Reading one recording must not cost a pass over a table that has not been touched."""
        path = self.folder / TABLE_NAME
        status = path.stat() if path.is_file() else None
        stamp = status and (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if self._cached is None or self._cached[0] != stamp:
            self._cached = stamp, SegmentsTable(self.folder)
        return self._cached[1]

    def _writable_table(self, recordings: Iterable[Recording]) -> SegmentsTable:
        require_writable(self.folder / TABLE_NAME)
        self._cached = None
        table = self._table()
        strays = sorted(table.edits.keys() - {stem_of(each.name) for each in recordings})
        lost = [
            f"and lose your corrections of {quoted(s)}, which is not in this corpus" for s in strays
        ]
        if (doubts := table.doubts + lost) and not self._overwrite:
            raise refusal(table.path, doubts[0])
        return table

    def _open(
        self, recording: Recording, table: SegmentsTable
    ) -> tuple[ResultsTextGrid, Draft | None]:
        grid = ResultsTextGrid(self.folder, recording, table)
        try:
            draft = grid.read()
        except FileError as error:
            if not self._overwrite:
                raise refusal(grid.path, f"which cannot be read ({error.args[1]})") from error
            return grid, None
        if draft and draft.doubts and not self._overwrite:
            raise refusal(grid.path, draft.doubts[0])
        if draft and (elan := ResultsElanFile(self.folder, recording, self.folder)).is_edited:
            corrected = {name: tuple(tier) for name, tier in elan.corrected(draft).items()}
            draft = replace(draft, tiers={**draft.tiers, **corrected})
        return grid, draft

    def _write(
        self, grid: ResultsTextGrid, tiers: Tiers, draft: Draft | None, table: SegmentsTable
    ) -> Draft:
        table.adopt()
        earlier = table.path.with_stem(f"{table.path.stem} (earlier)")
        if grid.differs_from_inferred_table and not earlier.exists():
            shutil.copyfile(table.path, earlier)
            warn(
                f"{self.folder}: this folder has no record of what speechmani wrote. Where a "
                "TextGrid differs from segments.csv, the TextGrid is taken as corrected. The "
                f"table is kept as {earlier.name}."
            )
        return grid.write(tiers, draft)


def _intervals(generated: Generated) -> dict[str, list[Interval]]:
    tiers = {}
    for name, segments in generated.items():
        tiers[name] = in_order(with_source(s, name) for s in segments if s.end > s.start)
        for first, second in pairwise(tiers[name]):
            if first.end - second.start >= TOUCHING_S:
                raise SpeechmaniError(
                    f"tier {quoted(name)}: {place(first)} overlaps {place(second)}."
                )
    return tiers


def _is_input(path: Path) -> SpeechmaniError:
    return SpeechmaniError(
        f"{path}: the results would overwrite this, an input file. Leave out --labels: the "
        "corrections in the output folder are learned from without it."
    )
