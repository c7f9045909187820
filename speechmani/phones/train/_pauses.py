"""Examples of silence for a corpus in which no label marks it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from speechmani.base import PAUSE, UNKNOWN, Segment
from speechmani.corpus import Recording, is_silence
from speechmani.features import Frames
from speechmani.phones._passages import gaps

SHORTEST_S = 0.2
"""A briefer quiet inside a recording may well be a stop's closure."""
SHORTEST_AT_END_S = 0.03
FAINT_DB = -15.0
QUIET_SHARE = 0.3
"""A gap beside a label is all pause, echo and breath included, if it is faint and this quiet."""
_CLICK_FRAMES = 4
_FEWEST = 20
_PER_TOKEN = 0.5


def with_pauses(
    frames: Frames, recordings: Sequence[Recording], seed: int, name: str = PAUSE
) -> list[Recording]:
    """Give some of the quiet unlabelled time this `name`, unless a label marks silence already.

    Pauses beside the user's labels come first, since they also show where speech begins and ends.
    """
    labels = [s.label for recording in recordings for s in recording.segments if s.label != UNKNOWN]
    if any(map(is_silence, set(labels))):
        return list(recordings)
    room = max(_FEWEST, round(_PER_TOKEN * len(labels)))
    result = list(recordings)
    random = np.random.default_rng(seed)
    for number in sorted(random.permutation(len(result)), key=lambda n: not result[n].segments):
        if room <= 0:
            break
        recording = result[number]
        edges = {time for segment in recording.segments for time in (segment.start, segment.end)}
        pauses = sorted(
            _pauses(frames, recording),
            key=lambda pause: (edges.isdisjoint((pause.start, pause.end)), random.random()),
        )[:room]
        room -= len(pauses)
        segments = sorted(
            [*recording.segments, *(replace(pause, label=name) for pause in pauses)],
            key=lambda segment: segment.start,
        )
        result[number] = replace(recording, segments=tuple(segments))
    return result


def _pauses(frames: Frames, recording: Recording) -> Iterator[Segment]:
    step_s = frames.step_s
    loudness, is_quiet = frames.loudness_db(recording), frames.is_quiet(recording)
    for gap in gaps(recording, step_s):
        rows = slice(round(gap.start / step_s), round(gap.end / step_s))
        is_faint = (loudness[rows] > FAINT_DB).sum() <= _CLICK_FRAMES
        if (
            recording.segments
            and is_faint
            and is_quiet[rows].sum() > QUIET_SHARE * gap.duration_s / step_s
        ):
            stretches = np.array([gap.start, gap.end])
        else:
            changes = np.flatnonzero(np.diff(is_quiet[rows], prepend=False, append=False))
            stretches = np.clip((rows.start + changes) * step_s, gap.start, gap.end)
        for start, end in stretches.reshape(-1, 2).tolist():
            is_at_end = start < step_s or end > recording.duration_s - step_s
            if end - start >= (SHORTEST_AT_END_S if is_at_end else SHORTEST_S):
                yield Segment(start, end, PAUSE)
