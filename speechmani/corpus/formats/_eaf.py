"""ELAN's annotation format, through pympi. Its times are whole milliseconds."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from pympi.Elan import Eaf

from speechmani.base import Segment
from speechmani.corpus._intervals import lanes
from speechmani.corpus._problems import FileError, Note, quoted
from speechmani.corpus._records import Tier
from speechmani.corpus._text import read_bytes

Stretch = tuple[float, float, bool]
"""Start and end in milliseconds, and whether the file states them."""

_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")


def read_eaf(path: Path, audio_name: str | None) -> tuple[Tier, ...]:
    """The tiers, in the time of the linked audio: ELAN's media offset is added."""
    document = _parse(path)
    if (unit := document.header.get("TIME_UNITS", "milliseconds")) != "milliseconds":
        raise FileError(path, f"its times are in {quoted(unit)}. Save it from a current ELAN.")
    try:
        offset_ms = _offset_ms(document, audio_name or path.name)
        stretches = _stretches(document)
        return tuple(_tier(name, document, stretches, offset_ms) for name in document.tiers)
    except (KeyError, ValueError, OverflowError) as error:
        raise FileError(
            path, f"a time or a link between annotations is damaged ({error}). Save it from ELAN."
        ) from error


def linked_media(path: Path) -> list[str]:
    """The file names of the recordings that an ELAN file annotates."""
    return [_file_name(media) for media in _parse(path).media_descriptors]


def _parse(path: Path) -> Eaf:
    read_bytes(path)  # pympi opens the file itself, with no limit and no message
    try:
        return Eaf(str(path), suppress_version_warning=True)
    except Exception as error:  # pympi raises plain Exception
        cause = error.__context__ or f"missing or wrong: {error}"
        raise FileError(
            path, f"it is not a whole ELAN file ({cause}). Save it again from ELAN."
        ) from error


def _file_name(media: Mapping[str, str]) -> str:
    url = media.get("RELATIVE_MEDIA_URL") or media.get("MEDIA_URL") or ""
    return PureWindowsPath(unquote(url)).name  # takes either kind of slash


def _offset_ms(document: Eaf, audio_name: str) -> int:
    """Each linked file has an offset of its own: take the audio's, not the video's."""
    audio = PureWindowsPath(audio_name)

    def likeness(media: Mapping[str, str]) -> tuple[bool, bool, bool]:
        linked = PureWindowsPath(_file_name(media))
        is_audio = media.get("MIME_TYPE", "").startswith("audio")
        return linked == PureWindowsPath(audio.name), is_audio, linked.stem == audio.stem

    linked = sorted(document.media_descriptors, key=likeness, reverse=True)
    return int(linked[0].get("TIME_ORIGIN") or 0) if linked else 0


def _stretches(document: Eaf) -> dict[str, Stretch]:
    """Place every annotation, including those that have only a parent or an order."""
    times: dict[str, float] = {
        slot: ms for slot, ms in document.timeslots.items() if ms is not None
    }
    stated = set(times)
    # A slot that is chained to no timed one has only its place in the file's order of slots.
    in_order = accumulate((ms or 0 for ms in document.timeslots.values()), max)
    latest: dict[str, float] = dict(zip(document.timeslots, in_order, strict=True))
    stretches = {}
    children: dict[str, dict[str, dict[str | None, str]]] = defaultdict(lambda: defaultdict(dict))
    for name in sorted(document.tiers, key=lambda name: _depth(document, name)):
        aligned, referring = document.tiers[name][:2]
        _spread_slots({first: last for first, last, *_ in aligned.values()}, times)
        for key, (first, last, *_) in aligned.items():
            start, end = times.get(first, latest[first]), times.get(last, latest[last])
            timed = {first, last} <= stated
            stretches[key] = (start, end if timed else max(start, end), timed)
        for key, (parent, _, previous, _) in referring.items():
            children[name][parent][previous] = key
        for parent, successors in children[name].items():
            start, end, timed = stretches[parent]
            count, key = len(successors), None
            for index in range(count):
                key = successors[key]
                edges = (start + (end - start) * n / count for n in (index, index + 1))
                stretches[key] = (next(edges), next(edges), timed and count == 1)
    return stretches


def _depth(document: Eaf, name: str) -> int:
    for depth in range(len(document.tiers)):
        if (name := document.tiers[name][2].get("PARENT_REF")) not in document.tiers:
            return depth
    raise ValueError("a tier is its own ancestor")


def _spread_slots(successors: dict[str, str], times: dict[str, float]) -> None:
    """Give each run of slots with no time even steps between its timed ends, as ELAN shows it."""
    for first in [slot for slot in successors if slot in times]:
        run = [first, successors[first]]
        while run[-1] not in times and run[-1] in successors:
            run.append(successors.pop(run[-1]))
        if run[-1] not in times:
            continue
        step = (times[run[-1]] - times[first]) / (len(run) - 1)
        times.update({slot: times[first] + step * n for n, slot in enumerate(run[1:-1], start=1)})


def _tier(name: str, document: Eaf, stretches: dict[str, Stretch], offset_ms: int) -> Tier:
    aligned, referring = document.tiers[name][:2]
    found = [(*stretches[key], fields[2]) for key, fields in aligned.items()]
    found += [(*stretches[key], fields[1]) for key, fields in referring.items()]
    is_timed = [
        (Segment((start + offset_ms) / 1000, (end + offset_ms) / 1000, label), timed)
        for start, end, timed, label in sorted(found)
    ]
    untimed = frozenset(segment for segment, timed in is_timed if not timed)
    return Tier(name, tuple(segment for segment, _ in is_timed), untimed=untimed)


def build_eaf(tiers: Sequence[Tier], path: Path, note: Note) -> Eaf:
    document = Eaf(author="speechmani")
    document.remove_tier("default")
    for tier in [lane for whole in tiers for lane in lanes(whole, note)]:
        name = _NOT_XML.sub(" ", tier.name) or "tier"
        while name in document.tiers:
            name += "_"
        if name != tier.name:
            note(
                f"ELAN needs a distinct name for each tier: {quoted(tier.name)} is {quoted(name)}."
            )
        document.add_tier(name)
        for segment in (segment for segment in tier.segments if segment.label):
            start_ms, end_ms = round(segment.start * 1000), round(segment.end * 1000)
            faults = {
                "is a point, or shorter than a millisecond": start_ms == end_ms,
                "starts before time 0": start_ms < 0,
                "holds a control character": _NOT_XML.search(segment.label),
            }
            if fault := next((fault for fault, found in faults.items() if found), None):
                raise FileError(
                    path,
                    f"ELAN cannot hold the label {quoted(segment.label)} at {segment.start:g} s on "
                    f"tier {quoted(tier.name)}: it {fault}. Choose other tiers with --tier, or "
                    "write a TextGrid or CSV.",
                )
            document.add_annotation(name, start_ms, end_ms, segment.label)
    return document
