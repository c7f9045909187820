"""The phones in annotation files, with no audio needed: what `score` compares."""

import math
import os
from collections import defaultdict
from pathlib import Path

from speechmani.base import Segment, SpeechmaniError, warn
from speechmani.corpus._problems import FileError, NotLabelsError, Problems, some, stop_at_errors
from speechmani.corpus.formats._annotation import (
    GENERIC_SUFFIXES,
    LABEL_SUFFIXES,
    LIST_SUFFIXES,
    read_entries,
)
from speechmani.corpus.reading._cleaning import clean, stated_segments
from speechmani.corpus.reading._file_names import list_files, stem_of
from speechmani.corpus.reading._label_files import LabelFile, read_together
from speechmani.corpus.reading._table_levels import as_label_files
from speechmani.corpus.reading._tier_choice import TierChooser
from speechmani.corpus.results._segments_table import is_results_table
from speechmani.corpus.tables._label_table import read_label_table
from speechmani.corpus.tables._phone_map import mapped, read_phone_map


def read_phone_tiers(
    source: str | os.PathLike[str],
    *,
    tier: str | int | None = None,
    phone_map: str | os.PathLike[str] | None = None,
    prefer_predicted: bool = False,
    strict: bool = False,
) -> dict[str, tuple[Segment, ...]]:
    """Each recording's clean segments, by its relative path without the extension.

    Where a recording has several speakers, each has an entry, with their name in brackets.

    `source` is an annotation file, a table, an MLF, a CTM or a folder. Empty intervals come as
    pauses. In a folder, a bad file is left out with a warning, unless `strict`.
    """
    path = Path(source)
    if not path.exists():
        raise SpeechmaniError(f"{source}: no such file or folder. Check the path.")
    problems = Problems()  # two folders are compared, so files go by their full paths
    mapping = read_phone_map(phone_map, problems)
    chooser = TierChooser(problems, tier, prefer_predicted=prefer_predicted)
    found = {}
    for name, own in sorted(label_files_in(path, problems).items()):
        keyed = [(f.path, *each) for f in read_together(own, None, chooser) for each in f.keyed]
        phones = [(file, key, each) for file, key, each in keyed if key.level == "phones"]
        chooser.report_doubts(() if phones else (file.path for file in own))
        for file, key, each in phones:
            segments = clean(stated_segments(each), file, problems, keep_pauses=True)
            found[f"{name} ({key.speaker})" if len(phones) > 1 else name] = mapped(
                segments, mapping
            )
    chooser.report_unknown_tiers(path)
    stop_at_errors(gathered := problems.gathered(), strict=strict)
    if not found:
        causes = [f"{source}: no labels found. Give annotation files.", *gathered]
        raise SpeechmaniError(some(causes, 11, "\n"))
    for problem in gathered:
        warn(str(problem))
    return found


def label_files_in(path: Path, problems: Problems) -> dict[str, list[LabelFile]]:
    """Each recording's label files, in a folder or in one file."""
    return _in_folder(path, problems) if path.is_dir() else _in_file(path, problems)


def _in_folder(folder: Path, problems: Problems) -> dict[str, list[LabelFile]]:
    files = list_files(folder, problems)
    # Below the top, a table of results marks an output folder that was left inside the corpus.
    outputs = {file.parent for file in files if is_results_table(file)} - {folder}
    found = defaultdict[str, list[LabelFile]](list)
    for path in files:
        is_ours = path.stem == "worksheet" or is_results_table(path) or outputs & set(path.parents)
        if path.suffix.lower() in LABEL_SUFFIXES and not is_ours:
            with problems.catching():
                relative = path.relative_to(folder).as_posix()
                for name, own in _entries(path, relative, problems).items():
                    found[name] += own
    return found


def _in_file(path: Path, problems: Problems) -> dict[str, list[LabelFile]]:
    if path.suffix.lower() not in GENERIC_SUFFIXES:
        return _entries(path, "", problems)
    try:
        table = read_label_table(path, problems, predicted=True)
    except NotLabelsError:
        return _entries(path, "", problems)
    for name, rows in table.segments.items():
        if any(row.end == math.inf for row in rows):
            fault = "scoring needs times. Fill in start and end."
            raise FileError(path, f"line {table.first_lines[name]}: {fault}")
    return {stem_of(name): own for name, own in as_label_files(table, "phones").items()}


def _entries(path: Path, relative: str, problems: Problems) -> dict[str, list[LabelFile]]:
    """In a folder, a list of one recording goes by the `relative` path of its file."""
    if path.suffix.lower() not in LIST_SUFFIXES:
        return {stem_of(relative or path.name): [LabelFile(path)]}
    tiers = defaultdict(list)
    for name, tier in read_entries(path, problems.note(path)):
        tiers[name].append(tier)
    return {
        stem_of(relative if relative and len(tiers) == 1 else name): [LabelFile(path, tuple(own))]
        for name, own in tiers.items()
    }
