"""The groups of tokens that the figures compare, as `--by` asks for them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from speechmani.base import SpeechmaniError, warn
from speechmani.measure import LabelledToken, Measurements, measure_tokens, measurement_table

MARKERS = "osD^vP"
LINES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.2, 1, 1.2)), (0, (9, 2)), (0, (2, 3)))
MOST_GROUPS = len(LINES)
_NO_VALUE = "no value"
_CATEGORICAL = (
    "speaker", "file", "label", "phone", "stress", "tone", "length", "position", "previous", "next",
    "word", "previous_word", "next_word", "source",
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Groups:
    """Each token's group, as an index into `names`. With no `column`, all are in one group.

    `is_eligible` marks the tokens that the figures are about, whether flagged or not, and
    `is_counted` those of them that are in the means. `total` counts the groups left out too.
    """

    column: str
    names: Sequence[str]
    numbers: np.ndarray
    is_eligible: np.ndarray
    is_counted: np.ndarray
    total: int = 1

    @classmethod
    def of(cls, found: Measurements, column: str | None = None) -> Self:
        is_eligible, is_counted = ~found.is_unstressed, found.in_means
        if not column:
            return cls("", [""], np.zeros(len(found.tokens), int), is_eligible, is_counted)
        if column == "stress":  # Whoever compares stresses wants the unstressed vowels too.
            excluded = [is_so for flag, is_so in found.flagged.items() if flag.excludes]
            is_eligible, is_counted = np.ones_like(is_eligible), ~np.any(excluded, axis=0)
        cells = measurement_table(found)[column]
        values = np.array([_NO_VALUE if cell is None else str(cell) for cell in cells], str)
        counts = Counter(values[is_eligible].tolist())
        names = [name for name, _ in counts.most_common(MOST_GROUPS)]
        names.sort(key=lambda name: (name == _NO_VALUE, name))
        if len(counts) > MOST_GROUPS:
            warn(
                f"--by {column}: this column has {len(counts):,} values, and a figure can tell "
                f"{MOST_GROUPS} apart, so the figures show the commonest: {', '.join(names)}."
            )
        numbers = np.array([names.index(v) if v in names else -1 for v in values.tolist()], int)
        is_kept = numbers >= 0
        return cls(column, names, numbers, is_eligible & is_kept, is_counted & is_kept, len(counts))

    def among(self, rows: np.ndarray) -> dict[int, np.ndarray]:
        """The `rows` of each group that has any."""
        numbers = self.numbers[rows]
        return {number: rows[numbers == number] for number in np.unique(numbers).tolist()}

    def names_among(self, rows: np.ndarray) -> dict[int, str]:
        """What a legend lists: the groups of the `rows`, or nothing if there is no `column`."""
        return {number: self.names[number] for number in self.among(rows) if self.column}

    def applied_to(self, rows: np.ndarray) -> Self:
        """These groups or, if the column is empty in all the `rows`, a single one."""
        return self.merged() if [*self.names_among(rows).values()] == [_NO_VALUE] else self

    def merged(self) -> Self:
        return replace(self, column="", names=[""], numbers=np.zeros_like(self.numbers))


def require_grouping_column(column: str, tokens: Sequence[LabelledToken]) -> None:
    """Refuse a `--by` that the table will not have, before the slow work of measuring."""
    taken = measurement_table(measure_tokens([], []))
    tiers = dict.fromkeys(name for token in tokens for name in token.other_tiers)
    choices = [*(f"{name}_tier" if name in taken else name for name in tiers), *_CATEGORICAL]
    if column not in choices:
        raise SpeechmaniError(
            f"--by {column}: the figures cannot be grouped by this. "
            f"Choose one of these columns: {', '.join(choices)}."
        )
