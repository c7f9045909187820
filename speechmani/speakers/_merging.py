"""Joining the voices that are one person's, the likeliest pair first."""

import math
from collections.abc import Callable, Sequence
from itertools import combinations

from speechmani.speakers._voices import (
    LEAST_CONTRAST_ODDS,
    VoiceSample,
    contrast_odds,
    spectral_odds,
)

_SURELY_ONE = -5.5
_TOLD_APART = 20.0


def merge_voices(
    voices: Sequence[VoiceSample],
    *,
    fewest: int,
    most: int,
    threshold: float,
    smallest: float = 0,
    context_odds: Callable[[list[int], list[int]], float] = lambda first, second: 0.0,
) -> list[list[int]]:
    """The numbers of each person's voices. Two names are never joined.

    Pairs are joined while the log odds that they are two people stay under the `threshold`. Then
    each unnamed voice that has fewer steps than `smallest`, or no pitch, joins its nearest. Then
    pairs are joined until there are at `most` that many. `context_odds` is further evidence on two
    lists of voices.
    """
    people = {number: (voice, [number]) for number, voice in enumerate(voices)}
    odds: dict[tuple[int, int], float] = {}
    played: set[tuple[int, int]] = set()

    def compare(first: int, second: int) -> None:
        (one, numbers), (other, more) = people[first], people[second]
        if one.name and one.name == other.name:
            odds[first, second] = -math.inf
        elif not (one.name and other.name):
            apart = _TOLD_APART * bool(one.groups & other.groups)
            odds[first, second] = spectral_odds(one, other) + context_odds(numbers, more) + apart

    for pair in combinations(people, 2):
        compare(*pair)
    while len(people) > fewest:
        small = {n for n, (voice, _) in people.items() if voice.is_too_little(smallest)}
        pairs = (
            [p for p in odds if odds[p] + LEAST_CONTRAST_ODDS * (p not in played) < threshold]
            or [pair for pair in odds if small.intersection(pair)]
            or list(odds) * (len(people) > most)
        )
        if not pairs:
            break
        first, second = pair = min(pairs, key=odds.__getitem__)
        (one, numbers), (other, more) = people[first], people[second]
        # The segmenter is slow, so it hears only a pair whose turn has come and whose fate is open.
        if pair not in played and odds[pair] > _SURELY_ONE:
            odds[pair] += contrast_odds(one, other)
            played.add(pair)
            continue
        joined = max(people) + 1
        del people[first], people[second]
        for stale in [each for each in odds if first in each or second in each]:
            del odds[stale]
        people[joined] = one.joined(other), numbers + more
        for number in list(people)[:-1]:
            compare(number, joined)
    return sorted(sorted(numbers) for _, numbers in people.values())
