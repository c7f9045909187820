"""The phones in annotation files, with no audio needed: what `score` compares."""

import math
import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from speechmani.base import Segment, SpeechmaniError, warn
from speechmani.corpus._problems import FileError, NotLabelsError, Problems, some, stop_at_errors
from speechmani.corpus._records import Tier
from speechmani.corpus.formats._annotation import LABEL_SUFFIXES, read_annotation, read_entries
from speechmani.corpus.reading._cleaning import clean, stated_segments
from speechmani.corpus.reading._file_names import list_files, stem_of
from speechmani.corpus.reading._tier_choice import Choice, Chooser, Fit, LabelFile
from speechmani.corpus.results._segments_table import is_results_table
from speechmani.corpus.tables._label_table import read_label_table
from speechmani.corpus.tables._phone_map import mapped, read_phone_map
from speechmani.corpus.tables._table import TABLE_SUFFIXES


def read_phone_tiers(
    source: str | os.PathLike[str],
    *,
    tier: str | int | None = None,
    phone_map: str | os.PathLike[str] | None = None,
    prefer_predicted: bool = False,
    strict: bool = False,
) -> dict[str, tuple[Segment, ...]]:
    """Each recording's clean segments, by its relative path without the extension.

    `source` is an annotation file, a table, an MLF, a CTM or a folder. Empty intervals come as
    pauses. In a folder, a bad file is left out with a warning, unless `strict`.
    """
    path = Path(source)
    if not path.exists():
        raise SpeechmaniError(f"{source}: no such file or folder. Check the path.")
    problems = Problems()  # two folders are compared, so files go by their full paths
    mapping = read_phone_map(phone_map, problems)
    chooser = Chooser(tier, problems, prefer_predicted)
    choices = dict(_in_folder(path, chooser) if path.is_dir() else _in_file(path, chooser))
    chooser.report_unknown_tier(path)
    has_phones = any(choice.fit == Fit.PHONES for choice in choices.values())
    found = {
        name: mapped(
            clean(stated_segments(choice.tier), choice.path, problems, keep_pauses=True), mapping
        )
        for name, choice in sorted(choices.items())
        if choice.tier and not (has_phones and choice.fit == Fit.WORDS)
    }
    stop_at_errors(gathered := problems.gathered(), strict=strict)
    if not found:
        causes = [f"{source}: no labels found. Give annotation files.", *gathered]
        raise SpeechmaniError(some(causes, 11, "\n"))
    for problem in gathered:
        warn(str(problem))
    return found


def _in_folder(folder: Path, chooser: Chooser) -> Iterator[tuple[str, Choice]]:
    files = list_files(folder, chooser.problems)
    # Below the top, a table of results marks an output folder that was left inside the corpus.
    outputs = {file.parent for file in files if is_results_table(file)} - {folder}
    sources = defaultdict(list)
    for path in files:
        suffix = path.suffix.lower()
        is_ours = path.stem == "worksheet" or is_results_table(path) or outputs & set(path.parents)
        if suffix not in LABEL_SUFFIXES or is_ours:
            continue
        name = stem_of(path.relative_to(folder).as_posix())
        with chooser.problems.catching():
            has_many = suffix in (".mlf", ".ctm")
            entries = _entries(path, chooser) if has_many else {name: LabelFile(path)}
            for key, source in entries.items():
                sources[name if len(entries) == 1 else key].append(source)
    for name, found in sources.items():
        if choice := chooser.choose(found, None):
            yield name, choice


def _in_file(path: Path, chooser: Chooser) -> Iterator[tuple[str, Choice]]:
    suffix = path.suffix.lower()
    if suffix in (".mlf", ".ctm"):
        for name, source in _entries(path, chooser).items():
            yield name, chooser.choose_tier(path, source.tiers or ())
    elif suffix in {*TABLE_SUFFIXES, ".txt"} and (rows := _rows_by_file(path, chooser)):
        for name, segments in rows.items():
            yield name, Choice(path, (), Tier("label", tuple(segments)), Fit.PHONES)
    else:
        tiers = read_annotation(path, note=chooser.problems.note(path))
        yield stem_of(path.name), chooser.choose_tier(path, tiers)


def _entries(path: Path, chooser: Chooser) -> dict[str, LabelFile]:
    tiers = defaultdict(list)
    for name, tier in read_entries(path, chooser.problems.note(path)):
        tiers[stem_of(name)].append(tier)
    return {name: LabelFile(path, tuple(found)) for name, found in tiers.items()}


def _rows_by_file(path: Path, chooser: Chooser) -> dict[str, list[Segment]]:
    try:
        table = read_label_table(path, chooser.problems, predicted=True)
    except NotLabelsError:
        return {}
    rows: dict[str, list[Segment]] = defaultdict(list)
    for name, segments in table.segments.items():
        if any(segment.end == math.inf for segment in segments):
            raise FileError(
                path, f"line {table.first_lines[name]}: scoring needs times. Fill in start and end."
            )
        rows[stem_of(name)] += segments
    return rows
