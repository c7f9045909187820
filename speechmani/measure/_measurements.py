"""What was measured on each token, and what follows from all of them together."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from speechmani.corpus import Problem, broad_class, ipa_of
from speechmani.measure import _flags as limits
from speechmani.measure._band import FRICATIVE_HZ, NARROW_HZ
from speechmani.measure._flags import Flag, is_outlier
from speechmani.measure._formants import FormantTracker
from speechmani.measure._normalisation import Vowels
from speechmani.measure._recording_tracks import Columns, side_by_side
from speechmani.measure._tokens import LabelledToken

CONTOUR = np.linspace(0.1, 0.9, 9)
"""The shares of its duration at which every token is measured, for figures and for flags."""
MIDDLE, STEADY = 4, [1, 4, 7]


@dataclass(frozen=True, eq=False)
class Measurements:
    """Every array has a row for each of the `tokens`.

    `contours` holds the tracks at each share in `CONTOUR`, and `at_points` at each of the user's
    `points`. `whole` holds what has one value for a token, such as ``intensity_db``.
    """

    tokens: Sequence[LabelledToken]
    points: Sequence[float]
    contours: Columns
    at_points: Columns
    whole: Columns
    trackers: Mapping[str, FormantTracker]
    problems: tuple[Problem, ...]

    @cached_property
    def labels(self) -> np.ndarray:
        return np.array([token.segment.label for token in self.tokens], str)

    @cached_property
    def speakers(self) -> np.ndarray:
        return np.array([token.speaker for token in self.tokens], str)

    @cached_property
    def durations_ms(self) -> np.ndarray:
        return 1000 * np.array([token.segment.duration_s for token in self.tokens])

    @property
    def f0_hz(self) -> np.ndarray:
        return self.contours["f0_hz"]

    @cached_property
    def formants_hz(self) -> np.ndarray:
        """F1 to F3 as ``(tokens, CONTOUR, formants)``."""
        return side_by_side(self.contours)

    @cached_property
    def classes(self) -> np.ndarray:
        """Each token's broad class. A label of unknown sound is a vowel if it is mostly voiced."""
        sounds, is_voiced = ipa_of(self.labels.tolist()), ~np.isnan(self.f0_hz[:, MIDDLE])
        classes: dict[str, str] = {label: broad_class(ipa) for label, ipa in sounds.items()}
        for label in set(self.labels) - sounds.keys():
            classes[label] = "vowel" if is_voiced[self.labels == label].mean() > 0.5 else ""
        return np.array([classes[label] for label in self.labels], str)

    @cached_property
    def is_vowel(self) -> np.ndarray:
        return self.classes == "vowel"

    @cached_property
    def semitones(self) -> np.ndarray:
        """The pitch contours, in semitones from the median of the speaker's vowels."""
        semitones = 12 * np.log2(self.f0_hz)
        is_voiced_vowel = self.is_vowel & ~np.isnan(semitones[:, MIDDLE])
        for speaker in np.unique(self.speakers):
            own = self.speakers == speaker
            usual = semitones[own & is_voiced_vowel, MIDDLE]
            semitones[own] -= np.median(usual) if len(usual) else np.nan
        return semitones

    @cached_property
    def flagged(self) -> dict[Flag, np.ndarray]:
        """Which tokens have each flag. They concern the midpoint and any `points`."""
        formants_hz, uncertainty_hz = (
            np.hstack(
                [side_by_side(self.contours, n)[:, [MIDDLE]], side_by_side(self.at_points, n)]
            )
            for n in ("f{}_hz", "f{}_uncertainty_hz")
        )
        is_fricative = np.isin(self.classes, ["fricative", "affricate"])
        of_vowels = {
            Flag.UNCERTAIN: (uncertainty_hz > limits.UNCERTAIN * formants_hz).any(axis=(1, 2)),
            Flag.NO_FORMANTS: np.isnan(formants_hz[..., :2]).any(axis=(1, 2)),
            Flag.PITCH_OUTLIER: np.abs(self.semitones[:, MIDDLE]) > 12 * limits.FAR_OCTAVES,
            Flag.SHORT: self.durations_ms < limits.SHORTEST_MS,
            Flag.UNVOICED: np.isnan(self.f0_hz[:, MIDDLE]),
        }
        found = {flag: self.is_vowel & is_so for flag, is_so in of_vowels.items()} | {
            Flag.CLIPPED: self.whole["is_clipped"] > 0,
            Flag.NARROW_BAND: self.whole["band_hz"]
            < np.where(is_fricative, FRICATIVE_HZ, NARROW_HZ),
            Flag.DOUBTFUL_LABEL: np.array([_is_doubtful(token) for token in self.tokens], bool),
        }
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of empty medians
            found[Flag.OUTLIER] = is_outlier(self._vowels(formants_hz, _is_trusted(found)))
        return {flag: found[flag] for flag in Flag}

    @cached_property
    def flags(self) -> list[str]:
        """Each token's flags, parted by semicolons."""
        names = np.array(list(self.flagged))
        return ["; ".join(names[row]) for row in np.transpose(list(self.flagged.values()))]

    @cached_property
    def in_means(self) -> np.ndarray:
        """The one set of tokens behind the charts, the means and the normalisation."""
        return _is_trusted(self.flagged)

    @cached_property
    def vowels(self) -> Vowels:
        """F1 to F3 at the midpoint. They are NaN for a consonant."""
        return self._vowels(self.formants_hz[:, MIDDLE], self.in_means)

    def _vowels(self, formants_hz: np.ndarray, in_means: np.ndarray) -> Vowels:
        of_vowels = np.where(self.is_vowel, formants_hz.T, np.nan).T
        return Vowels(of_vowels, self.speakers, self.labels, self.is_vowel & in_means)


def _is_doubtful(token: LabelledToken) -> bool:
    return token.source == "predicted" and (token.segment.confidence or 0) < limits.LEAST_CONFIDENCE


def _is_trusted(flagged: Mapping[Flag, np.ndarray]) -> np.ndarray:
    return ~np.any([is_so for flag, is_so in flagged.items() if flag.excludes], axis=0)
