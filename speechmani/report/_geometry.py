"""The page for `geometry`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from sklearn.decomposition import PCA

from speechmani.corpus import Problem, Recording, read_samples
from speechmani.geometry import (
    NEIGHBORS,
    SIGNIFICANT_LIFE,
    DimensionProfile,
    Persistence,
    Survey,
    sample_rows,
)
from speechmani.report._cluster import draw_spectrum
from speechmani.report._figures import drawing
from speechmani.report._map import MOST_POINTS, sound_map
from speechmani.report._page import PALETTE, write_page
from speechmani.report._sound import CLIP_RATE, clip

_HEARD_S = 0.2
_SILENT_POINTS = 2_000


@dataclass(frozen=True)
class Moment:
    """Where a frame is. Its `label` is empty if it has none."""

    recording: Recording
    time_s: float
    label: str

    @property
    def title(self) -> str:
        in_file_s = (self.recording.offset_s or 0.0) + self.time_s
        return f"{self.label}  {self.recording.file} at {in_file_s:.2f} s".strip()


@dataclass(frozen=True)
class PhoneShape:
    label: str
    n_frames: int
    profile: DimensionProfile


def write_geometry_report(
    path: Path,
    name: str,
    found: Survey,
    points: np.ndarray,
    total: int,
    *,
    rows: Sequence[int] | np.ndarray = (),
    moments: Sequence[Moment] = (),
    phones: Sequence[PhoneShape] = (),
    problems: Sequence[Problem] = (),
) -> None:
    """The `points` were drawn from `total`, and are either an array's `rows` or `moments`."""
    with drawing(9.5, 2.8) as dimension:
        _draw_profile(dimension.figure.subplots(), found.dimension)
    with drawing(9.5, 2.6) as spectrum:
        draw_spectrum(spectrum.figure.subplots(), found.eigenvalues, len(found.eigenvalues))
    with drawing(6.4, 4.4) as diagram:
        _draw_diagram(diagram.figure.subplots(), found.persistence)
    write_page(
        path,
        "geometry.html",
        name=name,
        found=found,
        total=total,
        coordinates=points.shape[1],
        is_sound=bool(moments),
        neighbors=NEIGHBORS,
        smallest_hole=SIGNIFICANT_LIFE * found.persistence.resolution,
        phones=phones,
        problems=problems,
        dimension=dimension,
        spectrum=spectrum,
        diagram=diagram,
        map=_map(found, points, rows, moments),
    )


def _draw_profile(axes: Axes, profile: DimensionProfile) -> None:
    axes.semilogx(profile.n_neighbors, profile.dimension, marker="o")
    axes.axhline(profile.estimate, color=PALETTE[1], linewidth=1)
    axes.set(xlabel="Neighbours", ylabel="Dimension", ylim=(0, 1.15 * profile.dimension.max()))
    axes.set_xticks(profile.n_neighbors, map(str, profile.n_neighbors))
    axes.minorticks_off()


def _draw_diagram(axes: Axes, holes: Persistence) -> None:
    classes = np.concatenate(holes.diagrams)
    threshold = SIGNIFICANT_LIFE * holes.resolution
    top = 1.12 * classes[np.isfinite(classes)].max(initial=threshold)
    births = [0, holes.resolution, top]
    deaths = [threshold, threshold, SIGNIFICANT_LIFE * top]
    axes.fill_between(births, births, deaths, color="#eceff1", label="gaps between samples")
    kinds = zip(("pieces", "loops", "voids"), holes.diagrams, holes.significant, strict=True)
    for (kind, diagram, significant), colour, marker in zip(kinds, PALETTE, "so^", strict=False):
        style: dict[str, Any] = {"color": colour, "marker": marker, "clip_on": False}
        brief, lasting = diagram[~significant], np.minimum(diagram[significant], top)
        axes.scatter(brief[:, 0], brief[:, 1], s=6, alpha=0.5, **style)
        axes.scatter(lasting[:, 0], lasting[:, 1], s=60, label=kind, zorder=3, **style)
    axes.set(xlabel="Scale at birth", ylabel="Scale at death", xlim=(-top / 30, top), ylim=(0, top))
    axes.legend(loc="lower right")


def _map(
    found: Survey, points: np.ndarray, rows: Sequence[int] | np.ndarray, moments: Sequence[Moment]
) -> dict[str, Any]:
    # Not evenly spaced: rows on a grid or in cycles would show a false pattern.
    shown = sample_rows(len(points), MOST_POINTS if moments else _SILENT_POINTS, seed=0)
    padded = np.pad(points, [(0, 0), (0, 1)])  # so that one column still gives two components
    positions = PCA(2, random_state=0).fit(padded).transform(padded[shown])
    colourings: dict[str, Any] = {
        "side of the first cut": np.where(found.cut.side[shown], "smaller", "larger"),
        "local dimension": found.local_dimension[shown],
    }
    if not moments:
        return sound_map(positions, titles=[f"Row {rows[n]}" for n in shown], colourings=colourings)

    heard = [moments[number] for number in shown]
    names = {"phone": [m.label for m in heard], "speaker": [m.recording.speaker for m in heard]}
    return sound_map(
        positions,
        titles=[m.title for m in heard],
        colourings={k: v for k, v in names.items() if len(set(v)) > 1} | colourings,
        clips=[_sound(moment) for moment in heard],
    )


def _sound(moment: Moment) -> str:
    start = moment.time_s - _HEARD_S / 2
    return clip(read_samples(moment.recording, start, start + _HEARD_S, CLIP_RATE))
