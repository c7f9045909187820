"""Who speaks in each recording."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from speechmani.base import SpeechmaniError
from speechmani.corpus._labels import normalise
from speechmani.corpus._problems import Problems, quoted, some
from speechmani.corpus.reading._file_names import is_kind_folder, stem_of
from speechmani.corpus.reading._label_files import LabelFile
from speechmani.corpus.reading._layout import Layout
from speechmani.corpus.tables._label_table import LabelTable

_PLACEHOLDER = re.compile(
    r"(speaker|spkr?|s|participant|p|consultant|subject|unknown|none|[a-z])?[ _-]?0?\d?",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"(speaker|spkr?)[ _-]?0?\d", re.IGNORECASE)


class Speakers(NamedTuple):
    """A recording's `own` speaker, and the `names` to give those whom its files name.

    If nothing names its speaker, that `is_assumed` to be the corpus's only one.
    """

    own: str
    names: dict[str, str]
    is_assumed: bool = False


def name_speakers(
    root: Path,
    layout: Layout,
    files: Mapping[str, Sequence[LabelFile]],
    pattern: str | None,
    problems: Problems,
) -> dict[str, Speakers]:
    """A lone speaker comes from a table, the pattern, ``utt2spk``, the tiers or the subfolder.

    The first of those wins. Unless turns are stated, a lone speaker's items need name nobody.
    """
    folders = _by_subfolder(layout.audio)
    matched = {} if pattern is None else _by_pattern(root, layout, pattern, problems)
    tables = [layer for layer in reversed(layout.layers) if isinstance(layer, LabelTable)]
    seen = Counter(s for own in files.values() for s in {s for f in own for s in f.speakers})
    result = {}
    for name, own in files.items():
        rows = [table.segments.get(name, []) for table in (*tables, layout.kaldi_speakers)]
        *listed, kaldi = [{s.speaker for s in each} - {""} for each in rows]
        timed = {s.speaker for each in rows for s in each if s.end < math.inf} - {""}
        stated = [file.speakers for file in own]
        everyone, stem = {""}.union(*listed, kaldi, *stated), stem_of(name)
        if any(len(names) > 1 for names in (timed, *stated)):
            # A diariser calls somebody in every recording SPEAKER_00.
            local = {s for s in everyone if _NUMBERED.fullmatch(s) and seen[s] > 1}
            result[name] = Speakers(stem, {s: f"{stem}/{s}" if s in local else s for s in everyone})
            continue
        tiers = [{s for s in names if not _PLACEHOLDER.fullmatch(s)} for names in stated]
        choices = (*listed, {matched.get(name, "")} - {""}, kaldi, *tiers, {folders[name]} - {""})
        speaker, *others = sorted(next(filter(None, choices), [normalise(root.name) or "speaker"]))
        if others:
            problems.add(
                layout.audio[name],
                f"it is listed under the speakers {some(map(quoted, [speaker, *others]))}, with no "
                "times. Say when each of them speaks, or list only one.",
            )
            speaker = stem
        has_turns = any("turns" in file.levels for file in own)
        names = dict.fromkeys(everyone, speaker if has_turns else "")
        result[name] = Speakers(speaker, names, is_assumed=not any(choices))
    return result


def _by_pattern(root: Path, layout: Layout, pattern: str, problems: Problems) -> dict[str, str]:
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
    found = {name: match[1] for name, match in matches.items() if match and match[1]}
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


def _by_subfolder(names: Iterable[str]) -> dict[str, str]:
    """The part of each folder's path that tells it from the others.

    >>> _by_subfolder(["wav/ana/1.wav", "wav/ben/1.wav"])
    {'wav/ana/1.wav': 'ana', 'wav/ben/1.wav': 'ben'}
    """
    folders = {n: [p for p in n.split("/")[:-1] if not is_kind_folder(p)] for n in names}
    levels = zip(*folders.values(), strict=False)
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
    return {
        name: normalise("/".join(parts[shared:] or parts[-1:])) for name, parts in folders.items()
    }
