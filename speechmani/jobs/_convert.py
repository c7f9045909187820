"""Annotation files to another format."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from speechmani.base import SpeechmaniError, warn
from speechmani.corpus import (
    LABEL_SUFFIXES,
    ONE_TIER_SUFFIXES,
    ElanDocument,
    FileError,
    Problems,
    Tier,
    list_files,
    matching_tiers,
    no_such_tier,
    output_file,
    output_folder,
    quoted,
    read_annotation,
    recording_beside,
    some,
    write_annotation,
)

Wanted = str | int | Sequence[str | int] | None


@dataclass(frozen=True)
class ConvertResult:
    """The file or folder written, its `tiers` by name, and how many non-empty `labels` they hold.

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
    tier: Wanted = None,
    to: str | None = None,
    overwrite: bool = False,
) -> ConvertResult:
    """Rewrite an annotation file in the format that the extension of `out` names.

    Labels are not normalised, and one that the format cannot hold is refused. `tier` chooses tiers
    by name, or by number from 1. The default is all, so for Audacity and CTM, which hold one, it
    must be given if several have labels. If `source` is a folder, so is `out`, and `to` names
    the format, such as "eaf".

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
    if source.is_dir():
        return _convert_folder(source, out, tier, (to or "TextGrid").lstrip("."), overwrite)
    if to is not None and to.lstrip(".").lower() != out.suffix[1:].lower():
        raise SpeechmaniError(f"{out}: --to is for folders. For one file, end its name in .{to}.")
    with output_file(out, overwrite=overwrite) as scratch:
        return _convert_file(source, out, scratch, tier)


def _convert_folder(
    source: Path, out: Path, tier: Wanted, suffix: str, overwrite: bool
) -> ConvertResult:
    suffix = ".TextGrid" if suffix.lower() == "textgrid" else f".{suffix.lower()}"
    files = [
        each for each in list_files(source, Problems()) if each.suffix.lower() in LABEL_SUFFIXES
    ]
    files.sort(key=lambda file: LABEL_SUFFIXES.index(file.suffix.lower()))
    done: dict[Path, ConvertResult] = {}
    with output_folder(out, overwrite=overwrite) as stage:
        for file in (each for each in files if not each.resolve().is_relative_to(out.resolve())):
            name = file.relative_to(source).with_suffix(suffix)
            try:
                if name in done:
                    raise FileError(file, f"another file has already become {name}.")
                done[name] = _convert_file(file, out / name, stage / name, tier)
            except FileError as error:
                warn(f"Skipped {error}")
        if not done:
            raise SpeechmaniError(f"{source}: no file here or below could be converted.")
    names = dict.fromkeys(name for result in done.values() for name in result.tiers)
    return ConvertResult(out, tuple(names), sum(result.labels for result in done.values()))


def _convert_file(source: Path, out: Path, scratch: Path, tier: Wanted) -> ConvertResult:
    """Write to `scratch` the file that will be `out`."""
    tiers = read_annotation(source)
    if not tiers:
        raise FileError(source, "it holds no tiers, so there is nothing to convert.")
    if wanted := [tier] if isinstance(tier, str | int) else tier:
        tiers = tuple(found for name in wanted for found in _named(tiers, name, source))
    elif len(tiers) > 1 and out.suffix.lower() in ONE_TIER_SUFFIXES:
        labelled = [each for each in tiers if any(s.label for s in each.segments)] or tiers[:1]
        if len(tiers := tuple(labelled)) > 1:
            raise FileError(
                source,
                f"a {out.suffix} file holds one tier. Give --tier one of "
                f"{some((quoted(each.name) for each in tiers), 12)}, or write a TextGrid or CSV.",
            )
    is_elan = source.suffix.lower() == out.suffix.lower() == ".eaf"
    for untimed in (tier for tier in tiers if tier.untimed and not is_elan):
        warn(
            f"{source}: tier {quoted(untimed.name)} has labels with no times of their own. They "
            "are spread evenly, as ELAN draws them, so do not measure their durations."
        )
    audio = recording_beside(source)
    if out.suffix.lower() == ".eaf":
        scratch.parent.mkdir(parents=True, exist_ok=True)
        scratch.write_bytes(_as_elan(source, out, tiers, audio.path if audio else None).to_bytes())
    else:
        duration_s = audio.duration_s if audio else None
        write_annotation(scratch, tiers, duration_s=duration_s, note=lambda m: warn(f"{out}: {m}"))
    labels = sum(bool(segment.label) for tier in tiers for segment in tier.segments)
    return ConvertResult(out, tuple(tier.name for tier in tiers), labels)


def _as_elan(source: Path, out: Path, tiers: Sequence[Tier], audio: Path | None) -> ElanDocument:
    if source.suffix.lower() == ".eaf":
        document = ElanDocument.copy_of(source, out, audio)
        document.remove(set(document.tier_names) - {tier.name for tier in tiers})
    else:
        for tier in (tier for tier in tiers if tier.points and tier.segments):
            cause = f"ELAN cannot hold the points of tier {quoted(tier.name)}"
            raise FileError(out, f"{cause}. Choose other tiers with --tier, or write a CSV.")
        document = ElanDocument.new(out, audio)
        document.add(tiers, lambda message: warn(f"{out}: {message}"))
    return document


def _named(tiers: tuple[Tier, ...], name: str | int, path: Path) -> list[Tier]:
    if not (found := matching_tiers(tiers, name)):
        raise FileError(path, no_such_tier(tiers, name))
    return found
