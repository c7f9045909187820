"""A corpus's alignment, and the places where its transcripts and its audio disagree."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np

from speechmani.base import PAUSE, Segment
from speechmani.corpus import (
    DOUBTFUL,
    Annotation,
    Problem,
    Recording,
    SpeltUtterance,
    around_middle,
    is_silence,
    overlay,
    runs,
    some,
)
from speechmani.phones._intervals import Intervals
from speechmani.phones._misfits import CORPUS
from speechmani.phones.align._checked import around_checked
from speechmani.phones.align._placing import PlacedWords

SHORTEST_EXTRA_S = 0.12
_SHORTEST_PAUSE_S = 0.02


@dataclass(frozen=True)
class Disagreement:
    """A place in `file` where the transcript and the audio seem to differ. `words` says which."""

    file: str
    start: float
    end: float
    cause: str
    words: str
    confidence: float


@dataclass(frozen=True)
class Alignment:
    """Each aligned recording's words and phones, and those `labels` that are fit to learn from.

    A confidence ranks the tokens by how well they fit the sound, and is not a probability.
    `misfits` name the recordings whose transcripts seem to be of other speech.
    """

    annotations: Mapping[str, Annotation]
    labels: Mapping[str, Sequence[Segment]]
    disagreements: tuple[Disagreement, ...]
    misfits: tuple[Problem, ...]
    problems: tuple[Problem, ...] = ()
    credit: str = ""


def gathered(
    recordings: Sequence[Recording],
    utterances: Sequence[tuple[int, SpeltUtterance]],
    pieces: Sequence[PlacedWords],
    are_all_wrong: bool,
) -> Alignment:
    """`utterances` come after their recordings' numbers.

    If most transcripts are wrong, the model has learned too little to vouch for any.
    """
    by_utterance = defaultdict(list)
    for piece in sorted(pieces, key=lambda piece: piece.span):
        judged = _doubted(piece) if are_all_wrong or not piece.fits else piece
        by_utterance[piece.recording, piece.utterance_start].append(judged)
    annotations, labels, doubts = {}, {}, list[Disagreement]()
    unheard: defaultdict[str, list[bool]] = defaultdict(list)
    for number, run in groupby(utterances, key=lambda pair: pair[0]):
        recording, words, phones = recordings[number], list[Segment](), list[Segment]()
        sound = list[Segment]()
        for _, utterance in run:
            own = by_utterance[number, utterance.start]
            words += (w for piece in own for w in piece.words.values() if not is_silence(w.label))
            phones += (phone for piece in own for phone in piece.phones)
            doubts += (_in_file(recording, *doubt) for doubt in _disagreements(utterance, own))
            sound += (
                span for piece in own if piece.fits for span in _well_aligned(utterance, piece)
            )
            heard = {place for piece in own if piece.fits for place in piece.words}
            unheard[recording.file] += (n not in heard for n in range(len(utterance.words)))
        aligned = Annotation(words=tuple(words), phones=tuple(phones))
        annotations[recording.name] = found = around_checked(aligned, recording.annotation)
        labels[recording.name] = _labels(found.phones, sound)
    ranked = sorted(doubts, key=lambda each: (each.confidence, each.start - each.end))
    wrong = [name for name, words_unheard in unheard.items() if np.mean(words_unheard) > 0.5]
    advice = "Check that each transcript is with its own audio, and that the spelling fits it."
    names = CORPUS if are_all_wrong else some(wrong, 10)
    cause = "most transcripts do not" if are_all_wrong else "the transcript does not"
    warning = Problem(names, f"{cause} fit the sound. {advice}", "warning")
    return Alignment(annotations, labels, tuple(ranked), (warning,) if wrong else ())


def _doubted(piece: PlacedWords) -> PlacedWords:
    """In a piece that does not fit, a word that seems to fit does so by chance."""

    def lowered(s: Segment) -> Segment:
        return replace(s, confidence=DOUBTFUL / 2 * (s.confidence or 0))

    words = {number: lowered(word) for number, word in piece.words.items()}
    return replace(piece, words=words, phones=list(map(lowered, piece.phones)), misfit=np.inf)


def _in_file(recording: Recording, cause: str, place: Segment) -> Disagreement:
    start, end = (round(time + (recording.offset_s or 0), 4) for time in (place.start, place.end))
    return Disagreement(recording.file, start, end, cause, place.label, place.confidence or 0)


def _well_aligned(utterance: SpeltUtterance, piece: PlacedWords) -> Iterator[Segment]:
    bad = [w for n, w in piece.words.items() if _is_doubtful(w) or not utterance.words[n].variants]
    rest = Intervals.merged([*bad, *piece.extra]).rest(*piece.span)
    return (Segment(start, end, PAUSE, source="aligned") for start, end in rest.edges.tolist())


def _labels(phones: Sequence[Segment], sound: Sequence[Segment]) -> list[Segment]:
    """The phones in the time that is `sound`, and the pauses between them."""
    time = [replace(sound[0], start=start, end=end) for start, end in runs(sound)]
    found = overlay(time, phones)
    return [
        s
        for s in found
        if s.is_trusted
        or (around_middle(time, s) and (s.label or s.duration_s >= _SHORTEST_PAUSE_S))
    ]


def _is_doubtful(word: Segment) -> bool:
    return (word.confidence or 0) < DOUBTFUL


def _disagreements(
    utterance: SpeltUtterance, pieces: Sequence[PlacedWords]
) -> Iterator[tuple[str, Segment]]:
    """Each cause, and its place with the words in question."""
    for piece in pieces:
        if not piece.fits:
            text = " ".join(word.label for word in piece.words.values())
            yield "the transcript does not fit this sound", Segment(*piece.span, text, 0.0)
        else:
            doubtful = filter(_is_doubtful, piece.words.values())
            yield from (("the word fits the sound badly", word) for word in doubtful)
    extra = [s for p in pieces if p.fits for s in p.extra if s.duration_s >= SHORTEST_EXTRA_S]
    edges = [utterance.start, *(time for piece in pieces for time in piece.span), utterance.end]
    extra += [Segment(a, b, "") for a, b in zip(edges[::2], edges[1::2], strict=True) if b - a > 2]
    for s in extra:
        confidence = DOUBTFUL * 0.2 / (0.2 + s.duration_s)
        yield "the transcript has no word for this", replace(s, confidence=confidence)
    bounds = {-1: (utterance.start,) * 2}
    bounds |= {n: (w.start, w.end) for piece in pieces for n, w in piece.words.items()}
    bounds[len(utterance.words)] = (utterance.end,) * 2
    for before, after in pairwise(bounds):
        if missed := " ".join(word.text for word in utterance.words[before + 1 : after]):
            start, end = bounds[before][1], max(bounds[after][0], bounds[before][1])
            yield "these words were not heard", Segment(start, end, missed, 0.0)
