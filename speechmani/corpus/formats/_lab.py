"""The formats that share the extension ``.lab``, and HTK's master label file.

HTK has a start, an end and a label on each line, in units of 100 ns; WaveSurfer has the same in
seconds. Festival and Xwaves have an end in seconds, a colour and a label, under a line ``#``.
"""

import re
from itertools import takewhile
from pathlib import Path
from statistics import median

from speechmani.base import Segment
from speechmani.corpus._problems import FileError, Note, NotLabelsError, quoted
from speechmani.corpus._records import Tier
from speechmani.corpus._text import interval, read_lines, timed_line, to_number, to_time

HTK_UNITS_PER_S = 10_000_000

Lines = list[tuple[int, str]]


def read_lab(path: Path, note: Note) -> Tier:
    return Tier("phones", _segments(list(read_lines(path)), path, note))


def read_mlf(path: Path, note: Note) -> list[tuple[str, Tier]]:
    """Each entry's file name, as the MLF spells it, and its labels."""
    lines = iter(found := list(read_lines(path)))
    if next(lines, (0, ""))[1].strip() != "#!MLF!#":
        raise FileError(path, "it does not start with #!MLF!#. Add that line, or rename the file.")
    entries = []
    for number, line in lines:
        if line.strip() == "#!MLF!#":  # files joined end to end
            continue
        if not (name := re.fullmatch(r'\s*"([^"]+)"\s*', line)):
            raise FileError(
                path,
                f'line {number}: found {quoted(line)} where a name such as "*/take.lab" should '
                "be. Every entry must hold its own labels.",
            )
        body = list(takewhile(lambda entry: entry[1].strip() != ".", lines))
        if (body[-1][0] if body else number) == found[-1][0]:
            raise FileError(path, f"line {number}: no full stop ends this entry. Is it truncated?")
        segments = _segments(body, path, note) if body else ()
        entries.append((name[1].removeprefix("*/"), Tier("phones", segments)))
    return entries


def _segments(lines: Lines, path: Path, note: Note) -> tuple[Segment, ...]:
    texts = [line.strip() for _, line in lines]
    if "#" in texts:
        header = "\n".join(texts[: texts.index("#")])
        separator = re.search(r"^separator (\S)", header, re.MULTILINE)
        return _xwaves(lines[texts.index("#") + 1 :], separator and separator[1], path)
    if "///" in texts:
        note("it holds several transcriptions, parted by ///. The first is read.")
        lines = lines[: texts.index("///")]
    heads = [line.split(maxsplit=2)[:2] for _, line in lines]
    if not any(len(head) == 2 and None not in map(to_number, head) for head in heads):
        raise NotLabelsError(
            path, "it has no times, so it is a transcript. Only labels with times are used."
        )
    colours = {head[-1] for head in heads}
    if len(heads) > 1 and len(colours) == 1 and colours.pop().isdigit():
        return _xwaves(lines, None, path)
    return _start_and_end(lines, path, note)


def _xwaves(lines: Lines, separator: str | None, path: Path) -> tuple[Segment, ...]:
    segments, start = [], 0.0
    for number, line in lines:
        time, colour, label = [*line.split(maxsplit=2), "", ""][:3]
        end = to_time(time, path, number)
        if colour and not re.fullmatch(r"-?\d+", colour):
            raise FileError(
                path, f"line {number}: {quoted(line)} is not a time, a colour and a label. Mend it."
            )
        label = label.partition(separator or "\n")[0].strip()
        segments.append(interval(start, end, label, path, f"line {number}"))
        start = end
    return tuple(segments)


def _start_and_end(lines: Lines, path: Path, note: Note) -> tuple[Segment, ...]:
    rows = [timed_line(line, None, path, number) for number, line in lines]
    typical = median([row.duration_s for row in rows if row.duration_s] or [0])
    if typical >= HTK_UNITS_PER_S / 1000 and max(row.end for row in rows) >= HTK_UNITS_PER_S / 20:
        return tuple(
            Segment(row.start / HTK_UNITS_PER_S, row.end / HTK_UNITS_PER_S, _htk_label(row.label))
            for row in rows
        )
    if typical < 10 and any(row.start % 1 or row.end % 1 for row in rows):
        note("its times have decimals, so they are read as seconds and not in HTK's 100 ns.")
        return tuple(rows)
    raise FileError(
        path,
        f"the unit of its times is ambiguous: a typical label lasts {typical:g}, too little for "
        "HTK's 100 ns. If they are samples, name the file .phn; otherwise write them as seconds, "
        "with decimals.",
    )


def _htk_label(fields: str) -> str:
    """The first field. HTK quotes some labels, escapes quotes, and writes other bytes in octal."""
    label = fields.split()[0] if fields else ""
    if len(label) > 2 and label[0] == label[-1] in "'\"":
        label = label[1:-1]
    return re.sub(r"""(?:\\[0-3][0-7]{2})+|\\(['"\\])""", _unescaped, label)


def _unescaped(escapes: re.Match[str]) -> str:
    if escapes[1]:
        return escapes[1]
    data = bytes(int(digits, 8) for digits in escapes[0].split("\\")[1:])
    return data.decode(errors="backslashreplace")
