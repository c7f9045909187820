"""Writing ELAN files: a new one, or the user's own with tiers added and nothing else changed."""

import mimetypes
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Self
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from speechmani.base import Segment
from speechmani.corpus._intervals import around_middle, in_order, lanes, overlapping, same_times
from speechmani.corpus._problems import FileError, Note, quoted
from speechmani.corpus._records import TOUCHING_S, Tier
from speechmani.corpus.formats._eaf import (
    media_links,
    offset_ms,
    parse_eaf,
    stretches_of,
    tier_from,
)

_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_SCHEMA = "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation"
_ELEMENT_ORDER = (
    "LICENSE", "HEADER", "TIME_ORDER", "TIER", "LINGUISTIC_TYPE", "LOCALE", "LANGUAGE",
    "CONSTRAINT",
)  # fmt: skip
_INCLUDED = "Included_In"


class ElanDocument:
    """The XML of an ELAN file that is to be saved at `path`."""

    def __init__(self, root: Element, path: Path, shift_ms: int = 0) -> None:
        self._root, self._path, self._shift_ms = root, path, shift_ms

    @classmethod
    def new(cls, path: Path, audio: Path | None) -> Self:
        root = Element(
            "ANNOTATION_DOCUMENT",
            {_SCHEMA: "http://www.mpi.nl/tools/elan/EAFv3.0.xsd"},
            AUTHOR="speechmani",
            DATE=datetime.now().astimezone().isoformat(timespec="seconds"),
            FORMAT="3.0",
            VERSION="3.0",
        )
        header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
        SubElement(root, "TIME_ORDER")
        document = cls(root, path)
        if audio:
            kind = mimetypes.guess_type(audio)[0] or "audio/*"
            kind = "audio/x-wav" if audio.suffix.lower() == ".wav" else kind
            document._link(SubElement(header, "MEDIA_DESCRIPTOR", MIME_TYPE=kind), audio)
        return document

    @classmethod
    def copy_of(cls, source: Path, path: Path, audio: Path | None) -> Self:
        """The file `source`, with links that lead to the same media from `path`."""
        root = parse_eaf(source)
        document = cls(root, path, offset_ms(root, source, (audio or source).name))
        links = list(zip(root.iter("MEDIA_DESCRIPTOR"), media_links(root, source), strict=True))
        for media, link in links:
            if link.path.is_file():
                document._link(media, link.path)
            elif audio and (link.is_audio or len(links) == 1):
                document._link(media, audio)
                audio = None
        return document

    @property
    def tier_names(self) -> list[str]:
        return [tier.attrib["TIER_ID"] for tier in self._root.findall("TIER")]

    def remove(self, names: Collection[str]) -> None:
        """Take out these tiers, unless others depend on them."""
        for tier in self._root.findall("TIER"):
            if (name := tier.attrib["TIER_ID"]) in names:
                self._root.remove(tier)
            elif (parent := tier.get("PARENT_REF", "")) in names:
                raise FileError(
                    self._path,
                    f"tier {quoted(name)} depends on tier {quoted(parent)}, so that one cannot be "
                    "left out or written again. Choose another output folder, or keep both tiers.",
                )
        annotations = self._root.iter("ALIGNABLE_ANNOTATION")
        used = {each.get(f"TIME_SLOT_REF{n}") for each in annotations for n in (1, 2)}
        order = self._time_order()
        order[:] = [slot for slot in order if slot.get("TIME_SLOT_ID") in used]

    def add(self, tiers: Sequence[Tier], note: Note) -> None:
        """A tier whose `parent` is in the file goes under it, and must lie within its labels."""
        for tier in [lane for whole in tiers for lane in lanes(whole, note)]:
            self._append(self._new_tier(tier, note), [s for s in tier.segments if s.label])

    def update(self, name: str, segments: Sequence[Segment]) -> tuple[Segment, ...]:
        """Put these labels on one of the user's tiers, and give those that it then has.

        Its annotations stay, since translations and glosses may hang on them.
        """
        tier = next(each for each in self._root.findall("TIER") if each.get("TIER_ID") == name)
        stretches, unplaced = stretches_of(self._root), set(segments)
        slots = {slot.get("TIME_SLOT_ID"): slot for slot in self._time_order()}
        for annotation in tier.findall("ANNOTATION/*"):
            start, end, _ = stretches[annotation.attrib["ANNOTATION_ID"]]
            had = Segment((start + self._shift_ms) / 1000, (end + self._shift_ms) / 1000, "")
            own = [s for s in overlapping(segments, had) if around_middle([had], s)]
            unplaced -= set(own)
            for value in annotation.iter("ANNOTATION_VALUE"):
                value.text = _NOT_XML.sub(" ", " ".join(s.label for s in own))
            edges = (own[0].start, own[-1].end) if own else ()
            is_moved = own and not same_times(replace(own[0], end=own[-1].end), had, TOUCHING_S / 2)
            for number, time in enumerate(edges if is_moved else (), start=1):
                if (slot := slots.get(annotation.get(f"TIME_SLOT_REF{number}"))) is not None:
                    slot.set("TIME_VALUE", str(round(1000 * time) - self._shift_ms))
        is_timed = tier.find("ANNOTATION/REF_ANNOTATION") is None and not tier.get("PARENT_REF")
        self._append(tier, in_order(unplaced) if is_timed else [])
        return tier_from(tier, stretches_of(self._root), self._shift_ms).segments

    def as_held(self, segments: Iterable[Segment]) -> tuple[Segment, ...]:
        """The labels as the file would give them back: in milliseconds, from the media's offset."""
        times = (
            (s, max(round(1000 * s.start), self._shift_ms), round(1000 * s.end)) for s in segments
        )
        return tuple(
            replace(s, start=start / 1000, end=end / 1000)
            for s, start, end in times
            if s.label and start < end
        )

    def set_property(self, name: str, value: str) -> None:
        """ELAN keeps a document's properties when it saves."""
        [header] = self._root.findall("HEADER")
        found = header.find(f"PROPERTY[@NAME='{name}']")
        (SubElement(header, "PROPERTY", NAME=name) if found is None else found).text = value

    def to_bytes(self) -> bytes:
        ElementTree.indent(self._root, "    ")
        return ElementTree.tostring(self._root, "UTF-8", xml_declaration=True) + b"\n"

    def _append(self, tier: Element, segments: Iterable[Segment]) -> None:
        slots, keys = self._unused("ts", "TIME_SLOT_ID"), self._unused("a", "ANNOTATION_ID")
        order, number = self._time_order(), None
        for segment in segments:
            times = [round(1000 * t) - self._shift_ms for t in (segment.start, segment.end)]
            if self._shift_ms and times[1] <= 0:
                continue  # ELAN shows no sound before the media's offset.
            times[0] = max(times[0], 0) if self._shift_ms else times[0]
            self._require_holdable(tier.attrib["TIER_ID"], segment.label, *times)
            number = next(keys)
            kept = SubElement(
                SubElement(tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION", ANNOTATION_ID=number
            )
            for end, time in enumerate(times, start=1):
                SubElement(
                    order, "TIME_SLOT", TIME_SLOT_ID=(slot := next(slots)), TIME_VALUE=str(time)
                )
                kept.set(f"TIME_SLOT_REF{end}", slot)
            SubElement(kept, "ANNOTATION_VALUE").text = segment.label
        for counter in self._root.findall("HEADER/PROPERTY[@NAME='lastUsedAnnotationId']"):
            counter.text = number[1:] if number else counter.text
        self._sort_slots()

    def _new_tier(self, tier: Tier, note: Note) -> Element:
        name, taken = _NOT_XML.sub(" ", tier.name) or "tier", self.tier_names
        while name in taken:
            name += "_"
        if name != tier.name:
            note(
                f"ELAN needs a distinct name for each tier: {quoted(tier.name)} is {quoted(name)}."
            )
        parent = next(
            (t for t in self._root.findall("TIER") if t.get("TIER_ID") == tier.parent), None
        )
        is_child = parent is not None and parent.find("ANNOTATION/REF_ANNOTATION") is None
        kind = "speechmani part" if is_child else "speechmani"
        attributes = {"TIER_ID": name, "LINGUISTIC_TYPE_REF": kind}
        attributes |= {"PARTICIPANT": tier.participant} if tier.participant else {}
        attributes |= {"PARENT_REF": tier.parent} if is_child else {}
        declared = {"TIME_ALIGNABLE": "true"} | ({"CONSTRAINTS": _INCLUDED} if is_child else {})
        self._declare("LINGUISTIC_TYPE", "LINGUISTIC_TYPE_ID", kind, declared)
        if is_child:
            self._declare("CONSTRAINT", "STEREOTYPE", _INCLUDED, {})
        return self._insert(Element("TIER", attributes))

    def _declare(self, tag: str, key: str, name: str, attributes: dict[str, str]) -> None:
        if self._root.find(f"{tag}[@{key}='{name}']") is None:
            self._insert(Element(tag, {key: name, **attributes}))

    def _insert(self, element: Element) -> Element:
        """Put it after the last element that the schema wants before it."""
        before = _ELEMENT_ORDER[: _ELEMENT_ORDER.index(element.tag) + 1]
        places = [at for at, child in enumerate(self._root, start=1) if child.tag in before]
        self._root.insert(max(places), element)
        return element

    def _time_order(self) -> Element:
        order = self._root.find("TIME_ORDER")
        return self._insert(Element("TIME_ORDER")) if order is None else order

    def _sort_slots(self) -> None:
        """A slot with no time stays behind the one that it followed."""
        order, time, keys = self._time_order(), 0, {}
        for slot in order:
            keys[slot] = time = int(slot.get("TIME_VALUE", time))
        order[:] = sorted(order, key=keys.__getitem__)

    def _unused(self, prefix: str, attribute: str) -> Iterator[str]:
        names = (each.get(attribute, "") for each in self._root.iter())
        numbers = [int(found[1]) for name in names if (found := re.fullmatch(r"\D*(\d+)", name))]
        return (f"{prefix}{number}" for number in count(max(numbers, default=0) + 1))

    def _link(self, media: Element, target: Path) -> None:
        """ELAN puts ``file:`` before the bare path, and would take ``%20`` for three letters."""
        absolute = target.resolve().as_posix()
        is_shared = absolute.startswith("//")
        media.set(
            "MEDIA_URL", f"file:{absolute}" if is_shared else f"file:///{absolute.lstrip('/')}"
        )
        if target.resolve().drive == self._path.resolve().drive:
            relative = Path(os.path.relpath(target.resolve(), self._path.resolve().parent))
            media.set("RELATIVE_MEDIA_URL", re.sub(r"^(?!\.\./)", "./", relative.as_posix()))

    def _require_holdable(self, tier: str, label: str, start_ms: int, end_ms: int) -> None:
        faults = {
            "is a point, or shorter than a millisecond": start_ms == end_ms,
            "starts before time 0": start_ms < 0,
            "holds a control character": _NOT_XML.search(label),
        }
        if fault := next((fault for fault, found in faults.items() if found), None):
            raise FileError(
                self._path,
                f"ELAN cannot hold the label {quoted(label)} at {start_ms / 1000:g} s on tier "
                f"{quoted(tier)}: it {fault}. Choose other tiers with --tier, or write a "
                "TextGrid or CSV.",
            )
