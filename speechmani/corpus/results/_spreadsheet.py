"""Telling what a spreadsheet did to a table from what its user typed.

A spreadsheet that saves in an old code page damages every cell that holds a letter outside it.
A user changes one cell, and the same text survives in others, such as its neighbours' `previous`.
"""

import codecs
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from speechmani.corpus._text import to_number


def is_in_unicode(path: Path) -> bool:
    """Whether it was surely saved in an encoding that holds every letter."""
    content = path.read_bytes()
    is_utf_8 = content.decode(errors="ignore").encode() == content and not content.isascii()
    return is_utf_8 or content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


class Damage:
    """`cells` pairs what we wrote with what stands there now."""

    def __init__(self, cells: Iterable[tuple[str, str]], *, is_unicode: bool) -> None:
        became: dict[str, Counter[str]] = defaultdict(Counter)
        for written, found in cells:
            became[written][found] += 1
        self._is_unicode = is_unicode
        self._written = set(became)
        vanished = {
            text: forms.most_common(1)[0]
            for text, forms in became.items()
            if not text.isascii() and text not in forms
        }
        self._forms = {
            text: form for text, (form, _) in vanished.items() if self._is_garbled(text, form)
        }
        # Windows saves a letter that its code page lacks as a similar one, such as ā as a.
        plainer = {
            text: (form, count)
            for text, (form, count) in vanished.items()
            if not self._is_unicode and form == _plain(text)
        }
        self._unclear = {t: form for t, (form, n) in plainer.items() if n > 1 and not self._forms}
        self._forms |= {text: form for text, (form, _) in plainer.items() if self._forms}

    def __bool__(self) -> bool:
        return bool(self._forms)

    def is_same(self, found: str, written: str) -> bool:
        """Whether the cell says what we wrote, or only what a spreadsheet makes of it."""
        is_same_number = found.isdigit() and to_number(found) == to_number(written)
        return found in (written, self._forms.get(written)) or is_same_number

    def is_unreadable(self, found: str, written: str) -> bool:
        """Whether a cell that differs may not say what the user typed."""
        if self._unclear.get(written) == found:
            return True
        is_lossy = not self._is_unicode or bool(self._forms)
        return is_lossy and found not in self._written and ("?" in found or not found.isascii())

    def _is_garbled(self, text: str, form: str) -> bool:
        if "?" in form or "\ufffd" in form:
            return True
        # UTF-8 that was opened in a code page has a character for each of its bytes.
        return not form.isascii() and (not self._is_unicode or _is_mojibake(text, form))


def _is_mojibake(text: str, form: str) -> bool:
    sizes = (len(text.encode()), len(text.encode()) - 1)  # one byte may be a space, and stripped
    is_all_letters = all(unicodedata.category(c) in ("Ll", "Lm", "Lo", "Mn") for c in form)
    return len(form) in sizes and not is_all_letters


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.replace("ɡ", "g").replace("ː", ":"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
