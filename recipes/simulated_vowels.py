"""Learning Hillenbrand's real vowels from simulated speakers, with no real label."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from common.area_functions import GROUPS, HILLENBRAND_IPA, hillenbrand_measurements
from common.corpora import hillenbrand_tokens
from common.recipe import Recipe, run
from matplotlib.figure import Figure
from sklearn.metrics import ConfusionMatrixDisplay

from speechmani.base import Segment
from speechmani.corpus import Recording, read_table
from speechmani.learn import LapRLSClassifier
from speechmani.measure import STEADY, LabelledToken, measure_tokens
from speechmani.tract import VOICES, MovingVowel, Speaker, draw_speaker

RATE = 16_000
PETERSON_BARNEY_IPA = {
    "i": "i", "I": "ɪ", "E": "ɛ", "{": "æ", "A": "ɑ", "O": "ɔ",
    "U": "ʊ", "u": "u", "V": "ʌ", "3'": "ɝ",
}  # fmt: skip
# What any textbook of American English says: the lax vowels are short and drift to the centre,
# and e and o glide upwards. No setting below was chosen on Hillenbrand's tokens.
SHORT, SHORT_S, LONG_S = "ɪɛʊʌ", 0.21, 0.29
GLIDES = {"e": ("i", 0.6), "o": ("u", 0.6)} | dict.fromkeys("ɪɛæʊʌɔ", ("centre", 0.3))
FORMANT_SPREAD, DURATION_SPREAD, TIMBRE_SPREAD_DB = 0.05, 0.12, 3.0
LEARNER = {"kernel_width": 1.0, "gamma_ambient": 1e-2, "n_neighbors": 10, "n_landmarks": 300}
ROUNDS = 3

Means = dict[str, dict[str, np.ndarray]]
"""F1 to F3 by voice and vowel."""


def main(recipe: Recipe) -> None:
    real = hillenbrand_tokens(recipe.corpus("hillenbrand"))
    if recipe.quick:
        chosen = sorted({each.speaker for each in real})[::10]
        real = [each for each in real if each.speaker in chosen]
    truth = np.array([HILLENBRAND_IPA[each.segments[0].label] for each in real])
    voices = np.array([GROUPS[each.speaker[0]] for each in real])
    measured, speakers = measurements(real), np.array([each.speaker for each in real])

    hillenbrand, peterson_barney = published_means(recipe)
    ten = {voice: {v: hillenbrand[voice][v] for v in own} for voice, own in peterson_barney.items()}
    sources = {
        "Hillenbrand's, all 12 vowels": hillenbrand,
        "Hillenbrand's, without e and o": ten,
        "Peterson and Barney's, which lack e and o": peterson_barney,
    }
    rows, figure = [], Figure((15, 5.4), layout="constrained")
    for (source, means), axes in zip(sources.items(), figure.subplots(1, 3), strict=True):
        rng, vowels = np.random.default_rng(0), list(means["man"])
        kinds = list(VOICES) * (2 if recipe.quick else 20)
        simulated = [
            said_by(draw_speaker(str(n), kind, rng), means, rng) for n, kind in enumerate(kinds)
        ]
        taught = normalised(measurements(simulated), np.repeat(range(len(kinds)), len(vowels)))
        kept = np.isin(truth, vowels)
        unlabelled = normalised(measured[kept], speakers[kept])
        found = predictions(taught, np.tile(range(len(vowels)), len(kinds)), unlabelled)
        for way, classes in found.items():
            is_right = 100 * (np.array(vowels)[classes] == truth[kept])
            rows.append(
                {"Means": source, "Real tokens": way, "Accuracy (%)": f"{is_right.mean():.1f}"}
                | {voice: f"{is_right[voices[kept] == voice].mean():.1f}" for voice in VOICES}
            )
        ConfusionMatrixDisplay.from_predictions(
            truth[kept],
            np.array(vowels)[classes],
            labels=vowels,
            ax=axes,
            cmap="Blues",
            colorbar=False,
        )
        axes.set_title(source, size=10)
    recipe.figure(figure)
    recipe.table(
        f"Accuracy on Hillenbrand's {len(real):,} tokens, or those of ten vowels, after "
        f"learning from {len(kinds)} simulated speakers and no real label. Their vowels aim at "
        f"published mean formants. Hillenbrand's own means flatter the figure; Peterson and "
        f"Barney's come from other speakers, of another dialect, forty years earlier. A token "
        f"is its F1 to F3 at three times and its duration, as `measure` finds them, "
        f"standardised per speaker.",
        rows,
    )


def published_means(recipe: Recipe) -> tuple[Means, Means]:
    """Each study's table of steady-state means, worked out again from its measurements."""
    hillenbrand = [
        (GROUPS[stem[0]], HILLENBRAND_IPA[stem[3:]], values[2:5])
        for stem, values in hillenbrand_measurements(recipe.corpus("hillenbrand")).items()
    ]
    columns = ("type", "vowel", "f1", "f2", "f3")
    peterson_barney = [
        (
            (GROUPS | {"c": "child"})[row["type"]],
            PETERSON_BARNEY_IPA[row["vowel"]],
            [float(row[c]) for c in columns[2:]],
        )
        for row in read_table(recipe.corpus("peterson-barney") / "pb52.csv", columns)
    ]
    return means_of(hillenbrand), means_of(peterson_barney)


def means_of(tokens: Sequence[tuple[str, str, Sequence[float]]]) -> Means:
    vowels = sorted({vowel for _, vowel, _ in tokens})
    return {
        voice: {
            v: np.nanmean([hz for *key, hz in tokens if key == [voice, v]], axis=0) for v in vowels
        }
        for voice in VOICES
    }


def said_by(speaker: Speaker, means: Means, rng: np.random.Generator) -> Recording:
    """Every vowel in turn, with this speaker's tract, pitch, tempo and microphone."""
    own, scale = means[speaker.voice], VOICES[speaker.voice].length_cm / speaker.length_cm
    targets = own | {"centre": np.mean(list(own.values()), axis=0)}
    timbre_db, sounds, segments, start = rng.normal(0, TIMBRE_SPREAD_DB, 7), [], [], 0.0
    for vowel, steady in own.items():
        towards, share = GLIDES.get(vowel, (vowel, 0))
        path = np.linspace(
            steady, steady + share * rng.uniform(0.5, 1.5) * (targets[towards] - steady), 2
        )
        tracks = np.sort(scale * path[[0, 0, 1]] * np.exp(rng.normal(0, FORMANT_SPREAD, 3)))
        duration_s = (SHORT_S if vowel in SHORT else LONG_S) * np.exp(
            rng.normal(0, DURATION_SPREAD)
        )
        f0_hz = speaker.f0_hz * np.exp(rng.normal([0.05, -0.05], 0.04))
        moving = MovingVowel.from_formants(
            tracks, f0_hz, duration_s / speaker.tempo, speaker.length_cm
        )
        sounds.append(replace(moving, timbre_db=timbre_db).say().samples)
        segments.append(Segment(start, start := start + len(sounds[-1]) / RATE, vowel))
    samples = np.concatenate(sounds)
    samples += rng.normal(0, 1e-3, len(samples))
    recording = Recording.from_samples(samples, RATE, name=speaker.name, speaker=speaker.name)
    return recording.with_segments(segments)


def measurements(recordings: Sequence[Recording]) -> np.ndarray:
    tokens = [LabelledToken(r, each, r.speaker) for r in recordings for each in r.segments]
    found = measure_tokens(recordings, tokens)
    return np.log(
        np.column_stack(
            [found.formants_hz[:, STEADY, :3].reshape(len(tokens), -1), found.durations_ms]
        )
    )


def normalised(values: np.ndarray, speakers: np.ndarray) -> np.ndarray:
    """Lobanov's scores. F3, which tells little but ɝ, counts half; a missing value is the mean."""
    scores = np.empty_like(values)
    for own in np.unique(speakers)[:, None] == speakers:
        scores[own] = (values[own] - np.nanmean(values[own], axis=0)) / np.nanstd(
            values[own], axis=0
        )
    return np.nan_to_num(scores) * [*[1, 1, 0.5] * 3, 1]


def predictions(taught: np.ndarray, classes: np.ndarray, real: np.ndarray) -> dict[str, np.ndarray]:
    def learn(points: np.ndarray, labels: np.ndarray, graph: float) -> np.ndarray:
        learner = LapRLSClassifier(gamma_intrinsic=graph, random_state=0, **LEARNER)
        return learner.fit(points, labels).predict(real)

    both = np.vstack([taught, real])
    found = {"not used": learn(taught, classes, 0)}
    found["in the graph"] = guesses = learn(both, np.append(classes, [-1] * len(real)), 1)
    for _ in range(ROUNDS):
        guesses = learn(both, np.append(classes, guesses), 1)
    return found | {"in the graph, and self-trained": guesses}


if __name__ == "__main__":
    run(main)
