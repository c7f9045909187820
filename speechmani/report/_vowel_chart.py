"""One speaker's vowels as phoneticians draw them: F2 falls to the right, and F1 rises downwards."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from speechmani.measure import MIDDLE, Measurements
from speechmani.report._figures import literal
from speechmani.report._page import PALETTE, spread

WIDTH, HEIGHT = 480, 400
MOST_POINTS = 1500
_MARGINS = np.array([[12, 44], [WIDTH - 56, HEIGHT - 12]])
_FEWEST_FOR_ELLIPSE = 4


@dataclass(frozen=True, eq=False)
class Vowel:
    """Arrays have rows of (F2, F1). The `ellipse` is one standard deviation from the `centre`."""

    label: str
    colour: str
    centre: np.ndarray
    ellipse: np.ndarray
    trajectory: np.ndarray


@dataclass(frozen=True, eq=False)
class VowelChart:
    """The tokens with the numbers `rows`, at `points`: those that are `in_means`, and no others."""

    speaker: str
    rows: np.ndarray
    points: np.ndarray
    colours: list[str]
    vowels: list[Vowel]
    limits: np.ndarray

    @classmethod
    def of(cls, found: Measurements, speaker: str) -> Self | None:
        paths = found.formants_hz[:, :, 1::-1]
        is_shown = found.is_vowel & found.in_means & (found.speakers == speaker)
        if not is_shown.any():
            return None
        vowels = {}
        for number, label in enumerate(sorted(set(found.categories[is_shown].tolist()))):
            own = is_shown & (found.categories == label)
            vowels[label] = _vowel(label, PALETTE[number % len(PALETTE)], paths[own])
        rows = np.flatnonzero(is_shown)[spread(int(is_shown.sum()), MOST_POINTS)]
        points = paths[rows, MIDDLE]
        drawn = np.vstack(
            [
                points,
                *(v.ellipse for v in vowels.values()),
                *(v.trajectory for v in vowels.values()),
            ]
        )
        limits = np.array(
            [
                drawn.max(axis=0) * [1.05, 0] + drawn.min(axis=0) * [0, 0.88],
                drawn.min(axis=0) * [0.88, 0] + drawn.max(axis=0) * [0, 1.06],
            ]
        )
        colours = [vowels[label].colour for label in found.categories[rows]]
        return cls(speaker, rows, points, colours, list(vowels.values()), limits)

    def place(self, hertz: np.ndarray) -> list[list[float]]:
        """Rows of (F2, F1) as coordinates in the page's picture."""
        shares = (np.reshape(hertz, (-1, 2)) - self.limits[0]) / (self.limits[1] - self.limits[0])
        return (_MARGINS[0] + shares * (_MARGINS[1] - _MARGINS[0])).round(1).tolist()

    def outline(self, hertz: np.ndarray) -> str:
        return " ".join(f"{x},{y}" for x, y in self.place(hertz))

    def ticks(self, axis: int) -> list[tuple[int, float]]:
        low, high = np.sort(self.limits[:, axis])
        values = [
            v for v in MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(low, high) if low < v < high
        ]
        return [(round(value), self.place(np.full(2, value))[0][axis]) for value in values]

    def draw(self, figure: Figure) -> None:
        axes = figure.subplots()
        axes.scatter(
            self.points[:, 0], self.points[:, 1], c=self.colours, s=9, alpha=0.45, linewidths=0
        )
        for vowel in self.vowels:
            axes.plot(*vowel.ellipse.T, color=vowel.colour, linewidth=1)
            axes.plot(
                *vowel.trajectory.T, color=vowel.colour, marker="o", markevery=[-1], markersize=3
            )
            axes.text(
                vowel.centre[0],
                vowel.centre[1],
                literal(vowel.label),
                ha="center",
                va="center",
                fontsize=15,
            )
        axes.set(
            xlim=self.limits[:, 0], ylim=self.limits[::-1, 1], xlabel="F2 (Hz)", ylabel="F1 (Hz)"
        )
        axes.set_title(literal(self.speaker))


def _vowel(label: str, colour: str, paths: np.ndarray) -> Vowel:
    middles, ellipse = paths[:, MIDDLE].astype(float), np.empty((0, 2))
    if len(paths) >= _FEWEST_FOR_ELLIPSE:
        variances, directions = np.linalg.eigh(np.cov(middles.T))
        angles = np.linspace(0, 2 * np.pi, 49)
        circle = np.column_stack([np.cos(angles), np.sin(angles)])
        ellipse = middles.mean(axis=0) + circle * np.sqrt(variances.clip(0)) @ directions.T
    whole = np.where(np.isnan(paths), middles[:, None], paths)
    return Vowel(label, colour, middles.mean(axis=0), ellipse, whole.mean(axis=0)[1:-1])
