"""Speakers who have a microphone each, and are heard more faintly on the others."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter

from speechmani.base import blocks
from speechmani.corpus import Recording, channel_powers, read_samples
from speechmani.speakers._steps import STEP_S, Analysis, step_count

_APART_DB = 10.0
"""The balance between two channels moves by more than this when the other person talks."""
_ABOVE_CROSSTALK_DB = 4.0
_SPEECH_RANGE_DB = 25.0
_FEWEST_STEPS = 8
_SMOOTHING_STEPS = 5


def talk_by_channel(analysis: Analysis) -> dict[int, np.ndarray]:
    """The steps at which each channel's speaker talks, or nothing if channels do not part them."""
    recording = analysis.recording
    if recording.channel or recording.samples is not None:
        return {}
    if (count := len(channel_powers(recording, []))) < 2:
        return {}
    levels = np.column_stack([_levels_db(replace(recording, channel=c + 1)) for c in range(count)])
    return {c + 1: talk for c, talk in _talk(levels, analysis.talkers).items()}


def _talk(levels: np.ndarray, talkers: np.ndarray) -> dict[int, np.ndarray]:
    if (is_speech := talkers > 0).sum() < 2 * _FEWEST_STEPS:
        return {}
    # Each microphone has its own gain, so a channel is measured against its own loud speech.
    relative = levels - np.quantile(levels[is_speech], 0.98, axis=0)
    is_clear = is_speech & (relative.max(axis=1) > -_SPEECH_RANGE_DB)
    owned = {c: is_clear & _leads(relative, c) for c in range(levels.shape[1])}
    owned = {c: rows for c, rows in owned.items() if rows.sum() >= _FEWEST_STEPS}
    # Entry d of crosstalk[c] is channel d's level less channel c's, while c's speaker talks.
    crosstalk = {c: np.median(levels[r] - levels[r, c, None], axis=0) for c, r in owned.items()}
    pairs = [(c, d) for c in owned for d in owned if c < d]
    if not pairs or any(crosstalk[c][d] + crosstalk[d][c] > -_APART_DB for c, d in pairs):
        return {}
    excess = {
        d: levels[:, d] - np.max([levels[:, c] + crosstalk[c][d] for c in owned if c != d], axis=0)
        for d in owned
    }
    talk, second = {}, np.sort(list(excess.values()), axis=0)[-2]
    for c in owned:
        is_loud = relative[:, c] > -_SPEECH_RANGE_DB
        is_own = _smoothed(is_loud & (excess[c] > _ABOVE_CROSSTALK_DB))
        talk[c] = (is_speech & is_own) | ((talkers == 2) & (excess[c] >= second))
    # A faint stretch goes to whoever talks around it, or else to the channel that stands out.
    is_left = is_speech & ~np.any(list(talk.values()), axis=0)
    nearness = [gaussian_filter1d(talk[c].astype(float), _SMOOTHING_STEPS) for c in owned]
    best = np.argmax(np.add(nearness, [1e-3 * excess[c] for c in owned]), axis=0)
    return {c: talk[c] | (is_left & (best == at)) for at, c in enumerate(owned)}


def _leads(relative: np.ndarray, channel: int) -> np.ndarray:
    """It must last, since two microphones on one person disagree on single sounds such as /s/."""
    lead = relative[:, channel] - np.delete(relative, channel, axis=1).max(axis=1)
    return _smoothed(lead > 2.0)


def _smoothed(mask: np.ndarray) -> np.ndarray:
    return median_filter(mask, _SMOOTHING_STEPS)


def _levels_db(recording: Recording) -> np.ndarray:
    powers, rate = [], recording.sample_rate
    for rows in blocks(step_count(recording), 600):
        sound = read_samples(recording, rows.start * STEP_S, rows.stop * STEP_S, rate)
        steps = np.array_split(sound**2, rows.stop - rows.start)
        powers += [step.mean() if len(step) else 0.0 for step in steps]
    return 10 * np.log10(np.array(powers) + 1e-10)
