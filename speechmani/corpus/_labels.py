"""What a label means: its one spelling, and whether it is silence."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from speechmani.base import PAUSE, UNKNOWN
from speechmani.corpus._problems import Note

_SILENCES = {PAUSE, "sil", "silb", "sile", "silence", "sp", "pau", "pause", "h#", "epi", "#", "_"}
_SILENCES |= {"<p:>", "<p>", "<eps>", "!sil"}
# Joiners stay, because some scripts spell with them.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")


@lru_cache(maxsize=4096)
def normalise(label: str) -> str:
    """Composed Unicode, with no stray or invisible spaces. Letter case is kept.

    >>> normalise(" a\\u0303\\u00a0") == "\\u00e3"
    True
    """
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", label).split()))


@lru_cache(maxsize=4096)
def is_silence(label: str) -> bool:
    """Whether the label is empty, or one of the usual names for a pause.

    >>> [is_silence(label) for label in ("h#", "SIL", "<sil>", "", "s")]
    [True, True, True, True, False]
    """
    name = label.lower()
    return name in _SILENCES or (len(name) > 3 and name.strip("<>[]()") in _SILENCES - {PAUSE})


def note_lost_letters(labels: Iterable[str], path: Path, note: Note) -> None:
    """Excel's plain CSV has a ? for each letter outside the system's code page."""
    letters = "".join(set(labels) - {UNKNOWN})
    has_ipa = letters.encode("cp1252", "replace").decode("cp1252") != letters
    if "?" in letters and not has_ipa and path.suffix.lower() != ".xlsx":
        note(
            "some labels hold a ?. That is right in X-SAMPA, but a spreadsheet also writes it for "
            "IPA letters that it has lost: if so, save the table again as CSV UTF-8 or .xlsx."
        )
