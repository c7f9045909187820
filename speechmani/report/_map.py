"""The clickable map of sounds."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from speechmani.base import PAUSE
from speechmani.report._page import colours

MOST_POINTS = 600
"""With a short clip each, this many points make about 2 MB. Choose them with `spread`."""


def sound_map(
    positions: np.ndarray,
    *,
    titles: Sequence[str],
    colourings: Mapping[str, Sequence[str] | np.ndarray],
    clips: Sequence[str] | None = None,
    axes: tuple[str, str] = ("", ""),
    ticks: tuple[Mapping[str, float], Mapping[str, float]] = ({}, {}),
    landmarks: Mapping[str, np.ndarray] | None = None,
    backdrop: Sequence[np.ndarray] = (),
) -> dict[str, Any]:
    """Describe ``(points, 2)`` positions for the ``sound_map`` macro.

    The reader chooses among the `colourings`, each of which gives every point a name or a number.
    A click shows a point's title, plays its clip, and fires ``soundpick`` on the document, with
    the point's row in ``event.detail.index``. With unnamed `axes`, distances keep their ratios.

    `ticks` number the two axes, and `landmarks` write names at places. Each group of positions in
    `backdrop` is drawn faintly behind the points, in a colour of its own.
    """
    landmarks = landmarks or {}
    everything = np.vstack([positions, *landmarks.values(), *backdrop])
    low, extent = everything.min(axis=0), np.ptp(everything, axis=0)

    def scaled(places: np.ndarray) -> Any:
        shares = (places - low) / np.where(extent > 0, extent, 1.0)
        return np.where(extent > 0, shares, 0.5).round(4).tolist()

    def shown_ticks(axis: int) -> list[tuple[str, float]]:
        shares = [(text, scaled(np.array(at))[axis]) for text, at in ticks[axis].items()]
        return [(text, share) for text, share in shares if 0 <= share <= 1 and extent[axis]]

    return {
        "positions": scaled(positions),
        "extent": extent.tolist(),
        "titles": list(titles),
        "clips": None if clips is None else list(clips),
        "axes": list(axes),
        "ticks": [shown_ticks(0), shown_ticks(1)],
        "landmarks": [(name, scaled(place)) for name, place in landmarks.items()],
        "backdrop": list(zip(colours(len(backdrop)), map(scaled, backdrop), strict=True)),
        "colourings": [_colouring(name, np.asarray(values)) for name, values in colourings.items()],
    }


def _colouring(name: str, values: np.ndarray) -> dict[str, Any]:
    if values.dtype.kind in "iuf":
        return _by_number(name, values.astype(float))
    names = [str(value) if value != PAUSE else "(none)" for value in values.tolist()]
    common = [label for label, _ in Counter(names).most_common()]
    colour = dict(zip(common, colours(len(common)), strict=True))
    return {
        "name": name,
        "colours": [colour[label] for label in names],
        "groups": names,
        "legend": sorted(colour.items()),
    }


def _by_number(name: str, values: np.ndarray) -> dict[str, Any]:
    from matplotlib import colormaps, colors

    finite = values[np.isfinite(values)]
    low, high = np.percentile(finite, [2, 98]) if len(finite) else (0.0, 0.0)
    scale = colors.Normalize(low, high)
    shades = colormaps["viridis"].with_extremes(bad="#c5cad0")
    steps = np.unique(np.linspace(low, high, 5))
    return {
        "name": name,
        "colours": [colors.to_hex(shade) for shade in shades(scale(values))],
        "groups": None,
        "legend": [(f"{step:.4g}", colors.to_hex(shades(scale(step)))) for step in steps],
    }
