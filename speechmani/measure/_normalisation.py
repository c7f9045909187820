"""Taking the speaker out of vowel formants. Each vowel counts alike, however often it is said."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

FEWEST_VOWELS = 3
"""A speaker with fewer different vowels is not normalised: their mean would say little."""


@dataclass(frozen=True, eq=False)
class Vowels:
    """A row of `formants_hz` for each token. Only those `in_means` describe their speaker."""

    formants_hz: np.ndarray
    speakers: np.ndarray
    phones: np.ndarray
    in_means: np.ndarray

    def lobanov(self) -> np.ndarray:
        """Each formant in standard deviations from the speaker's mean (Lobanov 1971).

        >>> ana = np.array(["ana"] * 3), np.array(list("iea")), np.ones(3, bool)
        >>> Vowels(np.array([[300.0], [500], [700]]), *ana).lobanov().T
        array([[-1.,  0.,  1.]])
        """
        scores = np.full(self.formants_hz.shape, np.nan)
        for own, means in self._means(self.formants_hz):
            spread = means.std(axis=0, ddof=1)
            scores[own] = ((self.formants_hz[own] - means.mean(axis=0)) / spread).filled(np.nan)
        return scores

    def nearey(self) -> np.ndarray:
        """Each formant over one geometric mean of all the speaker's formants.

        This is Nearey's (1978) formant-extrinsic method, with a shared log-mean, as a ratio.
        """
        ratios, logs = np.full(self.formants_hz.shape, np.nan), np.log(self.formants_hz)
        for own, means in self._means(logs):
            ratios[own] = np.exp(logs[own] - means.mean(axis=0).filled(np.nan).mean())
        return ratios

    def _means(self, values: np.ndarray) -> Iterator[tuple[np.ndarray, np.ma.MaskedArray]]:
        """Each speaker's rows, and the mean of each of their vowels."""
        known = np.ma.masked_invalid(values)
        for speaker in np.unique(self.speakers):
            own = np.flatnonzero(self.speakers == speaker)
            rows = own[self.in_means[own]]
            phones = self.phones[rows]
            means = [known[rows[phones == phone]].mean(axis=0) for phone in np.unique(phones)]
            if len(means) >= FEWEST_VOWELS:
                yield own, np.ma.stack(means)
