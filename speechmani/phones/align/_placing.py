"""One aligned piece's words and phones in seconds, and how well they fit its sound."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from scipy import special

from speechmani.base import Segment
from speechmani.corpus import (
    SpeltUtterance,
)
from speechmani.features import Frames
from speechmani.phones._passages import Passages
from speechmani.phones.align._lattice import BETWEEN_WORDS, FIRST_PHONE_UNIT, OTHER_UNIT, Lattice
from speechmani.phones.align._model import AlignedFrames
from speechmani.phones.decode._states import STATES

_EVEN_MISFIT, _MISFIT_SCALE = 5.0, 2.5
_WRONG_MISFIT, _PHONE_SPREAD = 0.5, 4.0
"""A piece does not fit if its mean misfit passes the first by the second over the root of its
number of phones. Nine right pieces in ten have a negative one."""
_EXTRA_MISFIT_PER_S, _MOST_EXTRA_MISFIT = 50.0, 2.0


@dataclass(frozen=True)
class PlacedWords:
    """One piece of an utterance: its words by number, its phones, and sound that has no word.

    `misfit` is by how much any phones would fit better than its own, per phone.
    """

    recording: int
    utterance_start: float
    span: tuple[float, float]
    words: Mapping[int, Segment]
    phones: Sequence[Segment]
    extra: Sequence[Segment]
    misfit: float

    @property
    def fits(self) -> bool:
        return self.misfit < _WRONG_MISFIT + _PHONE_SPREAD / max(len(self.phones), 1) ** 0.5


def placed(
    utterance: SpeltUtterance,
    passage: Passages,
    numbers: Sequence[int],
    lattice: Lattice,
    found: AlignedFrames,
    names: Sequence[str],
) -> PlacedWords:
    """Turn the frames of a `passage`, which holds the words with these `numbers`, into times."""
    chain, first = found.chain, passage.rows[0, 0] - passage.limits[0, 0]
    times = ((first + chain.edges(found.posterior)) * Frames.step_s).round(4)
    times = times.clip(utterance.start, utterance.end).tolist()
    tokens = chain.tokens[chain.path]
    nodes, misfits = (
        found.nodes[np.diff(tokens, prepend=-1) != 0],
        np.bincount(tokens, found.misfit),
    )
    units = lattice.columns[nodes] // STATES
    words, phones, extra = {}, [], []
    for word, run in groupby(range(len(nodes)), key=lattice.words[nodes].__getitem__):
        own = list(run)
        for token in own:
            if units[token] >= FIRST_PHONE_UNIT:
                name = names[units[token] - FIRST_PHONE_UNIT]
                phones.append(_aligned(times[token], times[token + 1], name, misfits[token]))
            elif units[token] == OTHER_UNIT and word == BETWEEN_WORDS:
                extra.append(Segment(times[token], times[token + 1], ""))
        if word != BETWEEN_WORDS:
            text, misfit = utterance.words[numbers[word]].text, misfits[own].sum() / len(own) ** 0.5
            words[numbers[word]] = _aligned(times[own[0]], times[own[-1] + 1], text, misfit)
    place = int(passage.recording[0]), utterance.start, (times[0], times[-1])
    # A wrong transcript also leaves speech unexplained, but so may a right one that omits a prompt.
    count = max(len(phones), 1)
    unexplained = min(
        _EXTRA_MISFIT_PER_S * sum(s.duration_s for s in extra) / count, _MOST_EXTRA_MISFIT
    )
    misfit = misfits[units >= FIRST_PHONE_UNIT].sum() / count + unexplained
    return PlacedWords(*place, words, phones, extra, float(misfit))


def _aligned(start: float, end: float, label: str, misfit: float) -> Segment:
    confidence = float(special.expit((_EVEN_MISFIT - misfit) / _MISFIT_SCALE))
    return Segment(start, end, label, confidence, source="aligned")
