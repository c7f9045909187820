"""How far the learned formants lie from the peaks that linear prediction finds."""

import numpy as np

from speechmani.measure._burg import BurgTracker
from speechmani.measure._formants import FormantTracker
from speechmani.measure._recording_tracks import Columns, Stretch, side_by_side

_MANS_CEILING_HZ, _MANS_LENGTH_CM = 5000, 17.5
_COLUMNS = ("f1_disagreement", "f2_disagreement", "f3_disagreement")
_WIDEST_PEAK_HZ = 500.0


def disagreements(
    stretch: Stretch, tracks: Columns, tracker: FormantTracker, rows: np.ndarray
) -> Columns:
    """In the frames `rows`, the log ratio of F1 to F3 to the nearest resonance, if that is sharp.

    Burg's method often gives a resonance the wrong number, so only their frequencies count. It also
    has accidents of its own, so this is a mean over three frames and two numbers of poles.
    """
    formants_hz = side_by_side(tracks)
    found = np.full(formants_hz.shape, np.nan)
    if not isinstance(tracker, BurgTracker):
        length_cm = tracker.tract_length_cm or _MANS_LENGTH_CM
        ceiling_hz = _MANS_CEILING_HZ * _MANS_LENGTH_CM / length_cm
        heard_hz = max(min(ceiling_hz, stretch.band_top_hz, 7500), 2000)
        count = max(round(5 * heard_hz / ceiling_hz), 3)
        rows = np.unique(rows[(rows >= 0) & (rows < len(found))])
        near = (rows[:, None] + [-1, 0, 1]).clip(0, len(found) - 1).ravel()
        analyses = BurgTracker(250 * round(heard_hz / 250), count).poles(stretch.resampled, near, 1)
        apart = [_apart(formants_hz[near], poles) for poles in analyses]
        found[rows] = np.reshape(apart, (2, len(rows), 3, len(_COLUMNS))).mean(axis=(0, 2))
    return dict(zip(_COLUMNS, found.T, strict=True))


def _apart(formants_hz: np.ndarray, poles: np.ndarray) -> np.ndarray:
    apart = np.abs(np.log(formants_hz[:, :, None] / poles.real[:, None]))
    nearest = np.nan_to_num(apart, nan=np.inf).argmin(axis=2)
    is_sharp = np.take_along_axis(poles.imag, nearest, axis=1) < _WIDEST_PEAK_HZ
    return np.nan_to_num(np.fmin.reduce(apart, axis=2)) * is_sharp
