"""Placing the words and phones of transcripts and drafts in time, with the one aligner."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from rapidfuzz.distance import Levenshtein

from speechmani.base import Segment
from speechmani.corpus import Annotation, SpeltUtterance, Transcripts, overlapping
from speechmani.features import Frames
from speechmani.phones.align._aligner import align_transcripts
from speechmani.phones.align._alignment import Alignment
from speechmani.phones.prior._prior import Prior
from speechmani.phones.transcribe._orthography import Orthography
from speechmani.phones.transcribe._utterances import LONGEST_S, Utterance, in_phrases


def aligned(
    frames: Frames,
    utterances: Sequence[Utterance],
    orthography: Orthography,
    prior: Prior | None,
    seed: int,
) -> Alignment:
    said = defaultdict[str, list[SpeltUtterance]](list)
    for each in sorted(utterances, key=lambda utterance: utterance.start):
        if words := tuple(orthography.words(each.text)):
            spelt = SpeltUtterance(each.start, each.end, each.text, words=words)
            said[each.recording.name].append(spelt)
    recordings = list({each.recording.name: each.recording for each in utterances}.values())
    if not said:
        return Alignment({}, {}, (), ())
    transcripts = Transcripts({name: tuple(own) for name, own in said.items()}, ())
    return align_transcripts(frames.cepstral(), recordings, transcripts, prior, seed)


def cut_short(utterances: Sequence[Utterance], timed: Mapping[str, Annotation]) -> list[Utterance]:
    """Cut the long ones at the pauses between their `timed` words."""
    found = []
    for each in utterances:
        if each.duration_s <= LONGEST_S:
            found.append(each)
        elif annotation := timed.get(each.recording.name):
            words = overlapping(annotation.words, Segment(each.start, each.end, ""))
            found += in_phrases(each.recording, words)
    return found


def with_times(draft: Annotation, timed: Annotation) -> Annotation:
    """The draft with the aligner's times. If the aligner lost a word, the rough times stand."""
    (whole,) = draft.utterances
    words, phones = (overlapping(items, whole) for items in (timed.words, timed.phones))
    if len(words) != len(draft.words):
        return draft
    placed = (
        replace(s, start=at.start, end=at.end) for s, at in zip(draft.words, words, strict=True)
    )
    doubt = min(s.confidence or 0 for s in draft.phones)
    return replace(draft, words=tuple(placed), phones=tuple(_phones(draft.phones, phones, doubt)))


def _phones(
    drafted: Sequence[Segment], timed: Sequence[Segment], doubt: float
) -> Iterator[Segment]:
    """A word's usual phones may not be quite the drafted ones. Those that differ are in `doubt`."""
    labels = ([each.label for each in side] for side in (drafted, timed))
    blocks = Levenshtein.editops(*labels).as_matching_blocks()
    same = {block.b + n: drafted[block.a + n] for block in blocks for n in range(block.size)}
    for number, phone in enumerate(timed):
        guess = same.get(number, Segment(0, 0, phone.label, doubt))
        yield phone if phone.is_trusted else replace(guess, start=phone.start, end=phone.end)
