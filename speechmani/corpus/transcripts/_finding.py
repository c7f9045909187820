"""Spelling out each recording's utterances, or its words if it has only those."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from speechmani.base import Segment
from speechmani.corpus._problems import Problem, some
from speechmani.corpus._records import Corpus, Recording
from speechmani.corpus.transcripts._spelling import Speller, Word


@dataclass(frozen=True, slots=True)
class SpeltUtterance(Segment):
    """An utterance, with its `words` and their pronunciations."""

    words: tuple[Word, ...] = ()


@dataclass(frozen=True)
class Transcripts:
    """The `utterances` of each recording that has any, and the `problems` met in finding them."""

    utterances: Mapping[str, tuple[SpeltUtterance, ...]]
    problems: tuple[Problem, ...]

    @property
    def words(self) -> Iterator[Word]:
        return (word for own in self.utterances.values() for each in own for word in each.words)

    @property
    def unspelt(self) -> Counter[str]:
        return Counter(w.text for w in self.words if not w.variants and not w.is_noise)

    def untranscribed(self, corpus: Corpus) -> list[Problem]:
        """A warning that names the recordings with no transcript, if only some have one."""
        known = {*self.utterances, *(problem.file for problem in self.problems)}
        names = [recording.name for recording in corpus.recordings if recording.name not in known]
        message = "no transcript was found, so there is nothing to align."
        return [Problem(some(names, 10), message, "warning")] if names and self.utterances else []


def find_transcripts(corpus: Corpus, speller: Speller) -> Transcripts:
    found = {each.name: tuple(_spelt(each, speller)) for each in corpus.recordings}
    empty = (r.name for r in corpus.recordings if r.utterances and not found[r.name])
    problems = (Problem(name, "its transcript is empty, so it is not aligned.") for name in empty)
    return Transcripts({name: own for name, own in found.items() if own}, tuple(problems))


def _spelt(recording: Recording, speller: Speller) -> Iterator[SpeltUtterance]:
    """Only what a person wrote or checked is a transcript."""
    trusted = recording.annotation.only("utterances", "words").where(lambda item: item.is_trusted)
    for s in trusted.utterances or trusted.words:
        if words := speller.words(s.label):
            yield SpeltUtterance(s.start, s.end, s.label, speaker=s.speaker, words=tuple(words))
