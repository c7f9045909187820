"""Annotation files, by extension."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from speechmani.base import replacing, warn
from speechmani.corpus._problems import FileError, Note, NotLabelsError, quoted
from speechmani.corpus._records import Recording, Tier
from speechmani.corpus._text import interval
from speechmani.corpus.audio._validation import recording_beside
from speechmani.corpus.formats._audacity import format_audacity, read_audacity
from speechmani.corpus.formats._ctm import format_ctm, read_ctm
from speechmani.corpus.formats._eaf import read_eaf
from speechmani.corpus.formats._eaf_writing import ElanDocument
from speechmani.corpus.formats._lab import read_lab, read_mlf
from speechmani.corpus.formats._textgrid import read_textgrid
from speechmani.corpus.formats._textgrid_writing import format_textgrid
from speechmani.corpus.formats._tier_table import read_tier_table, write_tier_table
from speechmani.corpus.formats._timit import read_timit
from speechmani.corpus.tables._table import TABLE_SUFFIXES

LABEL_SUFFIXES = (
    ".textgrid", ".eaf", ".phn", ".lab", ".mlf", ".ctm", ".txt", ".csv", ".tsv", ".xlsx", ".rec",
    ".wrd",
)  # fmt: skip
"""In order of preference, where one recording has several files."""

GENERIC_SUFFIXES = frozenset({".txt", *TABLE_SUFFIXES})
"""Files that are as likely to be notes or measurements as labels."""

_WRITABLE = ".TextGrid, .eaf, .txt (Audacity), .ctm or .csv"
ONE_TIER_SUFFIXES = frozenset({".txt", ".ctm"})
"""The written formats that hold a single tier."""


def read_annotation(
    path: Path, *, recording: Recording | None = None, note: Note | None = None
) -> tuple[Tier, ...]:
    """Every tier, as it stands in the file. An MLF or CTM has a tier for each recording in it.

    `recording` settles a TIMIT file's sample rate and an ELAN file's media offset. Warnings go to
    `note`, or else to the user.
    """
    note = note or _to_user(path)
    match path.suffix.lower():
        case ".textgrid":
            return _forwards(read_textgrid(path, note), path)
        case ".eaf":
            return _forwards(read_eaf(path, recording.path.name if recording else None), path)
        case ".phn" | ".wrd":
            return (read_timit(path, recording or recording_beside(path), note),)
        case ".lab" | ".rec":
            return (read_lab(path, note),)
        case ".txt":
            return _read_txt(path, note)
        case ".mlf" | ".ctm":
            entries = read_entries(path, note)
            if len({name for name, _ in entries}) == 1:
                return tuple(tier for _, tier in entries)
            return tuple(replace(tier, name=name) for name, tier in entries)
        case suffix if suffix in TABLE_SUFFIXES:
            return read_tier_table(path, note)
    raise FileError(
        path,
        "its extension names no format that can be read. Those are .TextGrid, .eaf, .phn, .wrd, "
        ".lab, .rec, .mlf, .txt (Audacity), .ctm, .csv, .tsv and .xlsx.",
    )


def _read_txt(path: Path, note: Note) -> tuple[Tier, ...]:
    """Audacity's labels, or a table with a header, as Praat and R save one."""
    try:
        return (read_audacity(path),)
    except NotLabelsError as error:
        with suppress(NotLabelsError):
            if tiers := read_tier_table(path, note):
                return tiers
        raise error


def _forwards(tiers: tuple[Tier, ...], path: Path) -> tuple[Tier, ...]:
    for tier in tiers:
        for number, s in enumerate(tier.segments, start=1):
            if s.end < s.start:
                interval(s.start, s.end, "", path, f"tier {quoted(tier.name)}, interval {number}")
    return tiers


def read_entries(path: Path, note: Note) -> list[tuple[str, Tier]]:
    """The tiers of an MLF or CTM, each after the name of its recording."""
    return read_mlf(path, note) if path.suffix.lower() == ".mlf" else read_ctm(path)


def write_annotation(
    path: Path,
    tiers: Sequence[Tier],
    *,
    duration_s: float | None = None,
    note: Note | None = None,
    audio: Path | None = None,
) -> None:
    """Write tiers in the format that the extension names, or refuse a label that it cannot hold.

    In a TextGrid gaps become empty intervals, up to `duration_s` unless a tier has its own span.
    An ELAN file links to the `audio`.
    """
    note, suffix = note or _to_user(path), path.suffix.lower()
    if not tiers or (suffix in ONE_TIER_SUFFIXES and len(tiers) > 1):
        raise FileError(path, f"it cannot hold {len(tiers)} tiers. Choose one with --tier.")
    for label in (s.label for tier in tiers for s in tier.segments if "\0" in s.label):
        raise FileError(path, f"it cannot hold the NUL in the label {quoted(label)}. Remove that.")
    for tier in (t for t in tiers if t.points and not all(s.label for s in t.segments)):
        if suffix in (".eaf", ".ctm"):
            raise FileError(
                path,
                f"it cannot hold the points with no label on tier {quoted(tier.name)}. Choose "
                "other tiers with --tier, or write a TextGrid or CSV.",
            )
    with replacing(path) as scratch:
        write_text = partial(scratch.write_text, encoding="utf-8", newline="\n")
        match suffix:
            case ".textgrid":
                write_text(format_textgrid(tiers, duration_s, note))
            case ".txt":
                write_text(format_audacity(tiers[0], path))
            case ".ctm":
                write_text(format_ctm(tiers[0], path))
            case ".csv":
                write_tier_table(scratch, tiers, path)
            case ".eaf":
                document = ElanDocument.new(path, audio)
                document.add([replace(tier, parent="") for tier in tiers], note)
                scratch.write_bytes(document.to_bytes())
            case _:
                raise FileError(path, f"it names no format that can be written: {_WRITABLE}.")


def _to_user(path: Path) -> Note:
    return lambda message: warn(f"{path}: {message}")
