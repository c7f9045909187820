"""Cutting one transcript of several people into each one's utterances.

It is aligned whole, only to learn where its words lie. The job then aligns it turn by turn.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein

from speechmani.base import Segment
from speechmani.corpus import Annotation, Recording, Speller, TierKey, nested, overlaid
from speechmani.jobs._open_corpus import OpenCorpus
from speechmani.jobs._transcripts import aligned, speller_for

_MARGIN_S = 0.15
"""The second alignment may move an utterance's ends by this much."""
_LONGEST_PAUSE_S = 1.0


def cut_by_names(opened: OpenCorpus, options: Any) -> None:
    """Give turns and utterances to the recordings whose transcripts have ``NAME:`` lines."""
    if recordings := [each for each in opened.whole.recordings if each.dialogue]:
        speller = speller_for(opened.whole, options)
        _cut(opened, options, recordings, lambda each, words: _named(each, words, speller))


def cut_by_turns(opened: OpenCorpus, options: Any) -> None:
    """Share out among a recording's turns each transcript that belongs to none of them."""
    in_turns = (r for r in opened.whole.recordings if r.turns and all(t.speaker for t in r.turns))
    if recordings := [each for each in in_turns if _unowned(each)]:
        _cut(opened, options, recordings, _talking)


def _cut(
    opened: OpenCorpus,
    options: Any,
    recordings: Sequence[Recording],
    speakers_of: Callable[[Recording, Sequence[Segment]], list[str]],
) -> None:
    bare = tuple(each.with_annotation(Annotation(utterances=_unowned(each))) for each in recordings)
    first = OpenCorpus(
        replace(opened.whole, recordings=bare), opened.front_end, options, quiet=True
    )
    found = aligned(first, options, goes_on=True)[1]
    opened.add_problems(found.problems)
    changed = []
    for recording in (each for each in recordings if each.name in found.annotations):
        words = [word for word in found.annotations[recording.name].words if word.label]
        tiers: dict[TierKey, list[Segment]] = {}
        for said in _utterances(words, speakers_of(recording, words), recording.duration_s):
            turn = replace(said, label=said.speaker, source="aligned")
            tiers.setdefault(TierKey(said.speaker, "utterances"), []).append(said)
            tiers.setdefault(TierKey(said.speaker, "turns"), []).append(turn)
        owned = tuple(said for said in recording.utterances if said.speaker)
        kept = replace(recording.annotation, utterances=owned)
        if recording.dialogue:  # The names settle who speaks, so no guess at that is kept.
            kept = kept.where(lambda item: item.is_trusted)
        else:
            tiers = {key: items for key, items in tiers.items() if key.level != "turns"}
        checked = kept.where(lambda item: item.source == "checked")
        whole = overlaid(kept, Annotation.from_tiers(tiers), checked)
        changed.append(recording.with_annotation(nested(whole)))
    opened.update(changed)


def _unowned(recording: Recording) -> tuple[Segment, ...]:
    return tuple(s for s in recording.utterances if s.label and s.is_trusted and not s.speaker)


def _named(recording: Recording, words: Sequence[Segment], speller: Speller) -> list[str]:
    """The text may have been corrected since, so its words are matched with those of the lines."""
    typed = [
        (w.text, line.speaker) for line in recording.dialogue for w in speller.words(line.label)
    ]
    edits = Levenshtein.opcodes([word.label for word in words], [text for text, _ in typed])
    return [
        typed[min(edit.dest_start + at, max(edit.dest_start, edit.dest_end - 1), len(typed) - 1)][1]
        for edit in edits
        for at in range(edit.src_end - edit.src_start)
    ]


def _talking(recording: Recording, words: Sequence[Segment]) -> list[str]:
    """For each word, the speaker of the turn that holds most of it, or else of the nearest."""
    turns = [turn for turn in recording.turns if turn.label] or recording.turns
    starts, ends = np.array([(turn.start, turn.end) for turn in turns]).T
    shared = (np.minimum(ends, word.end) - np.maximum(starts, word.start) for word in words)
    return [turns[int(each.argmax())].speaker for each in shared]


def _utterances(
    words: Sequence[Segment], speakers: Sequence[str], duration_s: float
) -> Iterator[Segment]:
    """A margin takes no more than its half of a pause, so that no two utterances overlap."""
    starts, ends = (np.array(times) for times in ([w.start for w in words], [w.end for w in words]))
    pauses = np.r_[2 * starts[:1], starts[1:] - ends[:-1], 2 * (duration_s - ends[-1:])]
    margins = (pauses / 2).clip(0, _MARGIN_S).tolist()
    stretches = np.cumsum(pauses > _LONGEST_PAUSE_S)
    for (speaker, _), group in groupby(range(len(words)), lambda n: (speakers[n], stretches[n])):
        numbers = list(group)
        start = words[numbers[0]].start - margins[numbers[0]]
        end = words[numbers[-1]].end + margins[numbers[-1] + 1]
        text = " ".join(words[number].label for number in numbers)
        yield Segment(round(start, 4), round(end, 4), text, speaker=speaker)
