"""Train the network behind voice onset time on simulated stops, and write its weights to OUT.

It takes about four minutes on one core, and needs PyTorch. To ship the result, copy stop_events.npz
to speechmani/measure.
"""

import argparse

import numpy as np
import torch
from common.convolutions import Losses, Trainable, save, train
from common.recipe import Recipe, run
from common.tube_stops import DURATION_MS, draw_stops, recorded
from common.tube_talkers import Repertoire
from torch.nn import functional

from speechmani.measure._stop_network import Output, StopNetwork, stop_cues

CROP_MS, BATCH, ROOMS = 400, 12, 2
WEIGHTS = {Output.RELEASE: 20, Output.VOICE_ONSET: 25, Output.VOICED: 1, Output.CLOSED: 1}


class TrainableNetwork(Trainable, StopNetwork):
    pass


def simulate(count: int, rng: np.random.Generator) -> torch.Tensor:
    """``(sounds, channels, milliseconds)``: the targets in the order of `Output`, then the cues."""
    repertoire, time, rows = Repertoire.draw(min(count, 1000), rng), np.arange(DURATION_MS), []
    for _ in range(count):
        sound, events = draw_stops(repertoire, rng)
        moments = [
            np.exp(-0.5 * ((time - np.reshape(times, (-1, 1))) / spread_ms) ** 2).max(0, initial=0)
            for times, spread_ms in ((events.releases, 1.0), (events.voice_onsets, 1.5))
        ]
        states = [each[:DURATION_MS] for each in (events.is_voiced, events.is_closed)]
        for _ in range(ROOMS):
            cues = stop_cues(recorded(sound, rng))[:, 0]
            rows.append(np.vstack([*moments, *states, cues]).astype(np.float16))
    return torch.from_numpy(np.stack(rows))


def losses(model: TrainableNetwork, examples: torch.Tensor, rng: np.random.Generator) -> Losses:
    rows, starts = rng.integers([[len(examples)], [DURATION_MS - CROP_MS]], size=(2, BATCH))
    crops = [examples[row, :, at : at + CROP_MS] for row, at in zip(rows, starts, strict=True)]
    batch = torch.stack(crops).float()
    outputs = model.log_odds(batch[:, len(Output) :, None])
    return {
        each.name.lower().replace("_", " "): weight
        * functional.binary_cross_entropy_with_logits(outputs[:, each], batch[:, each])
        for each, weight in WEIGHTS.items()
    }


def main(recipe: Recipe) -> None:
    sounds, steps = (30, 40) if recipe.quick else (recipe.arguments.sounds, recipe.arguments.steps)
    torch.manual_seed(0)
    rng, model = np.random.default_rng(0), TrainableNetwork()
    examples = simulate(sounds, rng)
    history = train(model, lambda: losses(model, examples, rng), steps)
    caption = f"Training losses of the network for stops on {sounds:,} simulated sounds."
    save(recipe, model, "stop_events.npz", history, caption)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sounds", type=int, default=4000)
    parser.add_argument("--steps", type=int, default=7000)


if __name__ == "__main__":
    run(main, add_arguments)
