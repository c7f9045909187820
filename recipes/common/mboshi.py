"""Mboshi as a field linguist would hold it: some audio, and a table of some transcripts."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from speechmani.corpus import Recording, read_table, write_table

SETS = ("train", "test")


def transcripts(folder: Path, part: str) -> dict[str, str]:
    """The text of each file of one of the `SETS`."""
    rows = read_table(folder / "transcripts.tsv", ["file", "set", "text"])
    return dict(sorted((row["file"], row["text"]) for row in rows if row["set"] == part))


def write_transcripts(path: Path, texts: dict[str, str], count: int) -> Path:
    """A table of `count` of the `texts`, evenly spread."""
    rows = list(texts.items())
    chosen = np.linspace(0, len(rows) - 1, count).round().astype(int)
    write_table(path, ["file", "text"], (rows[number] for number in chosen))
    return path


def copy_audio(folder: Path, recordings: Sequence[Recording]) -> Path:
    for recording in recordings:
        (folder / recording.name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(recording.path, folder / recording.name)
    return folder
