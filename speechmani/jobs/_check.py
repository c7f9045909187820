"""List a corpus's problems, and count what it holds."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Unpack

from speechmani.base import PAUSE, UNKNOWN, CheckingOptions, Segment, StrPath, map_workers
from speechmani.corpus import FileError, Problem, Recording, read_blocks
from speechmani.jobs._transcripts import (
    asks_for_transcripts,
    open_transcribed,
    spelling_problems,
    transcripts_of,
)


@dataclass(frozen=True)
class PhoneCount:
    """A label's `tokens`, their total duration, and how many `speakers` have any.

    >>> PhoneCount("a", tokens=40, duration_s=3.2, speakers=2).tokens
    40
    """

    phone: str
    tokens: int
    duration_s: float
    speakers: int


@dataclass(frozen=True)
class SpeakerCount:
    """A speaker's audio or turns, and the part of it that lies in labelled `tokens`.

    >>> SpeakerCount("ana", recordings=3, duration_s=60.0, tokens=40, labelled_s=3.2).labelled_s
    3.2
    """

    speaker: str
    recordings: int
    duration_s: float
    tokens: int
    labelled_s: float


@dataclass(frozen=True)
class WordCount:
    """A word of the transcripts, its `tokens`, and each way in which it may be said."""

    word: str
    tokens: int
    variants: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class CheckResult:
    """Every problem, errors first, and counts of what is usable, the commonest phone first.

    A problem has a `file`, a `message` and a `severity`: ``"warning"``, ``"error"`` (something is
    left out) or ``"fatal"`` (the other commands would stop). The corpus is `ok` if it has only
    warnings. `transcribed` counts the recordings with a transcript, and with a spelling or a
    dictionary, `words` shows how those would be spelled out. `recordings` and `duration_s` total
    the usable audio.

    >>> CheckResult(problems=(), phones=(), speakers=(), unlabelled_tokens=0).ok
    True
    """

    problems: tuple[Problem, ...]
    phones: tuple[PhoneCount, ...]
    speakers: tuple[SpeakerCount, ...]
    unlabelled_tokens: int
    transcribed: int = 0
    words: tuple[WordCount, ...] = ()
    recordings: int = 0
    duration_s: float = 0.0

    @property
    def ok(self) -> bool:
        return all(problem.severity == "warning" for problem in self.problems)


def check(corpus: StrPath, **options: Unpack[CheckingOptions]) -> CheckResult:
    """Read a corpus as the other jobs would, and decode all its audio. Nothing is written.

    `options` are those of `CheckingOptions`. Bad files are listed in the result, never raised.

    >>> from pathlib import Path
    >>> from speechmani import jobs
    >>> Path("take.wav").touch()
    >>> print(jobs.check(".").problems[0])
    take.wav: the file is empty (0 bytes). Copy it again, or remove it.
    """
    with open_transcribed(corpus, options, CheckingOptions, quiet=True) as opened:
        read = opened.whole
        damage = list(map_workers(_damage, read.recordings, "Decoding audio"))
    sound = [r for r, problem in zip(read.recordings, damage, strict=True) if problem is None]
    problems = [*read.problems, *filter(None, damage)]
    transcripts = transcripts_of(read, options)
    if is_asked := asks_for_transcripts(options):
        problems += [*transcripts.problems, *spelling_problems(read, transcripts)]
        problems += transcripts.untranscribed(read)
    words = Counter(transcripts.words if is_asked else ())
    return CheckResult(
        problems=tuple(sorted(problems, key=lambda problem: problem.severity == "warning")),
        phones=_count_phones(sound),
        speakers=_count_speakers(sound),
        unlabelled_tokens=sum(s.label == UNKNOWN for r in sound for s in r.segments),
        transcribed=len(transcripts.utterances),
        words=tuple(WordCount(w.text, count, w.variants) for w, count in words.most_common()),
        recordings=len(sound),
        duration_s=sum(recording.duration_s for recording in sound),
    )


def _damage(recording: Recording) -> Problem | None:
    try:
        for _ in read_blocks(recording, recording.sample_rate):
            pass
    except FileError as error:
        return Problem(recording.name, error.args[1])
    return None


def _labelled(recording: Recording) -> list[Segment]:
    return [segment for segment in recording.segments if segment.label not in (UNKNOWN, PAUSE)]


def _count_phones(recordings: Sequence[Recording]) -> tuple[PhoneCount, ...]:
    durations, speakers = defaultdict(list), defaultdict(set)
    for recording in recordings:
        for segment in _labelled(recording):
            durations[segment.label].append(segment.duration_s)
            speakers[segment.label].add(segment.speaker or recording.speaker)
    counts = (PhoneCount(p, len(d), sum(d), len(speakers[p])) for p, d in durations.items())
    return tuple(sorted(counts, key=lambda count: (-count.tokens, count.phone)))


def _count_speakers(recordings: Sequence[Recording]) -> tuple[SpeakerCount, ...]:
    """In a recording with turns, a speaker's audio is their turns."""
    files, seconds, tokens = defaultdict(set), defaultdict[str, float](float), defaultdict(list)
    for r in recordings:
        for turn in r.turns or [Segment(0, r.duration_s, "")]:
            files[turn.speaker or r.speaker].add(r.name)
            seconds[turn.speaker or r.speaker] += turn.duration_s
        for segment in _labelled(r):
            tokens[segment.speaker or r.speaker].append(segment.duration_s)
    return tuple(
        SpeakerCount(who, len(files[who]), seconds[who], len(tokens[who]), sum(tokens[who]))
        for who in sorted({*files, *tokens})
    )
