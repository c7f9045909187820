"""Train the boundary network on VoxAngeles, leaving out the languages that test it.

It needs PyTorch. The network goes into a copy of the prior `field`. To ship the result, copy
field.prior to speechmani/phones/prior.
"""

import argparse
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from common import non_speech
from common.recipe import Recipe, run
from matplotlib.figure import Figure
from scipy.signal import lfilter
from torch.nn import functional

from speechmani.corpus import Recording, read_blocks, read_corpus
from speechmani.features import (
    HOP,
    SAMPLE_RATE,
    LogMel,
    Spectra,
    band_edges_hz,
    frame_count,
    log_mel,
)
from speechmani.features._speaker_statistics import Level
from speechmani.features._spectra import DIGITAL_SILENCE_DB
from speechmani.phones import load_prior
from speechmani.phones.boundaries._network import (
    DILATIONS,
    FIRST_TAPS,
    TAPS,
    TOP_HZ,
    BoundaryNetwork,
)
from speechmani.phones.boundaries._sound_classes import ANY_CLASS, CLASSES, phone_classes
from speechmani.phones.decode._states import STATES

TEST_LANGUAGES = {"ell", "haw", "tsw", "eng", "rus"}
WIDTH = 64
EPOCHS = 40
CHUNK_FRAMES, BATCH = 128, 12
FINE = 4
"""Spectra are kept at a quarter of the frame step, so that speech can be replayed at any rate."""
PAUSE = np.zeros(STATES, int)
BANDS = Spectra().mel_bands
BAND_BINS = np.gradient(band_edges_hz(Spectra(), TOP_HZ))[1:-1] * Spectra().fft_size / SAMPLE_RATE
OTHER_SOUNDS, OTHER_SOUNDS_PER_EPOCH, OTHER_SOUND_S = 120, 12, 2
"""Noise and music are taught as pauses, so that no transcript fits them."""


@dataclass(frozen=True)
class Word:
    """A recording's power in each band, and its phones' edges in fine frames and their classes."""

    power: np.ndarray
    edges: np.ndarray
    classes: np.ndarray


class Network(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = torch.nn.ModuleList(
            [
                torch.nn.Conv1d(BANDS, WIDTH, FIRST_TAPS, padding="same"),
                *(torch.nn.Conv1d(WIDTH, WIDTH, TAPS, padding=d, dilation=d) for d in DILATIONS),
                torch.nn.Conv1d(WIDTH, len(CLASSES) * (STATES + 2), 1),
            ]
        )

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        hidden = self.layers[0](inputs.mT).relu()
        for layer in self.layers[1:-1]:
            hidden = hidden + functional.dropout1d(layer(hidden).relu(), 0.1)
        return self.layers[-1](hidden).mT.reshape(-1, len(CLASSES), STATES + 2)


def main(recipe: Recipe) -> None:
    root = recipe.corpus("voxangeles-prior")
    folders = sorted({path.parent for path in root.rglob("*.TextGrid")})
    folders = [f for f in folders if f.name not in {*TEST_LANGUAGES, *recipe.arguments.hold_out}]
    languages = [read_words(folder) for folder in folders[: 2 if recipe.quick else None]]
    network, losses = train(languages, 1 if recipe.quick else EPOCHS)
    replace(load_prior("field"), boundary_network=network).save(recipe.out / "field.prior")
    recipe.table(
        f"The boundary network, trained on {len(languages)} languages of VoxAngeles. "
        "Protocol F measures what it is worth.",
        [
            {
                "Epochs": len(losses),
                "First loss": f"{losses[0]:.2f}",
                "Last loss": f"{losses[-1]:.2f}",
            }
        ],
    )
    figure = Figure((5, 3), layout="constrained")
    figure.subplots(subplot_kw={"xlabel": "epoch", "ylabel": "training loss"}).plot(losses)
    recipe.figure(figure)


def read_words(folder: Path) -> list[Word]:
    recordings = [each for each in read_corpus(folder).recordings if each.segments]
    phones = sorted({segment.label for each in recordings for segment in each.segments})
    classes = dict(zip(phones, phone_classes(phones), strict=True))
    words = [read_word(recording, classes) for recording in recordings]
    return [word for word in words if ANY_CLASS not in word.classes]


def read_word(recording: Recording, classes: dict[str, np.ndarray]) -> Word:
    count = FINE * frame_count(recording.duration_s)
    times = [*(segment.start for segment in recording.segments), recording.segments[-1].end]
    return Word(
        band_power(read_blocks(recording, SAMPLE_RATE), count, HOP // FINE),
        np.array(times) * SAMPLE_RATE * FINE / HOP,
        np.array([classes[segment.label] for segment in recording.segments]),
    )


def band_power(samples: Iterable[np.ndarray], count: int, hop: int) -> np.ndarray:
    """The power in each of the front ends' bands, where the vowels' in all bands is 1."""
    spectra = np.vstack(list(log_mel(samples, count, Spectra(), TOP_HZ, hop)))
    return 10 ** (level_of(spectra[:, 0]).bands(spectra) / 10)


def level_of(loudness_db: np.ndarray) -> Level:
    counts = np.bincount((4 * (loudness_db - DIGITAL_SILENCE_DB)).astype(int).clip(0))
    return Level.of(counts, LogMel().normalisation)


def other_sound(random: np.random.Generator) -> np.ndarray:
    kind = non_speech.KINDS[random.choice(list(non_speech.KINDS))]
    samples = kind(OTHER_SOUND_S * SAMPLE_RATE, random).astype(np.float32)
    return band_power([samples], frame_count(OTHER_SOUND_S), HOP)


def string_together(words: Sequence[Word], random: np.random.Generator) -> list[np.ndarray]:
    """The words as one utterance at a new pace, some with no pause between them.

    Word lists are slow and full of pauses, and the network must also serve running speech.
    """
    pace = random.uniform(0.9, 2.0)
    joined = random.random(len(words) + 1) < 0.6 * (pace - 0.9)
    power, lengths, classes = [], [], []
    for number, index in enumerate(random.permutation(len(words))):
        word = words[index]
        before = [] if joined[number] else [max(word.edges[0] - 15 * FINE, 0)]
        after = [] if joined[number + 1] else [min(word.edges[-1] + 25 * FINE, len(word.power))]
        edges = np.concatenate([before, word.edges, after])
        frames = np.diff(edges) / FINE
        # Long sounds give up more of their time in fast speech than short ones do.
        frames /= (pace * random.uniform(0.85, 1.15, len(frames))) ** np.minimum(frames / 12, 1.2)
        new_edges = np.cumsum([0, *frames])
        new_edges *= (count := max(round(new_edges[-1]), 1)) / new_edges[-1]
        rows = np.interp(np.arange(count) + 0.5, new_edges, edges).astype(int)
        power.append(word.power[rows.clip(0, len(word.power) - 1)])
        lengths.append(np.diff(new_edges))
        classes += [PAUSE] * len(before) + list(word.classes) + [PAUSE] * len(after)
        if joined[number] and number:  # as the analysis window would blur the join
            power[-2][-1], power[-1][0] = np.array([[0.9, 0.1], [0.1, 0.9]]) @ np.array(
                [power[-2][-1], power[-1][0]]
            )
    return [np.concatenate(power), np.cumsum([0, *np.concatenate(lengths)]), np.array(classes)]


def rerecord(power: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The network's inputs, as if from another vocal tract, room and microphone."""
    places = np.arange(BANDS)

    def colour_db(spread: float) -> np.ndarray:
        return np.interp(places, np.linspace(0, BANDS, 5), random.normal(0, spread, 5))

    warped = places + random.uniform(-1.7, 1.7) * np.minimum(places / 13, 1)
    power = power @ np.array([np.interp(warped, places, row) for row in np.eye(BANDS)])
    if random.random() < 0.25:
        power += lfilter([0, 10 ** random.uniform(-3, -1.5)], [1, -0.7], power, axis=0)
    power *= 10 ** (colour_db(4) / 10)
    noise = 10 ** ((random.uniform(-86, -46) + colour_db(5)) / 10)
    power += noise * random.gamma(3, 1 / 3, power.shape)
    bands = 10 * np.log10(power)
    if random.random() < 0.4:  # a cleaner recording than the archive's tapes
        bands -= random.uniform(0, 0.6) * np.maximum(np.quantile(bands, 0.5, axis=0) - bands, 0)
    if random.random() < 0.2:  # a telephone, or a low sample rate
        bands[:, random.integers(29, BANDS) :] -= random.uniform(0, 80)
    loudness_db = 10 * np.log10(10 ** (bands / 10) @ BAND_BINS)
    level = level_of(loudness_db)
    bands, weights = level.bands(np.column_stack([loudness_db, bands])), level.weights(loudness_db)
    bands -= np.average(bands, 0, weights)
    spread = np.sqrt(np.maximum(np.average(bands**2, 0, weights), 1))
    # A speaker's mean and spread depend on what was said.
    return ((bands / spread + colour_db(0.12)) * np.exp(colour_db(0.08))).clip(-6, 6)


def targets(edges: np.ndarray, classes: np.ndarray, count: int) -> list[np.ndarray]:
    """Each frame's state; the classes at the nearest boundary; and how close that boundary is."""
    position = np.interp(np.arange(count) + 0.5, edges, np.arange(len(edges)))
    phone = position.astype(int).clip(0, len(classes) - 1)
    state = (STATES * (position % 1)).astype(int) * (classes[phone, 0] > 0)
    inner = 1 + np.flatnonzero(classes[:-1, -1] + classes[1:, 0])  # two pauses are one
    nearest = inner[np.searchsorted((edges[inner][1:] + edges[inner][:-1]) / 2, np.arange(count))]
    closeness = np.exp(-0.5 * (np.arange(count) - edges[nearest]) ** 2 / 0.8**2)
    states = STATES * classes[phone, state] + state
    return [states, classes[nearest - 1, -1], classes[nearest, 0], closeness.astype(np.float32)]


def epoch(
    languages: Sequence[Sequence[Word]], others: Sequence[np.ndarray], random: np.random.Generator
) -> list[torch.Tensor]:
    parts = []
    for number in random.integers(len(others), size=OTHER_SOUNDS_PER_EPOCH):
        inputs = rerecord(others[number], random).astype(np.float32)
        pauses = np.zeros(len(inputs), int)
        parts.append([inputs, pauses, pauses, pauses, pauses.astype(np.float32)])
    for words in languages:
        power, edges, classes = string_together(words, random)
        inputs = rerecord(power, random).astype(np.float32)
        parts.append([inputs, *targets(edges, classes, len(power))])
    columns = [torch.from_numpy(np.concatenate(column)) for column in zip(*parts, strict=True)]
    order = random.permutation(len(columns[0]) // CHUNK_FRAMES)
    rows = torch.from_numpy(CHUNK_FRAMES * order[:, None] + np.arange(CHUNK_FRAMES))
    return [column[rows] for column in columns]


def train(languages: Sequence[Sequence[Word]], epochs: int) -> tuple[BoundaryNetwork, np.ndarray]:
    torch.manual_seed(0)
    random, network = np.random.default_rng(0), Network()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    losses, others = np.zeros(epochs), [other_sound(random) for _ in range(OTHER_SOUNDS)]
    for number in range(epochs):
        columns = epoch(languages, others, random)
        batches = list(zip(*(column.split(BATCH) for column in columns), strict=True))
        for step, (inputs, *labels) in enumerate(batches):
            done = (number + step / len(batches)) / epochs
            optimiser.param_groups[0]["lr"] = 5e-3 * min(0.05 + 20 * done, 1 - done)
            states, left, right, closeness = (each.flatten() for each in labels)
            outputs, rows = network(inputs), torch.arange(len(states))
            odds = outputs[rows, left, STATES] + outputs[rows, right, STATES + 1]
            loss = functional.cross_entropy(outputs[..., :STATES].flatten(1), states)
            loss = loss + 5 * functional.binary_cross_entropy_with_logits(odds, closeness)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            losses[number] += loss.item() / len(batches)
    counts = np.bincount(columns[1].flatten(), minlength=len(CLASSES) * STATES)
    return exported(network, counts), losses


def exported(network: Network, state_counts: np.ndarray) -> BoundaryNetwork:
    kernels = tuple(layer.weight.detach().numpy().T.copy() for layer in network.layers)
    biases = tuple(layer.bias.detach().numpy().copy() for layer in network.layers)
    kernel, bias = (
        kernels[-1].reshape(WIDTH, len(CLASSES), -1),
        biases[-1].reshape(len(CLASSES), -1),
    )
    # Dividing by its frequency turns a state's probability into a likelihood.
    bias[:, :STATES] -= np.log(state_counts.reshape(-1, STATES) + 0.002 * state_counts.sum())
    kernel[:, 0, 1:STATES], bias[0, 1:STATES] = kernel[:, 0, :1], bias[0, 0]  # a pause has one
    return BoundaryNetwork(kernels, biases)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--hold-out", nargs="+", default=[], help="more languages to leave out")


if __name__ == "__main__":
    run(main, add_arguments)
