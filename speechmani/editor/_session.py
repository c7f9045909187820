"""An editing session: the documents, and a model that learns from them in the background."""

import threading
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from speechmani.base import PAUSE, Segment, SpeechmaniError
from speechmani.corpus import Corpus, Results, around_middle, overlay
from speechmani.editor._document import Document, Patch, is_same, is_trusted, overlapping
from speechmani.phones import PhoneLabeller, next_stretch

RECENT = 50
_WINDOW_MARGIN_S = 15.0
_MOST_REVISIONS = 4


class NotFoundError(Exception):
    """A request names a recording, or asks a question, that does not exist."""


class Session:
    """Any thread may call it. `revision` rises whenever something that the page shows changes."""

    def __init__(self, corpus: Corpus, results: Results, labeller: PhoneLabeller) -> None:
        self.corpus, self.results, self.labeller = corpus, results, labeller
        self.documents = {each.name: Document(results, each) for each in corpus.recordings}
        for document in self.documents.values():
            document.refresh()
        self.revision = self.fits = self._checking_revision = 0
        self._changed = threading.Condition()
        self._unlearned: set[str] = set()
        self._outdated: dict[str, None] = {}
        self._view = next(iter(self.documents)), 0.0, 0.0
        self._edits: set[str] = set()
        self._recent: deque[bool] = deque(maxlen=RECENT)
        self._revisions: Counter[tuple[str, str]] = Counter()
        self._examples: dict[tuple[str, str], dict[str, Any]] = {}
        self._activity, self._is_busy, self._is_closed = "Listening to the recordings…", True, False
        self._learner = threading.Thread(target=self._learn, daemon=True)
        self._learner.start()

    def document(self, name: str) -> Document:
        """The recording's document, with whatever another program has saved since."""
        if name not in self.documents:
            raise NotFoundError(name)
        with self._changed:
            if (document := self.documents[name]).refresh():
                self._announce(document, is_checking=True)
        return document

    def edit(self, key: str, name: str, patches: Sequence[Patch], *, overwrite: bool) -> int:
        """Save an edit, and give the revision that holds it. One that comes twice counts once."""
        with self._changed:
            if key not in self._edits:
                (document := self.document(name)).edit(patches, overwrite=overwrite)
                self._edits.add(key)
                self._recent += (
                    any(is_same(was, now) for now in patch.after)
                    for patch in patches
                    if all(map(is_trusted, patch.after))
                    for was in patch.before
                    if was.label and not is_trusted(was)
                )
                self._announce(document, is_checking=True)
            return self.revision

    def status(
        self, after: int, name: str, start: float, end: float, wait_s: float = 1.0
    ) -> dict[str, Any]:
        """Wait for news later than the revision `after`. The window shown is relabelled first."""
        problem = None
        with self._changed:
            if name in self.documents:
                self._view = name, start, end
                try:
                    self.document(name)
                except SpeechmaniError as error:
                    problem = str(error)
            self._changed.wait_for(lambda: self.revision != after or self._is_closed, wait_s)
            return {
                "revision": self.revision,
                "recording_revision": self.documents[name].revision
                if name in self.documents
                else 0,
                "checking_revision": self._checking_revision,
                "fits": self.fits,
                "busy": self._is_busy,
                "activity": self._activity,
                "phones": [phone for phone in self.labeller.phones_ if phone] if self.fits else [],
                "recent": list(self._recent),
                "revisions": [
                    {"was": was, "now": now, "count": count, "place": self._examples[was, now]}
                    for (was, now), count in self._revisions.most_common(_MOST_REVISIONS)
                ],
                "problem": problem,
            }

    def next(self, avoided: Iterable[tuple[str, float, float]]) -> tuple[str, float, float] | None:
        tiers = {name: document.intervals for name, document in self.documents.items()}
        return next_stretch(
            {n: overlay(tier, self.documents[n].labels) for n, tier in tiers.items()}, avoided
        )

    def close(self) -> None:
        """Write the latest predictions and segments.csv. Every edit has been saved already."""
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
            for document in map(self.document, self.documents):
                if not document.is_saved:
                    document.save(document.intervals)
            self.results.write([])

    def _announce(self, document: Document | None = None, *, is_checking: bool = False) -> None:
        self.revision += 1
        if document:
            document.revision = self.revision
        if document and is_checking:
            self._checking_revision, self._is_busy = self.revision, True
            self._unlearned.add(document.recording.name)
        self._changed.notify_all()

    def _learn(self) -> None:
        """Corrections come first, then the open recording, and then the others."""
        is_first = True
        while True:
            with self._changed:
                if not (is_first or self._unlearned or self._outdated):
                    self._is_busy = False
                    self._announce()
                self._changed.wait_for(lambda: self._is_busy or self._is_closed)
                if self._is_closed:
                    return
                names, self._unlearned = self._unlearned, set()
            try:
                if is_first or names:
                    is_first = False
                    self._refit(names)
                elif self._outdated:
                    name = (
                        self._view[0]
                        if self._view[0] in self._outdated
                        else next(iter(self._outdated))
                    )
                    del self._outdated[name]
                    self._relabel(name, 0.0, self.documents[name].recording.duration_s)
                self._activity = (
                    "Relabelling…"
                    if self._outdated
                    else "The model has learned from every correction."
                )
            except SpeechmaniError as error:
                self._activity = f"The model could not learn: {error}"

    def _refit(self, names: Iterable[str]) -> None:
        if self.fits:
            with self._changed:
                self._activity = "Learning from your corrections…"
                self._announce()
            self.labeller.update({name: self._labels(name) for name in names})
        else:
            recordings = (r.with_segments(self._labels(r.name)) for r in self.corpus.recordings)
            self.labeller.fit(replace(self.corpus, recordings=tuple(recordings)))
        with self._changed:
            self.fits += 1
            self._revisions.clear()
            fitted = (
                name
                for name, each in self.documents.items()
                if each.recording in self.labeller.frames_
            )
            self._outdated = dict.fromkeys(fitted)
        name, start, end = self._view
        if name in self._outdated:
            self._relabel(name, start - _WINDOW_MARGIN_S, end + _WINDOW_MARGIN_S)

    def _labels(self, name: str) -> list[Segment]:
        """The corpus's unlabelled tokens keep their boundaries."""
        document = self.documents[name]
        return overlay(document.recording.segments, list[Segment](document.labels))

    def _relabel(self, name: str, start: float, end: float) -> None:
        document = self.documents[name]
        if not (inside := overlapping(document.intervals, start, end)):
            return
        start, end = inside[0].start, inside[-1].end
        outside = [Segment(0, start, PAUSE), Segment(end, document.recording.duration_s, PAUSE)]
        rest = (
            [] if document.recording.tokens_only else [s for s in outside if s.duration_s > 0.001]
        )
        found = self.labeller.label_recording(name, given=overlay(self._labels(name), rest))
        with self._changed:
            before = document.intervals
            document.predict(found, start, end)
            self._count_revisions(name, before, document.intervals)
            if name == self._view[0]:
                self._announce(document)

    def _count_revisions(
        self, name: str, before: Sequence[Segment], after: Sequence[Segment]
    ) -> None:
        for now in after:
            if (
                (was := around_middle(before, now))
                and was.label
                and now.label not in (was.label, PAUSE)
            ):
                self._revisions[was.label, now.label] += 1
                place = {"recording": name, "start": now.start, "end": now.end}
                self._examples[was.label, now.label] = place
