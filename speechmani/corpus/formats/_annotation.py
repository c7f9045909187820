"""Annotation files, by extension."""

from collections.abc import Callable, Sequence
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
from speechmani.corpus.formats._turn_lists import read_fave, read_nist_turns
from speechmani.corpus.tables._table import TABLE_SUFFIXES

LABEL_SUFFIXES = (
    ".textgrid", ".eaf", ".phn", ".lab", ".mlf", ".ctm", ".stm", ".txt", ".csv", ".tsv", ".xlsx",
    ".rec", ".wrd", ".rttm",
)  # fmt: skip
"""In order of preference, where one recording has several files."""

TIERED_SUFFIXES = frozenset({".textgrid", ".eaf"})
"""The formats in which the user makes and names tiers."""

LIST_SUFFIXES = frozenset({".mlf", ".ctm", ".stm", ".rttm"})
"""The formats that name the recording of each label, and so may cover many."""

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
        case suffix if suffix in LIST_SUFFIXES:
            entries = read_entries(path, note)
            if len({name for name, _ in entries}) == 1:
                return tuple(tier for _, tier in entries)
            return tuple(
                replace(tier, name=f"{name}: {tier.name}" if tier.participant else name)
                for name, tier in entries
            )
        case suffix if suffix in GENERIC_SUFFIXES:
            return _read_lines_of_labels(path, note)
    raise FileError(
        path,
        "its extension names no format that can be read. Those are .TextGrid, .eaf, .phn, .wrd, "
        ".lab, .rec, .mlf, .txt, .ctm, .rttm, .stm, .csv, .tsv and .xlsx.",
    )


def _read_lines_of_labels(path: Path, note: Note) -> tuple[Tier, ...]:
    """Audacity's labels, a table with a header as Praat and R save one, or FAVE's transcript."""
    readers: list[Callable[[], tuple[Tier, ...]]] = [
        lambda: (read_audacity(path),) if path.suffix.lower() == ".txt" else (),
        lambda: read_tier_table(path, note),
        lambda: read_fave(path),
    ]
    causes = []
    for reader in readers:
        try:
            if tiers := reader():
                return tiers
        except NotLabelsError as error:
            causes.append(error)
    if causes:
        raise causes[0]
    return ()


def _forwards(tiers: tuple[Tier, ...], path: Path) -> tuple[Tier, ...]:
    for tier in tiers:
        for number, s in enumerate(tier.segments, start=1):
            if s.end < s.start:
                interval(s.start, s.end, "", path, f"tier {quoted(tier.name)}, interval {number}")
    return tiers


def read_entries(path: Path, note: Note) -> list[tuple[str, Tier]]:
    """The tiers of a file that may cover many recordings, each after the name of its own."""
    if (suffix := path.suffix.lower()) == ".mlf":
        return read_mlf(path, note)
    return read_ctm(path) if suffix == ".ctm" else read_nist_turns(path)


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
