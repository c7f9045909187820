"""Download a public corpus."""

import os
from dataclasses import dataclass
from pathlib import Path

from speechmani.base import SpeechmaniError
from speechmani.corpus import data_folder, download, read_description


@dataclass(frozen=True)
class FetchResult:
    """Where a corpus is, and its terms. `downloaded` is false if it was there already.

    >>> from dataclasses import fields
    >>> [field.name for field in fields(FetchResult)]
    ['folder', 'downloaded', 'title', 'licence', 'citation', 'layout']
    """

    folder: Path
    downloaded: bool
    title: str
    licence: str
    citation: str
    layout: str


def fetch(
    name: str | os.PathLike[str], *, data: str | os.PathLike[str] | None = None
) -> FetchResult:
    """Download a corpus to ``data/name``, unless it is there. A failure leaves nothing behind.

    Parameters
    ----------
    name
        One of the public corpora that the manual lists, such as ``"voxangeles"``, or the path of
        a ``.toml`` description of your own.
    data
        The folder of corpora. The default is ``SPEECHMANI_DATA``, or else your data directory.

    >>> from speechmani import jobs
    >>> jobs.fetch("timit", data=".")
    Traceback (most recent call last):
    speechmani.base._errors.SpeechmaniError: timit cannot be downloaded. Licensed by ...
    """
    about = read_description(os.fspath(name))
    folder = (data_folder() if data is None else Path(data)) / about.name
    is_missing = not (folder.is_dir() and any(folder.glob("[!.]*")))
    if is_missing and not about.is_downloadable:
        raise SpeechmaniError(
            f"{about.name} cannot be downloaded. {about.licence} Get it from {about.source}, and "
            f"put it in {folder}.\nIts layout: {about.layout}"
        )
    if is_missing:
        download(about, folder)
    return FetchResult(folder, is_missing, about.title, about.licence, about.citation, about.layout)
