"""Fitting the prior's weights by Adam. Each frame competes only within its language's phones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from speechmani.base import PAUSE, track
from speechmani.phones.decode._states import STATES
from speechmani.phones.prior._examples import TrainingExample
from speechmani.phones.prior._network import (
    HIDDEN,
    NARROW,
    OFFSETS,
    REACH,
    PriorNetwork,
    with_context,
)
from speechmani.phones.prior._phonetic_features import feature_matrix

VOICES, STRETCHES, STRETCH_FRAMES = 16, 3, 20
"""A step learns from this many voices, and from this many stretches of each."""
RATE = 2e-3
DECAY = 0.1
INPUT_DROPOUT, HIDDEN_DROPOUT, FEATURE_DROPOUT = 0.2, 0.25, 0.1
OFFSET_NOISE = 0.05
"""A speaker's mean depends on what was said, so each stretch is shifted by about this much."""
SMOOTHING = 0.05
CLOSURE_WEIGHT = 0.5
_PAUSE_CHANCE = 0.3


@dataclass(frozen=True, eq=False)
class _Sampler:
    """An example, its states' features, and the running chance that a stretch starts at a frame."""

    example: TrainingExample
    features: np.ndarray
    chances: np.ndarray

    @classmethod
    def of(cls, example: TrainingExample, names: Sequence[str]) -> "_Sampler":
        is_pause = example.classes[::2] == example.sounds.index(PAUSE)
        chances = np.where(is_pause, _PAUSE_CHANCE, 1).cumsum()
        return cls(example, feature_matrix(example.sounds, names), chances / chances[-1])

    def draw(self, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Stretches of frames with their context, and the rows of their targets."""
        first = np.searchsorted(self.chances, random.random((STRETCHES, 1))) - STRETCH_FRAMES // 2
        numbers = first + np.arange(-REACH, STRETCH_FRAMES + REACH + 1)
        frames = self.example.frames.take(numbers, axis=0, mode="clip").astype(np.float32)
        # The labeller reads frames a quarter and three quarters of the way between Whisper's.
        half = random.integers(2, size=(STRETCHES, 1))
        way = (0.25 + 0.5 * half[..., None]).astype(np.float32)
        rows = 2 * numbers[:, REACH : -REACH - 1] + half
        between = frames[:, :-1] + way * np.diff(frames, axis=1)
        return between, rows.ravel().clip(0, len(self.example.classes) - 1)


def train_network(
    start: PriorNetwork,
    names: Sequence[str],
    examples: Sequence[TrainingExample],
    chances: np.ndarray,
    *,
    steps: int,
    rate: float = RATE,
    seed: int = 0,
) -> PriorNetwork:
    """Go on from the weights `start`, whose features have these `names`.

    Each step draws its voices among the `examples` in proportion to their `chances`.
    """
    random = np.random.default_rng(seed)
    voices = [_Sampler.of(example, names) for example in examples]
    weights = PriorNetwork(**{name: array.copy() for name, array in start.arrays().items()})
    moments = {name: np.zeros((2, *a.shape), np.float32) for name, a in weights.arrays().items()}
    for step in track(range(1, steps + 1), "Learning the phones", steps):
        drawn = random.choice(len(voices), VOICES, p=chances / chances.sum())
        batch = draw_batch([voices[number] for number in drawn], random)
        gradients = loss_and_gradients(weights, batch)[1].arrays()
        size = rate * min(step / (0.05 * steps), (steps + 1 - step) / (0.95 * steps))
        for name, array in weights.arrays().items():
            mean, square = moments[name]
            mean += 0.1 * (gradients[name] - mean)
            square += 0.02 * (gradients[name] ** 2 - square)
            unbiased = (1 - 0.98**step) ** 0.5 / (1 - 0.9**step)
            array *= 1 - size * DECAY
            array -= size * unbiased * mean / (np.sqrt(square) + 1e-8)
    return weights


@dataclass(frozen=True, eq=False)
class Minibatch:
    """Stretches of `frames`, voice after voice, with each voice's `features` and `targets`.

    `kept` scales the hidden units, and is zero for those that are dropped.
    """

    frames: np.ndarray
    kept: np.ndarray
    closed: np.ndarray
    features: list[np.ndarray]
    targets: list[np.ndarray]


def draw_batch(voices: Sequence[_Sampler], random: np.random.Generator) -> Minibatch:
    def dropout(shape: tuple[int, ...], share: float) -> np.ndarray:
        return (random.random(shape, np.float32) >= share) / np.float32(1 - share)

    stretches, rows = zip(*(voice.draw(random) for voice in voices), strict=True)
    frames = np.concatenate(stretches)
    frames += OFFSET_NOISE * random.standard_normal(frames[:, :1].shape, np.float32)
    frames *= dropout(frames[:, :1].shape, INPUT_DROPOUT)
    examples = [voice.example for voice in voices]
    closed = np.concatenate([each.closed[at] for each, at in zip(examples, rows, strict=True)])
    return Minibatch(
        frames,
        dropout((len(closed), HIDDEN), HIDDEN_DROPOUT),
        closed,
        [voice.features * dropout(voice.features.shape, FEATURE_DROPOUT) for voice in voices],
        list(map(_targets, examples, rows)),
    )


def _targets(example: TrainingExample, rows: np.ndarray) -> np.ndarray:
    """A distribution over states for each row, or zeros where the sound is unknown."""
    classes, states = example.classes[rows], len(example.sounds) * STATES
    targets = np.full((len(rows), len(example.sounds), STATES), SMOOTHING / states, np.float32)
    targets[np.arange(len(rows)), classes] += (1 - SMOOTHING) * example.shares[rows]
    return targets.reshape(len(rows), states) * (classes >= 0)[:, None]


def loss_and_gradients(weights: PriorNetwork, batch: Minibatch) -> tuple[float, PriorNetwork]:
    """The mean cross-entropy of the states and of the closures, and its gradient."""
    inputs = batch.frames.reshape(-1, batch.frames.shape[-1])
    narrowed = (inputs @ weights.narrow).reshape(len(batch.frames), -1, NARROW)
    stacked = with_context(narrowed).reshape(len(batch.kept), -1)
    hidden = np.maximum(stacked @ weights.hidden + weights.hidden_bias, 0) * batch.kept
    embedded = hidden @ weights.embed
    features = np.vstack(batch.features)
    phone_hidden = np.maximum(features @ weights.phone_hidden, 0)
    loss, d_embedded, d_states = _cross_entropy(embedded, phone_hidden @ weights.phone_embed, batch)

    d_hidden = (d_embedded @ weights.embed.T) * batch.kept * (hidden > 0)
    d_stacked = (d_hidden @ weights.hidden.T).reshape(len(narrowed), -1, len(OFFSETS), NARROW)
    d_narrowed = np.zeros_like(narrowed)
    for place, offset in enumerate(OFFSETS):
        d_narrowed[:, REACH + offset :][:, : d_stacked.shape[1]] += d_stacked[:, :, place]
    return loss, PriorNetwork(
        narrow=inputs.T @ d_narrowed.reshape(-1, NARROW),
        hidden=stacked.T @ d_hidden,
        hidden_bias=d_hidden.sum(axis=0),
        embed=hidden.T @ d_embedded,
        phone_hidden=features.T @ ((d_states @ weights.phone_embed.T) * (phone_hidden > 0)),
        phone_embed=phone_hidden.T @ d_states,
    )


def _cross_entropy(
    embedded: np.ndarray, states: np.ndarray, batch: Minibatch
) -> tuple[float, np.ndarray, np.ndarray]:
    """The loss, and its gradients in the embeddings of the frames and of the states."""
    odds, is_stop = embedded[:, -1], CLOSURE_WEIGHT * (batch.closed >= 0)
    loss = is_stop @ (np.logaddexp(0, odds) - batch.closed * odds)
    frames_by_voice = np.split(embedded.copy(), len(batch.targets))
    states_by_voice = np.split(states, np.cumsum([len(each) for each in batch.features])[:-1])
    d_frames, d_states = [], []
    for frames, own, targets in zip(frames_by_voice, states_by_voice, batch.targets, strict=True):
        frames[:, -1] = 1  # to meet the states' biases
        logs = special.log_softmax(frames @ own.T, axis=1)
        loss -= np.vdot(targets, logs)
        errors = np.exp(logs) * targets.sum(axis=1, keepdims=True) - targets
        d_frames.append(errors @ own)
        d_states.append(errors.T @ frames)
    d_embedded = np.vstack(d_frames)
    d_embedded[:, -1] = is_stop * (special.expit(odds) - batch.closed)
    count = len(embedded)
    return float(loss) / count, d_embedded / count, np.vstack(d_states) / count
