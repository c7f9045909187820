"""Whether a tier holds turns, utterances, words or phones, judged by its name and its labels."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from statistics import median

from speechmani.base import UNKNOWN, Segment
from speechmani.corpus._annotation import Level
from speechmani.corpus._intervals import around_middle
from speechmani.corpus.reading._tier_names import TierName

_NUMBERED_SPEAKER = re.compile(r"(speaker|spkr?)[ _-]?\d+|speech", re.IGNORECASE)
_LONGEST_PHONE_S = 0.3


def level_of(
    name: TierName, said: Sequence[Segment], sentences: Sequence[Segment] | None, is_talk: bool
) -> tuple[Level, int] | None:
    """The level of a tier's labels, and how surely its name says so.

    `sentences` are those that the file has of the tier's speaker, or None if it has nobody's.
    Where the corpus `is_talk`, a long label is more likely a short utterance than a phone.
    """
    kind = name.kind
    if kind in ("notes", "codes", "results"):
        return None
    if kind == "vot":
        return "vot", 1
    if not said:  # An empty tier of phones still keeps other tiers from being taken for them.
        return ("phones", 2) if kind == "phones" else ("utterances", -2)
    if kind == "speakers" or are_speakers(said, name.speaker):
        return "turns", 1
    as_utterances: tuple[Level, int]
    as_utterances = "utterances", {"": 0, "language": -1, "words": -1}.get(kind, 1)
    if kind == "utterances" or are_sentences(said):
        return None if kind == "syllables" else as_utterances
    is_wordy = _are_words(said)
    if kind == "words":
        return "words", 1 if name.rest else 2
    # One word in a file, on a tier named for phones, is the name of a class.
    if kind == "phones" and not (is_wordy and len({s.label for s in said}) > 1):
        return "phones", 2 if name.rest else 3
    is_brief = median(s.duration_s for s in said) < _LONGEST_PHONE_S
    is_spoken = sentences is None or kind == "segments" or share_inside(said, sentences) > 0.7
    if not is_wordy and is_spoken and (is_brief or not (is_talk or sentences)):
        return "phones", int(kind == "segments")
    if kind == "syllables":
        return None
    touching = sum(second.start - first.end < 0.01 for first, second in pairwise(said))
    is_running = 2 * touching >= len(said) and median(s.duration_s for s in said) < 1
    return ("words", 0) if is_running and kind != "language" else as_utterances


def share_inside(said: Sequence[Segment], other: Sequence[Segment], least: float = 0.0) -> float:
    """The share of labels that lie in one of the `other`, and fill at `least` that part of it."""
    pairs = ((s, around_middle(other, s)) for s in said)
    inside = sum(bool(host and s.duration_s >= least * host.duration_s) for s, host in pairs)
    return inside / max(len(said), 1)


def are_speakers(said: Sequence[Segment], speaker: str) -> bool:
    """Whether the labels say who speaks, or just that someone does."""
    return all(s.label == speaker or _NUMBERED_SPEAKER.fullmatch(s.label) for s in said)


def are_sentences(said: Sequence[Segment]) -> bool:
    """Whether most labels are several words, or one long word that takes a second or more."""

    def is_sentence(s: Segment) -> bool:
        words, is_long = len(s.label.split()), s.duration_s > 1 and _count_letters(s.label) > 8
        return words > 2 or (words == 2 and s.duration_s > 0.5) or is_long

    # In a conversation most utterances are one word, but most of the time goes to sentences.
    return 2 * sum(s.duration_s for s in said if is_sentence(s)) > sum(s.duration_s for s in said)


def _are_words(said: Sequence[Segment]) -> bool:
    """Phones' names have up to three letters (``bcl``), and short words last longer than phones."""
    if not (known := [segment for segment in said if segment.label != UNKNOWN]):
        return False
    letters = median(_count_letters(segment.label) for segment in known)
    return letters > 3 or (letters > 2 and median(s.duration_s for s in known) > 0.15)


@lru_cache(maxsize=4096)
def _count_letters(label: str) -> int:
    # Kaldi marks a phone's position with _B, and X-SAMPA a diacritic with _h.
    return sum(unicodedata.category(c) in ("Lu", "Ll", "Lo") for c in re.sub("_.", "", label))
