"""A labelled stretch of time."""

from dataclasses import dataclass, field
from typing import Literal

UNKNOWN = "???"
"""The label of a token whose boundaries are known and whose phone is not."""

PAUSE = ""
"""The label of a pause in a corpus that has no name for silence: an empty interval."""

LabelSource = Literal["given", "checked", "aligned", "predicted"]
"""Where a label came from: the corpus, the user's corrections, a transcript, or a model."""


@dataclass(frozen=True, slots=True)
class Segment:
    """A stretch of a recording from `start` to `end` seconds. A point has ``end == start``.

    A predicted segment also has a `confidence`, the estimated probability that its label is
    right, and the next most likely label, `runner_up`. Its `source` is ``given``, ``checked``,
    ``aligned`` or ``predicted``. `speaker` is empty if the segment is by the recording's own.

    >>> Segment(0.25, 0.5, "ʃ").duration_s
    0.25
    >>> Segment(0.25, 0.5, "ʃ").source, Segment(0.25, 0.5, "ʃ", confidence=0.9).source
    ('given', 'predicted')
    """

    start: float
    end: float
    label: str
    confidence: float | None = None
    runner_up: str | None = None
    source: LabelSource = field(default="given", repr=False)
    speaker: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        # Only a guess has a confidence, so no guess can pass for a person's label by oversight.
        if self.confidence is not None and self.is_trusted:
            object.__setattr__(self, "source", "predicted")

    @property
    def duration_s(self) -> float:
        return self.end - self.start

    @property
    def is_trusted(self) -> bool:
        """Whether a person gave it or checked it."""
        return self.source in ("given", "checked")
