"""The edited rows of segments.csv as edits of a recording's phones and words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from speechmani.base import Segment
from speechmani.corpus._annotation import Annotation, TierKey
from speechmani.corpus._intervals import around_middle
from speechmani.corpus.results._corrections import Tiers, as_checked
from speechmani.corpus.results._segments_table import SegmentsTable
from speechmani.corpus.results._table_rows import TableRow


def table_edits(table: SegmentsTable, stem: str, annotation: Annotation) -> tuple[Tiers, Tiers]:
    """What the table had shown, and what the user changed in it."""
    shown, changed = defaultdict[TierKey, list[Segment]](list), dict[TierKey, list[Segment]]()
    tiers, named = annotation.tiers(), annotation.speakers
    written, seen, edits, words = (
        rows.get(stem, [])
        for rows in (table.written, table.seen, table.phone_edits, table.word_edits)
    )
    for name in {row.speaker for row in (*edits, *words)}:
        speaker = name if name in named else ""
        shown[key := TierKey(speaker, "phones")] = [r.phone for r in seen if r.speaker == name]
        changed[key] = [row.phone for row in edits if row.speaker == name]
        current = tiers.get(key := TierKey(speaker, "words"), [])
        typed = {row.phone: row.word or "" for row in words if row.speaker == name}
        shown[key] = [word for word, _ in _words([r for r in seen if r.speaker == name], current)]
        own = [row for row in written if row.speaker == name]
        changed[key] = list(_retyped(own, current, typed))
    return shown, changed


def _words(
    rows: Sequence[TableRow], current: Sequence[Segment]
) -> Iterator[tuple[Segment, list[TableRow]]]:
    """The table gives no word's times, so they are those of the word that is there now."""
    for (label, word), group in groupby(rows, lambda r: (r.word, around_middle(current, r.phone))):
        own = list(group)
        span = Segment(own[0].phone.start, own[-1].phone.end, "")
        yield replace(word or span, label=label or ""), own


def _retyped(
    rows: Sequence[TableRow], current: Sequence[Segment], typed: dict[Segment, str]
) -> Iterator[Segment]:
    """One new text renames the whole word, whichever of its rows it was typed on.

    Rows that were given a neighbour's text go to that word, and several texts split the word.
    """
    words = list(_words(rows, current))
    pieces: list[tuple[Segment, bool, int]] = []
    for at, (word, own) in enumerate(words):
        new = {typed[row.phone] for row in own if row.phone in typed}
        neighbours = {w.label for w, _ in words[max(at - 1, 0) : at + 2]}
        is_partial = any(row.phone not in typed for row in own)
        if not new or (len(new) == 1 and word.label and not (is_partial and new & neighbours)):
            pieces.append((replace(word, label=min(new, default=word.label)), bool(new), at))
            continue
        for label, group in groupby(own, lambda row: typed.get(row.phone, row.word or "")):
            phones = [row.phone for row in group]
            pieces.append((Segment(phones[0].start, phones[-1].end, label), bool(label), -1))
    joined: list[tuple[Segment, bool, int]] = []
    for piece, is_new, at in pieces:
        if joined and joined[-1][0].label == piece.label and (joined[-1][2] < 0) != (at < 0):
            last = joined.pop()[0]
            piece, is_new = replace(last, end=piece.end), bool(piece.label)
        joined.append((piece, is_new, at))
    return (as_checked(piece) for piece, is_new, _ in joined if is_new)
