"""What the network reads of an utterance: an encoder's frames, pitch, and the prior's view."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from speechmani.base import PAUSE, Rows
from speechmani.corpus import Recording
from speechmani.features import Frames, digest
from speechmani.phones.decode._states import STATES
from speechmani.phones.prior._network import PriorNetwork
from speechmani.phones.prior._prior import Prior
from speechmani.phones.prior._scores import COMMON_SOUNDS, PriorScores, embedding
from speechmani.phones.transcribe._ctc import BLANK
from speechmani.phones.transcribe._language_model import SPACE
from speechmani.phones.transcribe._letters import is_tone
from speechmani.phones.transcribe._orthography import Orthography
from speechmani.phones.transcribe._pitch import PITCH_CUES, Pitch
from speechmani.phones.transcribe._utterances import Utterance

STRIDE = 2
"""The network scores every second frame."""
STEP_S = STRIDE * Frames.step_s

_BLANK_IN_EDGES, _SPACE_PER_BLANK, _FLOOR = 0.3, 0.3, 0.005


class Heard(NamedTuple):
    """One utterance, with a row every `STEP_S`. Without a prior, `embedded` has no columns."""

    encoded: np.ndarray
    pitch: np.ndarray
    embedded: np.ndarray


@dataclass(frozen=True, eq=False)
class Inputs:
    """Handles on the cache. An utterance is read when it is needed, so memory stays bounded."""

    frames: Frames
    pitch: Pitch
    embedded: Rows | None

    @classmethod
    def of(
        cls, frames: Frames, recordings: Sequence[Recording], prior: PriorNetwork | None
    ) -> Self:
        return cls(
            frames, Pitch.of(frames, recordings), embedding(prior, frames) if prior else None
        )

    @property
    def width(self) -> int:
        """The number of all the columns that `read` gives."""
        embedding = self.frames.sources[0].embedding
        encoded = embedding.width if embedding else self.frames.matrix.shape[1]
        return encoded + PITCH_CUES + (0 if self.embedded is None else self.embedded.shape[1])

    def read(self, utterance: Utterance, speed: float = 1.0, phase: float = 0.0) -> Heard:
        """As if it were said `speed` times as fast. A `phase` of 1 starts one row later."""
        recording, span = utterance.recording, self.frames.span(utterance.recording)
        first, stop = (time / Frames.step_s for time in (utterance.start, utterance.end))
        places = np.arange(first, max(stop, first + 1), STRIDE * speed) + STRIDE * phase
        rows = places.round().astype(int).clip(0, span.stop - span.start - 1)
        encoded, pitch = self.frames.standardised(recording, rows), self.pitch.cues(recording, rows)
        embedded = encoded[:, :0] if self.embedded is None else self.embedded[span.start + rows]
        return Heard(encoded, pitch, embedded)

    def key(self, utterance: Utterance) -> str:
        """A name for the utterance's sound, which stays when its file is renamed."""
        return digest(self.frames.origin(utterance.recording), round(utterance.start))[:12]

    def identity(self, utterance: Utterance) -> tuple[object, ...]:
        """What changes whenever the result of `read` would, and not with a file's name."""
        recording = utterance.recording
        voice = float(self.frames.statistics(recording).band_mean.sum())
        pitch = self.pitch.median(recording)
        return self.frames.origin(recording), utterance.start, utterance.end, voice, pitch


@dataclass(frozen=True, eq=False)
class PriorColumns:
    """The prior's scores for the network's columns, which the network learns to correct.

    `states` embed the states of the pause and the `sounds`, and `shares` says what each state adds
    to each column.
    """

    network: PriorNetwork
    credit: str
    sounds: tuple[str, ...]
    states: np.ndarray
    shares: np.ndarray

    @classmethod
    def of(cls, prior: Prior, orthography: Orthography) -> Self:
        sounds = tuple(sorted(set(orthography.sounds.values()) or COMMON_SOUNDS.split()))
        states = PriorScores.of(prior, [PAUSE, *sounds], {each: each for each in sounds}).states
        return cls(prior.network, prior.credit, sounds, states, _shares(sounds, orthography))

    def for_phones_of(self, orthography: Orthography) -> Self:
        return replace(self, shares=_shares(self.sounds, orthography))

    def scores(self, embedded: np.ndarray) -> np.ndarray:
        logits = embedded[:, :-1] @ self.states[:, :-1].T + self.states[:, -1]
        return np.log(special.softmax(logits, axis=1) @ self.shares + _FLOOR, dtype=np.float32)


def _shares(sounds: Sequence[str], orthography: Orthography) -> np.ndarray:
    """A phone of unknown sound gets the mean of all, which at least says when a phone is said."""
    edges = _BLANK_IN_EDGES * np.array([1, 0, 1])
    shares = np.zeros((1 + len(sounds), STATES, len(orthography.phones)), np.float32)
    shares[0, :, BLANK], shares[1:, :, BLANK] = 1, edges
    for column, phone in enumerate(orthography.phones):
        if column == SPACE or is_tone(phone):
            shares[..., column] = _SPACE_PER_BLANK * shares[..., BLANK]
        elif (sound := orthography.sounds.get(phone, "")) in sounds:
            shares[1 + sounds.index(sound), :, column] = 1 - edges
        elif column != BLANK:
            shares[1:, :, column] = (1 - edges) / len(sounds)
    shares[0, :, SPACE] = 1  # A pause is as good as a space.
    return shares.reshape(-1, len(orthography.phones))
