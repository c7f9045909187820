"""One annotation file to another."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from speechmani.base import SpeechmaniError, warn
from speechmani.corpus import (
    ONE_TIER_SUFFIXES,
    Chooser,
    FileError,
    Problems,
    Tier,
    matching_tiers,
    no_such_tier,
    quoted,
    read_annotation,
    recording_beside,
    write_annotation,
)


@dataclass(frozen=True)
class ConvertResult:
    """The file written, the names of its `tiers`, and how many non-empty `labels` they hold.

    >>> ConvertResult(Path("a.eaf"), ("words", "phones"), 12).tiers
    ('words', 'phones')
    """

    path: Path
    tiers: tuple[str, ...]
    labels: int


def convert(
    source: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    tier: str | int | Sequence[str | int] | None = None,
) -> ConvertResult:
    """Rewrite an annotation file in the format that the extension of `out` names.

    Labels are not normalised, and one that the format cannot hold is refused. `tier` chooses tiers
    by name, or by number from 1. The default is all; for Audacity and CTM, which hold one, it is
    the tier ``predicted`` or else the phones.

    >>> from pathlib import Path
    >>> from speechmani import jobs
    >>> _ = Path("take.lab").write_text("0 2500000 m\\n2500000 6000000 a\\n")
    >>> print(jobs.convert("take.lab", "take.csv").path.read_text())
    tier,start,end,label
    phones,0.0,0.25,m
    phones,0.25,0.6,a
    """
    source, out = Path(source), Path(out)
    if source.exists() and out.exists() and out.samefile(source):
        raise SpeechmaniError(f"{out}: this is the input, which is never changed. Name a new file.")
    tiers = read_annotation(source)
    if not tiers:
        raise FileError(source, "it holds no tiers, so there is nothing to convert.")
    if wanted := [tier] if isinstance(tier, str | int) else tier:
        tiers = tuple(found for name in wanted for found in _named(tiers, name, source))
    elif len(tiers) > 1 and out.suffix.lower() in ONE_TIER_SUFFIXES:
        tiers = (_main_tier(tiers, source),)
        warn(f"{out}: it holds one tier, {quoted(tiers[0].name)}. Choose another with --tier.")
    for untimed in (tier for tier in tiers if tier.untimed):
        warn(
            f"{source}: tier {quoted(untimed.name)} has labels with no times of their own. They "
            "are spread evenly, as ELAN draws them, so do not measure their durations."
        )
    audio = recording_beside(source)
    write_annotation(out, tiers, duration_s=audio.duration_s if audio else None)
    labels = sum(bool(segment.label) for tier in tiers for segment in tier.segments)
    return ConvertResult(out, tuple(tier.name for tier in tiers), labels)


def _named(tiers: tuple[Tier, ...], name: str | int, path: Path) -> list[Tier]:
    if not (found := matching_tiers(tiers, name)):
        raise FileError(path, no_such_tier(tiers, name))
    return found


def _main_tier(tiers: tuple[Tier, ...], path: Path) -> Tier:
    chooser = Chooser(None, Problems(), prefer_predicted=True)
    with suppress(FileError):  # a tier that cannot be learned from can still be converted
        return chooser.choose_tier(path, tiers).tier or tiers[0]
    return tiers[0]
