"""Downloading a described corpus and unpacking it, all or nothing."""

import hashlib
import lzma
import math
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

import requests

from speechmani.base import SpeechmaniError, staged_folder, track
from speechmani.corpus._problems import quoted
from speechmani.corpus.datasets._arrangements import ARRANGEMENTS
from speechmani.corpus.datasets._catalogue import Description

MAX_UNPACKED_BYTES = 4_000_000_000
MAX_FILES = 200_000
_CHUNK_BYTES = 2**20
_DAMAGE = zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, RuntimeError


class _Member(NamedTuple):
    name: str
    size_bytes: int
    open: Callable[[], IO[bytes] | None]


def download(description: Description, folder: Path) -> None:
    """Make `folder` hold the corpus. If anything fails, it does not appear."""
    with staged_folder(folder) as stage, TemporaryDirectory(dir=stage) as scratch:

        def place(name: str, root: Path = stage) -> Path:
            return root.joinpath(*_safe_parts(name, description.name))

        received = Path(scratch, "download")
        for archive in description.archives:
            _retrieve(archive.url, archive.sha256, received)
            within, target = _safe_parts(archive.within, description.name), place(archive.into)
            _unpack(received, archive.url, target, within, archive.keep)
            for name in archive.inner:
                if (inner := place(name, target)).is_file():
                    _unpack(inner, f"{name} in {archive.url}", inner.with_suffix(""))
                    inner.unlink()
        for file in description.files:
            for word in file.each:
                target = place(file.name.replace("{}", word))
                _retrieve(file.url.replace("{}", word), file.sha256, received)
                target.parent.mkdir(parents=True, exist_ok=True)
                received.replace(target)
        if arrange := ARRANGEMENTS.get(description.name):
            arrange(stage)


def _retrieve(url: str, sha256: str | None, path: Path) -> None:
    checksum = hashlib.sha256()
    try:
        with requests.get(url, stream=True, timeout=60) as response, path.open("wb") as file:
            response.raise_for_status()
            length = response.headers.get("content-length", "")
            _refuse_excess(url, size := int(length) if length.isdecimal() else 0, 1)
            chunks = response.iter_content(_CHUNK_BYTES)
            for chunk in track(chunks, "Downloading", math.ceil(size / _CHUNK_BYTES) or None):
                file.write(chunk)
                checksum.update(chunk)
                _refuse_excess(url, file.tell(), 1)
    except requests.RequestException as error:
        raise SpeechmaniError(
            f"{url}: the download failed ({error}). Check your connection and try again."
        ) from error
    if sha256 and checksum.hexdigest() != sha256.lower().removeprefix("sha256:"):
        raise SpeechmaniError(
            f"{url}: the download does not have the checksum in its description. Try again; if "
            "it stays so, the file has changed at its source."
        )


def _unpack(
    path: Path, origin: str, target: Path, within: tuple[str, ...] = (), keep: Sequence[str] = ()
) -> None:
    """Nothing is written until every path and the total size have passed."""
    try:
        with _opened(path, origin) as listing:
            members, size = {}, 0
            for count, member in enumerate(listing, start=1):
                _refuse_excess(origin, size := size + member.size_bytes, count)
                parts = _safe_parts(member.name, origin)
                if parts and parts[0] != "__MACOSX":
                    members[parts] = member
            is_wrapped = len({parts[0] for parts in members}) == 1 and min(map(len, members)) > 1
            depth = is_wrapped + len(within)
            kept = {
                p[depth:]: m
                for p, m in members.items()
                if p[is_wrapped:-1][: len(within)] == within
            }
            kept = {parts: member for parts, member in kept.items() if not keep or parts[0] in keep}
            if not kept:
                raise SpeechmaniError(f"{origin}: it holds none of the files expected.")
            for parts, member in track(kept.items(), "Unpacking", len(kept)):
                _extract(member, target.joinpath(*parts))
    except _DAMAGE as error:
        raise SpeechmaniError(
            f"{origin}: the archive is damaged or incomplete ({error}). Try again, or download "
            "and unpack it by hand."
        ) from error


@contextmanager
def _opened(path: Path, origin: str) -> Iterator[Iterator[_Member]]:
    """An archive's plain files. Links and devices are never unpacked."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as zipped:
            files = (item for item in zipped.infolist() if not item.is_dir())
            yield (_Member(f.filename, f.file_size, partial(zipped.open, f)) for f in files)
    elif tarfile.is_tarfile(path):
        with tarfile.open(path) as tar:
            yield (_Member(f.name, f.size, partial(tar.extractfile, f)) for f in tar if f.isfile())
    else:
        raise SpeechmaniError(
            f"{origin}: what came is not a whole zip or tar archive. Try again, or open the "
            "address in a browser to see what is there."
        )


def _extract(member: _Member, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if source := member.open():
        with source, path.open("wb") as file:
            shutil.copyfileobj(source, file)


def _safe_parts(name: str, origin: str) -> tuple[str, ...]:
    path = PureWindowsPath(name)  # the strictest reading: either slash, and drive letters
    if path.anchor or any(part.strip(". ") == "" or ":" in part for part in path.parts):
        raise SpeechmaniError(
            f"{origin}: the path {quoted(name)} leads outside the corpus's folder, so nothing is "
            "unpacked. Get the corpus from a source that you trust."
        )
    return path.parts


def _refuse_excess(origin: str, size_bytes: int, files: int) -> None:
    if size_bytes > MAX_UNPACKED_BYTES or files > MAX_FILES:
        raise SpeechmaniError(
            f"{origin}: it is too large. The limit for an archive is {MAX_UNPACKED_BYTES / 1e9:g} "
            f"GB and {MAX_FILES:,} files. If you trust it, download and unpack it by hand."
        )
