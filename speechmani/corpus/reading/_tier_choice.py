"""Which tier of which file holds a recording's phones."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import lru_cache
from pathlib import Path
from statistics import median

from speechmani.base import UNKNOWN, Segment
from speechmani.corpus._labels import is_silence, normalise
from speechmani.corpus._problems import FileError, NotLabelsError, Problems, place, quoted, some
from speechmani.corpus._records import CHECKED_TIER, PREDICTED_TIER, Recording, Tier
from speechmani.corpus.formats._annotation import GENERIC_SUFFIXES, LABEL_SUFFIXES, read_annotation

_NAMED_TIER_SUFFIXES = frozenset({".textgrid", ".eaf", ".csv", ".tsv", ".xlsx"})
_PHONE_NAME = re.compile(
    r"(ph|f)on(e|em|ema|eme|eman|emes|emas|es|os?|s|en?|align)?|phonemes?|phn|mau"
)
_SEGMENT_NAME = re.compile(r"seg|segs|segment(s|os|e|al)?|ph|phon[ae]tic|phonemic|ipa")
_WORD_NAME = re.compile(
    r"words?|wrd|ort|ortho\w*|kan|mots?|palabras?|palavras?|wort|syll\w*|morph\w*|gloss\w*"
    r"|utt|utterances?|sentences?|phrases?|translations?|notes?|comments?|tones?"
)
_WORDS = re.compile(r"\b(words?|wrd|ort(-mau)?|mots?|palabras?|palavras?|wort)$", re.IGNORECASE)
_NEVER_PHONES = re.compile(
    r"(language|lang|lg|speaker|participant)s?([-_ ]?(id|tag|code)s?)?(@.*)?"
)


class Fit(IntEnum):
    """How surely a tier holds phones."""

    WORDS = 0
    UNLABELLED = 1
    PHONES = 2


@dataclass(frozen=True)
class LabelFile:
    """A label file. An MLF or CTM has been read already, and brings one recording's `tiers`."""

    path: Path
    tiers: tuple[Tier, ...] | None = None


@dataclass(frozen=True)
class Choice:
    """A file's `tiers`, and the `tier` among them to learn from, if there is one."""

    path: Path
    tiers: tuple[Tier, ...]
    tier: Tier | None = None
    fit: Fit = Fit.UNLABELLED


@dataclass
class Chooser:
    """Chooses tiers across a corpus: the one that the user `wanted`, or else the phones.

    Only our own output has the tier ``predicted``, so other files give their phones in its place.
    """

    wanted: str | int | None
    problems: Problems
    prefer_predicted: bool = False
    ignored: Sequence[str] = ()
    transcribed: bool = False
    passed_over: list[NotLabelsError] = field(default_factory=list)
    _names_seen: dict[str, None] = field(default_factory=dict)
    _was_found: bool = False

    def choose(self, sources: Sequence[LabelFile], recording: Recording | None) -> Choice | None:
        """The best of one recording's label files. A broken one is reported and ends the search."""
        wants_words = str(self.wanted).lower() == "words"
        ordered = sorted(sources, key=lambda source: _rank(source.path, wants_words))
        choices: list[Choice] = []
        for index, source in enumerate(ordered):
            note = self.problems.note(source.path)
            try:
                tiers = source.tiers or read_annotation(source.path, recording=recording, note=note)
            except NotLabelsError as error:
                if source.path.suffix.lower() in GENERIC_SUFFIXES:
                    self.passed_over.append(error)
                elif not choices and not self.transcribed:
                    note(error.args[1])
                continue
            except FileError as error:
                self.problems.add(*error.args)
                return Choice(source.path, ())
            choices.append(Choice(source.path, tiers))
            with self.problems.catching():
                choices[-1] = self.choose_tier(source.path, tiers)
            if choices[-1].fit == Fit.PHONES:
                self._note_unread(source.path, ordered[index + 1 :])
                break
        # A phone tier that is still empty, beside a file of words, is simply not labelled yet.
        return max(choices, key=lambda c: (c.fit == Fit.PHONES, c.tier is not None), default=None)

    def choose_tier(self, path: Path, tiers: tuple[Tier, ...]) -> Choice:
        note = self.problems.note(path)
        self._names_seen.update(dict.fromkeys(tier.name for tier in tiers))
        predicted = [tier for tier in tiers if tier.name == PREDICTED_TIER]
        if self.prefer_predicted and predicted:
            self._was_found = True
            return Choice(path, tiers, predicted[-1], Fit.PHONES)
        if self.wanted is None or (self.wanted == PREDICTED_TIER and not predicted):
            tier = _likeliest(tiers, self._heeded(tiers), path, self.problems)
        elif len(tiers) == 1 and path.suffix.lower() not in _NAMED_TIER_SUFFIXES:
            tier = tiers[0]  # the format names no tiers, so there is nothing to choose
            self._was_found |= bool(matching_tiers(tiers, self.wanted))
        else:
            tier = self._wanted_among(tiers, path)
        if tier is None:
            return Choice(path, tiers)
        if not tier.has_intervals:
            kind = "holds points" if tier.points else "has labels with no times of their own"
            raise FileError(
                path,
                f"tier {quoted(tier.name)} {kind}, and phones need a start and an end. Align "
                "them in time, or choose another tier with --tier.",
            )
        if untimed := sorted(tier.untimed, key=lambda segment: segment.start):
            note(
                f"tier {quoted(tier.name)} has labels with no times of their own, which are left "
                f"out: {some(map(place, untimed))}. Align them in ELAN."
            )
        if not (labelled := _labelled(tier)):
            has_any = any(segment.label.strip() for segment in tier.segments)
            return Choice(path, tiers, tier, Fit.PHONES if has_any else Fit.UNLABELLED)
        if self.transcribed and self.wanted is None and not seems_to_hold_phones(tier):
            return Choice(path, tiers)
        if are_utterances(labelled) and self.wanted != PREDICTED_TIER:
            note(
                f"tier {quoted(tier.name)} holds sentences rather than phones, so it is not "
                "learned from as it stands. To align it and learn from that, give --spelling "
                "or --dictionary. If another tier has the phones, choose it with --tier."
            )
            return Choice(path, tiers)
        is_words = _look_like_words(labelled) or (self.wanted is None and _name_rank(tier) < 0)
        if is_words:
            note(
                f"tier {quoted(tier.name)} seems to hold words rather than phones. If another "
                "tier has the phones, choose it with --tier."
            )
        is_guess = self.wanted is None and (_name_rank(tier) < 2 or path.suffix.lower() == ".lab")
        return Choice(path, tiers, tier, Fit.WORDS if is_words and is_guess else Fit.PHONES)

    def report_unknown_tier(self, folder: Path) -> None:
        """A tier that no file has is a slip on the command line, not a fault in each file."""
        seen = [Tier(name, ()) for name in self._names_seen]
        for name in (name for name in self.ignored if seen and not matching_tiers(seen, name)):
            self.problems.note(folder)(f"--ignore-tier: no label file has a tier {quoted(name)}.")
        if self.wanted not in (None, PREDICTED_TIER) and self._names_seen and not self._was_found:
            self.problems.add(
                folder,
                f"no label file has a tier {quoted(str(self.wanted))}. Give --tier one of "
                f"{some(map(quoted, self._names_seen), 12)}, or its number.",
                "fatal",
            )

    def _heeded(self, tiers: tuple[Tier, ...]) -> list[Tier]:
        ignored = {id(tier) for name in self.ignored for tier in matching_tiers(tiers, name)}
        return [
            tier
            for tier in tiers
            if id(tier) not in ignored and not _NEVER_PHONES.fullmatch(tier.name.strip().lower())
        ]

    def _wanted_among(self, tiers: tuple[Tier, ...], path: Path) -> Tier:
        found = matching_tiers(tiers, self.wanted or "")
        if not found:
            raise FileError(path, no_such_tier(tiers, self.wanted or ""))
        self._was_found = True
        if len(found) > 1:
            self.problems.note(path)(
                f"{len(found)} tiers are named {quoted(found[0].name)}, and the first is used. "
                "Give --tier a number to choose another."
            )
        return found[0]

    def _note_unread(self, used: Path, others: Sequence[LabelFile]) -> None:
        for other in others:
            suffix = other.path.suffix.lower()
            if suffix in (".textgrid", ".eaf", ".phn", used.suffix.lower()):
                self.problems.note(other.path)(
                    f"not read, because its recording also has a {used.suffix} file. If this is "
                    "the one to use, remove the other, or name this one with --labels."
                )


def matching_tiers(tiers: Sequence[Tier], wanted: str | int) -> list[Tier]:
    """The tiers of that name; failing that, of that name in any case, or of that number."""
    name = normalise(str(wanted))
    exact = [tier for tier in tiers if normalise(tier.name) == name]
    loose = [tier for tier in tiers if normalise(tier.name).casefold() == name.casefold()]
    numbered = [tier for number, tier in enumerate(tiers, start=1) if str(number) == name]
    return numbered if isinstance(wanted, int) else exact or loose or numbered


def word_tier(tiers: Sequence[Tier]) -> Tier | None:
    """The last tier that is named for words."""
    return next((t for t in reversed(tiers) if t.has_intervals and _WORDS.search(t.name)), None)


def no_such_tier(tiers: Sequence[Tier], wanted: str | int) -> str:
    return f"it has no tier {quoted(str(wanted))}. Give --tier one of {_listed(tiers, tiers)}."


def _listed(some_tiers: Iterable[Tier], tiers: Sequence[Tier]) -> str:
    numbers = {id(tier): number for number, tier in enumerate(tiers, start=1)}
    return some((f"{quoted(tier.name)} ({numbers[id(tier)]})" for tier in some_tiers), 12)


def _rank(path: Path, wants_words: bool) -> int:
    suffix = path.suffix.lower()
    if wants_words and suffix == ".wrd":
        return -1
    return LABEL_SUFFIXES.index(suffix) if suffix in LABEL_SUFFIXES else len(LABEL_SUFFIXES)


def _likeliest(
    tiers: tuple[Tier, ...], heeded: list[Tier], path: Path, problems: Problems
) -> Tier | None:
    own = [tier for tier in heeded if not tier.name.startswith((PREDICTED_TIER, CHECKED_TIER))]
    usable = [t for t in own if _name_rank(t) >= 2 or (t.has_intervals and _labelled(t))]
    usable = [tier for tier in usable if not tier.points] or usable
    if not usable:
        if len(own) < len(heeded):
            problems.note(path)(
                f"its only labels are on the tier {PREDICTED_TIER}. In a results folder, the "
                f"checked ones are learned from. To trust them all, add --tier {PREDICTED_TIER}."
            )
        return next((t for t in own if t.has_intervals), None)
    best = max(map(_name_rank, usable))
    rivals = [tier for tier in usable if _name_rank(tier) == best]
    if best >= 2:
        rivals = [tier for tier in rivals if _labelled(tier)] or rivals[:1]
    elif len(rivals := [tier for tier in usable if _name_rank(tier) >= min(best, 0)]) > 1:
        # "Segments" are phones to one linguist and whole turns to another: trust the content.
        rivals = [t for t in rivals if not _look_like_words(_labelled(t))] or rivals
        rivals.sort(key=lambda t: (-_name_rank(t), median(s.duration_s for s in _labelled(t))))
    if len(rivals) > 1 and _name_rank(rivals[0]) == _name_rank(rivals[1]) >= 0:
        problems.note(path)(
            f"the phones could be on any of the tiers {_listed(rivals, tiers)}, and the first of "
            "these is used. Choose with --tier."
        )
    return rivals[0]


def _name_rank(tier: Tier) -> int:
    """3 for "phones", 2 for "Ana - phones", 1 for "segments", -1 for "words", and else 0."""
    plain = unicodedata.normalize("NFKD", tier.name).encode("ascii", "ignore").decode().lower()
    words = re.findall(r"[a-z]+|\d+", plain)
    if any(map(_PHONE_NAME.fullmatch, words)) and not {"notes", "comments"} & set(words):
        return 3 if len(words) == 1 else 2
    if any(map(_WORD_NAME.fullmatch, words)):
        return -1
    return int(any(map(_SEGMENT_NAME.fullmatch, words)))


def _labelled(tier: Tier) -> list[Segment]:
    return [s for s in tier.segments if not is_silence(normalise(s.label))]


def seems_to_hold_phones(tier: Tier) -> bool:
    labelled = _labelled(tier)
    if are_utterances(labelled) or _name_rank(tier) < 0 or not labelled:
        return False
    is_brief = median(segment.duration_s for segment in labelled) < 0.3
    return _name_rank(tier) >= 2 or (is_brief and not _look_like_words(labelled))


def are_utterances(labelled: Sequence[Segment]) -> bool:
    """Whether most labels are several words, or one long word that takes a second or more."""

    def is_utterance(s: Segment) -> bool:
        words, is_long = len(s.label.split()), s.duration_s > 1 and _count_letters(s.label) > 8
        return words > 2 or (words == 2 and s.duration_s > 0.5) or is_long

    return 2 * sum(map(is_utterance, labelled)) > len(labelled)


def _look_like_words(labelled: Sequence[Segment]) -> bool:
    """Phones' names have up to three letters (``bcl``), and short words last longer than phones."""
    known = [segment for segment in labelled if segment.label != UNKNOWN]
    if not known:
        return False
    letters = median(_count_letters(segment.label) for segment in known)
    return letters > 3 or (letters > 2 and median(s.duration_s for s in known) > 0.15)


@lru_cache(maxsize=4096)
def _count_letters(label: str) -> int:
    # Kaldi marks a phone's position with _B, and X-SAMPA a diacritic with _h.
    return sum(unicodedata.category(c) in ("Lu", "Ll", "Lo") for c in re.sub("_.", "", label))
