"""Finding places in the corpus: what to check next, a word or phone, and the utterances."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from speechmani.base import Segment
from speechmani.corpus import Level, TierKey, around_middle, normalise, overlapping
from speechmani.editor._document import Snapshot
from speechmani.editor._error_estimate import doubt_of
from speechmani.editor._learner import Place
from speechmani.editor._patches import gap
from speechmani.editor._vocabulary import words_of
from speechmani.phones import next_stretch

Snapshots = Mapping[str, Snapshot]

_UTTERANCES_TO_EACH_SIDE = 40


@dataclass(frozen=True)
class Token:
    """One item of a recording's annotation."""

    recording: str
    speaker: str
    level: Level
    interval: Segment


def tokens_at(snapshots: Snapshots, level: Level) -> Iterator[Token]:
    for name, snapshot in snapshots.items():
        yield from (Token(name, s.speaker, level, s) for s in snapshot.spoken(level))


def next_place(snapshots: Snapshots, level: Level, avoided: Sequence[Place]) -> Place | None:
    """The phones that will teach the model most, or the most doubtful item of another level."""
    if level == "phones":
        tiers = {
            f"{name}\0{key.speaker}": tier
            for name, snapshot in snapshots.items()
            for key, tier in snapshot.tiers.items()
            if key.level == level and snapshot.wants(key.speaker)
        }
        found = next_stretch(
            tiers, ((f"{p.recording}\0{p.speaker}", p.start, p.end) for p in avoided)
        )
        if found is None:
            return None
        name, speaker = found[0].split("\0")
        return Place(name, found[1], found[2], speaker)
    guesses = (token for token in tokens_at(snapshots, level) if not token.interval.is_trusted)
    for token in sorted(guesses, key=lambda token: -doubt_of(token.interval)):
        place = Place(token.recording, token.interval.start, token.interval.end, token.speaker)
        if not any(_meet(place, other) for other in avoided):
            return place
    return None


def search(snapshots: Snapshots, text: str, after: Place, backwards: bool) -> dict[str, Any] | None:
    """The next word that is `text`, or else the next such phone, or else the next such text."""
    wanted = normalise(text)
    folded = wanted.casefold()
    words = tokens_at(snapshots, "words")
    found = (
        [t for t in words if words_of(t.interval.label.casefold()) == [folded]]
        or [t for t in tokens_at(snapshots, "phones") if t.interval.label == wanted]
        or [t for t in tokens_at(snapshots, "utterances") if folded in t.interval.label.casefold()]
    )
    if not found:
        return None
    found.sort(key=_order)
    here = after.recording, after.start, after.speaker
    before = bisect_left(found, here, key=_order)
    is_here = before < len(found) and _order(found[before]) == here
    number = (before - 1 if backwards else before + is_here) % len(found)
    return {"token": found[number], "number": number + 1, "count": len(found)}


def utterances_around(snapshots: Snapshots, place: Place, only_unchecked: bool) -> dict[str, Any]:
    """Part of the list of utterances, from number `first`, each with its words."""
    rows = [
        token
        for name, snapshot in snapshots.items()
        for token in _utterances(name, snapshot)
        if snapshot.wants(token.speaker)
        if not (only_unchecked and token.interval.is_trusted and token.interval.label)
    ]
    rows.sort(key=_order)
    middle = bisect_left(rows, (place.recording, place.start, place.speaker), key=_order)
    first = max(middle - _UTTERANCES_TO_EACH_SIDE, 0)
    listed = rows[first : middle + _UTTERANCES_TO_EACH_SIDE]
    return {
        "first": first,
        "count": len(rows),
        "rows": [{"token": t, "words": _words_in(snapshots[t.recording], t)} for t in listed],
    }


def _utterances(name: str, snapshot: Snapshot) -> Iterator[Token]:
    """A turn without any text, or a whole recording without any, is an utterance to be typed."""
    recording = snapshot.recording
    for item in recording.utterances:
        turn = around_middle(snapshot.tiers.get(TierKey(item.speaker, "turns"), []), item)
        if item.label or (item.is_trusted and (turn is None or turn.label)):
            yield Token(name, item.speaker, "utterances", item)
    for turn in recording.turns:
        texts = snapshot.tiers.get(TierKey(turn.speaker, "utterances"), [])
        if turn.label and not overlapping(texts, turn):
            yield Token(name, turn.speaker, "utterances", gap(turn.start, turn.end))
    if not (recording.turns or recording.utterances):
        yield Token(name, "", "utterances", gap(0.0, recording.duration_s))


def _words_in(snapshot: Snapshot, utterance: Token) -> Sequence[Segment]:
    words = snapshot.tiers.get(TierKey(utterance.speaker, "words"), [])
    return [word for word in overlapping(words, utterance.interval) if word.label]


def _order(token: Token) -> tuple[str, float, str]:
    return token.recording, token.interval.start, token.speaker


def _meet(one: Place, other: Place) -> bool:
    is_same_tier = (one.recording, one.speaker) == (other.recording, other.speaker)
    return is_same_tier and one.start < (other.start + other.end) / 2 < one.end
