"""Why a token's measurements are doubtful."""

from enum import StrEnum

import numpy as np

from speechmani.measure._normalisation import Vowels

SHORTEST_MS = 32.0
"""The formant tracker's window."""
UNCERTAIN = 0.18
MOST_DISPUTED = 0.08
FAR_OCTAVES = 0.7
LEAST_CONFIDENCE = 0.7

_DISPUTED = np.array([0.24, 0.16, 0.24])  # The two methods usually agree best on F2.
_LEAP = 0.5
_FAR_SD = 3.5
_LEAST_FAR = 0.25
"""An outlier is at least this far off in log frequency, however alike the other tokens are."""
_FEWEST_TOKENS = 6


class Flag(StrEnum):
    OUTLIER = "outlier"
    UNCERTAIN = "uncertain"
    DISPUTED = "disputed"
    NO_FORMANTS = "no formants"
    PITCH_OUTLIER = "pitch outlier"
    SHORT = "short"
    UNVOICED = "unvoiced"
    CLIPPED = "clipped"
    OVERLAP = "overlap"
    NARROW_BAND = "narrow band"
    DOUBTFUL_LABEL = "doubtful label"

    @property
    def is_for_vowels(self) -> bool:
        return self not in (Flag.CLIPPED, Flag.OVERLAP, Flag.NARROW_BAND, Flag.DOUBTFUL_LABEL)

    @property
    def excludes(self) -> bool:
        """Whether a token with this flag is left out of means. The others leave its F1 and F2."""
        return self not in (Flag.PITCH_OUTLIER, Flag.UNVOICED, Flag.NARROW_BAND)


def dispute(disagreement: np.ndarray, uncertainty: np.ndarray, course_hz: np.ndarray) -> np.ndarray:
    """Above 1 where Burg's method, or a leap in its own course, contradicts a formant.

    All are ``(tokens, times, formants)``, and the first two are ratios to the frequency.
    """
    leap = np.nan_to_num(np.abs(np.diff(np.log(course_hz), axis=1))).max(axis=1, keepdims=True)
    return np.nan_to_num(disagreement + uncertainty) / _DISPUTED + leap / _LEAP


def outlyingness(vowels: Vowels) -> np.ndarray:
    """Above 1 if far from the speaker's other tokens of the phone or, with few, from everyone's."""
    logs, normalised = np.log(vowels.formants_hz), np.log(vowels.nearey())
    found = np.zeros(logs.shape)
    for phone in np.unique(vowels.phones[vowels.in_means]):
        rows = np.flatnonzero(vowels.phones == phone)
        if vowels.in_means[rows].sum() >= _FEWEST_TOKENS:
            found[rows] = _farness(normalised[rows], vowels.in_means[rows])
        speakers, counts = np.unique(
            vowels.speakers[rows[vowels.in_means[rows]]], return_counts=True
        )
        for speaker in speakers[counts >= _FEWEST_TOKENS]:
            own = rows[vowels.speakers[rows] == speaker]
            found[own] = _farness(logs[own], vowels.in_means[own])
    return found


def _farness(values: np.ndarray, is_typical: np.ndarray) -> np.ndarray:
    distances = np.abs(values - np.nanmedian(values[is_typical], axis=0))
    # This is a standard deviation that the outliers themselves do not widen.
    spread = 1.4826 * np.nanmedian(distances[is_typical], axis=0)
    return distances / np.maximum(_FAR_SD * spread, _LEAST_FAR)
