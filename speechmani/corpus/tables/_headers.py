"""The names under which a column is found, and the unit that a name gives its times."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from functools import lru_cache

_SECONDS = "s|secs?|seconds?|ss_msec|(hh_)?mm_ss(_m?s+)?"
_MILLISECONDS = "ms|msecs?|millisecs?|milliseconds?"
_UNIT = f"(_in)?(_({_SECONDS}|(?P<ms>{_MILLISECONDS})))?"
# Onset and offset are not here: one is also part of a syllable, and the other also a start.
_SPELLINGS = {
    "start": f"(?P<stem>(t_?|time_)?(start|begin)(_?time)?|[tx]_?min){_UNIT}",
    "end": f"(?P<stem>(t_?|time_)?(end|stop)(_?time)?|[tx]_?max){_UNIT}",
    "file": "(?P<stem>((audio|sound|wav)_?)?file(_?(name|path))?|audio|recording|path)",
    "label": "(?P<stem>labels?|phones?|phonemes?)",
    "text": "(?P<stem>text|annotation|transcript(ion)?|utterance|sentence)",
    "speaker": "(?P<stem>(speaker|talker|participant)(_?(id|name))?|spk)",
    "f1": "(?P<stem>f1)(_hz)?",
    "f2": "(?P<stem>f2)(_hz)?",
}


@lru_cache(maxsize=4096)
def plain_name(cell: str) -> str:
    """
    >>> plain_name("Start [s]"), plain_name("vowelStart"), plain_name("File(s)")
    ('start_s', 'vowel_start', 'file')
    """
    name = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", "_", unicodedata.normalize("NFKC", cell))
    return "_".join(re.findall(r"[^\W_]+", name.casefold().replace("(s)", "")))


def column_names(header: Sequence[str], known: Collection[str]) -> list[str]:
    """Each cell's plain name, or the `known` name that it spells, unless another has that one.

    >>> column_names(["Filename", "Begin Time - ms", "label", "phone"], {"file", "start", "label"})
    ['file', 'start', 'label', 'phone']
    """
    names = list(map(plain_name, header))
    for wanted in _SPELLINGS.keys() & set(known) - set(names):
        matches = (re.fullmatch(_SPELLINGS[wanted], name) for name in names)
        # ELAN exports one time in several units, of which any will do.
        stems = {match["stem"]: at for at, match in reversed(list(enumerate(matches))) if match}
        for at in stems.values():
            names[at] = wanted
    return names


def is_in_milliseconds(cell: str) -> bool:
    matches = (re.fullmatch(_SPELLINGS[name], plain_name(cell)) for name in ("start", "end"))
    return any(match and match["ms"] for match in matches)
