"""Joining the voices that are one person's, the likeliest pair first."""

import math
from collections.abc import Sequence
from heapq import heappop, heappush
from itertools import combinations

from speechmani.speakers._voices import CONTRAST_ODDS, Voice, contrast_odds, spectral_odds

_SURELY_ONE = -3.0
_TOLD_APART = 20.0


def merge_voices(
    voices: Sequence[Voice], *, fewest: int, most: int, threshold: float
) -> list[list[int]]:
    """The numbers of each person's voices.

    Pairs are joined while the log odds that they are two people stay under the `threshold`, or
    while there are more than `most`. Voices with different names are never joined. The segmenter
    is slow, so it is asked only about a pair whose turn has come and whose fate is open.
    """
    people = {number: (voice, [number]) for number, voice in enumerate(voices)}
    least, usual, _ = CONTRAST_ODDS
    queue: list[tuple[float, bool, int, int]] = []

    def enqueue(first: int, second: int) -> None:
        one, other = people[first][0], people[second][0]
        if one.name and one.name == other.name:
            heappush(queue, (-math.inf, True, first, second))
        elif not (one.name and other.name):
            odds = spectral_odds(one, other) + _TOLD_APART * bool(one.groups & other.groups)
            heappush(queue, (odds + usual, False, first, second))

    for pair in combinations(people, 2):
        enqueue(*pair)
    while queue and len(people) > fewest:
        odds, is_heard, first, second = heappop(queue)
        if first not in people or second not in people:
            continue
        lowest = odds if is_heard else odds - usual + least
        if lowest >= threshold and len(people) <= most:
            continue
        (one, numbers), (other, more) = people[first], people[second]
        if not is_heard and odds > _SURELY_ONE:
            heappush(queue, (odds - usual + contrast_odds(one, other), True, first, second))
            continue
        joined = max(people) + 1
        del people[first], people[second]
        people[joined] = one.joined(other), numbers + more
        for number in list(people)[:-1]:
            enqueue(number, joined)
    return sorted(sorted(numbers) for _, numbers in people.values())
