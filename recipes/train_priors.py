"""Train the priors `field` and `synthetic`, and write them to OUT.

It needs eSpeak NG. To ship the results, copy both files to speechmani/phones/prior, and then run
train_boundaries.py, which adds its network to `field`.

A second `field` learns without a quarter of the languages. Those calibrate the confidences, and
they show what to expect of a language that no prior has heard.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from common.prior_speech import TrainingSpeech
from common.recipe import Recipe, run
from common.synthetic_speech import SPELLINGS, espeak_speaker
from matplotlib.figure import Figure

from speechmani.corpus import Inventory, Recording, ipa_of, read_corpus
from speechmani.features import Frames, Whisper, extract_frames
from speechmani.phones import Learning, PhoneModel, Trainer, score_segments
from speechmani.phones._intervals import covering_labels
from speechmani.phones._logistic import fit_logistic
from speechmani.phones._passages import Passages, unlabelled_time
from speechmani.phones.decode._confidence import Calibration
from speechmani.phones.prior._examples import TrainingExample
from speechmani.phones.prior._making import boundary_weights
from speechmani.phones.prior._network import PriorNetwork
from speechmani.phones.prior._phonetic_features import state_features
from speechmani.phones.prior._prior import Prior
from speechmani.phones.prior._training import train_network
from speechmani.phones.train._calibration import mean_open_chance

TEST_LANGUAGES = {"ell", "haw", "tsw", "eng", "rus"}
STEPS = 3500
ROWS_PER_INVENTORY = 600
FEW_SOUNDS = "a e i o u p k m n l w h ʔ"
SYNTHETIC_SHARE = 0.25
FIELD_CREDIT = (
    "The prior `field` learned from VoxAngeles (Chodroff, Pažon, Baker and Moran 2024) and from "
    "synthetic speech. Its licence is CC BY-NC 4.0, which rules out commercial use."
)
SYNTHETIC_CREDIT = (
    "The prior `synthetic` learned from eSpeak NG and from speechmani's tube. Its licence is MIT."
)


def main(recipe: Recipe) -> None:
    root = recipe.corpus("voxangeles-prior")
    folders = sorted({path.parent for path in root.rglob("*.TextGrid")})
    folders = [each for each in folders if each.name not in TEST_LANGUAGES]
    steps, folders = (20, folders[:4]) if recipe.quick else (STEPS, folders)
    examples = TrainingSpeech(Whisper().find_encoder().network(), recipe.out / "examples")
    synthetic = examples.synthetic(3 if recipe.quick else None)
    held_out = folders[1::4]
    rest = [each for each in folders if each not in held_out]

    def field(languages: Sequence[Path]) -> Prior:
        real = [example for each in languages for example in examples.field(each)]
        recordings = [r for each in languages for r in named_after(each)]
        return trained(real, synthetic, recordings, steps, FIELD_CREDIT)

    random = np.random.default_rng(0)
    spoken = [
        replace(each, name=f"{language}/{number}", speaker=language)
        for language in list(SPELLINGS)[: steps // 10]
        for number, each in enumerate(espeak_speaker(language, 6.0, random))
    ]
    priors = {
        "field": field(rest),
        "synthetic": trained([], synthetic, spoken, steps // 2, SYNTHETIC_CREDIT),
    }
    errors = {}
    for name, prior in priors.items():
        priors[name], errors[name] = calibrated(prior, held_out)
    priors["field"].save(recipe.out / "held-out.prior")
    priors["synthetic"].save(recipe.out / "synthetic.prior")
    replace(field(folders), calibration=priors["field"].calibration).save(
        recipe.out / "field.prior"
    )
    recipe.table(
        f"Phone error rate (%) with an inventory and no labels, on {len(held_out)} languages of "
        f"voxangeles-prior. Here `field` learned from the other {len(rest)}; the shipped one "
        "learned from all. The settings were chosen on these languages.",
        [
            {"Prior": name, "Mean": f"{np.mean(found):.1f}"}
            | {each.name: f"{error:.0f}" for each, error in zip(held_out, found, strict=True)}
            for name, found in errors.items()
        ],
    )
    figure = Figure((7, 3.5), layout="constrained")
    axes = figure.subplots()
    for name, found in errors.items():
        axes.plot([each.name for each in held_out], found, "o", label=name)
    axes.set(ylabel="phone error rate (%)", ylim=0)
    axes.legend()
    recipe.figure(figure)


def named_after(language: Path) -> list[Recording]:
    recordings = (each for each in read_corpus(language).recordings if each.segments)
    return [replace(r, name=f"{language.name}/{r.name}", speaker=language.name) for r in recordings]


def trained(
    real: Sequence[TrainingExample],
    synthetic: Sequence[TrainingExample],
    recordings: Sequence[Recording],
    steps: int,
    credit: str,
) -> Prior:
    examples = [*real, *synthetic]
    sounds = {sound for example in examples for sound in example.sounds}
    names = tuple(sorted({name for s in sounds for state in state_features(s) for name in state}))
    chances = np.array(
        [(1 - SYNTHETIC_SHARE) / len(real) for _ in real]
        + [SYNTHETIC_SHARE / len(synthetic)] * len(synthetic)
    )
    start = PriorNetwork.at_random(len(names), np.random.default_rng(0))
    weights = train_network(start, names, examples, chances, steps=steps)
    usual = Calibration()
    calibration = np.pad([usual.tokens, usual.segments], ((0, 0), (0, 1)))
    return Prior(weights, names, boundary_weights(recordings), calibration, credit)


def calibrated(prior: Prior, languages: Sequence[Path]) -> tuple[Prior, list[float]]:
    """The prior with confidences that fit these languages, and its error rate on each.

    Half of the decisions are made with a wrong inventory: half of the right one, or a few sounds.
    """
    decisions, errors, random = [], [], np.random.default_rng(0)
    for language in languages:
        truth = named_after(language)
        bare, frames = [replace(r, segments=()) for r in truth], extract_frames(truth, Whisper())
        own = ipa_of(sorted({s.label for each in truth for s in each.segments}))
        half = {name: own[name] for name in random.permutation(list(own))[::2].tolist()}
        for sounds in own, half, ipa_of(FEW_SOUNDS.split()):
            learning = Learning(inventory=Inventory(sounds), prior=prior)
            model = Trainer(frames, bare, learning).fit(bare)
            decisions += [judged(model, frames, truth)] * (2 if sounds is own else 1)
            if sounds is own:
                scores = score_segments([r.segments for r in truth], model.label(frames, bare))
                errors.append(100 * scores.phone_error_rate)
    weights = [calibration_weights(kind) for kind in zip(*decisions, strict=True)]
    return replace(prior, calibration=np.array(weights)), errors


def judged(model: PhoneModel, frames: Frames, truth: Sequence[Recording]) -> list[np.ndarray]:
    """For the true tokens, and for decoded segments: the cues, and whether each was right."""
    speech, matrices = model.speech, model.speech.matrices(frames)
    tokens = Passages.of(frames, truth, [each.segments for each in truth])
    bare = [replace(each, segments=()) for each in truth]
    time = unlabelled_time(frames, bare, speech.decoding.longest_passage)
    mean, tables = mean_open_chance(speech, matrices, time, seed=0), []
    for passages, found in (
        (tokens, speech.classify(matrices, model.phones, tokens)),
        (time, speech.decode(matrices, time)),
    ):
        spans = found.segments(passages).stretches(truth)
        true = [covering_labels([span], recording.segments)[0] for recording, span in spans]
        is_right = np.array(model.phones)[found.classes] == true
        tables.append(np.column_stack([found.cues, np.full(len(true), mean), is_right]))
    return tables


def calibration_weights(tables: Sequence[np.ndarray]) -> np.ndarray:
    """Each table counts alike, however many words its language has."""
    rows = np.vstack([np.resize(each, (ROWS_PER_INVENTORY, each.shape[1])) for each in tables])
    return fit_logistic(rows[:, :-1], rows[:, -1], np.append(Calibration().segments, 0), 1.0)


if __name__ == "__main__":
    run(main)
