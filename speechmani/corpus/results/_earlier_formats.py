"""Records for results that have none of today's: those of format 2, and those with none at all.

Format 1 kept no record, and a user may copy a folder without its hidden part. segments.csv is
then the only witness of what we wrote.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from operator import xor
from pathlib import Path
from typing import Any

from speechmani.base import PAUSE, Segment
from speechmani.corpus._annotation import Annotation, Level, TierKey
from speechmani.corpus._intervals import around_middle, filled, in_order, same_times
from speechmani.corpus._labels import normalise
from speechmani.corpus._nesting import nested, with_turns
from speechmani.corpus._overlaying import overlaid
from speechmani.corpus._problems import place, quoted
from speechmani.corpus._records import CHECKED_TIER, PREDICTED_TIER, Recording, Tier
from speechmani.corpus.formats._annotation import read_annotation
from speechmani.corpus.results._corrections import as_checked
from speechmani.corpus.results._edits import is_marks
from speechmani.corpus.results._files import RECORD_FOLDER
from speechmani.corpus.results._history import History, Log
from speechmani.corpus.results._record import Record, read_heading
from speechmani.corpus.results._segments_table import SegmentsTable
from speechmani.corpus.results._spreadsheet import Damage
from speechmani.corpus.results._table_rows import TableRow

FORMAT_2_SUFFIX = ".TextGrid.json"
FORMAT_2_SUFFIXES = (FORMAT_2_SUFFIX, ".TextGrid.next", ".TextGrid.new", ".eaf.json", ".eaf")
_LEVELS: dict[str, Level] = {PREDICTED_TIER: "phones", "phones": "phones", "words": "words"}


@dataclass
class Migrated:
    """`draft_edits` are the corrections of a draft that stood beside an alignment.

    `doubts` say why the user's work cannot be told from ours.
    """

    record: Record
    draft_edits: list[Segment] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    differs_from_table: bool = False


def from_format_2(folder: Path, stem: str, recording: Recording, log: Log) -> Migrated | None:
    path, waiting, uncommitted, elan_record, elan_copy = (
        folder / RECORD_FOLDER / f"{stem}{suffix}" for suffix in FORMAT_2_SUFFIXES
    )
    path = waiting if waiting.exists() and not uncommitted.exists() else path
    if (heading := read_heading(path)) is None:
        return None
    old = json.loads(path.read_bytes())
    changes = (frozenset(map(tuple, change)) for change in old["changes"])
    versions = list(accumulate(changes, xor, initial={tuple(row[:5]) for row in old["latest"]}))
    history = History()
    for entries in reversed(versions):
        history = history.followed_by(_tiers(entries), None, log)
    ours = [tier for tier in _tiers(old["latest"]) if tier.key]
    draft = _annotation(tier for tier in ours if tier.name == PREDICTED_TIER)
    alignment = with_turns(_annotation(tier for tier in ours if tier.name != PREDICTED_TIER))
    edits = [s for s in draft.phones if s.source == "checked"] if alignment.phones else []
    if timed := alignment.phones:
        span = [Segment(timed[0].start, max(s.end for s in timed), "")]
        around = draft.where(lambda s: s.source != "checked" and not around_middle(span, s))
        draft = nested(overlaid(around, alignment))
    taken = defaultdict(list)
    for number, start, end, label in old["table_edits"]:
        taken[f"table {number}"].append(as_checked(Segment(start, end, label)))
    record = Record(
        heading.sound,
        draft,
        history,
        _elan_history(elan_record, elan_copy, recording, log),
        {copy: Annotation(phones=tuple(in_order(edits))) for copy, edits in taken.items()},
        frozenset(row[3] for entries in versions for row in entries if row[4] == "copy"),
        "phones" if alignment else PREDICTED_TIER,
    )
    return Migrated(record, edits)


def _key(name: str) -> TierKey | None:
    speaker, _, kind = name.rpartition(" - ")
    return TierKey(speaker, _LEVELS[kind]) if kind in _LEVELS else None


def _tiers(rows: Iterable[Sequence[Any]]) -> list[Tier]:
    """A row has a tier's name, two times, a label, a source, and perhaps a guess's two figures."""
    found = defaultdict[str, list[Segment]](list)
    for name, start, end, label, source, *guess in (row for row in rows if row[4] != "copy"):
        confidence, runner_up = guess or (None, None)
        segment = Segment(start, end, label, confidence, runner_up, source or "given")
        found[name] += [segment] * (end > start)
    return [Tier(name, tuple(in_order(found[name])), key=_key(name)) for name in sorted(found)]


def _annotation(tiers: Iterable[Tier]) -> Annotation:
    whole = Annotation.from_tiers({tier.key: tier.segments for tier in tiers if tier.key})
    return whole.mapped(lambda s: replace(s, label=normalise(s.label)))


def _elan_history(record: Path, copy: Path, recording: Recording, log: Log) -> History:
    if not (record.is_file() and copy.is_file()):
        return History()
    old = json.loads(record.read_bytes())
    ours = {there: name for name, there in old["tiers"].items()}
    tiers = [
        replace(tier, key=_key(ours[tier.name]))
        for tier in read_annotation(copy, recording=recording)
        if tier.name in ours
    ]
    history = History().followed_by(tiers, None, log)
    return replace(history, digest=old["digest"], is_edited=old["is_own"])


def inferred(
    found: Sequence[Tier], table: SegmentsTable, stem: str, recording: Recording, log: Log
) -> Migrated | None:
    """What we must have written, for the TextGrid to be `found` so. None if it is not ours."""
    rows = table.written.get(stem, [])
    kinds = (PREDICTED_TIER, "phones") if any(r.phone.source == "aligned" for r in rows) else ()
    named = {tier.name: tier for tier in found if not tier.points}
    starts = {round(row.phone.start, 3) for row in rows}
    phone_tiers = {
        key: tier
        for tier in sorted(
            named.values(), key=lambda t: len(starts & {round(s.start, 3) for s in t.segments})
        )
        if tier.name.rpartition(" - ")[2] in (kinds or [PREDICTED_TIER])
        if (key := _key(tier.name))
    }
    if not phone_tiers:
        return None
    result, tiers = Migrated(Record(())), []
    marks = [s for tier in filter(is_marks, found) for s in tier.segments if s.label.strip()]
    edited = {row.phone.start for row in table.phone_edits.get(stem, ())}
    for key, tier in phone_tiers.items():
        own = [row for row in rows if row.speaker == (key.speaker or row.speaker)]
        if not own and any(segment.label for segment in tier.segments):
            result.doubts.append("which segments.csv does not list, so it may hold corrections")
            written = [replace(s, source="predicted") for s in tier.segments]
        else:
            written = list(_witnessed(own, tier, marks, edited, table, result))
        if not recording.tokens_only:
            whole = filled(Tier("", tuple(written)), tier.span or (0, 0)).segments
            written = [s if s.label != PAUSE else replace(s, source="predicted") for s in whole]
        tiers.append(replace(tier, segments=tuple(written), key=key))
        if kinds and (words := named.get(f"{key.speaker} - words".removeprefix(" - "))):
            aligned = (replace(s, source="aligned") for s in words.segments if s.label)
            tiers.append(replace(words, segments=tuple(aligned), key=_key(words.name)))
    result.record = Record(
        ((tier.span or (0, recording.duration_s))[1],),
        with_turns(_annotation(tiers)),
        History().followed_by(tiers, None, log),
        phone_tier=tier.name.rpartition(" - ")[2],
    )
    return result


def _witnessed(
    rows: list[TableRow],
    tier: Tier,
    marks: Sequence[Segment],
    edited: set[float],
    table: SegmentsTable,
    result: Migrated,
) -> Iterator[Segment]:
    """The rows with the TextGrid's times and text, which no spreadsheet has touched."""
    pairs = [(row, around_middle(tier.segments, row.phone)) for row in rows]
    cells = ((normalise(there.label), row.phone.label) for row, there in pairs if there)
    damage = Damage(cells, is_unicode=table.is_unicode)
    for row, there in pairs:
        s = replace(row.phone, confidence=row.confidence, runner_up=row.runner_up or None)
        if there is None or not same_times(there, s, 0.00051):
            result.differs_from_table |= table.is_inferred
            yield s
            continue
        s = replace(s, start=there.start, end=there.end)
        if damage.is_same(s.label, normalise(there.label)):
            s = replace(s, label=there.label)
        elif table.is_inferred:
            result.differs_from_table = True
            if row.phone.start in edited and not (row.previous or row.next):
                s = replace(s, label=there.label)
            elif not (row.previous or row.next or around_middle(marks, s)):
                result.doubts.append(
                    f"or else segments.csv: it has {place(there)} and the table has "
                    f"{quoted(s.label)}, and we cannot tell which is your correction. Mark it "
                    f"on the tier `{CHECKED_TIER}`, or set the row's source to checked"
                )
        yield s
