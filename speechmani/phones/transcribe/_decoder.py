"""From a network's scores to the likeliest units under the language model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, Self

import numpy as np

from speechmani.base import map_workers
from speechmani.phones.search._beam_search import BestPath, best_path
from speechmani.phones.search._graph import NO_OUTPUT, SearchGraph
from speechmani.phones.transcribe._inputs import Inputs
from speechmani.phones.transcribe._language_model import SPACE
from speechmani.phones.transcribe._network import Network
from speechmani.phones.transcribe._utterances import Utterance, batches

_WEIGHT_BY_LOG_WORDS = (1.7, 2.8, 3.8, 4.3), (0.4, 0.55, 0.65, 1.2)
_PRIOR_WEIGHT_BY_LOG_WORDS = (1.7, 4.3), (0.33, 0.48)
_PRIOR_BONUS_BY_LOG_WORDS = (1.7, 4.3), (-0.12, 0.1)
_FULL_STEP_BEAM = 9.0
"""Flatter scores have a narrower beam, and their weights move in smaller steps."""


@dataclass(frozen=True, kw_only=True)
class SearchWeights:
    """How much the `language` model counts beside the sound, and what a path gains for a unit.

    Without those bonuses, the language model would favour saying as little as possible.
    """

    language: float
    unit_bonus: float
    space_bonus: float
    beam: float = 12.0
    most_states: int = 1000

    LONGER: ClassVar = (0.0, 0.5, 0.25)
    STEPS: ClassVar = ((0.2, 0.3, 0.2), LONGER, (0.0, 0.0, 0.9))
    """The directions in which the first three are tuned. A heavier model needs larger bonuses."""

    @classmethod
    def usual(cls, words: int, entropy: float, is_trained: bool) -> Self:
        """For a language model that has seen this many `words`, and a network or the prior alone.

        The bonus repays what a unit usually costs, its `entropy`. A fixed one would fill the drafts
        with whatever a repetitive text makes cheap.
        """
        size = np.log10(words + 1)
        if is_trained:
            language = float(np.interp(size, *_WEIGHT_BY_LOG_WORDS))
            bonus = language * entropy + 0.8
            return cls(language=language, unit_bonus=bonus, space_bonus=bonus - 1.2)
        # The prior's scores are flatter, and stay high over a whole phone.
        language = float(np.interp(size, *_PRIOR_WEIGHT_BY_LOG_WORDS))
        bonus = language * entropy + float(np.interp(size, *_PRIOR_BONUS_BY_LOG_WORDS))
        return cls(language=language, unit_bonus=bonus, space_bonus=bonus - 0.1, beam=4.5)

    def moved(self, step: tuple[float, float, float], way: float) -> Self:
        way *= min(self.beam / _FULL_STEP_BEAM, 1)
        return replace(
            self,
            language=max(self.language + way * step[0], 0.1),
            unit_bonus=self.unit_bonus + way * step[1],
            space_bonus=self.space_bonus + way * step[2],
        )


@dataclass(frozen=True, eq=False)
class Decoder:
    """A language model's graph with the `weights` applied."""

    graph: SearchGraph
    weights: SearchWeights

    @classmethod
    def of(cls, graph: SearchGraph, weights: SearchWeights) -> Self:
        arcs = graph.arcs.copy()
        bonuses = np.where(arcs["output"] == SPACE, weights.space_bonus, weights.unit_bonus)
        arcs["weight"] = weights.language * arcs["weight"] + bonuses * (arcs["output"] != NO_OUTPUT)
        finals = weights.language * graph.final_weights
        return cls(replace(graph, arcs=arcs, final_weights=finals), weights)

    def __call__(self, scores: np.ndarray) -> BestPath:
        path = best_path(self.graph, scores, self.weights.beam, self.weights.most_states)
        assert path is not None  # Every state that reads a frame has a way on, and may end.
        return path


def batch_scores(
    network: Network, inputs: Inputs, utterances: Sequence[Utterance]
) -> list[np.ndarray]:
    return network.scores([inputs.read(each) for each in utterances])


def all_scores(
    network: Network, inputs: Inputs, utterances: Sequence[Utterance]
) -> Iterator[np.ndarray]:
    score = partial(batch_scores, network, inputs)
    return (
        each for found in map_workers(score, batches(utterances), "Listening") for each in found
    )
