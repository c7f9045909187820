"""Judging networks and search weights on transcribed utterances that were not learned from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from rapidfuzz.distance import Levenshtein

from speechmani.phones.search._graph import SearchGraph
from speechmani.phones.transcribe._decoder import Decoder, SearchWeights, all_scores
from speechmani.phones.transcribe._drafts import Draft
from speechmani.phones.transcribe._errors import TextScores, score_texts
from speechmani.phones.transcribe._inputs import Inputs
from speechmani.phones.transcribe._network import Network
from speechmani.phones.transcribe._orthography import Orthography
from speechmani.phones.transcribe._utterances import Utterance

FEWEST_UTTERANCES = 8
"""With fewer, all are learned from, since one or two say next to nothing about the error."""
SHARE, MOST_S = 0.1, 300.0
_TUNING_PASSES, _LENGTH_ATTEMPTS, _USUAL_LENGTH = 2, 4, 0.97


def held_out_count(utterances: Sequence[Utterance]) -> int:
    """How many of the first `utterances` are to be held out."""
    if len(utterances) < FEWEST_UTTERANCES:
        return 0
    fitting = int(np.searchsorted(np.cumsum([each.duration_s for each in utterances]), MOST_S))
    return max(2, min(round(SHARE * len(utterances)), fitting))


@dataclass(frozen=True, eq=False)
class Candidate:
    """A way to transcribe, with the `scores` that its network gives the `held` utterances."""

    network: Network
    graph: SearchGraph
    weights: SearchWeights
    orthography: Orthography
    held: Sequence[Utterance]
    scores: Sequence[np.ndarray]

    def with_network(self, network: Network, inputs: Inputs) -> Self:
        return replace(self, network=network, scores=list(all_scores(network, inputs, self.held)))

    @property
    def decoder(self) -> Decoder:
        return Decoder.of(self.graph, self.weights)

    @cached_property
    def drafts(self) -> list[Draft]:
        decoder, scored = self.decoder, zip(self.held, self.scores, strict=True)
        return [
            Draft.of(each, scores, decoder(scores), self.orthography) for each, scores in scored
        ]

    @property
    def text_scores(self) -> TextScores:
        return score_texts([each.text for each in self.held], [each.text for each in self.drafts])

    def beats(self, other: Self, standard_errors: float = 1.0) -> bool:
        """Whether it makes fewer errors, by more than the luck of these utterances explains."""
        gains = other._errors - self._errors
        return bool(gains.sum() > standard_errors * np.sqrt(gains @ gains))

    def tuned(self) -> Self:
        """Move one search weight at a time, as long as that clearly helps."""
        # The prior is the same in every language, so a few utterances know no better than `usual`.
        if len(self.held) < (1 if self.network.is_trained else FEWEST_UTTERANCES):
            return self
        best = self._of_right_length()
        for _ in range(_TUNING_PASSES):
            before = best
            for step in SearchWeights.STEPS:
                moved = (replace(best, weights=best.weights.moved(step, way)) for way in (1, -1))
                best = next((each for each in moved if each.beats(best)), best)
            if best is before:
                break
        return best

    def _of_right_length(self) -> Self:
        """A network that learns from drafts that are too short goes on to draft shorter ones."""
        said = sum(len(self.orthography.numbers(each.text)) for each in self.held)
        best, tolerance = self, 0.03 + 0.6 / said**0.5
        for attempt in range(_LENGTH_ATTEMPTS):
            shortfall = _USUAL_LENGTH - sum(len(draft.columns) for draft in best.drafts) / said
            if abs(shortfall) <= tolerance:
                break
            way = float(np.clip(8 * shortfall, -1.5, 1.5)) * 0.75**attempt
            best = replace(best, weights=best.weights.moved(SearchWeights.LONGER, way))
        return best

    @cached_property
    def _errors(self) -> np.ndarray:
        """For each utterance, the characters to correct, and one more for each wrong word."""
        spelling = self.orthography
        said = (spelling.written(spelling.numbers(each.text)) for each in self.held)
        return np.array(
            [
                Levenshtein.distance(a, b.text) + Levenshtein.distance(a.split(), b.text.split())
                for a, b in zip(said, self.drafts, strict=True)
            ]
        )
