"""Self-training: a model's surest decisions on unlabelled audio become further examples."""

from collections.abc import Sequence, Set
from dataclasses import replace
from functools import partial

import numpy as np

from speechmani.base import map_workers
from speechmani.corpus import Recording
from speechmani.phones._passages import Passages, unlabelled_time
from speechmani.phones.decode._speech_model import Decisions, SpeechModel
from speechmani.phones.train._labels import Labels
from speechmani.phones.train._learning import Ingredient
from speechmani.phones.train._speech_learner import SpeechLearner

FEW_LABELS = 800
"""With more labelled tokens than this, self-training is left out."""
MOST_FRAMES = 30_000
PER_PHONE = 30
SHARE = 0.5
"""The fit to the given labels alone keeps the rest, or wrong decisions would confirm themselves."""


class SelfTraining:
    """The surest segments that a `model` finds in some minutes of the unlabelled time."""

    def __init__(
        self, model: SpeechModel, learner: SpeechLearner, recordings: Sequence[Recording]
    ) -> None:
        space, self._targets = learner.space, learner.targets
        time = unlabelled_time(space.frames, recordings, model.decoding.longest_passage)
        self.found: Labels | None = None
        if batches := time.sample(MOST_FRAMES, space.learning.seed).batches():
            decode = partial(model.decode, space.matrices)
            decisions = list(map_workers(decode, batches, "Self-training"))
            segments = Passages.joined(map(Decisions.segments, decisions, batches))
            classes = np.concatenate([each.classes for each in decisions])
            odds = np.concatenate([each.odds for each in decisions])
            self.found = Labels(learner.labels.phones, segments, classes)[surest(classes, odds)]

    def improved(
        self, model: SpeechModel, learner: SpeechLearner, without: Set[Ingredient]
    ) -> SpeechModel:
        """Learn the frames' scores again, from the `learner`'s labels and from those segments."""
        if self.found is None:
            return model
        frame_learner = learner.space.frame_learner
        self._targets = frame_learner.targets(learner.labels.with_others(self.found), self._targets)
        scores = model.state_scores.blended(frame_learner.fit(self._targets, without), SHARE)
        return replace(model, state_scores=scores)


def surest(classes: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """The surer half of each class, up to `PER_PHONE`, so that no easy phone takes over.

    >>> surest(np.array([0, 0, 0, 0, 1, 1, 2]), np.array([7, 9, 6, 8, 1, 2, 5]))
    array([1, 3, 5])
    """
    order = np.argsort(-odds, kind="stable")
    ranked = (order[classes[order] == each] for each in np.unique(classes))
    return np.concatenate([each[: min(PER_PHONE, len(each) // 2)] for each in ranked])
