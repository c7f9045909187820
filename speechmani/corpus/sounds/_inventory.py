"""A language's inventory: the labels of its phones, and how each one sounds."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from speechmani.base import PAUSE, SpeechmaniError, StrPath, warn
from speechmani.corpus._labels import is_silence, normalise
from speechmani.corpus._problems import FileError, quoted
from speechmani.corpus._text import read_text
from speechmani.corpus.sounds._alphabets import ipa_of, is_one_phone
from speechmani.corpus.sounds._ipa import articulations, chart_spelling

MOST_PHONES = 500
_MOST_LETTERS = 4
_ENCODING_ADVICE = " If you typed something else, the encoding is the cause: save it as UTF-8."
_COMMENT = re.compile(r"(^|\s)#.*")
_BRACKETS = re.compile(r"^[/\[]|[/\]]$")
# X-SAMPA writes a syllabic n as "n=" and a click as "=\", and neither gives a sound to a name.
_ENTRY = re.compile(r"(\S+)\s+=\s+(\S+)|([^\s=]+)=([^\s\\]\S*)|(\S+)")


@dataclass(frozen=True)
class Inventory:
    """`sounds` gives each label's IPA. `silence` is the label that pauses get.

    >>> Inventory.of("a, i, k  sh = ʃ  sil")
    Inventory(sounds={'a': 'a', 'i': 'i', 'k': 'k', 'sh': 'ʃ'}, silence='sil')
    >>> Inventory.of(["IY", "SH"]).sounds
    {'IY': 'i', 'SH': 'ʃ'}
    """

    sounds: Mapping[str, str]
    silence: str = PAUSE

    @classmethod
    def of(cls, phones: str | Iterable[str] | Mapping[str, str]) -> "Inventory":
        """From the text of an inventory file, a list of phones, or each name's IPA."""
        if isinstance(phones, Mapping):
            entries = [(normalise(name), normalise(sound)) for name, sound in phones.items()]
        else:
            entries = list(_entries(phones if isinstance(phones, str) else "\n".join(phones)))
        silences = [name for name, _ in entries if is_silence(name)]
        entries = [(name, sound) for name, sound in entries if not is_silence(name)]
        if not 2 <= len(entries) <= MOST_PHONES:
            raise SpeechmaniError(
                f"An inventory lists from 2 to {MOST_PHONES} phones, and this one has "
                f"{len(entries):,}. Separate the phones with spaces or commas, as in “a i u p t k”."
            )
        known = ipa_of(name for name, sound in entries if not sound)
        sounds = {name: _checked(name, sound or known.get(name)) for name, sound in entries}
        _refuse_duplicates(entries)
        return cls(sounds, silences[0] if silences else PAUSE)

    def mapped(self, phone_map: Mapping[str, str]) -> "Inventory":
        """Under a phone map's names. A phone that others are merged into keeps its own sound."""
        renamed = {phone_map.get(name, name): sound for name, sound in self.sounds.items()}
        renamed |= {name: sound for name, sound in self.sounds.items() if name not in phone_map}
        silence = next(filter(is_silence, filter(None, renamed)), self.silence)
        sounds = {name: sound for name, sound in renamed.items() if not is_silence(name)}
        return Inventory(sounds, phone_map.get(silence, silence))


def read_inventory(path: str | os.PathLike[str]) -> Inventory:
    """Read a text file of phones, separated by white space or commas.

    They are IPA, ARPAbet, TIMIT's symbols or X-SAMPA, or else written as ``name = IPA``.

    >>> _ = Path("phones.txt").write_text("a i  # vowels\\nng = ŋ", encoding="utf-8")
    >>> read_inventory("phones.txt").sounds
    {'a': 'a', 'i': 'i', 'ng': 'ŋ'}
    """
    text = read_text(Path(path))
    try:
        return Inventory.of(text)
    except SpeechmaniError as error:
        may_be_garbled = not str(error).replace("“", "").replace("”", "").isascii()
        raise FileError(Path(path), f"{error}{_ENCODING_ADVICE * may_be_garbled}") from None


def as_inventory(given: StrPath | Collection[str] | Inventory | None) -> Inventory | None:
    """From a file's path, or in a script from the phones themselves."""
    if isinstance(given, Inventory):
        return given
    if not isinstance(given, str | os.PathLike):
        return None if given is None else Inventory.of(given)
    looks_like_path = not isinstance(given, str) or re.search(r"[/.]", given) or " " not in given
    return (
        read_inventory(given)
        if looks_like_path or os.access(given, os.F_OK)
        else Inventory.of(str(given))
    )


def known_sounds(labels: Iterable[str], inventory: Inventory | None) -> dict[str, str]:
    """The IPA of the inventory's phones and of the `labels`. It is empty if most are unknown.

    >>> known_sounds(["a", "T3"], Inventory.of("a ng = ŋ")), known_sounds(["a", "T3", "T4"], None)
    ({'a': 'a', 'ng': 'ŋ'}, {})
    """
    listed = dict(inventory.sounds) if inventory else {}
    names = {*listed, *(label for label in labels if not is_silence(label))}
    sounds = ipa_of(sorted(names)) | listed
    return dict(sorted(sounds.items())) if 2 * len(sounds) > len(names) else {}


def _entries(text: str) -> Iterator[tuple[str, str]]:
    """Each name, and its sound if the text gives one."""
    for line in text.splitlines():
        for item in re.split("[,;]", _COMMENT.sub("", line)):
            for found in _ENTRY.findall(normalise(item)):
                name, sound, *_ = [_BRACKETS.sub("", each) for each in found if each] + [""]
                if name == "=":
                    raise SpeechmaniError(
                        f"{quoted(line.strip())} is incomplete. Write a name, “=” and its IPA, as "
                        "in “sh = ʃ”."
                    )
                if name:
                    yield name, sound


def _checked(name: str, sound: str | None) -> str:
    advice = f"If it is your name for a phone, give its sound on a line “{name[:20]} = IPA”."
    try:
        letters = articulations(sound or name)
    except SpeechmaniError as error:
        raise SpeechmaniError(str(error) if sound else f"{error} {advice}") from None
    if len(letters) > _MOST_LETTERS:
        raise SpeechmaniError(
            f"{quoted(sound or name)} is too long for one phone. Put spaces between the phones."
        )
    if not sound and not is_one_phone(name):
        spelt = " and then ".join(f"[{each.letter}]" for each in letters)
        if name.isascii():  # "sh" and "ng" are far more often spellings than IPA.
            raise SpeechmaniError(f"In IPA, “{name}” is {spelt}, and not one phone. {advice}")
        warn(f"The inventory's “{name}” is read as one phone: {spelt}.")
    return sound or name


def _refuse_duplicates(entries: list[tuple[str, str]]) -> None:
    seen: dict[str, str] = {}
    for name, _ in entries:
        if (first := seen.get(spelling := chart_spelling(name))) is not None:
            again = "twice" if first == name else f"twice, the second time as “{name}”"
            raise SpeechmaniError(f"“{first}” is listed {again}. Keep one of the two.")
        seen[spelling] = name
