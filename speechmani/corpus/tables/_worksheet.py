"""Worksheets: tokens from many recordings laid end to end, for the user to label in one sitting."""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from speechmani.base import PAUSE, UNKNOWN, Segment, SpeechmaniError
from speechmani.corpus._labels import normalise
from speechmani.corpus._problems import FileError, Problems, place, quoted
from speechmani.corpus._records import TOUCHING_S, Recording, Tier, Token
from speechmani.corpus.audio._samples import read_samples, write_audio
from speechmani.corpus.formats._annotation import write_annotation
from speechmani.corpus.tables._label_table import COLUMNS, LabelTable
from speechmani.corpus.tables._table import write_table

WORKSHEET_FILES = ("worksheet.wav", "worksheet.csv", "worksheet.TextGrid")
CONTEXT_S = 0.25
GAP_S = 0.25

# The text repeats where the token was put, so that no boundary the user moves can shift it.
_SOURCE = re.compile(r"(.+) (\d+\.\d+)-(\d+\.\d+) \(here at (\d+\.\d+)\)", re.DOTALL)


def refuse_existing_worksheet(folder: Path) -> None:
    for path in filter(Path.exists, (folder / name for name in WORKSHEET_FILES)):
        raise SpeechmaniError(
            f"{path}: a worksheet is never overwritten, for it may hold your labels. "
            "Give each round a new folder."
        )


def write_worksheet(
    folder: Path, tokens: Sequence[tuple[Recording, Segment]], hints: Mapping[str, Sequence[str]]
) -> None:
    """Write the sound, the TextGrid and the table, with the tokens in the order given.

    Each of the `hints` is a further tier and column, with a text for each token.
    """
    refuse_existing_worksheet(folder)
    rate = min(48000, max(recording.sample_rate for recording, _ in tokens))
    clips, sources, rows, position = [], [], [], 0
    for recording, token in tokens:
        clips.append(_clip(recording, token, rate))
        at = round(position / rate + CONTEXT_S, 7)
        in_file = Token.of(recording, token)
        start, end = round(in_file.start, 7), round(in_file.end, 7)
        text = f"{recording.file} {_decimal(start)}-{_decimal(end)} (here at {_decimal(at)})"
        sources.append(Segment(at, round(at + end - start, 7), text))
        rows.append([recording.file, start, end, "", recording.speaker, at])
        position += len(clips[-1])
    blanks = tuple(replace(source, label="") for source in sources)
    tiers = [Tier("label", blanks), Tier("source", tuple(sources))]
    for name, texts in hints.items():
        pairs = zip(sources, texts, strict=True)
        tiers.append(Tier(name, tuple(replace(source, label=text) for source, text in pairs)))
        rows = [[*row, text] for row, text in zip(rows, texts, strict=True)]
    sound, table, grid = (folder / name for name in WORKSHEET_FILES)
    write_audio(sound, np.concatenate(clips), rate)
    write_table(table, [*COLUMNS, "worksheet_start", *hints], rows)
    write_annotation(grid, tiers, duration_s=position / rate)


def _decimal(seconds: float) -> str:
    return np.format_float_positional(seconds, trim="0")


def _clip(recording: Recording, token: Segment, rate: int) -> np.ndarray:
    """The token in its context, with silence where the recording runs out, and then a gap."""
    clip = np.zeros(round((token.duration_s + 2 * CONTEXT_S + GAP_S) * rate), np.float32)
    samples = read_samples(recording, token.start - CONTEXT_S, token.end + CONTEXT_S, rate)
    first = round(max(0.0, CONTEXT_S - token.start) * rate)
    clip[first : first + len(samples)] = samples
    return clip / max(1.0, np.abs(clip).max())


def is_worksheet(path: Path, tiers: Sequence[Tier]) -> bool:
    sources = (s.label for tier in tiers if tier.name == "source" for s in tier.segments)
    return path.name.lower() == "worksheet.textgrid" or any(map(_SOURCE.fullmatch, sources))


def read_worksheet(path: Path, tiers: Sequence[Tier], problems: Problems) -> LabelTable:
    """The labels of a filled TextGrid, in the time of their own recordings.

    The user may move a token's edges, split it, or label its neighbours, within its context.
    """
    named = {tier.name: tier for tier in reversed(tiers)}
    if not {"label", "source"} <= set(named):
        raise FileError(path, "a worksheet needs its tiers `label` and `source`. Restore them.")
    sheet = LabelTable(path, is_worksheet=True)
    entries = []
    for source in (segment for segment in named["source"].segments if segment.label.strip()):
        if not (match := _SOURCE.fullmatch(source.label.strip())):
            problems.add(
                path,
                f"tier source: {place(source)} no longer says where the token came from. Restore "
                "it from worksheet.csv, and type labels on the tier `label`.",
            )
            continue
        start, end, at = map(float, match.groups()[1:])
        entries.append((at, match[1], token := Segment(start, end, UNKNOWN)))
        sheet.offered[match[1]].append(token)
    entries.sort(key=lambda entry: entry[0])
    clip_starts = [at - CONTEXT_S - TOUCHING_S for at, _, _ in entries]
    for segment in named["label"].segments:
        if normalise(segment.label) in (PAUSE, UNKNOWN):
            continue
        if (index := bisect_right(clip_starts, segment.start) - 1) >= 0:
            at, name, token = entries[index]
            start, end = (round(t - at + token.start, 7) for t in (segment.start, segment.end))
            if end <= token.end + CONTEXT_S + TOUCHING_S:
                sheet.segments[name].append(Segment(start, end, segment.label))
                continue
        problems.add(
            path,
            f"{quoted(segment.label)}, from {segment.start:g} to {segment.end:g} s, is left out: "
            "it reaches outside the sound around one token. Put a boundary at each of its ends.",
        )
    return sheet
