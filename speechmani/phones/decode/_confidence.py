"""What a confidence is estimated from."""

from dataclasses import dataclass, field

import numpy as np

CUES = ("margin", "length", "constant", "open chance", "silence")
"""The margin says only that a phone beats the others. Its log chance in the open set of all sounds
falls when nothing fits. That cue and the last are zero in a model with no prior."""
_USUAL_WEIGHTS = (0.35, -0.2, -0.5, 0.0, 0.0)


@dataclass(frozen=True, eq=False)
class Calibration:
    """Logistic weights on a decision's `CUES`: for given tokens, and for decoded segments."""

    tokens: np.ndarray = field(default_factory=lambda: np.array(_USUAL_WEIGHTS))
    segments: np.ndarray = field(default_factory=lambda: np.array(_USUAL_WEIGHTS))
