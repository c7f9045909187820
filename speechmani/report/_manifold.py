"""The page for a vowel manifold."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import patheffects, ticker
from matplotlib.axes import Axes

from speechmani.corpus import MeasuredVowel
from speechmani.report._figures import drawing, literal
from speechmani.report._map import MOST_POINTS, sound_map
from speechmani.report._page import PALETTE, spread, write_page
from speechmani.report._sound import clip
from speechmani.tract import Formants, Physics, VowelManifold

NEAR = 0.05
"""A real vowel is covered if a point has both F1 and F2 this near to its own."""

_MOST_DRAWN = 5000
_MOST_NAMED = 40


def write_manifold_report(
    path: Path,
    sampled: VowelManifold,
    found: Formants,
    *,
    physics: Physics,
    heard: np.ndarray,
    sounds: np.ndarray,
    sample_rate: int,
    positions: np.ndarray,
    explained: np.ndarray,
    real: Sequence[MeasuredVowel],
    dimension: float,
    components: int,
    coverage: float | None,
) -> None:
    """`sounds` belong to the rows `heard`; `positions` are all the points' first two components."""
    chosen = spread(len(heard), MOST_POINTS)
    rows = heard[chosen]
    names = [_plain_name(name) for name in sampled.parameter_names]
    parameters, frequencies = sampled.parameters[rows], found.frequency_hz[rows]
    titles = [
        f"Point {row}: " + ", ".join(f"{n} = {v:.2f}" for n, v in zip(names, values, strict=True))
        for row, values in zip(rows, parameters, strict=True)
    ]
    colourings = dict(zip(names, parameters.T, strict=True))
    colourings |= {f"F{n} (Hz)": frequencies[:, n - 1] for n in (1, 2, 3)}

    with drawing(9.5, 5.2) as plane:
        draw_vowel_plane(plane.figure.subplots(), found.frequency_hz, real)
    with drawing(9.5, 2.4) as variance:
        axes = variance.figure.subplots()
        shown = 100 * explained[: max(10, components + 3)]
        axes.plot(np.arange(1, len(shown) + 1), shown, marker="o")
        axes.axhline(99, color=PALETTE[1], linewidth=1)
        axes.set(xlabel="Principal components", ylabel="Variance held (%)")
        axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True))

    write_page(
        path,
        "manifold.html",
        kind=sampled.kind,
        count=len(sampled.points),
        harmonics=sampled.points.shape[1],
        f0_hz=sampled.f0_hz,
        is_lossless=physics == Physics.lossless(),
        names=names,
        dimension=dimension,
        components=components,
        coverage=coverage,
        near=NEAR,
        real_count=len(real),
        plane=plane,
        variance=variance,
        shown_variance=explained[1],
        map=sound_map(
            positions[rows],
            titles=titles,
            colourings=colourings,
            clips=[clip(sound, sample_rate) for sound in sounds[chosen]],
        ),
        details=_details(sampled, found, rows),
    )


def draw_vowel_plane(axes: Axes, frequency_hz: np.ndarray, real: Sequence[MeasuredVowel]) -> None:
    """F1 against F2 as phoneticians draw them: front vowels to the left, close ones at the top."""
    by_label = defaultdict(list)
    for vowel in real:
        by_label[vowel.label].append((vowel.f2_hz, vowel.f1_hz))
    outline = [patheffects.withStroke(linewidth=3, foreground="white")]
    for index, (label, tokens) in enumerate(by_label.items()):
        colour = PALETTE[index % len(PALETTE)]
        f2_hz, f1_hz = np.transpose(tokens)
        axes.scatter(f2_hz, f1_hz, s=22, color=colour, alpha=0.3, linewidths=0)
        if index < _MOST_NAMED:
            f2, f1 = np.median(tokens, axis=0)
            style: dict[str, Any] = {"ha": "center", "va": "center", "size": 15, "weight": "bold"}
            axes.text(f2, f1, literal(label), color=colour, path_effects=outline, **style)
    drawn = frequency_hz[spread(len(frequency_hz), _MOST_DRAWN)]
    axes.scatter(drawn[:, 1], drawn[:, 0], s=4, color="#1d262e", linewidths=0)
    axes.set(xscale="log", yscale="log", xlabel="F2 (Hz)", ylabel="F1 (Hz)")
    for axis in axes.xaxis, axes.yaxis:
        axis.set_inverted(True)
        axis.set_major_locator(ticker.LogLocator(subs=(1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)))
        axis.set_major_formatter("{x:.0f}")
        axis.set_minor_locator(ticker.NullLocator())


def _details(sampled: VowelManifold, found: Formants, rows: np.ndarray) -> dict[str, Any]:
    tracts = sampled.tracts[rows]
    return {
        "f0": float(sampled.f0_hz),
        "lengths": tracts.length_cm.round(3).tolist(),
        "radii": np.sqrt(tracts.area_cm2 / np.pi).round(2).tolist(),
        "levels": sampled.points[rows].round(1).tolist(),
        "formants": found.frequency_hz[rows].round().tolist(),
    }


def _plain_name(name: str) -> str:
    return name.replace("_cm", " (cm)").replace("_", " ")
