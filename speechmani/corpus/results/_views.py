"""Finding a recording's TextGrids or ELAN files, and replacing them."""

from pathlib import Path

from speechmani.corpus._problems import FileError
from speechmani.corpus.formats._annotation import read_annotation
from speechmani.corpus.results._files import digest, digest_of, replace_unchanged
from speechmani.corpus.results._history import History, Log
from speechmani.corpus.results._places import Places, original_stem
from speechmani.corpus.results._record import Record, read_record


class Views:
    """The files with this `suffix` that show one recording, whose own file is at `path`.

    There may be several `copies`, since Praat saves under the name that a file had when it was
    opened. Each has its digest.
    """

    def __init__(
        self, folder: Path, stem: str, suffix: str, record: Record, places: Places
    ) -> None:
        self._folder, self._suffix, self._places = folder, suffix, places
        self.path, stored_as = folder / f"{stem}{suffix}", places.stored_as[stem]
        formers = (former for former, _ in reversed(record.former_stems))
        stems = filter(None, [stored_as, stem, original_stem(stored_as), *formers])
        self._stems = {folder / f"{each}{suffix}": each for each in stems}
        self._digests = {path: found for path in self._stems if (found := digest(path))}
        self.copies = {
            path: found
            for path, found in self._digests.items()
            if self._owner(path) in (stored_as, None)
        }

    @property
    def exists(self) -> bool:
        """Whether there is a copy, or another recording's has been saved over it."""
        return bool(self.copies) or self.path in self._digests

    def is_current(self, history: History) -> bool:
        return self.copies == {self.path: history.digest}

    def replace(self, content: bytes) -> None:
        """Write the own file, and remove the other copies. Their edits must have been stored."""
        if digest_of(content) != self._digests.get(self.path):
            replace_unchanged(self.path, content, self._digests.get(self.path))
        for path, found in self.copies.items():
            if not self._places.has_record(self._stems[path]) and digest(path) == found:
                path.unlink()

    def _owner(self, path: Path) -> str | None:
        """Of the records that have had a file of this name, the one that it was edited from."""
        stem = self._stems[path]
        claimants = sorted(self._places.claimants(stem), key=lambda each: (each != stem, each))
        records = {c: read_record(self._folder, c) for c in claimants if len(claimants) > 1}
        histories = {
            claimant: (r.elan if self._suffix == ".eaf" else r.textgrid, r.log_path(self._folder))
            for claimant, r in records.items()
            if r
        }
        if len(histories) < max(len(claimants), 2):
            return next(iter(claimants), None)
        for claimant, (history, _) in histories.items():
            if history.digest == self._digests[path]:
                return claimant
        try:
            tiers = read_annotation(path, note=lambda _: None)
        except FileError:
            return claimants[0]
        return min(claimants, key=lambda c: histories[c][0].distance(tiers, Log(histories[c][1])))
