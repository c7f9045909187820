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

    Burg's method often gives a resonance the wrong number, so only their frequencies count.
    """
    if isinstance(tracker, BurgTracker):
        return {name: np.full(len(tracks["f1_hz"]), np.nan) for name in _COLUMNS}
    ceiling_hz = _MANS_CEILING_HZ * _MANS_LENGTH_CM / (tracker.tract_length_cm or _MANS_LENGTH_CM)
    heard_hz = max(min(ceiling_hz, stretch.band_top_hz, 7500), 2000)
    burg = BurgTracker(250 * round(heard_hz / 250), max(round(5 * heard_hz / ceiling_hz), 3))
    formants_hz = side_by_side(tracks)
    rows = np.unique(rows[(rows >= 0) & (rows < len(formants_hz))])
    poles = burg.poles(stretch.resampled, rows)
    apart = np.abs(np.log(formants_hz[rows, :, None] / poles.real[:, None]))
    nearest = np.nan_to_num(apart, nan=np.inf).argmin(axis=2)
    is_sharp = np.take_along_axis(poles.imag, nearest, axis=1) < _WIDEST_PEAK_HZ
    found = np.full(formants_hz.shape, np.nan)
    found[rows] = np.fmin.reduce(apart, axis=2) * is_sharp
    return dict(zip(_COLUMNS, found.T, strict=True))
