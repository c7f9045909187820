"""One recording's label files, read together: each level comes from the first file that has it."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from speechmani.base import Segment
from speechmani.corpus._annotation import TierKey
from speechmani.corpus._problems import FileError, NotLabelsError, quoted, some
from speechmani.corpus._records import PREDICTED_TIER, Recording, Tier
from speechmani.corpus._text import read_text
from speechmani.corpus.formats._annotation import LABEL_SUFFIXES, TIERED_SUFFIXES, read_annotation
from speechmani.corpus.reading._dialogue import dialogue_lines
from speechmani.corpus.reading._tier_choice import TierChooser
from speechmani.corpus.reading._tier_names import no_such_tier

_SAMPLE_NUMBERS = re.compile(r"\A\s*\d+ \d{4,} (?=.*\s*\Z)")
_TWO_NUMBERS = re.compile(r"^\s*-?\d[\d.,]*+\s+-?\d", re.MULTILINE)


@dataclass(frozen=True)
class LabelFile:
    """A label file. One that covers many recordings brings this one's `tiers`, already read.

    `layer` is 0 for the corpus's own labels, and counts on through each ``--labels``.
    """

    path: Path
    tiers: tuple[Tier, ...] | None = None
    layer: int = 0

    @property
    def keyed(self) -> Iterator[tuple[TierKey, Tier]]:
        return ((tier.key, tier) for tier in self.tiers or () if tier.key)

    @property
    def speakers(self) -> set[str]:
        return {key.speaker for key, _ in self.keyed} - {""}

    @property
    def levels(self) -> set[str]:
        return {key.level for key, _ in self.keyed}


def read_together(
    files: Sequence[LabelFile], recording: Recording | None, chooser: TierChooser
) -> list[LabelFile]:
    """The files in order of preference, with a key on each tier that is to be read."""
    ordered = sorted(files, key=lambda file: (-file.layer, _preference(file.path)))
    read = list(_readable(ordered, recording, chooser))
    wanted = [file for file in read if chooser.wanted_phones(file.tiers or ())]
    lacks_wanted = chooser.phones not in (None, PREDICTED_TIER) and not wanted
    used: list[LabelFile] = []
    for file in read:
        taken = {level for each in used for level in each.levels}
        suffix, note = file.path.suffix.lower(), chooser.problems.note(file.path)
        if lacks_wanted and suffix in TIERED_SUFFIXES and "phones" in file.levels:
            chooser.problems.add(file.path, no_such_tier(file.tiers or (), chooser.phones or ""))
            taken.add("phones")
        elif wanted and file not in wanted and file.layer <= wanted[0].layer:
            taken.add("phones")
        rival = next((each for each in used if "phones" in each.levels), None)
        is_twin = suffix in (*TIERED_SUFFIXES, ".phn", rival and rival.path.suffix.lower())
        if rival and is_twin and rival.layer == file.layer and "phones" in file.levels:
            note(
                f"not read, because its recording also has a {rival.path.suffix} file. If this "
                "is the one to use, remove the other, or name this one with --labels."
            )
            continue
        if file.levels - taken and (cause := _misfit(file, used)):
            note(f"not read, because {cause}.")
        else:
            tiers = (
                replace(tier, key=None) if tier.key and tier.key.level in taken else tier
                for tier in file.tiers or ()
            )
            used.append(replace(file, tiers=tuple(tiers)))
    return used


def _preference(path: Path) -> int:
    suffix = path.suffix.lower()
    return LABEL_SUFFIXES.index(suffix) if suffix in LABEL_SUFFIXES else len(LABEL_SUFFIXES)


def _misfit(file: LabelFile, used: Sequence[LabelFile]) -> str:
    """Why the file cannot be joined to those before it, if it cannot."""
    is_untimed = any(s.end == math.inf for _, tier in file.keyed for s in tier.segments[:1])
    if is_untimed and not file.speakers and any(len(each.speakers) > 1 for each in used):
        return "its recording has several speakers, and it does not say who says what, or when"
    for other in (each for each in used if each.speakers and file.speakers):
        if len(file.speakers | other.speakers) > 2 and file.speakers.isdisjoint(other.speakers):
            ours, theirs = (some(map(quoted, sorted(each.speakers))) for each in (file, other))
            return f"its speakers are {ours}, and those of {other.path.name} are {theirs}"
    return ""


def _readable(
    files: Sequence[LabelFile], recording: Recording | None, chooser: TierChooser
) -> Iterator[LabelFile]:
    """A broken file ends the search, for those after it may be older drafts of it."""
    problems, plain, is_timed, has_phones = chooser.problems, list[LabelFile](), False, False
    for file in files:
        path = file.path
        try:
            tiers = file.tiers or read_annotation(
                path, recording=recording, note=problems.note(path)
            )
        except NotLabelsError as error:
            if path.suffix.lower() in (".txt", ".lab"):
                text = _SAMPLE_NUMBERS.sub("", read_text(path))
                if 2 * len(_TWO_NUMBERS.findall(text)) <= text.strip().count("\n"):
                    plain.append(replace(file, tiers=(_untimed_transcript(text),)))
                elif not has_phones:
                    problems.note(path)(error.args[1])
            continue
        except FileError as error:
            problems.add(path, error.args[1], "warning" if has_phones else "error")
            if has_phones:
                continue
            return
        if not any(tier.key for tier in tiers):
            tiers = chooser.keyed(path, tiers)
        yield (file := replace(file, tiers=tiers))
        is_timed |= bool(file.levels & {"utterances", "words"}) and path.suffix.lower() != ".wrd"
        has_phones |= "phones" in file.levels
    if not is_timed and not chooser.transcripts:
        yield from plain[:1]


def _untimed_transcript(text: str) -> Tier:
    lines = dialogue_lines(text) or [Segment(0.0, math.inf, text)]
    return Tier("utterances", tuple(lines), key=TierKey("", "utterances"))
