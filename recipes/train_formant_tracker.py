"""Train the formant tracker on simulated speech, and write its weights to OUT.

It takes about ten minutes on one core, and needs PyTorch. To ship the result, copy
formant_tracker.npz to speechmani/measure.
"""

import argparse
from dataclasses import dataclass, fields

import numpy as np
import torch
from common.convolutions import Losses, Trainable, save, train
from common.recipe import Recipe, run
from common.tube_speech import record
from common.tube_talkers import CONTROL_STEP_S, Repertoire, draw_talk
from torch.nn import functional

from speechmani.measure import _network as network
from speechmani.measure._framing import STEP_S, frame_times_s
from speechmani.measure._spectrogram import BINS, SUB_BINS, hertz_to_bins, network_input

FRAMES = 80
CROP = 40
BATCH = 12


@dataclass(frozen=True)
class Examples:
    """Utterances along the first axis of each field, and frames along the last."""

    seen: torch.Tensor
    place: torch.Tensor
    """Each formant's place on the network's frequency axis."""
    bandwidth: torch.Tensor
    is_audible: torch.Tensor
    is_vowel: torch.Tensor
    length: torch.Tensor

    def crops(self, count: int, rng: np.random.Generator) -> "Examples":
        rows, starts = (
            rng.integers(len(self.seen), size=count),
            rng.integers(FRAMES - CROP + 1, size=count),
        )
        crops = [(row, ..., slice(at, at + CROP)) for row, at in zip(rows, starts, strict=True)]
        whole = (getattr(self, field.name) for field in fields(self))
        return Examples(*(torch.stack([part[crop] for crop in crops]).float() for part in whole))


def simulate(count: int, rng: np.random.Generator) -> Examples:
    repertoire = Repertoire.draw(min(count, 6000), rng)
    steps = (frame_times_s(0, FRAMES) / CONTROL_STEP_S).astype(int)
    rows = []
    for _ in range(count):
        talk = draw_talk(repertoire, FRAMES * STEP_S, rng)
        speech = record(talk, rng)
        length = np.log(talk.length_cm / network.USUAL_LENGTH_CM) / network.LENGTH_SPREAD
        rows.append(
            (
                network_input(speech.samples, 0, FRAMES).astype(np.float16),
                hertz_to_bins(speech.frequency_hz[steps].T),
                np.log(speech.bandwidth_hz[steps].T / network.USUAL_BANDWIDTH_HZ),
                speech.is_audible[steps].T,
                talk.is_vowel[None, steps],
                np.full(FRAMES, length),
            )
        )
    return Examples(*(torch.from_numpy(np.stack(part)) for part in zip(*rows, strict=True)))


class TrainableNetwork(Trainable, network.Network):
    pass


def losses(model: TrainableNetwork, batch: Examples) -> Losses:
    encoding = model.encode(batch.seen)
    length = batch.length[:, 0]
    voted = (encoding.length * encoding.log_weight.softmax(dim=1)).sum(dim=1)
    # In use, the length comes from anything between this one sound and minutes of the speaker.
    known = length + 0.25 * torch.randn(len(length))
    given = torch.lerp(known, voted.detach(), (2 * torch.rand(len(length)) - 0.7).clip(0, 1))
    beliefs = model.decode(encoding, given.reshape(-1, 1, 1, 1))

    weight = 0.05 + batch.is_audible * (0.35 + 0.6 * batch.is_vowel)
    weight = weight * torch.tensor([[1], [1], [1], [0.5]])
    offsets = torch.arange(BINS)[:, None] + 0.5 - batch.place[:, :, None]
    target = (-0.5 * (offsets / 0.55).square().clip(max=60)).softmax(dim=2)
    log_probability = beliefs.frequency.log_softmax(dim=2)
    position = (batch.place / SUB_BINS).long().clip(max=BINS // SUB_BINS - 1)[:, :, None]
    bandwidth_error = beliefs.bandwidth.gather(2, position)[:, :, 0] - batch.bandwidth
    return {
        "frequency": -(weight * (target * log_probability).sum(dim=2)).sum() / weight.sum(),
        "bandwidth": 0.3 * (weight * bandwidth_error.abs()).sum() / weight.sum(),
        "audible": 0.4
        * functional.binary_cross_entropy_with_logits(beliefs.audible, batch.is_audible),
        "length": 0.4 * (voted - length).abs().mean(),
    }


def main(recipe: Recipe) -> None:
    utterances, steps = (
        (40, 60) if recipe.quick else (recipe.arguments.utterances, recipe.arguments.steps)
    )
    torch.manual_seed(0)
    rng, model = np.random.default_rng(0), TrainableNetwork()
    examples = simulate(utterances, rng)
    history = train(model, lambda: losses(model, examples.crops(BATCH, rng)), steps)
    caption = f"Training losses of the formant tracker on {utterances:,} utterances."
    save(recipe, model, "formant_tracker.npz", history, caption)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--utterances", type=int, default=20_000)
    parser.add_argument("--steps", type=int, default=10_000)


if __name__ == "__main__":
    run(main, add_arguments)
