"""Which time holds speech, so that noise, hum, music and silence get no phones.

A phone model cannot tell. Its frames are normalised by their speaker's mean, which makes a
recording of noise look like average speech. So the cues here are read before normalisation.
"""

from dataclasses import replace
from functools import cache, partial
from importlib import resources
from itertools import chain

import numpy as np
from scipy import ndimage, special

from speechmani.base import PAUSE, Rows, Segment, blocks, map_workers
from speechmani.corpus import Recording
from speechmani.features import Frames, Whisper

WEIGHTS_FILE = "speech_detector.npy"
"""A logistic regression on Whisper's frames, from recipes/train_speech_detector.py."""
LEAST_ODDS = -1.0
"""Losing a word costs more than labelling a knock, so doubtful sound counts as speech."""
REACH_FRAMES = 40
"""Speech is taken to reach this far on each side of where it is heard, for its weak phones."""
SHORTEST_FRAMES = 50
"""A briefer stretch with no speech is left to the phone model, unless it is a whole recording."""

_SMOOTHED_FRAMES = 10
_FEWEST_FRAMES, _LEAST_RISE_DB, _REGIONS = 100, 6.0, 4
_SUREST = 5.0
_TASK_RECORDINGS = 50


def non_speech(frames: Frames, recording: Recording) -> list[Segment]:
    """The stretches of the recording that have no speech, each with the chance that this is so."""
    if isinstance(frames.front_end, Whisper):
        found = frames.memo.setdefault(__name__, {})
        key = frames.origin(recording)[:2], _length(frames.span(recording))
        if key not in found:
            found.update(_by_whisper(frames))
        stretches = found[key]
    else:
        stretches = _stretches(_level_odds(frames, recording))
    return [replace(s, end=min(s.end, recording.duration_s)) for s in stretches]


def _length(rows: slice) -> int:
    return rows.stop - rows.start


def _stretches(odds: np.ndarray) -> list[Segment]:
    is_far = ndimage.maximum_filter1d(odds, 2 * REACH_FRAMES + 1) < LEAST_ODDS
    spans = np.flatnonzero(np.diff(is_far, prepend=False, append=False)).reshape(-1, 2)
    spans = spans[np.diff(spans)[:, 0] >= min(SHORTEST_FRAMES, len(odds))]
    times = (spans * Frames.step_s).round(6).tolist()
    chances = (float(special.expit(-odds[start:stop].mean())) for start, stop in spans)
    return [Segment(a, b, PAUSE, chance) for (a, b), chance in zip(times, chances, strict=True)]


def _by_whisper(frames: Frames) -> dict[object, list[Segment]]:
    """The stretches of all the recordings at once, so that the workers read the frames."""
    weights, bias = _detector()
    centred = frames.derived(weights.tobytes().hex(), partial(_project, weights), 1, 0)
    offsets = (frames.speakers[s.speaker].embedding_mean @ weights + bias for s in frames.sources)
    items = list(zip(centred.starts, centred.starts[1:], offsets, strict=False))
    tasks = [items[part] for part in blocks(len(items), _TASK_RECORDINGS)]
    done = map_workers(partial(_detect, centred), tasks, "Finding speech")
    keys = (((s.spectra.key, s.rows.start * frames.step_s), len(s)) for s in frames.sources)
    return dict(zip(keys, chain.from_iterable(done), strict=True))


def _detect(centred: Rows, task: list[tuple[int, int, float]]) -> list[list[Segment]]:
    odds = ((centred[a:b][:, 0] + offset).clip(-_SUREST, _SUREST) for a, b, offset in task)
    return [_stretches(ndimage.uniform_filter1d(each, _SMOOTHED_FRAMES)) for each in odds]


def _project(weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return rows @ weights[:, None]


@cache
def _detector() -> tuple[np.ndarray, float]:
    with resources.files(__package__).joinpath(WEIGHTS_FILE).open("rb") as file:
        weights = np.load(file)
    return weights[:-1], float(weights[-1])


def _level_odds(frames: Frames, recording: Recording) -> np.ndarray:
    """With no encoder, speech is whatever rises above the recording's background in some region."""
    count = _length(frames.span(recording))
    parts = (frames.bands(recording, rows) for rows in blocks(count, 8192))
    levels = np.vstack([part.reshape(len(part), _REGIONS, -1).mean(axis=2) for part in parts])
    if len(levels) < _FEWEST_FRAMES:  # It may be one vowel, cut from its word.
        return np.full(len(levels), _SUREST)
    levels = ndimage.median_filter(levels, (_SMOOTHED_FRAMES + 1, 1), mode="mirror")
    rise_db = (levels - np.quantile(levels, 0.05, axis=0)).max(axis=1)
    return np.minimum(rise_db - _LEAST_RISE_DB + LEAST_ODDS, _SUREST)
