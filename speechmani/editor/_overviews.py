"""Views of many tokens at once: one phone's, the vowel chart, and the map of the manifold."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np

from speechmani.base import Segment, SpeechmaniError
from speechmani.corpus import is_silence
from speechmani.editor._session import Session
from speechmani.features import token_vectors
from speechmani.learn import LaplacianEigenmaps
from speechmani.measure import MIDDLE, LabelledToken, measure_tokens
from speechmani.report import PALETTE, spread

MOST_IN_GALLERY = 240
MOST_IN_CHART = 600
_MOST_COMPARED = 5000
_FEWEST_FOR_MAP = 20

Token = tuple[str, Segment]


def gallery(session: Session, phone: str | None) -> dict[str, Any]:
    """A phone's tokens, those furthest from its mean first."""
    tokens = _tokens(session)
    counts = Counter(interval.label for _, interval in tokens)
    phone = phone if phone in counts else next(iter(sorted(counts)), "")
    own = _some([token for token in tokens if token[1].label == phone], _MOST_COMPARED)
    if session.fits and own:
        vectors = _vectors(session, own)
        own = [own[n] for n in np.argsort(-np.linalg.norm(vectors - vectors.mean(axis=0), axis=1))]
    return {
        "phone": phone,
        "counts": sorted(counts.items()),
        "tokens": _listed(own[:MOST_IN_GALLERY]),
    }


def vowel_chart(session: Session) -> dict[str, Any]:
    tokens = _tokens(session)[: 3 * MOST_IN_CHART]
    recordings = {name: session.documents[name].recording for name, _ in tokens}
    labelled = [
        LabelledToken(recordings[name], each, recordings[name].speaker) for name, each in tokens
    ]
    own = defaultdict(list)
    for name, interval in tokens:
        own[name].append(interval)
    found = measure_tokens([r.with_segments(own[name]) for name, r in recordings.items()], labelled)
    positions = found.formants_hz[:, MIDDLE, 1::-1]
    rows = np.flatnonzero(found.is_vowel & ~np.isnan(positions).any(axis=1)).tolist()
    shown: list[Any] = [(found.tokens[n].recording.name, found.tokens[n].segment) for n in rows]
    return _scatter(shown, positions[rows], "The first vowels of the corpus, at their midpoints.")


def manifold_map(session: Session) -> dict[str, Any]:
    tokens = _some(_tokens(session), MOST_IN_CHART)
    if not session.fits or len(tokens) < _FEWEST_FOR_MAP:
        return _scatter([], np.empty((0, 2)), "The map needs a fitted model and twenty tokens.")
    positions = LaplacianEigenmaps(n_components=2, n_neighbors=_FEWEST_FOR_MAP - 1).fit_transform(
        _vectors(session, tokens)
    )
    return _scatter(
        tokens,
        positions,
        "Tokens that sound alike lie together. A stray colour may be a wrong label.",
    )


def _tokens(session: Session) -> list[Token]:
    documents = session.documents.items()
    return [
        (name, s)
        for name, document in documents
        for s in document.intervals
        if not is_silence(s.label)
    ]


def _some(tokens: Sequence[Token], most: int) -> list[Token]:
    return [tokens[n] for n in spread(len(tokens), most)]


def _vectors(session: Session, tokens: Sequence[Token]) -> np.ndarray:
    recordings = [session.documents[name].recording for name, _ in tokens]
    if not all(each in session.labeller.frames_ for each in recordings):
        raise SpeechmaniError("Some of these recordings could not be read. Run `speechmani check`.")
    return token_vectors(session.labeller.frames_, recordings, [[each] for _, each in tokens])


def _listed(tokens: Sequence[Token]) -> list[dict[str, Any]]:
    return [{"recording": name, "interval": interval} for name, interval in tokens]


def _scatter(tokens: Sequence[Token], positions: np.ndarray, caption: str) -> dict[str, Any]:
    colours = dict(zip(sorted({each.label for _, each in tokens}), cycle(PALETTE)))
    return {
        "tokens": _listed(tokens),
        "positions": positions.tolist(),
        "colours": colours,
        "caption": caption,
    }
