"""What a prior learns from: one voice's Whisper frames, each with its sound and state."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from speechmani.base import PAUSE, UNKNOWN
from speechmani.corpus import broad_class
from speechmani.features import HOP, STRIDE, Whisper, WhisperNetwork, whisper_spectra
from speechmani.phones.decode._states import States
from speechmani.phones.prior._phrases import Augmentation, Phrase

_RELEASE_BANDS = slice(30, 76)  # from 1.1 to 6.8 kHz
_RELEASE_RISE = 0.12  # 5 dB, in the units of Whisper's spectra


@dataclass(frozen=True, eq=False)
class TrainingExample:
    """`frames` are 20 ms apart, less the voice's `mean`. The rest have a row every 10 ms.

    `classes` are places in `sounds`, or -1 where the sound is unknown. `shares` divide a row among
    its sound's states. `closed` is 1 before a stop's release, 0 after it, and -1 in other sounds.
    """

    sounds: tuple[str, ...]
    mean: np.ndarray
    frames: np.ndarray
    classes: np.ndarray
    shares: np.ndarray
    closed: np.ndarray


def make_example(
    network: WhisperNetwork, phrases: Sequence[Phrase], augmentation: Augmentation, seed: int
) -> TrainingExample:
    """Encode the phrases of one speaker, as they sound in the `augmentation`."""
    sounds = tuple(sorted({PAUSE, *(s for phrase in phrases for s in phrase.sounds)} - {UNKNOWN}))
    # Spectra taken further apart are faster speech at the same pitch.
    hop = round(HOP * augmentation.tempo / augmentation.pitch)
    parts = []
    for utterance in augmentation.utterances(phrases, np.random.default_rng(seed)):
        spectra = whisper_spectra(utterance.samples, augmentation.top_hz, hop)
        if len(spectra := spectra[: len(spectra) // STRIDE * STRIDE]):
            parts.append((network(spectra), *_targets(utterance, spectra, hop, sounds)))
    frames, classes, shares, closed = map(np.concatenate, zip(*parts, strict=True))

    # As in a user's recordings, pauses count for a limited share of the mean.
    is_pause = classes[::STRIDE] == sounds.index(PAUSE)
    share = Whisper().normalisation.quiet_share
    allowed = (~is_pause).sum() * share / (1 - share)
    weights = np.where(is_pause, min(1, allowed / max(is_pause.sum(), 1)), 1)
    mean = np.average(frames, axis=0, weights=weights).astype(np.float32)
    return TrainingExample(
        sounds, mean, (frames - mean).astype(np.float16), classes, shares, closed
    )


def _targets(
    utterance: Phrase, spectra: np.ndarray, hop: int, sounds: tuple[str, ...]
) -> tuple[np.ndarray, ...]:
    edges = np.rint(utterance.edges / hop).astype(int).clip(0, len(spectra))
    edges[-1] = len(spectra)
    lengths = np.diff(edges)
    numbers = [-1 if sound == UNKNOWN else sounds.index(sound) for sound in utterance.sounds]
    offsets = np.arange(len(spectra)) - np.repeat(edges[:-1], lengths)
    shares = States().shares(offsets, np.repeat(lengths, lengths)).astype(np.float32)

    level = spectra[:, _RELEASE_BANDS].mean(axis=1)
    closed = np.full(len(spectra), -1, np.int8)
    for sound, (start, stop) in zip(utterance.sounds, pairwise(edges), strict=True):
        if sound not in (PAUSE, UNKNOWN) and broad_class(sound) in ("stop", "affricate"):
            closed[start:stop] = np.arange(stop - start) < _release(level[start:stop])
    return np.repeat(np.array(numbers, np.int16), lengths), shares, closed


def _release(level: np.ndarray) -> int:
    """The frame at which a stop first grows clearly louder than its quietest."""
    if not len(level):
        return 0
    quietest = int(level.argmin())
    needed = max(_RELEASE_RISE, np.ptp(level[quietest:]) / 3)
    return quietest + int(np.argmax(np.r_[level[quietest:] > level[quietest] + needed, True]))
