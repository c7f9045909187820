"""Giving turns to another speaker, and renaming or merging speakers, as patches for the page."""

from dataclasses import dataclass, replace

from speechmani.base import Segment
from speechmani.corpus import (
    Annotation,
    normalise,
    with_speaker_renamed,
    with_speaker_replaced,
    with_turn_given,
)
from speechmani.editor._documents import Documents
from speechmani.editor._patches import Patch, patches_between


@dataclass(frozen=True)
class SpeakerChange:
    """The `speaker`'s `turns` in the open `recording` go to the `new` one.

    With no turns named, everything does, and that may be `everywhere` in the corpus.
    """

    recording: str
    speaker: str
    new: str
    turns: list[Segment] | None = None
    everywhere: bool = False

    def patches(self, documents: Documents) -> dict[str, list[Patch]]:
        """Under the names of the recordings, the open one first."""
        others = (n for n in documents if self.everywhere and self.speaker in documents[n].speakers)
        found = {}
        for name in dict.fromkeys([self.recording, *others]):
            old = documents.refreshed(name).snapshot.recording.annotation
            found[name] = list(patches_between(old, self._applied(name, old)))
        return found

    def _applied(self, name: str, annotation: Annotation) -> Annotation:
        new = normalise(self.new)
        if name != self.recording:
            return with_speaker_replaced(annotation, self.speaker, new)
        if self.turns is None:
            return with_speaker_renamed(annotation, self.speaker, new)
        for turn in self.turns:
            annotation = with_turn_given(annotation, replace(turn, speaker=self.speaker), new)
        return annotation
