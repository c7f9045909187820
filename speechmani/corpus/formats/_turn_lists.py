"""Who speaks when, and perhaps what they say: NIST's RTTM and STM, and FAVE's transcripts."""

import math
import re
from collections import defaultdict
from itertools import islice, pairwise
from pathlib import Path

from speechmani.base import Segment
from speechmani.corpus._intervals import in_order
from speechmani.corpus._labels import normalise
from speechmani.corpus._problems import FileError, quoted, some
from speechmani.corpus._records import Tier
from speechmani.corpus._text import interval, read_lines, to_seconds, to_time
from speechmani.corpus.tables._cells import ways_to_read

_LONGEST_UTTERANCE_S = 300
_STM_CONDITIONS = re.compile(r"^<[^<>\s]*,[^<>\s]*>|^<(o|O|NA)?>")
_STM_UNSCORED = re.compile("inter_segment_gap|excluded_region|ignore_time_segment_in_scoring", re.I)


def read_nist_turns(path: Path) -> list[tuple[str, Tier]]:
    """Each speaker's tier of an RTTM or STM file, after the name of its recording."""
    is_rttm, found = path.suffix.lower() == ".rttm", defaultdict(list)
    for number, line in read_lines(path):
        fields = line.split()
        if fields[0].startswith((";;", "#")) or (is_rttm and fields[0].upper() != "SPEAKER"):
            continue
        if len(fields) < (8 if is_rttm else 5):
            layout = (
                "RTTM's ten fields" if is_rttm else "recording, channel, speaker, start and end"
            )
            raise FileError(path, f"line {number}: {quoted(line)} lacks some of {layout}. Mend it.")
        start, end = (to_time(field, path, number) for field in fields[3:5])
        if is_rttm:  # pyannote lets a name have spaces
            speaker = text = " ".join(fields[7 : max(8, len(fields) - 2)])
            recording, end = fields[1], round(start + end, 9)
        else:
            recording, speaker = fields[0], fields[2]
            text = _STM_CONDITIONS.sub("", " ".join(fields[5:])).strip()
        if not _STM_UNSCORED.search(line):
            found[recording, speaker].append(interval(start, end, text, path, f"line {number}"))
    if not found:
        raise FileError(path, "it holds no speaker's turn. Copy it again, or remove it.")
    level = "turns" if is_rttm else "utterances"
    return [
        (recording, Tier(f"{speaker} - {level}", tuple(segments), participant=speaker))
        for (recording, speaker), segments in found.items()
    ]


def read_fave(path: Path) -> tuple[Tier, ...]:
    """Lines of a speaker's code and name, a start, an end and the text, or else no tiers.

    ELAN exports this too, with the tier's name as the code and perhaps a duration before the text.
    """
    for grid in ways_to_read(path, "\t,;"):
        top = [_utterance(cells) for _, cells in islice(grid.lines(math.inf), 5)]
        if not any(top) or top[1:].count(None) > 1:
            continue
        found: dict[str, dict[str, list[Segment]]] = defaultdict(lambda: defaultdict(list))
        for number, cells in grid.lines(1):
            if said := _utterance(cells):
                found[normalise(cells[1]) or normalise(cells[0])][normalise(cells[0])].append(said)
            elif found or any(to_seconds(cell) is not None for cell in cells):
                layout = "a code, a name, a start, an end and text. Mend it."
                raise FileError(path, f"line {number}: {some(map(quoted, cells))} is not {layout}")
        return tuple(tier for name, by_code in found.items() for tier in _tiers(name, by_code))
    return ()


def _tiers(name: str, by_code: dict[str, list[Segment]]) -> list[Tier]:
    """One speaker's codes are ELAN's tiers if they overlap in time, and else slips of typing."""
    said = in_order(segment for segments in by_code.values() for segment in segments)
    if len(by_code) == 1 or all(a.end <= b.start for a, b in pairwise(said)):
        by_code = {f"{name} - text": said}
    return [Tier(code, tuple(segments), participant=name) for code, segments in by_code.items()]


def _utterance(cells: list[str]) -> Segment | None:
    code, name, start, end, *rest = [to_seconds(cell) for cell in [*cells, *[""] * 5][:6]]
    # A table of formants has such columns too, but wider, or with far larger numbers.
    if start is None or end is None or not 0 <= end - start < _LONGEST_UTTERANCE_S:
        return None
    if None not in (code, name) or any(map(str.strip, cells[6:])):
        return None
    text = " ".join(cells[4 + (rest[0] is not None and len(cells) > 5) :]).strip()
    return Segment(start, end, text) if to_seconds(text) is None or not text else None
