"""Finding the voices of one long recording, or of many short ones together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from speechmani.base import blocks
from speechmani.speakers._channels import talk_by_channel
from speechmani.speakers._labeller import Labeller
from speechmani.speakers._linking import SAMPLE_STEPS, Voice
from speechmani.speakers._odds import THRESHOLD, THRESHOLD_FOR_WORDS, Comparer
from speechmani.speakers._sorting import Sorter
from speechmani.speakers._space import VoiceSpace
from speechmani.speakers._speech import Speech, excerpts_of, thinned
from speechmani.speakers._steps import STEP_S, Analysis
from speechmani.speakers._turns import Talk, marked_names, marks, talk_of

LONG_S = 20.0
"""A shorter recording has too little speech to be sorted on its own."""
FEWEST_STEPS = 4
"""Less speech than this makes no voice."""

_SHORTEST_SORTABLE_S = 1.5
_MOST_STEPS = 6000
"""The speakers are learned from ten minutes at most, which bounds the time and the memory."""
_MOST_MARKED_STEPS = 1200
_PARTS_AT_ONCE = 3


@dataclass(frozen=True, eq=False)
class Group:
    """For each recording's name, the `talk` of those of the `voices` who are heard in it."""

    voices: list[Voice]
    talk: dict[str, dict[int, Talk]]


def grouped(analyses: Sequence[Analysis]) -> list[list[Analysis]]:
    short = [each for each in analyses if each.recording.duration_s < LONG_S]
    long = [[each] for each in analyses if each.recording.duration_s >= LONG_S]
    return long + [short] * bool(short)


def are_too_short(analyses: Sequence[Analysis]) -> bool:
    """To say whose each is, as in a list with one word in each file."""
    spoken_s = [STEP_S * np.count_nonzero(each.talkers) for each in analyses]
    return bool(np.median(spoken_s) < _SHORTEST_SORTABLE_S)


def for_short_recordings(
    sorter: Sorter, analyses: Sequence[Analysis], comparer: Comparer
) -> Sorter:
    least = THRESHOLD_FOR_WORDS if are_too_short(analyses) else THRESHOLD
    return replace(sorter, comparer=comparer, threshold=max(sorter.threshold, least))


def by_channel(analysis: Analysis) -> Group | None:
    """A voice for each channel, if the recording's speakers have one each."""
    recording, talk = analysis.recording, talk_by_channel(analysis)
    names = sorted(marked_names(recording))
    if not talk or len(names) > len(talk):
        return None
    is_alone, marked = np.sum(list(talk.values()), axis=0) == 1, marks(recording, names)
    owners = {
        max(talk, key=lambda c: np.sum(talk[c] & (marked == number))): name
        for number, name in enumerate(names)
    }
    alone = {channel: rows & is_alone & (analysis.talkers == 1) for channel, rows in talk.items()}
    if len(owners) < len(names) or not all(map(np.any, alone.values())):
        return None
    voices = [
        Voice([(analysis, thinned(rows, SAMPLE_STEPS))], owners.get(channel, ""))
        for channel, rows in alone.items()
    ]
    sure = [Talk(np.where(is_alone, 0.99, 0.9) * rows, c) for c, rows in talk.items()]
    return Group(voices, {recording.name: dict(enumerate(sure))})


def by_voice(analyses: Sequence[Analysis], sorter: Sorter) -> Group:
    everyone = sorted(set().union(*(marked_names(each.recording) for each in analyses)))
    is_alone = np.concatenate([each.talkers == 1 for each in analyses])
    heard = _all_marks(analyses, everyone)[is_alone]
    names = [name for number, name in enumerate(everyone) if number in heard]
    marked, is_learned = _all_marks(analyses, names), thinned(is_alone, _MOST_STEPS)
    for number in range(len(names)):
        is_learned |= thinned(is_alone & (marked == number), _MOST_MARKED_STEPS)
    if is_learned.sum() < FEWEST_STEPS:
        return Group([], {})
    speech = Speech.of(excerpts_of(analyses, is_learned))
    space = VoiceSpace.fit(speech)
    chances = sorter.sort(points := space(speech), marked[is_learned])
    labels, padded = chances.argmax(axis=1), names + [""] * (chances.shape[1] - len(names))
    voices = [
        Voice(speech.excerpts(thinned(labels == number, SAMPLE_STEPS)), name)
        for number, name in enumerate(padded)
    ]
    labeller = Labeller.fit(space, points, chances, sorter.seed) if len(voices) > 1 else None
    talk = {each.recording.name: _talk(each, labeller, names, len(voices)) for each in analyses}
    return Group(voices, talk)


def _all_marks(analyses: Sequence[Analysis], names: Sequence[str]) -> np.ndarray:
    return np.concatenate([marks(each.recording, names) for each in analyses])


def _talk(
    analysis: Analysis, labeller: Labeller | None, names: Sequence[str], count: int
) -> dict[int, Talk]:
    """With no `labeller`, all is one voice's."""
    marked, is_alone = marks(analysis.recording, names), analysis.talkers == 1
    chances = np.outer(is_alone, np.ones(count, np.float32))
    for some in blocks(len(analysis.parts), _PARTS_AT_ONCE):
        parts = replace(analysis, parts=analysis.parts[some])
        if labeller and len(speech := Speech.of([(parts, is_alone)])):
            chances[speech.numbers] = labeller(speech, marked[speech.numbers])
    every = enumerate(talk_of(analysis.talkers, chances))
    return {number: each for number, each in every if each.confidence.any()}
