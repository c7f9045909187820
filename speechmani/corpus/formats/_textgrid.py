"""Reading Praat's TextGrid in the long, short and chronological text forms.

Praat reads all three as one stream of numbers, "strings" and <flags>. Every other word, and
the rest of a line after ``!``, is a comment.
"""

import re
from itertools import islice
from pathlib import Path

from speechmani.base import Segment
from speechmani.corpus._problems import FileError, Note, quoted
from speechmani.corpus._records import TOUCHING_S, Tier
from speechmani.corpus._text import LARGEST_NUMBER, decode, read_bytes, to_number
from speechmani.corpus.formats._textgrid_binary import BINARY_MARK, read_binary_textgrid

# Every quantifier is possessive and every search succeeds, so the time is linear.
_TOKEN = re.compile(
    r"""(?: [\s=]++ | ![^\n]*+ | \[[\d ]*+ | [^\s"<\d+.\0-][^\s="]*+ )*+
        (?: ( "(?:[^"]++|"")*+"(?!\S) | [^\s"]\S*+ | \Z )
          | "(?s:.*) )  # a string that is not closed ends the stream with an empty token
    """,
    re.VERBOSE,
)
_END = "\0"  # no decoded text holds it
_INTERVALS = re.compile(r'(?:[^"]{2}")*+')
_POINTS = re.compile(r'(?:[^"]")*+')
_KINDS = {'"': "a label", "<": "<exists> or <absent>"}
_CUT_SHORT = "The file is truncated: copy or export it again."


def read_textgrid(path: Path, note: Note) -> tuple[Tier, ...]:
    data = read_bytes(path)
    if not data.strip():
        raise FileError(path, "the file is empty. Save it again from Praat, or remove it.")
    if data.startswith(BINARY_MARK):
        return read_binary_textgrid(data, path)
    doubts: list[str] = []  # worth telling only if the file proves readable
    tiers = _read_text_form(decode(data, path), path, doubts.append)
    for doubt in doubts:
        note(doubt)
    return tiers


def _read_text_form(text: str, path: Path, note: Note) -> tuple[Tier, ...]:
    stream = _Stream(text, path)
    if stream.tokens[0] == '"Praat chronological TextGrid text file"':
        stream.string()
        return _read_chronological(stream, note)
    if "ooTextFile" not in text[:100] or '"TextGrid"' not in stream.tokens[:2]:
        raise FileError(
            path,
            "it does not start as a TextGrid does. In Praat, save the TextGrid as a text file.",
        )
    stream.position = stream.tokens.index('"TextGrid"') + 1
    stream.span()
    declared = stream.count() if stream.take("<exists> or <absent>") != "<absent>" else 0
    tiers = []
    while not stream.is_finished():
        tiers.append(_read_tier(stream, note))
    if len(tiers) < declared:
        raise FileError(path, f"it declares {declared} tiers and holds {len(tiers)}. {_CUT_SHORT}")
    if len(tiers) > declared:
        note(f"it declares {declared} tiers and holds {len(tiers)}. All are read.")
    return tuple(tiers)


def _read_tier(stream: "_Stream", note: Note) -> Tier:
    points, name, span = stream.tier_head()
    declared = stream.count()
    tier = Tier(name, stream.run_of_segments(points), points, span)
    if (found := len(tier.segments)) != declared:
        kind = "points" if points else "intervals"
        mismatch = f"tier {quoted(name)} declares {declared} {kind} and holds {found}."
        if found < declared and stream.is_finished() and not _reaches_its_end(tier):
            raise FileError(stream.path, f"{mismatch} {_CUT_SHORT}")
        note(f"{mismatch} All are read; `speechmani convert` writes a mended copy.")
    return tier


def _read_chronological(stream: "_Stream", note: Note) -> tuple[Tier, ...]:
    stream.span()
    heads = [stream.tier_head() for _ in range(stream.count())]
    segments: list[list[Segment]] = [[] for _ in heads]
    while not stream.is_finished():
        if not 0 <= (index := stream.count() - 1) < len(heads):
            raise stream.unexpected("a tier's number", stream.position - 1)
        start = stream.number()
        end = start if heads[index][0] else stream.number()
        segments[index].append(Segment(start, end, stream.string()))
    tiers = tuple(
        Tier(name, tuple(found), points, span)
        for (points, name, span), found in zip(heads, segments, strict=True)
    )
    for tier in (tier for tier in tiers if not tier.points and not _reaches_its_end(tier)):
        note(f"tier {quoted(tier.name)} stops before its end. Check that the file is whole.")
    return tiers


def _reaches_its_end(tier: Tier) -> bool:
    return bool(tier.segments and tier.span and tier.segments[-1].end > tier.span[1] - TOUCHING_S)


class _Stream:
    """The file's tokens, the last of which is empty, and a position among them."""

    def __init__(self, text: str, path: Path) -> None:
        self.text, self.path, self.position = f"{text}\n{_END}", path, 0
        self.tokens: list[str] = _TOKEN.findall(self.text)
        self._is_closed = _END in self.tokens[-2:]  # a string left open swallows the mark
        if self._is_closed:
            self.tokens[-2] = ""
        self._initials = "".join([token[:1] for token in self.tokens])

    def is_finished(self) -> bool:
        if not self.tokens[self.position] and not self._is_closed:
            raise self.unexpected("a label", self.position)
        return not self.tokens[self.position]

    def take(self, expected: str) -> str:
        token = self.tokens[self.position]
        if not token or _KINDS.get(token[0], "a number") != expected:
            raise self.unexpected(expected, self.position)
        self.position += 1
        return token

    def string(self) -> str:
        return self.take("a label")[1:-1].replace('""', '"')

    def number(self) -> float:
        self.take("a number")
        return self._number_at(self.position - 1)

    def count(self) -> int:
        return int(self.number())

    def span(self) -> tuple[float, float]:
        return self.number(), self.number()

    def tier_head(self) -> tuple[bool, str, tuple[float, float]]:
        """Whether the tier holds points, its name and its span."""
        token = self.tokens[self.position]
        if token[:1] not in ('"', ""):  # an interval that lacks a part: say which
            self.span()
            self.string()
        if token not in ('"IntervalTier"', '"TextTier"'):
            raise self.unexpected("a time or a new tier", self.position)
        self.position += 1
        return token == '"TextTier"', self.string(), self.span()

    def run_of_segments(self, points: bool) -> tuple[Segment, ...]:
        """All the intervals or points that follow, however many the file declared."""
        first, width = self.position, 2 if points else 3
        run = (_POINTS if points else _INTERVALS).match(self._initials, first)
        self.position = stop = run.end() if run else first
        starts = self._numbers(range(first, stop, width))
        ends = starts if points else self._numbers(range(first + 1, stop, width))
        labels = [t[1:-1].replace('""', '"') for t in self.tokens[first + width - 1 : stop : width]]
        return tuple(map(Segment, starts, ends, labels))

    def unexpected(self, expected: str, position: int) -> FileError:
        match = next(islice(_TOKEN.finditer(self.text), position, None))
        if match[1] == _END:
            return FileError(self.path, f"it ends where {expected} should be. {_CUT_SHORT}")
        if match[1] is None:
            offset = self.text.index('"', match.start())
            fault = "a label's closing quotation mark is missing, or one inside it is not doubled"
        else:
            offset, fault = match.start(1), f"found {quoted(match[1])} where {expected} should be"
        line = self.text.count("\n", 0, offset) + 1
        return FileError(self.path, f"line {line}: {fault}. Mend the line, or export it again.")

    def _numbers(self, positions: range) -> list[float]:
        tokens = self.tokens[positions.start : positions.stop : positions.step]
        try:
            values = list(map(float, tokens))
            if sum(map(abs, values)) < LARGEST_NUMBER:
                return values
        except ValueError:
            pass
        return list(map(self._number_at, positions))

    def _number_at(self, position: int) -> float:
        above, is_fraction, below = self.tokens[position].partition("/")
        numerator, denominator = to_number(above), to_number(below) if is_fraction else 1.0
        if numerator is None or not denominator or abs(numerator / denominator) > LARGEST_NUMBER:
            raise self.unexpected("a number", position)
        return numerator / denominator
