"""Choosing the tokens that are most worth labelling."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.stats import rankdata

from speechmani.base import UNKNOWN, Segment
from speechmani.corpus import Recording, is_silence
from speechmani.features import Frames, token_vectors
from speechmani.phones._intervals import SLACK_S, Intervals
from speechmani.phones._model import PhoneModel
from speechmani.phones.discover._candidate_tokens import pieces, proposed_tokens
from speechmani.phones.discover._k_means import representatives
from speechmani.phones.train._learning import Learning
from speechmani.phones.train._token_cues import weighted_by_labels
from speechmani.phones.train._token_space import GRAPH_TOKENS, TokenSpace
from speechmani.phones.train._trainer import is_of_tokens

SEARCHED_S = 2 * 3600.0
"""Beyond this much unsegmented speech, stretches are sought in minutes drawn at random."""

_STRENGTH = 100.0
_DIMENSIONS = 200


def choose_tokens(
    frames: Frames,
    recordings: Sequence[Recording],
    budget: int,
    avoided: Sequence[Sequence[Segment]] | None = None,
    *,
    seed: int = 0,
    model: PhoneModel | None = None,
) -> list[tuple[Recording, Segment]]:
    """Up to `budget` unlabelled tokens, or stretches of unsegmented speech, the most useful first.

    None overlaps a given label, anything that a worksheet has already offered, or the time that is
    to be `avoided` in each recording. With a `model`, the stretches are segments that it decodes,
    which are more often one whole phone.
    """
    spans = _searched(recordings, seed)
    if model is None:
        proposed = proposed_tokens(frames, recordings, spans)
    else:
        proposed = _decoded_tokens(model, frames, recordings, spans)
    segments = [[*_own_tokens(r), *more] for r, more in zip(recordings, proposed, strict=True)]
    tokens = [
        (r, segment) for r, each in zip(recordings, segments, strict=True) for segment in each
    ]
    labels = np.array([segment.label for _, segment in tokens])
    avoided = avoided or [()] * len(recordings)
    is_barred = np.concatenate(
        [
            Intervals.merged([*recording.offered, *barred]).overlap_s(each) > SLACK_S
            for recording, each, barred in zip(recordings, segments, avoided, strict=True)
        ]
    )
    is_open = (labels == UNKNOWN) & ~is_barred
    if is_open.sum() <= budget:
        return [tokens[number] for number in np.flatnonzero(is_open)]
    vectors = token_vectors(frames, recordings, segments)
    if is_of_tokens(recordings):
        vectors = weighted_by_labels(frames, recordings, segments, vectors)
    space = TokenSpace(vectors, Learning(seed=seed))
    return [tokens[n] for n in choose_vectors(space, vectors, labels, is_open, budget, seed=seed)]


def choose_vectors(
    space: TokenSpace,
    vectors: np.ndarray,
    labels: np.ndarray,
    is_open: np.ndarray,
    budget: int,
    *,
    seed: int,
) -> np.ndarray:
    """The numbers of the open tokens that best cover what the others do not.

    Far from every label is where a phone not yet seen would be. Once there are two phones, a token
    also counts for more the closer its two best scores are.
    """
    random = np.random.default_rng(seed)
    candidates = random.permutation(np.flatnonzero(is_open))[:GRAPH_TOKENS]
    settled = random.permutation(np.flatnonzero(~is_open))[:GRAPH_TOKENS]
    weights = np.ones(len(candidates))
    labelled = settled[labels[settled] != UNKNOWN]
    phones, classes = np.unique(labels[labelled], return_inverse=True)
    if len(phones) > 1:
        scores = np.sort(space.scores(vectors[labelled], classes)(vectors[candidates]), axis=1)
        weights = (rankdata(scores[:, -2] - scores[:, -1]) / len(candidates)) ** 2

    # Compare directions only: the length mostly says how clear a token is, not what it is.
    points = space.embedding(_STRENGTH, _DIMENSIONS).on_workers(vectors[np.r_[candidates, settled]])
    points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-12)
    open_points, settled_points = np.split(points, [len(candidates)])
    return candidates[representatives(open_points, weights, settled_points, budget, seed=seed)]


def _decoded_tokens(
    model: PhoneModel,
    frames: Frames,
    recordings: Sequence[Recording],
    spans: Sequence[tuple[Recording, Segment]],
) -> list[list[Segment]]:
    free: dict[str, list[Segment]] = {recording.name: [] for recording in recordings}
    for recording, span in spans:
        free[recording.name].append(span)
    found = []
    for recording, tier in zip(recordings, model.label(frames, recordings), strict=True):
        phones = [s for s in tier if s.confidence is not None and not is_silence(s.label)]
        inside_s = Intervals.of(free[recording.name]).overlap_s(phones)
        whole = (s for s, time in zip(phones, inside_s, strict=True) if time > s.duration_s - 1e-4)
        found.append([Segment(s.start, s.end, UNKNOWN) for s in whole])
    return found


def _own_tokens(recording: Recording) -> list[Segment]:
    """The recording's segments, and the stretches that were offered and left blank."""
    taken = Intervals.of(recording.segments).overlap_s(recording.offered)
    blank = [s for s, time in zip(recording.offered, taken, strict=True) if time <= SLACK_S]
    return [*recording.segments, *blank]


def _searched(recordings: Sequence[Recording], seed: int) -> list[tuple[Recording, Segment]]:
    spans = [(recording, span) for recording in recordings for span in _free_time(recording)]
    order = np.random.default_rng(seed).permutation(len(spans))
    within = np.cumsum([spans[number][1].duration_s for number in order]) <= SEARCHED_S
    return [spans[number] for number in np.sort(order[within])]


def _free_time(recording: Recording) -> Iterator[Segment]:
    # Whoever marked the tokens in a recording has said what in it is to be labelled.
    if recording.tokens_only or any(s.label == UNKNOWN for s in recording.segments):
        return
    taken = Intervals.merged([*recording.segments, *recording.offered])
    for start, end in taken.rest(0.0, recording.duration_s).edges:
        yield from pieces(start, end)
