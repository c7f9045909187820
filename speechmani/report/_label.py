"""The page that `label` writes."""

import heapq
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from speechmani.base import PAUSE, Segment
from speechmani.corpus import Corpus, Problem, Recording, is_silence, read_samples
from speechmani.report._page import spread, write_page
from speechmani.report._sound import CLIP_RATE, clip
from speechmani.report._strips import MOST_STRIPS, Strip, strip, strip_around

MOST_PHONES = 120
MOST_DOUBTS = 12
FEW_LABELS = 3
LONGEST_CLIP_S = 0.8
DOUBT_STRIP_S = 0.8


@dataclass(frozen=True, slots=True)
class _Token:
    recording: Recording
    segment: Segment
    confidence: float

    @property
    def sound(self) -> str:
        start = self.segment.start
        end = min(self.segment.end, start + LONGEST_CLIP_S)
        return clip(read_samples(self.recording, start, end, CLIP_RATE))


@dataclass(frozen=True)
class _Phone:
    label: str
    given: int
    predicted: int
    confidence: float | None
    duration_ms: float | None
    surest: _Token | None
    typical: _Token | None


def write_label_report(
    path: Path,
    corpus: Corpus,
    phones: Sequence[str],
    model: Path | None,
    unlabelled: str,
    credit: str,
    misfits: Sequence[Problem] = (),
) -> None:
    """The `corpus` holds the predictions, and `phones` are all that the model could have found."""
    given: Counter[str] = Counter()
    tokens: list[_Token] = []
    for recording in _each_speakers(corpus.recordings):
        for segment in recording.segments:
            if segment.label == PAUSE:
                continue
            if segment.confidence is None or segment.source != "predicted":
                given[segment.label] += 1
            else:
                tokens.append(_Token(recording, segment, segment.confidence))
    predicted: defaultdict[str, list[_Token]] = defaultdict(list)
    for token in tokens:
        predicted[token.segment.label].append(token)
    known = sorted(phone for phone in phones if not is_silence(phone))
    labels = sorted({*known, *given, *predicted})
    doubts = heapq.nsmallest(MOST_DOUBTS, tokens, key=lambda token: token.confidence)
    write_page(
        path,
        "label.html",
        corpus=corpus,
        model=model,
        unlabelled=unlabelled,
        credit=credit,
        misfits=misfits,
        duration_s=sum(recording.duration_s for recording in corpus.recordings),
        given=given.total(),
        predicted=len(tokens),
        confidence=statistics.fmean(t.confidence for t in tokens) if tokens else None,
        phone_count=len(labels),
        phones=[_phone(label, given[label], predicted[label]) for label in labels[:MOST_PHONES]],
        never_found=[label for label in known if not predicted[label]],
        without_labels=[label for label in known if not given[label]],
        scarce=[label for label in known if 0 < given[label] < FEW_LABELS],
        few=FEW_LABELS,
        doubts=[(token, _around(token)) for token in doubts],
        strips=_strips(tokens),
    )


def _each_speakers(recordings: Sequence[Recording]) -> Iterator[Recording]:
    """Each recording once for each of its speakers, with their labels and their channel."""
    for recording in recordings:
        annotation = recording.annotation
        for speaker in annotation.speakers:
            channel = annotation.channel_of(speaker) or recording.channel
            yield replace(recording, segments=annotation.of(speaker).phones, channel=channel)


def _phone(label: str, given: int, tokens: Sequence[_Token]) -> _Phone:
    if not tokens:
        return _Phone(label, given, 0, None, None, None, None)
    ranked = sorted(tokens, key=lambda token: token.confidence)
    return _Phone(
        label,
        given,
        predicted=len(tokens),
        confidence=statistics.fmean(token.confidence for token in tokens),
        duration_ms=1000 * statistics.median(token.segment.duration_s for token in tokens),
        surest=ranked[-1],
        typical=ranked[len(ranked) // 2],
    )


def _around(token: _Token) -> Strip:
    tiers = {"predicted": token.recording.segments}
    return strip_around(token.recording, token.segment, tiers, DOUBT_STRIP_S)


def _strips(tokens: Sequence[_Token]) -> list[Strip]:
    """Stretches that start at a predicted phone, from all over the corpus."""
    spoken = [token for token in tokens if not is_silence(token.segment.label)]
    strips: list[Strip] = []
    for token in (spoken[index] for index in spread(len(spoken), MOST_STRIPS)):
        recording, start = token.recording, token.segment.start
        if not any(s.name == recording.name and s.start <= start <= s.end for s in strips):
            strips.append(strip(recording, start, {"predicted": recording.segments}))
    return strips
