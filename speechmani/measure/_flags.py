"""Why a token's measurements are doubtful."""

import warnings

import numpy as np

from speechmani.measure._normalisation import nearey

SHORTEST_MS = 40.0
FAR_SD = 3.0
LEAST_FAR = 0.18
"""An outlier is at least this far off in log frequency, however alike the other tokens are."""
UNCERTAIN = 0.12
FEWEST_TOKENS = 6
FAR_OCTAVES = 0.7


def flags(
    *,
    labels: np.ndarray,
    speakers: np.ndarray,
    is_vowel: np.ndarray,
    durations_ms: np.ndarray,
    f0_hz: np.ndarray,
    formants_hz: np.ndarray,
    uncertainty_hz: np.ndarray,
    is_clipped: np.ndarray,
) -> list[str]:
    """Each token's reasons, parted by semicolons. Formants are ``(tokens, times, formants)``."""
    vowels = np.where(is_vowel[:, None, None], formants_hz, np.nan)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of empty medians
        reasons = {
            "outlier": _is_outlier(vowels, speakers, labels),
            "uncertain": (uncertainty_hz > UNCERTAIN * vowels).any(axis=(1, 2)),
            "no formants": is_vowel & np.isnan(vowels[..., :2]).any(axis=(1, 2)),
            "pitch outlier": is_vowel & _is_far_in_pitch(f0_hz, speakers),
            "short": is_vowel & (durations_ms < SHORTEST_MS),
            "unvoiced": is_vowel & np.isnan(f0_hz),
            "clipped": is_clipped,
        }
    return [
        "; ".join(name for name, found in reasons.items() if found[n]) for n in range(len(labels))
    ]


def _is_outlier(formants_hz: np.ndarray, speakers: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Far from the speaker's other tokens of the phone or, if those are few, from everyone's."""
    is_far, logs = np.zeros(len(labels), bool), np.log(formants_hz)
    normalised = np.log(nearey(formants_hz, speakers, labels))
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        is_far[rows] = _is_far(normalised[rows])
        for speaker in np.unique(speakers[rows]):
            if len(own := rows[speakers[rows] == speaker]) >= FEWEST_TOKENS:
                is_far[own] = _is_far(logs[own])
    return is_far


def _is_far(values: np.ndarray) -> np.ndarray:
    distances = np.abs(values - np.nanmedian(values, axis=0))
    spread = 1.4826 * np.nanmedian(distances, axis=0)  # a standard deviation that outliers spare
    is_far = distances > np.maximum(FAR_SD * spread, LEAST_FAR)
    return is_far.any(axis=(1, 2)) & (len(values) >= FEWEST_TOKENS)


def _is_far_in_pitch(f0_hz: np.ndarray, speakers: np.ndarray) -> np.ndarray:
    octaves = np.log2(f0_hz)
    for speaker in np.unique(speakers):
        octaves[speakers == speaker] -= np.nanmedian(octaves[speakers == speaker])
    return np.abs(octaves) > FAR_OCTAVES
