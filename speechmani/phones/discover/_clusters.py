"""Candidate phone classes, found with no labels."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
from sklearn.metrics import normalized_mutual_info_score

from speechmani.base import PAUSE, UNKNOWN, Segment, SpeechmaniError, blocks, counted, step
from speechmani.corpus import Recording, Token
from speechmani.features import Frames, token_vectors
from speechmani.geometry import sample_rows
from speechmani.learn import SpectralClusterer
from speechmani.phones._intervals import SLACK_S, Intervals
from speechmani.phones.discover._candidate_tokens import pieces, proposed_tokens
from speechmani.phones.train._token_cues import weighted_by_labels
from speechmani.phones.train._trainer import is_of_tokens

FITTED_TOKENS = 20_000
LONG_GAP_S = 10.0
"""In a recording that has tokens, a shorter gap is taken as left out on purpose."""
CLEAR_STEP = 4.0
"""A number of clusters stands out when the next eigenvalue is this many times the last."""
CANDIDATES = (10, 60)
"""The range searched when no smaller number stands out: names can merge clusters, not split."""

_TYPICAL, _RANDOM = 4, 2


@dataclass(frozen=True)
class Cluster:
    """One class of sounds: its `name`, its `size` in tokens, and their median `duration_s`.

    `labels` counts the given labels among its tokens, the commonest first. `typical` tokens are
    those nearest its mean, from different speakers where possible; `random` ones show its range.

    >>> from speechmani.jobs import cluster, synth
    >>> _ = synth("recordings", "i a s", speakers=1, utterances=2)
    >>> largest = cluster("recordings", "clusters", clusters=4).clusters[0]
    >>> largest.name, len(largest.typical)
    ('c01', 4)
    """

    name: str
    size: int
    duration_s: float
    labels: tuple[tuple[str, int], ...]
    typical: tuple[Token, ...] = field(repr=False)
    random: tuple[Token, ...] = field(repr=False)


@dataclass(frozen=True)
class Discovery:
    """The clusters, and each recording's tokens under their names. With no labels, no scores."""

    clusters: tuple[Cluster, ...]
    segments: list[tuple[Segment, ...]]
    eigenvalues: np.ndarray
    is_clear: bool
    cut_tokens: int
    nmi: float | None
    purity: float | None


def find_clusters(
    frames: Frames, recordings: Sequence[Recording], count: int | None, *, seed: int
) -> Discovery:
    """Cluster the recordings' tokens, and the steady stretches of their unsegmented speech."""
    with step("Finding the tokens"):
        given = [[s for s in r.segments if s.label != PAUSE] for r in recordings]
        spans = [(r, span) for r in recordings for span in _unsegmented(r)]
        stretches = proposed_tokens(frames, recordings, spans)
        segments = [[*own, *cut] for own, cut in zip(given, stretches, strict=True)]
        tokens = [(r, s) for r, each in zip(recordings, segments, strict=True) for s in each]
        if len(tokens) < (needed := max(count or 0, 2)):
            raise SpeechmaniError(
                f"The recordings hold {counted(len(tokens), 'sound')} apart from pauses: too few "
                f"for {needed} clusters. Add recordings, or ask for fewer clusters."
            )
        vectors = token_vectors(frames, recordings, segments)
        # Where every token is labelled, the labels are there to score the clusters.
        if is_of_tokens(recordings) and any(s.label == UNKNOWN for _, s in tokens):
            vectors = weighted_by_labels(frames, recordings, segments, vectors)
    with step("Clustering"):
        clusterer = _fit(vectors[sample_rows(len(vectors), FITTED_TOKENS, seed)], count, seed)
        best, second, share = _place(clusterer, vectors)

    names = [f"c{number + 1:02}" for number in range(clusterer.n_clusters_)]
    named = (
        Segment(s.start, s.end, names[one], confidence, names[two] if one != two else None)
        for (_, s), one, two, confidence in zip(tokens, best, second, share.tolist(), strict=True)
    )
    results = [
        tuple(sorted([*islice(named, len(own)), *_joined(islice(named, len(cut)))], key=_start))
        for own, cut in zip(given, stretches, strict=True)
    ]
    rng = np.random.default_rng(seed)
    clusters = tuple(
        _describe(names[number], np.flatnonzero(best == number), tokens, vectors, rng)
        for number in np.unique(best)
    )
    labels = np.array([segment.label for _, segment in tokens], dtype=object)
    is_labelled = labels != UNKNOWN
    nmi = purity = None
    if len(set(labels[is_labelled])) > 1:
        nmi = float(normalized_mutual_info_score(labels[is_labelled], best[is_labelled]))
        purity = sum(c.labels[0][1] for c in clusters if c.labels) / int(is_labelled.sum())
    return Discovery(
        clusters=clusters,
        segments=results,
        eigenvalues=clusterer.eigenvalues_,
        is_clear=_is_clear(clusterer),
        cut_tokens=sum(map(len, stretches)),
        nmi=nmi,
        purity=purity,
    )


def _unsegmented(recording: Recording) -> Iterator[Segment]:
    if recording.tokens_only:
        return
    for start, end in Intervals.of(recording.segments).rest(0.0, recording.duration_s).edges:
        if not recording.segments or end - start >= LONG_GAP_S:
            yield from pieces(start, end)


def _fit(vectors: np.ndarray, count: int | None, seed: int) -> SpectralClusterer:
    fewest, most = CANDIDATES
    clusterer = SpectralClusterer(count or (2, most), random_state=seed).fit(vectors)
    fewest = min(fewest, len(vectors) // 20)
    if count is None and clusterer.n_clusters_ < fewest and not _is_clear(clusterer):
        clusterer.set_params(n_clusters=(fewest, most)).fit(vectors)
    return clusterer


def _is_clear(clusterer: SpectralClusterer) -> bool:
    around = clusterer.eigenvalues_[clusterer.n_clusters_ - 1 :][:2]
    return bool(around[-1] > CLEAR_STEP * around[0])


def _place(clusterer: SpectralClusterer, vectors: np.ndarray) -> list[np.ndarray]:
    """Each token's best cluster, its next best, and its share in the best."""
    parts = []
    for block in blocks(len(vectors), 2**24 // clusterer.n_clusters_):
        shares = clusterer.memberships(vectors[block])
        best, share = shares.argmax(axis=1), shares.max(axis=1)
        shares[np.arange(len(best)), best] = -1
        parts.append((best, shares.argmax(axis=1), share))
    return [np.concatenate(column) for column in zip(*parts, strict=True)]


def _joined(stretches: Iterator[Segment]) -> list[Segment]:
    """Touching stretches of one cluster are one sound, as sure as the longer of them."""
    joined: list[Segment] = []
    for new in stretches:
        if joined and joined[-1].label == new.label and new.start - joined[-1].end < SLACK_S:
            old = joined.pop()
            longer = old if old.duration_s >= new.duration_s else new
            new = replace(longer, start=old.start, end=new.end)
        joined.append(new)
    return joined


def _start(segment: Segment) -> float:
    return segment.start


def _describe(
    name: str,
    members: np.ndarray,
    tokens: list[tuple[Recording, Segment]],
    vectors: np.ndarray,
    rng: np.random.Generator,
) -> Cluster:
    distance = np.linalg.norm(vectors[members] - vectors[members].mean(axis=0), axis=1)
    own = [tokens[number] for number in members[np.argsort(distance, kind="stable")]]
    central = range(min(len(own), max(_TYPICAL, len(own) // 4)))
    first_of_speaker = {own[rank][0].speaker: rank for rank in reversed(central)}
    typical = list(dict.fromkeys([*sorted(first_of_speaker.values()), *central]))[:_TYPICAL]
    random = rng.permutation(np.delete(np.arange(len(own)), typical))[:_RANDOM]
    places = [Token.of(r, s) for r, s in own]
    return Cluster(
        name=name,
        size=len(own),
        duration_s=float(np.median([segment.duration_s for _, segment in own])),
        labels=tuple(Counter(s.label for _, s in own if s.label != UNKNOWN).most_common()),
        typical=tuple(places[rank] for rank in typical),
        random=tuple(places[rank] for rank in random),
    )
