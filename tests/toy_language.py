"""Recordings of a made-up tone language, spoken by the simulated vocal tract."""

import unicodedata

import numpy as np

from speechmani.corpus import write_audio
from speechmani.tract import speak

RATE = 16_000
WORDS = ("sámi", "samí", "mushá", "shúma", "ási", "umu")
RULES = "a a\ni i\nu u\nm m\ns s\nsh ʃ\n"


def sentences(count, seed):
    random = np.random.default_rng(seed)
    return [" ".join(random.choice(WORDS, 2)) for _ in range(count)]


def said(text, seed=0):
    """An acute accent raises the pitch of its vowel."""
    letters = unicodedata.normalize("NFD", text).replace("sh", "ʃ").replace(" ", "")
    phones = ["sil", *letters.replace("\u0301", ""), "sil"]
    is_high = [after == "\u0301" for c, after in zip(letters, letters[1:] + " ") if c != "\u0301"]  # noqa: B905
    f0_hz = np.repeat(np.where([False, *is_high, False], 150, 105), 4)
    return speak(phones, duration_s=0.11, f0_hz=f0_hz, variation=0.03, seed=seed).samples


def write_corpus(folder, texts, transcribed):
    """One speaker's recordings. The first `transcribed` have a text file beside them."""
    (folder / "ann").mkdir(parents=True)
    for number, text in enumerate(texts):
        path = folder / "ann" / f"{number:02}.wav"
        write_audio(path, said(text, number), RATE)
        if number < transcribed:
            path.with_suffix(".txt").write_text(text, encoding="utf-8")
    return folder
