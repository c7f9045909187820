"""Whether a labeller that has heard only TIMIT gets the place of synthetic stops."""

from dataclasses import replace
from itertools import product

import numpy as np
from common.corpora import timit_recordings
from common.recipe import Recipe, run
from matplotlib.figure import Figure
from spectrograms import RATE, draw_spectrogram

from speechmani import PhoneLabeller, Segment, read_corpus
from speechmani.corpus import Recording, read_samples
from speechmani.tract import CONSONANTS, Speaker, Utterance, draw_speaker, speak

PLACES = {"labial": ("b", "p", "pʰ"), "alveolar": ("d", "t", "tʰ"), "velar": ("ɡ", "k", "kʰ")}
TIMIT_STOPS = (("b", "p"), ("d", "t"), ("g", "k"))
KINDS = ("voiced", "plain", "aspirated")
VOWELS = ("i", "ɛ", "ɑ", "ʌ", "u")
CLOSURE_S, SHORTEST_RELEASE_S = 0.07, 0.02
ROOM_NOISE = 1e-3
SEED = 1
"""The stops' shapes were adjusted with seed 0."""


def main(recipe: Recipe) -> None:
    folder, rng = recipe.corpus("timit-sample"), np.random.default_rng(SEED)
    real = timit_recordings(folder)[:: 4 if recipe.quick else 1]
    voices = ("man",) if recipe.quick else ("man", "woman") * 3
    speakers = [draw_speaker(f"{voice}{n}", voice, rng) for n, voice in enumerate(voices)]
    tokens = list(product(range(len(PLACES)), range(len(KINDS)), VOWELS))
    synthetic = [said_by(speaker, tokens, rng) for speaker in speakers]
    # Without its unlabelled audio, the model learns nothing from the synthetic recordings.
    labeller = PhoneLabeller(prior="none", unlabelled="ignore")
    labeller.fit(replace(read_corpus(folder), recordings=(*real, *(each for each, _ in synthetic))))

    heard = [
        np.argmax([sum(chances[phone] for phone in pair) for pair in TIMIT_STOPS])
        for recording, releases in synthetic
        for chances in labeller.phone_probabilities(recording.name, releases)
    ]
    said = np.repeat(range(len(PLACES)), len(KINDS) * len(VOWELS))
    is_right = 100 * (np.reshape(heard, (len(speakers), -1)) == said).reshape(
        len(speakers), len(PLACES), len(KINDS), -1
    )
    shares = {name: is_right[:, n].mean(axis=(0, 2)) for n, name in enumerate(PLACES)}
    shares["all"] = is_right.mean(axis=(0, 1, 3))
    recipe.table(
        f"The share (%) of {is_right.size} synthetic stops between vowels ({' '.join(VOWELS)}), "
        f"from {len(speakers)} random voices, whose place is named rightly by a labeller that "
        f"learned from the TIMIT sample alone. It is given the release's times. Chance is 33%.",
        [
            {
                "Place": name,
                **{kind: f"{share:.0f}" for kind, share in zip(KINDS, row, strict=True)},
            }
            | {"all": f"{row.mean():.1f}"}
            for name, row in shares.items()
        ],
    )
    recipe.figure(beside_real_ones(real, speakers[0]))


def between_vowels(speaker: Speaker, stop: str, vowel: str, seed: int) -> tuple[Utterance, Segment]:
    """The sound, and its stop's release, which is what TIMIT labels with the stop's symbol."""
    vot_s = max(CONSONANTS[stop].vot_s, 0)
    said = speak(
        ["sil", vowel, stop, vowel, "sil"],
        voice=speaker.voice,
        duration_s=[0.1, 0.12, CLOSURE_S + vot_s, 0.16, 0.1],
        f0_hz=speaker.f0_hz * np.array([1, 1.1, 0.85]),
        length_cm=speaker.length_cm,
        source=speaker.source,
        variation=0.1,
        seed=seed,
    )
    release = said.segments[2].end - vot_s
    return said, Segment(release, release + max(vot_s, SHORTEST_RELEASE_S), stop)


def said_by(
    speaker: Speaker, tokens: list[tuple[int, int, str]], rng: np.random.Generator
) -> tuple[Recording, list[Segment]]:
    sounds, releases, offset = [], [], 0.0
    for place, kind, vowel in tokens:
        stop = list(PLACES.values())[place][kind]
        said, release = between_vowels(speaker, stop, vowel, int(rng.integers(2**32)))
        sounds.append(said.samples + rng.normal(0, ROOM_NOISE, len(said.samples)))
        releases.append(Segment(offset + release.start, offset + release.end, ""))
        offset += len(said.samples) / RATE
    whole = np.concatenate(sounds)
    return Recording.from_samples(whole, RATE, name=speaker.name, speaker=speaker.name), releases


def beside_real_ones(real: tuple[Recording, ...], speaker: Speaker) -> Figure:
    figure = Figure((16, 6), layout="constrained")
    stops = {"b": "b", "d": "d", "g": "ɡ", "p": "pʰ", "t": "tʰ", "k": "kʰ"}
    vowels = {"aa": "ɑ", "ae": "æ", "eh": "ɛ", "ah": "ʌ", "ih": "ɪ", "iy": "i"}
    for (name, stop), (above, below) in zip(
        stops.items(), figure.subplots(2, 6, sharey=True).T, strict=True
    ):
        passages = [
            (recording, four)
            for recording in real
            for four in zip(*(recording.segments[n:] for n in range(4)), strict=False)
            if four[2].label == name and four[0].label in vowels and four[3].label in vowels
        ]
        if passages:
            recording, four = max(passages, key=lambda each: each[1][3].duration_s)
            draw_spectrogram(above, read_samples(recording, four[0].start, four[3].end, RATE), four)
            above.set_title(f"real: {' '.join(each.label for each in four)}")
            said, _ = between_vowels(speaker, stop, vowels[four[3].label], 0)
            draw_spectrogram(below, said.samples[RATE // 10 : -RATE // 10], said.segments[1:-1])
            below.set_title(f"model: [{' '.join(each.label for each in said.segments[1:-1])}]")
    return figure


if __name__ == "__main__":
    run(main)
