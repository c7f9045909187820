"""The given labels, as passages with class numbers."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from speechmani.base import PAUSE, UNKNOWN, Segment, SpeechmaniError
from speechmani.corpus import Recording, broad_class, is_silence
from speechmani.features import Frames
from speechmani.phones._passages import Passages

_LONGEST_CLOSURE_FRAMES = 15
_PAIR_PRIOR = 20
"""How many tokens' worth of the phones' own frequencies back each row of pair counts."""


@dataclass(frozen=True)
class Labels:
    """Labelled `tokens` in order of time, and the number of each one's phone in `phones`."""

    phones: tuple[str, ...]
    tokens: Passages
    classes: np.ndarray

    @classmethod
    def of(cls, frames: Frames, recordings: Sequence[Recording], more: Iterable[str] = ()) -> Self:
        """`more` are phones that may have no token."""
        given = [[s for s in each.segments if s.label != UNKNOWN] for each in recordings]
        names = [segment.label for each in given for segment in each]
        numbers = {phone: number for number, phone in enumerate(sorted({*names, *more}))}
        classes = np.array([numbers[name] for name in names], np.intp)
        return cls(tuple(numbers), Passages.of(frames, recordings, given), classes)

    def __len__(self) -> int:
        return len(self.classes)

    def __getitem__(self, index: np.ndarray) -> Self:
        """Some of the tokens. The phones stay, so one of them may be left with no token."""
        return replace(self, tokens=self.tokens[index], classes=self.classes[index])

    def with_others(self, others: Self) -> Self:
        """Add those of the `others` that are of a known phone, and on no frame of these."""
        numbers = np.array(
            [self.phones.index(p) if p in self.phones else -1 for p in others.phones]
        )
        starts, stops = np.sort(self.tokens.rows, axis=0).T
        begun = np.searchsorted(starts, others.tokens.rows[:, 1])
        is_apart = begun == np.searchsorted(stops, others.tokens.rows[:, 0], side="right")
        others = others[is_apart & (numbers[others.classes] >= 0)]
        tokens = Passages.joined([self.tokens, others.tokens])
        return replace(self, tokens=tokens, classes=np.r_[self.classes, numbers[others.classes]])

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.classes, minlength=len(self.phones))

    @property
    def typical_frames(self) -> float:
        """The median length of a token that is no pause."""
        is_spoken = np.array([not is_silence(phone) for phone in self.phones])[self.classes]
        return float(np.median(self.tokens.lengths[is_spoken])) if is_spoken.any() else 0.0

    @property
    def follows(self) -> np.ndarray:
        """Whether each token begins where the one before it ends."""
        rows, recording = self.tokens.rows, self.tokens.recording
        return np.r_[False, (rows[1:, 0] <= rows[:-1, 1]) & (recording[1:] == recording[:-1])]

    def have_silent_closures(self, sounds: Mapping[str, str]) -> bool:
        """Whether most stops within an utterance follow a brief silence, which is their closure."""
        is_stop = np.array([p in sounds and broad_class(sounds[p]) == "stop" for p in self.phones])
        is_pause = np.array(list(map(is_silence, self.phones)))[self.classes]
        before = np.flatnonzero(self.follows & is_stop[self.classes]) - 1
        # A long pause says nothing, and neither does one with no phone before it.
        is_within = self.follows & (self.tokens.lengths <= _LONGEST_CLOSURE_FRAMES)
        is_closure = is_pause[before[~is_pause[before] | is_within[before]]]
        return len(is_closure) >= 3 and bool(is_closure.mean() > 0.5)

    def lone_probabilities(self, unseen: float = 1e-30) -> np.ndarray:
        """P(column | row) if a phone told nothing of the next. One with none counts `unseen`."""
        smoothed = np.where(self.counts > 0, self.counts + 1, unseen)
        return np.tile(smoothed / smoothed.sum(), (len(self.phones), 1))

    def log_pair_probabilities(self, unseen: float = 1e-30) -> np.ndarray:
        """log P(column | row), for a phone that directly follows another."""
        pairs = _PAIR_PRIOR * self.lone_probabilities(unseen)
        second = np.flatnonzero(self.follows)
        np.add.at(pairs, (self.classes[second - 1], self.classes[second]), 1)
        return np.log(pairs / pairs.sum(axis=1, keepdims=True))


def labelled_tokens(recordings: Iterable[Recording]) -> Iterator[Segment]:
    return (s for each in recordings for s in each.segments if s.label not in (UNKNOWN, PAUSE))


def require_two_phones(recordings: Iterable[Recording], corpus: object) -> None:
    phones = {token.label for token in labelled_tokens(recordings)}
    if not phones:
        raise SpeechmaniError(
            f"{corpus}: no labels were found. To start without any, list the language's phones in "
            "a file and give it as --inventory. Or put a TextGrid beside some recordings, or give "
            "a folder or table with --labels. `speechmani check` lists what was read."
        )
    if len(phones) == 1:
        raise SpeechmaniError(
            f"{corpus}: every label is {phones.pop()!r}, and learning needs at least two "
            "phones. Label tokens of the others, or choose another tier with --tier."
        )
