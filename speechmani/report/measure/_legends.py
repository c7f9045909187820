"""Legends that are laid out in rows under a figure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.artist import Artist
from matplotlib.figure import Figure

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
    def _rows(self) -> int:
        letters = max(len(shortened(name)) for name in self.names)
        entry_in = _LETTER_IN * (letters + _LETTERS_PER_EM * (self.key_em + 1.7))
        return math.ceil(len(self.names) / max(1, int(self.width_in / entry_in)))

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
