"""The record of one recording's results: its annotation, and what we have shown of it.

The record is always stored before the files that the user sees. If a run is killed in between,
those files are merely old copies, which lose nothing.
"""

from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from speechmani.corpus._annotation import Annotation, TierKey
from speechmani.corpus._problems import FileError
from speechmani.corpus._records import PREDICTED_TIER
from speechmani.corpus.results._files import RECORD_FOLDER, write_bytes
from speechmani.corpus.results._history import History, encoded

FORMAT = 3
RECORD_SUFFIX = ".annotation.json"


@dataclass(frozen=True)
class Record:
    """`sound` tells the audio from any other.

    `taken` holds the edits that have been taken from each copy of a file, so that none counts
    again when that copy is saved again. `corpus_tiers` are the digests of the tiers that we copied
    from the corpus. `renamed` are the names that the user gave our tiers. Each of `former_stems`
    is a name that the recording had, with the last version of segments.csv that used it. The
    log of earlier versions keeps its `log_name` when the recording is renamed.
    """

    sound: tuple[float, ...]
    annotation: Annotation = field(default_factory=Annotation)
    textgrid: History = field(default_factory=History)
    elan: History = field(default_factory=History)
    taken: dict[str, Annotation] = field(default_factory=dict)
    corpus_tiers: frozenset[str] = frozenset()
    phone_tier: str = PREDICTED_TIER
    renamed: tuple[tuple[TierKey, str], ...] = ()
    former_stems: tuple[tuple[str, int], ...] = ()
    log_name: str = ""
    format: int = FORMAT

    @property
    def has_corrections(self) -> bool:
        return any(item.source == "checked" for item in self.annotation)

    def log_path(self, folder: Path) -> Path:
        return folder / RECORD_FOLDER / "history" / Path(self.log_name).name


class Heading(msgspec.Struct):
    """The part of a record, of any format, that says whose it is."""

    sound: tuple[float, ...]
    former_stems: tuple[tuple[str, int], ...] = ()
    format: int = 2


def record_path(folder: Path, stem: str) -> Path:
    return folder / RECORD_FOLDER / f"{stem}{RECORD_SUFFIX}"


def read_heading(path: Path) -> Heading | None:
    """None if the record is missing or damaged."""
    try:
        heading = msgspec.json.decode(path.read_bytes(), type=Heading)
    except (OSError, msgspec.DecodeError):
        return None
    if heading.format > FORMAT:
        raise FileError(path, "a later release of speechmani wrote this. Upgrade to open it.")
    return heading


def read_record(folder: Path, stem: str) -> Record | None:
    path = record_path(folder, stem)
    return msgspec.json.decode(path.read_bytes(), type=Record) if read_heading(path) else None


def write_record(folder: Path, stem: str, record: Record) -> None:
    write_bytes(record_path(folder, stem), encoded(record), durable=record.has_corrections)
