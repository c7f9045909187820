"""How well one segmentation agrees with another."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from rapidfuzz.distance import Levenshtein

from speechmani.base import PAUSE, UNKNOWN, Segment
from speechmani.corpus import is_silence
from speechmani.phones._intervals import SLACK_S, Intervals, covering_labels

TOLERANCE_S = 0.02
FRAME_STEP_S = 0.01
CALIBRATION_BINS = 10


@dataclass(frozen=True)
class PhoneScore:
    """Precision, recall and F1 over the reference's `tokens` of one phone, from 0 to 1."""

    phone: str
    tokens: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Reliability:
    """How many `segments` had about this `confidence`, and the share of them that were right."""

    segments: int
    confidence: float
    accuracy: float


@dataclass(frozen=True)
class Scores:
    """Agreement with a reference. Rates are fractions, and NaN where nothing could be counted.

    Attributes
    ----------
    phone_error_rate
        (substitutions + deletions + insertions) / reference_phones, by edit distance.
    frame_accuracy
        The share of labelled 10 ms frames that have the right label at their centre.
    token_accuracy
        The share of the reference's tokens whose own label covers them more than any other.
    boundary_precision, boundary_recall, boundary_f1, r_value
        From matching boundaries one to one, within the tolerance.
    empty_time_with_phone
        The share of the reference's empty time that was given a phone.
    calibration_error
        The mean gap between confidence and accuracy, over ten bins of equal width.
    confusions
        Tokens counted by (reference label, label that covers most of the token).
    """

    recordings: int
    phone_error_rate: float
    substitutions: int
    deletions: int
    insertions: int
    reference_phones: int
    frame_accuracy: float
    token_accuracy: float
    boundary_precision: float
    boundary_recall: float
    boundary_f1: float
    r_value: float
    empty_time_with_phone: float
    calibration_error: float
    confusions: Mapping[tuple[str, str], int] = field(repr=False)
    phones: tuple[PhoneScore, ...] = field(repr=False)
    reliability: tuple[Reliability, ...] = field(repr=False)


def score_segments(
    references: Sequence[Sequence[Segment]],
    hypotheses: Sequence[Sequence[Segment]],
    *,
    partial: bool = False,
    tolerance_s: float = TOLERANCE_S,
) -> Scores:
    """Score each recording's hypothesis against its reference, and pool the counts.

    Where the references name silence, all its names and `PAUSE` are one phone, which is scored,
    with its runs merged. Where they do not, pauses are left out on both sides. A phone in a gap of
    the reference is an insertion, unless the reference is `partial`: then gaps are not scored.
    Nor, ever, is the time of an `UNKNOWN` token.

    >>> reference = [Segment(0.0, 0.1, "a"), Segment(0.1, 0.2, "b")]
    >>> hypothesis = [Segment(0.0, 0.11, "a"), Segment(0.11, 0.2, "p")]
    >>> scores = score_segments([reference], [hypothesis])
    >>> scores.phone_error_rate, scores.boundary_f1
    (0.5, 1.0)
    """
    names = Counter(segment.label for reference in references for segment in reference)
    silent = [name for name, _ in names.most_common() if name != PAUSE and is_silence(name)]
    accumulator = _ScoreAccumulator(silent[0] if silent else PAUSE, partial, tolerance_s)
    for reference, hypothesis in zip(references, hypotheses, strict=True):
        accumulator.add(reference, hypothesis)
    return accumulator.scores()


def expected_calibration_error(confidences: Sequence[float], correct: Sequence[bool]) -> float:
    """Σ over bins of (share of the items) · |accuracy − mean confidence|."""
    bins = _reliability(confidences, correct)
    return _ratio(sum(b.segments * abs(b.accuracy - b.confidence) for b in bins), len(confidences))


def _reliability(confidences: Sequence[float], correct: Sequence[bool]) -> tuple[Reliability, ...]:
    confidence, right = np.asarray(confidences, dtype=float), np.asarray(correct, dtype=float)
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return tuple(
        Reliability(
            int(inside.sum()), float(confidence[inside].mean()), float(right[inside].mean())
        )
        for inside in (bins == number for number in np.unique(bins))
    )


@dataclass
class _ScoreAccumulator:
    """The counts behind `Scores`, gathered a recording at a time."""

    silence: str
    partial: bool
    tolerance_s: float
    counts: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    confusions: Counter[tuple[str, str]] = field(default_factory=Counter)
    confidences: list[float] = field(default_factory=list)
    correct: list[bool] = field(default_factory=list)

    def add(self, reference: Sequence[Segment], hypothesis: Sequence[Segment]) -> None:
        self.counts["recordings"] += 1
        reference, hypothesis = self._one_silence(reference), self._one_silence(hypothesis)
        if not reference and not hypothesis:
            return
        start = min(segment.start for segment in (*reference, *hypothesis))
        end = max(segment.end for segment in (*reference, *hypothesis))
        known = [segment for segment in reference if segment.label != UNKNOWN]
        unknown = [segment for segment in reference if segment.label == UNKNOWN]
        scored = Intervals.of(known) if self.partial else Intervals.of(unknown).rest(start, end)
        heard = [
            segment
            for segment, inside_s in zip(hypothesis, scored.overlap_s(hypothesis), strict=True)
            if inside_s > min(segment.duration_s / 2, self.tolerance_s) + SLACK_S
        ]
        tokens = [segment for segment in known if segment.label != PAUSE]

        self._add_edits(known, heard)
        self._add_frames(tokens, hypothesis)
        self._add_confidences(known, heard)
        guesses = covering_labels(tokens, hypothesis)
        self.confusions.update(zip((token.label for token in tokens), guesses, strict=True))
        self._add_boundaries(
            scored.near(self._boundaries(reference, start, end), self.tolerance_s),
            scored.near(self._boundaries(hypothesis, start, end), self.tolerance_s),
        )
        empty = Intervals.of([s for s in reference if s.label != PAUSE]).rest(start, end)
        self.counts["empty_s"] += empty.duration_s
        self.counts["filled_s"] += empty.overlap_s(self._phones(hypothesis)).sum()

    def scores(self) -> Scores:
        count = self.counts
        matched, true, found = count["matched"], count["true"], count["found"]
        right = sum(n for (label, guess), n in self.confusions.items() if label == guess)
        errors = count["replace"] + count["delete"] + count["insert"]
        return Scores(
            recordings=int(count["recordings"]),
            phone_error_rate=_ratio(errors, count["phones"]),
            substitutions=int(count["replace"]),
            deletions=int(count["delete"]),
            insertions=int(count["insert"]),
            reference_phones=int(count["phones"]),
            frame_accuracy=_ratio(count["right_frames"], count["frames"]),
            token_accuracy=_ratio(right, self.confusions.total()),
            boundary_precision=_ratio(matched, found),
            boundary_recall=_ratio(matched, true),
            boundary_f1=_ratio(2 * matched, true + found),
            r_value=_r_value(_ratio(matched, true), _ratio(found, true) - 1),
            empty_time_with_phone=_ratio(count["filled_s"], count["empty_s"]),
            calibration_error=expected_calibration_error(self.confidences, self.correct),
            confusions=dict(self.confusions),
            phones=_phone_scores(self.confusions),
            reliability=_reliability(self.confidences, self.correct),
        )

    def _one_silence(self, segments: Iterable[Segment]) -> list[Segment]:
        return [
            replace(s, label=self.silence) if s.label == PAUSE or is_silence(s.label) else s
            for s in segments
            if s.end > s.start
        ]

    def _phones(self, segments: Iterable[Segment]) -> list[Segment]:
        return [segment for segment in segments if segment.label != self.silence]

    def _transcript(self, segments: Iterable[Segment]) -> list[str]:
        labels: list[str] = []
        for segment in segments:
            if segment.label != self.silence or labels[-1:] != [self.silence]:
                labels.append(segment.label)
        return [label for label in labels if label != PAUSE]

    def _boundaries(self, segments: Sequence[Segment], start: float, end: float) -> list[float]:
        """The edges of the phones, but for those that only mark where the recording stops."""
        edges: list[float] = []
        for phone in self._phones(segments):
            if not edges or phone.start > edges[-1] + SLACK_S:
                edges.append(phone.start)
            edges.append(phone.end)
        if edges and edges[-1] == segments[-1].end >= end - self.tolerance_s:
            edges.pop()
        if edges and edges[0] == segments[0].start <= start + self.tolerance_s:
            edges.pop(0)
        return edges

    def _add_edits(self, reference: Sequence[Segment], hypothesis: Sequence[Segment]) -> None:
        said = self._transcript(reference)
        self.counts["phones"] += len(said)
        for edit in Levenshtein.editops(said, self._transcript(hypothesis)):
            self.counts[edit.tag] += 1

    def _add_frames(self, tokens: Sequence[Segment], hypothesis: Sequence[Segment]) -> None:
        def frame_numbers(segment: Segment) -> Segment:
            first, stop = (
                math.ceil((time - SLACK_S) / FRAME_STEP_S - 0.5)
                for time in (segment.start, segment.end)
            )
            return Segment(first, stop, segment.label)

        said: defaultdict[str, list[Segment]] = defaultdict(list)
        heard: defaultdict[str, list[Segment]] = defaultdict(list)
        for by_label, segments in (said, tokens), (heard, hypothesis):
            for segment in segments:
                by_label[segment.label].append(frame_numbers(segment))
        for label, segments in said.items():
            frames = Intervals.of(segments)
            self.counts["frames"] += frames.duration_s
            self.counts["right_frames"] += frames.overlap_s(heard[label]).sum()

    def _add_confidences(self, reference: Sequence[Segment], hypothesis: Sequence[Segment]) -> None:
        for segment, truth in zip(hypothesis, covering_labels(hypothesis, reference), strict=True):
            if segment.confidence is not None and segment.label != PAUSE:
                self.confidences.append(segment.confidence)
                self.correct.append(segment.label == truth)

    def _add_boundaries(self, true: Sequence[float], found: Sequence[float]) -> None:
        # On a line, pairing the earliest two that can be paired gives a largest matching.
        i = j = 0
        while i < len(true) and j < len(found):
            if abs(true[i] - found[j]) <= self.tolerance_s + SLACK_S:
                self.counts["matched"] += 1
                i, j = i + 1, j + 1
            elif true[i] < found[j]:
                i += 1
            else:
                j += 1
        self.counts["true"] += len(true)
        self.counts["found"] += len(found)


def _r_value(hit_rate: float, over_segmentation: float) -> float:
    """Räsänen, Laine and Altosaar's measure, which scattering extra boundaries cannot raise."""
    from_ideal = math.hypot(1 - hit_rate, over_segmentation)
    from_no_insertions = abs(hit_rate - 1 - over_segmentation) / math.sqrt(2)
    return 1 - (from_ideal + from_no_insertions) / 2


def _phone_scores(confusions: Counter[tuple[str, str]]) -> tuple[PhoneScore, ...]:
    said: Counter[str] = Counter()
    guessed: Counter[str] = Counter()
    for (label, guess), count in confusions.items():
        said[label] += count
        guessed[guess] += count
    return tuple(
        PhoneScore(
            phone,
            tokens,
            precision=_ratio(confusions[phone, phone], guessed[phone]),
            recall=confusions[phone, phone] / tokens,
            f1=2 * confusions[phone, phone] / (tokens + guessed[phone]),
        )
        for phone, tokens in sorted(said.items())
    )


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else math.nan
