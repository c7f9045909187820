"""Our record of what we wrote to a file, kept in a hidden folder beside the results."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from speechmani.base import SpeechmaniError, replacing

RECORD_FOLDER = ".speechmani"


class ChangedError(SpeechmaniError):
    """Another program changed a file after we had read it, so we left the file alone."""


def digest(path: Path) -> str | None:
    """The SHA-256 of a file, or None if there is no such file."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_json(path: Path) -> dict[str, Any]:
    """A missing or damaged record is empty. Its file then counts as not ours, which is safe."""
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return content if isinstance(content, dict) else {}


def write_json(path: Path, content: dict[str, Any], *, durable: bool = False) -> None:
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(content, separators=(",", ":")), encoding="ascii")
        if durable:
            _flush(scratch)


class RecordedFile:
    """A file that users edit, and our record of it. A kill never leaves the two out of step.

    The new file and its new record first wait in the record folder. Moving the file into place is
    the one step that commits both: a waiting record counts as soon as its file waits no longer.
    """

    def __init__(self, folder: Path, name: str) -> None:
        self.path = folder / name
        self._record, self._next_record, self._next_file = (
            folder / RECORD_FOLDER / f"{name}.{suffix}" for suffix in ("json", "next", "new")
        )

    def record(self) -> dict[str, Any]:
        return read_json(self._next_record if self._is_committed() else self._record)

    def keep_record(self, record: dict[str, Any]) -> None:
        """Change the record alone."""
        self._settle()
        write_json(self._record, record)

    @contextmanager
    def replacing(
        self, record: dict[str, Any], expected: str | None, *, durable: bool
    ) -> Iterator[Path]:
        """Yield a path to write to. It replaces the file if that still has the `expected` digest.

        `record` is stored when the block ends.
        """
        self._settle()
        try:
            with replacing(self._next_file) as scratch:
                yield scratch
                if durable:
                    _flush(scratch)
            write_json(self._next_record, record, durable=durable)
            if digest(self.path) != expected:
                raise ChangedError(
                    f"{self.path}: another program has just changed this file, so it was left as "
                    "it is. Try again."
                )
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._next_file.replace(self.path)
        except PermissionError as error:
            raise locked(self.path) from error
        finally:
            self._settle()

    def _is_committed(self) -> bool:
        return self._next_record.exists() and not self._next_file.exists()

    def _settle(self) -> None:
        """Finish a replacement that was committed, and undo one that was not."""
        if self._is_committed():
            self._next_record.replace(self._record)
        for path in filter(Path.exists, (self._next_record, self._next_file)):
            path.unlink()


def locked(path: Path) -> SpeechmaniError:
    return SpeechmaniError(
        f"{path}: cannot write this file. If it is open in a spreadsheet or another program, save "
        "and close it, and run the command again."
    )


def _flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())
