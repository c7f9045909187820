"""A stretch of a recording as Praat shows it: a spectrogram above its tiers."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from speechmani.base import Segment
from speechmani.corpus import Recording, read_samples
from speechmani.report._page import data_uri
from speechmani.report._sound import CLIP_RATE, clip
from speechmani.report._spectrogram import spectrogram_image, spectrogram_levels_db

MOST_STRIPS = 5
LONGEST_S = 2.4
LEAD_IN_S = 0.15
LONGEST_FOCUS_S = 30.0

_COLUMNS_PER_S = 600
_MOST_COLUMNS = 1400
_TICK_STEPS_S = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 60, 300)
_MOST_TICKS = 5


@dataclass(frozen=True)
class Strip:
    name: str
    start: float
    end: float
    image: str
    sound: str
    tiers: Mapping[str, Sequence[Segment]]

    def share(self, time_s: float) -> float:
        """How far across the strip a time is, from 0 to 1."""
        return round(min(max((time_s - self.start) / (self.end - self.start), 0), 1), 4)

    @property
    def is_long(self) -> bool:
        """Whether it needs the page's whole width."""
        return self.end - self.start > LONGEST_S

    @property
    def ticks(self) -> list[float]:
        """Round times for the axis, none so near the end that its number would stick out."""
        seconds = self.end - self.start
        step = next((s for s in _TICK_STEPS_S if seconds / s <= _MOST_TICKS), _TICK_STEPS_S[-1])
        numbers = range(math.ceil(self.start / step), math.ceil((self.end - seconds / 20) / step))
        return [number * step for number in numbers]


def strip(
    recording: Recording,
    at_s: float,
    tiers: Mapping[str, Sequence[Segment]],
    *,
    duration_s: float = LONGEST_S,
    lead_in_s: float = LEAD_IN_S,
    is_coarse: bool = False,
) -> Strip:
    """Show `duration_s` of the recording, from `lead_in_s` before `at_s`.

    A picture that `is_coarse` takes a third of the bytes, for a page that holds thousands.
    """
    start = max(0.0, min(at_s - lead_in_s, recording.duration_s - duration_s))
    end = min(start + duration_s, recording.duration_s)
    samples = read_samples(recording, start, end, CLIP_RATE)
    shown = {
        name: [segment for segment in segments if segment.end > start and segment.start < end]
        for name, segments in tiers.items()
    }
    columns = min(math.ceil((end - start) * _COLUMNS_PER_S), _MOST_COLUMNS)
    levels_db = spectrogram_levels_db(samples, min(columns, 128) if is_coarse else columns)
    if is_coarse:
        levels_db = levels_db[:, 1::2]
    image = spectrogram_image(levels_db, levels_db.max(), quality=50 if is_coarse else 70)
    return Strip(recording.name, start, end, data_uri(image, "image/jpeg"), clip(samples), shown)


def strip_around(
    recording: Recording, focus: Segment, tiers: Mapping[str, Sequence[Segment]], least_s: float
) -> Strip:
    """Show the whole of `focus`, up to `LONGEST_FOCUS_S`, in the middle of at least `least_s`."""
    shown_s = min(focus.duration_s, LONGEST_FOCUS_S)
    margin_s = max((least_s - shown_s) / 2, least_s / 4)
    return strip(
        recording, focus.start, tiers, duration_s=shown_s + 2 * margin_s, lead_in_s=margin_s
    )
