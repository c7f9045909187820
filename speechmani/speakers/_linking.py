"""Finding which voices of different recordings are one person's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from speechmani.speakers._odds import THRESHOLD, Comparer
from speechmani.speakers._pairs import Pair, Pairs, joined, least
from speechmani.speakers._space import VoiceSpace
from speechmani.speakers._speech import Excerpt, Speech

SAMPLE_STEPS = 300

_MOST_FITTED = 20
"""The space is fitted to this many of the voices, which bounds the memory."""
_MOST_REFUSALS = 3
"""A voice that is none of this many nearest is compared with no others."""


@dataclass(frozen=True, eq=False)
class Voice:
    """A `sample` of one person's speech. They have a `name` if the user has given one."""

    sample: Sequence[Excerpt]
    name: str = ""


def link(
    groups: Sequence[Sequence[Voice]], count: int | None, comparer: Comparer
) -> list[list[int]]:
    """The numbers of each person's voices, counted through all the groups.

    Two names are never joined. Two voices of one group have already been told apart, so they are
    joined only to keep to the `count`.
    """
    if sum(map(bool, groups)) < 2:
        return [[number] for number in range(sum(map(len, groups)))]
    people = _People(groups)
    while pair := people.namesakes():
        people.join(pair)
    while len(people.voices) > (count or 1) and (pair := people.nearest_untested()):
        first, second = (people.voices[number].sample for number in pair)
        if comparer.odds(people.pairs, pair, first, second) < THRESHOLD:
            people.join(pair)
        else:
            people.refuse(pair)
    while count and len(people.voices) > count and (pair := people.nearest()):
        people.join(pair)
    return people.numbers


class _People:
    def __init__(self, groups: Sequence[Sequence[Voice]]) -> None:
        self.voices = [voice for group in groups for voice in group]
        self.numbers = [[number] for number in range(len(self.voices))]
        fitted = self.voices[:: -(-len(self.voices) // _MOST_FITTED)]
        space = VoiceSpace.fit(Speech.of(each for voice in fitted for each in voice.sample))
        self.pairs = Pairs.of_separate(space(Speech.of(voice.sample)) for voice in self.voices)
        group_of = np.repeat(range(len(groups)), list(map(len, groups)))
        self._share_a_group = np.equal.outer(group_of, group_of)
        self._were_refused = np.zeros_like(self._share_a_group)

    def namesakes(self) -> Pair | None:
        names = np.array([voice.name for voice in self.voices])
        return least(self.pairs.log_distances, self._are_named & (names == names[:, None]))

    def nearest_untested(self) -> Pair | None:
        is_settled = self._were_refused.sum(axis=1) >= _MOST_REFUSALS
        is_closed = self._are_named | self._share_a_group | self._were_refused
        return least(self.pairs.log_distances, ~(is_closed | np.outer(is_settled, is_settled)))

    def nearest(self) -> Pair | None:
        distances, may_join = self.pairs.log_distances, ~self._are_named
        return least(distances, may_join & ~self._share_a_group) or least(distances, may_join)

    def refuse(self, pair: Pair) -> None:
        self._were_refused[pair] = self._were_refused[pair[::-1]] = True

    def join(self, pair: Pair) -> None:
        first, second = self.voices[pair[0]], self.voices.pop(pair[1])
        self.voices[pair[0]] = Voice([*first.sample, *second.sample], first.name or second.name)
        self.numbers[pair[0]] += self.numbers.pop(pair[1])
        self.pairs = self.pairs.joined(pair)
        self._share_a_group = joined(self._share_a_group, pair)
        self._were_refused = joined(self._were_refused, pair)
        self._were_refused[pair[0]] = self._were_refused[:, pair[0]] = False

    @property
    def _are_named(self) -> np.ndarray:
        is_named = [bool(voice.name) for voice in self.voices]
        return np.outer(is_named, is_named)
