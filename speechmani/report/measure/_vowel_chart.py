"""Vowels as phoneticians chart them: F2 falls to the right, and F1 rises downwards.

This module lays a chart out. `_vowel_figure` draws it for a paper, and ``vowels.js`` on the page.
"""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from matplotlib.colors import to_hex, to_rgb
from matplotlib.ticker import MaxNLocator

from speechmani.measure import MIDDLE, STEADY, Measurements
from speechmani.report._page import colours
from speechmani.report.measure._groups import Groups
from speechmani.report.measure._symbols import place_symbols

MOST_VOWELS = 24
LONGEST_SYMBOL = 6
SYMBOL_HEIGHT = 0.058
"""The size of a symbol's font, as a share of the chart's height."""
_LETTER_WIDTH = 0.6 * SYMBOL_HEIGHT
_MARGIN = 0.07
_FEWEST_TOKENS = 4
"""A vowel with fewer gets no ellipse and no arrow."""
_LEAST_GLIDE = 0.1


@dataclass(frozen=True, eq=False)
class Cloud:
    """The tokens of one vowel in one `group`. Arrays have rows of (F2, F1).

    The `ellipse` is one standard deviation from the `centre`. It and the `trajectory` may be empty.
    """

    group: int
    centre: np.ndarray
    ellipse: np.ndarray
    trajectory: np.ndarray


@dataclass(frozen=True, eq=False)
class Vowel:
    label: str
    colour: str
    rows: np.ndarray
    centre: np.ndarray
    clouds: Sequence[Cloud]

    @property
    def symbol(self) -> str:
        return self.label[:LONGEST_SYMBOL]

    @property
    def ink(self) -> str:
        """Its colour, dark enough for text."""
        return to_hex(tuple(0.6 * np.array(to_rgb(self.colour))))


@dataclass(frozen=True, eq=False)
class VowelChart:
    """One `speaker`'s vowels in hertz or, if that is None, everyone's in Lobanov's units.

    `points` has every token's (F2, F1), whether it is on this chart or not. `left_out` are the
    rows of flagged tokens that are to be seen although they are in no mean. `omitted` counts the
    vowels that were too rare to fit.
    """

    speaker: str | None
    points: np.ndarray
    vowels: Sequence[Vowel]
    groups: Groups
    left_out: np.ndarray
    omitted: int

    @cached_property
    def rows(self) -> np.ndarray:
        return np.sort(np.concatenate([vowel.rows for vowel in self.vowels]))

    @property
    def group_names(self) -> dict[int, str]:
        """The groups that have tokens on this chart, by their numbers."""
        return self.groups.names_among(self.rows)

    @property
    def axis_titles(self) -> tuple[str, str]:
        unit = "Hz" if self.speaker is not None else "Lobanov z-score"
        return f"F2 ({unit})", f"F1 ({unit})"

    @cached_property
    def corners(self) -> np.ndarray:
        """(F2, F1) at the top left and at the bottom right."""
        clouds = [cloud for vowel in self.vowels for cloud in vowel.clouds]
        lines = [line for cloud in clouds for line in (cloud.ellipse, cloud.trajectory)]
        drawn = np.vstack([self.points[self.rows], self.points[self.left_out], *lines])
        low, high = drawn.min(axis=0), drawn.max(axis=0)
        # A lone vowel must not be magnified until its scatter looks like a whole vowel space.
        least = [600, 250] if self.speaker is not None else [2, 2]
        reach = np.maximum(high - low, least) * (0.5 + _MARGIN) * [1, -1]
        return (low + high) / 2 + np.array([reach, -reach])

    def shares(self, points: np.ndarray) -> np.ndarray:
        """How far across and down the chart these points are, from 0 to 1."""
        return (points - self.corners[0]) / (self.corners[1] - self.corners[0])

    def ticks(self, axis: int) -> list[float]:
        low, high = np.sort(self.corners[:, axis])
        values = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(low, high)
        return [float(value) for value in values if low < value < high]

    @cached_property
    def symbol_shares(self) -> np.ndarray:
        """Where each symbol stands: at its mean, unless a commoner vowel's is in the way."""
        means = self.shares(np.array([c.centre for vowel in self.vowels for c in vowel.clouds]))
        wanted = self.shares(np.array([vowel.centre for vowel in self.vowels]))
        order = np.argsort([-len(vowel.rows) for vowel in self.vowels], kind="stable")
        obstacles = means if self.groups.column else ()
        places = place_symbols(wanted[order], self._sizes[order], obstacles)
        return places[np.argsort(order)]

    @cached_property
    def leaders(self) -> list[np.ndarray]:
        """For each vowel, the lines from its means to its symbol, as ``(lines, ends, shares)``.

        They stop short of the symbol, since a line that touches an o makes it an ø.
        """
        lines = []
        for vowel, place, size in zip(self.vowels, self.symbol_shares, self._sizes, strict=True):
            steps = self.shares(np.array([cloud.centre for cloud in vowel.clouds])) - place
            reaches = np.abs(steps / (size / 2)).max(axis=1, keepdims=True)
            is_outside = reaches[:, 0] > 1
            steps, reaches = steps[is_outside], reaches[is_outside]
            lines.append(place + np.stack([steps, steps / reaches], axis=1))
        return lines

    @cached_property
    def _sizes(self) -> np.ndarray:
        letters = [sum(not unicodedata.combining(s) for s in each.symbol) for each in self.vowels]
        return np.array([[_LETTER_WIDTH * (n + 0.4), 1.25 * SYMBOL_HEIGHT] for n in letters])


def vowel_colours(found: Measurements) -> dict[str, str]:
    """A vowel has one colour in every figure. The commonest get the most distinct."""
    counts = Counter(found.categories[found.is_vowel].tolist())
    return dict(zip(dict(counts.most_common()), colours(len(counts)), strict=True))


def vowel_charts(found: Measurements, groups: Groups) -> list[VowelChart]:
    """The normalised chart, if several speakers can be normalised, and then each speaker's."""
    paths = found.formants_hz[:, :, 1::-1].astype(float)
    has_place = found.is_vowel & groups.is_eligible & np.isfinite(paths[:, MIDDLE]).all(axis=1)
    is_counted = has_place & groups.is_counted
    colour, charts = vowel_colours(found), []
    scores = found.vowels.lobanov()[:, 1::-1]
    is_normalised = has_place & np.isfinite(scores).all(axis=1)
    if len(set(found.speakers[is_normalised & is_counted])) > 1:
        charts.append(_chart(None, scores, None, is_normalised, found, groups, colour))
    speakers = np.where(found.has_speaker, found.speakers, "unsorted voices")
    for speaker in sorted(set(speakers[is_counted].tolist())):
        is_own = has_place & (speakers == speaker)
        charts.append(_chart(speaker, paths[:, MIDDLE], paths, is_own, found, groups, colour))
    return charts


def _chart(
    speaker: str | None,
    points: np.ndarray,
    paths: np.ndarray | None,
    is_own: np.ndarray,
    found: Measurements,
    groups: Groups,
    colour: Mapping[str, str],
) -> VowelChart:
    rows = np.flatnonzero(is_own & groups.is_counted)
    counts = Counter(found.categories[rows].tolist())
    vowels = []
    for label in sorted(label for label, _ in counts.most_common(MOST_VOWELS)):
        own = rows[found.categories[rows] == label]
        clouds = [
            Cloud(
                group,
                points[members].mean(axis=0),
                _ellipse(points[members]),
                # Among several groups' ellipses, arrows could not be told apart.
                np.empty((0, 2)) if paths is None or groups.column else _trajectory(paths[members]),
            )
            for group, members in groups.among(own).items()
        ]
        vowels.append(Vowel(label, colour[label], own, points[own].mean(axis=0), clouds))
    left_out = np.flatnonzero(is_own & ~groups.is_counted)
    return VowelChart(speaker, points, vowels, groups, left_out, len(counts) - len(vowels))


def _ellipse(points: np.ndarray) -> np.ndarray:
    if len(points) < _FEWEST_TOKENS:
        return np.empty((0, 2))
    variances, directions = np.linalg.eigh(np.cov(points.T))
    angles = np.linspace(0, 2 * np.pi, 61)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return points.mean(axis=0) + circle * np.sqrt(variances.clip(0)) @ directions.T


def _trajectory(paths: np.ndarray) -> np.ndarray:
    """The mean path through 20%, 50% and 80% of the duration, if the vowel clearly moves."""
    steady = np.where(np.isnan(paths), paths[:, [MIDDLE]], paths)[:, STEADY]
    if len(steady) < _FEWEST_TOKENS:
        return np.empty((0, 2))
    changes = np.log(steady[:, -1] / steady[:, 0])
    # A glide of the vowel's own is much the same in every token. A consonant's pull is not.
    moves = np.abs(changes.mean(axis=0)) > np.maximum(changes.std(axis=0, ddof=1), _LEAST_GLIDE)
    return steady.mean(axis=0) if moves.any() else np.empty((0, 2))
