"""Formant tracks, by the tracker that the caller chooses."""

from numpy.typing import ArrayLike

from speechmani.measure._band import band_top_hz
from speechmani.measure._burg import BurgTracker
from speechmani.measure._framing import RATE, at_analysis_rate
from speechmani.measure._learned import LearnedTracker
from speechmani.measure._tracks import FormantTracks

FormantTracker = LearnedTracker | BurgTracker
DEFAULT_TRACKER = LearnedTracker()


def formant_tracks(
    samples: ArrayLike, sample_rate: float, *, tracker: FormantTracker = DEFAULT_TRACKER
) -> FormantTracks:
    """F1 to F4 of one channel of speech, every 10 ms, for a man, a woman or a child alike.

    >>> import numpy as np
    >>> from speechmani.tract import Tract, formants, synthesize
    >>> tract = Tract(length_cm=[9, 8], area_cm2=[1.5, 6])
    >>> tracks = formant_tracks(synthesize(tract, f0_hz=[130, 100]), 16_000)
    >>> found = np.nanmedian(tracks.frequency_hz, axis=0)
    >>> np.allclose(found, formants(tract).frequency_hz, rtol=0.04)
    True
    """
    sound = at_analysis_rate(samples, sample_rate)
    return tracker.track(sound).recorded_at(min(2 * band_top_hz(sound, RATE), sample_rate))
