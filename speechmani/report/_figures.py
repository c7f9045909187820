"""Matplotlib figures: those that only a page shows, and those that are also files for a paper."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import font_manager, patheffects
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.text import Text

from speechmani.report._page import PALETTE, data_uri

DOTS_PER_INCH = 160
CSS_PIXELS_PER_INCH = 96
COLUMN_IN = 3.35
"""The width of a journal's column, 85 mm. A phone's screen is about as wide."""

_PAPER_ZOOM = 1.35
_FONTS = ("DejaVu Sans", "Noto Sans CJK SC", "Microsoft YaHei", "Arial Unicode MS")
"""The first comes with Matplotlib and has all the IPA. The rest supply other scripts."""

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
_PAPER_STYLE: dict[Any, Any] = _STYLE | {
    "axes.edgecolor": "black",
    "axes.linewidth": 0.6,
    "font.size": 8,
    "grid.linewidth": 0.5,
    "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.5,
    "xtick.color": "black",
    "xtick.major.width": 0.6,
    "ytick.color": "black",
    "ytick.major.width": 0.6,
}


@dataclass
class Picture:
    """A figure to draw on, and once it is drawn, the image that the ``figure`` macro shows.

    A narrow window shows `narrow_uri`, if there is one. `name` is that of its files, if it has any.
    """

    figure: Figure
    width_px: int
    uri: str = ""
    narrow_uri: str = ""
    name: str = ""


@contextmanager
def drawing(width_in: float = 9.5, height_in: float = 3.4) -> Iterator[Picture]:
    """Draw one panel on ``picture.figure`` inside the block. Pass a user's text through `literal`.

    >>> with drawing(2, 1) as picture:
    ...     _ = picture.figure.subplots().plot([0, 1], label=literal("$a_$"))
    >>> picture.uri[:22]
    'data:image/png;base64,'
    """
    with _styled(_STYLE):
        figure = Figure(figsize=(width_in, height_in), layout="constrained")
        picture = Picture(figure, round(width_in * CSS_PIXELS_PER_INCH))
        yield picture
        picture.uri = _png(figure)
        if width_in > COLUMN_IN:
            # Shrinking the wide image would shrink its text, so it is laid out again.
            figure.set_size_inches(COLUMN_IN, min(height_in, 0.9 * COLUMN_IN))
            picture.narrow_uri = _png(figure)


@contextmanager
def paper_figure(file: Path, width_in: float, height_in: float) -> Iterator[Picture]:
    """Like `drawing`, but at its printed size, and saved as ``FILE.pdf`` and ``FILE.svg``."""
    with _styled(_PAPER_STYLE):
        figure = Figure(figsize=(width_in, height_in), layout="constrained")
        width_px = round(width_in * CSS_PIXELS_PER_INCH * _PAPER_ZOOM)
        picture = Picture(figure, width_px, name=file.name)
        yield picture
        file.parent.mkdir(exist_ok=True)
        svg, pdf = (file.with_name(f"{file.name}.{extension}") for extension in ("svg", "pdf"))
        # With no date in them, the same figure gives the same bytes.
        figure.savefig(svg, metadata={"Date": None})
        picture.uri = data_uri(svg.read_bytes(), "image/svg+xml")
        figure.set_layout_engine(None)
        # Publishers refuse Matplotlib's Type 3 fonts, and embedding TrueType takes five times as
        # long as drawing. Text that is turned into outlines needs no font.
        for text in figure.findobj(Text):
            text.set_path_effects(text.get_path_effects() or [patheffects.Normal()])
        figure.savefig(pdf, metadata={"CreationDate": None})


def literal(text: str) -> str:
    """Keep Matplotlib from reading a label as mathematics."""
    return text.replace("$", r"\$")


@contextmanager
def _styled(style: dict[Any, Any]) -> Iterator[None]:
    installed = font_manager.get_font_names()
    fonts = [name for name in _FONTS if name in installed]
    with matplotlib.rc_context(style | {"font.family": fonts}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def _png(figure: Figure) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=DOTS_PER_INCH)
    return data_uri(image.getvalue(), "image/png")
