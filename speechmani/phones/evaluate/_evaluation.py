"""Held-out accuracy and learning curves, beside a baseline that learns from the labels alone."""

import math
import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from scipy import special

from speechmani.base import Segment, map_workers, track
from speechmani.corpus import Corpus, Recording
from speechmani.features import Frames
from speechmani.phones.evaluate._folds import FOLDS, Excerpt, Fold, HeldOut, labelled_tokens, split
from speechmani.phones.evaluate._scoring import Scores
from speechmani.phones.evaluate._trials import Answers, FoldTest, has_no_boundaries
from speechmani.phones.train._learning import Learning
from speechmani.phones.train._unlabelled_audio import UnlabelledChoice

SHARES = (1 / 9, 1 / 3, 1.0)
CONFIDENCE = 0.95
_SIDE_BY_SIDE_FRAMES = 60_000
"""A small corpus's folds run side by side. A large one's steps fill the workers by themselves."""


@dataclass(frozen=True)
class Trial:
    """One draw of a `share` of one fold's labels, learned from with and without the graph."""

    fold: int
    share: float
    draw: int
    labelled_tokens: int
    labelled_s: float
    scores: Scores = field(repr=False)
    baseline: Scores = field(repr=False)


@dataclass(frozen=True)
class Example:
    """A held-out excerpt, and what was predicted for it from all of its fold's labels."""

    excerpt: Excerpt
    predicted: tuple[Segment, ...]


@dataclass(frozen=True)
class Evaluation:
    """What cross-validation found.

    Attributes
    ----------
    verdict
        One sentence on whether the unlabelled audio helped.
    held_out
        ``"speakers"``, ``"recordings"`` or ``"stretches of time"``.
    tokens_only
        Whether the corpus is of separate tokens, so that no boundaries were sought.
    scores, with_unlabelled, baseline
        Of the model that `train` would save, the one that uses the unlabelled audio, and the one
        that does not: with all of each fold's labels, pooled over the folds. Token accuracy,
        confusions and the scores per phone are with the true boundaries given.
    chance
        The token accuracy of always answering with the commonest phone.
    unseen
        The share of held-out tokens whose phone had no label in training.
    trials
        The points of the learning curves.
    choice
        One sentence on which of the two models `scores` are of.
    """

    verdict: str
    held_out: HeldOut
    tokens_only: bool
    scores: Scores = field(repr=False)
    baseline: Scores = field(repr=False)
    chance: float
    unseen: float
    trials: tuple[Trial, ...] = field(repr=False)
    with_unlabelled: Scores = field(repr=False)
    choice: str


def cross_validate(
    frames: Frames, corpus: Corpus, learning: Learning
) -> tuple[Evaluation, tuple[Fold, ...], list[Example]]:
    held_out, folds = split(corpus)
    tokens_only = has_no_boundaries(corpus.recordings)
    shares, repeats = _shares(folds), FOLDS // len(folds)
    draws = [(share, draw) for share in shares for draw in range(1 if share == 1 else repeats)]
    test = partial(_test_fold, frames, corpus.recordings, learning, draws)
    numbered = list(enumerate(folds, start=1))
    if len(frames.matrix) <= _SIDE_BY_SIDE_FRAMES:
        found = list(map_workers(test, numbered, "Testing the folds"))
    else:
        found = list(map(test, numbered))
    trials = [trial for each in found for trial in each.trials]
    examples = [
        Example(*pair)
        for fold, each in zip(folds, found, strict=True)
        for pair in zip(fold.test, each.chosen.free, strict=True)
    ]

    def pooled(answers: Iterable[Answers]) -> Scores:
        return sum(answers, Answers([], [], [])).scores()

    tested = _labels(part for fold in folds for part in fold.test)
    evaluation = Evaluation(
        verdict=verdict(trials, tokens_only),
        held_out=held_out,
        tokens_only=tokens_only,
        scores=pooled(each.chosen for each in found),
        baseline=pooled(each.baseline for each in found),
        chance=max(tested.values()) / tested.total(),
        unseen=sum(map(_unseen_tokens, folds)) / tested.total(),
        trials=tuple(trials),
        with_unlabelled=pooled(each.with_audio for each in found),
        choice=_choice(learning.unlabelled, [each.used for each in found]),
    )
    return evaluation, folds, examples


@dataclass(frozen=True)
class _FoldResult:
    """The answers are those from all of the fold's labels."""

    trials: list[Trial]
    with_audio: Answers
    baseline: Answers
    used: bool

    @property
    def chosen(self) -> Answers:
        return self.with_audio if self.used else self.baseline


def _test_fold(
    frames: Frames,
    recordings: Sequence[Recording],
    learning: Learning,
    draws: Sequence[tuple[float, int]],
    numbered: tuple[int, Fold],
) -> _FoldResult:
    number, fold = numbered
    test, trials = FoldTest(frames, recordings, fold, learning), []
    for share, draw in track(draws, f"Testing fold {number}", len(draws)):
        shown = test.draw_labels(share, np.random.default_rng([learning.seed, number, draw]))
        training = test.training(shown)
        ours, baseline = (
            test.answers(training.model(use, calibrate=share == 1)) for use in (True, False)
        )
        tokens = list(labelled_tokens(shown))
        size = len(tokens), sum(token.duration_s for token in tokens)
        trials.append(Trial(number, share, draw, *size, ours.scores(), baseline.scores()))
    return _FoldResult(trials, ours, baseline, training.choice.used)


def _choice(option: str, used: Sequence[bool]) -> str:
    if option != "auto":
        return UnlabelledChoice.asked(option).reason
    return (
        f"Deciding from its own training labels, --unlabelled auto used that audio in "
        f"{sum(used)} of {len(used)} folds. To decide yourself, set it to use or ignore."
    )


def _labels(excerpts: Iterable[Excerpt]) -> Counter[str]:
    return Counter(token.label for token in labelled_tokens(part.recording for part in excerpts))


def _shares(folds: Sequence[Fold]) -> list[float]:
    """The shares that leave a typical fold about one label for every two phones, or more."""
    labels = [_labels(fold.train) for fold in folds]
    per_phone = statistics.fmean(counts.total() / len(counts) for counts in labels)
    return [share for share in SHARES if share * per_phone >= 0.5]


def _unseen_tokens(fold: Fold) -> int:
    learned = _labels(fold.train)
    return sum(count for label, count in _labels(fold.test).items() if label not in learned)


def verdict(trials: Sequence[Trial], tokens_only: bool) -> str:
    """Say whether the graph beat the baseline, with the most labels and with the fewest.

    Draws in one fold share their test audio, so the interval is Student's over the folds' means.
    """

    def error(scores: Scores) -> float:
        return 1 - scores.token_accuracy if tokens_only else scores.phone_error_rate

    def clause(share: float) -> str:
        chosen = [trial for trial in trials if trial.share == share]
        changes = [
            statistics.fmean(
                100 * (error(t.scores) - error(t.baseline)) for t in chosen if t.fold == fold
            )
            for fold in {trial.fold for trial in chosen}
        ]
        change = statistics.fmean(changes)
        student = special.stdtrit(len(changes) - 1, (1 + CONFIDENCE) / 2)
        margin = student * statistics.stdev(changes) / math.sqrt(len(changes))
        effect = "helped" if change < 0 else "hurt"
        measure = "token error" if tokens_only else "phone error rate"
        return (
            f"{effect if abs(change) > margin else 'made no clear difference'} "
            f"({measure} {change:+.1f} ± {margin:.1f} points)"
        )

    fewest = min(trial.share for trial in trials)
    sentence = f"With all the labels, the unlabelled audio {clause(1.0)}"
    if fewest < 1:
        sentence += f"; with 1/{round(1 / fewest)} of them, it {clause(fewest)}"
    return sentence + "."
