"""A results folder: the one store of a user's corrections, and the one writer of results."""

import shutil
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from speechmani.base import SpeechmaniError, Spool, counted, track, warn
from speechmani.corpus._annotation import Annotation, Level
from speechmani.corpus._nesting import nested
from speechmani.corpus._problems import quoted, some
from speechmani.corpus._records import Corpus, Recording, Tier
from speechmani.corpus.results._combining import combined, reusable, untranscribed, with_results
from speechmani.corpus.results._files import ChangedError, require_writable
from speechmani.corpus.results._guard import refusal
from speechmani.corpus.results._own_tiers import CONFLICT_SUFFIX
from speechmani.corpus.results._places import Places, results_stem
from speechmani.corpus.results._record import read_record
from speechmani.corpus.results._recording_results import FOREIGN, RecordingResults
from speechmani.corpus.results._segments_table import TABLE_NAME, SegmentsTable, is_results_table
from speechmani.corpus.results._sound import Fingerprint
from speechmani.corpus.results._table_rows import rows_of
from speechmani.corpus.results._transcripts_table import TRANSCRIPTS_NAME
from speechmani.corpus.results._turns_table import TURNS_NAME


@dataclass(frozen=True)
class Draft:
    """A recording's results. `other_tiers` came from the corpus or the user."""

    annotation: Annotation
    other_tiers: tuple[Tier, ...]


def has_results(folder: Path) -> bool:
    return is_results_table(folder / TABLE_NAME)


class Results:
    """The annotation of each of the `recordings` in `folder`, which need not exist yet.

    The TextGrids, ELAN files and tables are views of it, in which the user makes corrections.
    Those and the user's own tiers survive every write. A write that would lose anything else is
    refused, unless `overwrite`. With `elan`, each recording gets an ELAN file.

    >>> import numpy as np
    >>> from speechmani import Segment
    >>> take = Recording.from_samples(np.zeros(16000), 16000, name="take.wav")
    >>> results, guess = Results(Path("out"), [take]), take.with_segments([Segment(0, 1, "a", 0.6)])
    >>> _ = results.write([guess], ["phones"])
    >>> grid = Path("out/take.TextGrid")
    >>> _ = grid.write_text(grid.read_text("utf-8").replace('"a"', '"o"'), "utf-8")
    >>> [(s.label, s.source) for s in results.write([guess], ["phones"])["take.wav"].phones]
    [('o', 'checked')]
    """

    def __init__(
        self,
        folder: Path,
        recordings: Iterable[Recording],
        *,
        overwrite: bool = False,
        elan: bool = False,
    ) -> None:
        self.folder, self._overwrite = Path(folder), overwrite
        self._recordings = {recording.name: recording for recording in recordings}
        self._elan_at = self.folder if elan else None
        self._lock = threading.RLock()
        self._cached: tuple[object, SegmentsTable] | None = None

    def read(self, recording: Recording) -> Draft | None:
        """The recording's results as they are now, or None if it has none."""
        with self._lock:
            state = self._state(recording, table := self._table())
            if fault := table.fault or state.fault:
                raise fault
            return _draft(state) if state.exists else None

    def corrected(self, corpus: Corpus) -> Corpus:
        """The corpus with what is `reusable` of its results.

        Whatever would make `write` refuse is raised here, before the slow work.
        """
        with self._lock:
            table, recordings, listed = self._writable_table(), [], set[str]()
            inputs = (path for path in corpus.inputs if path.name == TABLE_NAME)
            if table.digest and any(map(table.path.samefile, inputs)):
                raise SpeechmaniError(
                    f"{table.path}: the results would overwrite this, an input file. Leave out "
                    "--labels: the corrections in the output folder are learned from without it."
                )
            for recording in track(
                corpus.recordings, "Reading corrections", len(corpus.recordings)
            ):
                state = self._writable_state(recording, table)
                recordings.append(with_results(recording, reusable(state.annotation)))
                listed.add(state.listed_as)
            self._require_listed(table, listed)
            self._warn_of_orphans()
        return replace(corpus, recordings=tuple(recordings))

    def write(
        self,
        annotated: Iterable[Recording],
        levels: Collection[Level] = (),
        *,
        only_transcribed: bool = False,
        phone_tier: str | None = None,
        stage: Path | None = None,
    ) -> Mapping[str, Annotation]:
        """Store these recordings' annotations, bring every file up to date, and give all stored.

        Earlier guesses at these `levels` are dropped; with `only_transcribed`, predictions stay
        wherever there is no transcript. Checked items win over all else.
        `phone_tier` names the tier of phones from now on. A folder that does not exist yet is built
        in `stage`, so that it appears all at once.
        """
        if stage is not None and not self.folder.exists():
            staged = Results(stage, self._recordings.values())
            staged._elan_at = self._elan_at
            return staged.write(annotated, levels, phone_tier=phone_tier)
        new = Spool(Annotation, ((each.name, each.annotation) for each in annotated))
        with self._lock:
            table, stored, listed = self._writable_table(), Spool(Annotation), set[str]()
            recordings = list(self._recordings.values())
            Fingerprint.take_all(self._places.sounds[results_stem(name)] for name in new)
            self._take_displaced(table)
            for recording in track(recordings, "Writing TextGrids", len(recordings)):
                state = self._state_to_write(recording, table)  # The user may have worked since.
                listed.add(state.listed_as)
                if (guessed := new.get(recording.name)) is not None:
                    kept = state.annotation.without(*levels).where(lambda s: not s.is_trusted)
                    if only_transcribed:
                        rest = untranscribed(state.annotation, guessed)
                        kept = Annotation.joined([kept, rest])
                    stored[recording.name] = merged = combined(kept, guessed, state.annotation)
                    self._write(state, merged, table, phone_tier)
                elif state.exists:
                    stored[recording.name] = state.annotation
                    if state.is_stale:
                        self._write(state, state.annotation, table, None)
                _warn_of_own_tiers(state)
            self._require_listed(table, listed)
            self._write_tables(table, stored)
            if table.is_garbled:
                warn(
                    f"{table.path}: a spreadsheet had garbled some letters, which are now put "
                    "right. Check any such letter that you typed, and save as CSV UTF-8 next time."
                )
        return stored

    def save(self, recording: Recording, annotation: Annotation, *, opened: Annotation) -> Draft:
        """Store exactly this annotation. segments.csv is left until the next `write`.

        It was made from the one `opened`. If that has changed since, this raises `ChangedError`.
        """
        with self._lock:
            self._take_displaced(table := self._table())
            state = self._state_to_write(recording, table)
            if state.annotation != opened:
                raise ChangedError(f"{state.path}: another program has changed this. Reload it.")
            self._write(state, nested(annotation), table, None)
            return _draft(self._state(recording, table))

    def write_table(self, stored: Mapping[str, Annotation]) -> None:
        """Bring segments.csv up to date with what `read` and `save` gave, reading no other file."""
        with self._lock:
            if (table := self._writable_table()).edited_stems:
                self.write([])  # The table's own corrections must be stored first.
            else:
                self._write_tables(table, stored)

    def _write_tables(self, table: SegmentsTable, stored: Mapping[str, Annotation]) -> None:
        def results() -> Iterator[tuple[Recording, Annotation]]:
            return ((self._recordings[name], each) for name, each in stored.items())

        worded = (row for each in results() if each[1].words for row in rows_of(*each))
        table.write(results(), has_words=any(row.word for row in worded))
        table.transcripts.write(results(), overwrite=self._overwrite)
        if table.turns.foreign and not self._overwrite:
            if any(turn.source != "given" for each in stored.values() for turn in each.turns):
                raise refusal(table.turns.foreign[0], FOREIGN)
        else:
            table.turns.write(results())

    @cached_property
    def _places(self) -> Places:
        listed = self._table().written if self._table().is_inferred else ()
        return Places(self.folder, self._recordings.values(), listed)

    def _state(self, recording: Recording, table: SegmentsTable) -> RecordingResults:
        return RecordingResults(self.folder, self._recordings[recording.name], self._places, table)

    def _state_to_write(self, recording: Recording, table: SegmentsTable) -> RecordingResults:
        self._places.make_room(results_stem(recording.name))
        return self._writable_state(recording, table)

    def _take_displaced(self, table: SegmentsTable) -> None:
        """Work that was saved under another recording's name is taken before that is written."""
        stems = self._places.displaced
        for recording in (
            r for r in self._recordings.values() if stems and results_stem(r.name) in stems
        ):
            if (state := self._state_to_write(recording, table)).exists and state.is_stale:
                state.store(state.annotation, None, None)

    def _writable_state(self, recording: Recording, table: SegmentsTable) -> RecordingResults:
        state = self._state(recording, table)
        if self._elan_at and state.has_foreign_elan_file:
            state.doubts.append((state.path.with_suffix(".eaf"), FOREIGN))
        if state.doubts and not self._overwrite:
            raise refusal(*state.doubts[0])
        return state

    def _write(
        self,
        state: RecordingResults,
        annotation: Annotation,
        table: SegmentsTable,
        phone_tier: str | None,
    ) -> None:
        table.keep_inferred()
        earlier = table.path.with_stem(f"{table.path.stem} (earlier)")
        if state.differs_from_table and not earlier.exists():
            shutil.copyfile(table.path, earlier)
            warn(
                f"{self.folder}: this folder has no record of what speechmani wrote. Where a "
                "TextGrid differs from segments.csv, the TextGrid is taken as corrected. The "
                f"table is kept as {earlier.name}."
            )
        for views, content in state.store(annotation, phone_tier, self._elan_at).items():
            views.replace(content)

    def _table(self) -> SegmentsTable:
        """Reading one recording must not cost a pass over a table that has not been touched."""
        paths = (self.folder / name for name in (TABLE_NAME, TURNS_NAME, TRANSCRIPTS_NAME))
        statuses = (path.stat() for path in paths if path.is_file())
        stamp = [(s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in statuses]
        if self._cached is None or self._cached[0] != stamp:
            self._cached = stamp, SegmentsTable(self.folder)
        return self._cached[1]

    def _writable_table(self) -> SegmentsTable:
        require_writable(self.folder / TABLE_NAME)
        require_writable(self.folder / TURNS_NAME)
        require_writable(self.folder / TRANSCRIPTS_NAME)
        self._cached = None
        table = self._table()
        if table.fault and not self._overwrite:
            cause = f"which cannot be read ({table.fault.args[1]})"
            raise refusal(table.path, cause if has_results(self.folder) else FOREIGN)
        if table.doubts and not self._overwrite:
            raise refusal(table.path, table.doubts[0])
        if table.transcripts.doubts and not self._overwrite:
            raise refusal(table.transcripts.path, table.transcripts.doubts[0])
        if table.turns.doubts and not self._overwrite:
            raise refusal(*table.turns.doubts[0])
        return table

    def _require_listed(self, table: SegmentsTable, listed: set[str]) -> None:
        if (strays := table.edited_stems - listed) and not self._overwrite:
            cause = (
                f"and lose your corrections of {quoted(min(strays))}, which is not in this corpus"
            )
            raise refusal(table.path, cause)

    def _warn_of_orphans(self) -> None:
        records = ((stem, read_record(self.folder, stem)) for stem in self._places.orphans)
        if stems := [stem for stem, record in records if record and record.has_corrections]:
            warn(
                f"{self.folder}: no recording in this corpus has the sound of {some(stems)}. "
                "Those corrections are kept, but not learned from."
            )


def _draft(state: RecordingResults) -> Draft:
    others = (tier for tier in state.layout(state.annotation).others if not tier.key)
    return Draft(state.annotation, tuple(others))


def _warn_of_own_tiers(state: RecordingResults) -> None:
    corpus_names = {tier.name for tier in state.recording.tiers if not state.is_input}
    for tier in state.own_tiers:
        if CONFLICT_SUFFIX in tier.name and (count := sum(bool(s.label) for s in tier.segments)):
            warn(
                f"{state.path}: {counted(count, 'correction')} met another of the same stretch. "
                f"The earlier is in use, and the later is on the tier {quoted(tier.name)}. Type "
                "the right label in its place, and delete that tier."
            )
        elif tier.name in corpus_names:
            warn(
                f"{state.path}: tier {quoted(tier.name)} differs from the corpus's. It is kept, "
                "but not learned from: correct the corpus's own file instead."
            )
