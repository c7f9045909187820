"""The cache folder: where it is, how its files are named, its size, and clearing it."""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from speechmani.base import SpeechmaniError
from speechmani.features._cache_entry import SUFFIX, CacheEntry, close_maps

EXTRACTED = "extracted"
"""The section for what is slow to make: one entry per recording."""
NORMALISED = "normalised"
"""The section for what is remade in moments, and goes stale whenever a corpus gains a file."""

_STALE_AFTER_S = 7 * 24 * 3600


@dataclass(frozen=True)
class CacheUsage:
    """The feature cache's `folder`, its number of `files`, and their total `size_bytes`."""

    folder: Path
    files: int
    size_bytes: int


def cache_folder() -> Path:
    chosen = os.environ.get("SPEECHMANI_CACHE") or platformdirs.user_cache_dir("speechmani")
    return Path(chosen).expanduser().resolve()


def digest(*parts: object) -> str:
    """A name for `parts`, each of which is bytes or has a complete and stable ``repr``."""
    summary = hashlib.sha256()
    for part in parts:
        summary.update(part if isinstance(part, bytes) else repr(part).encode())
    return summary.hexdigest()[:32]


def file_digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise SpeechmaniError(
            f"{path}: cannot be read ({error.strerror}). Check that it is there and yours to read."
        ) from error


def passing_entry(key: str, shape: tuple[int, int]) -> CacheEntry:
    """A place for a matrix of floats, which is deleted once it has gone unused for a week."""
    return CacheEntry(cache_folder() / NORMALISED, key, shape, "<f4")


def cache_usage() -> CacheUsage:
    sizes = [status.st_size for _, status in _files(EXTRACTED, NORMALISED)]
    return CacheUsage(cache_folder(), len(sizes), sum(sizes))


def clear_cache() -> None:
    """Delete our own files and no others, since SPEECHMANI_CACHE may name any folder."""
    close_maps()
    for path, _ in _files(EXTRACTED, NORMALISED):
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise SpeechmaniError(
                f"{path}: cannot be deleted ({error.strerror}). Let any run that uses the cache "
                "finish, and check that the folder is yours to change."
            ) from error


def drop_stale() -> None:
    """Delete the normalised frames that no run has used for a week."""
    for path, status in _files(NORMALISED):
        if time.time() - status.st_mtime > _STALE_AFTER_S:
            with suppress(OSError):
                path.unlink()


def _files(*sections: str) -> Iterator[tuple[Path, os.stat_result]]:
    for section in sections:
        for path in sorted((cache_folder() / section).glob(f"*{SUFFIX}")):
            with suppress(FileNotFoundError):  # Another run has just renamed or deleted it.
                yield path, path.stat()
