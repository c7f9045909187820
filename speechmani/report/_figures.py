"""Matplotlib figures in the reports' style, ready to embed."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from speechmani.report._page import PALETTE, data_uri

DOTS_PER_INCH = 160
CSS_PIXELS_PER_INCH = 96

_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#9aa3ab",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": "medium",
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "font.size": 9.5,
    "grid.color": "#e8ebee",
    "legend.frameon": False,
    "xtick.color": "#56616b",
    "ytick.color": "#56616b",
    "text.usetex": False,
    "svg.hashsalt": "speechmani",
}


@dataclass
class Picture:
    """A figure to draw on, and once it is drawn, the image that the ``figure`` macro shows."""

    figure: Figure
    width_px: int
    uri: str = ""


@contextmanager
def drawing(
    width_in: float = 9.5, height_in: float = 3.4, file: Path | None = None
) -> Iterator[Picture]:
    """Draw on ``picture.figure`` inside the block. Pass a user's text through `literal`.

    With a `file`, which has no extension, the figure is also saved as PDF and as SVG.

    >>> with drawing(2, 1) as picture:
    ...     _ = picture.figure.subplots().plot([0, 1], label=literal("$a_$"))
    >>> picture.uri[:22]
    'data:image/png;base64,'
    """
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(width_in, height_in), layout="constrained")
        picture = Picture(figure, round(width_in * CSS_PIXELS_PER_INCH))
        yield picture
        image = io.BytesIO()
        figure.savefig(image, format="png", dpi=DOTS_PER_INCH)
        picture.uri = data_uri(image.getvalue(), "image/png")
        if file:  # With no date in them, the same figure gives the same bytes.
            file.parent.mkdir(exist_ok=True)
            figure.savefig(file.with_suffix(".pdf"), metadata={"CreationDate": None})
            figure.savefig(file.with_suffix(".svg"), metadata={"Date": None})


def literal(text: str) -> str:
    """Keep Matplotlib from reading a label as mathematics."""
    return text.replace("$", r"\$")
