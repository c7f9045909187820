"""Formant and pitch tracks."""

from dataclasses import dataclass

import numpy as np

from speechmani.measure._band import NARROW_HZ

_USABLE_BAND = 0.9


@dataclass(frozen=True)
class FormantTracks:
    """F1 to F4 every 10 ms. `time_s` is ``(frames,)``, and the other arrays are ``(frames, 4)``.

    A value is NaN where the sound does not show that formant. `uncertainty_hz` is half the width
    of the range in which the tracker puts 68% of its belief; Burg's method gives none.

    >>> from speechmani.measure import formant_tracks
    >>> silence = formant_tracks(np.zeros(1600), 16_000)
    >>> silence.frequency_hz.shape, bool(np.isnan(silence.frequency_hz).all())
    ((10, 4), True)
    """

    time_s: np.ndarray
    frequency_hz: np.ndarray
    bandwidth_hz: np.ndarray
    uncertainty_hz: np.ndarray

    def recorded_at(self, sample_rate: float) -> "FormantTracks":
        """Without values near the Nyquist frequency, where the band's edge looks like a formant."""
        is_heard = self.frequency_hz < _USABLE_BAND * sample_rate / 2
        is_heard[:, 3] &= sample_rate / 2 >= NARROW_HZ
        values = self.frequency_hz, self.bandwidth_hz, self.uncertainty_hz
        return FormantTracks(self.time_s, *np.where(is_heard, values, np.nan))


@dataclass(frozen=True)
class PitchTrack:
    """The fundamental frequency every 10 ms, with NaN where the sound is unvoiced.

    `periodicity` runs from 0 for noise or silence to 1 for a sound that repeats exactly.

    >>> from speechmani.measure import pitch_track
    >>> pitch_track(np.zeros(480), 16_000).f0_hz
    array([nan, nan, nan])
    """

    time_s: np.ndarray
    f0_hz: np.ndarray
    periodicity: np.ndarray
