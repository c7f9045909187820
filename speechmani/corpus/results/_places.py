"""Where each recording's results lie. They belong to the sound, so they follow a renamed file."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path, PurePosixPath

from speechmani.corpus._records import Recording
from speechmani.corpus.results._earlier_formats import FORMAT_2_SUFFIX, FORMAT_2_SUFFIXES
from speechmani.corpus.results._files import RECORD_FOLDER
from speechmani.corpus.results._record import RECORD_SUFFIX, Heading, read_heading
from speechmani.corpus.results._sound import Fingerprint

_SET_ASIDE = re.compile(r" \(set aside( \d+)?\)$")


def results_stem(name: str) -> str:
    return PurePosixPath(name).with_suffix("").as_posix()


def original_stem(stem: str) -> str:
    return _SET_ASIDE.sub("", stem)


class Places:
    """Recordings go by their stems: their paths within the corpus, without the extension.

    `stored_as` gives the stem of each one's record. That is empty if the record under its own stem
    is that of a recording that has moved away. `orphans` are the records of no recording. Results
    that are only `listed` in the table, with no record, are known by their file name.
    """

    def __init__(
        self, folder: Path, recordings: Iterable[Recording], listed: Iterable[str]
    ) -> None:
        self._folder = folder
        self.sounds = {results_stem(each.name): Fingerprint(each) for each in recordings}
        headings = self._headings()
        moved = _find_moved({s: each.sound for s, each in headings.items()}, self.sounds, listed)
        vacated = {old: "" for old in moved.values() if old in self.sounds}
        self.stored_as = {stem: stem for stem in self.sounds} | vacated | moved
        self.orphans = sorted(headings.keys() - self.stored_as.values())
        self._former_owners: dict[str, set[str]] = defaultdict(set)
        for stem, stored in self.stored_as.items():
            formers = headings[stored].former_stems if stored in headings else ()
            for former in {stored, original_stem(stored), *(old for old, _ in formers)} - {
                stem,
                "",
            }:
                self._former_owners[former].add(stem)

    def has_record(self, stem: str) -> bool:
        records = self._folder / RECORD_FOLDER
        return any((records / f"{stem}{s}").is_file() for s in (RECORD_SUFFIX, FORMAT_2_SUFFIX))

    def claimants(self, stem: str) -> set[str]:
        """The records of all that have, or once had, a file under this stem."""
        owners = {self.stored_as[owner] for owner in self._former_owners.get(stem, ())}
        return (owners | {stem}) - {""} if self.has_record(stem) else owners - {""}

    @property
    def displaced(self) -> set[str]:
        """The recordings whose old name another now has. Praat may save their work under it."""
        taken = (stem for stem in self._former_owners if stem in self.sounds)
        return {owner for stem in taken for owner in self._former_owners[stem]}

    def make_room(self, stem: str) -> None:
        """If another sound's results lie under this recording's stem, set them aside."""
        if self.stored_as[stem] == stem or not self.has_record(stem):
            return
        names = (f"{stem} (set aside{f' {n}' * (n > 1)})" for n in count(1))
        free = next(name for name in names if not any(map(Path.exists, self._files(name))))
        for old, new in zip(self._files(stem), self._files(free), strict=True):
            if old.exists():
                old.replace(new)
        self._former_owners[free] |= {o for o, at in self.stored_as.items() if at == stem}
        self.stored_as |= {owner: free for owner, at in self.stored_as.items() if at == stem}

    def _files(self, stem: str) -> list[Path]:
        hidden = (f"{RECORD_FOLDER}/{stem}{s}" for s in (RECORD_SUFFIX, *FORMAT_2_SUFFIXES))
        return [self._folder / name for name in (*hidden, f"{stem}.TextGrid", f"{stem}.eaf")]

    def _headings(self) -> dict[str, Heading]:
        records = self._folder / RECORD_FOLDER
        return {
            path.relative_to(records).as_posix().removesuffix(suffix): heading
            for suffix in (FORMAT_2_SUFFIX, RECORD_SUFFIX)
            for path in sorted(records.rglob(f"*{suffix}"))
            if (heading := read_heading(path))
        }


def _find_moved(
    stored: Mapping[str, tuple[float, ...]],
    sounds: Mapping[str, Fingerprint],
    listed: Iterable[str],
) -> dict[str, str]:
    settled = {stem for stem in sounds if stem in stored and sounds[stem].matches(stored[stem])}
    loose = {stem: sound for stem, sound in stored.items() if stem not in settled}
    unrecorded = [stem for stem in listed if stem not in stored and stem not in sounds]
    moved: dict[str, str] = {}
    for stem in (stem for stem in sounds if stem not in settled and (loose or unrecorded)):
        alike = [old for old, sound in loose.items() if sounds[stem].matches(sound)]
        name = PurePosixPath(stem).name
        same_name = [old for old in alike or unrecorded if PurePosixPath(old).name == name]
        exact = [old for old in alike if loose[old] == sounds[stem].numbers]
        if found := next((each for each in (exact, same_name, alike) if len(each) == 1), exact):
            moved[stem] = found[0]
            loose.pop(found[0], None)
    # Of two recordings with one name and no record to tell them apart, neither gets the results.
    claims = Counter(moved.values())
    return {stem: old for stem, old in moved.items() if claims[old] == 1}
