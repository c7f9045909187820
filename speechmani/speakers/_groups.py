"""Finding the voices of one long recording, or of many short ones together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from speechmani.base import blocks
from speechmani.speakers._channels import talk_by_channel
from speechmani.speakers._sorting import FEWEST_STEPS, Sorted, Sorter
from speechmani.speakers._speech import Speech
from speechmani.speakers._steps import Analyser, Analysis
from speechmani.speakers._turns import Talk, marked_names, marks, talk_of
from speechmani.speakers._voices import VoiceSample

LONG_S = 20.0
"""A shorter recording has too little speech to be sorted on its own."""

_MOST_STEPS = 6000
"""The speakers are learned from ten minutes at most, which bounds the time and the memory."""
_SAMPLED_STEPS = 50
_MOST_MARKED_STEPS = 1200


@dataclass(frozen=True, eq=False)
class Group:
    """For each recording's name, the `talk` of those of the `voices` who are heard in it."""

    voices: list[VoiceSample]
    talk: dict[str, dict[int, Talk]]


def grouped(analyses: Sequence[Analysis]) -> list[list[Analysis]]:
    short = [each for each in analyses if each.recording.duration_s < LONG_S]
    long = [[each] for each in analyses if each.recording.duration_s >= LONG_S]
    return long + [short] * bool(short)


def by_channel(analysis: Analysis, analyser: Analyser) -> Group | None:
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
    if len(owners) < len(names):
        return None
    voices = []
    for channel, is_talking in talk.items():
        own = replace(analysis, recording=replace(recording, channel=channel))
        speech = Speech.of([(own, _thinned(is_talking & is_alone, _MOST_MARKED_STEPS))])
        if not len(speech):
            return None
        voices.append(
            VoiceSample.of(analyser, speech, np.arange(len(speech)), owners.get(channel, ""))
        )
    sure = [Talk(np.where(is_alone, 0.99, 0.9) * rows, c) for c, rows in talk.items()]
    return Group(voices, {recording.name: dict(enumerate(sure))})


def by_voice(analyses: Sequence[Analysis], sorter: Sorter, fewest: int, most: int) -> Group:
    everyone = sorted(set().union(*(marked_names(each.recording) for each in analyses)))
    is_alone = np.concatenate([each.talkers == 1 for each in analyses])
    heard = _all_marks(analyses, everyone)[is_alone]
    names = [name for number, name in enumerate(everyone) if number in heard]
    marked, is_learned = _all_marks(analyses, names), _thinned(is_alone, _MOST_STEPS)
    for number in range(len(names)):
        is_learned |= _thinned(is_alone & (marked == number), _MOST_MARKED_STEPS)
    if is_learned.sum() < FEWEST_STEPS // 2:
        return Group([], {})
    masks = np.split(is_learned, np.cumsum([len(each.talkers) for each in analyses])[:-1])
    speech = Speech.of(zip(analyses, masks, strict=True))
    found = sorter.sort(speech, marked[is_learned], names, fewest, most)
    is_all = is_learned.sum() == is_alone.sum()
    talk = {}
    for source, analysis in enumerate(analyses):
        chances = np.zeros((len(analysis.talkers), len(found.voices)), np.float32)
        own = speech.sources == source
        chances[speech.numbers[own]] = found.chances[own]
        for numbers, predicted in () if is_all else _predicted(analysis, found, names):
            chances[numbers] = predicted
        every = enumerate(talk_of(analysis.talkers, chances))
        talk[analysis.recording.name] = {n: each for n, each in every if each.confidence.any()}
    return Group(found.voices, talk)


def _all_marks(analyses: Sequence[Analysis], names: Sequence[str]) -> np.ndarray:
    return np.concatenate([marks(each.recording, names) for each in analyses])


def _predicted(
    analysis: Analysis, found: Sorted, names: Sequence[str]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    marked = marks(analysis.recording, names)
    for some in blocks(len(analysis.parts), 3):
        parts = replace(analysis, parts=analysis.parts[some])
        if len(speech := Speech.of([(parts, np.full(len(marked), True))])):
            yield speech.numbers, found.classifier.predict(speech, marked[speech.numbers])


def _thinned(mask: np.ndarray, most: int) -> np.ndarray:
    """About `most` of the mask's steps, in stretches that are evenly spread."""
    share = most / max(mask.sum(), most)
    stretch = (np.cumsum(mask) - 1) // _SAMPLED_STEPS
    return mask & (np.ceil((stretch + 1) * share) > np.ceil(stretch * share))
