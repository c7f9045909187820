"""What was said in a recording, by whom, and when."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Literal, NamedTuple, Self, get_args

from speechmani.base import Segment

Level = Literal["turns", "utterances", "words", "phones", "vot"]
LEVELS: tuple[Level, ...] = get_args(Level)


class TierKey(NamedTuple):
    """Names one speaker's items of one level. They never overlap, so they make one tier."""

    speaker: str
    level: Level


@dataclass(frozen=True, slots=True)
class Turn(Segment):
    """A stretch in which `speaker` talks, on a `channel` of their own if they have one.

    Its label is the speaker's name. An empty one says that they do not talk there.
    """

    channel: int | None = None


@dataclass(frozen=True, slots=True)
class Annotation:
    """Turns hold utterances, utterances hold words, and words hold phones.

    An item belongs to the item above it that has the same speaker and covers its time. Each level
    is in order of time, and only items of different speakers overlap. Any level may be missing: a
    draft from an inventory has phones alone. If nobody is named, there are no turns, and the whole
    recording is one turn of its own speaker. `vot` marks the voice onset time of stops.

    >>> ann, carl = Segment(0, 2, "hi", speaker="Ann"), Segment(1, 3, "ho", speaker="Carl")
    >>> talk = Annotation(words=(ann, carl))
    >>> talk.speakers, [word.label for word in talk.of("Carl").words]
    (('Ann', 'Carl'), ['ho'])
    """

    turns: tuple[Turn, ...] = ()
    utterances: tuple[Segment, ...] = ()
    words: tuple[Segment, ...] = ()
    phones: tuple[Segment, ...] = ()
    vot: tuple[Segment, ...] = ()

    @classmethod
    def from_tiers(cls, tiers: Mapping[TierKey, Iterable[Segment]]) -> Self:
        """Each item gets its tier's speaker."""
        levels: dict[Level, list[Segment]] = defaultdict(list)
        for (speaker, level), items in tiers.items():
            own = (s if s.speaker == speaker else replace(s, speaker=speaker) for s in items)
            levels[level] += map(_as_turn, own) if level == "turns" else own
        return cls._of_levels(levels.__getitem__)

    @classmethod
    def joined(cls, parts: Iterable["Annotation"]) -> Self:
        """One annotation of parts that have different speakers, times or levels."""
        listed = list(parts)
        return cls._of_levels(lambda level: chain.from_iterable(p[level] for p in listed))

    def __getitem__(self, level: Level) -> tuple[Segment, ...]:
        return getattr(self, level)

    def __iter__(self) -> Iterator[Segment]:
        return chain.from_iterable(self[level] for level in LEVELS)

    def __bool__(self) -> bool:
        return any(self[level] for level in LEVELS)

    @property
    def speakers(self) -> tuple[str, ...]:
        """In order of name. The empty name stands for the recording's own speaker."""
        return tuple(sorted({item.speaker for item in self}))

    def tiers(self) -> dict[TierKey, list[Segment]]:
        """The tiers that have any item, by speaker and then from turns down to phones."""
        found = defaultdict(list)
        for level in LEVELS:
            for item in self[level]:
                found[item.speaker, level].append(item)
        return {TierKey(*key): found[key] for key in sorted(found, key=lambda key: key[0])}

    def where(self, is_kept: Callable[[Segment], object]) -> Self:
        return self._of_levels(lambda level: filter(is_kept, self[level]))

    def only(self, *levels: Level) -> Self:
        return self._of_levels(lambda level: self[level] if level in levels else ())

    def without(self, *levels: Level) -> Self:
        return self.only(*(level for level in LEVELS if level not in levels))

    def of(self, speaker: str) -> Self:
        return self.where(lambda item: item.speaker == speaker)

    def channel_of(self, speaker: str) -> int | None:
        return next((t.channel for t in self.turns if t.speaker == speaker and t.channel), None)

    def mapped(self, change: Callable[[Segment], Segment]) -> Self:
        return self._of_levels(lambda level: map(change, self[level]))

    @classmethod
    def _of_levels(cls, items: Callable[[Level], Iterable[Segment]]) -> Self:
        levels: dict[str, Any] = {
            level: tuple(sorted(items(level), key=lambda s: (s.start, s.end))) for level in LEVELS
        }
        return cls(**levels)


def _as_turn(s: Segment) -> Turn:
    if isinstance(s, Turn):
        return s
    return Turn(s.start, s.end, s.label, s.confidence, s.runner_up, s.source, s.speaker)
