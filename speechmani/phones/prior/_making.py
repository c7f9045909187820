"""Making a prior from a user's own labelled corpora."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from speechmani.base import SpeechmaniError, counted, map_workers
from speechmani.corpus import Corpus, Inventory, Recording, known_sounds
from speechmani.features import Mfcc, Whisper, extract_frames
from speechmani.phones.decode._boundaries import BoundaryCues
from speechmani.phones.prior._examples import TrainingExample, make_example
from speechmani.phones.prior._phrases import Augmentation, Phrase, read_phrases
from speechmani.phones.prior._prior import Prior
from speechmani.phones.prior._training import RATE, train_network
from speechmani.phones.train._labels import Labels, labelled_tokens

MOST_S = 1200.0
"""At most this much labelled speech is learned from, shared evenly among the speakers."""
AUGMENTATIONS = 2
STEPS_PER_MINUTE, MOST_STEPS = 100, 1000


def fine_tuned(
    start: Prior,
    corpora: Sequence[Corpus],
    inventory: Inventory | None,
    encoder: Whisper,
    seed: int,
) -> Prior:
    """The prior `start`, having gone on to learn from the labels of the `corpora`."""
    voices: dict[tuple[int, str], list[Recording]] = defaultdict(list)
    sounds = [_sounds(corpus, inventory) for corpus in corpora]
    for number, corpus in enumerate(corpora):
        for recording in (each for each in corpus.recordings if each.segments):
            voices[number, recording.speaker].append(recording)
    tasks = [(recordings, sounds[number]) for (number, _), recordings in voices.items()]
    encode = partial(_examples, encoder, MOST_S / len(voices), seed)
    examples = [each for found in map_workers(encode, tasks, "Encoding") for each in found]
    minutes = sum(len(each.classes) for each in examples) / (1 + AUGMENTATIONS) / 6000
    steps = min(MOST_STEPS, 20 + round(STEPS_PER_MINUTE * minutes))
    chances = np.sqrt([len(each.classes) for each in examples])
    network = train_network(
        start.network, start.features, examples, chances, steps=steps, rate=RATE / 3, seed=seed
    )
    source = f"{counted(len(voices), 'speaker')} in {', '.join(c.root.name for c in corpora)}"
    return replace(start, network=network, credit=f"{start.credit} It then learned from {source}.")


def boundary_weights(recordings: Sequence[Recording]) -> np.ndarray:
    """A boundary detector for a labeller that has no boundaries of its own to learn from."""
    frames = extract_frames(recordings, Mfcc())
    return BoundaryCues().fit(frames.unstacked, Labels.of(frames, recordings).tokens, seed=0)


def _sounds(corpus: Corpus, inventory: Inventory | None) -> dict[str, str]:
    labels = {token.label for token in labelled_tokens(corpus.recordings)}
    sounds = known_sounds(labels, inventory)
    if len(labels & sounds.keys()) < 2:
        raise SpeechmaniError(
            f"{corpus.root}: a prior learns from phones labelled in IPA, ARPAbet or X-SAMPA, and "
            "too few were found. If your labels are spelled another way, give their sounds with "
            "--inventory, in lines such as “sh = ʃ”."
        )
    return sounds


def _examples(
    encoder: Whisper, most_s: float, seed: int, voice: tuple[list[Recording], dict[str, str]]
) -> list[TrainingExample]:
    recordings, sounds = voice
    phrases: list[Phrase] = []
    for phrase in (each for recording in recordings for each in read_phrases(recording, sounds)):
        phrases.append(phrase)
        if (most_s := most_s - phrase.duration_s) < 0:
            break
    random, whisper = np.random.default_rng(seed), encoder.find_encoder().network()
    augmentations = [
        Augmentation(),
        *(Augmentation.at_random(random, 1.3) for _ in range(AUGMENTATIONS)),
    ]
    return [make_example(whisper, phrases, each, seed) for each in augmentations if phrases]
