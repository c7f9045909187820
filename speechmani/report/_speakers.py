"""The page that `speakers` writes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from speechmani.base import Segment
from speechmani.corpus import Corpus, Recording, read_samples
from speechmani.report._page import colours, spread, write_page
from speechmani.report._sound import CLIP_RATE, clip

DOUBTFUL = 0.8
"""A turn with less confidence than this is worth a listen."""

_TYPICAL_EACH, _MOST_TYPICAL, _MOST_DOUBTFUL, _MOST_LINES = 4, 60, 20, 30
_CLIP_S = 5.0


@dataclass(frozen=True)
class _Heard:
    file: str
    turn: Segment
    sound: str


@dataclass(frozen=True)
class _Speaker:
    name: str
    colour: str
    spoken_s: float
    turns: int
    recordings: int
    typical: list[_Heard]


@dataclass(frozen=True)
class _Line:
    """One recording's time line: for each speaker, paths of their sure and their doubtful turns."""

    file: str
    duration_s: float
    rows: dict[str, tuple[str, str]]


def write_speakers_report(path: Path, corpus: Corpus) -> None:
    turns = [(recording, turn) for recording in corpus.recordings for turn in recording.turns]
    by_speaker = defaultdict(list)
    for recording, turn in turns:
        by_speaker[turn.speaker].append((recording, turn))
    each = max(1, min(_TYPICAL_EACH, _MOST_TYPICAL // len(by_speaker)))
    speakers = [
        _Speaker(
            name,
            colour,
            spoken_s=sum(turn.duration_s for _, turn in own),
            turns=len(own),
            recordings=len({recording.name for recording, _ in own}),
            typical=_typical(own, each),
        )
        for (name, own), colour in zip(by_speaker.items(), colours(len(by_speaker)), strict=True)
    ]
    doubtful = [(recording, turn) for recording, turn in turns if _confidence(turn) < DOUBTFUL]
    doubtful.sort(key=lambda pair: (_confidence(pair[1]) - 1) * min(pair[1].duration_s, _CLIP_S))
    write_page(
        path,
        "speakers.html",
        corpus=corpus,
        speakers=speakers,
        colours={speaker.name: speaker.colour for speaker in speakers},
        turns=len(turns),
        marked=sum(turn.is_trusted for _, turn in turns),
        doubts=len(doubtful),
        doubtful=[_heard(*pair) for pair in doubtful[:_MOST_DOUBTFUL]],
        lines=[_line(corpus.recordings[n]) for n in spread(len(corpus.recordings), _MOST_LINES)],
    )


def _confidence(turn: Segment) -> float:
    return 1.0 if turn.confidence is None else turn.confidence


def _typical(own: Sequence[tuple[Recording, Segment]], count: int) -> list[_Heard]:
    """Sure turns of some length, from all over the corpus."""
    merits = [_confidence(turn) ** 4 * min(turn.duration_s, 3.0) for _, turn in own]
    least = sorted(merits)[-min(len(own), max(count, len(own) // 3))]
    best = [pair for pair, merit in zip(own, merits, strict=True) if merit >= least]
    return [_heard(*best[number]) for number in spread(len(best), count)]


def _heard(recording: Recording, turn: Segment) -> _Heard:
    end = min(turn.end, turn.start + _CLIP_S)
    return _Heard(recording.name, turn, clip(read_samples(recording, turn.start, end, CLIP_RATE)))


def _line(recording: Recording) -> _Line:
    paths: dict[str, list[str]] = defaultdict(lambda: ["", ""])
    for turn in recording.turns:
        stroke = f"M{turn.start:.2f} 0h{turn.duration_s:.2f}"
        paths[turn.speaker][_confidence(turn) < DOUBTFUL] += stroke
    rows = {name: (sure, doubtful) for name, (sure, doubtful) in sorted(paths.items())}
    return _Line(recording.name, recording.duration_s, rows)
