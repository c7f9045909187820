"""Marks that other tools add to their phones, and that are no part of a phone."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from speechmani.corpus._labels import is_silence
from speechmani.corpus._problems import Problems, quoted, some
from speechmani.corpus._records import Recording
from speechmani.corpus.tables._phone_map import DELETED, mapped

_POSITION = re.compile(r"(.+)_[BIES]")
_LANGUAGE = re.compile(r"\([a-z]{2}(-[a-z]{2,4})?\)|[<\[{]/?lang\w*[ :=].*[>\]}]", re.IGNORECASE)


def without_tags(
    recordings: Sequence[Recording], root: Path, problems: Problems
) -> list[Recording]:
    """Take off Kaldi's _B, _I, _E and _S, and leave out language tags such as eSpeak's (en)."""
    counts = Counter(s.label for recording in recordings for s in recording.segments)
    changes = {label: found[1] for label in counts if (found := _POSITION.fullmatch(label))}
    # X-SAMPA has such marks too, but never on most of a corpus's phones.
    spoken = sum(count for label, count in counts.items() if not is_silence(label))
    if 2 * sum(counts[label] for label in changes) <= spoken:
        changes = {}
    if tags := sorted(filter(_LANGUAGE.fullmatch, counts)):
        problems.note(root)(f"the language tags {some(map(quoted, tags))} are not read as phones.")
    changes |= dict.fromkeys(tags, DELETED)
    return [replace(each, segments=mapped(each.segments, changes)) for each in recordings]
