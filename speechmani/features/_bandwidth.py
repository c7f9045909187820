"""Recordings of different sample rates in one corpus. The narrow ones must not harm the rest."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from speechmani.base import counted, warn
from speechmani.corpus import Recording, some
from speechmani.features._front_end import FrontEnd
from speechmani.features._source import FrameSource
from speechmani.features._spectra import SAMPLE_RATE, STEP_S, band_edges_hz

PASSBAND = 0.925
"""The share of the Nyquist frequency that recorders' and resamplers' filters leave alone."""
ENOUGH_S = 5.0
"""The mean of less speech than this says more about its phones than about its speaker."""


def bandwidth_hz(recording: Recording) -> float:
    return min(recording.sample_rate, SAMPLE_RATE) / 2 * PASSBAND


def with_band(front_end: FrontEnd, recordings: Sequence[Recording]) -> FrontEnd:
    """Analyse up to the widest recording's limit, unless a model has fixed the band."""
    top_hz = front_end.top_hz or max(map(bandwidth_hz, recordings))
    if narrow := [each.name for each in recordings if bandwidth_hz(each) < top_hz]:
        warn(
            f"Sound is analysed up to {top_hz:.0f} Hz, but the sample rate of "
            f"{counted(len(narrow), 'recording')} is too low for that ({some(narrow)}). "
            "Expect more errors there, above all in fricatives."
        )
    return replace(front_end, top_hz=top_hz)


def apart_by_bandwidth(
    sources: Sequence[FrameSource], widths_hz: Mapping[str, float], front_end: FrontEnd
) -> tuple[FrameSource, ...]:
    """Keep a speaker's recordings of one bandwidth out of the statistics of those of another.

    With enough speech they get statistics of their own. With less, they borrow those of the
    speaker's usual bandwidth. `widths_hz` are by the recordings' names.
    """
    assert front_end.top_hz is not None
    widths = [min(widths_hz[source.name], front_end.top_hz) for source in sources]
    frames: dict[str, Counter[float]] = defaultdict(Counter)
    for source, width in zip(sources, widths, strict=True):
        frames[source.speaker][width] += len(source)

    def placed(source: FrameSource, width: float, top_hz: float) -> FrameSource:
        own = frames[source.speaker]
        usual = max(own, key=lambda each: (min(own[each] * STEP_S, ENOUGH_S), each))
        if width == usual:
            return source
        if own[width] * STEP_S >= ENOUGH_S:
            return replace(source, speaker=f"{source.speaker}, up to {width:.0f} Hz")
        band_tops_hz = band_edges_hz(front_end.spectra, top_hz)[2:]
        return replace(source, shared_bands=int(np.sum(band_tops_hz <= min(width, usual))))

    return tuple(placed(*pair, front_end.top_hz) for pair in zip(sources, widths, strict=True))
