"""Training a phone model from a corpus's labels and its unlabelled audio."""

from collections.abc import Sequence, Set
from dataclasses import replace
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from speechmani.base import PAUSE, UNKNOWN, map_workers
from speechmani.corpus import Recording, is_silence, known_sounds
from speechmani.features import Frames
from speechmani.phones._model import PhoneModel
from speechmani.phones._passages import unlabelled_time
from speechmani.phones.boundaries._refinement import Refinement
from speechmani.phones.boundaries._sound_classes import phone_classes
from speechmani.phones.decode._confidence import Calibration
from speechmani.phones.decode._speech_model import SpeechModel
from speechmani.phones.prior._scores import PriorScores
from speechmani.phones.train._calibration import (
    HeldOut,
    fit_calibration,
    held_out_folds,
    labels_misfit,
    mean_open_chance,
    try_on,
)
from speechmani.phones.train._labels import Labels, labelled_tokens
from speechmani.phones.train._learning import USES_UNLABELLED_AUDIO, Ingredient, Learning
from speechmani.phones.train._pauses import with_pauses
from speechmani.phones.train._self_training import FEW_LABELS, PriorAdaptation, SelfTraining
from speechmani.phones.train._speech_learner import SpeechLearner, SpeechSpace
from speechmani.phones.train._token_learner import TokenTrainer
from speechmani.phones.train._unlabelled_audio import UnlabelledChoice, has_ample_speech

STALE_AT = 1.5
"""`update` cross-validates and self-trains again once the labels have changed by this factor."""
_SMALL = 100


class Trainer:
    """Does the label-free work on the recordings once, for any number of label sets."""

    def __init__(
        self, frames: Frames, recordings: Sequence[Recording], learning: Learning | None = None
    ) -> None:
        learning = learning or Learning()
        self.space = SpeechSpace(frames.subset(recordings), recordings, learning)
        self._last: tuple[Training, PhoneModel] | None = None
        self._tested = 0

    def on(
        self,
        recordings: Sequence[Recording],
        *,
        of_tokens: bool | None = None,
        without: Set[Ingredient] = frozenset(),
    ) -> "Training":
        """Take the labels of `recordings`, which are the trainer's own with any of their labels.

        Where these are part of a corpus, `of_tokens` says what `is_of_tokens` found for the whole.
        """
        of_tokens = is_of_tokens(recordings) if of_tokens is None else of_tokens
        # The classifier of tokens knows only labelled phones, and an inventory may list more.
        if inventory := self.space.learning.inventory:
            of_tokens &= {t.label for t in labelled_tokens(recordings)} >= inventory.sounds.keys()
        tokens = self._token_trainer if of_tokens else None
        return Training(self.space, recordings, tokens, without, self._last and self._last[0])

    def fit(self, recordings: Sequence[Recording]) -> PhoneModel:
        """The model that `train` saves."""
        training = self.on(recordings)
        self._last, self._tested = (training, training.model()), len(training.learner.labels)
        return self._last[1]

    def update(self, recordings: Sequence[Recording]) -> PhoneModel:
        """Learn from slightly different labels, reading only the frames whose labels changed.

        The calibration, the choice about unlabelled audio and self-training's examples are kept.
        """
        if self._last is None or is_of_tokens(recordings):
            return self.fit(recordings)
        training, (_, model) = self.on(recordings), self._last
        labels = training.learner.labels
        if not 1 / STALE_AT < (len(labels) + _SMALL) / (self._tested + _SMALL) < STALE_AT:
            return self.fit(recordings)
        assert model.unlabelled is not None
        if bool(training.learner.prior) == bool(self._last[0].learner.prior):
            training.self_training = self._last[0].self_training
        speech = training.speech_model(model.unlabelled.used)
        self._last = training, replace(model, phones=labels.phones, speech=speech, tokens=None)
        return self._last[1]

    @cached_property
    def _token_trainer(self) -> TokenTrainer:
        return TokenTrainer(self.space.frames, self.space.recordings, self.space.learning)


class Training:
    """The models of one set of labels, with the unlabelled audio and without it."""

    def __init__(
        self,
        space: SpeechSpace,
        recordings: Sequence[Recording],
        tokens: TokenTrainer | None,
        without: Set[Ingredient],
        earlier: "Training | None",
    ) -> None:
        self._space, self._given, self._tokens, self._without = space, recordings, tokens, without
        learning, inventory = space.learning, space.learning.inventory
        silence = inventory.silence if inventory else PAUSE
        self._recordings = recordings
        if any(labelled_tokens(recordings)):
            self._recordings = with_pauses(space.frames, recordings, learning.seed, silence)
        labels, prior = Labels.of(space.frames, self._recordings), None
        self._refinement: Refinement | None = None
        if learning.prior and (sounds := known_sounds(labels.phones, inventory)):
            has_silence = any(map(is_silence, labels.phones))
            labels = Labels.of(
                space.frames, self._recordings, sounds if has_silence else [*sounds, silence]
            )
            prior = PriorScores.of(
                learning.prior, labels.phones, sounds, labels.have_silent_closures(sounds)
            )
            assert space.matrices.prior is not None
            misfit = labels_misfit(prior, space.matrices.prior, labels, learning.seed)
            prior = replace(prior, labels_misfit=misfit)
            if network := learning.prior.boundary_network:
                self._refinement = Refinement(network, phone_classes(labels.phones, sounds))
        like = earlier.learner.targets if earlier else None
        self.learner: SpeechLearner = SpeechLearner(
            space, labels, space.frame_learner.targets(labels, like), prior
        )
        self.self_training: SelfTraining | None = None
        self._results: dict[bool, list[HeldOut]] = {}

    @cached_property
    def choice(self) -> UnlabelledChoice:
        if (option := self._space.learning.unlabelled) != "auto":
            return UnlabelledChoice.asked(option)
        if not len(self.learner.labels):
            return UnlabelledChoice(True, "The prior was adapted to the voices in your recordings.")
        if self._tokens:
            return UnlabelledChoice.from_errors(*self._tokens.errors(self._given), is_ample=True)
        errors = (
            np.hstack([[], *(f.errors for f in self._held_out(use))]) for use in (True, False)
        )
        # The folds do not adapt a prior, which has paid on even a minute of speech.
        is_ample = bool(self.learner.prior) or has_ample_speech(
            self._space.frames, self._recordings
        )
        return UnlabelledChoice.from_errors(*errors, is_ample=is_ample)

    def model(self, use: bool | None = None, *, calibrate: bool = True) -> PhoneModel:
        """Whether to `use` the unlabelled audio is the `choice`'s to say, unless it is given.

        Without `calibrate`, the labels are the same and the confidences rougher.
        """
        choice = self.choice if use is None else UnlabelledChoice.asked("use" if use else "ignore")
        space, speech, usual = self._space, self.speech_model(choice.used), Calibration()
        if calibrate and speech.prior and space.learning.prior:
            time = unlabelled_time(space.frames, self._given, space.decoding.longest_passage)
            fit = mean_open_chance(speech, space.matrices, time, space.learning.seed)
            usual = Calibration(*space.learning.prior.calibration_for(fit))
        return PhoneModel(
            self._space.frames.front_end,
            self.learner.labels.phones,
            speech,
            fit_calibration(self._held_out(choice.used) if calibrate else [], usual),
            self._tokens.fit(self._given, supervised=not choice.used) if self._tokens else None,
            choice,
        )

    def speech_model(self, use: bool) -> SpeechModel:
        without = self._left_out(use)
        model = replace(self.learner.fit(without), refinement=self._refinement)
        if Ingredient.SELF_TRAINING in without or len(self.learner.labels) >= FEW_LABELS:
            return model
        kind = PriorAdaptation if model.prior else SelfTraining
        self.self_training = self.self_training or kind(model, self.learner, self._recordings)
        return self.self_training.improved(model, self.learner, without)

    def _left_out(self, use: bool) -> Set[Ingredient]:
        return self._without if use else self._without | USES_UNLABELLED_AUDIO

    def _held_out(self, use: bool) -> list[HeldOut]:
        """A fold's model sees none of its labels or boundaries. To save time, none self-trains."""
        if use not in self._results:
            tests = [(held, rest.fit(self._left_out(use))) for held, rest in self._folds]
            test = partial(try_on, self._space.matrices)
            self._results[use] = list(map_workers(test, tests, "Checking"))
        return self._results[use]

    @cached_property
    def _folds(self) -> list[tuple[Labels, SpeechLearner]]:
        if not len(labels := self.learner.labels):
            return []
        speakers = np.array([each.speaker for each in self._recordings])[labels.tokens.recording]
        return [
            (labels[is_held_out], self.learner.with_labels(labels[~is_held_out]))
            for is_held_out in held_out_folds(labels, speakers, self._space.learning.seed)
        ]


def is_of_tokens(recordings: Sequence[Recording]) -> bool:
    """Whether the corpus is of separate tokens, such as one vowel from each word.

    It is if most tokens touch no other, and either some await labels or the list is complete:
    every recording has tokens, and they did not come from a worksheet.
    """
    segments = [(recording, segment) for recording in recordings for segment in recording.segments]
    touching = sum(
        after.start - before.end < Frames.step_s
        for recording in recordings
        for before, after in pairwise(recording.segments)
    )
    if any(each.tokens_only or segment.label == UNKNOWN for each, segment in segments):
        return touching < len(segments) / 2
    return not touching and all(each.segments and not each.offered for each in recordings)
