"""The answers to the page's requests. page/types.js describes them."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any

import msgspec
import numpy as np

from speechmani.base import Segment
from speechmani.editor import _overviews as overviews
from speechmani.editor._document import Document, Patch, is_trusted, overlapping
from speechmani.editor._session import NotFoundError, Session
from speechmani.editor._signal import Signal

MOST_GUESSES = 5
_OVERVIEW_PIECES = 200


@dataclass(frozen=True)
class Place:
    recording: str
    start: float
    end: float


@dataclass(frozen=True)
class Edit:
    id: str
    recording: str
    patches: Annotated[list[Patch], msgspec.Meta(min_length=1)]
    overwrite: bool = False


class Api:
    """A recording is only ever looked up by its name, so no request can name another file."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._signal = lru_cache(maxsize=256)(lambda name: Signal(session.document(name).recording))

    def get(self, name: str, query: Mapping[str, str]) -> Any:
        """Plain values or bytes. An unknown name raises NotFoundError, a bad number ValueError."""
        session = self._session
        match name:
            case "corpus":
                key = hashlib.sha256(bytes(session.results.folder.resolve())).hexdigest()[:16]
                return {"name": session.corpus.root.name, "folder_key": key}
            case "recordings":
                return [_summary(document) for document in session.documents.values()]
            case "tokens":
                return overviews.gallery(session, query.get("phone"))
            case "vowel-chart":
                return overviews.vowel_chart(session)
            case "sound-map":
                return overviews.manifold_map(session)
        return self._about_place(name, msgspec.convert(dict(query), Place, strict=False), query)

    def post(self, name: str, body: bytes) -> Any:
        match name:
            case "edits":
                edit = msgspec.json.decode(body, type=Edit)
                saved = self._session.edit(
                    edit.id, edit.recording, edit.patches, overwrite=edit.overwrite
                )
                return {"revision": saved}
            case "next":
                avoided = msgspec.json.decode(body, type=list[Place])
                found = self._session.next(
                    (each.recording, each.start, each.end) for each in avoided
                )
                return found and Place(*found)
        raise NotFoundError(name)

    def _about_place(self, name: str, place: Place, query: Mapping[str, str]) -> Any:
        session, span = self._session, (place.start, place.end)
        match name:
            case "status":
                return session.status(int(query.get("after", -1)), place.recording, *span)
            case "excerpt":
                revision = session.revision
                return _excerpt(session.document(place.recording), *span) | {"revision": revision}
            case "guesses":
                return self._guesses(place)
            case "spectrogram" if "columns" in query:
                return self._signal(place.recording).spectrogram(*span, int(query["columns"]))
            case "spectrogram" | "waveform" | "tracks" | "sound":
                return getattr(self._signal(place.recording), name)(*span)
        raise NotFoundError(name)

    def _guesses(self, place: Place) -> list[dict[str, Any]]:
        if not self._session.fits:
            return []
        token = Segment(place.start, place.end, "")
        [chances] = self._session.labeller.phone_probabilities(place.recording, [token])
        return [{"label": label, "probability": p} for label, p in chances.items() if label][
            :MOST_GUESSES
        ]


def _summary(document: Document) -> dict[str, Any]:
    duration = document.recording.duration_s
    checked = sum(each.duration_s for each in document.intervals if is_trusted(each))
    return {"name": document.recording.name, "duration": duration, "checked": checked / duration}


def _excerpt(document: Document, start: float, end: float) -> dict[str, Any]:
    intervals = document.intervals
    middles = (np.arange(_OVERVIEW_PIECES) + 0.5) / _OVERVIEW_PIECES * document.recording.duration_s
    places = np.searchsorted([each.start for each in intervals], middles, "right") - 1
    others = (
        (t.name, [s for s in t.segments if s.start < end and s.end > start])
        for t in document.others
    )
    return {
        "tier": document.tier,
        "intervals": overlapping(intervals, start, end),
        "others": [{"name": name, "segments": segments} for name, segments in others],
        "overview": [
            (1, 0) if is_trusted(each) else (0, 1 - (each.confidence or 1))
            for each in (intervals[n] for n in places)
        ],
    }
