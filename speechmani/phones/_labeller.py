"""A phone model in memory, for scripts, notebooks and the editor."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Self, Unpack

import numpy as np
from numpy.typing import ArrayLike

from speechmani.base import (
    LabellerOptions,
    Segment,
    SpeechmaniError,
    require_known,
    use_workers,
    warn,
)
from speechmani.corpus import Corpus, Recording, as_inventory
from speechmani.features import Frames, choose_front_end, extract_frames
from speechmani.phones._model import Labelling, PhoneModel
from speechmani.phones._model_file import load_model, save_model
from speechmani.phones.train._defaults import plan, require_something_to_learn
from speechmani.phones.train._labels import require_two_phones
from speechmani.phones.train._trainer import Trainer
from speechmani.phones.train._unlabelled_audio import UnlabelledChoice


class PhoneLabeller:
    """Learns a corpus's phones as `speechmani label` does, and labels speech with them.

    The keywords are that command's options for features, learning and running, such as
    ``inventory="a i u p t k"``, ``unlabelled="ignore"`` or ``seed=1``.

    >>> import speechmani
    >>> _ = speechmani.jobs.synth("recordings", "i a s", speakers=1, utterances=3)
    >>> labeller = PhoneLabeller(features="mfcc").fit(speechmani.read_corpus("recordings"))
    >>> said = speechmani.tract.speak("s a")
    >>> found = labeller.label(said.samples, said.sample_rate)
    >>> [segment.label for segment in found if segment.label != "sil"]
    ['s', 'a']
    """

    def __init__(self, **options: Unpack[LabellerOptions]) -> None:
        require_known(options, LabellerOptions)
        self.options = options
        self._model: PhoneModel | None = None
        self._fitted: tuple[Frames, Trainer] | None = None
        self._recordings: dict[str, Recording] = {}

    @property
    def phones_(self) -> tuple[str, ...]:
        """The labels that it can give. An empty one is a pause in a corpus with no name for it."""
        return self._trained().phones

    @property
    def unlabelled_(self) -> UnlabelledChoice | None:
        """Whether the unlabelled audio was used, and why. A format 1 file does not say."""
        return self._trained().unlabelled

    @property
    def credit_(self) -> str:
        """The training data and the licence of the prior, if one was used."""
        return self._trained().credit

    @property
    def frames_(self) -> Frames:
        """The frames of the corpus that it was fitted on."""
        return self._in_memory()[0]

    def fit(self, corpus: Corpus) -> Self:
        """Learn from the labels and the audio of `corpus`."""
        inventory = self.options.get("inventory")
        front_end, learning = plan(self.options, corpus.recordings, as_inventory(inventory))
        require_something_to_learn(corpus, learning)
        with self._workers():
            frames = extract_frames(corpus.recordings, front_end)
            for problem in frames.problems:
                warn(f"Skipped {problem}")
            recordings = [each for each in corpus.recordings if each in frames]
            require_something_to_learn(replace(corpus, recordings=tuple(recordings)), learning)
            trainer = Trainer(frames, recordings, learning)
            self._model = trainer.fit(recordings)
        self._fitted, self._recordings = (frames, trainer), {r.name: r for r in recordings}
        return self

    def update(self, corrections: Mapping[str, Iterable[Segment]]) -> Self:
        """Learn from new labels, without redoing the features, the graphs or the kernel basis.

        `corrections` gives, under a fitted recording's name, all the segments of it that are to be
        trusted. They replace its earlier labels. Another thread may go on labelling meanwhile.
        """
        trainer = self._in_memory()[1]
        changed = {name: self._recording(name, each) for name, each in corrections.items()}
        recordings = self._recordings | changed
        if trainer.space.learning.inventory is None:
            require_two_phones(recordings.values(), "the corrections")
        with self._workers():
            self._model = trainer.update(list(recordings.values()))
        self._recordings = recordings
        return self

    def label(
        self, samples: ArrayLike, sample_rate: int, *, speaker: str | None = None
    ) -> tuple[Segment, ...]:
        """Segment and label a sound, given as ``(samples,)`` or ``(samples, channels)``.

        The sound is normalised by its own average, which takes some seconds of speech to judge.
        If it is by a `speaker` of the fitted corpus, name them, and their average is used.
        """
        model, known = self._trained(), None if speaker is None else self.frames_.speakers
        if known is not None and speaker not in known:
            raise SpeechmaniError(
                f"The corpus has no speaker {speaker!r}. Leave the speaker out for a new voice."
            )
        sound = [Recording.from_samples(samples, sample_rate, name="sound", speaker=speaker or "")]
        with self._workers():
            frames = extract_frames(sound, choose_front_end(self.options, model.front_end), known)
            return _warned(model.labelling(frames, sound))["sound"]

    def label_recording(
        self, name: str, *, given: Iterable[Segment] | None = None
    ) -> tuple[Segment, ...]:
        """Label what is unlabelled in a fitted recording, and keep its labels or those `given`."""
        model, recording = self._trained(), self._recording(name, given)
        recordings = [recording, *self._other_tokens(model, recording)]
        with self._workers():
            return model.label(self.frames_, recordings)[0]

    def label_corpus(self) -> dict[str, tuple[Segment, ...]]:
        """Every fitted recording's segments under its name, as `label_recording` gives them."""
        model, recordings = self._trained(), list(self._recordings.values())
        with self._workers():
            return _warned(model.labelling(self.frames_, recordings))

    def phone_probabilities(self, name: str, segments: Sequence[Segment]) -> list[dict[str, float]]:
        """Every phone's chance, highest first, in each of these stretches of a recording."""
        model = self._trained()
        chances = model.probabilities(self.frames_, self._recording(name), segments)
        return [{model.phones[n]: float(row[n]) for n in np.argsort(-row)} for row in chances]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file that `load` and ``label --model`` read. It replaces only another model."""
        save_model(self._trained(), Path(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str], **options: Unpack[LabellerOptions]) -> Self:
        """Read a model. It can `label` sounds; the other methods need the corpus, so `fit` it."""
        labeller = cls(**options)
        labeller._model = load_model(Path(path))
        return labeller

    def _other_tokens(self, model: PhoneModel, recording: Recording) -> list[Recording]:
        """A separate token is measured against its speaker's others, so those must come along."""
        others = (r for r in self._recordings.values() if model.tokens and r.name != recording.name)
        return [replace(r, tokens_only=True) for r in others if r.segments]

    def _recording(self, name: str, segments: Iterable[Segment] | None = None) -> Recording:
        self._in_memory()
        if name not in self._recordings:
            raise SpeechmaniError(
                f"{name}: the labeller was fitted on no such recording. Names are paths within "
                f"the corpus, such as {next(iter(self._recordings))!r}."
            )
        recording = self._recordings[name]
        return recording if segments is None else recording.with_segments(segments)

    def _trained(self) -> PhoneModel:
        if self._model is None:
            raise SpeechmaniError("This labeller has learned nothing yet. Call fit, or use load.")
        return self._model

    def _in_memory(self) -> tuple[Frames, Trainer]:
        if self._fitted is None:
            raise SpeechmaniError("This labeller holds no corpus. Call fit with one first.")
        return self._fitted

    def _workers(self) -> AbstractContextManager[None]:
        return use_workers(self.options.get("jobs"), self.options.get("scheduler"))


def _warned(labelling: Labelling) -> dict[str, tuple[Segment, ...]]:
    for problem in labelling.misfits:
        warn(str(problem))
    return dict(labelling.segments)
