"""Keeping phones inside their words, words inside their utterances, and all inside their turns."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise

from speechmani.base import Segment
from speechmani.corpus._annotation import Annotation, Level, TierKey
from speechmani.corpus._intervals import (
    SAME_TIME_S,
    around_middle,
    in_order,
    overlapping,
    overlay,
    runs,
)
from speechmani.corpus._labels import is_silence
from speechmani.corpus._overlaying import overlay_tier

NESTED_LEVELS: tuple[Level, ...] = ("phones", "words", "utterances", "turns")
"""From the inside out."""

_LONGEST_PAUSE_IN_TURN_S = 1.0
_LONGEST_INTERJECTION_S = 1.5


def with_turns(annotation: Annotation) -> Annotation:
    """Add or widen turns, so that they cover all that each named speaker says."""
    tiers = annotation.tiers()
    for speaker in filter(None, annotation.speakers):
        turns = tiers.get(key := TierKey(speaker, "turns"), [])
        spoken = (s for level in NESTED_LEVELS[:-1] for s in tiers.get(TierKey(speaker, level), ()))
        # An empty utterance in the corpus is speech that waits to be transcribed.
        waiting = {s for s in tiers.get(TierKey(speaker, "utterances"), ()) if s.source == "given"}
        said = (s for s in spoken if not is_silence(s.label) or (not s.label and s in waiting))
        outside = [s for s in said if not _is_inside(s, turns)]
        cut = {turn for s in outside for turn in overlapping(turns, s) if turn.label}
        spans = runs(in_order([*outside, *cut]), SAME_TIME_S if turns else _LONGEST_PAUSE_IN_TURN_S)
        added = [Segment(start, end, speaker) for start, end in spans]
        widened = [
            replace(old, start=new.start, end=new.end) if old in cut else new
            for new in added
            for old in [next((t for t in overlapping(turns, new) if t.label), new)]
        ]
        tiers[key] = overlay(turns, widened)
    return Annotation.from_tiers(tiers)


def nested(annotation: Annotation) -> Annotation:
    """Move the edges that cut through an item of a lower level, and cover all with turns.

    A guess gives way to what a person gave or checked. Between equals the lower level wins, since
    it is the more precise.
    """
    tiers = _given_to_turns(annotation).tiers()
    for speaker in {key.speaker for key in tiers}:
        keys = [key for level in NESTED_LEVELS if (key := TierKey(speaker, level)) in tiers]
        pairs = list(pairwise(keys))
        # An edge that a turn moves must reach the phones, and the other way round.
        for inner, outer in (*reversed(pairs), *pairs):
            tiers[outer], tiers[inner] = _fitted(tiers[outer], tiers[inner])
    return with_turns(Annotation.from_tiers(tiers))


def with_edges_following(
    tiers: Mapping[TierKey, list[Segment]],
    key: TierKey,
    before: Sequence[Segment],
    edits: Iterable[Segment],
) -> dict[TierKey, list[Segment]]:
    """Where `edits` moved an edge of the tier `key`, move it on the speaker's other tiers too."""
    spoken = [s for s in tiers[key] if not is_silence(s.label)]
    kept_starts, kept_ends = {s.start for s in spoken}, {s.end for s in spoken}
    starts, ends = dict[float, float](), dict[float, float]()
    for edit in (edit for edit in edits if not is_silence(edit.label)):
        likeness = {
            was: 2 * (was.label == edit.label) + (was.start == edit.start) + (was.end == edit.end)
            for was in overlapping(before, edit)
            if not is_silence(was.label)
        }
        if any(likeness.values()):
            was = max(likeness, key=likeness.__getitem__)
            starts |= {} if was.start in kept_starts else {round(was.start, 4): edit.start}
            ends |= {} if was.end in kept_ends else {round(was.end, 4): edit.end}
    others = {TierKey(key.speaker, level) for level in NESTED_LEVELS} - {key}
    is_moved = (starts or ends) and key.level in NESTED_LEVELS
    return {
        other: _followed(other.level, items, starts, ends)
        if is_moved and other in others
        else items
        for other, items in tiers.items()
    }


def _followed(
    level: Level, items: list[Segment], starts: dict[float, float], ends: dict[float, float]
) -> list[Segment]:
    still, moved = [], []
    for s in items:
        own_starts, own_ends = (ends, starts) if is_silence(s.label) else (starts, ends)
        start, end = (
            own_starts.get(round(s.start, 4), s.start),
            own_ends.get(round(s.end, 4), s.end),
        )
        if (start, end) == (s.start, s.end):
            still.append(s)
        elif start < end:
            # The corpus will give its own times again, so the new ones must count as a correction.
            source = "checked" if s.source == "given" and level != "turns" else s.source
            moved.append(replace(s, start=start, end=end, source=source))
    found = overlay_tier(level, still, moved)
    labels = [[s.label for s in each if not is_silence(s.label)] for each in (items, found)]
    return found if labels[0] == labels[1] and _are_apart(found) else items


def _given_to_turns(annotation: Annotation) -> Annotation:
    """Once there are turns, an item of nobody's goes to whoever talks, and guesses stay inside."""
    if not annotation.turns:
        return annotation
    tiers = annotation.tiers()
    turns = {speaker: items for (speaker, level), items in tiers.items() if level == "turns"}
    kept: dict[TierKey, list[Segment]] = defaultdict(list)
    adopted: dict[TierKey, list[Segment]] = defaultdict(list)
    for key, items in tiers.items():
        for item in items:
            candidates = [key.speaker] if key.speaker or "" in turns else list(turns)
            talking = [s for s in candidates if _labelled_around(turns.get(s, ()), item)]
            if key == ("", "utterances") and "" not in turns:
                talking = _main_talker(turns, item)
            if not key.speaker and talking:
                adopted[TierKey(talking[0], key.level)].append(item)
            elif (
                talking
                or item.is_trusted
                or key.level == "turns"
                or (key.speaker and key.speaker not in turns)
            ):
                kept[key].append(item)
    for key, items in adopted.items():
        layers = (
            [item for item in own if item.source == source]
            for source in ("predicted", "aligned", "given", "checked")
            for own in (items, kept[key])
        )
        kept[key] = reduce(overlay, layers)
    return Annotation.from_tiers(kept)


def _main_talker(turns: Mapping[str, Sequence[Segment]], utterance: Segment) -> list[str]:
    """Whoever says nearly all of it. A transcript of a whole conversation stays nobody's."""
    spoken_s = {
        speaker: sum(
            min(turn.end, utterance.end) - max(turn.start, utterance.start)
            for turn in overlapping(own, utterance)
            if turn.label
        )
        for speaker, own in turns.items()
    }
    total_s = sum(spoken_s.values())
    least_s = max(total_s / 2, total_s - _LONGEST_INTERJECTION_S)
    return [speaker for speaker, seconds in spoken_s.items() if seconds > least_s]


def _fitted(outer: list[Segment], inner: list[Segment]) -> tuple[list[Segment], list[Segment]]:
    inner, outer_moves = list(inner), dict[float, float]()
    trusted = {t for s in outer if s.label and s.is_trusted for t in (s.start, s.end)}
    given = {t for s in outer if s.source == "given" for t in (s.start, s.end)}
    for time in sorted({t for s in outer if s.label for t in (s.start, s.end)}):
        at = bisect_right(inner, time - SAME_TIME_S, key=lambda s: s.start) - 1
        if at < 0 or (cut := inner[at]).end < time + SAME_TIME_S or is_silence(cut.label):
            continue
        if time in given and cut.source == "given":
            continue  # The corpus is not ours to mend.
        is_start = time - cut.start < cut.end - time
        edge, other = (cut.start, at - 1) if is_start else (cut.end, at + 1)
        sharing = [at]
        if 0 <= other < len(inner) and _is_at(
            inner[other].end if is_start else inner[other].start, edge
        ):
            sharing.append(other)
        if time not in trusted or cut.is_trusted:
            outer_moves[time] = edge
            continue
        if edge in trusted or any(inner[n].is_trusted for n in sharing):
            sharing = [at]  # That edge must stay where it is, so the guess only gets shorter.
        for n in sharing:
            starts_there = _is_at(inner[n].start, edge)
            inner[n] = (
                replace(inner[n], start=time) if starts_there else replace(inner[n], end=time)
            )
    if not outer_moves:
        return outer, inner
    moved = [
        replace(s, start=outer_moves.get(s.start, s.start), end=outer_moves.get(s.end, s.end))
        for s in outer
    ]
    # A trusted word that lies wholly inside one phone cannot be fitted, and must not be lost.
    squeezed = [was for was, s in zip(outer, moved, strict=True) if s.end <= s.start]
    labelled = [s for s in moved if s.end > s.start and s.label]
    fitted = overlay([s for s in moved if s.end > s.start and not s.label], labelled)
    return overlay(fitted, [s for s in squeezed if s.is_trusted]), inner


def _labelled_around(turns: Sequence[Segment], item: Segment) -> Segment | None:
    turn = around_middle(turns, item)
    return turn if turn and turn.label else None


def _is_inside(item: Segment, turns: Sequence[Segment]) -> bool:
    turn = _labelled_around(turns, item)
    return bool(
        turn and turn.start - SAME_TIME_S < item.start and item.end < turn.end + SAME_TIME_S
    )


def _is_at(time: float, edge: float) -> bool:
    return abs(time - edge) <= SAME_TIME_S


def _are_apart(items: Sequence[Segment]) -> bool:
    return all(a.end <= b.start + SAME_TIME_S for a, b in pairwise(items))
