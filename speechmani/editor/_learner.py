"""Learning from corrections, and revising the guesses, in the background."""

import threading
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from speechmani.base import Segment, SpeechmaniError
from speechmani.corpus import Annotation, Recording, TierKey, around_middle, overlaid
from speechmani.editor._documents import Documents
from speechmani.editor._patches import gap

_WINDOW_MARGIN_S = 15.0
_LONG_RECORDING_S = 300.0
"""A longer recording is revised in pieces of this length, between which an edit can come first."""
_MOST_REVISIONS = 4
_SLOW_LEARNING_S = 3.0
"""A model that takes longer to learn would never get to guess, if every edit interrupted it."""
_TABLE_ROWS_PER_S = 500
"""A results folder keeps every version of segments.csv, so a long one waits for a long break."""


class Guesser(Protocol):
    def has_guesses(self, recording: Recording) -> bool: ...
    def learn(self, recordings: Mapping[str, Recording]) -> bool: ...
    def predict(self, recording: Recording, span: Segment) -> Annotation: ...
    def merged(self, annotation: Annotation, guesses: Annotation) -> Annotation: ...


@dataclass(frozen=True)
class Place:
    recording: str
    start: float
    end: float
    speaker: str = ""


class Learner:
    """Corrections come first, then the `window` that the user sees, and then all the rest."""

    def __init__(self, documents: Documents, guessers: Sequence[Guesser]) -> None:
        self._documents, self._guessers = documents, guessers
        self._wanted = {
            guesser
            for guesser in guessers
            if any(guesser.has_guesses(each.recording) for each in documents.values())
        }
        self._has_new_guesser, self._noticed = True, 0
        self._undisturbed_until = 0.0
        self._learned: dict[Guesser, int] = {}
        self._outdated: dict[str, set[Guesser]] = {}
        self._counts: Counter[tuple[str, str]] = Counter()
        self._examples: dict[tuple[str, str], Place] = {}
        self.window = Place(next(iter(documents)), 0.0, 0.0)
        self.fits, self.activity, self._is_working = 0, "Listening to the recordings…", True
        self._when_idle = "The model is ready."
        self.revisions: list[dict[str, object]] = []
        threading.Thread(target=self._run, daemon=True).start()

    @property
    def is_busy(self) -> bool:
        return self._is_working or self._has_news()

    def want(self, guesser: Guesser) -> None:
        """Fit a model that has no guesses of its own to revise, since a view needs it."""
        if guesser not in self._wanted:
            self._wanted = self._wanted | {guesser}
            self._has_new_guesser = True
            self._documents.announce()

    def _has_news(self) -> bool:
        return self._has_new_guesser or self._noticed < self._documents.latest_correction

    def _is_undisturbed(self) -> bool:
        return bool(self._outdated) and time.monotonic() < self._undisturbed_until

    def _run(self) -> None:
        while not self._documents.is_closed:
            try:
                if self._has_news() and not self._is_undisturbed():
                    self._is_working = True
                    self._learn()
                elif self._outdated:
                    self._revise_next()
                else:
                    self._rest()
            except (SpeechmaniError, OSError) as error:
                self._report(str(error))

    def _learn(self) -> None:
        documents = self._documents
        self._has_new_guesser, self._noticed = False, documents.latest_correction
        self._report("Learning from your corrections…" if self.fits else self.activity)
        for guesser in (each for each in self._guessers if each in self._wanted):
            is_first, learned = guesser not in self._learned, self._learned.get(guesser, -1)
            names = (name for name, at in documents.corrected.items() if at > learned)
            began = time.monotonic()
            is_new = guesser.learn({name: documents[name].recording for name in names})
            if (took_s := time.monotonic() - began) > _SLOW_LEARNING_S and not is_first:
                self._undisturbed_until = time.monotonic() + took_s
            self._learned[guesser] = self._noticed
            self.fits += is_new
            if is_new and (not is_first or self._is_anything_checked()):
                self._outdate(guesser)
        self._report("Revising the guesses…" if self._outdated else self._when_idle)

    def _is_anything_checked(self) -> bool:
        annotations = (each.recording.annotation for each in self._documents.values())
        return any(item.source == "checked" for each in annotations for item in each)

    def _outdate(self, guesser: Guesser) -> None:
        self._when_idle = "The model has learned from every correction."
        self._counts.clear()
        self.revisions = []
        for name in self._documents:
            self._outdated.setdefault(name, set()).add(guesser)
        window = self.window
        if self._documents[window.recording].recording.duration_s > _LONG_RECORDING_S:
            span = gap(window.start - _WINDOW_MARGIN_S, window.end + _WINDOW_MARGIN_S)
            self._revise(guesser, window.recording, span)

    def _revise_next(self) -> None:
        """The open recording comes first, and then those that follow it."""
        first = self.window.recording
        name = min(self._outdated, key=lambda name: (name < first, name))
        for guesser in self._outdated.pop(name):
            self._revise(guesser, name, gap(0.0, self._documents[name].recording.duration_s))
        if not self._outdated:
            self._report(self._when_idle)

    def _revise(self, guesser: Guesser, name: str, span: Segment) -> None:
        document = self._documents.refreshed(name)
        before = document.snapshot
        if document.problem or not guesser.has_guesses(before.recording):
            return
        guesses = Annotation()
        for start in np.arange(span.start, span.end, _LONG_RECORDING_S).tolist():
            piece = gap(start, min(start + _LONG_RECORDING_S, span.end))
            guesses = overlaid(guesses, guesser.predict(before.recording, piece))
            if self._has_news() and not self._is_undisturbed():  # The news may be of an Undo.
                self._outdated.setdefault(name, set()).add(guesser)
                return
        self._documents.change(name, lambda now: guesser.merged(now, guesses), is_correction=False)
        for now in guesses.phones if not guesses.words else ():
            was = around_middle(before.tiers.get(TierKey(now.speaker, "phones"), []), now)
            if was and was.label and now.label and was.label != now.label:
                self._counts[was.label, now.label] += 1
                self._examples[was.label, now.label] = Place(name, now.start, now.end, now.speaker)
        self.revisions = [
            {"was": was, "now": now, "count": count, "place": self._examples[was, now]}
            for (was, now), count in self._counts.most_common(_MOST_REVISIONS)
        ]

    def _rest(self) -> None:
        documents = self._documents
        self._is_working = False
        documents.announce()
        rows = sum(len(each.recording.segments) for each in documents.values())
        while not documents.wait_for(self._has_news, max(1.0, rows / _TABLE_ROWS_PER_S)):
            if documents.is_table_behind:
                documents.write_table()

    def _report(self, activity: str) -> None:
        self.activity = activity
        self._documents.announce()
