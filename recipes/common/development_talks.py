"""Made conversations on which the settings of `speakers` are chosen. Protocol D scores none."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import TypeVar

import numpy as np
from scipy import signal
from scipy.special import expit

from common.conversations import RATE, conversation, mboshi_sentences, trimmed
from common.recipe import Recipe
from speechmani.base import Segment
from speechmani.corpus import Recording, read_corpus

Item = TypeVar("Item")
Cast = Mapping[str, Sequence[np.ndarray]]

VTR_COUNTS = [1] * 8 + [2] * 28 + [3] * 12 + [4] * 10
LIVELY_SHARES = [(10,), (8, 3), (6, 6), (10,), (2, 8), (8, 6, 4)] * 7 + [(80,), (70, 20), (50, 50)]
WORD_LISTS = 12


def development_talks(recipe: Recipe) -> Iterator[tuple[str, np.ndarray, list[Segment]]]:
    """Each conversation's kind, its sound and its true turns."""
    mboshi = mboshi_sentences(recipe.corpus("mboshi"), "train")
    kinds = {"Mboshi": from_mboshi(mboshi)}
    if not recipe.quick:
        kinds |= {
            "`vtr`": from_vtr(recipe),
            "lively voices": lively_casts(recipe, mboshi),
            "word lists": from_word_lists(recipe),
            "long readings": long_readings(recipe, mboshi),
            "calm voices": calm_casts(recipe),
        }
    for kind, casts in kinds.items():
        for seed, cast in enumerate(casts, start=100):
            sound, truth = conversation(cast, seed)
            if kind != "Mboshi":  # Its rooms differ enough as they are.
                sound = (sound, by_telephone(sound), in_a_room(sound))[seed // 2 % 3]
            if not recipe.quick or seed in (100, 109):
                yield kind, sound, truth


def development_folders(recipe: Recipe) -> Iterator[tuple[str, list[list[Recording]]]]:
    """Flat folders of short files: each one's kind, and the files of each of its speakers."""
    random = np.random.default_rng(0)

    def some(items: Sequence[Item], count: int) -> list[Item]:
        return [items[number] for number in sorted(random.permutation(len(items))[:count])]

    mboshi = [some(own, 60) for own in mboshi_sentences(recipe.corpus("mboshi"), "train").values()]
    for count in (1, 2, 3):
        for cast in combinations(mboshi, count):
            for size in (10,) if recipe.quick else (10, 20, 40):
                yield "Mboshi", [some(own, size) for own in cast]
    if recipe.quick:
        return
    for reader in readers(recipe):
        for size in (10, 20, 60):
            yield "long readings", [some(reader[:100], size)]
    vtr = vtr_speakers(recipe)
    for number, count in enumerate([2] * 12 + [4] * 6 + [10] * 2):
        sexes = ("f", "fm", "m", "fm")[number % 4]
        yield "`vtr`", some([own for name, own in vtr.items() if name[0] in sexes], count)
    languages = sorted(recipe.corpus("voxangeles-prior").iterdir())[:30]
    lists = [list(read_corpus(folder).recordings[:40]) for folder in languages]
    for own in lists:
        yield "word lists", [own]
    for count in [2] * 8 + [6] * 4:
        yield "word lists", [some(own, 40 // count + 4) for own in some(lists, count)]


def from_mboshi(said: Mapping[str, Sequence[Recording]]) -> Iterator[Cast]:
    random = np.random.default_rng(1)
    for count, sizes in ((1, [10, 10, 50]), (2, [10] * 4), (3, [10] * 6 + [40, 40])):
        for names in combinations(sorted(said), count):
            for size in sizes:
                yield {
                    name: [
                        trimmed(said[name][n]) for n in random.permutation(len(said[name]))[:size]
                    ]
                    for name in names
                }


def vtr_speakers(recipe: Recipe) -> dict[str, list[Recording]]:
    """Each has only two sentences. A name begins with its speaker's sex."""
    scored = {path.name[-5:] for path in recipe.corpus("timit-sample").iterdir()}
    said: dict[str, list[Recording]] = {}
    for recording in read_corpus(recipe.corpus("vtr")).recordings:
        if (name := recording.path.parent.name) not in scored:
            said.setdefault(name, []).append(recording)
    return said


def from_vtr(recipe: Recipe) -> Iterator[Cast]:
    """Every other cast is of one sex."""
    said = vtr_speakers(recipe)
    left = list(map(str, np.random.default_rng(2).permutation(sorted(said))))
    for number, count in enumerate(VTR_COUNTS):
        alike = [name for name in left if name[0] == left[0][0]]
        names = (alike if number % 2 and len(alike) >= count else left)[:count]
        left = [name for name in left if name not in names]
        yield {name: list(map(trimmed, said[name])) for name in names}


def from_word_lists(recipe: Recipe) -> Iterator[Cast]:
    for folder in sorted(recipe.corpus("voxangeles-prior").iterdir())[:WORD_LISTS]:
        yield {folder.name: list(map(trimmed, read_corpus(folder).recordings[:35]))}


def long_readings(recipe: Recipe, mboshi: Mapping[str, Sequence[Recording]]) -> Iterator[Cast]:
    """One reader alone, and two who say unequal amounts."""
    for reader in readers(recipe):
        yield {"reader": list(map(trimmed, reader[:60]))}
    for first, second in combinations(sorted(mboshi), 2):
        said = {first: mboshi[first][::4][:60], second: mboshi[second][::2][:24]}
        yield {name: list(map(trimmed, own)) for name, own in said.items()}


def readers(recipe: Recipe) -> list[Sequence[Recording]]:
    arctic = read_corpus(recipe.corpus("arctic-slt")).recordings[200:900]
    return [arctic, read_corpus(recipe.corpus("vot")).recordings]


def calm_casts(recipe: Recipe) -> Iterator[Cast]:
    """One reader plays two to four parts in a studio, each with its own tract length and pitch."""
    random, [arctic, _] = np.random.default_rng(4), readers(recipe)
    sentences = iter(arctic)
    for count in [2, 3, 4] * 6:
        yield {
            f"{scale}": [
                altered(trimmed(next(sentences)), scale, pitch)
                for _ in range(random.integers(6, 10))
            ]
            for scale in random.permutation([0.72, 0.81, 0.9, 1.0, 1.12])[:count]
            for pitch in [random.uniform(0.8, 1.2) * scale]
        }


def lively_casts(recipe: Recipe, mboshi: Mapping[str, Sequence[Recording]]) -> Iterator[Cast]:
    """One reader plays all the parts, with other tract lengths. A turn has several sentences."""
    from parselmouth import praat

    praat.run("random_initializeWithSeedUnsafelyButPredictably (3)")
    random = np.random.default_rng(3)
    everyone = [*readers(recipe), *mboshi.values()]
    for number, shares in enumerate(LIVELY_SHARES):
        reader = everyone[number % len(everyone) if sum(shares) < 50 else 0]
        first, cast = random.integers(len(reader) - sum(shares)), {}
        for share, scale in zip(shares, (1, random.choice([0.88, 1.12]), 0.78), strict=False):
            pitch = 1 if scale == 1 else random.uniform(0.8, 1.2)
            said = [lively(trimmed(r), scale, pitch, random) for r in reader[first:][:share]]
            pause, size = np.zeros(RATE // 3), max(1, share // max(2, min(shares) // 2 + 1))
            cast[f"{scale}"] = [
                np.concatenate([part for each in said[n : n + size] for part in (pause, each)][1:])
                for n in range(0, share, size)
            ]
            first += share
        yield cast


def lively(
    sound: np.ndarray, scale: float, pitch: float, random: np.random.Generator
) -> np.ndarray:
    """As in free talk, a sentence may start higher, louder and brighter."""
    octaves, until_s = min(random.exponential(0.2) - 0.15, 0.6), random.uniform(0.8, 2.5)
    return altered(sound, scale, pitch, octaves, until_s)


def altered(
    sound: np.ndarray, scale: float, pitch: float, octaves: float = 0.0, until_s: float = 0.0
) -> np.ndarray:
    """All frequencies are multiplied by `scale`, and the pitch by `pitch` too.

    The voice is raised by `octaves` until `until_s`.
    """
    from parselmouth import Sound, praat

    changes = praat.call(Sound(sound.astype(float), RATE * scale), "To Manipulation", 0.01, 65, 500)
    tier = praat.call(changes, "Extract pitch tier")
    rise = f"{octaves} * (0.3 + 0.9 * sigmoid(6 * ({until_s} - x)))"
    praat.call(tier, "Formula", f"self * {pitch} * 2 ^ ({rise})")
    praat.call([tier, changes], "Replace pitch tier")
    plain = praat.call(changes, "Get resynthesis (overlap-add)").resample(RATE, 5).values[0]
    bright = signal.lfilter([1, -0.7], 1, plain)
    effort = np.clip(2 * octaves, 0, 1) * expit(6 * (until_s - np.arange(len(plain)) / RATE))
    mixed = (1 - effort) * plain / plain.std() + 1.5 * effort * bright / bright.std()
    return 0.05 * 2**octaves * mixed / mixed.std()


def by_telephone(sound: np.ndarray) -> np.ndarray:
    band = signal.butter(10, [250, 3500], "band", fs=RATE, output="sos")
    return signal.sosfilt(band, sound + np.random.default_rng(0).normal(0, 1e-3, len(sound)))


def in_a_room(sound: np.ndarray) -> np.ndarray:
    random = np.random.default_rng(0)
    echoes = np.r_[1, random.normal(0, 0.03, 4800) * np.exp(-np.arange(4800) / 700)]
    hum = signal.lfilter([1], [1, -0.8], random.normal(0, 3e-3, len(sound)))
    return signal.fftconvolve(sound, echoes)[: len(sound)] + hum
