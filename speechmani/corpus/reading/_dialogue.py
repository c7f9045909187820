"""A transcript with no times, whose lines begin with the name of whoever says them."""

import math
import re
from collections import Counter
from dataclasses import replace

from speechmani.base import Segment
from speechmani.corpus._labels import normalise

_NAMED = re.compile(r"(?P<name>[^\W\d_][\w.'’-]*(?: [\w.'’-]+){0,2}) ?(?::(?=\s|$)|：)(?P<text>.*)")
_NAMED_IN_CAPITALS = re.compile(r"(?P<name>[A-Z][A-Z\d]*):(?P<text>.*)")


def dialogue_lines(text: str) -> list[Segment]:
    """Each speaker's text in turn, or nothing if this is no dialogue.

    A line without a name goes on from the one before. A colon also marks a long vowel, so a name
    in small letters counts only if it is used more than once.

    >>> [(s.speaker, s.label) for s in dialogue_lines("Ann: so\\nyes\\nCarl: no")]
    [('Ann', 'so yes'), ('Carl', 'no')]
    >>> dialogue_lines("ka: ta\\nmi: so")
    []
    """
    lines = list(filter(None, map(normalise, text.splitlines())))
    matches = [_NAMED.fullmatch(line) or _NAMED_IN_CAPITALS.fullmatch(line) for line in lines]
    uses = Counter(match["name"].casefold() for match in matches if match)
    found: list[Segment] = []
    spellings: dict[str, str] = {}
    for line, match in zip(lines, matches, strict=True):
        if match and (not match["name"].islower() or uses[match["name"].casefold()] > 1):
            name = spellings.setdefault(match["name"].casefold(), match["name"])
            found.append(Segment(0.0, math.inf, match["text"].strip(), speaker=name))
        elif found:
            found[-1] = replace(found[-1], label=f"{found[-1].label} {line}".strip())
        else:
            return []
    return [each for each in found if each.label] if len(found) > 1 else []
