"""Why a token's measurements are doubtful."""

from enum import StrEnum

import numpy as np

from speechmani.measure._normalisation import Vowels

SHORTEST_MS = 40.0
FAR_SD = 3.0
LEAST_FAR = 0.18
"""An outlier is at least this far off in log frequency, however alike the other tokens are."""
UNCERTAIN = 0.12
FEWEST_TOKENS = 6
FAR_OCTAVES = 0.7
LEAST_CONFIDENCE = 0.7


class Flag(StrEnum):
    OUTLIER = "outlier"
    UNCERTAIN = "uncertain"
    NO_FORMANTS = "no formants"
    PITCH_OUTLIER = "pitch outlier"
    SHORT = "short"
    UNVOICED = "unvoiced"
    CLIPPED = "clipped"
    OVERLAP = "overlap"
    NARROW_BAND = "narrow band"
    DOUBTFUL_LABEL = "doubtful label"

    @property
    def excludes(self) -> bool:
        """Whether a token with this flag is left out of means. The others leave its F1 and F2."""
        return self not in (Flag.PITCH_OUTLIER, Flag.UNVOICED, Flag.NARROW_BAND)


def is_outlier(vowels: Vowels) -> np.ndarray:
    """Far from the speaker's other tokens of the phone or, if those are few, from everyone's."""
    is_far, logs = np.zeros(len(vowels.phones), bool), np.log(vowels.formants_hz)
    normalised = np.log(vowels.nearey())
    for phone in np.unique(vowels.phones[vowels.in_means]):
        rows = np.flatnonzero(vowels.phones == phone)
        is_far[rows] = _is_far(normalised[rows], vowels.in_means[rows])
        for speaker in np.unique(vowels.speakers[rows]):
            own = rows[vowels.speakers[rows] == speaker]
            if vowels.in_means[own].sum() >= FEWEST_TOKENS:
                is_far[own] = _is_far(logs[own], vowels.in_means[own])
    return is_far


def _is_far(values: np.ndarray, is_typical: np.ndarray) -> np.ndarray:
    if is_typical.sum() < FEWEST_TOKENS:
        return np.zeros(len(values), bool)
    distances = np.abs(values - np.nanmedian(values[is_typical], axis=0))
    # This is a standard deviation that the outliers themselves do not widen.
    spread = 1.4826 * np.nanmedian(distances[is_typical], axis=0)
    return (distances > np.maximum(FAR_SD * spread, LEAST_FAR)).any(axis=(1, 2))
