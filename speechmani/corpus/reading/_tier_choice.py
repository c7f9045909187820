"""Which tiers of a file hold each speaker's turns, utterances, words and phones."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from speechmani.base import Segment
from speechmani.corpus._annotation import LEVELS, Level, TierKey
from speechmani.corpus._intervals import in_order, runs
from speechmani.corpus._labels import normalise
from speechmani.corpus._problems import Problems, place, quoted, some
from speechmani.corpus._records import PREDICTED_TIER, Tier
from speechmani.corpus.reading._tier_claims import NAMED_BY_USER, Claim, claims_of
from speechmani.corpus.reading._tier_levels import are_sentences
from speechmani.corpus.reading._tier_names import matching_tiers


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
    _doubts: dict[Path, list[str]] = field(default_factory=dict)
    _seen: dict[str, None] = field(default_factory=dict)
    _found: set[str | int] = field(default_factory=set)

    def keyed(self, path: Path, tiers: Sequence[Tier]) -> tuple[Tier, ...]:
        """The tiers, each of those that are to be read with the `key` of its speaker and level."""
        self._seen.update(dict.fromkeys(tier.name for tier in tiers))
        claims = self._claims(tiers)
        chosen = [c for level in LEVELS for c in self._strongest(path, claims, level)]
        # The rest of a name is a speaker's only where it tells two tiers of one level apart.
        levels = Counter(c.level for c in chosen)
        named = {
            c.name.speaker or c.name.rest for c in chosen if c.name.speaker or levels[c.level] > 1
        }
        keys = {
            c: TierKey(c.name.speaker or (c.name.rest if c.name.rest in named else ""), c.level)
            for c in chosen
            if c.level and (c.name.speaker or c.level != "turns")
            if self._is_timed(path, c) and not c.is_blank
        }
        if all(c.level != "phones" for c in claims):
            self._doubts[path] = list(_doubts(claims, self.wanted_phones(tiers)))
        own = (
            replace(c.tier, key=keys.get(c), participant=c.tier.participant or c.name.speaker)
            for c in claims
        )
        return (*own, *_implied_turns(claims, chosen))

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

    def report_doubts(self, paths: Iterable[Path]) -> None:
        """Say why the tiers of these files that could be taken for phones are not."""
        for path in paths:
            for doubt in self._doubts.get(path, ()):
                self.problems.note(path)(doubt)

    def _matching(self, tiers: Sequence[Tier], names: Sequence[str | int]) -> list[Tier]:
        found = {name: matching_tiers(tiers, name) for name in names}
        self._found.update(name for name in names if found[name])
        return [tier for matches in found.values() for tier in matches]

    def _claims(self, tiers: Sequence[Tier]) -> list[Claim]:
        claims = claims_of(tiers, self._matching(tiers, self.ignored), self.is_transcribed)
        phones = set(map(id, self.wanted_phones(tiers)))
        transcripts = set(map(id, self._matching(tiers, self.transcripts)))
        for c in claims:
            if id(c.tier) in phones and (c.name.kind == "results" or not are_sentences(c.said)):
                c.level, c.rank = "phones", NAMED_BY_USER
            elif id(c.tier) in transcripts:
                c.level, c.rank = "utterances", NAMED_BY_USER
            elif c.level == "utterances" and self.transcripts:
                c.level = None
        return claims

    def _strongest(self, path: Path, claims: list[Claim], level: Level) -> Iterator[Claim]:
        """Each speaker's best tier. Of two that tie, neither is read."""
        own = [c for c in claims if c.level == level]
        own = [c for c in own if c.rank == NAMED_BY_USER] or own
        rivals: dict[Claim, list[Claim]] = {}
        for c in sorted(own, key=lambda c: c.strength, reverse=True):
            if (best := next(filter(c.has_same_speaker, rivals), None)) is None:
                rivals[c] = []
            elif c.strength == best.strength and c.said != best.said:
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

    def _is_timed(self, path: Path, c: Claim) -> bool:
        name = quoted(c.tier.name)
        if not c.tier.has_intervals:
            kind = "holds points" if c.tier.points else "has labels with no times of their own"
            remedy = "Align them in time, or choose another tier."
            self.problems.add(path, f"tier {name} {kind}. {remedy}")
        elif c.tier.untimed:
            self.problems.note(path)(
                f"tier {name} has labels with no times of their own, which are left out: "
                f"{some(map(place, in_order(c.tier.untimed)))}. Align them in ELAN."
            )
        return c.tier.has_intervals


def _doubts(claims: list[Claim], wanted: list[Tier]) -> Iterator[str]:
    has_sentences = any(are_sentences(c.said) for c in claims)
    for c in (c for c in claims if c.said):
        option = f"--tier {shlex.quote(c.name.role or str(c.number))}"
        is_unclear = c.level == "utterances" and (c.name.kind in ("", "phones") or c.tier in wanted)
        if c.name.role == PREDICTED_TIER:
            advice = f"guesses. The checked ones are learned from. To trust all, add {option}"
        elif is_unclear and are_sentences(c.said):
            advice = "sentences rather than phones. To use them, add --spelling or --dictionary"
        elif not has_sentences and (is_unclear or c.level == "words"):
            advice = f"words rather than phones. To take them for phones, add {option}"
        else:
            continue
        yield f"tier {quoted(c.tier.name)} holds {advice}."


def _implied_turns(claims: list[Claim], chosen: list[Claim]) -> Iterator[Tier]:
    """From a tier whose labels are people's names, and from phones that ``--tier`` passes over."""
    turns = defaultdict(list)
    heard = {c.name.speaker for c in chosen if c.level in ("phones", "turns")}
    for c in claims:
        if c.level == "turns" and c in chosen and not c.name.speaker:
            for s in (s for s in c.said if s.label.strip().lower() != "speech"):
                turns[normalise(s.label)].append(s)
        elif c.level == "phones" and c.name.speaker and c.name.speaker not in heard:
            turns[c.name.speaker] += (Segment(*run, c.name.speaker) for run in runs(c.said, 0.2))
    for speaker, own in (each for each in turns.items() if each[1]):
        yield Tier(f"{speaker} - turns", tuple(own), key=TierKey(speaker, "turns"))
