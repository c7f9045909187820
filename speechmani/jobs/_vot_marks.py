"""The tier `vot` in the folder that `measure` writes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from speechmani.base import Segment
from speechmani.corpus import Annotation, Corpus, Results, has_results, overlaid


class VotMarks:
    """Only the marks are stored. A copy of the phones would go stale when the originals change."""

    def __init__(self, folder: Path, corpus: Corpus, *, overwrite: bool) -> None:
        self._results = Results(folder, corpus.recordings, overwrite=overwrite)
        self._stored: dict[str, Annotation] = {}
        if has_results(folder):
            drafts = ((each.name, self._results.read(each)) for each in corpus.recordings)
            self._stored = {name: draft.annotation for name, draft in drafts if draft}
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
            self._results.write(changed, ["vot"], stage=stage)

    def _checked(self, name: str) -> Annotation:
        marks = self._stored.get(name, Annotation()).only("vot")
        return marks.where(lambda mark: mark.source == "checked")
