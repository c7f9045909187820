"""Figures for a paper of pitch contours, voice onset times and durations."""

from collections import Counter
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from speechmani.measure import CONTOUR
from speechmani.report._figures import COLUMN_IN, Picture, paper_figure
from speechmani.report._page import PALETTE
from speechmani.report.measure._groups import LINES, MARKERS, Groups
from speechmani.report.measure._legends import Legend, shortened

MOST_CONTOURS = 12
MOST_BOXES = 48
_FEWEST_FOR_QUARTILES = 5
_MOST_BANDS = 6
_VOICED_SHARE = 1 / 3
"""A contour has a gap where fewer than this share of its tokens have a pitch."""


def commonest(labels: np.ndarray, most: int) -> list[str]:
    return sorted(label for label, _ in Counter(labels.tolist()).most_common(most))


def pitch_figure(
    file: Path,
    semitones: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    colours: dict[str, str],
    title: str,
    groups: Groups,
) -> Picture:
    """The median contour of the `rows` with each label that has a colour, in each group."""
    shown = [label for label in colours if label in labels[rows]]
    numbers = groups.names_among(rows)
    names = [f"{label} (n = {(labels[rows] == label).sum():,})" for label in shown]
    keys = [Line2D([], [], color=colours[s], marker=_marker(s, colours), ms=3) for s in shown]
    names += [f"{groups.column}: {name}" for name in numbers.values()]
    keys += [Line2D([], [], color="black", lw=1, ls=LINES[n]) for n in numbers]
    legend = Legend(keys, names, COLUMN_IN, title)
    with paper_figure(file, COLUMN_IN, 2.45 + legend.height_in) as picture:
        axes = picture.figure.subplots()
        has_bands = len(shown) * max(len(numbers), 1) <= _MOST_BANDS
        for label in shown:
            colour, marker = colours[label], _marker(label, colours)
            for group, members in groups.among(rows[labels[rows] == label]).items():
                low, median, high = contour_quartiles(semitones[members])
                axes.plot(100 * CONTOUR, median, color=colour, ls=LINES[group], marker=marker, ms=3)
                if has_bands and len(members) >= _FEWEST_FOR_QUARTILES:
                    axes.fill_between(100 * CONTOUR, low, high, color=colour, alpha=0.15, lw=0)
        axes.set(xlim=(0, 100), xlabel="Time (% of duration)")
        axes.set(ylabel="f0 (semitones from\nthe speaker's median)")
        legend.draw(picture.figure)
    return picture


def contour_quartiles(contours: np.ndarray) -> np.ndarray:
    """The lower quartile, the median and the upper quartile at each time, as three rows.

    >>> contour_quartiles(np.array([[1, np.nan], [2, np.nan], [3, np.nan]])).tolist()
    [[1.5, nan], [2.0, nan], [2.5, nan]]
    """
    quartiles = np.full((3, contours.shape[1]), np.nan)
    is_voiced = np.isfinite(contours).mean(axis=0) >= _VOICED_SHARE
    if is_voiced.any():
        quartiles[:, is_voiced] = np.nanpercentile(contours[:, is_voiced], [25, 50, 75], axis=0)
    return quartiles


def _marker(label: str, colours: dict[str, str]) -> str:
    """Shapes tell the contours apart where a journal prints in grey."""
    return MARKERS[list(colours).index(label) % len(MARKERS)]


def box_figure(
    file: Path, values: np.ndarray, rows: np.ndarray, labels: np.ndarray, title: str, groups: Groups
) -> Picture:
    """A box of the `values` of the `rows` with each label in each group, by rising median."""
    numbers = list(groups.among(rows))
    own = {s: rows[labels[rows] == s] for s in commonest(labels[rows], MOST_BOXES // len(numbers))}
    shown = sorted(own, key=lambda label: np.median(values[own[label]]))
    keys = [Patch(fc=(PALETTE[number], 0.55), ec="black", lw=0.6) for number in numbers]
    legend = Legend(keys, [*groups.names_among(rows).values()], COLUMN_IN, groups.column)
    height_in = 0.8 + len(shown) * (0.07 + 0.12 * len(numbers)) + legend.height_in
    with paper_figure(file, COLUMN_IN, height_in) as picture:
        axes, counts = picture.figure.subplots(), {}
        axes.use_sticky_edges = False
        step = 0.8 / len(numbers)
        for place, label in enumerate(shown):
            for group, members in groups.among(own[label]).items():
                at = place + step * (numbers.index(group) - (len(numbers) - 1) / 2)
                _draw_box(axes, values[members], at, 0.75 * step, PALETTE[group])
                counts[at] = f"{len(members):,}"
        axes.set_yticks(range(len(shown)), [shortened(label) for label in shown], fontsize=9.5)
        axes.set(ylim=(len(shown) - 0.4, -0.6), xlabel=title)
        axes.yaxis.grid(False)
        if len(numbers) > 1:  # Rules keep each label's boxes together.
            for place in range(1, len(shown)):
                axes.axhline(place - 0.5, color="#c5cad0", lw=0.5)
        if axes.dataLim.x0 < 0:
            axes.axvline(0, color="black", lw=0.6, zorder=1)
        else:
            axes.set_xlim(left=0)
        for at, count in {-0.6: "n", **counts}.items():
            axes.annotate(
                count,
                (1.03, at),
                xycoords=("axes fraction", "data"),
                annotation_clip=False,
                va="bottom" if count == "n" else "center",
                fontsize=7,
            )
        legend.draw(picture.figure)
    return picture


def _draw_box(axes: Axes, values: np.ndarray, at: float, width: float, colour: str) -> None:
    if len(values) < _FEWEST_FOR_QUARTILES:
        axes.plot(values, np.full(len(values), at), "o", color=colour, ms=3, mew=0)
        return
    lowest, low, median, high, highest = np.percentile(values, [5, 25, 50, 75, 95])
    whiskers = [lowest, low, np.nan, high, highest]
    axes.plot(whiskers, [at] * len(whiskers), color="black", lw=0.6)
    axes.barh(at, high - low, width, low, fc=(colour, 0.55), ec="black", lw=0.6)
    axes.plot([median] * 2, [at - width / 2, at + width / 2], "k", lw=1.2, solid_capstyle="butt")
