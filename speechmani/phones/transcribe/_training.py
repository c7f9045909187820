"""Training the network on whole utterances, in a way that goes on where it was stopped."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from autograd import make_vjp
from scipy import special

from speechmani.base import track
from speechmani.features import CacheEntry, digest, passing_entry
from speechmani.phones._adam import Adam
from speechmani.phones.transcribe._ctc import occupancy
from speechmani.phones.transcribe._inputs import Heard, Inputs
from speechmani.phones.transcribe._network import Batch, Network, Weights
from speechmani.phones.transcribe._utterances import Utterance

STEP_AUDIO_S = 18.0
"""A step learns from at least this much audio."""
_WARM_UP_STEPS, _STEPS_PER_CHECKPOINT = 30, 100


class Example(NamedTuple):
    """An utterance, the network's `columns` that were said in it, and its chance to be drawn."""

    utterance: Utterance
    columns: np.ndarray
    weight: float = 1.0


@dataclass(frozen=True, kw_only=True)
class Training:
    """The shares are of what is dropped or masked. Speed varies by the factor exp(±`stretch`)."""

    rate: float = 3e-3
    decay: float = 0.1
    hidden_dropout: float = 0.1
    column_dropout: float = 0.15
    masked_time: float = 0.08
    mask_steps: int = 2
    stretch: float = 0.12
    averaged_steps: int = 250
    """The result is a moving average of the weights, which stands in for a falling rate."""
    settles: bool = False
    """Whether the rate does fall, to nothing, in the second half."""


FIRST_TRAINING = Training()
LATER_TRAINING = Training(hidden_dropout=0.2, column_dropout=0.25, masked_time=0.12, settles=True)
"""More noise keeps a network from learning its transcripts, and its own drafts, by heart."""


def trained(
    network: Network,
    inputs: Inputs,
    examples: Sequence[Example],
    steps: int,
    *,
    seed: int,
    description: str,
    settings: Training = FIRST_TRAINING,
) -> Network:
    """Go on training. A run with the same start and examples resumes from the cache."""
    adam = Adam.at(network.weights, settings.decay)
    average = {name: each.copy() for name, each in network.weights.items()}
    state = [a for part in (average, adam.weights, adam.means, adam.squares) for a in part.values()]
    checkpoints = _Checkpoints.of(network, inputs, examples, (steps, seed, settings), state)
    adam.steps = checkpoints.restore(steps)
    chances = np.cumsum([example.weight for example in examples])
    for step in track(range(adam.steps + 1, steps + 1), description, steps - adam.steps):
        random = np.random.default_rng([seed, step])
        drawn = _drawn(examples, chances, random)
        heard = [_augmented(inputs, example.utterance, settings, random) for example in drawn]
        batch = _masked(network.batch(heard), settings, random)
        gradients = _gradients(network, adam.weights, batch, drawn, settings, random)
        falling = 2 * (1 - (step - 1) / steps) if settings.settles else 1
        adam.step(gradients, settings.rate * min(1, step / _WARM_UP_STEPS, falling))
        for name, mean in average.items():
            mean += max(5 / (step + 4), 1 / settings.averaged_steps) * (adam.weights[name] - mean)
        if step % _STEPS_PER_CHECKPOINT == 0 or step == steps:
            checkpoints.save(step)
    return replace(network, weights=average)


def _drawn(
    examples: Sequence[Example], chances: np.ndarray, random: np.random.Generator
) -> list[Example]:
    """Of a corpus that is shorter than a step, each step takes about all."""
    drawn, seconds = list[Example](), 0.0
    while seconds < STEP_AUDIO_S and len(drawn) < len(examples):
        drawn.append(examples[np.searchsorted(chances, random.random() * chances[-1])])
        seconds += drawn[-1].utterance.duration_s
    return drawn


def _augmented(
    inputs: Inputs, utterance: Utterance, settings: Training, random: np.random.Generator
) -> Heard:
    speed = np.exp(random.uniform(-settings.stretch, settings.stretch))
    heard = inputs.read(utterance, speed, random.random())
    return heard._replace(
        encoded=heard.encoded * _kept(heard.encoded.shape[1:], settings.column_dropout, random)
    )


def _masked(batch: Batch, settings: Training, random: np.random.Generator) -> Batch:
    """Hide short stretches of time, from the prior too."""
    starts = random.random(len(batch.inputs)) < settings.masked_time / settings.mask_steps
    hidden = np.convolve(starts, np.ones(settings.mask_steps), "same") > 0
    batch.inputs[hidden] = 0
    batch.start_scores.reshape(len(hidden), -1)[hidden] = 0
    return batch


def _kept(shape: tuple[int, ...], dropped: float, random: np.random.Generator) -> np.ndarray:
    return (random.integers(256, size=shape, dtype=np.uint8) >= 256 * dropped) / np.float32(
        1 - dropped
    )


def _gradients(
    network: Network,
    weights: Weights,
    batch: Batch,
    examples: Sequence[Example],
    settings: Training,
    random: np.random.Generator,
) -> Weights:
    """The loss is the cross-entropy with where each transcript places its units at present."""
    shape = len(batch.inputs), network.architecture.channels
    dropout = [
        _kept(shape, settings.hidden_dropout, random) for _ in network.architecture.dilations
    ]
    backward, logits = make_vjp(network.logits)(weights, batch, dropout)
    chances, errors = special.softmax(logits, axis=1), np.zeros_like(logits)
    for example, rows in zip(examples, batch.places, strict=True):
        targets, log_chance = occupancy(chances[rows], example.columns)
        if log_chance > -np.inf:  # Sped up, an utterance may be too short for its units.
            errors[rows] = chances[rows] - targets
    return backward(errors / len(errors))


@dataclass(frozen=True, eq=False)
class _Checkpoints:
    """The arrays of a run's `state` in the cache. With no `key`, nothing is kept on disk."""

    key: str | None
    state: Sequence[np.ndarray]

    @classmethod
    def of(
        cls,
        network: Network,
        inputs: Inputs,
        examples: Sequence[Example],
        settings: object,
        state: Sequence[np.ndarray],
    ) -> "_Checkpoints":
        if any(example.utterance.recording.samples is not None for example in examples):
            return cls(None, state)
        said = [
            (inputs.identity(e.utterance), e.columns.tolist(), round(e.weight, 9)) for e in examples
        ]
        prior = network.prior and digest(network.prior.network.key, network.prior.shares.tobytes())
        weights = (each.tobytes() for each in network.weights.values())
        return cls(digest(said, settings, network.architecture, prior, *weights), state)

    def restore(self, steps: int) -> int:
        """Load the latest state, and give the number of steps that it had taken."""
        for step in [
            steps,
            *range(steps - steps % _STEPS_PER_CHECKPOINT, 0, -_STEPS_PER_CHECKPOINT),
        ]:
            if self.key and (entry := self._entry(step)).is_complete():
                entry.mark_used()
                parts = np.split(entry[:][0], np.cumsum([each.size for each in self.state])[:-1])
                for array, part in zip(self.state, parts, strict=True):
                    array[...] = part.reshape(array.shape)
                return step
        return 0

    def save(self, step: int) -> None:
        if self.key:
            self._entry(step).written(self.state)
            with suppress(OSError):
                self._entry(
                    (step - 1) // _STEPS_PER_CHECKPOINT * _STEPS_PER_CHECKPOINT
                ).path.unlink()

    def _entry(self, step: int) -> CacheEntry:
        return passing_entry(digest(self.key, step), (1, sum(each.size for each in self.state)))
