"""The page that `label` writes."""

import heapq
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from speechmani.base import PAUSE, Segment
from speechmani.corpus import Corpus, Problem, Recording, is_silence, read_samples
from speechmani.report._page import spread, write_page
from speechmani.report._sound import CLIP_RATE, clip
from speechmani.report._strips import MOST_STRIPS, Strip, strip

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
    segments: Sequence[Sequence[Segment]],
    model: Path | None,
    unlabelled: str,
    credit: str,
    misfits: Sequence[Problem] = (),
) -> None:
    given: Counter[str] = Counter()
    predicted: defaultdict[str, list[_Token]] = defaultdict(list)
    for recording, found in zip(corpus.recordings, segments, strict=True):
        for segment in found:
            if segment.label == PAUSE:
                continue
            if segment.confidence is None or segment.source != "predicted":
                given[segment.label] += 1
            else:
                predicted[segment.label].append(_Token(recording, segment, segment.confidence))
    tokens = [token for each in predicted.values() for token in each]
    labels = sorted(given.keys() | predicted.keys())
    doubts = heapq.nsmallest(MOST_DOUBTS, tokens, key=lambda token: token.confidence)
    tiers = {each.name: found for each, found in zip(corpus.recordings, segments, strict=True)}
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
        scarce=[] if model else [label for label in labels if 0 < given[label] < FEW_LABELS],
        few=FEW_LABELS,
        doubts=[(token, _around(token, tiers[token.recording.name])) for token in doubts],
        strips=_strips(corpus.recordings, segments),
    )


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


def _around(token: _Token, tier: Sequence[Segment]) -> Strip:
    lead_in_s = max(DOUBT_STRIP_S - token.segment.duration_s, 0.1) / 2
    return strip(
        token.recording,
        token.segment.start,
        {"predicted": tier},
        duration_s=DOUBT_STRIP_S,
        lead_in_s=lead_in_s,
    )


def _strips(recordings: Sequence[Recording], segments: Sequence[Sequence[Segment]]) -> list[Strip]:
    """Stretches that start at a predicted phone, from all over the corpus."""
    starts = [
        (number, segment.start)
        for number, found in enumerate(segments)
        for segment in found
        if segment.confidence is not None and not is_silence(segment.label)
    ]
    strips: list[Strip] = []
    for number, start in (starts[index] for index in spread(len(starts), MOST_STRIPS)):
        recording = recordings[number]
        if not strips or strips[-1].name != recording.name or strips[-1].end < start:
            strips.append(strip(recording, start, {"predicted": segments[number]}))
    return strips
