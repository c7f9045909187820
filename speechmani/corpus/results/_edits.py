"""What the user changed in a TextGrid or ELAN file, judged against the version that they opened."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from speechmani.base import PAUSE, Segment
from speechmani.corpus._annotation import Level, TierKey
from speechmani.corpus._intervals import (
    SAME_TIME_S,
    around_middle,
    filled,
    in_order,
    overlapping,
    runs,
    within,
)
from speechmani.corpus._labels import normalise
from speechmani.corpus._records import CHECKED_TIER, Tier
from speechmani.corpus.results._corrections import as_checked, holds

_MARKED_SHARE = 0.9
"""A mark on one word does not confirm its whole utterance."""


@dataclass(frozen=True)
class Edits:
    """`renamed` are the new names of our tiers. `rest` are the tiers that are not ours.

    Renaming a tier of turns renames its speaker: `speakers` are the new names, by the old.
    """

    shown: dict[TierKey, Sequence[Segment]]
    changed: dict[TierKey, list[Segment]]
    renamed: dict[TierKey, str]
    speakers: dict[str, str]
    rest: list[Tier]


def find_edits(found: Sequence[Tier], origin: Sequence[Tier], *, tokens_only: bool) -> Edits:
    """An interval is an edit if it differs from the `origin`, or has been marked since."""
    rest, ours = list(found), {tier.key: tier for tier in origin if tier.key}
    paired = {key: now for key, was in ours.items() if (now := _take_named(rest, was.name))}
    strangers = [tier for tier in rest if not any(_is_named(tier, was.name) for was in origin)]
    renamed = {}
    # A speaker's turns may have the edges of their text, so the turns are looked for last.
    for key in sorted(ours.keys() - paired, key=lambda key: (key.level == "turns", key)):
        if now := _take_alike(strangers, ours[key]):
            rest.remove(now)
            paired[key], renamed[key] = now, now.name
    marks, old_marks = (_marked_time(tiers) for tiers in (rest, origin))
    changed = {
        key: list(_changed(now, ours[key], key.level, marks, old_marks, tokens_only))
        for key, now in paired.items()
    }
    shown = {key: tier.segments for key, tier in ours.items()}
    voices = [key for key in renamed if key.level == "turns" and key.speaker]
    speakers = {key.speaker: normalise(renamed.pop(key)) or key.speaker for key in voices}
    return Edits(dict(shown), changed, renamed, speakers, rest)


def is_marks(tier: Tier) -> bool:
    return _is_named(tier, CHECKED_TIER)


def _is_named(tier: Tier, name: str) -> bool:
    return normalise(tier.name).casefold() == normalise(name).casefold() and not tier.points


def _take_named(tiers: list[Tier], name: str) -> Tier | None:
    places = [at for at, tier in enumerate(tiers) if _is_named(tier, name)]
    return tiers.pop(places[-1]) if places else None


def _take_alike(tiers: list[Tier], was: Tier) -> Tier | None:
    """A renamed tier still has a third of the edges that we gave it."""

    def edges(tier: Tier) -> set[int]:
        return {round(1000 * t) for s in tier.segments if s.label for t in (s.start, s.end)}

    old = edges(was)
    shares = [len(old & edges(t)) / max(len(old | edges(t)), 1) * t.has_intervals for t in tiers]
    best = max(range(len(tiers)), key=lambda at: (shares[at], at), default=None)
    return tiers.pop(best) if best is not None and shares[best] > 1 / 3 else None


def _marked_time(tiers: Sequence[Tier]) -> list[Segment]:
    marks = (s for tier in filter(is_marks, tiers) for s in tier.segments if s.label.strip())
    return [Segment(start, end, CHECKED_TIER) for start, end in runs(in_order(marks))]


def _changed(
    now: Tier,
    was: Tier,
    level: Level,
    marks: Sequence[Segment],
    old_marks: Sequence[Segment],
    tokens_only: bool,
) -> Iterator[Segment]:
    old = [s for s in was.segments if s.label or level == "phones"]
    span = (min(s.start for s in old), max(s.end for s in old)) if old else (0.0, 0.0)
    whole = filled(replace(now, segments=tuple(s for s in now.segments if s.duration_s > 0)), span)
    for segment in map(as_checked, whole.segments):
        same = holds(old, segment, SAME_TIME_S)
        # A guess that we ourselves put under an older mark has not been seen by anyone.
        is_marked = _is_under(marks, segment, level) and not _is_under(old_marks, segment, level)
        if same and not is_marked:
            continue
        if same or segment.label or (is_marked and level == "phones" and not tokens_only):
            yield segment
        else:  # Time that we left out is empty too. Only what the user has emptied is a pause.
            for start, end in runs(overlapping(old, segment)):
                yield within(replace(segment, label=PAUSE), start, end)


def _is_under(marks: Sequence[Segment], segment: Segment, level: Level) -> bool:
    mark = around_middle(marks, segment)
    if mark is None or level in ("phones", "vot"):
        return mark is not None
    return within(segment, mark.start, mark.end).duration_s >= _MARKED_SHARE * segment.duration_s
