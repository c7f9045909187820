"""Turns as recordings of their own, so that a model only ever hears one speaker at a time."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from speechmani.base import Segment
from speechmani.corpus._annotation import Annotation, TierKey
from speechmani.corpus._intervals import overlapping, shifted, within
from speechmani.corpus._records import SHORTEST_S, Corpus, Recording


def by_turn(corpus: Corpus) -> Corpus:
    """The corpus with an excerpt for each turn, in place of each recording that has turns."""
    return replace(corpus, recordings=tuple(e for r in corpus.recordings for e in excerpts(r)))


def excerpts(recording: Recording) -> Iterator[Recording]:
    """Each turn's sound and annotation, with its times counted from the start of the turn."""
    if not recording.turns:
        yield recording
        return
    annotation, tiers = recording.annotation, recording.annotation.tiers()
    channels = {speaker: annotation.channel_of(speaker) for speaker, _ in tiers}
    for turn in recording.turns:
        start, end = max(turn.start, 0.0), min(turn.end, recording.duration_s)
        if not turn.label or end - start < SHORTEST_S:
            continue
        own = {
            TierKey("", level): [
                shifted(within(item, start, end), -start) for item in overlapping(items, turn)
            ]
            for (speaker, level), items in tiers.items()
            if speaker == turn.speaker and level != "turns"
        }
        rivals = (
            other
            for (speaker, level), items in tiers.items()
            if level == "turns"
            and speaker != turn.speaker
            and channels[speaker] == channels[turn.speaker]
            for other in overlapping(items, turn)
        )
        yield replace(
            recording.with_annotation(Annotation.from_tiers(own)),
            name=_excerpt_name(recording, turn),
            speaker=turn.speaker or recording.speaker,
            channel=channels[turn.speaker] or recording.channel,
            offset_s=start,
            excerpt_of=recording.name,
            ceded=tuple(shifted(s, -start) for rival in rivals for s in _ceded(turn, rival)),
            duration_s=end - start,
            tiers=(),
            offered=tuple(shifted(s, -start) for s in overlapping(recording.offered, turn)),
        )


def rejoined(recording: Recording, found: Mapping[str, Annotation]) -> Annotation:
    """The recording's turns, with what was `found` in its excerpts under their names.

    An excerpt for which nothing was found keeps the annotation that it had.
    """
    if not recording.turns:
        return found.get(recording.name, recording.annotation)
    had, tiers = recording.annotation.tiers(), defaultdict[TierKey, list[Segment]](list)
    replaced: set[Segment] = set()
    for turn in recording.turns:
        if (part := found.get(_excerpt_name(recording, turn))) is None:
            continue
        for (speaker, level), items in had.items():
            if speaker == turn.speaker and level != "turns":
                replaced.update(overlapping(items, turn))
        for (_, level), items in part.tiers().items():
            tiers[TierKey(turn.speaker, level)] += (shifted(s, max(turn.start, 0.0)) for s in items)
    kept = recording.annotation.where(lambda item: item not in replaced)
    return Annotation.joined([kept, Annotation.from_tiers(tiers)])


def _ceded(turn: Segment, rival: Segment) -> Iterator[Segment]:
    """The part of their overlap in which the `rival` has the floor.

    A model hears the same mixture in both turns, and would write its words twice. The floor passes
    halfway through, and never to a turn that lies inside the other. The user's turns are believed.
    """
    if turn.is_trusted or not rival.label:
        return
    start, end = max(turn.start, rival.start), min(turn.end, rival.end)
    holds_start, holds_end = (
        (ours, turn.duration_s, turn.speaker) > (theirs, rival.duration_s, rival.speaker)
        for ours, theirs in ((-turn.start, -rival.start), (turn.end, rival.end))
    )
    if not holds_start:
        yield Segment(start, (start + end) / 2, rival.speaker)
    if not holds_end:
        yield Segment((start + end) / 2, end, rival.speaker)


def _excerpt_name(recording: Recording, turn: Segment) -> str:
    return f"{recording.name} ({turn.speaker or recording.speaker} at {turn.start:.3f} s)"
