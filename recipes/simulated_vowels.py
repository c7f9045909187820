"""Learning Hillenbrand's real vowels from simulated speakers, with no real label."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from _area_functions import GROUPS, HILLENBRAND_IPA, STORY, shapes
from _corpora import hillenbrand_tokens
from _recipe import Recipe, mean_and_spread, run
from matplotlib.figure import Figure
from sklearn.metrics import ConfusionMatrixDisplay

from speechmani.base import Segment
from speechmani.corpus import Recording, read_corpus, write_audio
from speechmani.features import Mfcc, extract_frames
from speechmani.learn import LapRLSClassifier, LapSVMClassifier
from speechmani.tract import Tract, synthesize
from speechmani.tract._phones import VOICES
from speechmani.tract._population import draw_speaker

RATE = 16_000
TOKEN_S = 0.15
JITTER = 0.15
"""The standard deviation of each of five cosine modes added to a shape's log area."""
STORY_IPA = {
    "i": "i", "I": "ɪ", "E": "ɛ", "ae": "æ", "V": "ʌ", "A": "ɑ",
    "O": "ɔ", "o": "o", "U": "ʊ", "u": "u", "er": "ɝ",
}  # fmt: skip
VOWELS = list(STORY_IPA.values())

# Cross-validation on simulated vowels prefers boundaries too fine to carry over to real ones. So
# these settings were chosen on other real vowels, the TIMIT sample's, for each learner alike.
CEPSTRAL_WEIGHTS = np.linspace(1.4, 0.1, 12)
SHARED = {"kernel_width": 1.0, "n_neighbors": 10, "penalty": "laplacian", "n_landmarks": 300}
LEARNERS = {
    "LapRLS": partial(LapRLSClassifier, gamma_ambient=1e-2, **SHARED),
    "LapSVM": partial(LapSVMClassifier, gamma_ambient=2.5e-3, **SHARED),
}
UNLABELLED = ("none", "real tokens in the graph", "real tokens in the graph, and in equal shares")


def main(recipe: Recipe) -> None:
    story = shapes(recipe.corpus("area-functions"), STORY)
    real = [r for r in hillenbrand_tokens(recipe.corpus("hillenbrand")) if ipa(r) in VOWELS]
    speakers, draws = 100, 4
    if recipe.quick:
        chosen = sorted({r.speaker for r in real})[::7]
        real, speakers, draws = [r for r in real if r.speaker in chosen], 24, 1
    real_vectors = vowel_vectors(real)

    predictions: dict[tuple[str, str], list[np.ndarray]] = {}
    for seed in range(draws):
        with tempfile.TemporaryDirectory() as folder:
            simulated = simulate_speakers(Path(folder), story, speakers, seed)
            vectors = vowel_vectors(simulated)
        classes = [VOWELS.index(s.label) for r in simulated for s in r.segments]
        for name, learner in LEARNERS.items():
            alone = learner(gamma_intrinsic=0, random_state=seed).fit(vectors, classes)
            both = np.vstack([vectors, real_vectors]), classes + [-1] * len(real)
            helped = learner(gamma_intrinsic=1, random_state=seed).fit(*both)
            scores = [model.decision_function(real_vectors) for model in (alone, helped)]
            for unlabelled, each in zip(UNLABELLED, [*scores, levelled(scores[1])], strict=True):
                predictions.setdefault((name, unlabelled), []).append(each.argmax(axis=1))

    truth = np.array([VOWELS.index(ipa(r)) for r in real])
    voices = np.array([GROUPS[r.speaker[0]] for r in real])
    rows = []
    for (name, unlabelled), predicted in predictions.items():
        is_right = 100 * (np.array(predicted) == truth)
        rows.append(
            {"Learner": name, "Unlabelled points": unlabelled}
            | {"Accuracy (%)": mean_and_spread(is_right.mean(axis=1).tolist())}
            | {voice: f"{is_right[:, voices == voice].mean():.1f}" for voice in VOICES}
        )
    recipe.table(
        f"Accuracy on {len(real):,} real tokens of 11 vowels, after training on {speakers} "
        f"simulated speakers alone (Story's shapes, jittered and stretched); {draws} draws. "
        "Features: MFCC 1 to 12 of the middle 60%, standardised per speaker. The settings were "
        "chosen on TIMIT's vowels. With no unlabelled "
        "points, the learners have no graph: they are kernel ridge regression and an SVM. "
        "Equal shares shifts each vowel's score until it is predicted as often as the others, "
        "which uses no label but assumes a balanced word list.",
        rows,
    )

    figure = Figure(figsize=(15, 5.6), layout="constrained")
    for axes, unlabelled in zip(figure.subplots(1, 3), UNLABELLED, strict=True):
        ConfusionMatrixDisplay.from_predictions(
            truth,
            predictions["LapRLS", unlabelled][0],
            display_labels=VOWELS,
            ax=axes,
            cmap="Blues",
            colorbar=False,
        )
        axes.set_title(f"LapRLS; unlabelled: {unlabelled}", size=10)
    recipe.figure(figure)


def levelled(scores: np.ndarray) -> np.ndarray:
    """Add a constant to each class's scores, so that each class wins about as many rows."""
    classes = scores.shape[1]
    for step in np.geomspace(0.2, 0.005, 300) * scores.std():
        shares = np.bincount(scores.argmax(axis=1), minlength=classes) / len(scores)
        scores = scores + step * (1 - classes * shares)
    return scores


def ipa(recording: Recording) -> str:
    return HILLENBRAND_IPA[recording.segments[0].label]


def simulate_speakers(
    folder: Path, story: dict[str, Tract], count: int, seed: int
) -> list[Recording]:
    """A recording for each speaker, of every shape in turn."""
    rng = np.random.default_rng(seed)
    voices = list(VOICES)
    for number in range(count):
        speaker = draw_speaker(f"speaker{number}", voices[number % len(voices)], rng)
        stretch = speaker.length_cm / VOICES["man"].length_cm
        sounds = []
        for shape in story.values():
            place = np.linspace(0, np.pi, shape.area_cm2.size)
            change = rng.normal(0, JITTER, 5) @ np.cos(np.outer(np.arange(1, 6), place))
            tract = Tract(
                length_cm=stretch * shape.length_cm, area_cm2=shape.area_cm2 * np.exp(change)
            )
            sounds.append(
                synthesize(
                    tract,
                    f0_hz=speaker.f0_hz * np.exp(rng.normal(0, 0.05, 2)),
                    duration_s=TOKEN_S,
                    sample_rate=RATE,
                    source=speaker.source,
                    seed=rng.integers(2**32),
                )
            )
        write_audio(folder / speaker.name / "vowels.wav", np.concatenate(sounds), RATE)
    segments = tuple(
        Segment(n * TOKEN_S, (n + 1) * TOKEN_S, STORY_IPA[name]) for n, name in enumerate(story)
    )
    return [replace(recording, segments=segments) for recording in read_corpus(folder).recordings]


def vowel_vectors(recordings: Sequence[Recording]) -> np.ndarray:
    """The middle of each token, for simulated vowels have no durations or consonants."""
    frames = extract_frames(recordings, Mfcc())
    means, speakers = [], []
    for recording in recordings:
        cepstra = frames.unstacked[frames.span(recording)][:, 1:13]
        for s in recording.segments:
            first, last = np.round((s.start + s.duration_s * np.array([0.2, 0.8])) / frames.step_s)
            means.append(cepstra[int(first) : int(last)].mean(axis=0))
            speakers.append(recording.speaker)
    vectors = np.array(means)
    for own in np.unique(speakers)[:, None] == speakers:
        vectors[own] = (vectors[own] - vectors[own].mean(axis=0)) / vectors[own].std(axis=0)
    return vectors * CEPSTRAL_WEIGHTS / np.linalg.norm(CEPSTRAL_WEIGHTS)


if __name__ == "__main__":
    run(main)
