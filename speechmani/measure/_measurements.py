"""What was measured on each token, and what follows from all of them together."""

import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from speechmani.base import Segment
from speechmani.corpus import Problem
from speechmani.measure import _flags as limits
from speechmani.measure._band import FRICATIVE_HZ, NARROW_HZ
from speechmani.measure._flags import Flag, dispute, outlyingness
from speechmani.measure._formants import FormantTracker
from speechmani.measure._labels import LabelParts, label_parts
from speechmani.measure._normalisation import Vowels
from speechmani.measure._recording_tracks import Columns, side_by_side
from speechmani.measure._tokens import LabelledToken
from speechmani.measure._word_tones import with_word_tones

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
    def has_speaker(self) -> np.ndarray:
        """False where the voices could not be told apart, which leaves nothing to normalise by."""
        return np.array(
            [t.segment.speaker or t.recording.speaker_status != "unsorted" for t in self.tokens],
            bool,
        )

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
    def label_parts(self) -> list[LabelParts]:
        semitones = self.semitones(self.f0_hz[:, STEADY])
        return with_word_tones(self._written_parts, self.tokens, semitones)

    @cached_property
    def _written_parts(self) -> list[LabelParts]:
        return label_parts(self.labels.tolist())

    @cached_property
    def categories(self) -> np.ndarray:
        """Each token's phone without stress or tone. A long vowel is a category of its own."""
        marks = {"long": "ː", "half-long": "ˑ"}
        return np.array([each.phone + marks.get(each.length, "") for each in self.label_parts], str)

    @cached_property
    def is_unstressed(self) -> np.ndarray:
        return np.array([each.stress == 0 for each in self.label_parts], bool)

    @cached_property
    def kinds(self) -> np.ndarray:
        """Each token's broad class. A label of unknown sound is a vowel if it is mostly voiced."""
        kinds = np.array([each.kind for each in self._written_parts], object)
        for label in np.unique(self.labels[kinds == ""]):
            if np.mean(self.f0_hz[self.labels == label, MIDDLE] > 0) > 0.5:
                kinds[self.labels == label] = "vowel"
        return kinds

    @cached_property
    def is_vowel(self) -> np.ndarray:
        return self.kinds == "vowel"

    def semitones(self, f0_hz: np.ndarray) -> np.ndarray:
        """Pitches, ``(tokens, times)``, in semitones from the median of each speaker's vowels."""
        middle_hz, usual_hz = self.f0_hz[:, MIDDLE], np.full(len(self.tokens), np.nan)
        is_typical = self.is_vowel & (middle_hz > 0) & (self.whole["is_overlapped"] == 0)
        is_typical &= self.has_speaker
        for speaker in np.unique(self.speakers[is_typical]):
            own = self.speakers == speaker
            usual_hz[own] = np.median(middle_hz[own & is_typical])
        return 12 * np.log2(f0_hz / usual_hz[:, None])

    @cached_property
    def applicable(self) -> dict[Flag, np.ndarray]:
        """Which tokens could have each flag."""
        every = np.ones(len(self.tokens), bool)
        predicted = np.array([token.segment.source == "predicted" for token in self.tokens], bool)
        found = {flag: self.is_vowel if flag.is_for_vowels else every for flag in Flag}
        return found | {Flag.DOUBTFUL_LABEL: predicted}

    @cached_property
    def flagged(self) -> dict[Flag, np.ndarray]:
        """Which tokens have each flag. They concern the midpoint and any `points`."""
        found = self._faults | {flag: doubt > 1 for flag, doubt in self._doubts.items()}
        return {flag: found[flag] & self.applicable[flag] for flag in Flag}

    @property
    def flag_counts(self) -> dict[str, tuple[int, int]]:
        """For each flag that occurs, how many tokens have it, and how many could."""
        return {
            str(flag): (int(is_so.sum()), int(self.applicable[flag].sum()))
            for flag, is_so in self.flagged.items()
            if is_so.any()
        }

    @cached_property
    def doubt(self) -> np.ndarray:
        """How doubtful each vowel's formants are. Above 1, it is flagged for them."""
        return np.max(list(self._doubts.values()), axis=0) * self.is_vowel

    @cached_property
    def _faults(self) -> dict[Flag, np.ndarray]:
        """The flags that a token simply has or has not."""
        needed_hz = np.where(
            np.isin(self.kinds, ["fricative", "affricate"]), FRICATIVE_HZ, NARROW_HZ
        )
        confidence = np.array([token.segment.confidence or 0 for token in self.tokens])
        return {
            Flag.NO_FORMANTS: np.isnan(self._tabled("f{}_hz")[..., :2]).any(axis=(1, 2)),
            Flag.PITCH_OUTLIER: abs(self.semitones(self.f0_hz)[:, MIDDLE])
            > 12 * limits.FAR_OCTAVES,
            Flag.SHORT: self.durations_ms < limits.SHORTEST_MS,
            Flag.UNVOICED: np.isnan(self.f0_hz[:, MIDDLE]),
            Flag.CLIPPED: self.whole["is_clipped"] > 0,
            Flag.OVERLAP: self.whole["is_overlapped"] > 0,
            Flag.NARROW_BAND: self.whole["band_hz"] < needed_hz,
            Flag.DOUBTFUL_LABEL: self.applicable[Flag.DOUBTFUL_LABEL]
            & (confidence < limits.LEAST_CONFIDENCE),
        }

    @cached_property
    def _doubts(self) -> dict[Flag, np.ndarray]:
        """The flags that are a matter of degree, each by the worst of a token's formants."""
        formants_hz = self._tabled("f{}_hz")
        uncertainty = self._tabled("f{}_uncertainty_hz") / formants_hz
        alike = np.where(self.is_unstressed, np.char.add(self.categories, "0"), self.categories)
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of empty medians
            outlying = outlyingness(self._vowels(formants_hz, alike, _is_trusted(self._faults)))
        doubts = {
            Flag.OUTLIER: outlying,
            Flag.UNCERTAIN: uncertainty / limits.UNCERTAIN,
            Flag.DISPUTED: dispute(
                self._tabled("f{}_disagreement"), uncertainty, self.formants_hz[:, 1:-1]
            ),
        }
        worst = {flag: np.nan_to_num(each).max(axis=(1, 2)) for flag, each in doubts.items()}
        if self.is_vowel.any():
            # In noise Burg's method is itself so often wrong that only the worst cases tell.
            usual = np.quantile(worst[Flag.DISPUTED][self.is_vowel], 1 - limits.MOST_DISPUTED)
            worst[Flag.DISPUTED] /= max(usual, 1)
        return worst

    def _tabled(self, pattern: str) -> np.ndarray:
        """``(tokens, times, formants)`` at the times that the table shows."""
        middle = side_by_side(self.contours, pattern)[:, [MIDDLE]]
        return np.hstack([middle, side_by_side(self.at_points, pattern)])

    @cached_property
    def flags(self) -> list[str]:
        """Each token's flags, parted by semicolons."""
        names = np.array(list(self.flagged))
        return ["; ".join(names[row]) for row in np.transpose(list(self.flagged.values()))]

    @cached_property
    def in_means(self) -> np.ndarray:
        """The one set of tokens behind the charts, the means and the normalisation."""
        return _is_trusted(self.flagged) & ~self.is_unstressed

    @cached_property
    def vowels(self) -> Vowels:
        """F1 to F3 at the midpoint. They are NaN for a consonant."""
        return self._vowels(self.formants_hz[:, MIDDLE], self.categories, self.in_means)

    def vot_marks(self) -> dict[str, list[Segment]]:
        """By recording, a mark such as ``pos t`` or ``neg b`` for each stop that has none yet."""
        marks, reached = defaultdict(list), defaultdict[tuple[str, str], float](float)
        is_found = (self.whole["is_marked"] == 0) & (abs(self.whole["vot_ms"]) > 0)
        for row in np.flatnonzero(is_found).tolist():
            token, label = self.tokens[row], "neg" if self.whole["vot_ms"][row] < 0 else "pos"
            start, end = sorted(float(self.whole[name][row]) for name in ("release_s", "voice_s"))
            if start >= reached[tier := (token.recording.name, token.speaker)]:
                mark = Segment(
                    start,
                    end,
                    f"{label} {token.segment.label}",
                    source="predicted",
                    speaker=token.segment.speaker,
                )
                marks[token.recording.name].append(mark)
                reached[tier] = end
        return marks

    def _vowels(self, formants_hz: np.ndarray, phones: np.ndarray, in_means: np.ndarray) -> Vowels:
        of_vowels = np.where(self.is_vowel, formants_hz.T, np.nan).T
        return Vowels(of_vowels, self.speakers, phones, self.is_vowel & in_means & self.has_speaker)


def _is_trusted(flagged: Mapping[Flag, np.ndarray]) -> np.ndarray:
    return ~np.any([is_so for flag, is_so in flagged.items() if flag.excludes], axis=0)
