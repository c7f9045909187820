"""An editing session: the edits that come in, and how the work stands."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Lock
from typing import Annotated, Any
from weakref import WeakKeyDictionary

import msgspec

from speechmani.base import Segment, SpeechmaniError, replacing
from speechmani.corpus import RECORD_FOLDER, Annotation, Corpus, Results
from speechmani.editor import _progress as progress
from speechmani.editor._document import Snapshot
from speechmani.editor._documents import Documents
from speechmani.editor._error_estimate import estimated_error
from speechmani.editor._learner import Guesser, Learner, Place
from speechmani.editor._patches import ConflictError, Patch, Patcher
from speechmani.editor._phone_guesser import PhoneGuesser
from speechmani.editor._progress import Counts, Review, Unit
from speechmani.editor._realigner import Aligner, Realigner
from speechmani.editor._text_guesser import TextGuesser
from speechmani.editor._vocabulary import Vocabulary
from speechmani.phones import PhoneLabeller, Transcriber

_MOST_EDITS_REMEMBERED = 1000
_LAST_GUESSES_S = 5.0


@dataclass(frozen=True)
class Models:
    """What helps the user. `sentences` are texts in the language, whose words are offered."""

    labeller: PhoneLabeller
    aligner: Aligner | None = None
    transcriber: Transcriber | None = None
    sentences: Sequence[str] = ()


@dataclass(frozen=True)
class Edit:
    """With `overwrite`, it also replaces what someone else has checked in the meantime."""

    id: str
    recording: str
    patches: Annotated[list[Patch], msgspec.Meta(min_length=1)]
    overwrite: bool = False


@dataclass(frozen=True)
class Refusal:
    """Why an edit was not saved. In a conflict, its patch `mine` met the correction `theirs`."""

    id: str
    message: str
    mine: Patch | None = None
    theirs: Segment | None = None


@dataclass
class _Memory:
    """What outlasts a restart: the reviews, and the latest edits, which may be sent again."""

    reviews: list[Review] = field(default_factory=list)
    edits: list[str] = field(default_factory=list)


class Session:
    """Any thread may call it. No model hears the speakers who are `left_out`."""

    def __init__(
        self, corpus: Corpus, results: Results, models: Models, left_out: frozenset[str]
    ) -> None:
        self.corpus, self.results = corpus, results
        self.documents = Documents(corpus, results, left_out)
        self.phones = PhoneGuesser(corpus, models.labeller, left_out)
        self._memory_path = results.folder / RECORD_FOLDER / "editor.json"
        try:
            self._memory = msgspec.json.decode(self._memory_path.read_bytes(), type=_Memory)
        except (FileNotFoundError, msgspec.DecodeError):
            self._memory = _Memory()
        self.unit = self._unit()
        self._counts = WeakKeyDictionary[Snapshot, Counts]()
        self._vocabulary: tuple[int, Vocabulary] | None = None
        self._editing = Lock()
        self._sentences = models.sentences
        self._realigner = Realigner(self.documents, models.aligner)
        self.texts = models.transcriber and TextGuesser(corpus, models.transcriber, left_out)
        guessers: list[Guesser] = [self.texts, self.phones] if self.texts else [self.phones]
        self.learner = Learner(self.documents, guessers)

    def edit(self, edits: Sequence[Edit]) -> dict[str, Any]:
        """Save the edits, with one write for each recording. One that comes twice counts once.

        A recording's edits stop at the first that is refused. Other recordings are not held up.
        """
        with self._editing:
            known, waiting = set(self._memory.edits), defaultdict(list)
            for edit in (edit for edit in edits if edit.id not in known):
                waiting[edit.recording].append(edit)
            refusals = [r for name, own in waiting.items() if (r := self._save(name, own))]
            known.update(self._memory.edits)
            self._remember()
            saved = [edit.id for edit in edits if edit.id in known]
            return {"revision": self.documents.revision, "saved": saved, "refusals": refusals}

    def status(self, after: int, window: Place, wait_s: float = 1.0) -> dict[str, Any]:
        """Wait for news later than the revision `after`. The `window` is relabelled first."""
        documents, learner, problem = self.documents, self.learner, None
        if window.recording in documents:
            learner.window, problem = window, documents.refreshed(window.recording).problem
        documents.wait_for(lambda: documents.revision != after, wait_s)
        return {
            "revision": documents.revision,
            "recording_revision": documents.revisions.get(window.recording, 0),
            "latest_change": documents.latest_change,
            "latest_correction": documents.latest_correction,
            "fits": learner.fits,
            "busy": learner.is_busy or self._realigner.is_busy,
            "activity": self._realigner.problem or learner.activity,
            "phones": self.phones.phones,
            "progress": self._progress(),
            "revisions": learner.revisions,
            "problem": problem,
        }

    def counts(self, snapshot: Snapshot) -> Counts:
        if snapshot not in self._counts:
            self._counts[snapshot] = progress.counts_of(snapshot, self.unit)
        return self._counts[snapshot]

    @property
    def vocabulary(self) -> Vocabulary:
        revision = self.documents.latest_correction
        if self._vocabulary is None or self._vocabulary[0] != revision:
            recordings = (each.recording for each in self.documents.values())
            texts = (s.label for r in recordings for s in r.utterances or r.words if s.is_trusted)
            self._vocabulary = revision, Vocabulary([*texts, *self._sentences])
        return self._vocabulary[1]

    def close(self) -> None:
        """Bring every file up to date. Every edit is saved already."""
        self._realigner.close()
        if self.documents.latest_correction:
            self.documents.wait_for(lambda: not self.learner.is_busy, _LAST_GUESSES_S)
        self.documents.close()
        try:
            self.results.write([])
        except SpeechmaniError:
            self.documents.write_table()  # One damaged TextGrid must not leave the table behind.
            raise

    def _save(self, name: str, edits: Sequence[Edit]) -> Refusal | None:
        taken, refusal = list(edits), None

        def edited(annotation: Annotation) -> Annotation:
            nonlocal refusal
            patcher = Patcher(annotation)
            for number, edit in enumerate(edits):
                try:
                    patcher.apply(edit.patches, overwrite=edit.overwrite)
                except ConflictError as error:
                    refusal = Refusal(edit.id, str(error), error.patch, error.theirs)
                    del taken[number:]
                    break
            return patcher.annotation

        try:
            if name not in self.documents:
                raise SpeechmaniError(f"{name} is no longer among the recordings.")
            before, mean_doubt = self.documents[name], self._total().mean_doubt
            for patch in (patch for edit in edits for patch in edit.patches):
                before.recording.with_segments(patch.after)  # It refuses times that make no sense.
            self.documents.change(name, edited, is_correction=True)
        except (SpeechmaniError, OSError) as error:
            return Refusal(edits[0].id, str(error))
        self._memory.edits += (edit.id for edit in taken)
        patches = [patch for edit in taken for patch in edit.patches]
        # An edit of two speakers moves texts between them, and their phones go along unchanged.
        own = (edit for edit in taken if len({patch.speaker for patch in edit.patches}) == 1)
        self._realigner.follow(name, [patch for edit in own for patch in edit.patches], before)
        for review in progress.reviews_in(name, patches, before, mean_doubt):
            self._memory.reviews = progress.with_review(self._memory.reviews, review)
        self.documents.announce()
        return refusal

    def _remember(self) -> None:
        del self._memory.edits[:-_MOST_EDITS_REMEMBERED]
        # The edits themselves are safe, so a failure here must not be reported as theirs.
        with suppress(OSError), replacing(self._memory_path) as scratch:
            scratch.write_bytes(msgspec.json.encode(self._memory, enc_hook=float))

    def _unit(self) -> Unit:
        """What the user has come to check: a transcription, else phones, else who speaks when."""
        recordings = [each.recording for each in self.documents.values()]
        is_transcription = any(s.source == "predicted" for r in recordings for s in r.utterances)
        if is_transcription or any(review.unit == "words" for review in self._memory.reviews):
            return "words"
        return "phones" if any(r.segments or not r.turns for r in recordings) else "turns"

    def _total(self) -> Counts:
        counts = [self.counts(each) for each in self.documents.values()]
        checked, left = sum(each.checked for each in counts), sum(each.left for each in counts)
        return Counts(checked, left, sum(each.doubt for each in counts))

    def _progress(self) -> dict[str, Any]:
        total = self._total()
        reviews = (review for review in self._memory.reviews if review.unit == self.unit)
        found = progress.outcomes_of(reviews, self.documents)
        return {
            "unit": self.unit,
            "checked": total.checked,
            "left": total.left,
            "error": estimated_error(found, total.checked, total.mean_doubt),
            "reviewed": len(found),
            "recent": [not each.errors for each in found[-progress.RECENT :]],
        }
