"""Tables whose rows are turns or utterances, and so must not be learned as phones."""

import math
from collections import defaultdict

from speechmani.base import UNKNOWN, Segment
from speechmani.corpus._annotation import Level, TierKey
from speechmani.corpus._records import Tier
from speechmani.corpus.reading._label_files import LabelFile
from speechmani.corpus.reading._tier_levels import are_sentences, are_speakers
from speechmani.corpus.tables._label_table import LabelTable


def as_label_files(table: LabelTable, level: Level | None = None) -> dict[str, list[LabelFile]]:
    """Each recording's rows as a tier for each speaker. With no `level`, phones give none."""
    if level is None and (level := _level(table)) == "phones":
        return {}
    files = {}
    for name, rows in table.segments.items():
        spoken = defaultdict(list)
        for s in rows:
            speaker = s.speaker or (s.label if level == "turns" else "")
            if speaker != UNKNOWN:
                spoken[speaker].append(Segment(s.start, s.end, s.label))
        tiers = (
            Tier(f"{who} - {level}" if who else level, tuple(own), key=TierKey(who, level))
            for who, own in spoken.items()
        )
        files[name] = [LabelFile(table.path, tuple(tiers))]
    return files


def _level(table: LabelTable) -> Level:
    rows = [s for own in table.segments.values() for s in own if s.end < math.inf]
    if table.label_column == "text" or are_sentences(rows):
        return "utterances"
    if not rows or table.is_worksheet:
        return "phones"
    is_shared = any(len({s.speaker for s in own}) > 1 for own in table.segments.values())
    # With a column of labels, long rows of one speaker may well be sustained vowels.
    longest_s = (1 if is_shared else math.inf) if table.label_column else (0.3 if is_shared else 1)
    long = sum(bool(s.speaker) and s.duration_s > longest_s for s in rows)
    named = sum(s.label != UNKNOWN and are_speakers([s], s.speaker) for s in rows)
    return "turns" if 2 * max(long, named) > len(rows) else "phones"
