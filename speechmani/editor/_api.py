"""The answers to the page's requests. page/types.js describes them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import msgspec

from speechmani.base import Segment
from speechmani.corpus import LEVELS, Level, TierKey, around_middle, is_silence, overlapping
from speechmani.editor import _overviews as overviews
from speechmani.editor import _places as places
from speechmani.editor._document import Snapshot
from speechmani.editor._documents import NotFoundError
from speechmani.editor._error_estimate import doubt_of
from speechmani.editor._learner import Place
from speechmani.editor._patches import gap
from speechmani.editor._session import Edit, Session
from speechmani.editor._signal import Signal
from speechmani.editor._speaker_changes import SpeakerChange

MOST_GUESSES = 5
_OVERVIEW_PIECES = 200


@dataclass(frozen=True)
class _Next:
    level: Level
    avoided: list[Place]


class Api:
    """A recording is only ever looked up by its name, so no request can name another file."""

    def __init__(self, session: Session, folder_key: str) -> None:
        self._session, self._folder_key = session, folder_key
        documents = session.documents
        self._signal = lru_cache(256)(lambda name: Signal(documents.refreshed(name).original))
        self._overview = lru_cache(4)(_overview)

    def get(self, name: str, query: Mapping[str, str]) -> Any:
        """Plain values or bytes. An unknown name raises NotFoundError, a bad number ValueError."""
        session = self._session
        match name:
            case "corpus":
                folder = {"name": session.corpus.root.name, "folder_key": self._folder_key}
                return folder | {"unit": session.unit}
            case "recordings":
                summaries = map(self._summary, session.documents.values())
                return [each for each in summaries if each["speakers"]]
            case "tokens":
                return overviews.gallery(session, query.get("phone"))
            case "vowel-chart":
                return overviews.vowel_chart(session, query.get("speaker", ""))
            case "sound-map":
                return overviews.sound_map(session, query.get("speaker", ""))
            case "letters":
                vocabulary = session.vocabulary
                return {"letters": vocabulary.letters, "has_digits": vocabulary.has_digits}
        return self._about_place(name, msgspec.convert(dict(query), Place, strict=False), query)

    def post(self, name: str, body: bytes) -> Any:
        session = self._session
        match name:
            case "edits":
                return session.edit(msgspec.json.decode(body, type=list[Edit]))
            case "next":
                asked = msgspec.json.decode(body, type=_Next)
                return places.next_place(session.documents, asked.level, asked.avoided)
            case "speaker-patches":
                return msgspec.json.decode(body, type=SpeakerChange).patches(session.documents)
            case "tokens-now":
                revision = session.documents.revision
                tokens = msgspec.json.decode(body, type=list[places.Token])
                if any(token.recording not in session.documents for token in tokens):
                    raise NotFoundError(name)
                return {"revision": revision, "tokens": overviews.as_they_are_now(session, tokens)}
        raise NotFoundError(name)

    def _about_place(self, name: str, place: Place, query: Mapping[str, str]) -> Any:
        session, span = self._session, (place.start, place.end)
        documents = session.documents
        match name:
            case "status":
                return session.status(int(query.get("after", -1)), place)
            case "annotation":
                return self._annotation(place)
            case "guesses":
                return self._guesses(place)
            case "words":
                return self._offers(place, query.get("previous", ""), query.get("word", ""))
            case "search":
                return places.search(documents, query.get("text", ""), place, "backwards" in query)
            case "utterances":
                revision = documents.revision
                found = places.utterances_around(documents, place, "unchecked" in query)
                return found | {"revision": revision}
            case "spectrogram" if "columns" in query:
                return self._signal(place.recording).spectrogram(*span, int(query["columns"]))
            case "spectrogram" | "waveform" | "tracks" | "sound":
                return getattr(self._signal(place.recording), name)(*span)
        raise NotFoundError(name)

    def _summary(self, snapshot: Snapshot) -> dict[str, Any]:
        recording, counts = snapshot.recording, self._session.counts(snapshot)
        return {
            "name": recording.name,
            "duration": recording.duration_s,
            "checked": counts.checked / max(counts.checked + counts.left, 1),
            "speakers": [s or recording.speaker for s in snapshot.speakers if snapshot.wants(s)],
        }

    def _annotation(self, place: Place) -> dict[str, Any]:
        document = self._session.documents.refreshed(place.recording)
        revision, snapshot = self._session.documents.revision, document.snapshot
        span, unit = gap(place.start, place.end), self._session.unit
        return {
            "revision": revision,
            "levels": [level for level in LEVELS if snapshot.recording.annotation[level]],
            "tiers": [
                key._asdict() | {"intervals": snapshot.intervals(key, place.start, place.end)}
                for speaker in snapshot.speakers
                for key in (TierKey(speaker, level) for level in LEVELS)
                if speaker or key.level != "turns"
            ],
            "others": [
                {"name": tier.name, "segments": overlapping(tier.segments, span)}
                for tier in snapshot.other_tiers
            ],
            "overview": self._overview(snapshot, "utterances" if unit == "words" else unit),
        }

    def _offers(self, place: Place, previous: str, word: str) -> list[dict[str, Any]]:
        """The `place` is the word's, or its utterance's. With no word, this only gets ready."""
        session, span = self._session, replace(gap(place.start, place.end), speaker=place.speaker)
        tiers = session.documents.refreshed(place.recording).snapshot.tiers
        utterance = around_middle(tiers.get(TierKey(place.speaker, "utterances"), []), span) or span
        heard = session.texts.words_heard(place.recording, utterance) if session.texts else ()
        vocabulary = session.vocabulary
        offers = vocabulary.offers(previous, word, heard) if word else []
        return [each._asdict() | {"is_new": not vocabulary.knows(each.text)} for each in offers]

    def _guesses(self, place: Place) -> list[dict[str, Any]]:
        session = self._session
        session.learner.want(session.phones)
        recording = session.documents.refreshed(place.recording).snapshot.recording
        token = replace(gap(place.start, place.end), speaker=place.speaker)
        chances = list(session.phones.chances(recording, token).items())[:MOST_GUESSES]
        return [{"label": label, "probability": chance} for label, chance in chances]


def _overview(snapshot: Snapshot, level: Level) -> list[tuple[float, float] | None]:
    """For each piece of the recording, the share that is checked and the doubt about the rest."""
    tiers = [tier for key, tier in snapshot.tiers.items() if key.level == level]
    step_s = snapshot.recording.duration_s / _OVERVIEW_PIECES
    pieces = (gap(n * step_s, (n + 1) * step_s) for n in range(_OVERVIEW_PIECES))
    return [_state([s for tier in tiers for s in overlapping(tier, piece)]) for piece in pieces]


def _state(items: Sequence[Segment]) -> tuple[float, float] | None:
    if not (spoken := [item for item in items if not is_silence(item.label)]):
        return None
    doubts = [doubt_of(item) for item in spoken if not item.is_trusted]
    return 1 - len(doubts) / len(spoken), sum(doubts) / max(len(doubts), 1)
