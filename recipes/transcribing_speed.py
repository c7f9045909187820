"""The processor time of a saved `transcribe` model, and of fine-tuning the encoder instead."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from common.recipe import Recipe, require_peers, run
from matplotlib.figure import Figure
from protocol_w import mboshi_language

from speechmani import jobs, read_corpus
from speechmani.features import Whisper, extract_frames

SENTENCES, STEPS = 100, 10
SENTENCE_S, PER_STEP, PASSES, TRANSCRIBED = 3.15, 6, 20, 1000


def main(recipe: Recipe) -> None:
    require_peers("torch")
    folder, count = recipe.corpus("mboshi"), 4 if recipe.quick else SENTENCES
    language = mboshi_language(recipe)
    given = {"spelling": folder / "spelling.txt", "text": folder / "sentences.txt"}
    with tempfile.TemporaryDirectory() as name:
        scratch, model = Path(name), Path(name, "mboshi.model")
        language.fitted(language.spread(count), unlabelled="ignore", **given).save(model)
        for part, recordings in ("first", language.train[:2]), ("new", language.test[:count]):
            (scratch / part / "speaker").mkdir(parents=True)
            for each in recordings:
                shutil.copy(each.path, scratch / part / "speaker" / each.name.replace("/", "-"))
        os.environ["SPEECHMANI_CACHE"] = str(scratch / "cache")
        jobs.transcribe(scratch / "first", scratch / "warm-up", model=model)
        new = read_corpus(scratch / "new").recordings
        encoder_s = seconds(lambda: extract_frames(new, Whisper()))
        rest_s = seconds(
            lambda: jobs.transcribe(scratch / "new", recipe.out / "drafts", model=model)
        )
    hours = sum(each.duration_s for each in new) / 3600
    times = {
        "Whisper's frames of an hour": encoder_s / hours,
        "`transcribe --model` on an hour, those frames included": (encoder_s + rest_s) / hours,
        f"Fine-tuning the encoder on {TRANSCRIBED:,} sentences": fine_tuning_s(
            1 if recipe.quick else STEPS
        ),
    }
    figure = Figure((8, 2), layout="constrained")
    figure.subplots(subplot_kw={"xlabel": "processor seconds"}).barh(
        *zip(*times.items(), strict=True)
    )
    recipe.figure(figure)
    recipe.table(
        f"The hours are scaled from {count} sentences, each in a file. Fine-tuning is in "
        f"PyTorch, and is scaled from {STEPS} steps to {PASSES} passes.",
        [{"job": job, "processor seconds": f"{value:,.0f}"} for job, value in times.items()],
    )


def seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def fine_tuning_s(steps: int) -> float:
    """The four layers of whisper-base that we use. Their time does not depend on their weights."""
    import torch
    from torch import nn

    torch.set_num_threads(1)
    front = nn.Sequential(nn.Conv1d(80, 512, 3, 1, 1), nn.GELU(), nn.Conv1d(512, 512, 3, 2, 1))
    layers = (
        nn.TransformerEncoderLayer(512, 8, 2048, 0.0, "gelu", norm_first=True) for _ in "1234"
    )
    rest = nn.Sequential(*layers, nn.Linear(512, 40), nn.LogSoftmax(2))
    optimiser = torch.optim.AdamW([*front.parameters(), *rest.parameters()], 1e-5)
    spectra = torch.randn(PER_STEP, 80, round(100 * SENTENCE_S))
    said = torch.randint(1, 40, (PER_STEP, 30))

    def step() -> None:
        scores = rest(front(spectra).permute(2, 0, 1))
        nn.functional.ctc_loss(scores, said, [len(scores)] * PER_STEP, [30] * PER_STEP).backward()
        optimiser.step()
        optimiser.zero_grad()

    step()
    return sum(seconds(step) for _ in range(steps)) / steps * PASSES * TRANSCRIBED / PER_STEP


if __name__ == "__main__":
    run(main)
