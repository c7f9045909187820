"""Measurements that are made up in memory, for tests of the report that shows them."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from speechmani import Recording, Segment, tract
from speechmani.corpus import Corpus
from speechmani.measure import LabelledToken, LearnedTracker, measure_tokens

RATE, TOKEN_S = 16000, 0.1
FORMANTS_HZ = {
    "i": (300, 2300),
    "e": (450, 2000),
    "a": (750, 1300),
    "o": (480, 900),
    "u": (320, 750),
}
NO_CORPUS = Corpus(Path("made-up"), (), ())


def whistle_hz(row):
    """Each token sounds as a whistle of its own, so that a test can tell which one was played."""
    return 300 + 5 * row


def made_up(labels, speakers, *, formants_hz=None, f0_hz=120.0, other_tiers=None, **whole):
    """A token for each label. `formants_hz` are rows of (F1, F2), by default near the vowel's."""
    count = len(labels)
    if formants_hz is None:
        formants_hz = scattered(labels)
    times = np.arange(round(RATE * TOKEN_S)) / RATE
    samples = np.sin(2 * np.pi * whistle_hz(np.arange(count))[:, None] * times).ravel()
    recording = Recording.from_samples(0.3 * samples, RATE) if count else None
    tokens = [
        LabelledToken(
            recording,
            Segment(row * TOKEN_S, (row + 1) * TOKEN_S, label),
            speaker,
            other_tiers={name: values[row] for name, values in (other_tiers or {}).items()},
        )
        for row, (label, speaker) in enumerate(zip(labels, speakers, strict=True))
    ]
    one = _one_good_vowel()
    contours, at_points, values = (
        {name: column.repeat(count, axis=0) for name, column in columns.items()}
        for columns in (one.contours, one.at_points, one.whole)
    )
    contours["f0_hz"][:] = f0_hz
    contours["f1_hz"][:], contours["f2_hz"][:] = np.transpose(formants_hz)[:, :, None]
    for name in contours:
        if "uncertainty" in name:
            contours[name][:] = 1
    return replace(one, tokens=tokens, contours=contours, at_points=at_points, whole=values | whole)


def scattered(labels):
    usual = np.array([FORMANTS_HZ.get(label[0].lower(), (500, 1500)) for label in labels], float)
    return usual * np.random.default_rng(0).uniform(0.94, 1.06, usual.shape)


@cache
def _one_good_vowel():
    said = tract.speak("ɛ", duration_s=0.3)
    token = LabelledToken(Recording.from_samples(said.samples, RATE), said.segments[0], "")
    return measure_tokens([], [token], tracker=LearnedTracker(17.5))
