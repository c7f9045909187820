"""Cutting a long utterance into short pieces, each with the words that are said in it.

The search moves through the audio a window at a time, so time and memory grow linearly.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from speechmani.phones._passages import Passages
from speechmani.phones.align._lattice import (
    BETWEEN_WORDS,
    OTHER_UNIT,
    PAUSE_UNIT,
    Variants,
    fewest_frames,
    search_lattice,
)
from speechmani.phones.decode._states import STATES
from speechmani.phones.search._beam_search import best_path
from speechmani.phones.search._scorer import Scorer

LONGEST_PIECE_FRAMES = 3000
"""A longer utterance is searched first."""
WINDOW_FRAMES, KEPT_FRAMES = 5000, 3500
PHONES_PER_WINDOW = 1300
"""Half as many again as fast speech fits in a window, so that the search can leap ahead. It looks
as far behind, in case it took talk outside the transcript for these words."""
OTHER_COST_PER_FRAME = 1.0
"""The search hears words only roughly, so it must be slower to give up on them."""
_PIECE_FRAMES = 500
_STRIDE = 2

Heard = tuple[int, int, int]
"""A word's number, its first frame and its end."""
Piece = tuple[slice, list[int]]
"""Some frames of an utterance, and the numbers of the words that are said in them."""


def pieces(
    score: Scorer, passage: Passages, words: Sequence[Variants], most_frames: float
) -> Iterator[Piece]:
    """Cut the one `passage`, up to about `most_frames`. A word that is not heard is in no piece."""
    heard, quiet = _heard(score, passage, words, most_frames)
    cuts, firsts = [0], [0]
    for place, ((_, _, end), (_, start, _)) in enumerate(pairwise(heard), start=1):
        length, is_pause = end - cuts[-1], start - end >= 10
        if (is_pause and length > _PIECE_FRAMES) or length > 4 * _PIECE_FRAMES or start - end > 300:
            gap = np.flatnonzero(quiet[end:start])
            cuts.append(end + int(gap[len(gap) // 2]) if len(gap) else (end + start) // 2)
            firsts.append(place)
    for (start, stop), (first, last) in zip(
        pairwise([*cuts, len(quiet)]), pairwise([*firsts, len(heard)]), strict=True
    ):
        numbers = [number for number, _, _ in heard[first:last]]
        if numbers:  # Long talk outside the transcript needs no fine alignment.
            start = max(start, heard[first][1] - 150)
            stop = min(stop, heard[last - 1][2] + 150)
        while numbers and fewest_frames(words[n] for n in numbers) > stop - start:
            numbers.pop()
        if numbers:
            yield slice(start, stop), numbers


def _heard(
    score: Scorer, passage: Passages, words: Sequence[Variants], most_frames: float
) -> tuple[list[Heard], np.ndarray]:
    """Each word that is heard, and which frames are pause."""
    phones_before = np.cumsum([0, *(fewest_frames([word]) // STATES for word in words)])
    heard, count = _LongestRise(), int(passage.lengths[0])
    quiet, at, expected, reach = np.zeros(count, bool), 0, 0, PHONES_PER_WINDOW
    while at < min(count - _STRIDE, most_frames):
        stop = min(at + WINDOW_FRAMES, count)
        first = int(np.searchsorted(phones_before, phones_before[expected] - reach))
        last = int(np.searchsorted(phones_before, phones_before[expected] + reach))
        lattice = search_lattice(words[first:last], expected - first, may_stop=stop < count)
        part = passage.part(slice(at, stop))
        window = score(part)[slice(*part.places[0])]
        window[:, STATES * OTHER_UNIT] -= OTHER_COST_PER_FRAME
        window = window[: len(window) // _STRIDE * _STRIDE].reshape(-1, _STRIDE, window.shape[1])
        best = best_path(lattice.graph, window.sum(axis=1))  # A beam would lose the leaps.
        assert best is not None
        path = best.by_frame().repeat(_STRIDE)
        quiet[at : at + len(path)] = lattice.columns[path] // STATES == PAUSE_UNIT
        edges = np.flatnonzero(np.diff(lattice.words[path], prepend=-2, append=-2)).tolist()
        found = [
            (first + int(word), at + start, at + end)
            for start, end in pairwise(edges)
            if (word := lattice.words[path[start]]) != BETWEEN_WORDS
            if stop == count or end <= KEPT_FRAMES
        ]
        for each in found:
            heard.add(each)
        if stop == count:
            break
        is_lost = sum(end - start for _, start, end in found) < KEPT_FRAMES // 8
        reach = min(2 * reach, 8 * PHONES_PER_WINDOW) if is_lost else PHONES_PER_WINDOW
        expected = heard.last_word + 1
        at = max(found[-1][2] if found else 0, at + KEPT_FRAMES - 1000)
    return list(_with_missed(heard.words(), words)), quiet


class _LongestRise:
    """The most finds, in order of time, whose words are in the transcript's order.

    Talk outside the transcript is taken for a few words here and there, and this drops those.
    """

    def __init__(self) -> None:
        self._tails: list[tuple[Heard, Any]] = []

    @property
    def last_word(self) -> int:
        return self._tails[-1][0][0] if self._tails else -1

    def add(self, find: Heard) -> None:
        place = bisect_left(self._tails, find[0], key=lambda tail: tail[0][0])
        self._tails[place : place + 1] = [(find, self._tails[place - 1] if place else None)]

    def words(self) -> list[Heard]:
        found, link = [], self._tails[-1] if self._tails else None
        while link:
            found.append(link[0])
            link = link[1]
        return found[::-1]


def _with_missed(heard: Sequence[Heard], words: Sequence[Variants]) -> Iterator[Heard]:
    """Put back words that were leapt over, where about the right time was left for them."""
    yield from heard[:1]
    for (before, _, start), after in pairwise(heard):
        missed, end = range(before + 1, after[0]), after[1]
        if (least := fewest_frames(words[n] for n in missed)) <= end - start <= min(8 * least, 400):
            edges = np.linspace(start, end, len(missed) + 1).astype(int).tolist()
            yield from zip(missed, edges, edges[1:], strict=False)
        yield after
