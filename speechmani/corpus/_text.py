"""Bytes to text, text to numbers, and the limit on a file's size."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import chardet

from speechmani.base import Segment
from speechmani.corpus._problems import FileError, quoted

MAX_ANNOTATION_BYTES = 256_000_000
# One Windows code page for each script. With a second Latin one, a label ã would be read as ă.
_CODE_PAGES = ("cp1252", "cp1251", "cp1253", "cp1255", "cp1256")
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", *_CODE_PAGES)
LARGEST_NUMBER = 1e15  # beyond any time in any unit; NaN fails the comparison too

_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,5}):([0-5]?\d(?:[.,]\d+)?)", re.ASCII)
_WITH_UNIT = re.compile(r"(\S{1,40}?)\s?(m?)s(?:ec)?")


def refuse_oversize(path: Path, size_bytes: int) -> None:
    if size_bytes > MAX_ANNOTATION_BYTES:
        raise FileError(
            path,
            f"it is too large: {size_bytes / 1e6:,.0f} MB, and the limit for an annotation file "
            f"or a table is {MAX_ANNOTATION_BYTES / 1e6:.0f} MB. Check that it is the right "
            "file, or split it.",
        )


def read_bytes(path: Path) -> bytes:
    try:
        refuse_oversize(path, path.stat().st_size)
        if not path.is_file():
            raise FileError(path, "this is not a file. Give the path of a file.")
        return path.read_bytes()
    except OSError as error:
        raise unreadable(path, error) from error


def unreadable(path: Path, error: OSError) -> FileError:
    return FileError(path, f"cannot read it ({error.strerror}). Check its path and permissions.")


def decode(data: bytes, path: Path) -> str:
    """The text, with every kind of line end as a line feed."""
    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)
    try:
        text = data.decode(found["encoding"] or "utf-8")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise FileError(
            path, "it holds NUL bytes, or is not text in a known encoding. Save it as UTF-8."
        )
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    return decode(read_bytes(path), path)


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, each after its number."""
    lines = enumerate(read_text(path).split("\n"), start=1)
    return ((number, line) for number, line in lines if line.strip())


def to_number(text: str) -> float | None:
    """A finite number, written with a decimal point or comma; otherwise None.

    >>> to_number("0,25"), to_number("5e-05"), to_number("nan"), to_number("1.234,5")
    (0.25, 5e-05, None, None)
    """
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        return None
    return value if abs(value) < LARGEST_NUMBER and "_" not in text else None


def to_seconds(text: str) -> float | None:
    """A number, a time on a clock, or a number with its unit; otherwise None.

    >>> [to_seconds(text) for text in ("1.5", "01:02.5", "1:00:00,25", "250 ms", "1:2:3:4")]
    [1.5, 62.5, 3600.25, 0.25, None]
    """
    if clock := _CLOCK.fullmatch(text := text.strip()):
        hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups("0"))
        return round(3600 * hours + 60 * minutes + seconds, 9)
    if (match := _WITH_UNIT.fullmatch(text)) and (value := to_number(match[1])) is not None:
        return value / 1000 if match[2] else value
    return to_number(text)


def to_time(text: str, path: Path, line: int) -> float:
    if (value := to_number(text)) is None:
        raise FileError(path, f"line {line}: {quoted(text)} is not a time. Write a number there.")
    return value


def interval(start: float, end: float, label: str, path: Path, place: str) -> Segment:
    """The segment, unless it ends before it starts."""
    if end < start:
        fault = f"the interval ends ({end}) before it starts ({start}). Mend its times."
        raise FileError(path, f"{place}: {fault}")
    return Segment(start, end, label)


def timed_line(line: str, separator: str | None, path: Path, number: int) -> Segment:
    """A line that holds a start, an end and a label, in any unit."""
    start, end, label = [*line.split(separator, 2), "", ""][:3]
    times = to_time(start, path, number), to_time(end, path, number)
    return interval(*times, label if separator else label.strip(), path, f"line {number}")
