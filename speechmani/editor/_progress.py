"""How much is checked, and how much of the rest is probably wrong."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

import numpy as np
from rapidfuzz.distance import Levenshtein

from speechmani.base import Segment
from speechmani.corpus import TierKey, around_middle, is_silence, overlapping, runs
from speechmani.editor._document import Snapshot
from speechmani.editor._patches import Patch, gap
from speechmani.editor._vocabulary import words_of

Unit = Literal["words", "phones", "turns"]

RECENT = 50
MOST_REVIEWS = 400
_USUAL_DOUBT = 0.2
_PRIOR_LINE, _PRIOR_WEIGHTS = (0.03, 1.0), (60.0, 2.0)
"""The intercept and the slope before any check, chosen on ARCTIC and two word lists."""


@dataclass(frozen=True)
class Review:
    """The `guesses` of one stretch, as they were when the user checked it."""

    recording: str
    speaker: str
    unit: Unit
    start: float
    end: float
    guesses: tuple[Segment, ...]


@dataclass(frozen=True)
class Outcome:
    """A guess's doubt, and its errors: 1 if it was wrong, and 1 for each item missed there."""

    doubt: float
    errors: int


@dataclass(frozen=True)
class Counts:
    """Silence is not counted. `doubt` is summed over those that are `left`."""

    checked: int
    left: int
    doubt: float


def counts_of(snapshot: Snapshot, unit: Unit) -> Counts:
    spoken = snapshot.spoken(unit)
    if unit == "words":
        texts = {s: snapshot.tiers.get(TierKey(s, "utterances"), []) for s in snapshot.speakers}
        guesses = (word for word in spoken if word.source == "predicted")
        left = [
            w for w in guesses if not ((u := around_middle(texts[w.speaker], w)) and u.is_trusted)
        ]
        checked = sum(len(words_of(s.label)) for s in snapshot.spoken("utterances") if s.is_trusted)
    else:
        left = [item for item in spoken if not item.is_trusted]
        checked = len(spoken) - len(left)
    return Counts(checked, len(left), sum(map(doubt_of, left)))


def doubt_of(guess: Segment) -> float:
    return _USUAL_DOUBT if guess.confidence is None else 1 - guess.confidence


def outcomes(guesses: Sequence[Segment], truth: Sequence[str]) -> list[Outcome]:
    """Labels are compared in order, so a moved boundary is no error.

    >>> guesses = [Segment(0, 1, "k", 0.5), Segment(1, 2, "a", 0.75)]
    >>> [each.errors for each in outcomes(guesses, ["g", "a"])]
    [1, 0]
    """
    errors = [0] * len(guesses)
    for step in Levenshtein.editops([guess.label for guess in guesses], truth) if guesses else ():
        errors[min(step.src_pos, len(guesses) - 1)] += 1
    return [Outcome(doubt_of(guess), n) for guess, n in zip(guesses, errors, strict=True)]


def estimated_error(found: Sequence[Outcome], left: int, doubt: float) -> float:
    """The error rate of the `left` guesses, from their summed `doubt` and the outcomes so far.

    The user checks the most doubtful guesses, so their error rate says little by itself. We fit a
    line from doubt to errors instead, by ridge regression. Its intercept stands for the mistakes
    that the model does not suspect, such as the phones that it missed.
    """
    design = np.array([(1.0, each.doubt) for each in found]).reshape(-1, 2)
    errors, pull = np.array([each.errors for each in found]), np.diag(_PRIOR_WEIGHTS)
    line = np.linalg.solve(design.T @ design + pull, design.T @ errors + pull @ _PRIOR_LINE)
    return float(np.clip(line @ (1.0, doubt / max(left, 1)), 0, 1))


def reviews_in(name: str, patches: Iterable[Patch], before: Snapshot) -> Iterator[Review]:
    """A review for each guess that the patches check. An utterance's guesses are its words."""
    for patch in patches:
        for was in patch.before:
            now = around_middle(patch.after, was)
            if was.is_trusted or is_silence(was.label) or not (now and now.is_trusted):
                continue
            if patch.level == "utterances":
                words = overlapping(before.tiers.get(TierKey(patch.speaker, "words"), []), was)
                guesses = tuple(word for word in words if word.label)
                yield Review(name, patch.speaker, "words", was.start, was.end, guesses)
            elif patch.level in ("phones", "turns"):
                yield Review(name, patch.speaker, patch.level, was.start, was.end, (was,))


def with_review(reviews: Sequence[Review], new: Review) -> list[Review]:
    """A stretch that is undone and checked again counts once."""
    middle = (new.start + new.end) / 2
    others = (r for r in reviews if not (_tier_of(r) == _tier_of(new) and r.start < middle < r.end))
    return [*others, new][-MOST_REVIEWS:]


def outcomes_of(reviews: Iterable[Review], snapshots: Mapping[str, Snapshot]) -> list[Outcome]:
    """Each guess is judged by what is checked there now, so an undone edit does not count."""
    found: list[Outcome] = []
    for (name, speaker, unit), group in groupby(reviews, _tier_of):
        key = TierKey(speaker, "utterances" if unit == "words" else unit)
        tier = snapshots[name].tiers.get(key, []) if name in snapshots else []
        spans = {gap(r.start, r.end): r for r in sorted(group, key=lambda r: r.start)}
        standing = [s for s in spans if (now := around_middle(tier, s)) and now.is_trusted]
        for run in (gap(*span) for span in runs(standing)):
            guesses = [guess for s in overlapping(standing, run) for guess in spans[s].guesses]
            truth = [
                label
                for item in overlapping(tier, run)
                if around_middle([run], item) and not is_silence(item.label)
                for label in (words_of(item.label) if unit == "words" else [item.label])
            ]
            found += outcomes(guesses, truth)
    return found


def _tier_of(review: Review) -> tuple[str, str, Unit]:
    return review.recording, review.speaker, review.unit
