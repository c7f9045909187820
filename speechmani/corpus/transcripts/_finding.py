"""Spelling out each recording's utterances, or its words if it has only those."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from speechmani.corpus._problems import Problem, some
from speechmani.corpus._records import Corpus, Recording, Tier
from speechmani.corpus.transcripts._spelling import Speller, Word


@dataclass(frozen=True)
class Turn:
    """The `words` said between two times. `speaker` is empty if the recording has only one."""

    start: float
    end: float
    words: tuple[Word, ...]
    speaker: str
    tier: Tier


@dataclass(frozen=True)
class Transcripts:
    """The `turns` of each recording that has any, and the `problems` met in finding them."""

    turns: Mapping[str, tuple[Turn, ...]]
    problems: tuple[Problem, ...]

    @property
    def words(self) -> Iterator[Word]:
        return (word for turns in self.turns.values() for turn in turns for word in turn.words)

    @property
    def unspelt(self) -> Counter[str]:
        return Counter(w.text for w in self.words if not w.variants and not w.is_noise)

    def untranscribed(self, corpus: Corpus) -> list[Problem]:
        """A warning that names the recordings with no transcript, if only some have one."""
        known = {*self.turns, *(problem.file for problem in self.problems)}
        names = [recording.name for recording in corpus.recordings if recording.name not in known]
        message = "no transcript was found, so there is nothing to align."
        return [Problem(some(names, 10), message, "warning")] if names and self.turns else []


def find_transcripts(corpus: Corpus, speller: Speller) -> Transcripts:
    turns = {recording.name: tuple(_turns(recording, speller)) for recording in corpus.recordings}
    empty = (r.name for r in corpus.recordings if r.utterances and not turns[r.name])
    problems = (Problem(name, "its transcript is empty, so it is not aligned.") for name in empty)
    return Transcripts({name: own for name, own in turns.items() if own}, tuple(problems))


def _turns(recording: Recording, speller: Speller) -> Iterator[Turn]:
    level = "utterances" if recording.utterances else "words"
    tiers = {tier.key: tier for tier in recording.tiers}
    for s in recording.utterances or recording.words:
        if words := speller.words(s.label):
            tier = tiers.get((s.speaker, level), Tier("", ()))  # type: ignore[call-overload]
            yield Turn(s.start, s.end, tuple(words), s.speaker, tier)
