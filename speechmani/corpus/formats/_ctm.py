"""NIST's CTM: recording, channel, start, duration, label and perhaps a confidence, in seconds."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from speechmani.base import Segment
from speechmani.corpus._intervals import tier_of
from speechmani.corpus._problems import FileError, quoted
from speechmani.corpus._records import Tier
from speechmani.corpus._text import interval, read_lines, to_number, to_time


def read_ctm(path: Path) -> list[tuple[str, Tier]]:
    """Each recording's name and labels. One with several channels has a speaker on each."""
    found: dict[str, dict[str, list[Segment]]] = defaultdict(lambda: defaultdict(list))
    for number, line in read_lines(path):
        if line.lstrip().startswith(";;"):
            continue
        fields = line.split()
        if len(fields) < 5 or any(to_number(f) is None and f != "NA" for f in fields[5:6]):
            raise FileError(
                path,
                f"line {number}: {quoted(line)} is not a recording, a channel, a start, a duration "
                "and a label. Mend it; no field may hold a space.",
            )
        start, duration = (to_time(field, path, number) for field in fields[2:4])
        end = start if duration == 0 else round(start + duration, 9)
        found[fields[0]][fields[1]].append(interval(start, end, fields[4], path, f"line {number}"))
    if not found:
        raise FileError(path, "it holds no labels. Copy it again, or remove it.")
    tiers = []
    for name, channels in found.items():
        for channel, segments in channels.items():
            own = replace(tier_of(channel, segments), participant=f"{name}-{channel}")
            tiers.append((name, own if len(channels) > 1 else tier_of("labels", segments)))
    return tiers


def format_ctm(tier: Tier, path: Path) -> str:
    name = "_".join(path.stem.split()).lstrip(";") or "recording"
    lines = []
    for segment in (segment for segment in tier.segments if segment.label):
        if segment.label.split() != [segment.label]:
            raise FileError(
                path,
                f"CTM cannot hold the label {quoted(segment.label)} at {segment.start:g} s, which "
                "has a space in it. Change it, or write a TextGrid or CSV.",
            )
        start, duration = map(_seconds, (segment.start, segment.duration_s))
        lines.append(f"{name} 1 {start} {duration} {segment.label}\n")
    return "".join(lines)


def _seconds(time: float) -> str:
    return f"{time:.9f}".rstrip("0").removesuffix(".")
