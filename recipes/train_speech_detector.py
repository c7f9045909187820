"""Train the detector that tells speech from noise and music in Whisper's frames.

It learns from synthetic sound alone, so nothing restricts its use. It needs eSpeak NG. To ship the
result, copy speech_detector.npy to speechmani/phones.
"""

import numpy as np
from common import non_speech
from common.recipe import Recipe, run
from common.synthetic_speech import SPELLINGS, espeak_speaker, tube_speaker
from matplotlib.figure import Figure
from sklearn.linear_model import LogisticRegression

from speechmani import tract
from speechmani.base import PAUSE, UNKNOWN
from speechmani.corpus import Recording
from speechmani.features import HOP, SAMPLE_RATE, STRIDE, Whisper, extract_frames
from speechmani.phones._speech_activity import WEIGHTS_FILE
from speechmani.phones.prior._phrases import Augmentation, Phrase, read_phrases

SPEAKERS, OTHER_SOUNDS, SECONDS = 160, 210, 2.0
OTHER_KINDS = ("music", "music", "music", "noise", "hum", "knocks")


def main(recipe: Recipe) -> None:
    random, share = np.random.default_rng(0), 20 if recipe.quick else 1
    speech = [speech_frames(number, random) for number in range(SPEAKERS // share)]
    other = [other_frames(number, random) for number in range(OTHER_SOUNDS // share)]
    speech, other = np.vstack(speech), np.vstack(other)
    frames, is_speech = (
        np.vstack([speech, other]),
        np.arange(len(speech) + len(other)) < len(speech),
    )
    model = LogisticRegression(C=0.03, class_weight="balanced", max_iter=300).fit(frames, is_speech)
    np.save(recipe.out / WEIGHTS_FILE, np.append(model.coef_, model.intercept_).astype(np.float32))
    recipe.table(
        "The speech detector's training frames. `recipes/misfits.py` measures it on real speech.",
        [{"Speech": f"{len(speech):,}", "Other sound": f"{len(other):,}"}],
    )
    figure = Figure((5, 3), layout="constrained")
    axes = figure.subplots(subplot_kw={"xlabel": "log odds of speech", "ylabel": "frames"})
    axes.hist(
        [model.decision_function(each) for each in (speech, other)], 40, label=["speech", "other"]
    )
    axes.legend()
    recipe.figure(figure)


def speech_frames(number: int, random: np.random.Generator) -> np.ndarray:
    """The frames inside one speaker's phones. Half of the speakers talk over other sound."""
    if number % 8 == 0:
        recordings = tube_speaker(SECONDS, random)
    elif number % 8 == 1:
        recordings = [sustained_vowel(random)]
    else:
        recordings = espeak_speaker(str(random.choice(list(SPELLINGS))), SECONDS, random)
    sounds = {s.label: s.label for each in recordings for s in each.segments}
    phrases = [phrase for each in recordings for phrase in read_phrases(each, sounds)]
    augmentation = Augmentation.at_random(random, 1.0)
    said = Phrase.joined(augmentation.utterances(phrases, random))
    samples = said.samples
    if random.random() < 0.5:
        background = non_speech.KINDS[random.choice(OTHER_KINDS)](len(samples), random)
        gain = 10 ** (-random.uniform(0, 20) / 20) * samples.std() / background.std()
        samples = samples + gain * background
    frames = encoded(samples, augmentation.top_hz)
    sound = np.searchsorted(said.edges[1:-1], STRIDE * HOP * np.arange(len(frames)), side="right")
    return frames[~np.isin(said.sounds, [PAUSE, UNKNOWN])[sound]]


def sustained_vowel(random: np.random.Generator) -> Recording:
    """Phoneticians record these, and they are the speech that is most like a hum or a note."""
    said = tract.speak(
        ["sil", str(random.choice(list("iɪeɛæɑɔoʊuaə"))), "sil"],
        voice=str(random.choice(["man", "woman", "child"])),
        duration_s=[0.2, SECONDS, 0.2],
        f0_hz=random.uniform(90, 280) * random.uniform(0.95, 1.05, 3),
        source=tract.Source(rd=random.uniform(0.7, 2), jitter=0.01, shimmer=0.04, aspiration=0.03),
        seed=int(random.integers(2**32)),
    )
    return Recording.from_samples(said.samples, said.sample_rate, segments=said.segments)


def other_frames(number: int, random: np.random.Generator) -> np.ndarray:
    """Most are heard in a room and through a microphone, as the speech is."""
    count, augmentation = round(SECONDS * SAMPLE_RATE), Augmentation.at_random(random, 1.0)
    samples = non_speech.KINDS[OTHER_KINDS[number % len(OTHER_KINDS)]](count, random)
    if random.random() < 0.6:
        samples = augmentation.applied(
            Phrase(samples, np.array([0, count]), (UNKNOWN,)), number, random
        ).samples
    return encoded(samples / np.abs(samples).max(), augmentation.top_hz)


def encoded(samples: np.ndarray, top_hz: float) -> np.ndarray:
    sound = Recording.from_samples(samples, SAMPLE_RATE)
    [source] = extract_frames([sound], Whisper(top_hz=float(top_hz))).sources
    return source.embedding[0 : len(source)][::STRIDE]


if __name__ == "__main__":
    run(main)
