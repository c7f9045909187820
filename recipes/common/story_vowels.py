"""Steady vowels from Story's measured shapes, said by random speakers."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from speechmani.base import Segment
from speechmani.corpus import Recording, read_corpus, write_audio
from speechmani.tract import VOICES, Tract, draw_speaker, synthesize

RATE = 16_000
TOKEN_S = 0.15
JITTER = 0.15
"""The standard deviation of each of five cosine modes added to a shape's log area."""
STORY_IPA = {
    "i": "i", "I": "ɪ", "E": "ɛ", "ae": "æ", "V": "ʌ", "A": "ɑ",
    "O": "ɔ", "o": "o", "U": "ʊ", "u": "u", "er": "ɝ",
}  # fmt: skip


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
