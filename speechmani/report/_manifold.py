"""The page for a vowel manifold."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import patheffects, ticker
from matplotlib.axes import Axes

from speechmani.corpus import MeasuredVowel
from speechmani.report._figures import drawing, literal
from speechmani.report._map import MOST_POINTS, sound_map
from speechmani.report._page import PALETTE, colours, spread, write_page
from speechmani.report._sound import clip
from speechmani.tract import Formants, Physics, VowelManifold, formants, phone_tract

NEAR = 0.05
"""A real vowel is covered if a point has both F1 and F2 this near to its own."""

_MOST_DRAWN = 5000
_MOST_NAMED = 40
_CORNER_VOWELS = ("i", "a", "u")
_INNER_VOWELS = ("e", "ɛ", "o", "ɔ", "ə")
_LIKE = 0.15
"""A point sounds like a vowel if it has both F1 and F2 this near to the vowel's."""
_TICKS_HZ = (100, 150, 200, 300, 400, 500, 700, 1000, 1500, 2000, 2500, 3000, 4000)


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

    vowels_hz = {
        vowel: formants(phone_tract(vowel), count=2).frequency_hz
        for vowel in (*_CORNER_VOWELS, *_INNER_VOWELS)
    }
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
        plane=_plane(frequencies, titles, colourings, real, vowels_hz),
        variance=variance,
        shown_variance=explained[1],
        map=sound_map(
            positions[rows],
            titles=titles,
            colourings=colourings,
            clips=[clip(sound, sample_rate) for sound in sounds[chosen]],
            landmarks={
                name: positions[rows[point]]
                for point, name in _landmarks(frequencies, vowels_hz).items()
            },
        ),
        details=_details(sampled, found, rows),
    )


def _landmarks(frequency_hz: np.ndarray, vowels_hz: Mapping[str, np.ndarray]) -> dict[int, str]:
    """Name the point nearest to each vowel. A corner vowel that is out of reach is in brackets."""
    names = defaultdict(list)
    for vowel, target_hz in vowels_hz.items():
        distance = np.abs(np.log(frequency_hz[:, :2] / target_hz)).max(axis=1)
        if distance.min() <= np.log1p(_LIKE):
            names[int(distance.argmin())].append(vowel)
        elif vowel in _CORNER_VOWELS:
            names[int(distance.argmin())].append(f"({vowel})")
    return {point: " ".join(vowels) for point, vowels in names.items()}


def _plane(
    frequency_hz: np.ndarray,
    titles: Sequence[str],
    colourings: Mapping[str, np.ndarray],
    real: Sequence[MeasuredVowel],
    vowels_hz: Mapping[str, np.ndarray],
) -> dict[str, Any]:
    """The points as a vowel chart, named by the real vowels or else by a man's usual ones."""

    def place(formants_hz: np.ndarray) -> np.ndarray:
        return -np.log(formants_hz[..., [1, 0]])

    by_label = _by_label([real[row] for row in spread(len(real), _MOST_DRAWN)])
    named = {label: np.median(each, axis=0) for label, each in list(by_label.items())[:_MOST_NAMED]}
    ticks = {str(hz): -np.log(hz) for hz in _TICKS_HZ}
    return sound_map(
        place(frequency_hz),
        titles=[
            f"F1 {f1:.0f} Hz, F2 {f2:.0f} Hz. {title}"
            for (f1, f2), title in zip(frequency_hz[:, :2], titles, strict=True)
        ],
        colourings={} if real else colourings,
        axes=("F2 (Hz)", "F1 (Hz)"),
        ticks=(ticks, ticks),
        landmarks={name: place(hz) for name, hz in (named or vowels_hz).items()},
        backdrop=[place(each) for each in by_label.values()],
    )


def _by_label(real: Sequence[MeasuredVowel]) -> dict[str, np.ndarray]:
    """Each vowel's tokens, as rows of F1 and F2."""
    tokens = defaultdict(list)
    for vowel in real:
        tokens[vowel.label].append((vowel.f1_hz, vowel.f2_hz))
    return {label: np.array(each) for label, each in tokens.items()}


def draw_vowel_plane(axes: Axes, frequency_hz: np.ndarray, real: Sequence[MeasuredVowel]) -> None:
    """F1 against F2 as phoneticians draw them: front vowels to the left, close ones at the top."""
    by_label = _by_label(real)
    shades = colours(len(by_label))
    outline = [patheffects.withStroke(linewidth=3, foreground="white")]
    for index, (label, tokens) in enumerate(by_label.items()):
        colour = shades[index]
        f1_hz, f2_hz = tokens.T
        axes.scatter(f2_hz, f1_hz, s=22, color=colour, alpha=0.3, linewidths=0)
        if index < _MOST_NAMED:
            f1, f2 = np.median(tokens, axis=0)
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
