"""Which label files and table rows belong to each recording."""

import math
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from speechmani.base import Segment
from speechmani.corpus._problems import FileError, NotLabelsError, Problems, quoted, some
from speechmani.corpus._records import Tier
from speechmani.corpus.formats._annotation import (
    GENERIC_SUFFIXES,
    LABEL_SUFFIXES,
    LIST_SUFFIXES,
    read_annotation,
    read_entries,
)
from speechmani.corpus.formats._eaf import media_links, parse_eaf
from speechmani.corpus.formats._kaldi import Kaldi
from speechmani.corpus.reading._file_names import Names, is_kind_folder, list_files
from speechmani.corpus.reading._label_files import LabelFile
from speechmani.corpus.reading._table_levels import as_label_files
from speechmani.corpus.tables._label_table import LabelTable, read_label_table
from speechmani.corpus.tables._worksheet import is_worksheet, read_worksheet

LabelFiles = dict[str, list[LabelFile]]
"""Each recording's label files, within one folder."""

Layer = LabelFiles | LabelTable
"""The corpus's own labels, or one ``--labels``. It goes by the recordings' names."""


class Pairer:
    """Gives label files and table rows to recordings, and keeps the files used in `inputs`."""

    def __init__(
        self, root: Path, audio: dict[str, Path], kaldi: Kaldi, problems: Problems, predicted: bool
    ) -> None:
        self.inputs: set[Path] = set()
        self._audio, self._kaldi = audio, kaldi
        self._problems, self._predicted = problems, predicted
        self._names = Names(audio, root.name)
        by_path = {path.resolve(): name for name, path in audio.items()} if kaldi.audio else {}
        self._by_kaldi_id = {
            key: by_path[path.resolve()]
            for key, path in kaldi.audio.items()
            if path.resolve() in by_path
        }

    def read_labels(self, path: Path) -> list[Layer]:
        """What one ``--labels`` gives."""
        if not path.exists():
            raise FileError(path, "no such file or folder. Check --labels.")
        if path.is_dir():
            return self._read_folder(path)
        if table := self._read_table(path):
            self._note_if_blank(path, [table])
            return [as_label_files(table) or table]
        if not (layer := self._pair_file(path)):
            raise FileError(path, "it belongs to no recording. Give it the name of its audio.")
        return [layer]

    def pair_folder(self, folder: Path, files: Iterable[Path]) -> LabelFiles:
        paired: LabelFiles = defaultdict(list)
        for path in (file for file in files if file.suffix.lower() in LABEL_SUFFIXES):
            with self._problems.catching():
                for name, file in self._label_files(path, path.relative_to(folder).as_posix()):
                    paired[name].append(file)
                    self.inputs.add(path)
        for name, own_files in paired.items():
            own_files.sort(key=partial(_remoteness, self._audio[name]))
        return dict(paired)

    def read_unnamed_table(self, path: Path, *, is_quiet: bool) -> LabelFiles:
        """A table at the top of the corpus is read if it has transcripts or turns."""
        try:
            table = read_label_table(path, Problems())
        except NotLabelsError:
            return {}
        except FileError as error:
            if not is_quiet:
                self._problems.note(path)(f"this table is not read: {error.args[1]}")
            return {}
        if as_label_files(table):
            return as_label_files(self._read_table(path) or table)
        if table.label_column and not is_quiet:
            self._problems.note(path)("this table of labels is not read. To use it, add --labels.")
        return {}

    def kaldi_speakers(self) -> LabelTable:
        """What ``utt2spk`` and ``segments`` say, as a table of each utterance and its speaker."""
        table, unknown = LabelTable(Path("utt2spk"), label_column=""), defaultdict(list)
        for utterance, (speaker, table.path) in self._kaldi.speakers.items():
            found, start, end = self._find_utterance(utterance)
            if len(found) == 1:
                table.segments[found[0]].append(Segment(start, end, speaker, speaker=speaker))
            else:
                unknown[table.path].append(quoted(utterance))
        for path, utterances in unknown.items():
            self._problems.note(path)(
                f"no single recording is named {some(utterances)}. Use the audio's name without "
                "its extension, or add wav.scp."
            )
        return table

    def _read_folder(self, folder: Path) -> list[Layer]:
        """Its label files, and then its worksheet in each form that is there."""
        files = list_files(folder, self._problems)
        sheets = [folder / f"worksheet.{suffix}" for suffix in ("csv", "xlsx", "TextGrid")]
        paired = self.pair_folder(folder, (file for file in files if file not in sheets))
        tables = [table for table in map(self._read_table, filter(Path.exists, sheets)) if table]
        if tables:
            self._note_if_blank(folder, tables)
        elif not paired:
            raise FileError(
                folder,
                "no label file here belongs to a recording. Give each the name and subfolder of "
                "its audio; if the labels are in a table, give --labels the table itself.",
            )
        return [paired, *tables]

    def _note_if_blank(self, path: Path, tables: list[LabelTable]) -> None:
        if all(table.is_worksheet and not table.segments for table in tables):
            self._problems.note(path)(
                "no entry of this worksheet is filled in. Did you save it, and is this the file?"
            )

    def _read_table(self, path: Path) -> LabelTable | None:
        """The table or worksheet, or None if the file is one recording's annotation."""
        suffix, problems = path.suffix.lower(), self._problems
        self.inputs.add(path)
        if suffix == ".textgrid":
            tiers = read_annotation(path, note=problems.note(path))
            if not is_worksheet(path, tiers):
                return None
            return self._by_recording(read_worksheet(path, tiers, problems))
        if suffix in LABEL_SUFFIXES and suffix not in GENERIC_SUFFIXES:
            return None
        try:
            return self._by_recording(read_label_table(path, problems, predicted=self._predicted))
        except NotLabelsError:
            if suffix in GENERIC_SUFFIXES and self._names.find(path.name):
                return None
            raise

    def _by_recording(self, table: LabelTable) -> LabelTable:
        """The same table, under the recordings' own names."""
        result = LabelTable(table.path, table.is_worksheet, table.label_column)
        faults = []
        for cell in (cells := dict.fromkeys([*table.segments, *table.offered])):
            if len(found := self._names.find(cell)) != 1:
                line = f"line {table.first_lines[cell]}: " if cell in table.first_lines else ""
                faults.append(f"{line}{_not_one(cell, found)}")
                continue
            for part in ("segments", "offered"):
                if cell in getattr(table, part):
                    getattr(result, part)[found[0]] += getattr(table, part)[cell]
        if faults and len(faults) == len(cells):
            raise FileError(table.path, f"no row names a recording of this corpus. {faults[0]}")
        for fault in faults:
            self._problems.add(table.path, fault)
        return result

    def _pair_file(self, path: Path) -> LabelFiles:
        """A lone label file belongs to the recording that the longest tail of its path names."""
        tails = ("/".join(path.parts[start:]) for start in range(1, len(path.parts)))
        tail = next(filter(self._names.find, tails), path.name)
        return {name: [file] for name, file in self._label_files(path, tail)}

    def _label_files(self, path: Path, relative: str) -> list[tuple[str, LabelFile]]:
        suffix = path.suffix.lower()
        found = self._names.find(relative)
        if suffix in LIST_SUFFIXES:
            return self._entries(path, found)
        if not found and suffix == ".eaf":
            found = self._linked(path)
        if len(found) == 1:
            return [(found[0], LabelFile(path))]
        if not _is_meant_as_labels(path):
            return []
        if found:
            raise FileError(path, _not_one(relative, found))
        self._problems.note(path)(
            "not read, because no audio has the same name and subfolder. Rename or move it, or "
            "give its folder with --labels."
        )
        return []

    def _linked(self, path: Path) -> list[str]:
        """The recording that an ELAN file links to: its audio rather than its video."""
        links = sorted(media_links(parse_eaf(path), path), key=lambda link: not link.is_audio)
        for link in links:
            found = self._names.find(link.name)
            for place in (link.path, path.with_name(link.name or path.name)):
                if there := [n for n in found if _is_at(self._audio[n], place)]:
                    return there
            if len(found) == 1:
                self._problems.note(path)(
                    f"it links to {link.path}, which is missing, so its labels go to the namesake "
                    f"{found[0]}. If that is another recording, mend the link in ELAN."
                )
            if found:
                return found
        return []

    def _entries(self, path: Path, namesakes: list[str]) -> list[tuple[str, LabelFile]]:
        """Share out a list of many recordings. A Kaldi utterance's times count from its start."""
        entries = read_entries(path, self._problems.note(path))
        is_single = len({key for key, _ in entries}) == 1 and len(namesakes) == 1
        tiers: dict[str, dict[tuple[str, str], list[Segment]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for key, tier in entries:
            found, offset, _ = self._find_utterance(key)
            speaker = tier.participant or self._kaldi.speakers.get(key, [""])[0]
            found = namesakes if is_single else found
            if len(found) != 1:
                self._problems.add(path, _not_one(key, found))
                continue
            tiers[found[0]][tier.name, speaker] += [
                replace(s, start=round(s.start + offset, 9), end=round(s.end + offset, 9))
                for s in tier.segments
            ]
        return [
            (
                name,
                LabelFile(
                    path, tuple(Tier(n, tuple(s), participant=who) for (n, who), s in own.items())
                ),
            )
            for name, own in tiers.items()
        ]

    def _find_utterance(self, key: str) -> tuple[list[str], float, float]:
        key, start, end = self._kaldi.utterances.get(key, (key, 0.0, math.inf))
        name = self._by_kaldi_id.get(key)
        return [name] if name else self._names.find(key), start, end


def _is_at(audio: Path, place: Path) -> bool:
    """The audio may have been converted to another format since it was linked."""
    return audio.resolve().with_suffix("") == place.resolve().with_suffix("")


def _is_meant_as_labels(path: Path) -> bool:
    if path.suffix.lower() == ".txt":
        with suppress(FileError):
            return bool(read_annotation(path))
    return path.suffix.lower() not in {*GENERIC_SUFFIXES, ".wrd"}


def _remoteness(audio: Path, file: LabelFile) -> tuple[bool, int]:
    """Of two files in one format, the one beside the audio wins, and lab/ wins over backup/."""
    others = sum(not is_kind_folder(part) for part in file.path.parts)
    return file.path.parent != audio.parent, others


def _not_one(name: str, found: list[str]) -> str:
    if found:
        return f"{quoted(name)} could mean any of {some(found)}. Give its subfolder too."
    return f"no recording is named {quoted(name)}. Give the audio's path within the corpus."
