"""Who speaks in each recording."""

import re
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path

from speechmani.base import SpeechmaniError
from speechmani.corpus._labels import normalise
from speechmani.corpus._problems import Problems, quoted, some
from speechmani.corpus.reading._file_names import is_kind_folder
from speechmani.corpus.reading._layout import Layout
from speechmani.corpus.tables._label_table import LabelTable


def find_speakers(
    root: Path, layout: Layout, pattern: str | None, problems: Problems
) -> dict[str, str]:
    """From a table, the pattern, ``utt2spk`` or the subfolder, in that order."""
    listed = dict(layout.speakers)
    if pattern is not None:
        listed |= _by_pattern(root, layout, pattern, problems)
    for table in (layer for layer in layout.layers if isinstance(layer, LabelTable)):
        listed |= table.speakers
    speakers = _by_subfolder(layout.audio, root.name)
    for name, found in listed.items():
        speakers[name] = "+".join(distinct := sorted(set(found)))
        if len(distinct) > 1:
            problems.note(layout.audio[name])(
                f"it has the speakers {some(map(quoted, distinct))}, who are treated as one. "
                "To keep them apart, give each a file of their own."
            )
    return speakers


def _by_pattern(
    root: Path, layout: Layout, pattern: str, problems: Problems
) -> dict[str, list[str]]:
    example = r"For ana_01.wav, use '^([a-z]+)_'."
    try:
        compiled = re.compile(normalise(pattern))
    except re.error as error:
        raise SpeechmaniError(
            f"--speaker-pattern {quoted(pattern)} is not a regular expression ({error}). {example}"
        ) from error
    if not compiled.groups:
        raise SpeechmaniError(
            f"--speaker-pattern {quoted(pattern)} has no group. Put brackets around the part that "
            f"is the speaker. {example}"
        )
    matches = {name: compiled.search(normalise(name)) for name in layout.audio}
    found = {name: [match[1]] for name, match in matches.items() if match and match[1]}
    if matches and not found:
        problems.add(
            root,
            f"--speaker-pattern {quoted(pattern)} matches no recording. It is searched in paths "
            f"such as {next(iter(matches))}.",
            "fatal",
        )
        return {}
    for name in (name for name in matches if name not in found):
        problems.note(layout.audio[name])(
            "--speaker-pattern does not match, so the subfolder is taken for the speaker. Widen "
            "the pattern, or rename the file."
        )
    return found


def _by_subfolder(names: Iterable[str], root_name: str) -> dict[str, str]:
    """The part of each folder's path that tells it from the others.

    >>> _by_subfolder(["wav/ana/1.wav", "wav/ben/1.wav"], "corpus")
    {'wav/ana/1.wav': 'ana', 'wav/ben/1.wav': 'ben'}
    """
    folders = {n: [p for p in n.split("/")[:-1] if not is_kind_folder(p)] for n in names}
    levels = zip(*folders.values(), strict=False)
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
    return {
        name: normalise("/".join(parts[shared:] or parts[-1:]) or root_name or "speaker")
        for name, parts in folders.items()
    }
