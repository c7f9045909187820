"""What a corpus is made of."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from speechmani.base import Segment, SpeechmaniError
from speechmani.corpus._annotation import Annotation, TierKey, Turn
from speechmani.corpus._labels import normalise
from speechmani.corpus._problems import Problem, place

PREDICTED_TIER = "predicted"
CHECKED_TIER = "checked"
SHORTEST_S = 0.025
LOWEST_RATE = 4000
TOUCHING_S = 0.001
"""Two intervals that overlap by less than this were meant to touch."""
PAST_END_S = 0.05
"""Labels may outlast the audio by this much, as aligners that work in whole frames make them."""


@dataclass(frozen=True, slots=True)
class Tier:
    """One tier of an annotation file as it stands there, empty intervals included.

    `span` is the stretch of time that the file declares, if its format has one. Of the
    `untimed` segments the file gives only the order, so their times are spread evenly. ELAN
    names a tier's `participant` and its `parent` tier. `key` is the part of the recording's
    annotation that was read from it, if any.
    """

    name: str
    segments: tuple[Segment, ...]
    points: bool = False
    span: tuple[float, float] | None = None
    untimed: frozenset[Segment] = frozenset()
    participant: str = ""
    parent: str = ""
    key: TierKey | None = field(default=None, compare=False)

    @property
    def has_intervals(self) -> bool:
        """Whether it is the kind of tier whose labels have a start and an end of their own."""
        return not self.points and not (self.untimed and self.untimed.issuperset(self.segments))


@dataclass(frozen=True, slots=True)
class Recording:
    """An audio file, or mono `samples` in memory, and what is known about it.

    `name` is the audio's path within the corpus, with forward slashes. `channel` counts from 1,
    and None is the mean of all. `segments` are the phones: sorted, inside the audio, normalised
    and mapped, and apart unless their speakers differ. Time that they leave out is unlabelled.
    With `turns`, `utterances`, `words` and `vot` they make up the `annotation`, and `speaker` says
    whose the items are that name nobody. Its `speaker_status` is ``assumed`` if nothing named them,
    and ``unsorted`` if the corpus proved to hold several voices that cannot be told apart.
    `dialogue` holds the lines of an untimed transcript that says whose each one is.

    With `tokens_only`, the segments are all that is to be labelled. `tiers` are those of the
    annotation file, untouched. `offered` are the stretches that worksheets have already put to the
    user, filled in or not. `label_files` are all the files that were paired with it, those that
    gave no labels too. The excerpt of one turn has an `offset_s`, its start in the audio file,
    and `ceded` stretches, whose words are taken to be another speaker's.
    """

    name: str
    path: Path
    speaker: str
    duration_s: float
    sample_rate: int
    channel: int | None = None
    segments: tuple[Segment, ...] = field(default=(), repr=False)
    tokens_only: bool = False
    tiers: tuple[Tier, ...] = field(default=(), repr=False)
    offered: tuple[Segment, ...] = field(default=(), repr=False)
    samples: np.ndarray | None = field(default=None, repr=False, compare=False)
    label_files: tuple[Path, ...] = field(default=(), repr=False, compare=False)
    turns: tuple[Turn, ...] = field(default=(), repr=False)
    utterances: tuple[Segment, ...] = field(default=(), repr=False)
    words: tuple[Segment, ...] = field(default=(), repr=False)
    vot: tuple[Segment, ...] = field(default=(), repr=False)
    offset_s: float | None = field(default=None, repr=False)
    excerpt_of: str | None = field(default=None, repr=False)
    ceded: tuple[Segment, ...] = field(default=(), repr=False)
    speaker_status: Literal["named", "assumed", "unsorted"] = field(default="named", repr=False)
    dialogue: tuple[Segment, ...] = field(default=(), repr=False)

    @property
    def file(self) -> str:
        """The name of the whole recording, which for an excerpt is not its own."""
        return self.excerpt_of or self.name

    @classmethod
    def from_samples(
        cls,
        samples: ArrayLike,
        sample_rate: int,
        *,
        name: str = "recording",
        speaker: str = "speaker",
        segments: Iterable[Segment] = (),
    ) -> Self:
        """Copy mono or (samples, channels) sound. Channels are averaged, and integers scaled to ±1.

        >>> Recording.from_samples(np.zeros(8000), 16000, name="take").duration_s
        0.5
        """
        sound = _mono(np.asarray(samples), name)
        if sample_rate % 1 or sample_rate <= 0:
            raise SpeechmaniError(f"{name}: sample_rate is {sample_rate}. Give it in whole Hz.")
        if fault := unfit_for_speech(duration_s := len(sound) / sample_rate, sample_rate):
            raise SpeechmaniError(f"{name}: {fault}")
        labels = _validated(segments, duration_s, name)
        return cls(
            name, Path(name), speaker, duration_s, int(sample_rate), segments=labels, samples=sound
        )

    def with_segments(self, segments: Iterable[Segment]) -> Self:
        """The same recording with these labels in place of its own."""
        return replace(self, segments=_validated(segments, self.duration_s, self.name))

    @property
    def annotation(self) -> Annotation:
        return Annotation(self.turns, self.utterances, self.words, self.segments, self.vot)

    def with_annotation(self, annotation: Annotation) -> Self:
        """The same recording with this annotation in place of its own."""
        return replace(
            self,
            turns=annotation.turns,
            utterances=annotation.utterances,
            words=annotation.words,
            segments=annotation.phones,
            vot=annotation.vot,
        )


@dataclass(frozen=True, slots=True)
class Token:
    """One sound: from `start` to `end` seconds in `file`, the audio's path within the corpus."""

    file: str
    speaker: str
    start: float
    end: float

    @classmethod
    def of(cls, recording: Recording, segment: Segment) -> Self:
        """Where a segment of a recording, or of an excerpt, lies in its file."""
        offset_s = recording.offset_s or 0.0
        return cls(
            recording.file, recording.speaker, offset_s + segment.start, offset_s + segment.end
        )


@dataclass(frozen=True, slots=True)
class Corpus:
    """The recordings under `root`, sorted by name. `inputs` are the files that hold its labels."""

    root: Path
    recordings: tuple[Recording, ...]
    problems: tuple[Problem, ...] = ()
    inputs: frozenset[Path] = field(default=frozenset(), repr=False)

    @classmethod
    def from_recordings(cls, recordings: Iterable[Recording]) -> Self:
        """A corpus with no folder. Each recording needs a name of its own.

        >>> len(Corpus.from_recordings([Recording.from_samples(np.zeros(800), 8000)]).recordings)
        1
        """
        if not (found := tuple(sorted(recordings, key=lambda recording: recording.name))):
            raise SpeechmaniError("A corpus needs at least one recording.")
        name, count = Counter(recording.name for recording in found).most_common(1)[0]
        if count > 1:
            raise SpeechmaniError(f"{count} recordings are named {name!r}. Give each its own name.")
        return cls(Path("corpus"), found)


def unfit_for_speech(duration_s: float, sample_rate: int) -> str | None:
    if sample_rate < LOWEST_RATE:
        return f"its rate, {sample_rate} Hz, is too low for speech. Leave it out."
    if duration_s < SHORTEST_S:
        return (
            f"it is too short: {duration_s * 1000:.0f} ms, and one analysis window needs "
            f"{SHORTEST_S * 1000:.0f} ms. Leave it out, or cut it with more around it."
        )
    return None


def _mono(samples: np.ndarray, name: str) -> np.ndarray:
    is_shaped = samples.ndim == 1 or (samples.ndim == 2 and 0 < samples.shape[1] < len(samples))
    if not is_shaped or samples.dtype.kind not in "fiu" or not np.isfinite(samples).all():
        raise SpeechmaniError(
            f"{name}: give finite real numbers, of shape (samples,) or (samples, channels). "
            f"These are {samples.dtype} of shape {samples.shape}."
        )
    sound = samples.astype(np.float32).reshape(len(samples), *samples.shape[1:] or [1]).mean(axis=1)
    if samples.dtype.kind == "f":
        return sound
    return sound / 2.0 ** (8 * samples.itemsize - 1) - (samples.dtype.kind == "u")


def _validated(segments: Iterable[Segment], duration_s: float, name: str) -> tuple[Segment, ...]:
    kept, reached = [], defaultdict[str, float](float)
    for s in sorted(segments, key=lambda segment: segment.start):
        start, end = max(s.start, reached[s.speaker]), min(s.end, duration_s)
        if not (start < end and start - s.start < TOUCHING_S and s.end - end <= PAST_END_S):
            raise SpeechmaniError(
                f"{name}: {place(s)} has no length, overlaps the segment before it, or lies "
                f"outside the {duration_s:g} s of sound. Give its times in seconds."
            )
        kept.append(replace(s, start=start, end=end, label=normalise(s.label)))
        reached[s.speaker] = end
    return tuple(kept)
