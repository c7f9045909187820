"""The public corpora that corpora/ describes."""

import os
import tomllib
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path

from speechmani.base import SpeechmaniError
from speechmani.corpus._problems import FileError
from speechmani.corpus._text import read_text


@dataclass(frozen=True)
class Archive:
    """One download. Its files go to the subfolder `into`, without a folder that wraps them all.

    Only the folder `within` is taken, and of that only what `keep` names. `inner` names archives
    among those files, each of which is unpacked to a folder of its name.
    """

    url: str
    sha256: str | None = None
    into: str = "."
    keep: tuple[str, ...] = ()
    inner: tuple[str, ...] = ()
    within: str = "."


@dataclass(frozen=True)
class File:
    """One download that is saved as `name`, or one for `each` word, which takes the place of {}."""

    url: str
    name: str
    sha256: str | None = None
    each: tuple[str, ...] = ("",)


@dataclass(frozen=True)
class Description:
    """With no `archives` or `files` it cannot be downloaded, and `source` says where to get it."""

    name: str
    title: str
    source: str
    licence: str
    citation: str
    layout: str
    archives: tuple[Archive, ...] = ()
    files: tuple[File, ...] = ()

    @property
    def is_downloadable(self) -> bool:
        return bool(self.archives or self.files)


def data_folder() -> Path:
    """Where `fetch` puts corpora and recipes look for them: ``SPEECHMANI_DATA``, if it is set."""
    return Path(os.environ.get("SPEECHMANI_DATA") or user_data_path("speechmani", appauthor=False))


def described_corpora() -> dict[str, Path]:
    installed = Path(__file__).parents[1] / "descriptions"
    folder = installed if installed.is_dir() else Path(__file__).parents[3] / "corpora"
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def read_description(name: str) -> Description:
    """One of ours by its name, or the user's own by the path of its ``.toml`` file."""
    known = described_corpora()
    path = Path(name) if name.lower().endswith(".toml") else known.get(name.lower())
    if path is None:
        raise SpeechmaniError(f"{name}: no such corpus. Choose from {', '.join(known)}.")
    try:
        fields = tomllib.loads(read_text(path))
        archives = tuple(Archive(**archive) for archive in fields.pop("archives", ()))
        files = tuple(File(**file) for file in fields.pop("files", ()))
        return Description(path.stem, archives=archives, files=files, **fields)
    except (tomllib.TOMLDecodeError, TypeError) as error:
        raise FileError(
            path,
            f"it does not describe a corpus ({error}). It needs title, source, licence, citation, "
            "layout, and [[archives]] that each have a url, or [[files]] with a url and a name.",
        ) from error
