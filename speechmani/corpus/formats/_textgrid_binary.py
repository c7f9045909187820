"""Reading Praat's binary TextGrid: big-endian numbers, and strings that follow their length."""

import io
import struct
from pathlib import Path

from speechmani.base import Segment
from speechmani.corpus._problems import FileError
from speechmani.corpus._records import Tier
from speechmani.corpus._text import LARGEST_NUMBER

BINARY_MARK = b"ooBinaryFile"
_WIDE_STRING = 0xFFFF


def read_binary_textgrid(data: bytes, path: Path) -> tuple[Tier, ...]:
    file = io.BytesIO(data.removeprefix(BINARY_MARK))
    try:
        if _class_name(file) != "TextGrid":
            raise ValueError("it holds another kind of Praat object")
        _time(file), _time(file)
        count = _integer(file, 4) if _integer(file, 1) else 0
        return tuple(_tier(file) for _ in range(count))
    except ValueError as error:
        raise FileError(
            path, f"byte {file.tell() + len(BINARY_MARK)}: {error}. Save it again from Praat."
        ) from error


def _tier(file: io.BytesIO) -> Tier:
    kind = _class_name(file)
    if kind not in ("IntervalTier", "TextTier"):
        raise ValueError("a tier is damaged")
    points, name, span = kind == "TextTier", _string(file), (_time(file), _time(file))
    segments = []
    for _ in range(_integer(file, 4)):
        start = _time(file)
        segments.append(Segment(start, start if points else _time(file), _string(file)))
    return Tier(name, tuple(segments), points, span)


def _take(file: io.BytesIO, size: int) -> bytes:
    if len(data := file.read(size)) < size:
        raise ValueError("the file is truncated")
    return data


def _integer(file: io.BytesIO, size: int) -> int:
    return int.from_bytes(_take(file, size), "big")


def _time(file: io.BytesIO) -> float:
    (seconds,) = struct.unpack(">d", _take(file, 8))
    if not abs(seconds) < LARGEST_NUMBER:
        raise ValueError("a time is damaged")
    return seconds


def _class_name(file: io.BytesIO) -> str:
    return _take(file, _integer(file, 1)).decode("latin-1")


def _string(file: io.BytesIO) -> str:
    if (length := _integer(file, 2)) != _WIDE_STRING:
        return _take(file, length).decode("latin-1")
    units = bytearray()
    for _ in range(_integer(file, 2)):  # characters, some of which take two UTF-16 units
        units += _take(file, 2)
        if 0xD8 <= units[-2] <= 0xDB:
            units += _take(file, 2)
    return units.decode("utf-16-be")
