"""Train the formant tracker on simulated speech, and write its weights to OUT.

It takes about ten minutes on one core, and needs PyTorch. To ship the result, copy
formant_tracker.npz to speechmani/measure.
"""

import argparse
from dataclasses import dataclass, fields

import numpy as np
import torch
from common.recipe import Recipe, run
from common.tube_speech import record
from common.tube_talkers import CONTROL_STEP_S, Repertoire, draw_talk
from matplotlib.figure import Figure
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


class TrainableNetwork(network.Network):
    def __init__(self) -> None:
        weights = {}
        for name, layer in network.LAYERS.items():
            kernel = torch.randn(layer.outputs, layer.inputs, *layer.taps)
            gain = 0.5 if layer.inputs == layer.outputs else 0.8
            weights[name] = (gain * kernel / kernel[0].numel() ** 0.5).requires_grad_()
            weights[f"{name}_bias"] = torch.zeros(layer.outputs, requires_grad=True)
        super().__init__(weights)

    def rectify(self, values: torch.Tensor) -> torch.Tensor:
        return values.relu()

    def convolve(self, name: str, values: torch.Tensor) -> torch.Tensor:
        layer = network.LAYERS[name]
        return functional.conv2d(
            values.contiguous(memory_format=torch.channels_last),
            self.weights[name],
            self.weights[f"{name}_bias"],
            padding=[layer.dilation * (taps // 2) for taps in layer.taps],
            dilation=layer.dilation,
        )


def losses(model: TrainableNetwork, batch: Examples) -> dict[str, torch.Tensor]:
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


class Muon(torch.optim.Optimizer):
    """Momentum whose steps are made nearly orthogonal, which trains a small network fastest.

    PyTorch's own takes no convolution kernels, and works in bfloat16, which most processors lack.
    """

    def __init__(self, kernels: list[torch.Tensor], lr: float) -> None:
        super().__init__(kernels, {"lr": lr})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for kernel in group["params"]:
            momentum = self.state[kernel].setdefault("momentum", torch.zeros_like(kernel))
            momentum.lerp_(kernel.grad, 0.07)
            change = kernel.grad.lerp(momentum, 0.93).flatten(1)
            is_tall = change.shape[0] > change.shape[1]
            change = (change.T if is_tall else change) / (change.norm() + 1e-12)
            for _ in range(4):
                gram = change @ change.T
                change = 3.4445 * change + (2.0315 * gram @ gram - 4.775 * gram) @ change
            change = (change.T if is_tall else change).reshape(kernel.shape)
            kernel.mul_(1 - 0.02 * group["lr"]).sub_(change, alpha=group["lr"])


def train(examples: Examples, steps: int, rng: np.random.Generator) -> tuple[dict, list[dict]]:
    """The weights, and the mean losses over each tenth of the training."""
    model = TrainableNetwork()
    is_matrix = {name: w.ndim > 1 and min(w.shape[:2]) > 4 for name, w in model.weights.items()}
    optimisers = [
        Muon([w for name, w in model.weights.items() if is_matrix[name]], lr=0.015),
        torch.optim.Adam([w for name, w in model.weights.items() if not is_matrix[name]], lr=0.004),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(o, lambda n: min((n + 1) / 30, 1, 1.4 * (1 - n / steps)))
        for o in optimisers
    ]
    history, recent = [], []
    for step in range(1, steps + 1):
        parts = losses(model, examples.crops(BATCH, rng))
        sum(parts.values()).backward()
        torch.nn.utils.clip_grad_norm_(model.weights.values(), 2.0)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        recent.append([part.item() for part in parts.values()])
        if step % (steps // 10) == 0:
            means = (f"{mean:.3f}" for mean in np.mean(recent, axis=0))
            history.append({"Step": step} | dict(zip(parts, means, strict=True)))
            recent = []
    return {
        name: w.detach().numpy().astype(np.float16) for name, w in model.weights.items()
    }, history


def main(recipe: Recipe) -> None:
    utterances, steps = (
        (40, 60) if recipe.quick else (recipe.arguments.utterances, recipe.arguments.steps)
    )
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    rng = np.random.default_rng(0)
    weights, history = train(simulate(utterances, rng), steps, rng)
    np.savez_compressed(recipe.out / "formant_tracker.npz", **weights)
    recipe.table(
        f"Training losses of the formant tracker on {utterances:,} utterances.", history[-1:]
    )
    figure = Figure((5, 3), layout="constrained")
    axes = figure.subplots(subplot_kw={"xlabel": "step", "ylabel": "loss on frequency"})
    axes.plot([row["Step"] for row in history], [float(row["frequency"]) for row in history])
    recipe.figure(figure)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--utterances", type=int, default=20_000)
    parser.add_argument("--steps", type=int, default=10_000)


if __name__ == "__main__":
    run(main, add_arguments)
