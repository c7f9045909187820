"""Which tiers of a file hold each speaker's turns, utterances, words and phones."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from speechmani.base import Segment
from speechmani.corpus._annotation import LEVELS, Level, TierKey
from speechmani.corpus._intervals import in_order, runs
from speechmani.corpus._labels import is_silence, normalise
from speechmani.corpus._problems import Problems, place, quoted, some
from speechmani.corpus._records import PREDICTED_TIER, Tier
from speechmani.corpus.reading._tier_levels import are_sentences, level_of, share_inside
from speechmani.corpus.reading._tier_names import TierName, matching_tiers, parse_name

_WANTED = 9


@dataclass(eq=False)
class _Candidate:
    """A tier, its labels that are not silence, and the `rank` of its claim to a `level`."""

    number: int
    tier: Tier
    name: TierName
    said: list[Segment]
    level: Level | None = None
    rank: int = 0

    @property
    def depth(self) -> int:
        """A translation depends on its original."""
        return int(self.level == "utterances" and bool(self.tier.parent))

    def __str__(self) -> str:
        return f"{quoted(self.tier.name)} ({self.number})"

    def has_same_speaker(self, better: "_Candidate") -> bool:
        """Tiers that name nobody are different people's if they are alike but for their times."""
        if self.name.speaker and better.name.speaker:
            return self.name.speaker == better.name.speaker
        if not self.name.speaker and self.rank != _WANTED:
            is_guess = self.rank <= 0 and self.level != "utterances"
            if is_guess or self.rank < better.rank or self.name.rest == better.name.rest:
                return True
        return self.rank != _WANTED and share_inside(self.said, better.said, 0.5) > 0.7


@dataclass
class TierChooser:
    """Chooses tiers across a corpus. The user may name those of the `phones` and `transcripts`.

    Only our own output has the tier ``predicted``, so other files give their phones in its place.
    """

    problems: Problems
    phones: str | int | None = None
    transcripts: Sequence[str] = ()
    ignored: Sequence[str] = ()
    is_transcribed: bool = False
    prefer_predicted: bool = False
    _seen: dict[str, None] = field(default_factory=dict)
    _found: set[str | int] = field(default_factory=set)

    def keyed(self, path: Path, tiers: Sequence[Tier]) -> tuple[Tier, ...]:
        """The tiers, each of those that are to be read with the `key` of its speaker and level."""
        self._seen.update(dict.fromkeys(tier.name for tier in tiers))
        candidates = self._candidates(path, tiers)
        chosen = [c for level in LEVELS for c in self._best(path, candidates, level)]
        levels = [c.level for c in chosen]
        named = {c.name.rest for c in chosen if levels.count(c.level) > 1}
        named |= {c.name.speaker for c in chosen}
        keys = {
            c.number: TierKey(c.name.speaker or c.name.rest * (c.name.rest in named), c.level)
            for c in chosen
            if c.level and self._is_timed(path, c) and not _is_blank(c.tier)
            if c.name.speaker or c.level != "turns"
        }
        owners = {c.number: c.name.speaker for c in candidates}
        own = (
            replace(tier, key=keys.get(n), participant=tier.participant or owners.get(n, ""))
            for n, tier in enumerate(tiers, start=1)
        )
        return (*own, *_implied_turns(candidates, chosen))

    def wanted_phones(self, tiers: Sequence[Tier]) -> list[Tier]:
        predicted = matching_tiers(tiers, PREDICTED_TIER) if self.prefer_predicted else []
        self._found.update([self.phones or ""] * bool(predicted))
        return predicted or ([] if self.phones is None else self._matching(tiers, [self.phones]))

    def report_unknown_tiers(self, folder: Path) -> None:
        """A tier that no file has is a slip on the command line, not a fault in each file."""
        choices = f"Choose from {some(map(quoted, self._seen), 12)}, or give a number."
        phones = [] if self.phones in (None, PREDICTED_TIER) else [self.phones]
        options = {"tier": phones, "transcript-tier": self.transcripts, "ignore-tier": self.ignored}
        for option, names in options.items():
            for name in (name for name in names if self._seen and name not in self._found):
                message = f"--{option}: no label file has a tier {quoted(str(name))}. {choices}"
                self.problems.add(folder, message, "warning" if names is self.ignored else "fatal")

    def _matching(self, tiers: Sequence[Tier], names: Sequence[str | int]) -> list[Tier]:
        found = {name: matching_tiers(tiers, name) for name in names}
        self._found.update(name for name in names if found[name])
        return [tier for matches in found.values() for tier in matches]

    def _candidates(self, path: Path, tiers: Sequence[Tier]) -> list[_Candidate]:
        ignored, transcripts, phones = (
            set(map(id, found))
            for found in (
                self._matching(tiers, self.ignored),
                self._matching(tiers, self.transcripts),
                self.wanted_phones(tiers),
            )
        )
        found = [
            _Candidate(number, tier, _name_of(tier, tiers), _said(tier))
            for number, tier in enumerate(tiers, start=1)
            if id(tier) in phones or (id(tier) not in ignored and not tier.points)
        ]
        sentences = defaultdict[str, list[Segment]](list)
        for c in (c for c in found if c.name.kind != "notes" and are_sentences(c.said)):
            sentences[c.name.speaker] += c.said
        for c in found:
            own = in_order(sentences.get(c.name.speaker, ())) if sentences else None
            c.level, c.rank = level_of(c.name, c.said, own, self.is_transcribed) or (None, 0)
            if id(c.tier) in phones and (c.name.kind == "results" or not are_sentences(c.said)):
                c.level, c.rank = "phones", _WANTED
            elif id(c.tier) in transcripts:
                c.level, c.rank = "utterances", _WANTED
            elif (c.level == "utterances" and self.transcripts) or (
                c.level != "phones" and not c.tier.has_intervals
            ):
                c.level = None
        return _without_weak_claims(found, self.is_transcribed)

    def _best(self, path: Path, candidates: list[_Candidate], level: Level) -> Iterator[_Candidate]:
        """Each speaker's best tier. Of two that tie, neither is read."""
        own = [c for c in candidates if c.level == level]
        own = [c for c in own if c.rank == _WANTED] or own
        rivals: dict[_Candidate, list[_Candidate]] = {}
        for c in sorted(own, key=lambda c: (-c.rank, not c.said, c.depth)):
            if (best := next(filter(c.has_same_speaker, rivals), None)) is None:
                rivals[c] = []
            elif c.rank == best.rank and c.said not in ([], best.said) and c.depth == best.depth:
                rivals[best].append(c)
        for best, tied in rivals.items():
            if not tied:
                yield best
            elif level == "phones" or (level == "utterances" and self.is_transcribed):
                self.problems.add(
                    path,
                    f"the {level} could be on any of the tiers {some([best, *tied])}, so none is "
                    f"read. Choose with --{'transcript-' * (level != 'phones')}tier. If they are "
                    f"different people's, name them as in “Ann - {level}”.",
                )

    def _is_timed(self, path: Path, c: _Candidate) -> bool:
        name = quoted(c.tier.name)
        if not c.tier.has_intervals:
            kind = "holds points" if c.tier.points else "has labels with no times of their own"
            remedy = "Phones need a start and an end: align them, or choose another with --tier."
            self.problems.add(path, f"tier {name} {kind}. {remedy}")
        elif c.tier.untimed:
            self.problems.note(path)(
                f"tier {name} has labels with no times of their own, which are left out: "
                f"{some(map(place, in_order(c.tier.untimed)))}. Align them in ELAN."
            )
        return c.tier.has_intervals

    def note_no_phones(self, path: Path, tiers: Sequence[Tier]) -> None:
        """Say why a tier that could be taken for phones is not."""
        if self.is_transcribed or any(
            parse_name(t.name).kind == "phones" and not _said(t) for t in tiers
        ):
            return
        has_sentences = any(are_sentences(_said(tier)) for tier in tiers)
        for number, tier in enumerate(tiers, start=1):
            name, level = parse_name(tier.name), tier.key and tier.key.level
            option = f"--tier {shlex.quote(name.role or str(number))}"
            is_doubtful = name.kind in ("", "phones") or self.wanted_phones(tiers) == [tier]
            if name.role == PREDICTED_TIER:
                advice = f"guesses. The checked ones are learned from. To trust all, add {option}"
            elif level == "utterances" and is_doubtful and are_sentences(_said(tier)):
                advice = "sentences rather than phones. To use them, add --spelling or --dictionary"
            elif not has_sentences and (
                level == "words" or (level == "utterances" and is_doubtful and _said(tier))
            ):
                advice = f"words rather than phones. To take them for phones, add {option}"
            else:
                continue
            self.problems.note(path)(f"tier {quoted(tier.name)} holds {advice}.")


def _without_weak_claims(found: list[_Candidate], is_transcribed: bool) -> list[_Candidate]:
    """Beside words or phones, a tier such as ``topic`` is more likely a note than a transcript."""
    sure = {c.level for c in found if c.said and (c.rank > 0 or c.level == "phones")}
    is_analysed = "words" in sure or ("phones" in sure and not is_transcribed)
    owners = {name for c in found for name in (c.tier.parent, c.name.speaker)}
    for c in found:
        is_note = c.level == "utterances" and c.rank <= 0 and c.tier.name not in owners - {""}
        is_syllables = c.name.kind == "syllables" and c.rank != _WANTED
        is_blank = c.level != "phones" and _is_blank(c.tier)
        if is_blank or (is_note and is_analysed) or (is_syllables and sure - {"phones", "vot"}):
            c.level = None
    return found


def _implied_turns(candidates: list[_Candidate], chosen: list[_Candidate]) -> Iterator[Tier]:
    """From a tier whose labels are people's names, and from phones that ``--tier`` passes over."""
    turns = defaultdict(list)
    heard = {c.name.speaker for c in chosen if c.level in ("phones", "turns")}
    for c in candidates:
        if c.level == "turns" and c in chosen and not c.name.speaker:
            for s in (s for s in c.said if s.label.strip().lower() != "speech"):
                turns[normalise(s.label)].append(s)
        elif c.level == "phones" and c.name.speaker and c.name.speaker not in heard:
            turns[c.name.speaker] += (Segment(*run, c.name.speaker) for run in runs(c.said, 0.2))
    for speaker, own in (each for each in turns.items() if each[1]):
        yield Tier(f"{speaker} - turns", tuple(own), key=TierKey(speaker, "turns"))


def _name_of(tier: Tier, tiers: Sequence[Tier]) -> TierName:
    """In ELAN, a tier is its participant's, or else the speaker's whose tier it depends on."""
    name = parse_name(tier.name)
    speaker = normalise(tier.participant) or name.speaker
    parent = next((each for each in tiers if tier.parent and each.name == tier.parent), None)
    if parent is None or speaker:
        return replace(name, speaker=speaker)
    above = _name_of(parent, [each for each in tiers if each is not tier])
    return replace(name, speaker=above.speaker, rest=above.rest)


def _is_blank(tier: Tier) -> bool:
    """Praat fills gaps with empty intervals. Elsewhere one is a stretch yet to be transcribed."""
    return not any(s.label.strip() or tier.span is None for s in tier.segments)


def _said(tier: Tier) -> list[Segment]:
    return in_order(s for s in tier.segments if not is_silence(normalise(s.label)))
