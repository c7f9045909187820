"""Likely slips of the keyboard, which would split one phone or one speaker in two."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from speechmani.corpus._problems import Problems, quoted
from speechmani.corpus._records import Recording
from speechmani.corpus.tables._phone_map import mapped

# Each key is typed or pasted for any of the letters after it, most of them Greek or Cyrillic.
_SAME_LETTERS = {
    "g": "ɡ", ":": "ː꞉∶", "ə": "ǝә", "ɛ": "εԑ", "ɜ": "з", "ɑ": "α", "ɣ": "γ", "ɸ": "φϕф", "β": "ꞵ",
    "χ": "ꭓ", "θ": "ϑ", "ʃ": "∫", "ʒ": "ӡȝ", "ʔ": "ɂ", "ŋ": "η", "ɪ": "ɩι", "ʊ": "ɷ", "a": "а",
    "e": "е", "i": "і", "j": "ј", "o": "оο", "s": "ѕ", "x": "х",
}  # fmt: skip
# Some transcriptions contrast these, as Polish does t͡ʃ and tʃ.
_LOOK_ALIKES = {
    "'": "ʼ’‘′´ˈʻꞌ", "!": "ǃ", "|": "ǀ", "β": "ß", "ʒ": "Ʒ", "ʔ": "Ɂ?", "ø": "∅⌀", "ʌ": "Λ∧",
    "i": "ı", "p": "р", "c": "с", "y": "у", "tʃ": "ʧ", "dʒ": "ʤ", "ts": "ʦ", "dz": "ʣ",
    "": "\u0361\u035c\u200c\u200d ",
}  # fmt: skip
_TO_SAME = str.maketrans({odd: plain for plain, odds in _SAME_LETTERS.items() for odd in odds})
_TO_SAME |= {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}  # full-width ASCII
_TO_PLAIN = _TO_SAME | {ord(odd): plain for plain, odds in _LOOK_ALIKES.items() for odd in odds}
_PRAAT_TRIGRAPH = re.compile(r"\\[a-z:?][a-z0-9^-]")


def without_slips(
    root: Path, recordings: Sequence[Recording], problems: Problems
) -> list[Recording]:
    """Give a phone that is typed in two ways its commoner spelling, and warn of doubtful pairs."""
    same = {}
    labels = Counter(s.label for recording in recordings for s in recording.segments)
    first = {s.label: (r, s) for r in reversed(recordings) for s in reversed(r.segments)}
    for rare, common in _confusable(labels, _plain_label):
        recording, segment = first[rare]
        remedy = "If they are one phone, retype it or join them with --phone-map."
        if _plain_label(rare, _TO_SAME) == _plain_label(common, _TO_SAME):
            same[rare], remedy = common, "It is read as that."
        problems.note(recording.path)(
            f"at {segment.start:.3f} s the label {_spelled(rare, common)}, seen {labels[rare]}×, "
            f"looks like {_spelled(common, rare)}, seen {labels[common]}×. {remedy}"
        )
    trigraph = next(filter(_PRAAT_TRIGRAPH.search, labels), None)
    if trigraph and not "".join(labels).isascii():
        problems.note(first[trigraph][0].path)(
            f"the label {quoted(trigraph)} is a Praat trigraph while others are in Unicode, so one "
            "phone may have two names. In Praat, choose Modify > Convert to Unicode."
        )
    speakers = Counter(
        s or r.speaker for r in recordings for s in {t.speaker for t in r.turns} or [""]
    )
    for rare, common in _confusable(speakers, _plain_name):
        problems.note(root)(
            f"the speakers {quoted(rare)} and {quoted(common)} are kept apart. If they are one "
            "person, spell them alike."
        )
    return [replace(each, segments=mapped(each.segments, same)) for each in recordings]


def _confusable(counts: Counter[str], plain: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    spellings = defaultdict(list)
    for text, _ in counts.most_common():
        spellings[plain(text)].append(text)
    for common, *rarer in spellings.values():
        yield from ((rare, common) for rare in rarer)


def _plain_label(label: str, letters: Mapping[int, str | int | None] = _TO_PLAIN) -> str:
    return unicodedata.normalize("NFD", label).translate(letters) or label


def _plain_name(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().strip(".")


def _spelled(label: str, other: str) -> str:
    """The label with the code points that tell it from the other, since the eye cannot."""
    codes = " ".join(f"U+{ord(letter):04X}" for letter in label if letter not in other)
    return f"{quoted(label)} ({codes})" if codes else quoted(label)
