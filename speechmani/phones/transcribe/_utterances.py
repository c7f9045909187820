"""A corpus as utterances: those that have a transcript, and the speech that has none."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from speechmani.base import Segment
from speechmani.corpus import Recording, is_silence
from speechmani.features import Frames
from speechmani.phones._intervals import Intervals
from speechmani.phones._speech_activity import non_speech

LONGEST_S = 25.0
"""A longer transcript is cut at its words before it is learned from."""
USUAL_S = 8.0
"""Longer speech is cut at its longest pause, if it has one."""
LONG_PAUSE_S, SHORT_PAUSE_S = 1.0, 0.15
"""The first always ends an utterance, and less than the second may be a stop's closure."""
MARGIN_S = 0.25
_FORCED_CUT_S = 15.0
_SHORTEST_GAP_S, _LONGEST_EMPTY_S = 1.0, 60.0
_BATCH_S = 40.0


class Utterance(NamedTuple):
    """What is said from `start` to `end` seconds of a recording with one speaker."""

    recording: Recording
    start: float
    end: float
    text: str = ""

    @property
    def duration_s(self) -> float:
        return self.end - self.start


def total_s(utterances: Sequence[Utterance]) -> float:
    return sum(each.duration_s for each in utterances)


def transcribed_s(recordings: Iterable[Recording]) -> float:
    return total_s(transcribed(recordings))


def batches(utterances: Sequence[Utterance]) -> list[Sequence[Utterance]]:
    """Consecutive utterances, grouped into tasks of a bounded size."""
    task = np.cumsum([each.duration_s for each in utterances]) // _BATCH_S
    edges = [*np.unique(task, return_index=True)[1].tolist(), len(utterances)]
    return [utterances[first:stop] for first, stop in pairwise(edges)]


def transcribed(recordings: Iterable[Recording]) -> list[Utterance]:
    """The utterances that a person has written or checked. A tier of words alone counts too."""
    return [each for recording in recordings for each in _transcribed(recording)]


def untranscribed(frames: Frames, recordings: Iterable[Recording]) -> list[Utterance]:
    """The user's empty utterances as they are, and all other speech cut at its pauses."""
    return [each for recording in recordings for each in _untranscribed(frames, recording)]


def _transcribed(recording: Recording) -> list[Utterance]:
    written = [each for each in recording.utterances if each.is_trusted]
    found = [
        Utterance(recording, s.start, s.end, s.label) for s in written if not is_silence(s.label)
    ]
    if written or not any(word.source == "given" for word in recording.words):
        return found
    return in_phrases(recording, [word for word in recording.words if word.is_trusted])


def in_phrases(recording: Recording, words: Sequence[Segment]) -> list[Utterance]:
    """Timed words as utterances, which end at the longest pauses."""
    words = [word for word in words if not is_silence(word.label)]
    times = Intervals.of(words).edges
    return [
        Utterance(recording, words[a].start, words[b - 1].end, _text(words[a:b]))
        for a, b in _runs(times, 0, len(words), 0.0)
    ]


def _untranscribed(frames: Frames, recording: Recording) -> list[Utterance]:
    written = [each for each in recording.utterances if each.is_trusted]
    waiting = [s for s in written if s.source == "given" and not s.label]
    empty = [
        Utterance(recording, s.start, s.end) for s in waiting if s.duration_s <= _LONGEST_EMPTY_S
    ]
    taken = [s for s in written if s.label or s.source == "checked"]
    taken += (Segment(each.start, each.end, "") for each in (*empty, *_transcribed(recording)))
    free = Intervals.merged(taken).rest(0.0, recording.duration_s).edges
    free = free[np.diff(free)[:, 0] >= (_SHORTEST_GAP_S if taken else 0)]
    if not len(free):
        return empty
    is_sound = ~frames.is_quiet(recording)
    for stretch in non_speech(frames, recording):
        is_sound[_rows(stretch.start, stretch.end)] = False
    loudness = frames.loudness_db(recording)
    cut = (times for start, end in free.tolist() for times in _cut(is_sound, loudness, start, end))
    return sorted([*empty, *(Utterance(recording, *times) for times in cut)], key=lambda u: u.start)


def _text(words: Sequence[Segment]) -> str:
    return " ".join(word.label for word in words)


def _rows(start: float, end: float) -> slice:
    return slice(round(start / Frames.step_s), round(end / Frames.step_s))


def _cut(
    is_sound: np.ndarray, loudness: np.ndarray, start: float, end: float
) -> Iterator[tuple[float, float]]:
    """The times of the utterances between two times. Each has some of the pauses around it."""
    rows = _rows(start, end)
    spans = np.flatnonzero(np.diff(is_sound[rows], prepend=False, append=False)).reshape(-1, 2)
    sounds = start + spans * Frames.step_s
    middles = [start, *(sounds[1:, 0] + sounds[:-1, 1]) / 2, end]
    for first, stop in _runs(sounds, 0, len(sounds), SHORT_PAUSE_S):
        since = max(sounds[first, 0] - MARGIN_S, middles[first])
        until = min(sounds[stop - 1, 1] + MARGIN_S, middles[stop])
        while until - since > _FORCED_CUT_S:  # In noise no pause may be quiet.
            within = _rows(since + _FORCED_CUT_S / 4, since + 3 * _FORCED_CUT_S / 4)
            smoothed = np.convolve(loudness[within], np.ones(15), "valid")
            cut = (within.start + 7 + int(smoothed.argmin())) * Frames.step_s
            yield round(float(since), 6), round(since := cut, 6)
        yield round(float(since), 6), min(round(float(until), 6), end)


def _runs(times: np.ndarray, first: int, stop: int, least_pause_s: float) -> list[tuple[int, int]]:
    """Group these rows of ``(start, end)`` times, by cutting again and again at the best pause."""
    runs, waiting = [], [(first, stop)] * (stop > first)
    while waiting:
        first, stop = waiting.pop()
        own = times[first:stop]
        pauses, length = own[1:, 0] - own[:-1, 1], own[-1, 1] - own[0, 0]
        needed = least_pause_s if length > USUAL_S else LONG_PAUSE_S
        if len(pauses) and pauses.max() >= needed:
            # Of pauses that are about as long, the one nearest to the middle is best.
            centrality = 1 - np.abs(own[1:, 0] - own[0, 0] - length / 2) / length
            best = first + 1 + int(((pauses >= needed) * (pauses + 0.01) * centrality).argmax())
            waiting += [(best, stop), (first, best)]
        else:
            runs.append((first, stop))
    return runs
