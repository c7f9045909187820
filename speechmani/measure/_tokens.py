"""The tokens to be measured, each with its speaker, its word and its neighbours."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from speechmani.base import UNKNOWN, Segment
from speechmani.corpus import Recording, Tier, around_middle, is_silence, overlapping

_TOUCHING_S = 0.001
_LONGEST_PAUSE_S = 1.0
"""Words that are further apart than this are not each other's neighbours."""


@dataclass(frozen=True)
class LabelledToken:
    """A `segment` to be measured, and its context. The `recording` has the speaker's channel.

    `other_tiers` holds the label that each of the user's further tiers has there, by its name.
    """

    recording: Recording
    segment: Segment
    speaker: str
    word: str = ""
    previous: str = ""
    next: str = ""
    position: str = ""
    previous_word: str = ""
    next_word: str = ""
    other_tiers: Mapping[str, str] = field(default_factory=dict)


def tokens_of(recording: Recording) -> Iterator[LabelledToken]:
    """Every phone of the recording's annotation that is not a pause, a speaker at a time."""
    annotation = recording.annotation
    for speaker in annotation.speakers:
        own, name = annotation.of(speaker), speaker or recording.speaker
        heard = replace(recording, channel=annotation.channel_of(speaker) or recording.channel)
        words = [word for word in own.words if not is_silence(word.label.strip())]
        others = [t for t in recording.tiers if _is_other(t) and t.participant in ("", name)]
        for number, phone in enumerate(own.phones):
            if (
                phone.label == UNKNOWN
                or is_silence(phone.label)
                or phone.start >= recording.duration_s
            ):
                continue
            previous, following = _neighbours(own.phones, number, _TOUCHING_S)
            yield LabelledToken(
                heard,
                phone,
                name,
                previous=previous,
                next=following,
                other_tiers={_column_name(tier): _label_at(tier, phone) for tier in others},
                **_word_context(phone, own.phones, words),
            )


def _neighbours(items: Sequence[Segment], number: int, within_s: float) -> tuple[str, str]:
    item = items[number]
    before, after = items[max(number - 1, 0) : number], items[number + 1 : number + 2]
    return (
        before[0].label.strip() if before and item.start - before[0].end < within_s else "",
        after[0].label.strip() if after and after[0].start - item.end < within_s else "",
    )


def _word_context(
    phone: Segment, phones: Sequence[Segment], words: Sequence[Segment]
) -> dict[str, str]:
    if (word := around_middle(words, phone)) is None:
        return {}
    inside = [
        each
        for each in overlapping(phones, word)
        if not is_silence(each.label) and around_middle([word], each)
    ]
    positions = {(True, True): "only", (True, False): "initial", (False, True): "final"}
    number = bisect_left(words, word.start, key=lambda each: each.start)
    previous, following = _neighbours(words, number, _LONGEST_PAUSE_S)
    return {
        "word": word.label.strip(),
        "position": positions.get((phone is inside[0], phone is inside[-1]), "medial"),
        "previous_word": previous,
        "next_word": following,
    }


def _is_other(tier: Tier) -> bool:
    return tier.key is None and any(each.label for each in tier.segments)


def _column_name(tier: Tier) -> str:
    """Ann's style and Carl's style make one column."""
    return tier.name.replace(tier.participant, "").strip(" -_@:") or tier.name


def _label_at(tier: Tier, phone: Segment) -> str:
    """The interval at the phone's middle, or the points inside it."""
    if tier.points:
        times = phone.start, phone.end
        first, stop = (bisect_left(tier.segments, t, key=lambda each: each.start) for t in times)
        return " ".join(each.label.strip() for each in tier.segments[first:stop])
    interval = around_middle(tier.segments, phone)
    return interval.label.strip() if interval else ""
