"""Deciding, from held-out labels, whether to learn from the unlabelled audio."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from speechmani.base import counted
from speechmani.corpus import Recording
from speechmani.features import Frames
from speechmani.phones._passages import gaps

AMPLE_S = 120.0
"""With less unlabelled speech than this, it has to prove its worth; with more, its harm."""
CLEAR_GAIN, CLEAR_HARM = 1.5, 2.5
"""A difference is clear at this many standard errors. Ample speech has seldom done harm."""


@dataclass(frozen=True)
class UnlabelledChoice:
    """Whether the unlabelled audio was `used`, and a sentence that gives the `reason`."""

    used: bool
    reason: str

    @classmethod
    def asked(cls, option: str) -> "UnlabelledChoice":
        done = "used" if option == "use" else "left out"
        return cls(option == "use", f"The unlabelled audio was {done}, as --unlabelled asked.")

    @classmethod
    def from_errors(
        cls, with_audio: np.ndarray, without: np.ndarray, *, is_ample: bool
    ) -> "UnlabelledChoice":
        """Compare the errors that two models made on each of the same held-out stretches.

        >>> UnlabelledChoice.from_errors(np.full(9, 2), np.ones(9), is_ample=True).reason
        'The unlabelled audio was left out: on held-out labels it gave 18 errors, against 9 ...'
        """
        gains = np.subtract(without, with_audio, dtype=float)
        spread = np.linalg.norm(gains)  # that of the sum, if each sign were chance
        margin = (CLEAR_HARM if is_ample else CLEAR_GAIN) * spread
        used = bool(gains.sum() >= -margin if is_ample else gains.sum() > margin)
        found = (
            f"on held-out labels it gave {counted(int(np.sum(with_audio)), 'error')}, "
            f"against {int(np.sum(without))} without it"
        )
        if abs(gains.sum()) <= margin:
            usually = "here it usually helps" if is_ample else "so little of it seldom helps"
            found += f", which is no clear difference, and {usually}"
        return cls(used, f"The unlabelled audio was {'used' if used else 'left out'}: {found}.")


def has_ample_speech(frames: Frames, recordings: Sequence[Recording]) -> bool:
    """Whether `AMPLE_S` of the unlabelled time is not quiet."""
    step_s, total = frames.step_s, 0
    for recording in recordings:
        is_speech = ~frames.is_quiet(recording)
        for gap in gaps(recording, step_s):
            total += is_speech[round(gap.start / step_s) : round(gap.end / step_s)].sum()
        if total * step_s >= AMPLE_S:
            return True
    return False
