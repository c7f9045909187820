"""Filling a template and writing the page."""

import base64
import colorsys
import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from speechmani import __version__
from speechmani.base import PAUSE, counted, duration, percent, replacing

REPORT_NAME = "report.html"
NAMES_TABLE = "names.csv"
"""Where the user names the clusters of `cluster`'s report."""
LOOK = Path(__file__).with_name("templates") / "look.css"
PALETTE = (
    "#1f6f8b", "#d9730d", "#3a8f4f", "#c0392b", "#7b5ea7", "#8c613c", "#d45fa0", "#6b7280",
    "#a5a11b", "#2cb1c4", "#14365c", "#f0b429", "#86c67c", "#f08a7e", "#b9a3e3", "#5b2333",
)  # fmt: skip


def write_page(path: Path, template: str, **context: Any) -> None:
    """Render ``templates/TEMPLATE``, which extends ``layout.html``. All text is escaped."""
    page = _environment().get_template(template).render(context)
    with replacing(path) as scratch:
        scratch.write_text(page, encoding="utf-8")


def data_uri(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode('ascii')}"


def colours(count: int) -> list[str]:
    """`count` colours, no two alike: the palette, and then hues a golden angle apart.

    >>> len(set(colours(200)))
    200
    """
    more = (
        colorsys.hls_to_rgb(0.381966 * number % 1, (0.3, 0.5, 0.7)[number % 3], 0.7)
        for number in range(count - len(PALETTE))
    )
    return [*PALETTE[:count], *("#" + bytes(round(255 * c) for c in rgb).hex() for rgb in more)]


def spread(count: int, most: int) -> np.ndarray:
    """Up to `most` indices, evenly spaced in ``range(count)``: how a page stays small.

    >>> spread(100, 3).tolist(), spread(2, 3).tolist()
    ([0, 49, 99], [0, 1])
    """
    return np.linspace(0, count - 1, min(count, most)).astype(int)


def spread_over(counts: Sequence[int], most: int) -> list[tuple[int, int]]:
    """The same for groups of these sizes: each chosen item's group, and its place there.

    >>> spread_over([2, 0, 3], 3)
    [(0, 0), (2, 0), (2, 2)]
    """
    starts = np.cumsum([0, *counts])
    chosen = spread(starts[-1], most)
    groups = starts.searchsorted(chosen, side="right") - 1
    return list(zip(groups.tolist(), (chosen - starts[groups]).tolist(), strict=True))


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("speechmani.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        counted=counted,
        percent=percent,
        duration=duration,
        thousands="{:,}".format,
        phone=lambda label: "(pause)" if label == PAUSE else label,
    )
    environment.globals.update(version=__version__)
    return environment
