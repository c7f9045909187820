"""One recording's tier as the editor holds it: what is on disk, under the latest predictions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from speechmani.base import PAUSE, UNKNOWN, Segment
from speechmani.corpus import (
    Annotation,
    ChangedError,
    Draft,
    Recording,
    Results,
    Tier,
    TierKey,
    overlay,
    tier_name,
    with_edges_following,
)

_SAME_S = 1e-4


@dataclass(frozen=True)
class Patch:
    """Intervals as the user saw them, and those that replace them over the same span."""

    before: list[Segment]
    after: list[Segment]


def is_trusted(interval: Segment) -> bool:
    return interval.source in ("given", "checked")


def overlapping(intervals: Iterable[Segment], start: float, end: float) -> list[Segment]:
    return [each for each in intervals if each.start < end - _SAME_S and each.end > start + _SAME_S]


def is_same(first: Segment, second: Segment) -> bool:
    distance = max(abs(first.start - second.start), abs(first.end - second.end))
    return first.label == second.label and distance < _SAME_S


class Document:
    """New predictions stay in memory until the next edit, so that an open Praat is not outrun."""

    def __init__(self, results: Results, recording: Recording) -> None:
        self._results, self.recording = results, recording
        self._stamp: object = ()
        self._draft: Draft | None = None
        self._key = TierKey("", "phones")
        self.intervals: list[Segment] = []
        self.revision = 0
        self.is_saved = True

    @property
    def tier(self) -> str:
        return tier_name(self._key, "phones")

    @property
    def others(self) -> list[Tier]:
        if self._draft is None:
            return [tier for tier in self.recording.tiers if not tier.points]
        tiers = self._draft.annotation.tiers().items()
        ours = (Tier(tier_name(k, "phones"), tuple(items)) for k, items in tiers if k != self._key)
        return [tier for tier in (*self._draft.other_tiers, *ours) if not tier.points]

    @property
    def labels(self) -> list[Segment]:
        """What the model may learn from."""
        kept = (s for s in self.intervals if s.source != "predicted")
        return [replace(s, confidence=None) if is_trusted(s) else s for s in kept]

    def refresh(self) -> bool:
        """Read the TextGrid again if it may have changed, and say whether it has."""
        path = (self._results.folder / self.recording.name).with_suffix(".TextGrid")
        if (stamp := (_stamp(path), _stamp(self._results.folder / "segments.csv"))) == self._stamp:
            return False
        draft = self._results.read(self.recording)
        is_first, self._stamp = not self.intervals, stamp
        if not is_first and draft == self._draft:
            return False
        self._draft = draft
        tiers = draft.annotation.only("phones").tiers() if draft else {}
        self._key, stored = next(iter(tiers.items()), (self._key, []))
        given = [s for s in self.recording.segments if s.label != UNKNOWN]
        self.intervals = self._tiled(stored or given)
        return True

    def predict(self, segments: Iterable[Segment], start: float, end: float) -> None:
        """Take new predictions for a span. What is trusted or aligned by now stays as it is."""
        guesses = [
            Segment(s.start, s.end, s.label, s.confidence, s.runner_up, "predicted")
            for s in segments
            if s.confidence is not None and s.source == "predicted" and start <= s.start < end
        ]
        if not any(s.source == "aligned" for s in self.intervals):
            self.intervals = self._tiled(overlay(overlay(self.intervals, guesses), self.labels))
            self.is_saved = False

    def edit(self, patches: Sequence[Patch], *, overwrite: bool) -> None:
        """Apply and save the patches, unless someone else has checked their time meanwhile."""
        intervals = self.intervals
        for patch in patches:
            start, end = patch.after[0].start, patch.after[-1].end
            theirs = filter(is_trusted, overlapping(intervals, start, end))
            seen = (*patch.before, *patch.after)
            rival = next((s for s in theirs if not any(is_same(s, each) for each in seen)), None)
            if rival and not overwrite:
                raise ChangedError(
                    f"In Praat or in another tab, {rival.start:.3f} to {rival.end:.3f} s of "
                    f"{self.recording.name} has meanwhile been checked as “{rival.label}”."
                )
            heads = [
                replace(s, end=min(s.end, start)) for s in intervals if s.start < start - _SAME_S
            ]
            tails = [
                replace(s, start=max(s.start, end)) for s in intervals if s.end > end + _SAME_S
            ]
            intervals = [*heads, *patch.after, *tails]
        self.save(intervals)

    def save(self, intervals: Sequence[Segment]) -> None:
        self.recording.with_segments(intervals)  # It refuses times that make no sense.
        opened = self._draft.annotation if self._draft else Annotation()
        tiers, edits = opened.tiers(), [s for s in intervals if s.source == "checked"]
        before = tiers.get(self._key, [])
        tiers = with_edges_following(tiers | {self._key: list(intervals)}, self._key, before, edits)
        self._draft = self._results.save(
            self.recording, Annotation.from_tiers(tiers), opened=opened
        )
        self.intervals, self.is_saved = list(intervals), True

    def _tiled(self, intervals: Iterable[Segment]) -> list[Segment]:
        """With an empty interval in each gap, which the user can then label."""
        tiled, reached, end = [], 0.0, self.recording.duration_s
        for interval in (*intervals, Segment(end, end, PAUSE)):
            if interval.start > reached + _SAME_S:
                tiled.append(Segment(reached, interval.start, PAUSE, source="predicted"))
            tiled.append(interval)
            reached = interval.end
        return tiled[:-1]


def _stamp(path: Path) -> object:
    status = path.stat() if path.is_file() else None
    return status and (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
