"""Testing models on labels that they have not seen, and learning how often they are right."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from rapidfuzz.distance import Levenshtein

from speechmani.base import PAUSE, Rows, map_workers
from speechmani.phones._logistic import fit_logistic
from speechmani.phones._passages import Passages
from speechmani.phones.decode._confidence import CUES, Calibration
from speechmani.phones.decode._pooling import Matrices
from speechmani.phones.decode._speech_model import SpeechModel
from speechmani.phones.prior._scores import PriorScores
from speechmani.phones.train._labels import Labels

FOLDS = 4
ENOUGH_TOKENS = 600
"""No further fold is fitted once this many tokens have been held out."""
_LONGEST_RUN = 40
_MOST_FRAMES = 30_000
_FIT_FRAMES = 12_000
_USUAL_OPEN_CHANCE = -1.2
_PRECISION = np.array([25.0, 10.0, 5.0, 10.0, 2.0])


@dataclass(frozen=True)
class HeldOut:
    """A model's decisions on held-out `tokens`, and on the `segments` that it decoded there.

    Each row has a decision's cues and, last, whether it was right. `errors` counts the phones
    changed, missed or added in each unbroken run of labels.
    """

    tokens: np.ndarray
    segments: np.ndarray
    errors: np.ndarray


def held_out_folds(labels: Labels, speakers: np.ndarray, seed: int) -> Iterator[np.ndarray]:
    """Hold out whole speakers if there are enough, since new voices are harder; else runs."""
    groups = np.unique(speakers, return_inverse=True)[1]
    if np.bincount(groups).max() > len(labels) / 2:
        groups = np.arange(len(labels)) // np.clip(len(labels) // (2 * FOLDS), 1, _LONGEST_RUN)
    fold_of = (np.random.default_rng(seed).permutation(groups.max() + 1) % FOLDS)[groups]
    for fold in range(FOLDS):
        if 0 < (fold_of == fold).sum() < len(labels) and (fold_of < fold).sum() < ENOUGH_TOKENS:
            yield fold_of == fold


def try_on(matrices: Matrices, test: tuple[Labels, SpeechModel]) -> HeldOut:
    """A decoded segment is right if the true phone at its middle is its label."""
    truth, model = test
    truth = truth[np.cumsum(truth.tokens.lengths) - truth.tokens.lengths < _MOST_FRAMES]
    firsts = np.flatnonzero(~truth.follows)
    runs = _runs(truth.tokens, firsts)
    tokens = model.classify(matrices, truth.phones, truth.tokens)
    segments = model.decode(matrices, runs)
    middles = runs.rows[segments.passage, 0] + segments.offsets.sum(axis=1) // 2
    order = np.argsort(truth.tokens.rows[:, 0])
    covering = order[np.searchsorted(truth.tokens.rows[order, 0], middles, side="right") - 1]
    is_named = np.array(truth.phones)[truth.classes] != PAUSE
    said = np.split(truth.classes, firsts[1:])
    heard = np.split(segments.classes, np.flatnonzero(np.diff(segments.passage)) + 1)
    return HeldOut(
        np.column_stack([tokens.cues, tokens.classes == truth.classes])[is_named],
        np.column_stack([segments.cues, segments.classes == truth.classes[covering]]),
        np.array(
            [Levenshtein.distance(a.tolist(), b.tolist()) for a, b in zip(said, heard, strict=True)]
        ),
    )


def fit_calibration(folds: Sequence[HeldOut], usual: Calibration) -> Calibration:
    """With few held-out decisions, the weights stay near the `usual` ones."""
    if not folds:
        return usual
    tokens = np.vstack([fold.tokens for fold in folds])
    segments = np.vstack([fold.segments for fold in folds])
    return Calibration(
        fit_logistic(tokens[:, :-1], tokens[:, -1], usual.tokens, _PRECISION),
        fit_logistic(segments[:, :-1], segments[:, -1], usual.segments, _PRECISION),
    )


def mean_open_chance(model: SpeechModel, matrices: Matrices, time: Passages, seed: int) -> float:
    """That cue's mean over the phones in a sample of the `time`. With none, it is a usual one."""
    found = map_workers(
        partial(model.decode, matrices), time.sample(_FIT_FRAMES, seed).batches(), "Checking"
    )
    cues = dict(
        zip(
            CUES,
            np.vstack([np.empty((0, len(CUES))), *(each.cues for each in found)]).T,
            strict=True,
        )
    )
    return float(np.append(cues["open chance"][cues["silence"] == 0], _USUAL_OPEN_CHANCE).mean())


def labels_misfit(prior: PriorScores, embedded: Rows, labels: Labels, seed: int) -> float:
    """The mean misfit of the labelled phones. It is shrunk to zero while they are few."""
    tokens = labels.tokens[~prior.is_silence[labels.classes]].sample(_FIT_FRAMES, seed)
    totals = map_workers(partial(_total_misfit, prior, embedded), tokens.batches(), "Checking")
    return sum(totals) / (len(tokens) + 10)


def _total_misfit(prior: PriorScores, embedded: Rows, tokens: Passages) -> float:
    return float(prior.fit(tokens.read(embedded), tokens.places).misfit.sum())


def _runs(tokens: Passages, firsts: np.ndarray) -> Passages:
    lasts = np.append(firsts[1:], len(tokens)) - 1
    rows = np.column_stack([tokens.rows[firsts, 0], tokens.rows[lasts, 1]])
    return replace(tokens[firsts], rows=rows)
