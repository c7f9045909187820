"""The page that `label` writes."""

import heapq
from bisect import bisect
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import Path

from speechmani.base import PAUSE, Segment
from speechmani.corpus import Annotation, Corpus, Problem, Recording, is_silence, read_samples
from speechmani.report._page import spread_over, write_page
from speechmani.report._sound import CLIP_RATE, clip
from speechmani.report._strips import MOST_STRIPS, Strip, strip, strip_around

MOST_PHONES = 120
MOST_DOUBTS = 12
FEW_LABELS = 3
LONGEST_CLIP_S = 0.8
DOUBT_STRIP_S = 0.8


@dataclass(frozen=True, slots=True)
class _Token:
    """A predicted `segment`. The `recording` has the channel of its speaker."""

    recording: Recording
    segment: Segment
    confidence: float

    @property
    def sound(self) -> str:
        start = self.segment.start
        end = min(self.segment.end, start + LONGEST_CLIP_S)
        return clip(read_samples(self.recording, start, end, CLIP_RATE))


@dataclass
class _Phone:
    """Histograms stand in for the tokens, of which an archive has too many to hold."""

    label: str
    given: int = 0
    total_confidence: float = 0.0
    durations_ms: Counter[int] = field(default_factory=Counter)
    percents: Counter[int] = field(default_factory=Counter)
    examples: dict[int, _Token] = field(default_factory=dict)
    """The surest token of each whole percent of confidence."""

    def add(self, token: _Token) -> None:
        percent = int(100 * token.confidence)
        self.total_confidence += token.confidence
        self.durations_ms[round(1000 * token.segment.duration_s)] += 1
        self.percents[percent] += 1
        if token.confidence >= self.examples.get(percent, token).confidence:
            self.examples[percent] = token

    @property
    def predicted(self) -> int:
        return self.percents.total()

    @property
    def confidence(self) -> float:
        return self.total_confidence / self.predicted

    @property
    def duration_ms(self) -> int:
        return _median(self.durations_ms)

    @property
    def surest(self) -> _Token | None:
        return self.examples[max(self.percents)] if self.predicted else None

    @property
    def typical(self) -> _Token | None:
        return self.examples[_median(self.percents)] if self.predicted else None


def write_label_report(
    path: Path,
    corpus: Corpus,
    annotations: Mapping[str, Annotation],
    phones: Sequence[str],
    model: Path | None,
    unlabelled: str,
    credit: str,
    misfits: Sequence[Problem] = (),
) -> None:
    """The `annotations` hold the predictions, and `phones` are all that the model could find."""
    known = sorted(phone for phone in phones if not is_silence(phone))
    found, doubts = {label: _Phone(label) for label in known}, list[_Token]()
    spoken_counts = []
    for recording in corpus.recordings:
        annotation = annotations[recording.name]
        tokens = _tokens(recording, annotation)
        for label in {segment.label for segment in annotation.phones} - {*found, PAUSE}:
            found[label] = _Phone(label)
        for segment in annotation.phones:
            if segment.label != PAUSE and not _is_guess(segment):
                found[segment.label].given += 1
        for token in tokens:
            found[token.segment.label].add(token)
        doubts = heapq.nsmallest(MOST_DOUBTS, doubts + tokens, key=lambda each: each.confidence)
        spoken_counts.append(len(_spoken(tokens)))

    def tiers(token: _Token) -> dict[str, Sequence[Segment]]:
        return {"predicted": annotations[token.recording.name].of(token.segment.speaker).phones}

    strips: list[Strip] = []
    for number, place in spread_over(spoken_counts, MOST_STRIPS):
        recording = corpus.recordings[number]
        token = _spoken(_tokens(recording, annotations[recording.name]))[place]
        start = token.segment.start
        if not any(s.name == recording.name and s.start <= start <= s.end for s in strips):
            strips.append(strip(token.recording, start, tiers(token)))
    predicted = sum(phone.predicted for phone in found.values())
    total_confidence = sum(phone.total_confidence for phone in found.values())
    write_page(
        path,
        "label.html",
        corpus=corpus,
        model=model,
        unlabelled=unlabelled,
        credit=credit,
        misfits=misfits,
        duration_s=sum(recording.duration_s for recording in corpus.recordings),
        given=sum(phone.given for phone in found.values()),
        predicted=predicted,
        confidence=total_confidence / predicted if predicted else None,
        phone_count=len(found),
        phones=[found[label] for label in sorted(found)[:MOST_PHONES]],
        never_found=[label for label in known if not found[label].predicted],
        without_labels=[label for label in known if not found[label].given],
        scarce=[label for label in known if 0 < found[label].given < FEW_LABELS],
        few=FEW_LABELS,
        doubts=[(t, strip_around(t.recording, t.segment, tiers(t), DOUBT_STRIP_S)) for t in doubts],
        strips=strips,
    )


def _is_guess(segment: Segment) -> bool:
    return segment.source == "predicted" and segment.confidence is not None


def _tokens(recording: Recording, annotation: Annotation) -> list[_Token]:
    channels = {
        t.speaker: replace(recording, channel=t.channel) for t in annotation.turns if t.channel
    }
    return [
        _Token(channels.get(s.speaker, recording), s, s.confidence or 0)
        for s in annotation.phones
        if s.label != PAUSE and _is_guess(s)
    ]


def _spoken(tokens: Sequence[_Token]) -> list[_Token]:
    return [token for token in tokens if not is_silence(token.segment.label)]


def _median(counts: Counter[int]) -> int:
    values = sorted(counts)
    return values[bisect(list(accumulate(counts[each] for each in values)), counts.total() // 2)]
