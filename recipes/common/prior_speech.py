"""The speech that the shipped priors learn from, encoded once and kept between runs."""

import zlib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from common.synthetic_speech import SPELLINGS, espeak_speaker, tube_speaker
from speechmani.corpus import Recording, is_one_phone, read_corpus
from speechmani.features import WhisperNetwork
from speechmani.phones.prior._examples import TrainingExample, make_example
from speechmani.phones.prior._phrases import Augmentation, read_phrases

FIELD_VOICES = 4
"""Each word list is heard as it is, and in one augmentation fewer than this."""
ESPEAK_VOICES, TUBE_VOICES, SYNTHETIC_S = 2, 4, 14.0


class TrainingSpeech:
    def __init__(self, network: WhisperNetwork, folder: Path) -> None:
        self._network, self._folder = network, folder
        folder.mkdir(parents=True, exist_ok=True)

    def field(self, language: Path) -> list[TrainingExample]:
        def recordings(_: np.random.Generator) -> Sequence[Recording]:
            return read_corpus(language).recordings

        return [
            self._kept(f"{language.name}-{n}", recordings, fastest=2.0 if n else None)
            for n in range(FIELD_VOICES)
        ]

    def synthetic(self, most: int | None = None) -> list[TrainingExample]:
        speakers = {
            f"espeak-{language}-{n}": partial(espeak_speaker, language, SYNTHETIC_S)
            for language in SPELLINGS
            for n in range(ESPEAK_VOICES)
        } | {f"tube-{n}": partial(tube_speaker, SYNTHETIC_S) for n in range(TUBE_VOICES)}
        return [self._kept(name, speakers[name], fastest=1.15) for name in list(speakers)[:most]]

    def _kept(
        self,
        name: str,
        speaker: Callable[[np.random.Generator], Sequence[Recording]],
        fastest: float | None,
    ) -> TrainingExample:
        path = self._folder / f"{name}.npz"
        if not path.exists():
            random = np.random.default_rng(seed := zlib.crc32(name.encode()))
            recordings = speaker(random)
            labels = {segment.label for each in recordings for segment in each.segments}
            sounds = {label: label for label in labels if is_one_phone(label)}
            phrases = [phrase for each in recordings for phrase in read_phrases(each, sounds)]
            augmentation = (
                Augmentation() if fastest is None else Augmentation.at_random(random, fastest)
            )
            np.savez(path, **vars(make_example(self._network, phrases, augmentation, seed)))
        with np.load(path) as arrays:
            return TrainingExample(**{**arrays, "sounds": tuple(arrays["sounds"].tolist())})
