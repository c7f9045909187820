"""The time and memory of `transcribe`, beside fine-tuning the encoder and beside running it."""

import importlib.util
import os
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from common import mboshi
from common.large_corpus import Material, nested_corpora
from common.profiling import Cost, encoder_alone, measure, total
from common.recipe import Recipe, run
from matplotlib.figure import Figure

from speechmani.corpus import Recording, read_corpus, read_samples, read_table
from speechmani.features import SAMPLE_RATE, Whisper, whisper_spectra
from speechmani.jobs._transcribe import LATEST_MODEL
from speechmani.phones import score_texts

PASSES, SENTENCES_A_STEP, TIMED_STEPS = 20, 6, 50
LAYERS, UNITS, UNITS_A_SECOND = 4, 40, 10


def main(recipe: Recipe) -> None:
    folder = recipe.corpus("mboshi")
    recordings = read_corpus(folder / "audio").recordings[:: 60 if recipe.quick else 1]
    names = {each.name for each in recordings}
    train, test = (
        {name: text for name, text in mboshi.transcripts(folder, part).items() if name in names}
        for part in mboshi.SETS
    )
    count, sizes = (5, (0.2, 0.4)) if recipe.quick else (1000, (6, 60))
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        corpus = mboshi.copy_audio(scratch / "mboshi", recordings)
        given = {
            "labels": mboshi.write_transcripts(scratch / "given.csv", train, count),
            "spelling": folder / "spelling.txt",
            "text": folder / "sentences.txt",
        }
        steps = measure("transcribe", corpus, scratch / "out", scratch / "cache", **given)
        heard = dict.fromkeys(names, "")
        for row in read_table(scratch / "out" / "transcripts.csv", ["file", "text"]):
            heard[row["file"]] += f" {row['text']}"
        scores = score_texts(list(test.values()), [heard[name] for name in test])
        costs = {f"Learning from {count:,} sentences, and drafting the rest": total(steps)}
        corpora = nested_corpora(scratch, Material((), (), recordings), sizes)
        for minutes, part in zip(sizes, corpora, strict=True):
            out, model = scratch / f"out{minutes}", scratch / "out" / LATEST_MODEL
            applied = measure("transcribe", part, out, scratch / f"cache{minutes}", model=model)
            costs[f"`--model` on {minutes} minutes"] = total(applied)
        costs[f"The encoder alone on {sizes[-1]} minutes"] = encoder_alone(corpora[-1])
    minutes = sum(each.duration_s for each in recordings) / 60
    recipe.table(
        f"`transcribe` on Mboshi with its rules and text, from starting Python to the report, with "
        f"an empty cache on {os.cpu_count()} cores. The first run hears all {minutes:.0f} minutes, "
        f"and its drafts of the test sentences had {100 * scores.tone_error_rate:.1f}% of tones "
        f"and {100 * scores.word_error_rate:.1f}% of words wrong. One run each.",
        [{"Run": name, **cost.cells()} for name, cost in costs.items()],
    )
    recipe.figure(draw(steps))
    if importlib.util.find_spec("transformers") and not recipe.quick:
        taught = [each for each in recordings if each.name in train]
        theirs = fine_tuning_step_s(taught) * PASSES * count / SENTENCES_A_STEP
        recipe.table(
            f"Fine-tuning the same {LAYERS} layers in PyTorch by CTC, on one thread and without "
            f"padding to 30 s: {TIMED_STEPS} steps of {SENTENCES_A_STEP} sentences, scaled to "
            f"{PASSES} passes over {count:,}.",
            [
                {
                    "Processor time (s)": f"{theirs:,.0f}",
                    "Our first run's share of it": f"{total(steps).processor_s / theirs:.2f}",
                }
            ],
        )


def fine_tuning_step_s(recordings: Sequence[Recording]) -> float:
    """The targets are random, since only the time is wanted."""
    import torch
    from torch.nn.functional import ctc_loss, gelu
    from transformers import WhisperModel

    torch.set_num_threads(1)
    encoder = WhisperModel.from_pretrained(Whisper().find_encoder().weights.parent).float().encoder
    layers, output = encoder.layers[:LAYERS].train(), torch.nn.Linear(encoder.config.d_model, UNITS)
    learned = torch.nn.ModuleList([encoder.conv1, encoder.conv2, layers, output])
    optimiser, random = torch.optim.AdamW(learned.parameters(), 1e-5), np.random.default_rng(0)
    chosen = random.choice(len(recordings), (TIMED_STEPS, SENTENCES_A_STEP))
    sounds = [[read_samples(recordings[n], 0, np.inf, SAMPLE_RATE) for n in row] for row in chosen]
    began = time.process_time()
    for batch in sounds:
        for samples in batch:
            spectra = torch.from_numpy(whisper_spectra(samples, SAMPLE_RATE / 2)).float()
            frames = gelu(encoder.conv2(gelu(encoder.conv1(spectra.T[None])))).mT
            frames = frames + encoder.embed_positions.weight[: frames.shape[1]]
            for layer in layers:
                found = layer(frames, None)
                frames = found[0] if isinstance(found, tuple) else found
            logs = output(frames[0]).log_softmax(1)
            units = torch.randint(1, UNITS, (UNITS_A_SECOND * len(samples) // SAMPLE_RATE,))
            ctc_loss(logs, units, (len(logs),), (len(units),)).backward()
        optimiser.step()
        optimiser.zero_grad()
    return (time.process_time() - began) / TIMED_STEPS


def draw(steps: dict[str, Cost]) -> Figure:
    figure = Figure((6, 2.6), layout="constrained")
    axes = figure.subplots(subplot_kw={"xlabel": "seconds of the run that learns"})
    axes.barh(list(steps), [cost.seconds for cost in steps.values()])
    axes.invert_yaxis()
    return figure


if __name__ == "__main__":
    run(main)
