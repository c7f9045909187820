"""A Kaldi data folder's ``wav.scp``, ``segments`` and ``utt2spk``."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from speechmani.corpus._problems import Problems, quoted
from speechmani.corpus._text import read_lines, to_time


@dataclass
class Kaldi:
    """`audio` goes by recording, `utterances` (recording and times) and `speakers` by utterance."""

    audio: dict[str, Path] = field(default_factory=dict)
    utterances: dict[str, tuple[str, float, float]] = field(default_factory=dict)
    speakers: dict[str, tuple[str, Path]] = field(default_factory=dict)


def read_kaldi(files: list[Path], problems: Problems) -> Kaldi:
    """Read those of `files` that have Kaldi's names."""
    kaldi = Kaldi()
    for path in files:
        if path.name == "wav.scp":
            kaldi.audio.update(_audio(path, problems))
        elif path.name == "utt2spk":
            for _, (utterance, speaker) in _fields(path, "utterance speaker", problems):
                kaldi.speakers[utterance] = (speaker, path)
        elif path.name == "segments":
            for line, fields in _fields(path, "utterance recording start end", problems):
                with problems.catching():
                    start, end = (to_time(field, path, line) for field in fields[2:])
                    kaldi.utterances[fields[0]] = (fields[1], start, end)
    return kaldi


def _fields(path: Path, layout: str, problems: Problems) -> Iterator[tuple[int, list[str]]]:
    count = len(layout.split())
    with problems.catching():
        for number, line in read_lines(path):
            if len(fields := line.strip().split(maxsplit=count - 1)) == count:
                yield number, fields
            else:
                problems.add(path, f"line {number}: {quoted(line)} is not `{layout}`. Mend it.")


def _audio(path: Path, problems: Problems) -> Iterator[tuple[str, Path]]:
    for line, (name, source) in _fields(path, "recording path", problems):
        if source.endswith("|") or source.startswith("|"):
            fault = "is a command, and commands are never run. Run it yourself and list its output"
        elif re.search(r"\.ark:\d+$", source):
            fault = "is inside a Kaldi archive. Extract it with wav-copy"
        # Kaldi's paths start at the recipe's folder, which lies somewhere above the data folder.
        elif found := next((f / source for f in path.parents if os.path.isfile(f / source)), None):  # noqa: PTH113
            yield name, found
            continue
        else:
            fault = "does not exist. Correct the path"
        problems.add(path, f"line {line}: {quoted(source)} {fault}.")
