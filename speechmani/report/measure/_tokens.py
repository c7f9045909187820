"""The tokens that the page shows on spectrograms: which ones, and what is said of each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from speechmani.measure import CONTOUR, MIDDLE, LabelledToken, Measurements
from speechmani.report._page import spread
from speechmani.report._sound import CLIP_RATE
from speechmani.report._strips import Strip, strip
from speechmani.report.measure._vowel_chart import VowelChart

MOST_DOTS = 3000
"""Each dot brings its sound and its spectrogram, about 7 kB, so this bounds the page's size."""
_CONTEXT_S, _LONGEST_S = 0.06, 3.0


@dataclass(frozen=True)
class Card:
    """A token on a spectrogram. `dots` are its formants, as shares of the picture's sides."""

    token: LabelledToken
    flag: str
    values: str
    strip: Strip
    dots: list[tuple[float, float]]


def card(found: Measurements, row: int) -> Card:
    token, segment = found.tokens[row], found.tokens[row].segment
    duration_s = min(segment.duration_s, _LONGEST_S)
    around = strip(
        token.recording,
        (segment.start + segment.end - duration_s) / 2,
        {"label": [segment]},
        duration_s=duration_s + 2 * _CONTEXT_S,
        lead_in_s=_CONTEXT_S,
        is_coarse=True,
    )
    times_s = segment.start + CONTOUR * segment.duration_s
    dots = [
        (around.share(time_s), round(2 * hertz / CLIP_RATE, 3))
        for time_s, formants in zip(times_s.tolist(), found.formants_hz[row].tolist(), strict=True)
        for hertz in formants
        if around.start <= time_s <= around.end and not np.isnan(hertz)
    ]
    middle_hz = [*found.formants_hz[row, MIDDLE], found.f0_hz[row, MIDDLE]]
    values = [
        f"{name}\N{NO-BREAK SPACE}{hertz:.0f}\N{NO-BREAK SPACE}Hz"
        for name, hertz in zip(("F1", "F2", "F3", "f0"), middle_hz, strict=True)
        if not np.isnan(hertz)
    ]
    return Card(token, found.flags[row], ", ".join(values), around, dots)


def flagged_worst_first(found: Measurements) -> np.ndarray:
    """The flagged rows, those with the most doubtful formants first."""
    rows = np.flatnonzero([bool(flag) for flag in found.flags])
    return rows[np.argsort(-found.doubt[rows], kind="stable")]


def dotted_rows(charts: Sequence[VowelChart], worst_first: np.ndarray) -> np.ndarray:
    """The tokens that get a dot on the page: all, or else the worst and a share of each chart's."""
    own = [np.union1d(c.rows, c.left_out) for c in charts if c.speaker is not None]
    if sum(map(len, own)) <= MOST_DOTS:
        return np.concatenate([np.empty(0, int), *own])
    worst = worst_first[np.isin(worst_first, np.concatenate(own))][: MOST_DOTS // 3]
    chosen, room = [worst], MOST_DOTS - len(worst)
    rests = sorted((np.setdiff1d(rows, worst) for rows in own), key=len)
    for number, rows in enumerate(rests):
        chosen.append(rows[spread(len(rows), room // (len(rests) - number))])
        room -= len(chosen[-1])
    return np.concatenate(chosen)
