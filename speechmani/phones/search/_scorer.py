"""What the search needs of an acoustic model."""

from typing import Protocol

import numpy as np

from speechmani.phones._passages import Passages


class Scorer(Protocol):
    """An acoustic model, with handles on one corpus's frames. It is small enough to pickle."""

    def __call__(self, passages: Passages, /) -> np.ndarray:
        """Log scores, with a row for each of `Passages.read` and the columns that a graph reads.

        A constant may be added to any row, since every path reads every frame once.
        Scorers with the same columns are combined by adding their scores.
        """
