"""A quick test of whether recordings hold one voice or several."""

import math
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto

import numpy as np

from speechmani.base import StrPath
from speechmani.corpus import Annotation, Recording
from speechmani.speakers._chain import UNMARKED
from speechmani.speakers._groups import FEWEST_STEPS, LONG_S, are_too_short
from speechmani.speakers._odds import THRESHOLD_FOR_WORDS, Comparer
from speechmani.speakers._sorting import Sorter, quietly
from speechmani.speakers._space import VoiceSpace
from speechmani.speakers._speech import Speech
from speechmani.speakers._steps import Analyser

_LEAST_AUDIO_S = 5.0
_STRETCH_S = 10.0
_SAMPLED_SHARE, _LEAST_SAMPLED_S, _MOST_SAMPLED_S = 0.05, 45.0, 300.0
_MOST_VOICES = 6
"""The check need not count them, so it tests only the last few joins."""
_SUSPICION = -0.5
"""The log odds at which a sample is worth a full analysis."""


class VoiceCount(Enum):
    ONE = auto()
    SEVERAL = auto()
    """Likely several. `find_speakers` has the last word."""
    UNSORTABLE = auto()
    """Several, in recordings that are each too short to say whose they are."""


def check_voices(
    recordings: Sequence[Recording],
    *,
    segmenter: StrPath | None = None,
    encoder: StrPath | None = None,
    seed: int = 0,
) -> VoiceCount:
    """Listen to 45 seconds, or to a twentieth of the audio, and to five minutes at most."""
    if sum(recording.duration_s for recording in recordings) < _LEAST_AUDIO_S:
        return VoiceCount.ONE
    analyser = Analyser.of(recordings, segmenter, encoder)
    analyses, _ = analyser.analyse(_sample(recordings))
    if sum(np.sum(each.talkers == 1) for each in analyses) < FEWEST_STEPS:
        return VoiceCount.ONE
    speech = Speech.of((each, each.talkers == 1) for each in analyses)
    points, marks = VoiceSpace.fit(speech)(speech), np.full(len(speech), UNMARKED)
    are_short = max(recording.duration_s for recording in recordings) < LONG_S
    are_words = are_short and are_too_short(analyses)
    in_turn = Sorter(threshold=_SUSPICION, most=_MOST_VOICES, seed=seed)
    apart = replace(in_turn, comparer=Comparer(analyser))
    if are_words:  # Nothing can sort these, so here the check has the last word.
        apart = replace(apart, threshold=THRESHOLD_FOR_WORDS)
    sorters = [in_turn] if len(recordings) == 1 else [apart] if are_short else [in_turn, apart]
    with quietly():
        if all(each.sort(points, marks).shape[1] == 1 for each in sorters):
            return VoiceCount.ONE
    return VoiceCount.UNSORTABLE if are_words else VoiceCount.SEVERAL


def _sample(recordings: Sequence[Recording]) -> list[Recording]:
    """Stretches that are evenly spread over the corpus, or all of a small one."""
    total_s = sum(recording.duration_s for recording in recordings)
    wanted_s = np.clip(_SAMPLED_SHARE * total_s, _LEAST_SAMPLED_S, _MOST_SAMPLED_S)
    if total_s <= wanted_s:
        return list(recordings)
    stretches = [
        (recording, number * recording.duration_s / count, recording.duration_s / count)
        for recording in recordings
        for count in [math.ceil(recording.duration_s / _STRETCH_S)]
        for number in range(count)
    ]
    count = math.ceil(len(stretches) * wanted_s / total_s)
    return [
        replace(
            recording.with_annotation(Annotation()),
            name=str(at),
            offset_s=(recording.offset_s or 0) + start,
            duration_s=duration_s,
        )
        for at in np.linspace(0, len(stretches) - 1, count).astype(int)
        for recording, start, duration_s in [stretches[at]]
    ]
