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
"""With more labelled tokens than this, self-training gains nothing, and is left out."""
MOST_FRAMES = 30_000
PER_PHONE = 30
_FEWEST_FOR_PAIRS = 20
SHARE = 0.5
"""The fit to the given labels alone keeps the rest, or wrong decisions would confirm themselves."""


class SelfTraining:
    """The surest segments that a `model` finds in some minutes of the unlabelled time."""

    def __init__(
        self, model: SpeechModel, learner: SpeechLearner, recordings: Sequence[Recording]
    ) -> None:
        space, self._targets = learner.space, learner.targets
        time = unlabelled_time(space.frames, recordings, model.decoding.longest_passage)
        self._batches = time.sample(
            MOST_FRAMES * (1 if len(learner.labels) else 2), space.learning.seed
        ).batches()
        self.found: Labels | None = None
        if self._batches:
            self._learn(model, learner)

    def improved(
        self, model: SpeechModel, learner: SpeechLearner, without: Set[Ingredient]
    ) -> SpeechModel:
        """Learn the frames' scores again, from the `learner`'s labels and from those segments."""
        if self.found is None:
            return model
        taught = learner.space.frame_learner.fit(self._taught(learner).targets, without)
        return replace(model, state_scores=model.state_scores.blended(taught, SHARE))

    def _learn(self, model: SpeechModel, learner: SpeechLearner) -> None:
        decoded, odds = self._decoded(model, learner)
        self.found = decoded[surest(decoded.classes, odds, PER_PHONE)]

    def _decoded(self, model: SpeechModel, learner: SpeechLearner) -> tuple[Labels, np.ndarray]:
        decode = partial(model.decode, learner.space.matrices)
        decisions = list(map_workers(decode, self._batches, "Self-training"))
        segments = Passages.joined(map(Decisions.segments, decisions, self._batches))
        classes = np.concatenate([each.classes for each in decisions])
        odds = np.concatenate([each.odds for each in decisions])
        return Labels(learner.labels.phones, segments, classes), odds

    def _taught(self, learner: SpeechLearner) -> SpeechLearner:
        assert self.found is not None
        labels = learner.labels.with_others(self.found)
        self._targets = learner.space.frame_learner.targets(labels, self._targets)
        return SpeechLearner(learner.space, labels, self._targets, learner.prior)


class PriorAdaptation(SelfTraining):
    """A prior errs consistently on a new voice. Its surest segments teach a model of that voice.

    That model reads other features than the prior does, and whole segments, so it does not just
    repeat the prior's mistakes. With no labels, the segments also give the pace and the phone
    pairs.
    """

    def improved(
        self, model: SpeechModel, learner: SpeechLearner, without: Set[Ingredient]
    ) -> SpeechModel:
        if self.found is None or not len(self.found) or model.prior is None:
            return model
        taught = self._taught(learner).fit({*without, Ingredient.SEGMENT_GRAPH}, like=model)
        assert taught.prior is not None
        taught = replace(taught, prior=replace(taught.prior, share=model.prior.share))
        if (count := len(learner.labels)) < _FEWEST_FOR_PAIRS:
            pairs = learner.labels.with_others(self._all).log_pair_probabilities(unseen=1.0)
            taught = replace(taught, log_pairs=pairs, decoding=self._paced)
        if not count:
            return taught
        # A handful of labels covers too few phones to have a say, and hundreds need no help.
        share = min(1 - SHARE * count**2 / (count**2 + _FEWEST_FOR_PAIRS**2), 120 / count)
        return replace(
            taught,
            state_scores=model.state_scores.blended(taught.state_scores, share),
            segment_logits=(
                *(each.scaled(1 - share) for each in model.segment_logits),
                *(each.scaled(share) for each in taught.segment_logits),
            ),
        )

    def _learn(self, model: SpeechModel, learner: SpeechLearner) -> None:
        self._all, odds = self._decoded(model, learner)
        self._paced = learner.space.decoding.paced(self._all.typical_frames)
        self.found = self._all[surest(self._all.classes, odds, len(odds), lone_too=True)]


def surest(classes: np.ndarray, odds: np.ndarray, most: int, lone_too: bool = False) -> np.ndarray:
    """The surer half of each class, up to `most`, so that no easy phone takes over.

    >>> surest(np.array([0, 0, 0, 0, 1, 1, 2]), np.array([7, 9, 6, 8, 1, 2, 5]), most=9)
    array([1, 3, 5])
    """
    order = np.argsort(-odds, kind="stable")
    ranked = (order[classes[order] == each] for each in np.unique(classes))
    return np.concatenate([each[: min(most, (len(each) + lone_too) // 2)] for each in ranked])
