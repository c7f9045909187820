"""Finding the files in a folder, and the recording that a path or a table's cell means."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from speechmani.corpus._problems import Problems
from speechmani.corpus._text import unreadable
from speechmani.corpus.audio._validation import AUDIO_SUFFIXES
from speechmani.corpus.formats._annotation import LABEL_SUFFIXES

_EXTENSIONS = frozenset({*AUDIO_SUFFIXES, *LABEL_SUFFIXES})
_KIND_FOLDER = re.compile(
    r"((wave?|audio|sound|flac|sph|mp3|recording|media|lab|label|text_?grid|annotation|alignment"
    r"|phn|phone|eaf|elan|praat|transcript|transcription)s?)([-_ ]?(files|\d+k(hz)?))?",
    re.IGNORECASE,
)

Parts = tuple[str, ...]


def list_files(folder: Path, problems: Problems) -> list[Path]:
    """Every file under `folder`, through links, but not the litter of macOS and Office."""
    files, visited = [], set()

    def report(error: OSError) -> None:
        problems.add(*unreadable(Path(error.filename), error).args)

    for parent, folders, names in os.walk(folder, onerror=report, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(filter(_is_visible, folders))
        files += [Path(parent, name) for name in sorted(filter(_is_visible, names))]
    return files


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "~$")) and name != "__MACOSX"


def stem_of(name: str) -> str:
    """The relative path without the extensions that we know, however it was spelled.

    >>> stem_of(r".\\dr1\\SA1.WAV.wav"), stem_of("take.2")
    ('dr1/SA1', 'take.2')
    """
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    stem = "/".join(part for part in parts if part not in ("", "."))
    if stem[(dot := stem.rfind(".")) :].lower() in _EXTENSIONS:
        return re.sub(r"\.(wav|flac|sph|mp3)$", "", stem[:dot], flags=re.IGNORECASE)
    return stem


def is_kind_folder(name: str) -> bool:
    """Whether a folder is named for the kind of file in it, like ``wav`` and ``TextGrids``."""
    return bool(_KIND_FOLDER.fullmatch(name))


class Names:
    """Relative paths, looked up by the path of a file that belongs with one of them.

    >>> names = Names(["wav/ana/1.wav", "wav/ben/1.wav", "wav/ben/2.wav"])
    >>> names.find("lab/ana/1.lab"), names.find("2.TextGrid"), names.find("ana/2.TextGrid")
    (['wav/ana/1.wav'], ['wav/ben/2.wav'], [])
    >>> names.find("1.TextGrid")
    ['wav/ana/1.wav', 'wav/ben/1.wav']
    """

    def __init__(self, names: Iterable[str], root_name: str = "") -> None:
        self._root_name = _folded(root_name)
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        self._by_key: dict[Parts, list[str]] = defaultdict(list)
        self._by_tail: dict[Parts, list[str]] = defaultdict(list)
        self._by_pattern: dict[Parts, list[str]] = defaultdict(list)
        for name in names:
            self._by_stem[stem_of(name)].append(name)
            parts = _parts(name)
            self._by_key[key := _without_kinds(parts)].append(name)
            for start in range(1, len(key)):
                self._by_tail[key[start:]].append(name)
            for index, part in enumerate(parts[:-1]):
                if is_kind_folder(part):
                    self._by_pattern[_wildcard(parts, index)].append(name)

    def exact(self, name: str) -> list[str]:
        return self._by_stem.get(stem_of(name), [])

    def find(self, name: str) -> list[str]:
        """The closest matches. Several mean that `name` is ambiguous.

        Speakers share stems, so a folder in `name` is never passed over unless it is named for a
        kind of file, stands parallel to such a folder, or lies above the corpus.
        """
        if found := self.exact(name):
            return found
        parts = _parts(name)
        key = _without_kinds(parts)
        if found := self._by_key.get(key) or self._by_tail.get(key, []):
            return _prefer_same_case(found, name)
        is_absolute = re.match(r"[/\\]|[A-Za-z]:", name)
        for start in range(1, len(parts)):
            is_above = is_absolute or parts[start - 1] == self._root_name
            if is_above and (found := self._by_key.get(_without_kinds(parts[start:]), [])):
                return _prefer_same_case(found, name)
        patterns = (_wildcard(parts, index) for index in range(len(parts) - 1))
        found = [match for pattern in patterns for match in self._by_pattern.get(pattern, [])]
        return _prefer_same_case(found, name)


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def _parts(name: str) -> Parts:
    return tuple(_folded(stem_of(name)).split("/"))


def _without_kinds(parts: Parts) -> Parts:
    return (*(part for part in parts[:-1] if not is_kind_folder(part)), parts[-1])


def _wildcard(parts: Parts, index: int) -> Parts:
    return (*parts[:index], "*", *parts[index + 1 :])


def _prefer_same_case(found: list[str], name: str) -> list[str]:
    """``i.wav`` and ``I.wav`` are different vowels."""
    stem = stem_of(name).rpartition("/")[2]
    return [match for match in found if stem_of(match).rpartition("/")[2] == stem] or found
