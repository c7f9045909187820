"""Whether two sets of speech are by one person or by two.

Three kinds of evidence are added as log odds: how far apart the two put the same vowels, what the
segmenter heard where they meet, and what it hears when it is played one and then the other.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Self

import numpy as np

from speechmani.corpus import Recording
from speechmani.features import SAMPLE_RATE
from speechmani.speakers._segmenter import ALONE
from speechmani.speakers._speech import Speech
from speechmani.speakers._steps import Analyser, at_common_level

Stretch = tuple[Recording, int, int]

_MOST_FRAMES, _FEWEST_FRAMES = 500, 15
_QUIET_SHARE, _LEAST_VOICED = 0.3, 0.2
_MATCHED_CEPSTRA = 12
_CLIP_PLACES, _CLIP_STEPS = (0.0, 1.0, 1 / 3, 2 / 3), 35
_ENOUGH_STEPS = 150
_PAUSE = np.zeros(SAMPLE_RATE // 4, np.float32)
_FADE = np.linspace(0, 1, 80, dtype=np.float32)

# A logistic regression on pairs of clusters from made conversations: see docs/results/speakers.md.
_CONSTANT, _PER_SHIFT, _PER_CONTRAST, _PER_CHANGE = -4.8, 0.6, 2.1, 0.4
_USUAL_SHIFT, _LARGEST_SHIFT = 3.0, 12.0
_USUAL_CHANGE, _CHANGE_REACH = 0.1, 12
LEAST_CONTRAST_ODDS, _MOST_CONTRAST_ODDS = -1.5, 7.0


@dataclass(frozen=True, eq=False)
class VoiceSample:
    """Speech that is thought to be one person's, who has a `name` if the user has given one.

    `frames` are cepstra of its louder voiced frames. Voices that share one of their `groups` have
    already been told apart.
    """

    analyser: Analyser
    stretches: tuple[Stretch, ...]
    frames: np.ndarray
    voiced_steps: float
    name: str = ""
    groups: frozenset[int] = frozenset()

    @classmethod
    def of(cls, analyser: Analyser, speech: Speech, rows: np.ndarray, name: str = "") -> Self:
        frames = np.concatenate(speech.steps["cepstra"][rows]).astype(np.float32)
        if (is_voiced := speech.steps["f0_hz"][rows].ravel() > 0).sum() > _FEWEST_FRAMES:
            frames = frames[is_voiced]
        levels, shapes = frames[:, 0], frames[:, 1:]
        shapes = shapes[levels >= np.quantile(levels, _QUIET_SHARE)]
        return cls(
            analyser,
            tuple(speech.stretches(rows)),
            _spread(shapes, _MOST_FRAMES),
            float(is_voiced.mean() * len(rows)),
            name,
        )

    @cached_property
    def size(self) -> int:
        return sum(stop - first for _, first, stop in self.stretches)

    def is_too_little(self, smallest: float) -> bool:
        """To be a person. Breaths and rustles that were taken for speech have no pitch."""
        return not self.name and (
            self.size < smallest or self.voiced_steps < _LEAST_VOICED * self.size
        )

    def joined(self, other: "VoiceSample") -> "VoiceSample":
        total = self.size + other.size
        frames = [_spread(v.frames, 1 + _MOST_FRAMES * v.size // total) for v in (self, other)]
        return VoiceSample(
            self.analyser,
            self.stretches + other.stretches,
            np.vstack(frames),
            self.voiced_steps + other.voiced_steps,
            self.name or other.name,
            self.groups | other.groups,
        )

    def clip(self, place: float) -> np.ndarray:
        """A few seconds of its sound, from the start if `place` is 0 and from the end if 1."""
        start = int(place * max(0, self.size - _CLIP_STEPS))
        end, pieces = start + _CLIP_STEPS, []
        reached = accumulate(stop - first for _, first, stop in self.stretches)
        for (recording, first, stop), upto in zip(self.stretches, reached, strict=True):
            first, stop = max(first, stop - upto + start), min(stop, stop - upto + end)
            if first < stop:
                pieces.append(piece := self.analyser.read(recording, first, stop))
                piece[: len(_FADE)] *= _FADE
                piece[-len(_FADE) :] *= _FADE[::-1]
        return at_common_level(np.concatenate(pieces))


def spectral_odds(first: VoiceSample, second: VoiceSample) -> float:
    """The log odds that they are two people, but for the segmenter's opinion.

    The less speech there is, the less a shift counts. So does a very large one, which is as often
    a raised voice or a moved microphone.
    """
    size = 1 / sum(1 / min(voice.size, _ENOUGH_STEPS) for voice in (first, second))
    shift = min(_vowel_shift(first.frames, second.frames), _LARGEST_SHIFT) + 0.2
    return float(_CONSTANT + _PER_SHIFT * np.sqrt(size) * np.log(shift / _USUAL_SHIFT))


def contrast_odds(first: VoiceSample, second: VoiceSample) -> float:
    """What the segmenter adds to the odds when it is played one voice after the other."""
    contrasts = []
    for place in _CLIP_PLACES:
        contrasts.append(_contrast(first.analyser, (first.clip(place), second.clip(place))))
        first, second = second, first
        if len(contrasts) == 2 and max(contrasts) < 1:  # Most pairs are plainly one person.
            break
    odds = _PER_CONTRAST * np.log(np.mean(contrasts))
    return float(np.clip(odds, LEAST_CONTRAST_ODDS, _MOST_CONTRAST_ODDS))


class ChangeOdds:
    """What the segmenter adds by having heard a change where two voices meet, or by hearing none.

    `labels` give the voice at each row of the speech.
    """

    def __init__(self, speech: Speech, labels: np.ndarray) -> None:
        self._changes, self._meetings = np.zeros((2, labels.max() + 1, labels.max() + 1))
        for lag in range(1, min(_CHANGE_REACH + 1, len(labels))):
            is_near = speech.gaps(lag) <= _CHANGE_REACH
            for pair in ((labels[:-lag], labels[lag:]), (labels[lag:], labels[:-lag])):
                np.add.at(self._changes, pair, is_near * (1 - speech.same_speaker(lag)))
                np.add.at(self._meetings, pair, is_near)

    def __call__(self, first: list[int], second: list[int]) -> float:
        pairs = np.ix_(first, second)
        changes, meetings = self._changes[pairs].sum(), self._meetings[pairs].sum()
        return float(_PER_CHANGE * np.log((changes + 1) / (_USUAL_CHANGE * meetings + 1)))


def _vowel_shift(first: np.ndarray, second: np.ndarray) -> float:
    """The squared mean difference between frames that have the same place in each vowel space.

    The plain difference of the means would mostly say which vowels each happens to hold.
    """
    centred = [frames - frames.mean(axis=0) for frames in (first, second)]
    spread = np.vstack(centred).std(axis=0) + 1e-3
    ours, theirs = ((frames / spread)[:, :_MATCHED_CEPSTRA] for frames in centred)
    squares = (ours**2).sum(axis=1)[:, None] + (theirs**2).sum(axis=1) - 2 * ours @ theirs.T
    forth = (first - second[squares.argmin(axis=1)]).mean(axis=0) / spread
    back = (first[squares.argmin(axis=0)] - second).mean(axis=0) / spread
    # The two lowest cepstra are the tilt, which moves with the microphone and the effort.
    return max(0.0, float(forth[2:] @ back[2:]))


def _contrast(analyser: Analyser, clips: Sequence[np.ndarray]) -> float:
    """How far the log odds between the segmenter's speakers move from one clip to the next."""
    sound = np.concatenate([clips[0], _PAUSE, clips[1]])
    sound += np.random.default_rng(0).normal(0, 1e-3, len(sound))  # No room is digitally silent.
    middles, chances = analyser.segmenter(sound)
    alone, is_second = chances[:, ALONE] + 1e-12, middles > len(clips[0]) + len(_PAUSE) / 2
    before, after = (
        np.average(np.log(alone[rows]), axis=0, weights=alone[rows].sum(axis=1))
        for rows in (~is_second, is_second)
    )
    return float(np.ptp(after - before)) + 1e-3


def _spread(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)]
