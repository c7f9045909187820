"""Between turns, which are in seconds, and steps."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from speechmani.base import Segment
from speechmani.corpus import (
    Annotation,
    Recording,
    TierKey,
    in_order,
    is_silence,
    overlaid,
    overlapping,
    runs,
)
from speechmani.speakers._chain import UNMARKED
from speechmani.speakers._speech import runs_of
from speechmani.speakers._steps import STEP_S, step_count

_LONGEST_PAUSE_STEPS = 5
_SHORTEST_TURN_S = 0.15
_SLIVER_STEPS = 2
_NEARBY_STEPS = 15
_CLIP_S = 15.0
"""A shorter recording was cut to hold what it does, so none of it is left out of a lone turn."""


@dataclass(frozen=True, eq=False)
class Talk:
    """One speaker's confidence at each step of a recording: 0 where they do not talk."""

    confidence: np.ndarray
    channel: int | None = None


def steps_of(turn: Segment) -> slice:
    return slice(max(0, round(turn.start / STEP_S)), max(0, round(turn.end / STEP_S)))


def name_of(turn: Segment, recording: Recording) -> str:
    return turn.speaker or recording.speaker


def marked_names(recording: Recording) -> set[str]:
    return {name_of(t, recording) for t in recording.turns if t.label and t.is_trusted}


def marks(recording: Recording, names: Sequence[str]) -> np.ndarray:
    """At each step, the number of the one among the `names` who is marked as talking alone."""
    found, talkers = (np.full(step_count(recording), value) for value in (UNMARKED, 0))
    for turn in recording.turns:
        if turn.label and turn.is_trusted:
            name = name_of(turn, recording)
            found[steps_of(turn)] = names.index(name) if name in names else UNMARKED
            talkers[steps_of(turn)] += 1
    return np.where(talkers == 1, found, UNMARKED)


def talk_of(talkers: np.ndarray, chances: np.ndarray) -> list[Talk]:
    """`chances` are zero but where one talks alone. Overlap goes to the two who talk around it."""
    alone, best = np.flatnonzero(chances.any(axis=1)), chances.argmax(axis=1)
    for first, stop in runs_of(talkers == 1):
        best[first:stop] = _without_slivers(best[first:stop])
    confidence = chances * (best[:, None] == np.arange(chances.shape[1]))
    for first, stop in runs_of(talkers == 2) if len(alone) else ():
        place = np.searchsorted(alone, first)
        around = alone[max(0, place - 10 * _NEARBY_STEPS) : place + 10 * _NEARBY_STEPS]
        distances = np.maximum(first - around, around - stop + 1)
        presence = (_NEARBY_STEPS / (_NEARBY_STEPS + distances)) ** 4 @ chances[around]
        pair = np.argsort(presence)[::-1][:2]
        confidence[first:stop, pair] = 0.5 + 0.5 * presence[pair] / presence.sum()
    return [Talk(column) for column in confidence.T]


def _without_slivers(speakers: np.ndarray) -> np.ndarray:
    """In unbroken speech, a step or two belongs to the turn beside it."""
    edges = np.flatnonzero(np.diff(speakers, prepend=-1, append=-1))
    lasting = np.flatnonzero((np.diff(edges) > _SLIVER_STEPS).repeat(np.diff(edges)))
    if not len(lasting):
        return speakers
    following = np.searchsorted(lasting, np.arange(len(speakers)))
    return speakers[lasting[following.clip(max=len(lasting) - 1)]]


def turns_of(recording: Recording, talk: Mapping[str, Talk]) -> Annotation:
    """The turns that the user marked, and ours around them. A short pause does not end a turn."""
    trusted = recording.annotation.only("turns").where(lambda turn: turn.is_trusted)
    voices = sum((each.confidence > 0 for each in talk.values()), np.zeros(step_count(recording)))
    tiers = {}
    for name, own in talk.items():
        is_talking = own.confidence > 0
        for first, stop in runs_of(~is_talking):
            is_inside = first > 0 and stop < len(voices) and not voices[first:stop].any()
            is_talking[first:stop] = is_inside and stop - first <= _LONGEST_PAUSE_STEPS
        spans = [
            (a * STEP_S, min(b * STEP_S, recording.duration_s)) for a, b in runs_of(is_talking)
        ]
        # The user's turn also says that nobody else talks there, unless we hear two people.
        taken = [t for t in trusted.turns if name_of(t, recording) == name]
        taken += (t for t in trusted.turns if t.label and not (voices[steps_of(t)] > 1).any())
        tiers[TierKey(name, "turns")] = [
            Segment(start, end, name, _confidence(own, start, end))
            for start, end in _outside(spans, taken)
        ]
    channels = {name: own.channel for name, own in talk.items() if own.channel}
    found = Annotation.joined([trusted, Annotation.from_tiers(tiers)])
    turns = (replace(t, channel=channels.get(t.speaker, t.channel)) for t in found.turns)
    return _covering(Annotation(tuple(turns)), recording)


def _covering(found: Annotation, recording: Recording) -> Annotation:
    """Widen the turns over a one-speaker clip, and over the phones and words that name nobody."""
    if not (turns := [turn for turn in found.turns if turn.label]):
        return found
    is_lone = len(found.speakers) == 1 and not any(turn.is_trusted for turn in found.turns)
    if is_lone and recording.duration_s < _CLIP_S:
        longest = max(turns, key=lambda turn: turn.duration_s)
        return Annotation((replace(longest, start=0.0, end=recording.duration_s),))
    starts, ends = np.array([(turn.start, turn.end) for turn in turns]).T
    added = []
    for item in (*recording.words, *recording.segments):
        middle = (item.start + item.end) / 2
        distances = np.maximum(starts - middle, middle - ends)
        if not item.speaker and not is_silence(item.label) and distances.min() >= 0:
            nearest = turns[distances.argmin()]
            added.append(replace(nearest, start=item.start, end=item.end, confidence=0.5))
    guesses = Annotation.joined([found.where(lambda t: not t.is_trusted), Annotation(tuple(added))])
    joined = {
        key: [
            replace(max(overlapping(own, span), key=lambda t: t.duration_s), start=a, end=b)
            for a, b in runs(own, STEP_S / 2)
            for span in [Segment(a, b, "")]
        ]
        for key, own in guesses.tiers().items()
    }
    return overlaid(Annotation.from_tiers(joined), found.where(lambda turn: turn.is_trusted))


def _confidence(talk: Talk, start: float, end: float) -> float:
    values = talk.confidence[steps_of(Segment(start, end, ""))]
    return round(float(values[values > 0].mean()), 3) if values.any() else 0.0


def _outside(
    spans: Iterable[tuple[float, float]], taken: Iterable[Segment]
) -> list[tuple[float, float]]:
    pieces, ordered = [], in_order(taken)
    for start, end in spans:
        for turn in (t for t in ordered if t.start < end):
            pieces.append((start, turn.start))
            start = max(start, turn.end)
        pieces.append((start, end))
    return [(round(a, 9), round(b, 9)) for a, b in pieces if b - a >= _SHORTEST_TURN_S]
