"""How much is checked, and how the guesses that were checked have turned out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from speechmani.base import Segment
from speechmani.corpus import TierKey, around_middle, is_silence, overlapping, runs
from speechmani.editor._document import Snapshot
from speechmani.editor._error_estimate import MOST_REVIEWS, Outcome, doubt_of, errors_in
from speechmani.editor._patches import Patch, gap
from speechmani.editor._vocabulary import words_of

Unit = Literal["words", "phones", "turns"]

RECENT = 50


@dataclass(frozen=True)
class Review:
    """The `guesses` of one stretch, and the `mean_doubt` of all, when the user checked it."""

    recording: str
    speaker: str
    unit: Unit
    start: float
    end: float
    guesses: tuple[Segment, ...]
    mean_doubt: float


@dataclass(frozen=True)
class Counts:
    """Silence is not counted. `doubt` is summed over those that are `left`."""

    checked: int
    left: int
    doubt: float

    @property
    def mean_doubt(self) -> float:
        return self.doubt / max(self.left, 1)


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


def reviews_in(
    name: str, patches: Iterable[Patch], before: Snapshot, mean_doubt: float
) -> Iterator[Review]:
    """A review for each guess that the patches check. An utterance's guesses are its words."""
    for patch in patches:
        for was in patch.before:
            now = around_middle(patch.after, was)
            if was.is_trusted or is_silence(was.label) or not (now and now.is_trusted):
                continue
            if patch.level == "utterances":
                words = overlapping(before.tiers.get(TierKey(patch.speaker, "words"), []), was)
                guesses = tuple(word for word in words if word.label)
                yield Review(name, patch.speaker, "words", was.start, was.end, guesses, mean_doubt)
            elif patch.level in ("phones", "turns"):
                yield Review(
                    name, patch.speaker, patch.level, was.start, was.end, (was,), mean_doubt
                )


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
            own = [spans[s] for s in overlapping(standing, run)]
            guesses = [guess for review in own for guess in review.guesses]
            means = [review.mean_doubt for review in own for _ in review.guesses]
            truth = [
                label
                for item in overlapping(tier, run)
                # Part of a turn that was given away leaves an empty one, which is an error.
                if around_middle([run], item) and (unit == "turns" or not is_silence(item.label))
                for label in (words_of(item.label) if unit == "words" else [item.label])
            ]
            found += map(Outcome, map(doubt_of, guesses), means, errors_in(guesses, truth))
    return found


def _tier_of(review: Review) -> tuple[str, str, Unit]:
    return review.recording, review.speaker, review.unit
