"""Connectionist temporal classification (Graves and others 2006): a transcript with no times."""

import numpy as np

from speechmani.base import compiled

BLANK = 0
"""The column of a frame in which no new unit is said."""
_SHARPNESS, _STEADYING_UNITS = 4.0, 5


def fewest_frames(columns: np.ndarray) -> int:
    """Each unit takes a frame, and one that is repeated needs a blank before it."""
    return len(columns) + int(np.sum(columns[1:] == columns[:-1]))


def misfit(scores: np.ndarray, columns: np.ndarray) -> float:
    """How much less likely these `columns` are than what is heard: a log ratio, for each unit.

    Both are scored by their best timing alone, which sharpening the log `scores` comes close to.
    """
    sharpened = np.exp(_SHARPNESS * (scores - scores.max(axis=1, keepdims=True)).clip(-10))
    return -occupancy(sharpened, columns)[1] / _SHARPNESS / (len(columns) + _STEADYING_UNITS)


@compiled
def occupancy(chances: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, float]:
    """Each column's probability in each frame, given that `columns` were said in this order.

    `chances` are the frames' own probabilities. The second result is the log probability of the
    whole sequence. If no path fits, it is minus infinity and the first result is all zeros.

    >>> shares, log_chance = occupancy(np.full((2, 2), 0.5), np.array([1]))
    >>> shares.round(2), float(np.exp(log_chance))
    (array([[0.33, 0.67], [0.33, 0.67]], dtype=float32), 0.75)
    """
    frames, states = len(chances), 2 * len(columns) + 1
    read = np.full(states, BLANK)
    read[1::2] = columns
    may_skip = np.zeros(states + 2)
    may_skip[3:states:2] = columns[1:] != columns[:-1]
    # State s is at index s + 2, so that it always has two states before it.
    forward = np.zeros((frames + 1, states + 2))
    forward[0, 2], log_chance = 1.0, 0.0
    shares = np.zeros(chances.shape, np.float32)
    for frame in range(frames):
        before, now, total = forward[frame], forward[frame + 1], 0.0
        # Earlier states could not reach the end in the frames that are left.
        for s in range(max(0, states - 2 * (frames - frame)), states):
            arriving = before[s + 2] + before[s + 1] + may_skip[s] * before[s]
            now[s + 2] = arriving * (chances[frame, read[s]] + 1e-20)
            total += now[s + 2]
        if total == 0:
            return shares, -np.inf
        now /= total
        log_chance += np.log(total)

    # Handing each state's probability back to its sources needs no scaling.
    later = forward[frames].copy()
    for frame in range(frames - 1, -1, -1):
        before, earlier = forward[frame], np.zeros(states + 2)
        for s in range(states):
            if later[s + 2] > 1e-12:
                shares[frame, read[s]] += later[s + 2]
                arriving = before[s + 2] + before[s + 1] + may_skip[s] * before[s]
                earlier[s + 2] += later[s + 2] * (before[s + 2] / arriving)
                earlier[s + 1] += later[s + 2] * (before[s + 1] / arriving)
                earlier[s] += later[s + 2] * (may_skip[s] * before[s] / arriving)
        later = earlier
    return shares, log_chance
