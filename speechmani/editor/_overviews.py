"""Views of many tokens at once: one phone's, the vowel chart, and the map of the sounds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from speechmani.base import counted
from speechmani.corpus import TierKey, around_middle
from speechmani.editor._places import Token, tokens_at
from speechmani.editor._session import Session
from speechmani.learn import LaplacianEigenmaps
from speechmani.measure import MIDDLE, Flag, LabelledToken, label_parts, measure_tokens
from speechmani.report import spread

MOST_IN_CHART = 600
_FEWEST_FOR_MAP = 20
_OF_THE_LABEL = Flag.OUTLIER, Flag.DOUBTFUL_LABEL
"""These flags cast no doubt on the measurement."""


def gallery(session: Session, phone: str | None) -> dict[str, Any]:
    """A phone's tokens, those furthest from its mean first."""
    tokens = list(tokens_at(session.documents, "phones"))
    counts = Counter(token.interval.label for token in tokens)
    phone = phone if phone in counts else max(counts, key=counts.__getitem__, default="")
    own = [token for token in tokens if token.interval.label == phone]
    session.learner.want(session.phones)
    if is_sorted := session.phones.is_fitted and bool(own):
        vectors = _vectors(session, own)
        own = [own[n] for n in np.argsort(-np.linalg.norm(vectors - vectors.mean(axis=0), axis=1))]
    return {"phone": phone, "counts": sorted(counts.items()), "tokens": own, "sorted": is_sorted}


def as_they_are_now(session: Session, tokens: Sequence[Token]) -> list[Token]:
    """What stands at the middle of each token, after later edits and guesses."""
    tiers = (
        session.documents[t.recording].tiers.get(TierKey(t.speaker, t.level), []) for t in tokens
    )
    return [
        replace(token, interval=around_middle(tier, token.interval) or token.interval)
        for token, tier in zip(tokens, tiers, strict=True)
    ]


def vowel_chart(session: Session, speaker: str) -> dict[str, Any]:
    tokens = _spoken_by(session, speaker)
    labels = sorted({token.interval.label for token in tokens})
    kinds = {label: each.kind for label, each in zip(labels, label_parts(labels), strict=True)}
    vowels = [token for token in tokens if kinds[token.interval.label] in ("vowel", "")]
    labelled = []
    for token in _some(vowels):
        recording = session.documents[token.recording].recording
        channel = recording.annotation.channel_of(token.speaker) or recording.channel
        heard = replace(recording, channel=channel)
        labelled.append(LabelledToken(heard, token.interval, _speaker_of(session, token)))
    if not labelled:
        return _scatter([], np.empty((0, 2)), "There is no vowel yet.")
    found = measure_tokens(
        list({t.recording.name: t.recording for t in labelled}.values()), labelled
    )
    positions = found.formants_hz[:, MIDDLE, 1::-1]
    rows = np.flatnonzero(found.is_vowel & ~np.isnan(positions).any(axis=1)).tolist()
    shown = [
        Token(each.recording.name, each.segment.speaker, "phones", each.segment)
        for each in (found.tokens[n] for n in rows)
    ]
    flags = [flag for flag in Flag if flag.excludes and flag not in _OF_THE_LABEL]
    caption = (
        f"{_share(shown, vowels, 'vowel')}, at the midpoint. A ring is a doubtful measurement."
    )
    return _scatter(shown, positions[rows], caption) | {
        "doubts": [", ".join(flag for flag in flags if found.flagged[flag][n]) for n in rows]
    }


def sound_map(session: Session, speaker: str) -> dict[str, Any]:
    every = _spoken_by(session, speaker)
    tokens = _some(every)
    session.learner.want(session.phones)
    if not session.phones.is_fitted or len(tokens) < _FEWEST_FOR_MAP:
        return _scatter([], np.empty((0, 2)), "The map needs a fitted model and twenty tokens.")
    embedding = LaplacianEigenmaps(n_components=2, n_neighbors=_FEWEST_FOR_MAP - 1)
    caption = "Those that sound alike lie together, so a stray colour may be a wrong label."
    positions = embedding.fit_transform(_vectors(session, tokens))
    return _scatter(tokens, positions, f"{_share(tokens, every, 'token')}. {caption}")


def _speaker_of(session: Session, token: Token) -> str:
    return token.speaker or session.documents[token.recording].recording.speaker


def _spoken_by(session: Session, speaker: str) -> list[Token]:
    tokens = tokens_at(session.documents, "phones")
    return [token for token in tokens if speaker in ("", _speaker_of(session, token))]


def _some(tokens: Sequence[Token]) -> list[Token]:
    return [tokens[n] for n in spread(len(tokens), MOST_IN_CHART)]


def _share(shown: Sequence[Token], every: Sequence[Token], noun: str) -> str:
    whole = counted(len(every), noun)
    how = ", evenly spread" if len(every) > MOST_IN_CHART else ""
    return whole if len(shown) == len(every) else f"{len(shown)} of {whole}{how}"


def _vectors(session: Session, tokens: Sequence[Token]) -> np.ndarray:
    documents = session.documents
    return session.phones.vectors([(documents[t.recording].recording, t.interval) for t in tokens])


def _scatter(tokens: Sequence[Token], positions: np.ndarray, caption: str) -> dict[str, Any]:
    return {"tokens": tokens, "positions": positions.tolist(), "doubts": [], "caption": caption}
