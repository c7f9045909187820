"""From labels as they stand in a file to segments fit to learn from."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from speechmani.base import PAUSE, Segment, counted
from speechmani.corpus._annotation import TierKey
from speechmani.corpus._intervals import filled, in_order, within
from speechmani.corpus._labels import is_silence, normalise
from speechmani.corpus._problems import FileError, Problems, place, some
from speechmani.corpus._records import PAST_END_S, TOUCHING_S, Tier

_MOST_CUT_S = 0.5


def stated_segments(tier: Tier, pauses_to_s: float | None = None) -> Sequence[Segment]:
    """Those whose times the file states.

    With `pauses_to_s`, a tier that has any label also gets an empty interval in each gap up to that
    time, for ELAN and Audacity store no empty intervals.
    """
    if pauses_to_s is not None:
        if not any(normalise(segment.label) for segment in tier.segments):
            return ()
        tier = filled(tier, (0.0, pauses_to_s))
    return [s for s in tier.segments if s not in tier.untimed] if tier.untimed else tier.segments


def check_span(tier: Tier, duration_s: float, path: Path, problems: Problems) -> None:
    """Praat gives a TextGrid the times of its sound, so a difference means that one has changed."""
    if tier.span is None:
        return
    start, end = tier.span
    # An excerpt can keep its old times in Praat, but saved audio starts at 0.
    if abs(start) > PAST_END_S and abs(end - start - duration_s) < 0.005:
        raise FileError(
            path,
            f"it is as long as its audio but starts at {start:g} s, so every label is shifted. "
            "In Praat, choose Modify times > Shift to zero, and save it.",
        )
    # Aligners and converters stop at the last label, so only an empty end is telling.
    ends_empty = tier.segments and not tier.segments[-1].label
    if ends_empty and end - duration_s > 2 * PAST_END_S:
        raise FileError(
            path,
            f"it lasts {end:g} s and its audio {duration_s:g} s, so the audio may have been cut "
            "after it was labelled. Use the original audio, or cut the TextGrid alike in Praat.",
        )
    if ends_empty and duration_s - end > 2 * PAST_END_S:
        problems.note(path)("it ends before its audio does. Check that they belong together.")


def clean(
    segments: Iterable[Segment],
    path: Path,
    problems: Problems,
    *,
    duration_s: float = math.inf,
    keep_pauses: bool = False,
    keep_early: bool = False,
) -> list[Segment]:
    """Normalise, sort, drop what has no length, part what overlaps, and fit to the audio."""
    found = in_order(
        segment if label == segment.label else replace(segment, label=label)
        for segment in segments
        if (label := normalise(segment.label)) != PAUSE or keep_pauses
    )
    lasting = [segment for segment in found if segment.end > segment.start]
    if empty := [s for s in found if s.end == s.start and s.label != PAUSE]:
        problems.note(path)(
            f"{counted(len(empty), 'zero-length interval')} left out: "
            f"{some(map(place, empty))}. Give each a length, or delete it."
        )
    parted = _parted(lasting, path, problems)
    late = [s for s in parted if s.end > duration_s + PAST_END_S and s.label != PAUSE]
    if keep_early and 0 < len(late) <= len(parted) / 2:  # More would mean another unit of time.
        problems.add(
            path,
            f"labels that run past the end of the audio, at {duration_s:g} s, are left out: "
            f"{some(map(place, late))}. Check that the recording is whole.",
        )
        parted = [s for s in parted if s.start < late[0].start]
    return parted if duration_s == math.inf else _fitted(parted, duration_s, path)


def clean_text(
    tier: Tier, key: TierKey, duration_s: float, path: Path, problems: Problems
) -> list[Segment]:
    """Turns, utterances or words, in order and apart. Unlike phones, they may overlap in a file."""
    kept: list[Segment] = []
    late = []
    for s in in_order(stated_segments(tier)):
        label = key.speaker if key.level == "turns" and s.label.strip() else normalise(s.label)
        if is_silence(label) and (label or tier.span or key.level != "utterances"):
            continue
        is_cut = key.level != "turns" and duration_s + _MOST_CUT_S < s.end < math.inf
        start, end = max(s.start, kept[-1].end if kept else 0.0), min(s.end, duration_s)
        if is_cut or s.start >= duration_s:
            late.append(s)
        elif start < end:
            kept.append(Segment(start, end, label))
        elif kept and key.level == "utterances":  # as rows with no times are
            kept[-1] = replace(kept[-1], label=f"{kept[-1].label} {label}".strip())
    if late:
        problems.add(
            path,
            f"{key.level} past the end of the audio, at {duration_s:g} s, are left out: "
            f"{some(map(place, late))}. Check that the recording is whole, and the unit of time.",
        )
    return kept


def _parted(ordered: list[Segment], path: Path, problems: Problems) -> list[Segment]:
    kept: list[Segment] = []
    clashing: dict[Segment, None] = {}
    furthest = None
    for segment in dict.fromkeys(ordered):  # a line pasted twice says nothing new
        if furthest and furthest.end - segment.start >= TOUCHING_S:
            clashing.update({furthest: None, segment: None})
        elif kept and kept[-1].end > segment.start and kept[-1] not in clashing:
            kept[-1] = replace(kept[-1], end=segment.start)
        kept.append(segment)
        if not furthest or segment.end > furthest.end:
            furthest = segment
    if clashing:
        problems.add(
            path,
            f"intervals that overlap are left out: {some(map(place, clashing))}. Move their "
            "boundaries so that each ends before the next starts.",
        )
        # The first of a clashing pair may have been trimmed before it was found to clash.
        starts = {segment.start for segment in clashing}
        kept = [segment for segment in kept if segment.start not in starts]
    return [segment for segment in kept if segment.end > segment.start]


def _fitted(ordered: list[Segment], duration_s: float, path: Path) -> list[Segment]:
    labelled = [segment for segment in ordered if segment.label != PAUSE]
    if labelled and labelled[-1].end > duration_s + PAST_END_S + 1e-9:
        raise FileError(
            path,
            f"its labels run past the end of the audio: {place(labelled[-1])} ends at "
            f"{labelled[-1].end:g} s, and the audio at {duration_s:g} s. None is used. Check that "
            "they belong to this recording, that it is whole, and the unit of their times.",
        )
    if labelled and labelled[0].start < -PAST_END_S:
        raise FileError(
            path,
            f"its labels start before the audio, with {place(labelled[0])}, so they may all be "
            "shifted. None is used. In Praat, choose Modify times > Shift to zero.",
        )
    return [
        s if s.start >= 0 and s.end <= duration_s else within(s, 0.0, duration_s)
        for s in ordered
        if s.end > 0 and s.start < duration_s
    ]
