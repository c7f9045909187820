"""A quick test of whether recordings hold one voice or several."""

import math
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto

import numpy as np

from speechmani.base import StrPath
from speechmani.corpus import Recording
from speechmani.speakers._diarization import (
    BETWEEN_RECORDINGS,
    BETWEEN_WORDS,
    MOST_SPEAKERS,
    are_too_short,
    lowest_rate,
)
from speechmani.speakers._groups import LONG_S, by_voice
from speechmani.speakers._segmenter import Segmenter
from speechmani.speakers._sorting import Sorter
from speechmani.speakers._steps import Analyser

_LEAST_AUDIO_S = 5.0
_FINENESS = 0.8
_STRETCH_S = 10.0
_SAMPLED_SHARE, _LEAST_SAMPLED_S, _MOST_SAMPLED_S = 0.05, 60.0, 300.0


class VoiceCount(Enum):
    ONE = auto()
    SEVERAL = auto()
    UNSORTABLE = auto()
    """Several, in recordings that are each too short to say whose they are."""


def check_voices(
    recordings: Sequence[Recording], *, segmenter: StrPath | None = None, seed: int = 0
) -> VoiceCount:
    """Listen to a minute, or to a twentieth of the audio, and to five minutes at most."""
    if sum(recording.duration_s for recording in recordings) < _LEAST_AUDIO_S:
        return VoiceCount.ONE
    analyser = Analyser(Segmenter.find(segmenter), None, lowest_rate(recordings), _STRETCH_S)
    if not (analyses := analyser.analyse(_sample(recordings))[0]):
        return VoiceCount.ONE
    is_short = np.median([recording.duration_s for recording in recordings]) < LONG_S
    are_words = is_short and are_too_short(analyses)
    # This is strict even within one recording, since the user has not said that there are several.
    proof = BETWEEN_WORDS if are_words else None
    sorter = Sorter(analyser, BETWEEN_RECORDINGS, seed, fineness=_FINENESS, proof=proof)
    if len(by_voice(analyses, sorter, 1, MOST_SPEAKERS).voices) < 2:
        return VoiceCount.ONE
    return VoiceCount.UNSORTABLE if are_words else VoiceCount.SEVERAL


def _sample(recordings: Sequence[Recording]) -> list[Recording]:
    """Stretches that are evenly spread over the corpus."""
    total_s = sum(recording.duration_s for recording in recordings)
    wanted_s = np.clip(_SAMPLED_SHARE * total_s, _LEAST_SAMPLED_S, _MOST_SAMPLED_S)
    stretches = [
        (recording, number * recording.duration_s / count, recording.duration_s / count)
        for recording in recordings
        for count in [math.ceil(recording.duration_s / _STRETCH_S)]
        for number in range(count)
    ]
    count = min(len(stretches), math.ceil(len(stretches) * wanted_s / total_s))
    return [
        replace(recording, name=str(at), offset_s=start, duration_s=duration_s, turns=())
        for at in np.linspace(0, len(stretches) - 1, count).astype(int)
        for recording, start, duration_s in [stretches[at]]
    ]
