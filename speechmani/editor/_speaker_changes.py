"""Giving turns to another speaker, and renaming or merging speakers, as patches for the page."""

from dataclasses import dataclass, replace
from typing import Literal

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

    With a wider `scope`, all that they say does, and the `turns` are those that the user has heard.
    """

    recording: str
    speaker: str
    new: str
    turns: list[Segment]
    scope: Literal["turns", "recording", "corpus"]

    def patches(self, documents: Documents) -> dict[str, list[Patch]]:
        """Under the names of the recordings, the open one first."""
        every = documents if self.scope == "corpus" else ()
        others = (name for name in every if self.speaker in documents[name].speakers)
        found = {}
        for name in dict.fromkeys([self.recording, *others]):
            old = documents.refreshed(name).snapshot.recording.annotation
            found[name] = list(patches_between(old, self._applied(name, old)))
        return found

    def _applied(self, name: str, annotation: Annotation) -> Annotation:
        new = normalise(self.new)
        if name != self.recording:
            return with_speaker_replaced(annotation, self.speaker, new)
        owner = new if self.scope == "turns" else self.speaker
        for turn in self.turns:
            annotation = with_turn_given(annotation, replace(turn, speaker=self.speaker), owner)
        return with_speaker_renamed(annotation, owner, new)
