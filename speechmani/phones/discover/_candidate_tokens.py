"""Proposing tokens in speech that has no boundaries, for `suggest` and `cluster`."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy.ndimage import binary_opening

from speechmani.base import UNKNOWN, Segment
from speechmani.corpus import Recording
from speechmani.features import Frames, steady_stretches

PAUSE_S = 0.15
"""Quiet that lasts this long is a pause. Briefer quiet may be a closure or a weak fricative."""

_PIECE_S = 60.0


def pieces(start: float, end: float) -> Iterator[Segment]:
    """Divide a gap between frames, so that no task grows with a recording's length."""
    edges = np.linspace(start, end, 2 + int((end - start) / _PIECE_S))
    inner = (edges[1:-1] // Frames.step_s * Frames.step_s).tolist()
    return (Segment(first, last, UNKNOWN) for first, last in pairwise([start, *inner, end]))


def proposed_tokens(
    frames: Frames, recordings: Sequence[Recording], spans: Sequence[tuple[Recording, Segment]]
) -> list[list[Segment]]:
    """For each recording, the steady stretches of its `spans` that are not pauses."""
    found: dict[str, list[Segment]] = {recording.name: [] for recording in recordings}
    for (recording, _), stretches in zip(spans, steady_stretches(frames, spans), strict=True):
        found[recording.name] += stretches
    return [
        _without_pauses(stretches, frames.is_quiet(recording)) if stretches else []
        for recording, stretches in zip(recordings, found.values(), strict=True)
    ]


def _without_pauses(stretches: list[Segment], is_quiet: np.ndarray) -> list[Segment]:
    """A pause is a run of quiet that is long, or that begins or ends the recording."""
    spans = [slice(round(s.start / Frames.step_s), round(s.end / Frames.step_s)) for s in stretches]
    faint = is_quiet.copy()
    for span in spans:
        faint[span] = is_quiet[span].mean() > 0.5
    reach = round(PAUSE_S / Frames.step_s)
    in_pause = binary_opening(np.pad(faint, reach, constant_values=True), np.ones(reach))[reach:]
    return [s for s, span in zip(stretches, spans, strict=True) if not in_pause[span.start]]
