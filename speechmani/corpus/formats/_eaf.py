"""Reading ELAN's annotation format. Its times are whole milliseconds."""

import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from speechmani.base import Segment
from speechmani.corpus._problems import FileError, quoted
from speechmani.corpus._records import Tier
from speechmani.corpus._text import read_bytes

Stretch = tuple[float, float, bool]
"""Start and end in milliseconds, and whether the file states them."""


@dataclass(frozen=True)
class MediaLink:
    """A linked file's `name`, and the `path` at which the link says it is."""

    name: str
    path: Path
    is_audio: bool
    offset_ms: str


def read_eaf(path: Path, audio_name: str | None) -> tuple[Tier, ...]:
    """The tiers, in the time of the linked audio: ELAN's media offset is added."""
    document = parse_eaf(path)
    try:
        shift_ms = offset_ms(document, path, audio_name or path.name)
        stretches = stretches_of(document)
        return tuple(tier_from(tier, stretches, shift_ms) for tier in document.findall("TIER"))
    except (KeyError, ValueError, OverflowError) as error:
        raise FileError(
            path, f"a time or a link between annotations is damaged ({error}). Save it from ELAN."
        ) from error


def parse_eaf(path: Path) -> Element:
    try:
        document = ElementTree.fromstring(read_bytes(path))
        header = document.find("HEADER")
        if document.tag != "ANNOTATION_DOCUMENT" or header is None:
            raise LookupError("it has no ELAN header")
    except FileError:
        raise
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise FileError(
            path, f"it is not a whole ELAN file ({error}). Save it again from ELAN."
        ) from error
    if (unit := header.get("TIME_UNITS", "milliseconds")) != "milliseconds":
        raise FileError(path, f"its times are in {quoted(unit)}. Save it from a current ELAN.")
    return document


def media_links(document: Element, path: Path) -> list[MediaLink]:
    """The recordings that the ELAN file at `path` annotates."""
    links = []
    for media in document.iter("MEDIA_DESCRIPTOR"):
        url = media.get("RELATIVE_MEDIA_URL") or media.get("MEDIA_URL") or ""
        place = PureWindowsPath(url.removeprefix("file:").replace("///", "/"))  # either slash
        # ELAN writes the bare path, in which % is a letter. Other programs percent-encode it.
        if not os.path.lexists(path.parent / place.as_posix()):
            place = PureWindowsPath(unquote(place.as_posix()))
        is_audio = media.get("MIME_TYPE", "").startswith("audio")
        target = path.parent / place.as_posix()
        links.append(MediaLink(place.name, target, is_audio, media.get("TIME_ORIGIN") or "0"))
    return links


def offset_ms(document: Element, path: Path, audio_name: str) -> int:
    """Each linked file has an offset of its own: take the audio's, not the video's."""
    audio = PureWindowsPath(audio_name)

    def likeness(link: MediaLink) -> tuple[bool, bool, bool]:
        linked = PureWindowsPath(link.name)
        return linked == PureWindowsPath(audio.name), link.is_audio, linked.stem == audio.stem

    best = max(media_links(document, path), key=likeness, default=None)
    return int(best.offset_ms) if best else 0


def stretches_of(document: Element) -> dict[str, Stretch]:
    """Place every annotation, including those that have only a parent or an order."""
    slots = {s.attrib["TIME_SLOT_ID"]: s.get("TIME_VALUE") for s in document.iter("TIME_SLOT")}
    times = {slot: float(int(ms)) for slot, ms in slots.items() if ms is not None}
    stated = set(times)
    # A slot that is chained to no timed one has only its place in the file's order of slots.
    latest = dict(zip(slots, accumulate((times.get(s, 0.0) for s in slots), max), strict=True))
    tiers = {tier.attrib["TIER_ID"]: tier for tier in document.findall("TIER")}
    stretches = {}
    for tier in sorted(document.findall("TIER"), key=lambda tier: _depth(tiers, tier)):
        aligned = {
            each.attrib["ANNOTATION_ID"]: (
                each.attrib["TIME_SLOT_REF1"],
                each.attrib["TIME_SLOT_REF2"],
            )
            for each in tier.iter("ALIGNABLE_ANNOTATION")
        }
        _spread_slots(dict(aligned.values()), times)
        for key, (first, last) in aligned.items():
            start, end = times.get(first, latest[first]), times.get(last, latest[last])
            timed = {first, last} <= stated
            stretches[key] = (start, end if timed else max(start, end), timed)
        children = defaultdict(list)
        for each in tier.iter("REF_ANNOTATION"):
            children[each.attrib["ANNOTATION_REF"]].append(each)
        for parent, siblings in children.items():
            (start, end, timed), count = stretches[parent], len(siblings)
            for index, key in enumerate(_in_sequence(siblings)):
                edges = (start + (end - start) * n / count for n in (index, index + 1))
                stretches[key] = (next(edges), next(edges), timed and count == 1)
    return stretches


def _in_sequence(siblings: list[Element]) -> list[str]:
    """Each follows the one that it names as previous. Those that name none are in file order."""
    followers = defaultdict(list)
    for each in reversed(siblings):
        followers[each.get("PREVIOUS_ANNOTATION")].append(each.attrib["ANNOTATION_ID"])
    order, waiting = [], followers.pop(None, [])
    while waiting:
        order.append(waiting.pop())
        waiting += followers.pop(order[-1], [])
    return order


def _depth(tiers: Mapping[str, Element], tier: Element) -> int:
    for depth in range(len(tiers) + 1):
        if (parent := tier.get("PARENT_REF", "")) not in tiers:
            return depth
        tier = tiers[parent]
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


def tier_from(tier: Element, stretches: Mapping[str, Stretch], shift_ms: int) -> Tier:
    found = sorted(
        (*stretches[each.attrib["ANNOTATION_ID"]], each.findtext("ANNOTATION_VALUE", ""))
        for each in tier.findall("ANNOTATION/*")
    )
    is_timed = [
        (Segment((start + shift_ms) / 1000, (end + shift_ms) / 1000, label), timed)
        for start, end, timed, label in found
    ]
    return Tier(
        tier.attrib["TIER_ID"],
        tuple(segment for segment, _ in is_timed),
        untimed=frozenset(segment for segment, timed in is_timed if not timed),
        participant=tier.get("PARTICIPANT", ""),
        parent=tier.get("PARENT_REF", ""),
    )
