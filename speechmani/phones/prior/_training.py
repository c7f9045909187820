"""Fitting the prior's weights by Adam. Each frame competes only within its language's phones."""

from collections.abc import Sequence
from dataclasses import dataclass

import autograd.numpy as anp
import numpy as np
from autograd import grad
from autograd.scipy.special import logsumexp

from speechmani.base import PAUSE, track
from speechmani.phones._adam import Adam
from speechmani.phones.decode._states import STATES
from speechmani.phones.prior._examples import TrainingExample
from speechmani.phones.prior._network import HIDDEN, REACH, PriorNetwork, with_context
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
    adam = Adam.at(start.arrays(), DECAY)
    for step in track(range(1, steps + 1), "Learning the phones", steps):
        drawn = random.choice(len(voices), VOICES, p=chances / chances.sum())
        batch = draw_batch([voices[number] for number in drawn], random)
        size = rate * min(step / (0.05 * steps), (steps + 1 - step) / (0.95 * steps))
        adam.step(grad(cross_entropy)(adam.weights, batch), size)
    return PriorNetwork(**adam.weights)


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


def cross_entropy(weights: dict[str, np.ndarray], batch: Minibatch) -> float:
    """The mean loss on the states and on the closures, in operations that autograd can follow."""
    count, length, width = batch.frames.shape
    narrowed = anp.dot(batch.frames.reshape(-1, width), weights["narrow"])
    # Taking the context by a product is quicker to differentiate than taking it by slices.
    context = with_context(np.eye(length, dtype=np.float32)).reshape(-1, length)
    stacked = (context @ narrowed.reshape(count, length, -1)).reshape(len(batch.kept), -1)
    hidden = _rectified(anp.dot(stacked, weights["hidden"]) + weights["hidden_bias"]) * batch.kept
    embedded = anp.dot(hidden, weights["embed"])
    phone_hidden = _rectified(anp.dot(np.vstack(batch.features), weights["phone_hidden"]))
    states = anp.dot(phone_hidden, weights["phone_embed"])

    odds, is_stop = embedded[:, -1], np.float32(CLOSURE_WEIGHT) * (batch.closed >= 0)
    loss = anp.sum(is_stop * (anp.logaddexp(0, odds) - odds * (batch.closed > 0)))
    # A last column of ones meets the states' biases.
    embedded = anp.concatenate([embedded[:, :-1], np.ones((len(odds), 1), np.float32)], axis=1)
    own_frames = anp.split(embedded, len(batch.targets))
    own_states = anp.split(states, np.cumsum([len(each) for each in batch.features])[:-1])
    for voice, targets in enumerate(batch.targets):
        logits = anp.dot(own_frames[voice], own_states[voice].T)
        loss = loss - anp.sum(targets * (logits - logsumexp(logits, axis=1, keepdims=True)))
    return loss / len(odds)


def _rectified(values: np.ndarray) -> np.ndarray:
    return values * (values > 0)
