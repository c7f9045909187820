"""Reading spelling rules and pronouncing dictionaries."""

import math
import re
import unicodedata
from collections import defaultdict
from itertools import takewhile
from pathlib import Path

from speechmani.corpus._labels import normalise
from speechmani.corpus._problems import FileError, quoted
from speechmani.corpus._text import read_lines, to_number
from speechmani.corpus.tables._cells import Line, ways_to_read
from speechmani.corpus.tables._phone_map import ARROWS

Phones = tuple[str, ...]

_COMMENT = re.compile(r"(^|\s)#.*|^;;;.*")
_BRACKETED = re.compile(r"(?<!\S)(?:/([^/]*)/|\[([^\[\]]*)\])")
_ARROW_WITHOUT_SPACES = re.compile(r"^([^\s=→>]+?)(?:[-=]?>|[=→])(?=[^\s\\])")


def read_rules(path: Path) -> dict[str, Phones]:
    """Lines of ``letters phone phone…``, by their decomposed letters. No phone means silent."""
    if not path.exists():
        raise FileError(path, "no such file. Give --spelling as ipa, phones, or a file of rules.")
    rules: dict[str, Phones] = {}
    for number, (letters, *fields) in _lines(path):
        for variant in _variants(fields) or [()]:
            phones = () if variant == ("∅",) else variant
            if rules.setdefault(unicodedata.normalize("NFD", letters), phones) != phones:
                raise FileError(
                    path,
                    f"line {number}: {quoted(letters)} has another rule. Keep one. For words "
                    "with several pronunciations, use --dictionary.",
                )
    if not any(rules.values()):
        raise FileError(path, "it has no rule. Write letters, a space and their phones: “sh ʃ”.")
    return rules


def read_dictionary(path: Path) -> dict[str, list[Phones]]:
    """Each word's pronunciations, as the Montreal Forced Aligner or CMUdict lists them."""
    lines = [cells for _, cells in _lines(path) if len(cells) > 1]
    # X-SAMPA has a phone named 1, which is also how a probability may be written.
    one_is_phone = any("1" in cells[2:] for cells in lines if not _is_number(cells[1]))
    entries = defaultdict[str, list[Phones]](list)
    for word, *fields in lines:
        numbers = list(takewhile(_is_number, fields[:-1]))
        if len(numbers) >= 4:  # the probabilities of the variant and of pauses around it
            del fields[:4]
        elif numbers and not (numbers[0] == "1" and one_is_phone) and numbers[0] not in "23456789":
            del fields[: 1 + sum(not number.isdigit() for number in numbers[1:])]
        if fields != ["spn"]:
            entries[re.sub(r"(?<=.)\(\d+\)$", "", word)] += _variants(fields)
    if not any(entries.values()):
        raise FileError(path, "it has no entry. Write a word, a space and its phones on each line.")
    return dict(entries)


def _is_number(field: str) -> bool:
    return to_number(field) is not None


def _variants(fields: list[str]) -> list[Phones]:
    """One, or one for each pair of slashes or brackets. A stress mark alone is not a phone."""
    text = " ".join(fields[1:] if fields and fields[0] in ARROWS else fields)
    variants = ["".join(found) for found in _BRACKETED.findall(text)] or [text]
    spaced = (tuple(each for each in v.split() if each.strip("ˈˌ.‿")) for v in variants)
    return list(filter(None, spaced))


def _without_remarks(lines: list[Line]) -> list[Line]:
    """Columns after the pronunciation hold glosses or examples, unless each cell is one phone."""
    ends = [
        2 + len(list(takewhile(lambda cell: _is_number(cell) or cell in ARROWS, cells[1:-1])))
        for _, cells in lines
    ]
    later = [c.strip() for (_, cells), end in zip(lines, ends, strict=True) for c in cells[end:]]
    if 2 * sum(len(cell) < 3 or cell.isupper() for cell in later if cell) > sum(map(bool, later)):
        return lines
    return [(number, cells[:end]) for (number, cells), end in zip(lines, ends, strict=True)]


def _lines(path: Path) -> list[Line]:
    """Each line's headword and fields. In a table, the headword is a whole cell."""
    for table in ways_to_read(path, "\t;,"):
        widths = [len(cells) for _, cells in table.lines(math.inf) if not _COMMENT.match(cells[0])]
        if 2 * sum(width > 1 for width in widths) > len(widths):
            lines = [(n, "\t".join(cells)) for n, cells in _without_remarks(list(table.lines(1)))]
            break
    else:
        lines = [(n, " ".join(line.split())) for n, line in read_lines(path)]
    found = []
    for number, line in lines:
        line = _ARROW_WITHOUT_SPACES.sub(r"\1 ", _COMMENT.sub("", line).strip())
        word, _, rest = line.partition("\t" if "\t" in line else " ")
        if word := normalise(word):
            found.append((number, [word, *normalise(rest).split()]))
    return found
