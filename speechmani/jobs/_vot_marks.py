"""The tier `vot` in the folder that `measure` writes."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from speechmani.base import Segment
from speechmani.corpus import Annotation, Corpus, FileError, Results, has_results, overlaid


class VotMarks:
    """Only the marks are stored. A copy of the phones would go stale when the originals change."""

    def __init__(self, folder: Path, corpus: Corpus, *, overwrite: bool) -> None:
        # In the corpus's own folder, our TextGrids would have the names of the user's.
        self._is_apart = folder.resolve() == corpus.root and not has_results(folder)
        folder = folder / "vot" if self._is_apart else folder
        self._results = Results(folder, corpus.recordings, overwrite=overwrite)
        self._stored: dict[str, Annotation] = {}
        for each in corpus.recordings if has_results(folder) else ():
            # Marks of an earlier sound are of no use. Any other fault makes `write` refuse.
            with suppress(FileError):
                if draft := self._results.read(each):
                    self._stored[each.name] = draft.annotation
        self.recordings = [
            replace(each, vot=overlaid(each.annotation.only("vot"), self._checked(each.name)).vot)
            for each in corpus.recordings
        ]
        """The corpus's, with the corrections that were made to the marks."""

    def write(self, marks: Mapping[str, Sequence[Segment]], stage: Path) -> None:
        """Replace the earlier predictions. The user's marks stay, and so does all else."""
        changed = []
        for recording in self.recordings:
            stored = self._stored.get(recording.name, Annotation())
            if marks.get(recording.name) or stored.vot:
                given = recording.annotation.only("vot").where(lambda mark: mark.is_trusted)
                found = Annotation.joined([Annotation(vot=tuple(marks.get(recording.name, ())))])
                whole = replace(stored, vot=overlaid(found, given).vot)
                changed.append(recording.with_annotation(whole))
        if changed:
            self._results.write(changed, ["vot"], stage=None if self._is_apart else stage)

    def _checked(self, name: str) -> Annotation:
        marks = self._stored.get(name, Annotation()).only("vot")
        return marks.where(lambda mark: mark.source == "checked")
