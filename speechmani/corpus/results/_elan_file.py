"""A recording's results in ELAN: the user's own file, with our tiers added.

The TextGrid stays the store of corrections, so those made in ELAN are carried over to it.
"""

import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from speechmani.base import PAUSE, Segment, replacing
from speechmani.corpus._intervals import overlay
from speechmani.corpus._records import CHECKED_TIER, Recording, Tier
from speechmani.corpus.formats._annotation import read_annotation
from speechmani.corpus.formats._eaf_writing import ElanDocument
from speechmani.corpus.results._drafts import Draft, Interval, around_middle, as_checked
from speechmani.corpus.results._guard import refusal
from speechmani.corpus.results._record import RECORD_FOLDER, RecordedFile, digest


class ResultsElanFile:
    def __init__(self, folder: Path, recording: Recording, destination: Path) -> None:
        """`destination` is where `folder` will be, if it is still being built elsewhere."""
        name = PurePosixPath(recording.name).with_suffix(".eaf").as_posix()
        self._file, self._recording = RecordedFile(folder, name), recording
        self._record, self._digest = self._file.record(), digest(self._file.path)
        self._copy, self._destination = folder / RECORD_FOLDER / name, destination / name

    @property
    def is_edited(self) -> bool:
        return bool(self._record and self._digest) and self._digest != self._record["digest"]

    def require_ours(self) -> None:
        if self._digest and not self._record:
            raise refusal(self._file.path, "a file that speechmani did not write")

    def corrected(self, draft: Draft) -> dict[str, list[Interval]]:
        """The draft's tiers, with what the user has changed or marked in ELAN laid over them."""
        now = self._tiers(self._file.path)
        written = self._tiers(self._copy)
        names = self._record["tiers"]
        marks = [mark for mark in now.get(names.get(CHECKED_TIER, CHECKED_TIER), ()) if mark.label]
        tiers = {}
        for name, intervals in draft.tiers.items():
            if (there := names.get(name)) not in now:
                continue
            before, found = set(written.get(there, ())), now[there]
            gone = [replace(s, label=PAUSE) for s in sorted(before - set(found), key=_start)]
            new = [s for s in found if s not in before or around_middle(marks, s)]
            edits = overlay(gone, [s for s in new if s.end > s.start])
            tiers[name] = overlay(intervals, list(map(as_checked, edits)))
        return tiers

    def write(self, draft: Draft, parents: Mapping[str, Tier]) -> None:
        """`parents` gives the user's tier under which each of ours belongs, if any."""
        recording, path = self._recording, self._file.path
        # Once the user has worked in this file, it holds things that the corpus's own does not.
        is_own = self.is_edited or bool(self._digest and self._record.get("is_own"))
        sources = [each for each in recording.label_files if each.suffix.lower() == ".eaf"]
        if is_own or sources:
            document = ElanDocument.copy_of(
                path if is_own else sources[0], self._destination, recording.path
            )
            document.remove(self._record["tiers"].values() if is_own else ())
        else:
            document = ElanDocument.new(self._destination, recording.path)
            document.add([tier for tier in draft.other_tiers if not tier.points], lambda _: None)
        ours = {**draft.tiers, **({CHECKED_TIER: draft.marks} if draft.marks else {})}
        names: dict[str, str] = {}
        for name, segments in ours.items():
            lasting = tuple(s for s in segments if round(1000 * s.end) > round(1000 * s.start))
            tier = Tier(name, lasting)
            if (parent := parents.get(name)) and _lie_within(lasting, parent):
                tier = replace(tier, parent=parent.name, participant=parent.participant)
            document.add([tier], lambda _: None)
            names[name] = document.tier_names[-1]
        record = {"tiers": names, "is_own": is_own}
        with self._file.replacing(record, self._digest, durable=is_own) as scratch:
            scratch.write_bytes(document.to_bytes())
            record["digest"] = digest(scratch)
        with replacing(self._copy) as scratch:
            shutil.copyfile(path, scratch)

    def _tiers(self, path: Path) -> dict[str, tuple[Segment, ...]]:
        found = read_annotation(path, recording=self._recording) if path.exists() else ()
        return {tier.name: tier.segments for tier in found}


def _start(segment: Segment) -> float:
    return segment.start


def _lie_within(segments: tuple[Segment, ...], parent: Tier) -> bool:
    def is_inside(segment: Segment) -> bool:
        home = around_middle(parent.segments, segment)
        return bool(home and home.start - 5e-4 < segment.start and segment.end < home.end + 5e-4)

    return all(map(is_inside, (segment for segment in segments if segment.label)))
