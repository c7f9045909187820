"""The hidden folder beside the results, and replacing a file that the user may have open."""

import hashlib
import os
import shutil
from pathlib import Path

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


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def write_bytes(path: Path, content: bytes, *, durable: bool = False) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(content)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def replace_unchanged(path: Path, content: bytes | Path, expected: str | None) -> None:
    """Replace it by bytes or by a copy, unless it was saved since it had the `expected` digest."""
    require_writable(path)
    with replacing(path) as scratch:
        if isinstance(content, Path):
            shutil.copyfile(content, scratch)
        else:
            scratch.write_bytes(content)
        if digest(path) != expected:
            raise ChangedError(
                f"{path}: another program has just changed this file, so it was left as it is. "
                "Try again."
            )


def require_writable(path: Path) -> None:
    """Windows lets nobody write to a file that a spreadsheet has open."""
    try:
        if path.is_file():
            path.open("r+b").close()
    except PermissionError as error:
        raise SpeechmaniError(
            f"{path}: cannot write this file. If it is open in a spreadsheet or another program, "
            "save and close it, and run the command again."
        ) from error
