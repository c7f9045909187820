"""Which tokens have a voice onset time, and the marks on the tier `vot` that show it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from speechmani.base import Segment
from speechmani.corpus import articulations, is_silence, overlapping, read_samples
from speechmani.measure._framing import RATE
from speechmani.measure._labels import LabelParts
from speechmani.measure._parts import Part
from speechmani.measure._stops import StopDetector, StopSound, StopTimes

_BEFORE_S, _AFTER_S = 0.22, 0.15
"""The sound that is needed around a label. Prevoicing often starts in the pause before it."""
_SHORTEST_S, _LONGEST_S = 0.02, 0.4
_LABEL_ERROR_S = 0.03
_MOST_EXAMPLES = 60
_UNKNOWN = LabelParts("")


@dataclass(frozen=True)
class StopToken:
    """A stop or an affricate, and the user's `mark` for it. An empty mark was deleted."""

    segment: Segment
    follows_pause: bool
    shares_closure: bool
    """Whether another stop comes just before, so that nothing shows where this closure begins."""
    leads_into_voice: bool
    mark: Segment | None = None

    @property
    def span_s(self) -> tuple[float, float]:
        end = self.segment.end
        return max(max(self.segment.start, end - _LONGEST_S) - _BEFORE_S, 0), end + _AFTER_S

    def sound(self, samples: np.ndarray) -> StopSound:
        """`samples` cover `span_s`, at the analysis rate."""
        return StopSound(samples, self.span_s[0], self.segment, self.follows_pause)

    def times(self, samples: np.ndarray, detector: StopDetector) -> StopTimes:
        if len(samples) < _SHORTEST_S * RATE:
            return StopTimes()
        if self.mark is None:
            found = detector.find(self.sound(samples))
            if not (found.leads or self.leads_into_voice):
                found = replace(found, voice_s=np.nan)
        else:
            found = self.sound(samples).marked(self.mark) if self.mark.label else StopTimes()
        return replace(found, closure_s=np.nan) if self.shares_closure else found


def stop_tokens(part: Part, phones: Mapping[str, LabelParts]) -> dict[int, StopToken]:
    """By their numbers among the part's tokens. `phones` holds the parts of every label."""
    stops = {
        number: StopToken(
            token.segment,
            follows_pause=is_silence(token.previous),
            shares_closure=_has_burst(before := phones.get(token.previous, _UNKNOWN))
            and before.kind == "stop",
            leads_into_voice=not (token.next and is_silence(token.next))
            and phones.get(token.next, _UNKNOWN).kind not in ("stop", "affricate", "fricative"),
        )
        for number, token in enumerate(part.tokens)
        if _has_burst(phones[token.segment.label])
    }
    segments = [each.segment for each in stops.values()]
    numbers = dict(zip(segments, stops, strict=True))
    for mark in filter(part.is_own, part.recording.vot):
        around = Segment(mark.start - _LABEL_ERROR_S, mark.end + _LABEL_ERROR_S, "")
        is_users = mark.source == "checked" or (mark.source == "given" and mark.label)
        if is_users and (near := overlapping(segments, around)):
            number = numbers[
                max(near, key=lambda s: min(s.end, mark.end) - max(s.start, mark.start))
            ]
            # Moving a mark may leave its old place behind, as a deleted one.
            if mark.label or stops[number].mark is None:
                stops[number] = replace(stops[number], mark=mark)
    return stops


def _has_burst(phone: LabelParts) -> bool:
    if phone.kind not in ("stop", "affricate"):
        return False
    last = articulations(phone.ipa)[-1]
    return last.letter != "ʔ" and "unreleased" not in last.marks


def detector_for(parts: Sequence[Part], phones: Mapping[str, LabelParts]) -> StopDetector:
    """One that the marks in a speaker's parts have taught.

    Someone who corrects only our mistakes must not teach that we are always wrong. So if they left
    the last such stop before a correction as it was, that one counts as right.
    """
    if not any(part.recording.vot for part in parts):
        return StopDetector()
    stops = [(part, stop) for part in parts for stop in stop_tokens(part, phones).values()]
    marked, latest = [], dict[str, tuple[Part, StopToken]]()
    for part, stop in stops:
        if stop.mark and stop.mark.label:
            marked.append((part, stop, stop.mark, latest.get(stop.segment.label)))
        if stop.mark or stop.leads_into_voice:
            latest[stop.segment.label] = part, stop
    examples, passed = [], []
    for part, stop, mark, before in marked[:: 1 + len(marked) // _MOST_EXAMPLES]:
        sound = _sound(part, stop)
        examples.append((sound, sound.marked(mark)))
        if mark.source == "checked" and before and before[1].mark is None:
            passed.append(_sound(*before))
    return StopDetector.taught(examples, passed)


def _sound(part: Part, stop: StopToken) -> StopSound:
    return stop.sound(read_samples(part.recording, *stop.span_s, RATE))
