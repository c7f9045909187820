"""Taking the speaker out of vowel formants. Each vowel counts alike, however often it is said."""

from collections.abc import Iterator

import numpy as np

FEWEST_VOWELS = 3
"""A speaker with fewer different vowels is not normalised: their mean would say little."""


def lobanov(formants_hz: np.ndarray, speakers: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each formant in standard deviations from the speaker's mean (Lobanov 1971).

    >>> lobanov(np.array([[300.0], [500], [700]]), np.array(["ana"] * 3), np.array(list("iea"))).T
    array([[-1.,  0.,  1.]])
    """
    scores = np.full(formants_hz.shape, np.nan)
    for own, means in _vowel_means(formants_hz, speakers, labels):
        scores[own] = (formants_hz[own] - means.mean(axis=0)) / (means.std(axis=0, ddof=1) + 1e-12)
    return scores


def nearey(formants_hz: np.ndarray, speakers: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each formant over the geometric mean of all the speaker's formants (Nearey 1978)."""
    ratios, logs = np.full(formants_hz.shape, np.nan), np.log(formants_hz)
    for own, means in _vowel_means(logs, speakers, labels):
        ratios[own] = np.exp(logs[own] - means.mean())
    return ratios


def _vowel_means(
    values: np.ndarray, speakers: np.ndarray, labels: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each speaker's rows, and the mean of each of their vowels over the complete rows."""
    is_complete = ~np.isnan(values).reshape(len(values), -1).any(axis=1)
    for speaker in np.unique(speakers):
        own = np.flatnonzero(speakers == speaker)
        rows = own[is_complete[own]]
        means = [
            values[rows[labels[rows] == each]].mean(axis=0) for each in np.unique(labels[rows])
        ]
        if len(means) >= FEWEST_VOWELS:
            yield own, np.array(means)
