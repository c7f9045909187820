"""A model of a language's speech and spelling in memory, for jobs, scripts and the editor."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self, Unpack

from numpy.typing import ArrayLike

from speechmani.base import (
    Segment,
    SpeechmaniError,
    Spool,
    TranscriberOptions,
    as_list,
    require_known,
    use_workers,
    warn,
)
from speechmani.corpus import (
    Annotation,
    Corpus,
    Problem,
    Recording,
    as_inventory,
    by_turn,
    overlaid,
    overlapping,
    overlay,
)
from speechmani.features import Frames, FrontEnd, Whisper, choose_front_end, extract_frames
from speechmani.phones._model_file import StoredModel, load_text_model, save_models
from speechmani.phones.align._alignment import Alignment
from speechmani.phones.prior._network import PriorNetwork
from speechmani.phones.prior._prior import Prior, load_prior
from speechmani.phones.transcribe._inputs import Inputs, PriorColumns
from speechmani.phones.transcribe._learner import TextLearner
from speechmani.phones.transcribe._model import TextEvaluation, TextModel
from speechmani.phones.transcribe._orthography import Orthography
from speechmani.phones.transcribe._timing import aligned, cut_short, with_times
from speechmani.phones.transcribe._utterances import (
    LONGEST_S,
    Utterance,
    transcribed,
    untranscribed,
)
from speechmani.phones.transcribe._writing import Writing

_FEATURE_OPTIONS = ("features", "encoder", "npy_dir", "frame_step")


@dataclass(frozen=True)
class Transcription:
    """Each recording's whole annotation under its name, and the `problems` met in aligning."""

    annotations: Mapping[str, Annotation]
    problems: tuple[Problem, ...] = ()


class Transcriber:
    """Learns a language's speech and spelling as `speechmani transcribe` does, and writes drafts.

    The keywords are that command's options for features, learning and running, such as
    ``spelling="rules.txt"`` or ``text=["stories.txt"]``.

    >>> import speechmani
    >>> _ = speechmani.jobs.synth("recordings", "i a s m", speakers=1, utterances=2)
    >>> _ = Path("text.txt").write_text("sami masi\\nmasi sami", encoding="utf-8")
    >>> transcriber = Transcriber(spelling="ipa", text="text.txt")
    >>> _ = transcriber.fit(speechmani.read_corpus("recordings"))
    >>> said = speechmani.tract.speak("sil s a m i sil")
    >>> found = transcriber.transcribe(said.samples, said.sample_rate, speaker="man01")
    >>> [utterance.label for utterance in found.utterances]
    ['sami']
    """

    def __init__(self, **options: Unpack[TranscriberOptions]) -> None:
        require_known(options, TranscriberOptions)
        self.options = options
        self.problems_: tuple[Problem, ...] = ()
        self._model: TextModel | None = None
        self._inputs: Inputs | None = None
        self._recordings: dict[str, Recording] = {}
        self._has_workers = False

    @property
    def model_(self) -> TextModel:
        if self._model is None:
            raise SpeechmaniError(
                "This transcriber has learned nothing yet. Call fit, or use load."
            )
        return self._model

    @property
    def evaluation_(self) -> TextEvaluation:
        """What it learned from, and its errors on transcribed utterances that were held out."""
        return self.model_.evaluation

    @property
    def front_end(self) -> FrontEnd:
        """That of its model, or else Whisper unless the options name another."""
        if self._model or any(map(self.options.get, _FEATURE_OPTIONS)):
            return choose_front_end(self.options, self._model.front_end if self._model else None)
        return Whisper()

    @cached_property
    def _writing(self) -> Writing:
        """The rules, the dictionary and the texts that the options name."""
        given, inventory = self.options, as_inventory(self.options.get("inventory"))
        phones = inventory.sounds if inventory else ()
        return Writing.read(
            given.get("spelling"), given.get("dictionary"), as_list(given.get("text")), phones
        )

    def check(self, recordings: Iterable[Recording]) -> None:
        """Refuse, before any slow work, what `fit` could not learn from."""
        texts = [each.text for each in transcribed(recordings)]
        self._writing.require_enough(texts, has_prior=self._prior is not None)

    def fit(self, corpus: Corpus, frames: Frames | None = None) -> Self:
        """Learn from the transcripts, the texts and the bare audio. Give `frames` if you have them.

        `problems_` then names the transcripts that were left out.
        """
        recordings = by_turn(corpus).recordings
        self.check(recordings)
        with self._workers(frames):
            inputs = self._listen(recordings, frames, self._prior.network if self._prior else None)
            known = transcribed(self._recordings.values())
            lines = self._writing.lines([each.text for each in known])
            spelling = Orthography.of(lines, self._writing.speller)
            start = PriorColumns.of(self._prior, spelling) if self._prior else None
            learner = TextLearner(inputs, self._writing, spelling, start, self._seed)
            use, usable = self.options.get("unlabelled"), self._recordings.values()
            bare = [] if use == "ignore" else untranscribed(inputs.frames, usable)
            model = learner.learn(self._cut_short(known, spelling), bare, use == "use")
        self._model = replace(model, transcripts=tuple(each.text for each in known))
        self.problems_ = tuple(learner.problems)
        return self

    def listen(self, corpus: Corpus, frames: Frames | None = None) -> Self:
        """Take in a corpus without learning from it, as a model that was loaded needs to."""
        with self._workers(frames):
            self._listen(by_turn(corpus).recordings, frames, self.model_.prior_network)
        return self

    def update(self, recordings: Iterable[Recording]) -> Self:
        """Learn briefly from the new transcripts of these recordings of the corpus.

        The language model is made afresh, and the network goes on from where it is. Another thread
        may go on transcribing meanwhile.
        """
        changed, inputs = {each.name: each for each in recordings}, self._heard()
        before = transcribed(map(self._recording, changed))
        seen = {(each.recording.name, each.start, each.end, each.text) for each in before}
        with self._workers():
            model, known = self.model_, transcribed((self._recordings | changed).values())
            spelling = self._spelling_for(known)
            start = model.network.prior.for_phones_of(spelling) if model.network.prior else None
            present = Counter(each.text for each in transcribed(self._recordings.values()))
            absent = tuple((Counter(model.transcripts) - present).elements())
            texts = (*(each.text for each in known), *absent)
            learner = TextLearner(inputs, model.writing, spelling, start, self._seed, absent)
            known = self._cut_short(known, spelling)
            own = (each for each in known if each.recording.name in changed)
            new = [u for u in own if (u.recording.name, u.start, u.end, u.text) not in seen]
            self._model = replace(learner.updated(model, known, new), transcripts=texts)
        self._recordings = self._recordings | changed
        return self

    def transcribe(
        self, samples: ArrayLike, sample_rate: int, *, speaker: str | None = None
    ) -> Annotation:
        """The utterances, words and phones of a sound.

        The sound is normalised by its own average, which takes some seconds of speech to judge.
        If it is by a `speaker` of the fitted corpus, name them, and their average is used.
        """
        heard = None if speaker is None else self._heard()
        if heard and speaker not in heard.frames.speakers:
            raise SpeechmaniError(
                f"The corpus has no speaker {speaker!r}. Leave the speaker out for a new voice."
            )
        sound = [Recording.from_samples(samples, sample_rate, name="sound", speaker=speaker or "")]
        with self._workers():
            frames = extract_frames(sound, self.front_end, heard.frames.speakers if heard else None)
            inputs = self.model_.inputs(frames, sound)
            if heard:
                inputs = replace(inputs, pitch=replace(inputs.pitch, medians=heard.pitch.medians))
            return self._transcription(inputs, sound, frames).annotations["sound"]

    def transcribe_recordings(
        self, recordings: Sequence[Recording] | None = None, *, timed: bool = True
    ) -> Transcription:
        """Draft what is untranscribed in the corpus, or in these versions of its recordings.

        Transcripts are kept and aligned. Unless `timed`, the aligner is left out, which is quicker:
        transcripts then get no words, and drafts keep the network's rough times.
        """
        chosen = list(self._recordings.values()) if recordings is None else recordings
        inputs, annotations, problems = self._heard(), Spool(Annotation), list[Problem]()
        with self._workers():
            for frames, part in inputs.frames.parts(chosen):
                found = self._transcription(inputs, part, frames if timed else None)
                annotations.update(found.annotations.items())
                problems += found.problems
        return Transcription(annotations, tuple(problems))

    def drafts(self) -> list[tuple[Recording, Annotation]]:
        """Each untranscribed utterance of the corpus by itself, at the network's rough times."""
        inputs = self._heard()
        with self._workers():
            bare = untranscribed(inputs.frames, self._recordings.values())
            found = zip(bare, self.model_.drafts(inputs, bare), strict=True)
        return [(each.recording, draft) for each, draft in found if draft]

    def readings(self, name: str, start: float, end: float) -> list[str]:
        """Up to 30 texts that this stretch of a recording of the corpus could be."""
        return self.model_.readings(self._heard(), Utterance(self._recording(name), start, end))

    def align(self, recording: Recording) -> Annotation:
        """The words and phones of the transcripts in this version of a recording of the corpus."""
        found = self._aligned(self._heard().frames, transcribed([recording]))
        return found.annotations.get(recording.name, Annotation())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file that `load` and ``transcribe --model`` read. It replaces only a model."""
        save_models(StoredModel(text=self.model_), Path(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str], **options: Unpack[TranscriberOptions]) -> Self:
        """Read a model. It can `transcribe` sounds; for the other methods, `listen` to a corpus."""
        return cls.of(load_text_model(Path(path)), **options)

    @classmethod
    def of(cls, model: TextModel, **options: Unpack[TranscriberOptions]) -> Self:
        transcriber = cls(**options)
        transcriber._model = model
        return transcriber

    def _transcription(
        self, inputs: Inputs, recordings: Sequence[Recording], to_align: Frames | None
    ) -> Transcription:
        model, bare = self.model_, untranscribed(inputs.frames, recordings)
        found = zip(bare, model.drafts(inputs, bare), strict=True)
        drafts = [(each, _around_checked(draft, each.recording)) for each, draft in found if draft]
        said = [each._replace(text=draft.utterances[0].label) for each, draft in drafts]
        said += (known := transcribed(recordings))
        alignment = self._aligned(to_align, said) if to_align else Alignment({}, {}, (), ())
        placed = defaultdict[str, list[Annotation]](list)
        for each, draft in drafts:
            times = alignment.annotations.get(each.recording.name, Annotation())
            placed[each.recording.name].append(with_times(draft, times))
        annotations = {}
        for recording in recordings:
            own = recording.annotation.where(lambda item: item.is_trusted)
            times = alignment.annotations.get(recording.name, Annotation())
            fixed = own.where(lambda item: item.label or item.source == "checked")
            layers = own, times, Annotation.joined(placed[recording.name]), fixed
            annotations[recording.name] = overlaid(*layers)
        has_text = {each.recording.name for each in known}
        return Transcription(
            annotations, tuple(p for p in alignment.problems if p.file in has_text)
        )

    def _aligned(self, frames: Frames, utterances: Sequence[Utterance]) -> Alignment:
        return aligned(frames, utterances, self._spelling_for(utterances), self._prior, self._seed)

    def _spelling_for(self, utterances: Sequence[Utterance]) -> Orthography:
        """New words may have letters that the model has never seen."""
        words = (w for each in utterances for w in self.model_.writing.words(each.text))
        return self.model_.orthography.extended(words)

    def _cut_short(self, known: Sequence[Utterance], spelling: Orthography) -> list[Utterance]:
        long = [each for each in known if each.duration_s > LONGEST_S]
        timed = aligned(self._heard().frames, long, spelling, self._prior, self._seed)
        return cut_short(known, timed.annotations)

    def _listen(
        self, recordings: Sequence[Recording], frames: Frames | None, prior: PriorNetwork | None
    ) -> Inputs:
        if frames is None:
            frames = extract_frames(recordings, self.front_end)
            for problem in frames.problems:
                warn(f"Skipped {problem}")
        self._recordings = {each.name: each for each in recordings if each in frames}
        self._inputs = Inputs.of(frames, list(self._recordings.values()), prior)
        return self._inputs

    @cached_property
    def _prior(self) -> Prior | None:
        name = self.options.get("prior")
        if self._model and not name:  # A model made without `field` must not take on its licence.
            name = "field" if self._model.credit == load_prior("field").credit else "none"
        is_usable = name != "none" and isinstance(self.front_end, Whisper)
        return load_prior(name or "field") if is_usable else None

    @property
    def _seed(self) -> int:
        return self.options.get("seed", 0)

    def _heard(self) -> Inputs:
        if self._inputs is None:
            raise SpeechmaniError("This transcriber holds no corpus. Call fit or listen first.")
        return self._inputs

    def _recording(self, name: str) -> Recording:
        if name not in self._recordings:
            raise SpeechmaniError(f"{name}: the transcriber's corpus has no such recording.")
        return self._recordings[name]

    def _workers(self, frames: Frames | None = None) -> AbstractContextManager[None]:
        """Whoever brings `frames` has started workers already."""
        self._has_workers |= frames is not None
        if self._has_workers:
            return nullcontext()
        return use_workers(self.options.get("jobs"), self.options.get("scheduler"))


def _around_checked(draft: Annotation, recording: Recording) -> Annotation:
    """Words that the user has corrected one by one go into the utterance's text."""
    (whole,) = draft.utterances
    checked = overlapping([word for word in recording.words if word.is_trusted], whole)
    words: list[Segment] = [word for word in overlay(draft.words, checked) if word.label]
    if not checked or not words:
        return draft
    text = " ".join(word.label for word in words)
    return replace(draft, utterances=(replace(whole, label=text),), words=tuple(words))
