"""Choosing the utterances whose transcripts would teach the most."""

import heapq
from collections import Counter
from collections.abc import Sequence

from speechmani.corpus import Annotation

_REPEAT_SHARE = 0.5
"""Each further token of a stretch of phones teaches this much of what the one before did."""


def most_instructive(drafts: Sequence[Annotation], count: int) -> list[int]:
    """The numbers of `count` of the one-utterance `drafts`, the best first.

    An utterance is worth the doubt about its triples of phones, per second. A triple is worth more
    if it is common in the corpus, so that noise does not win, and less each time that it is chosen.
    """
    doubts = [_doubts(draft) for draft in drafts]
    spread, taken = Counter(t for each in doubts for t in each), Counter[tuple[str, ...]]()

    def worth(number: int) -> float:
        total = sum(
            doubt * _REPEAT_SHARE ** taken[triple] * (1 - 1 / (1 + spread[triple]))
            for triple, doubt in doubts[number].items()
        )
        return total / (drafts[number].utterances[0].duration_s + 1)

    # Worth only falls, so an utterance that is still the best when looked at again is the best.
    waiting = sorted((-worth(number), number) for number in range(len(drafts)))
    chosen: list[int] = []
    while waiting and len(chosen) < count:
        listed, number = heapq.heappop(waiting)
        if (now := -worth(number)) > listed:
            heapq.heappush(waiting, (now, number))
        else:
            chosen.append(number)
            taken.update(doubts[number].keys())
    return chosen


def _doubts(draft: Annotation) -> dict[tuple[str, ...], float]:
    phones = draft.phones
    triples = zip(phones, phones[1:], phones[2:], strict=False)
    return {tuple(s.label for s in triple): 1 - (triple[1].confidence or 0) for triple in triples}
