"""An alignment's words and phones in seconds, and where the transcript and the audio disagree."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np
from scipy import special

from speechmani.base import Segment
from speechmani.corpus import Problem, Turn, is_silence
from speechmani.phones.align._lattice import BETWEEN_WORDS, FIRST_PHONE_UNIT, OTHER_UNIT
from speechmani.phones.align._model import Reading
from speechmani.phones.align._spectra import STEP_S

DOUBTFUL = 0.3
"""A word with less confidence than this is listed as a disagreement."""
SHORTEST_EXTRA_S = 0.12
_EVEN_MISFIT, _MISFIT_SCALE = 5.0, 2.5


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
class Placed:
    """One piece of a turn: its words by number, its phones, and its sound that has no word."""

    recording: str
    turn: Turn
    span: tuple[float, float]
    words: Mapping[int, Segment]
    phones: Sequence[Segment]
    extra: Sequence[Segment]


@dataclass(frozen=True)
class Alignment:
    """Each recording's `tiers` by name. `covered` is the time of each that was aligned well.

    A confidence ranks the tokens by how well they fit the sound, and is not a probability.
    """

    tiers: Mapping[str, Mapping[str, Sequence[Segment]]]
    covered: Mapping[str, Sequence[Segment]]
    disagreements: tuple[Disagreement, ...]
    problems: tuple[Problem, ...]


def placed(
    recording: str,
    turn: Turn,
    first: int,
    numbers: Sequence[int],
    reading: Reading,
    names: Sequence[str],
) -> Placed:
    """Turn a `reading` of the words with these `numbers`, from the frame `first` on, into times."""
    chain = reading.chain
    times = ((first + chain.edges(reading.posterior)) * STEP_S).round(4).clip(turn.start, turn.end)
    misfits = np.bincount(chain.tokens[chain.path], reading.misfit)
    words, phones, extra = {}, [], []
    for word, run in groupby(range(len(chain.units)), key=chain.words.__getitem__):
        tokens = list(run)
        for token in tokens:
            start, end, unit = float(times[token]), float(times[token + 1]), chain.units[token]
            if unit >= FIRST_PHONE_UNIT:
                name = names[unit - FIRST_PHONE_UNIT]
                phones.append(Segment(start, end, name, _confidence(misfits[token])))
            elif unit == OTHER_UNIT and word == BETWEEN_WORDS:
                extra.append(Segment(start, end, ""))
        if word != BETWEEN_WORDS:
            start, end = times[[tokens[0], tokens[-1] + 1]].tolist()
            fit = _confidence(misfits[tokens].sum() / len(tokens) ** 0.5)
            words[numbers[word]] = Segment(start, end, turn.words[numbers[word]].text, fit)
    return Placed(recording, turn, (float(times[0]), float(times[-1])), words, phones, extra)


def _confidence(misfit: float) -> float:
    return float(special.expit((_EVEN_MISFIT - misfit) / _MISFIT_SCALE))


def tier_name(turn: Turn, kind: str) -> str:
    return f"{turn.speaker} - {kind}" if turn.speaker else kind


def gathered(
    turns: Sequence[tuple[str, Turn]], pieces: Sequence[Placed], problems: Sequence[Problem]
) -> Alignment:
    by_turn = defaultdict(list)
    for piece in sorted(pieces, key=lambda piece: piece.span):
        by_turn[piece.recording, piece.turn.speaker, piece.turn.start].append(piece)
    tiers: dict[str, dict[str, list[Segment]]] = defaultdict(lambda: defaultdict(list))
    covered, doubts = defaultdict[str, list[Segment]](list), list[Disagreement]()
    for name, turn in turns:
        own = by_turn[name, turn.speaker, turn.start]
        words = {number: word for piece in own for number, word in piece.words.items()}
        tiers[name][tier_name(turn, "words")] += (
            w for w in words.values() if not is_silence(w.label)
        )
        tiers[name][tier_name(turn, "phones")] += (p for piece in own for p in piece.phones)
        doubts += _disagreements(name, turn, own, words)
        for piece in own:
            bad = [
                w for n, w in piece.words.items() if _is_doubtful(w) or not turn.words[n].variants
            ]
            edges = sorted(time for s in (*bad, *piece.extra) for time in (s.start, s.end))
            spans = np.reshape([piece.span[0], *edges, piece.span[1]], (-1, 2)).tolist()
            covered[name] += (Segment(start, end, "") for start, end in spans if end > start)
    ranked = sorted(doubts, key=lambda each: (each.confidence, each.start - each.end))
    return Alignment(dict(tiers), dict(covered), tuple(ranked), tuple(problems))


def _is_doubtful(word: Segment) -> bool:
    return (word.confidence or 0) < DOUBTFUL


def _disagreements(
    name: str, turn: Turn, pieces: Sequence[Placed], words: Mapping[int, Segment]
) -> Iterator[Disagreement]:
    for word in filter(_is_doubtful, words.values()):
        cause = "the word fits the sound badly"
        yield Disagreement(name, word.start, word.end, cause, word.label, word.confidence or 0)
    extra = [s for piece in pieces for s in piece.extra if s.duration_s >= SHORTEST_EXTRA_S]
    edges = [turn.start, *(time for piece in pieces for time in piece.span), turn.end]
    extra += [Segment(a, b, "") for a, b in zip(edges[::2], edges[1::2], strict=True) if b - a > 2]
    for s in extra:
        cause = "the transcript has no word for this"
        yield Disagreement(name, s.start, s.end, cause, "", DOUBTFUL * 0.2 / (0.2 + s.duration_s))
    bounds = {-1: Segment(turn.start, turn.start, ""), **words}
    bounds[len(turn.words)] = replace(bounds[-1], start=turn.end, end=turn.end)
    for before, after in pairwise(bounds):
        if missed := " ".join(word.text for word in turn.words[before + 1 : after]):
            start, end = bounds[before].end, max(bounds[after].start, bounds[before].end)
            yield Disagreement(name, start, end, "these words were not heard", missed, 0.0)
