"""A recording's results, and which of their intervals the user has checked."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from speechmani.base import PAUSE, Segment, Source
from speechmani.corpus._intervals import (
    around_middle,
    in_order,
    overlapping,
    overlay,
    runs,
    same_times,
)
from speechmani.corpus._labels import normalise
from speechmani.corpus._records import CHECKED_TIER, PREDICTED_TIER, Tier


@dataclass(frozen=True, slots=True)
class Interval(Segment):
    """A segment of a results folder, with the `source` of its label."""

    def __post_init__(self) -> None:
        pass


Tiers = Mapping[str, Sequence[Interval]]


@dataclass(frozen=True)
class Draft:
    """One recording's TextGrid in a results folder, with the corrections from segments.csv.

    `tiers` are those that we generate, by name. `other_tiers` came from the corpus, or the user
    added them. `marks` are the stretches on the tier ``checked``. `version` changes whenever the
    content does. `doubts` say why writing the file again could lose some of the user's work.
    """

    tiers: Tiers
    other_tiers: tuple[Tier, ...] = ()
    marks: tuple[Segment, ...] = ()
    version: str = ""
    doubts: tuple[str, ...] = ()

    @property
    def intervals(self) -> tuple[Interval, ...]:
        """The tier ``predicted``, or else the aligned phones of every speaker."""
        return tuple(in_order(s for name in phone_tiers(self.tiers) for s in self.tiers[name]))

    @property
    def phone_tiers(self) -> list[str]:
        return phone_tiers(self.tiers)

    def by_speaker(self) -> Iterator[tuple[str, Sequence[Interval], Sequence[Interval]]]:
        """Each speaker's name, if there are several, and their phones and words."""
        for name in phone_tiers(self.tiers):
            words = name.removesuffix("phones").removesuffix(PREDICTED_TIER) + "words"
            phones = [replace(s, label=normalise(s.label)) for s in self.tiers[name]]
            yield name.rpartition(" - ")[0], phones, self.tiers.get(words, ())

    @property
    def checked(self) -> tuple[Segment, ...]:
        """The checked phones, as labels to learn from."""
        found: list[Segment] = []
        for name in sorted(filter(holds_phones, self.tiers), key=PREDICTED_TIER.__eq__):
            checked = only_checked(self.tiers[name])
            found = overlay(found, [Segment(s.start, s.end, normalise(s.label)) for s in checked])
        return tuple(found)


def holds_phones(name: str) -> bool:
    return name == PREDICTED_TIER or name.rpartition(" - ")[2] == "phones"


def phone_tiers(names: Iterable[str]) -> list[str]:
    found = list(filter(holds_phones, names))
    return [PREDICTED_TIER] if PREDICTED_TIER in found else found


def only_checked(intervals: Iterable[Interval]) -> list[Interval]:
    return [interval for interval in intervals if interval.source == "checked"]


def as_checked(segment: Segment) -> Interval:
    return Interval(segment.start, segment.end, segment.label, source="checked")


def with_source(segment: Segment, tier: str) -> Interval:
    """What a model gave for that tier, as an interval."""
    if isinstance(segment, Interval):
        return segment
    source: Source = "given" if segment.confidence is None else "predicted"
    fields = segment.start, segment.end, segment.label, segment.confidence, segment.runner_up
    return Interval(*fields, source if tier == PREDICTED_TIER else "aligned")


def compare(
    found: Iterable[Segment],
    written: Sequence[Interval],
    marks: Sequence[Segment],
    written_marks: Sequence[Segment],
    *,
    gaps_are_pauses: bool,
) -> Iterator[Interval]:
    """Give each interval `found` its source: checked, if it differs or has been marked since.

    A guess that we ourselves put under the edge of an older mark has not been seen by anyone.
    """
    for segment in in_order(s for s in found if s.end > s.start):
        before, label = overlapping(written, segment), normalise(segment.label)
        same = [s for s in before if same_times(s, segment) and normalise(s.label) == label]
        is_marked = around_middle(marks, segment) and not around_middle(written_marks, segment)
        if same and not is_marked:
            yield same[0]
        elif same or label != PAUSE or (is_marked and gaps_are_pauses):
            yield as_checked(segment)
        else:  # Time that we left out is empty too. Only what the user has emptied is a pause.
            for start, end in runs(before):
                yield as_checked(Segment(max(start, segment.start), min(end, segment.end), PAUSE))


def marks_for(tiers: Tiers, marks: Iterable[Segment]) -> list[Segment]:
    """The tier ``checked``: the marks that the user worded, and ours over the rest."""
    own = [mark for mark in marks if mark.label != CHECKED_TIER]
    checked = (s for name in filter(holds_phones, tiers) for s in only_checked(tiers[name]))
    bare = in_order(interval for interval in checked if not around_middle(own, interval))
    return overlay([Segment(start, end, CHECKED_TIER) for start, end in runs(bare)], own)


def with_edit(
    intervals: Sequence[Interval], now: Interval, shown: Sequence[Interval]
) -> list[Interval] | None:
    """The tier with a row that was edited in the table, or None if the two contradict each other.

    `shown` are the intervals that the table had in that place.
    """
    rivals = [
        interval
        for interval in only_checked(overlapping(intervals, now))
        if not any(same_times(s, interval) and s.label == normalise(interval.label) for s in shown)
    ]
    rival = next((s for s in rivals if around_middle([s], now) or around_middle([now], s)), None)
    if rival is None:
        return overlay(overlay(intervals, [now]), rivals)
    # The boundaries were moved in Praat, and the label was changed in the table.
    if normalise(rival.label) in {now.label, *(s.label for s in shown if same_times(s, now))}:
        return overlay(intervals, [replace(rival, label=now.label)])
    return None
