"""Audacity's label track: start, end and label on each line, parted by tabs, in seconds."""

import re
from pathlib import Path

from speechmani.corpus._intervals import tier_of
from speechmani.corpus._problems import FileError, NotLabelsError, quoted
from speechmani.corpus._records import Tier
from speechmani.corpus._text import read_lines, timed_line

_TWO_TIMES = re.compile(r" *-?\d[\d.,e+-]*+ *\t *-?\d")


def read_audacity(path: Path) -> Tier:
    # A line that starts with a backslash holds the frequency range of the label above it.
    lines = [(number, line) for number, line in read_lines(path) if not line.startswith("\\")]
    if not any(_TWO_TIMES.match(line) for _, line in lines):
        raise NotLabelsError(
            path,
            "it is not an Audacity label track, whose lines are a start, a tab, an end, a tab and "
            "a label. Export the labels again, or give the file its own format's extension.",
        )
    return tier_of("labels", (timed_line(line, "\t", path, number) for number, line in lines))


def format_audacity(tier: Tier, path: Path) -> str:
    for segment in tier.segments:
        if re.search(r"[\t\r\n]", segment.label):
            raise FileError(
                path,
                f"Audacity cannot hold the label {quoted(segment.label)} at {segment.start:g} s, "
                "which has a tab or a line break. Change it, or write a TextGrid or CSV.",
            )
    kept = (segment for segment in tier.segments if segment.label or tier.points)
    return "".join(f"{s.start:.9f}\t{s.end:.9f}\t{s.label}\n" for s in kept)
