"""A recording's results in ELAN: the user's own file, with our tiers added."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from speechmani.base import Segment
from speechmani.corpus._annotation import TierKey
from speechmani.corpus._intervals import around_middle
from speechmani.corpus._records import Recording, Tier
from speechmani.corpus.formats._eaf import parse_eaf
from speechmani.corpus.formats._eaf_writing import ElanDocument
from speechmani.corpus.results._edits import is_marks
from speechmani.corpus.results._layout import TierLayout

ELAN_PRECISION_S = 0.00051
STAMP_PROPERTY = "speechmani version"


def elan_stamp(path: Path) -> float | None:
    text = parse_eaf(path).findtext(f"HEADER/PROPERTY[@NAME='{STAMP_PROPERTY}']", "")
    return float(text) if text.isdecimal() else None


def elan_document(
    layout: TierLayout,
    recording: Recording,
    destination: Path,
    edited: Path | None,
    outdated: Collection[str],
) -> tuple[ElanDocument, list[Tier]]:
    """The file to be saved at `destination`, and the annotation's tiers as they stand in it.

    Once the user has `edited` our file, it holds things that the corpus's own does not, so we
    start from it and take out the `outdated` tiers that we had added.
    """
    sources = [each for each in recording.label_files if each.suffix.lower() == ".eaf"]
    if source := edited or next(iter(sources), None):
        document = ElanDocument.copy_of(source, destination, recording.path)
        theirs = {tier.name for tier in layout.others if tier.key}
        document.remove(set(outdated) - theirs if edited else ())
    else:
        document = ElanDocument.new(destination, recording.path)
        document.add([tier for tier in layout.others if not tier.points], lambda _: None)
    shown = []
    for tier in layout.others:
        if tier.key and tier.name in document.tier_names:
            held = document.update(tier.name, document.as_held(tier.segments))
            shown.append(replace(tier, segments=held))
    for tier in layout.ours:
        tier = replace(tier, segments=document.as_held(tier.segments))
        if not is_marks(tier) and (parent := _parent(tier, layout.others, recording)):
            tier = replace(tier, parent=parent.name, participant=parent.participant)
        elif tier.key:
            tier = replace(tier, participant=tier.key.speaker)
        document.add([tier], lambda _: None)
        shown.append(replace(tier, name=document.tier_names[-1]))
    return document, shown


def _parent(tier: Tier, others: Sequence[Tier], recording: Recording) -> Tier | None:
    """The user's transcript, if all of the tier lies within its annotations."""
    speaker = tier.key.speaker if tier.key else ""
    keys = TierKey(speaker, "utterances"), TierKey(speaker, "words")
    transcripts = (t for key in keys for t in (*others, *recording.tiers) if t.key == key)
    return next((t for t in transcripts if all(_is_within(s, t) for s in tier.segments)), None)


def _is_within(segment: Segment, parent: Tier) -> bool:
    home = around_middle(parent.segments, segment)
    margin = ELAN_PRECISION_S
    return bool(home and home.start - margin < segment.start and segment.end < home.end + margin)
