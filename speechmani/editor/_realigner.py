"""Aligning an utterance again as soon as its text has been corrected."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace

from speechmani.base import LabelSource, Segment, SpeechmaniError
from speechmani.corpus import (
    Annotation,
    Recording,
    SpeltUtterance,
    TierKey,
    Transcripts,
    Word,
    around_middle,
    excerpts,
    overlaid,
)
from speechmani.editor._document import Snapshot
from speechmani.editor._documents import Documents
from speechmani.editor._excerpts import into, out_of
from speechmani.editor._patches import Patch
from speechmani.features import Mfcc, extract_frames
from speechmani.phones import Prior, align_transcripts

Spelling = Callable[[str], Sequence[Word]]


@dataclass(frozen=True)
class Aligner:
    spell: Spelling
    prior: Prior | None

    def __call__(self, recording: Recording, utterance: Segment) -> Annotation:
        """The utterance's words and phones. Those that are checked stay, if the text has them."""
        if not (words := tuple(self.spell(utterance.label))):
            return Annotation()
        channel = recording.annotation.channel_of(utterance.speaker) or recording.channel
        turn = {TierKey(utterance.speaker, "turns"): [replace(utterance, label="speaks")]}
        [sound] = excerpts(
            replace(recording, channel=channel).with_annotation(Annotation.from_tiers(turn))
        )
        checked = inside(recording.annotation, utterance).where(lambda s: s.source == "checked")
        texts = {word.text.casefold() for word in words}
        kept = tuple(word for word in checked.words if word.label.casefold() in texts)
        sound = sound.with_annotation(replace(checked, words=kept).mapped(lambda s: into(sound, s)))
        spelt = SpeltUtterance(0.0, sound.duration_s, utterance.label, words=words)
        found = align_transcripts(
            extract_frames([sound], Mfcc()),
            [sound],
            Transcripts({sound.name: (spelt,)}, ()),
            self.prior,
        )
        if found.problems:
            raise SpeechmaniError(str(found.problems[0]))
        return found.annotations[sound.name].mapped(lambda s: out_of(sound, s, utterance.speaker))


class Realigner:
    """It has a thread of its own, so that it waits neither for learning nor holds up an edit.

    `problem` says why the latest text could not be aligned.
    """

    def __init__(self, documents: Documents, aligner: Aligner | None) -> None:
        self._documents, self._aligner = documents, aligner
        self._thread = ThreadPoolExecutor(1)
        self._latest: Future[None] | None = None
        self.problem: str | None = None

    @property
    def is_busy(self) -> bool:
        return self._latest is not None and not self._latest.done()

    def follow(self, name: str, patches: Iterable[Patch], before: Snapshot) -> None:
        """Bring the words and phones in line with the texts that these patches changed."""
        tiers, retyped = self._documents[name].tiers, dict[Segment, bool]()
        for patch in (each for each in patches if each.level in ("utterances", "words")):
            is_retyped = _is_retyped(patch, before.tiers.get(patch.key, []))
            texts = tiers.get(TierKey(patch.speaker, "utterances")) or tiers.get(patch.key, [])
            for item in patch.after if is_retyped or patch.level == "utterances" else ():
                if utterance := around_middle(texts, item):
                    retyped[utterance] = is_retyped or retyped.get(utterance, False)
        for utterance, is_retyped in retyped.items() if self._aligner else ():
            self._latest = self._thread.submit(self._realign, name, utterance, is_retyped)
            self._latest.add_done_callback(lambda _: self._documents.announce())

    def close(self) -> None:
        self._thread.shutdown()

    def _realign(self, name: str, utterance: Segment, is_retyped: bool) -> None:
        self.problem = None
        try:
            while not self._try_realigning(name, utterance, is_retyped):
                pass
        except (SpeechmaniError, OSError) as error:
            self.problem = str(error)

    def _try_realigning(self, name: str, utterance: Segment, is_retyped: bool) -> bool:
        """It fails if the user edits the utterance meanwhile, since that edit would be lost."""
        recording, found, is_done = self._documents[name].recording, None, True
        now, checked = _standing(recording.annotation, utterance)
        if now is None:
            return True  # It has been retyped again, and will be aligned again.
        if is_retyped and self._aligner:
            try:
                found = self._aligner(recording, now)
            except SpeechmaniError as error:  # The old words would be wrong, so they go even so.
                found, self.problem = Annotation(), str(error)

        def fitted(annotation: Annotation) -> Annotation:
            nonlocal is_done
            is_done = _standing(annotation, utterance) == (now, checked)
            return _fitted(annotation, now, found) if is_done else annotation

        self._documents.change(name, fitted, is_correction=False)
        return is_done


def inside(annotation: Annotation, utterance: Segment) -> Annotation:
    """The utterance's words and phones."""
    own = annotation.only("words", "phones")
    return own.where(lambda s: s.speaker == utterance.speaker and around_middle([utterance], s))


def with_inside(annotation: Annotation, utterance: Segment, new: Annotation) -> Annotation:
    """The utterance gets these words and phones. Phones that a person stands behind stay."""
    old = inside(annotation, utterance)
    words, phones = (
        tuple(item for item in annotation[level] if item not in gone)
        for level in ("words", "phones")
        for gone in [set(old[level])]
    )
    trusted = old.only("phones").where(lambda item: item.is_trusted)
    return overlaid(replace(annotation, words=words, phones=phones), new, trusted)


def _standing(annotation: Annotation, utterance: Segment) -> tuple[Segment | None, Annotation]:
    """The utterance as it is now, if it still has its text, and what is checked inside it."""
    texts = annotation.of(utterance.speaker)
    now = around_middle(texts.utterances or texts.words, utterance)
    if now is None or now.label != utterance.label:
        return None, Annotation()
    return now, inside(annotation, now).where(lambda item: item.is_trusted)


def _fitted(annotation: Annotation, utterance: Segment, found: Annotation | None) -> Annotation:
    """A draft's words are guesses. Once its text is checked, they are that text's alignment."""
    source: LabelSource = "aligned" if utterance.is_trusted else "predicted"
    own = inside(annotation, utterance) if found is None else found
    marked = own.mapped(lambda s: s if s.is_trusted else replace(s, source=source))
    return with_inside(annotation, utterance, marked)


def _is_retyped(patch: Patch, stored: Sequence[Segment]) -> bool:
    """The model may have revised the draft since the user saw it, so the `stored` labels count."""
    under = (around_middle(stored, item) for item in patch.after if item.label)
    labels = _labels(patch.after)
    return _labels(patch.before) != labels or _labels(filter(None, under)) != labels


def _labels(items: Iterable[Segment]) -> list[str]:
    return [item.label for item in items if item.label]
