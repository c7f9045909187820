"""Legends that are laid out in rows under a figure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from speechmani.report._figures import literal

_LONGEST_NAME = 28
_LETTER_IN, _ROW_IN = 0.068, 0.168
_LETTERS_PER_EM = 1.64


@dataclass(frozen=True)
class Legend:
    """A name beside each of the `keys`, which are `key_em` wide, on a figure `width_in` wide."""

    keys: Sequence[Artist]
    names: Sequence[str]
    width_in: float
    title: str = ""
    key_em: float = 2.0

    @property
    def height_in(self) -> float:
        return _ROW_IN * (self._rows + bool(self.title)) + 0.1 if self.names else 0

    @property
    def _entry_in(self) -> float:
        letters = max(len(shortened(name)) for name in self.names)
        return _LETTER_IN * (letters + _LETTERS_PER_EM * (self.key_em + 1.7))

    @property
    def _rows(self) -> int:
        return math.ceil(len(self.names) / max(1, int(self.width_in / self._entry_in)))

    def draw_dots(self, figure: Figure, colours: Sequence[str], top_in: float) -> None:
        """With dots for keys. Matplotlib's own layout would take as long as a whole vowel chart."""
        for number, (name, colour) in enumerate(zip(self.names, colours, strict=True)):
            columns = math.ceil(len(self.names) / self._rows)
            row, column = divmod(number, columns)
            x_in = self.width_in / 2 + (column - columns / 2) * self._entry_in + _LETTER_IN
            y_in, inches = top_in - _ROW_IN * (row + 0.9), figure.dpi_scale_trans
            figure.add_artist(Line2D([x_in], [y_in], c=colour, marker="o", ms=5, transform=inches))
            figure.text(x_in + 0.08, y_in - 0.03, shortened(name), transform=inches)

    def draw(self, figure: Figure, **placement: Any) -> None:
        if not self.names:
            return
        columns = math.ceil(len(self.names) / self._rows)
        # Matplotlib fills a column at a time, but people read along the rows.
        order = sorted(range(len(self.names)), key=lambda number: number % columns)
        figure.legend(
            [self.keys[number] for number in order],
            [shortened(self.names[number]) for number in order],
            title=shortened(self.title),
            ncols=columns,
            handlelength=self.key_em,
            **(placement or {"loc": "outside lower center"}),
        )


def shortened(text: str) -> str:
    """A user's label as a figure can hold it."""
    return literal(text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…")
