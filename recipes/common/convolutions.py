"""Training the small networks of `speechmani.measure` with PyTorch."""

from collections.abc import Callable

import numpy as np
import torch
from matplotlib.figure import Figure
from torch.nn import functional

from common.recipe import Recipe
from speechmani.measure._convolutions import Convolutions

Losses = dict[str, torch.Tensor]


class Trainable(Convolutions):
    def __init__(self) -> None:
        weights = {}
        for name, layer in self.layers.items():
            kernel = torch.randn(layer.outputs, layer.inputs, *layer.taps)
            gain = 0.5 if layer.inputs == layer.outputs else 0.8
            weights[name] = (gain * kernel / kernel[0].numel() ** 0.5).requires_grad_()
            weights[f"{name}_bias"] = torch.zeros(layer.outputs, requires_grad=True)
        super().__init__(weights)

    def rectify(self, values: torch.Tensor) -> torch.Tensor:
        return values.relu()

    def convolve(self, name: str, values: torch.Tensor) -> torch.Tensor:
        layer = self.layers[name]
        return functional.conv2d(
            values.contiguous(memory_format=torch.channels_last),
            self.weights[name],
            self.weights[f"{name}_bias"],
            padding=[layer.dilation * (taps // 2) for taps in layer.taps],
            dilation=layer.dilation,
        )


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


def train(model: Trainable, next_losses: Callable[[], Losses], steps: int) -> list[dict]:
    """Change the model's weights, and give the mean losses over each tenth of the training."""
    torch.set_flush_denormal(True)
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
        parts = next_losses()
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
    return history


def save(recipe: Recipe, model: Trainable, name: str, history: list[dict], caption: str) -> None:
    weights = {key: w.detach().numpy().astype(np.float16) for key, w in model.weights.items()}
    np.savez_compressed(recipe.out / name, **weights)
    recipe.table(caption, history[-1:])
    figure = Figure((5, 3), layout="constrained")
    axes = figure.subplots(subplot_kw={"xlabel": "step", "ylabel": "loss", "yscale": "log"})
    for loss in list(history[0])[1:]:
        axes.plot(
            [row["Step"] for row in history], [float(row[loss]) for row in history], label=loss
        )
    axes.legend()
    recipe.figure(figure)
