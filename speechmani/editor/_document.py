"""One recording's annotation in the editor. Nothing is shown that is not in its files."""

import threading
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from speechmani.base import UNKNOWN, Segment, SpeechmaniError
from speechmani.corpus import (
    LEVELS,
    Annotation,
    Draft,
    Level,
    Recording,
    Results,
    Tier,
    TierKey,
    is_silence,
)
from speechmani.editor._patches import tiled


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A recording with its annotation. It never changes, so reading never waits for a write.

    The speakers who are `left_out` are shown beside the others, but are no part of the work.
    """

    recording: Recording
    other_tiers: tuple[Tier, ...]
    left_out: frozenset[str]

    def wants(self, speaker: str) -> bool:
        return (speaker or self.recording.speaker) not in self.left_out

    def spoken(self, level: Level) -> list[Segment]:
        """The wanted speakers' items, without the pauses."""
        items = self.recording.annotation[level]
        return [item for item in items if not is_silence(item.label) and self.wants(item.speaker)]

    @cached_property
    def tiers(self) -> dict[TierKey, list[Segment]]:
        return self.recording.annotation.tiers()

    @cached_property
    def speakers(self) -> list[str]:
        """Those who still say anything. The empty name is the recording's own speaker."""
        tiers = self.tiers.items()
        return sorted({key.speaker for key, items in tiers if any(s.label for s in items)}) or [""]

    def intervals(self, key: TierKey, start: float, end: float) -> list[Segment]:
        """The tier from the last item before `start` to the first after `end`, with its gaps."""
        items = self.tiers.get(key, [])
        first = bisect_right(items, start, key=lambda s: s.end)
        stop = bisect_left(items, end, key=lambda s: s.start)
        return tiled(
            items[max(first - 1, 0) : stop + 1],
            items[first - 1].start if first else 0.0,
            items[stop].end if stop < len(items) else self.recording.duration_s,
        )


class Document:
    """Any thread may use it. `problem` says why its files cannot be read at present."""

    def __init__(self, results: Results, recording: Recording, left_out: frozenset[str]) -> None:
        self._results, self.original, self._left_out = results, recording, left_out
        self._lock = threading.Lock()
        self._stamp = self._stamp_now()
        self.problem: str | None = None
        self._take(results.read(recording))

    def refresh(self) -> bool:
        """Read the files again if they may have changed, and say whether the annotation has."""
        if not self._lock.acquire(blocking=False):
            return False
        try:
            return self._reread()
        finally:
            self._lock.release()

    def change(self, changed: Callable[[Annotation], Annotation]) -> bool:
        """Save what `changed` makes of the annotation, and say whether that is new."""
        with self._lock:
            is_new = self._reread()
            if self.problem:
                raise SpeechmaniError(self.problem)
            now = self.snapshot.recording.annotation
            if (annotation := changed(now)) == now:
                return is_new
            opened = self.draft.annotation if self.draft else Annotation()
            self._take(self._results.save(self.original, annotation, opened=opened))
            self._stamp = self._stamp_now()
            return True

    def _reread(self) -> bool:
        if (stamp := self._stamp_now()) == self._stamp:
            return False
        self._stamp = stamp
        try:
            draft, self.problem = self._results.read(self.original), None
        except SpeechmaniError as error:
            self.problem = str(error)
            return False
        if is_new := draft != self.draft:
            self._take(draft)
        return is_new

    def _take(self, draft: Draft | None) -> None:
        self.draft = draft
        given = self.original.annotation.where(lambda item: item.label != UNKNOWN)
        if draft is None:
            draft = Draft(given, tuple(tier for tier in self.original.tiers if not tier.key))
        missing = {level: given[level] for level in LEVELS if not draft.annotation[level]}
        annotation = replace(draft.annotation, **missing)  # type: ignore[arg-type]
        # The tier that the given phones were read from would only show them twice.
        phones = _labelled(given.phones)
        others = tuple(
            t for t in draft.other_tiers if not t.points and _labelled(t.segments) != phones
        )
        self.snapshot = Snapshot(self.original.with_annotation(annotation), others, self._left_out)

    def _stamp_now(self) -> list[object]:
        path = self._results.folder / self.original.name
        views = path.with_suffix(".TextGrid"), path.with_suffix(".eaf")
        return [_stamp(each) for each in (*views, self._results.folder / "segments.csv")]


def _labelled(items: Iterable[Segment]) -> list[tuple[float, str]]:
    return [(item.start, item.label) for item in items if not is_silence(item.label)]


def _stamp(path: Path) -> object:
    status = path.stat() if path.is_file() else None
    return status and (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
