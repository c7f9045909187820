"""Taking a user's edits into an annotation that may have changed since they opened their copy."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from speechmani.base import Segment
from speechmani.corpus._annotation import Annotation, TierKey
from speechmani.corpus._intervals import in_order, overlapping, overlay, same_times
from speechmani.corpus._labels import normalise
from speechmani.corpus._nesting import nested, with_edges_following
from speechmani.corpus._overlaying import overlay_tier
from speechmani.corpus._reassigning import with_speaker_renamed, with_turn_given

Tiers = Mapping[TierKey, Sequence[Segment]]


def as_checked(segment: Segment) -> Segment:
    return Segment(segment.start, segment.end, normalise(segment.label), source="checked")


def holds(ordered: Sequence[Segment], segment: Segment, within_s: float) -> Segment | None:
    """The one of `ordered` that has the segment's times and label."""
    label = normalise(segment.label)
    alike = (s for s in overlapping(ordered, segment) if same_times(s, segment, within_s))
    return next((s for s in alike if normalise(s.label) == label), None)


class Corrections:
    """An annotation as edits come in. An edit that contradicts a correction goes to `conflicts`."""

    def __init__(self, annotation: Annotation, taken: Mapping[str, Annotation]) -> None:
        self.annotation, self.taken = annotation, dict(taken)
        self.conflicts: dict[TierKey, list[Segment]] = defaultdict(list)

    def take(
        self,
        copy: str,
        shown: Tiers,
        edits: Tiers,
        within_s: float,
        speakers: Mapping[str, str] | None = None,
    ) -> None:
        """`edits` were made to the `copy` of a file that had `shown` these tiers.

        The file kept their times to `within_s`, and gives these `speakers` new names.
        """
        for old, name in (speakers or {}).items():
            self.annotation = with_speaker_renamed(self.annotation, old, name)
            shown, edits = (_renamed(each, old, name) for each in (shown, edits))
        tiers, before = self.annotation.tiers(), self.taken.get(copy, Annotation()).tiers()
        accepted: dict[TierKey, list[Segment]] = {}
        for key, edited in edits.items():
            earlier, items = before.get(key, []), tiers.get(key, [])
            new = [s for s in edited if not holds(earlier, s, within_s)]
            if new:
                # A window that is saved again still holds its earlier edits. Another does not.
                is_same_window = all(overlapping(edited, s) for s in earlier)
                seen = overlay(shown.get(key, ()), earlier if is_same_window else [])
                merge = _Merge(items, seen, within_s)
                accepted[key] = merge.accept(new, self.conflicts[key])
                tiers[key] = overlay(overlay_tier(key.level, items, accepted[key]), merge.unseen)
                before[key] = overlay(earlier, new)
        for key, new in accepted.items():
            tiers = with_edges_following(tiers, key, self.annotation.tiers().get(key, []), new)
        if accepted:
            self.annotation = nested(_reassigned(Annotation.from_tiers(tiers)))
            self.taken[copy] = Annotation.from_tiers(before)


def _renamed(tiers: Tiers, old: str, new: str) -> Tiers:
    found = {key: items for key, items in tiers.items() if key.speaker != old}
    for level in (key.level for key in tiers if key.speaker == old):
        key, items = TierKey(new, level), tiers[TierKey(old, level)]
        if level == "turns":
            items = [replace(turn, label=new) if turn.label == old else turn for turn in items]
        found[key] = overlay(found.get(key, ()), items)
    return found


def _reassigned(annotation: Annotation) -> Annotation:
    """A turn goes to the speaker whose name has been typed in it, whatever its capitals."""
    known = {name.casefold(): name for name in annotation.speakers}
    for turn in annotation.turns:
        if turn.source == "checked" and turn.speaker and turn.label not in ("", turn.speaker):
            speaker = known.setdefault(turn.label.casefold(), turn.label)
            annotation = with_turn_given(annotation, turn, speaker)
    return annotation


class _Merge:
    """One tier's `items` as they are now, and as the user had `seen` them.

    `unseen` are the corrections that touch an edit, and that its author could not know of.
    """

    def __init__(self, items: Sequence[Segment], seen: Sequence[Segment], within_s: float) -> None:
        self._items, self._seen, self._within_s = items, seen, within_s
        self.unseen: list[Segment] = []

    def accept(self, edits: Iterable[Segment], conflicts: list[Segment]) -> list[Segment]:
        accepted, unseen, combined = [], set[Segment](), set[Segment]()
        for edit in map(self._snapped, edits):
            unseen.update(near := list(self._unseen_corrections(edit)))
            rivals = [s for s in near if _has_middle_of(s, edit) or _has_middle_of(edit, s)]
            if not rivals and overlay([edit], near) != near:
                accepted.append(edit)
            elif len(rivals) == 1 and (both := self._combined(edit, rivals[0])):
                accepted.append(both)
                combined.add(rivals[0])
            else:
                conflicts.append(edit)
        self.unseen = in_order(unseen - combined)
        return _apart(accepted)

    def _snapped(self, edit: Segment) -> Segment:
        """A time that the user left alone is the one that we have, whatever the file made of it."""
        edges = [time for s in overlapping(self._items, edit) for time in (s.start, s.end)]
        start, end = (
            next((edge for edge in edges if abs(edge - time) <= self._within_s), time)
            for time in (edit.start, edit.end)
        )
        return replace(edit, start=start, end=end) if start < end else edit

    def _unseen_corrections(self, edit: Segment) -> Iterator[Segment]:
        for item in overlapping(self._items, edit):
            seen = holds(self._seen, item, self._within_s)
            if item.source == "checked" and not (seen and seen.is_trusted):
                yield item

    def _combined(self, edit: Segment, rival: Segment) -> Segment | None:
        """Two edits agree if they are the same, or if one moved an interval and one renamed it."""
        if holds([rival], edit, self._within_s):
            return rival
        for was in overlapping(self._seen, edit):
            for moved, renamed in ((edit, rival), (rival, edit)):
                is_moved = not same_times(moved, was, self._within_s)
                is_same_label = moved.label == normalise(was.label)
                if is_moved and is_same_label and same_times(renamed, was, self._within_s):
                    return replace(moved, label=renamed.label)
        return None


def _has_middle_of(segment: Segment, other: Segment) -> bool:
    return segment.start <= (other.start + other.end) / 2 < segment.end


def _apart(edits: Iterable[Segment]) -> list[Segment]:
    """An edit that took another's times may reach into its neighbour, which then starts later."""
    found: list[Segment] = []
    for edit in in_order(edits):
        start = max(edit.start, found[-1].end) if found else edit.start
        found += [replace(edit, start=start)] * (start < edit.end)
    return found
