"""A vowel chart as a figure for a paper."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke

from speechmani.report._figures import literal, paper_figure
from speechmani.report._page import spread
from speechmani.report.measure._groups import LINES, MARKERS
from speechmani.report.measure._legends import Legend
from speechmani.report.measure._vowel_chart import SYMBOL_HEIGHT, Vowel, VowelChart

MOST_POINTS = 5000
_WIDTH_IN, _CHART_HEIGHT_IN = 4.7, 3.2
_LEFT_IN, _TOP_IN, _RIGHT_IN, _BOTTOM_IN = 0.2, 0.45, 0.58, 0.1


def save_vowel_figure(chart: VowelChart, file: Path) -> None:
    chart = replace(chart, left_out=chart.left_out[:0])
    # With one token of each vowel, the symbols are the tokens, and there are no dots to explain.
    listed = chart.vowels if len(chart.rows) > len(chart.vowels) else []
    vowels = Legend([], [vowel.label for vowel in listed], _WIDTH_IN, key_em=0.6)
    lines, names = [*map(_group_key, chart.group_names)], [*chart.group_names.values()]
    groups = Legend(lines, names, _WIDTH_IN, chart.groups.column, key_em=3.4)
    legends_in = max(vowels.height_in + groups.height_in, _BOTTOM_IN)
    height_in = _TOP_IN + _CHART_HEIGHT_IN + legends_in
    with paper_figure(file, _WIDTH_IN, height_in) as picture:
        # The chart has one size in every figure, so that its symbols have the room planned for.
        picture.figure.set_layout_engine(None)
        box_in = _LEFT_IN, legends_in, _WIDTH_IN - _LEFT_IN - _RIGHT_IN, _CHART_HEIGHT_IN
        axes = picture.figure.add_axes(tuple(np.divide(box_in, [_WIDTH_IN, height_in] * 2)))
        _draw_frame(axes, chart)
        if listed:
            _draw_tokens(axes, chart)
        for vowel in chart.vowels:
            _draw_clouds(axes, vowel, is_grouped=bool(names))
        _draw_symbols(axes, chart)
        vowels.draw_dots(picture.figure, [vowel.colour for vowel in listed], legends_in)
        anchor = 0.5, groups.height_in / height_in
        groups.draw(picture.figure, loc="upper center", bbox_to_anchor=anchor)


def _group_key(group: int) -> Line2D:
    return Line2D([], [], color="black", lw=0.9, ls=LINES[group], marker=MARKERS[group], ms=4)


def _draw_frame(axes: Axes, chart: VowelChart) -> None:
    axes.set(xticks=chart.ticks(0), xlim=chart.corners[:, 0], xlabel=chart.axis_titles[0])
    axes.set(yticks=chart.ticks(1), ylim=chart.corners[::-1, 1], ylabel=chart.axis_titles[1])
    axes.spines[:].set_visible(True)
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.yaxis.set(ticks_position="right", label_position="right")


def _draw_tokens(axes: Axes, chart: VowelChart) -> None:
    share = min(1, MOST_POINTS / len(chart.rows))
    size, alpha = (2.8, 0.5) if len(chart.rows) < 500 else (1.9, 0.35)
    for vowel in chart.vowels:
        rows = vowel.rows[spread(len(vowel.rows), math.ceil(share * len(vowel.rows)))]
        for group, members in chart.groups.among(rows).items():
            points = chart.points[members].T
            axes.plot(*points, MARKERS[group], color=vowel.colour, ms=size, mew=0, alpha=alpha)


def _draw_clouds(axes: Axes, vowel: Vowel, is_grouped: bool) -> None:
    for cloud in vowel.clouds:
        if len(cloud.ellipse):
            axes.plot(*cloud.ellipse.T, color=vowel.colour, lw=0.9, ls=LINES[cloud.group], zorder=3)
        if len(cloud.trajectory):
            start, middle, end = cloud.trajectory
            axes.plot(*np.transpose([start, middle]), color=vowel.colour, lw=0.7, zorder=3)
            arrow = {"arrowstyle": "-|>", "mutation_scale": 6, "shrinkA": 0, "shrinkB": 0}
            axes.annotate("", end, middle, arrowprops=arrow | {"color": vowel.colour, "lw": 0.7})
        if is_grouped:
            marker = MARKERS[cloud.group]
            axes.plot(*cloud.centre, marker, color=vowel.colour, ms=5, mec="k", mew=0.5, zorder=4)


def _draw_symbols(axes: Axes, chart: VowelChart) -> None:
    corner, extent = chart.corners[0], chart.corners[1] - chart.corners[0]
    for vowel, shares, leaders in zip(
        chart.vowels, chart.symbol_shares, chart.leaders, strict=True
    ):
        place = corner + shares * extent
        for line in corner + leaders * extent:
            axes.plot(*line.T, color=vowel.ink, lw=0.5, zorder=3)
        axes.text(
            place[0],
            place[1],
            literal(vowel.symbol),
            color=vowel.ink,
            ha="center",
            va="center_baseline",
            fontsize=72 * SYMBOL_HEIGHT * _CHART_HEIGHT_IN,
            path_effects=[withStroke(linewidth=2.5, foreground="white")],
            zorder=5,
        )
