"""A small convolutional network that scores each unit's phone, and the blank, every 20 ms."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import autograd.numpy as anp
import numpy as np
from scipy import special

from speechmani.phones.transcribe._inputs import Heard, PriorColumns
from speechmani.phones.transcribe._letters import is_tone, split_tone

Weights = dict[str, np.ndarray]


@dataclass(frozen=True, kw_only=True)
class Architecture:
    """The numbers that give a network's weights their meaning. A model's file carries them."""

    stacked: int = 2
    """The hidden layers take one step for this many rows, which divides their cost."""
    channels: int = 192
    dilations: tuple[int, ...] = (1, 2, 1, 3)
    pitch_gain: float = 3.0
    """A few columns of pitch would otherwise go unheard among hundreds."""
    prior_weight: float = 0.5


@dataclass(frozen=True, eq=False)
class Batch:
    """Utterances end to end, with gaps that no convolution reaches across.

    `inputs` and `is_speech` have a row for each hidden step. `start_scores` has one for each row
    that is scored, and utterance i has the rows ``places[i]`` of those.
    """

    inputs: np.ndarray
    is_speech: np.ndarray
    start_scores: np.ndarray
    places: Sequence[slice]


@dataclass(frozen=True, eq=False)
class Network:
    """Its output is added to the `prior`'s scores, so before any training it is the prior."""

    phones: tuple[str, ...]
    weights: Weights = field(repr=False)
    prior: PriorColumns | None = field(repr=False)
    architecture: Architecture = field(default_factory=Architecture)
    added_prior: float = 0.2
    """Training leans too little on the prior, so its scores are added again with this weight."""

    @classmethod
    def untrained(
        cls, phones: tuple[str, ...], prior: PriorColumns | None, width: int, seed: int
    ) -> Self:
        random, shape = np.random.default_rng(seed), Architecture()

        def matrix(rows: int, gain: float) -> np.ndarray:
            return gain * rows**-0.5 * random.standard_normal((rows, shape.channels), np.float32)

        weights = {"input": matrix(shape.stacked * width, 1.0)}
        weights |= {
            f"layer{n}": matrix(3 * shape.channels, 0.5) for n in range(len(shape.dilations))
        }
        weights |= {f"{name}_bias": np.zeros(shape.channels, np.float32) for name in list(weights)}
        parts = len(_parts(phones))
        weights["output"] = np.zeros((shape.channels, shape.stacked, parts), np.float32)
        weights["output_bias"] = np.zeros(parts, np.float32)
        return cls(phones, weights, prior, shape)

    @property
    def is_trained(self) -> bool:
        return bool(self.weights["output"].any())

    def told_apart(self, columns: np.ndarray) -> np.ndarray:
        """The `columns`, but the first in place of each that always scores as an earlier one.

        The prior hears no tones. A search that took ``a`` and ``á`` for two sounds would write
        ``aáaá`` for one long vowel.
        """
        if self.is_trained or self.prior is None:
            return columns
        _, firsts, kinds = np.unique(
            self.prior.shares, axis=1, return_index=True, return_inverse=True
        )
        return firsts[kinds.ravel()][columns]

    def with_phones(self, phones: tuple[str, ...], prior: PriorColumns | None) -> Self:
        """The same network with other columns. What it knows of a sound or a tone carries over."""
        old = {part: number for number, part in enumerate(_parts(self.phones))}
        taken = np.array([old.get(part, -1) for part in _parts(phones)])
        outputs = {n: self.weights[n][..., taken] * (taken >= 0) for n in ("output", "output_bias")}
        return replace(self, phones=phones, prior=prior, weights=self.weights | outputs)

    def require_shapes(self) -> None:
        """Raise ValueError if the weights, as a damaged file gives them, do not fit together."""
        embedded = np.zeros((1, self.prior.states.shape[1] if self.prior else 0), np.float32)
        width = len(self.weights["input"]) // self.architecture.stacked - embedded.shape[1]
        self.scores([Heard(np.zeros((1, width), np.float32), embedded[:, :0], embedded)])

    def scores(self, utterances: Sequence[Heard]) -> list[np.ndarray]:
        """Each utterance's log probabilities, with a row for each of its rows."""
        batch = self.batch(utterances)
        added = self.is_trained * self.added_prior / self.architecture.prior_weight
        logits = self.logits(self.weights, batch) + added * batch.start_scores
        logs = special.log_softmax(logits, axis=1)
        return [logs[rows] for rows in batch.places]

    def batch(self, utterances: Sequence[Heard]) -> Batch:
        shape, lengths = self.architecture, np.array([len(each.encoded) for each in utterances])
        steps = -(-lengths // shape.stacked) + max(shape.dilations)
        starts = shape.stacked * (steps.cumsum() - steps)
        places = [slice(a, a + n) for a, n in zip(starts.tolist(), lengths.tolist(), strict=True)]
        width = sum(part.shape[1] for part in utterances[0])
        inputs = np.zeros((shape.stacked * steps.sum(), width), np.float32)
        is_speech = np.zeros(len(inputs), np.float32)
        start_scores = np.zeros((len(inputs), len(self.phones)), np.float32)
        for heard, rows in zip(utterances, places, strict=True):
            parts = heard.encoded, shape.pitch_gain * heard.pitch, heard.embedded
            np.concatenate(parts, axis=1, out=inputs[rows])
            is_speech[rows] = 1
            if self.prior:
                start_scores[rows] = shape.prior_weight * self.prior.scores(heard.embedded)
        stacked = inputs.reshape(steps.sum(), -1)
        return Batch(stacked, is_speech[:: shape.stacked, None], start_scores, places)

    def logits(
        self, weights: Weights, batch: Batch, dropout: Sequence[np.ndarray] = ()
    ) -> np.ndarray:
        """In operations that autograd can follow. `dropout` scales each layer's units."""

        def normalised(rows: np.ndarray) -> np.ndarray:
            power = anp.sum(rows * rows, axis=1, keepdims=True) / rows.shape[1]
            return rows * (batch.is_speech * (power + 1e-5) ** -0.5)

        hidden = anp.dot(batch.inputs, weights["input"]) + weights["input_bias"]
        for n, dilation in enumerate(self.architecture.dilations):
            rows = normalised(hidden)
            taps = [anp.roll(rows, dilation, axis=0), rows, anp.roll(rows, -dilation, axis=0)]
            change = anp.dot(anp.concatenate(taps, axis=1), weights[f"layer{n}"])
            change = change + weights[f"layer{n}_bias"]
            hidden = hidden + change * ((change > 0) * (dropout[n] if dropout else np.float32(1)))
        output = anp.reshape(weights["output"], (self.architecture.channels, -1))
        parts = anp.reshape(anp.dot(normalised(hidden), output), (len(batch.start_scores), -1))
        return anp.dot(parts + weights["output_bias"], self._composition) + batch.start_scores

    @cached_property
    def _composition(self) -> np.ndarray:
        parts = _parts(self.phones)
        return np.array([[part.get(p, 0) for p in self.phones] for part in parts.values()], "f")


def _parts(phones: Sequence[str]) -> Mapping[tuple[str, str], Mapping[str, float]]:
    """What a phone's score is the sum of: its sound's, its tone's, and a little of its own.

    So a vowel is learned from all of its tones, and a tone from all of its vowels.
    """
    split = {phone: (phone, "") if is_tone(phone) else split_tone(phone) for phone in phones}
    bearers = {sound for sound, tone in split.values() if tone}
    parts: dict[tuple[str, str], dict[str, float]] = {}
    for phone, (sound, tone) in split.items():
        parts.setdefault(("sound", sound), {})[phone] = 1.0
        if sound in bearers:
            parts.setdefault(("tone", tone), {})[phone] = 1.0
            parts["own", phone] = {phone: 0.5}
    return parts
