"""Conversations made from single sentences, and the scores of protocol D."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.ndimage import median_filter
from scipy.optimize import linear_sum_assignment

from speechmani.base import Segment
from speechmani.corpus import Annotation, Recording, TierKey, read_corpus, read_samples, read_table

RATE = 16_000
GAPS_S = (-0.6, 0.5)
MARKED_S = 5.0
_FRAME_S = 0.01


def mboshi_sentences(folder: Path, part: str) -> dict[str, list[Recording]]:
    """Each speaker's recordings in the set ``train`` or ``test``."""
    rows = read_table(folder / "transcripts.tsv", ["file", "set"])
    wanted = {row["file"] for row in rows if row["set"] == part}
    found: dict[str, list[Recording]] = {}
    for recording in read_corpus(folder / "audio").recordings:
        if recording.name in wanted:
            found.setdefault(recording.speaker, []).append(recording)
    return found


def trimmed(recording: Recording) -> np.ndarray:
    """The sentence without the silence at its ends, at a level that all share."""
    samples = read_samples(recording, 0, recording.duration_s, RATE)
    frames = samples[: len(samples) // 320 * 320].reshape(-1, 320)
    levels = 10 * np.log10((frames**2).mean(axis=1) + 1e-12)
    levels = median_filter(levels, 11, mode="constant", cval=-120)  # A click is not speech.
    is_loud = levels >= min(max(levels.max() - 30, np.quantile(levels, 0.05) + 10), levels.max())
    first, last = np.flatnonzero(is_loud)[[0, -1]]
    sound = frames[first : last + 1].ravel()
    return 0.05 * sound / sound.std()


def conversation(
    sentences: Mapping[str, Sequence[np.ndarray]], seed: int
) -> tuple[np.ndarray, list[Segment]]:
    """The speakers take turns until all is said. A turn's label is its sentence's number."""
    random, left = (
        np.random.default_rng(seed),
        {k: list(range(len(v))) for k, v in sentences.items()},
    )
    turns: list[Segment] = []
    reached = dict.fromkeys(sentences, 0.0)
    while any(left.values()):
        last = turns[-1] if turns else Segment(0, 0, "")
        ready = [name for name in left if left[name] and name != last.speaker] or [last.speaker]
        weights = np.array([len(left[name]) for name in ready])
        name = ready[random.choice(len(ready), p=weights / weights.sum())]
        gap_s = random.uniform(*GAPS_S)
        # Nobody overlaps with themselves.
        start = max(max(reached.values()) + gap_s, reached[name] + 0.1, last.start + 0.3)
        number, start = left[name].pop(0), round(start, 3)
        reached[name] = start + len(sentences[name][number]) / RATE
        turns.append(Segment(start, reached[name], str(number), speaker=name))
    sound = random.standard_normal(round((max(reached.values()) + 0.5) * RATE), np.float32) * 1e-4
    for turn in turns:
        said = sentences[turn.speaker][int(turn.label)]
        sound[round(turn.start * RATE) :][: len(said)] += said
    return sound, turns


def first_seconds(truth: Sequence[Segment]) -> Annotation:
    """Each speaker's first five seconds, as the turns that a user would mark."""
    tiers: dict[TierKey, list[Segment]] = {}
    for turn in sorted(truth, key=lambda turn: turn.start):
        own = tiers.setdefault(TierKey(turn.speaker, "turns"), [])
        if (left_s := MARKED_S - sum(each.duration_s for each in own)) > 0.05:
            own.append(replace(turn, label=turn.speaker, end=min(turn.end, turn.start + left_s)))
    return Annotation.from_tiers(tiers)


@dataclass(frozen=True)
class Errors:
    """`missed`, `false` and `confused` are percentages of all speakers' time, with no collar.

    `wrong` is the percentage of the time in which one person talks that went only to others.
    """

    missed: float
    false: float
    confused: float
    wrong: float
    is_count_right: bool

    @property
    def diarization(self) -> float:
        return self.missed + self.false + self.confused


def errors(truth: Sequence[Segment], found: Sequence[Segment], marked: Sequence[Segment]) -> Errors:
    """Names are matched one to one at their best, but a marked name only with itself."""
    size = round(max(turn.end for turn in (*truth, *found)) / _FRAME_S) + 1
    (names, true), (guesses, said) = _activity(truth, size), _activity(found, size)
    is_scored = ~_activity(marked, size)[1].any(axis=1)
    true, said = true[is_scored], said[is_scored]
    shared = true.T.astype(float) @ said
    is_same = np.array([[name == guess for guess in guesses] for name in names], bool)
    rows, columns = linear_sum_assignment(shared + size * is_same * bool(marked), maximize=True)
    right = (true[:, rows] & said[:, columns]).sum(axis=1)
    talkers, claimed = true.sum(axis=1), said.sum(axis=1)
    total, is_alone = max(talkers.sum(), 1), talkers == 1
    return Errors(
        missed=100 * np.maximum(talkers - claimed, 0).sum() / total,
        false=100 * np.maximum(claimed - talkers, 0).sum() / total,
        confused=100 * (np.minimum(talkers, claimed) - right).sum() / total,
        wrong=100 * (is_alone & (claimed > 0) & (right == 0)).sum() / max(is_alone.sum(), 1),
        is_count_right=len(names) == len(guesses),
    )


def _activity(turns: Sequence[Segment], size: int) -> tuple[list[str], np.ndarray]:
    names = sorted({turn.speaker for turn in turns})
    is_talking = np.zeros((size, len(names)), bool)
    for turn in turns:
        frames = slice(round(turn.start / _FRAME_S), round(turn.end / _FRAME_S))
        is_talking[frames, names.index(turn.speaker)] = True
    return names, is_talking
