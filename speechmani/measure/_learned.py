"""The formant tracker that learned from simulated vocal tracts."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve_banded

from speechmani.base import SpeechmaniError
from speechmani.measure import _network as network
from speechmani.measure._framing import at_analysis_rate, frame_count, frame_times_s, running_sum
from speechmani.measure._spectrogram import (
    BINS,
    LOUDNESS_REACH,
    POSITIONS,
    SUB_BINS,
    bins_to_hertz,
    hertz_to_bins,
    network_input,
)
from speechmani.measure._tracks import FormantTracks

_PASSAGE_FRAMES = 500
_MARGIN_FRAMES = network.REACH + LOUDNESS_REACH
_MOST_VOTING_PASSAGES = 8
_NEARBY_FRAMES = 60
_LENGTH_LEEWAY = 0.1 / network.LENGTH_SPREAD
_MOST_UNCERTAIN = 0.3
_USUAL_STEP, _LEAP = 0.65, 10.0
"""From one frame to the next, in bins of the network's axis. A bin is 35 Hz wide at 600 Hz."""
_LEAST_AUDIBLE = -2.0


@dataclass(frozen=True)
class LearnedTracker:
    """The default formant tracker: a small network that learned from simulated speech.

    It judges the length of the speaker's tract from the sound that it is given, and lets that
    tell it which resonance is which formant. For a short sound, `for_speaker` judges it better.

    >>> from speechmani.tract import synthesize, vowel_shape
    >>> vowels = synthesize(vowel_shape([[1], [0], [-1]], length_cm=13), f0_hz=[260, 220])
    >>> 12 < LearnedTracker.for_speaker(vowels, 16_000).tract_length_cm < 14
    True
    """

    tract_length_cm: float | None = None

    def __post_init__(self) -> None:
        if self.tract_length_cm is not None and not 5 <= self.tract_length_cm <= 30:
            raise SpeechmaniError(
                f"tract_length_cm is {self.tract_length_cm}. Give a length from 5 to 30 cm."
            )

    @classmethod
    def for_speaker(cls, sounds: Iterable[ArrayLike], sample_rate: float) -> "LearnedTracker":
        """A tracker that knows what these sounds, all of one speaker, say about their tract."""
        length = _voted_length(
            passage
            for sound in sounds
            for passage in _voting_passages(at_analysis_rate(sound, sample_rate)).values()
        )
        if length is None:
            return cls()
        length_cm = network.USUAL_LENGTH_CM * np.exp(length * network.LENGTH_SPREAD)
        return cls(float(np.clip(length_cm, 5, 30)))

    def track(self, samples: np.ndarray) -> FormantTracks:
        """The tracks of samples that are already at the analysis rate."""
        if self.tract_length_cm is None:
            encoded = _voting_passages(samples)
            length = _voted_length(encoded.values()) or 0.0
        else:
            encoded = {}
            length = np.log(self.tract_length_cm / network.USUAL_LENGTH_CM) / network.LENGTH_SPREAD
        count = frame_count(samples)
        values = np.empty((3, count, network.FORMANTS))
        for first in range(0, count, _PASSAGE_FRAMES):
            passage = encoded.get(first) or _Passage.of(samples, first)
            values[:, first : first + _PASSAGE_FRAMES] = passage.formants(length)
        frequency, bandwidth, uncertainty = values
        steadied = np.transpose(list(map(_steadied, frequency.T, uncertainty.T)))
        return FormantTracks(frame_times_s(0, count), steadied, bandwidth, uncertainty)


@dataclass(frozen=True)
class _Passage:
    """Some seconds of sound, encoded with a margin. `own` is the frames within the margin."""

    encoding: network.Encoding
    own: slice
    votes: np.ndarray
    """The weight of each frame's vote on the tract's length. Digital silence has none."""

    @classmethod
    def of(cls, samples: np.ndarray, first: int) -> "_Passage":
        start = max(first - _MARGIN_FRAMES, 0)
        stop = min(first + _PASSAGE_FRAMES + _MARGIN_FRAMES, frame_count(samples))
        seen = network_input(samples, start, stop)
        encoding = network.trained_network().encode(seen)
        is_sound = np.ptp(seen[0], axis=0) > 0
        votes = is_sound * np.exp(encoding.log_weight.astype(float))
        return cls(encoding, slice(first - start, first - start + _PASSAGE_FRAMES), votes)

    def formants(self, speaker_length: float) -> np.ndarray:
        """The frequencies, bandwidths and uncertainties, as ``(3, frames, formants)``."""
        # The voice nearby has a say too, because an interview has two speakers in one file.
        nearby = running_sum(self.votes * self.encoding.length, _NEARBY_FRAMES) / (
            running_sum(self.votes, _NEARBY_FRAMES) + 1e-30
        )
        length = np.clip(speaker_length, nearby - _LENGTH_LEEWAY, nearby + _LENGTH_LEEWAY)
        beliefs = network.trained_network().decode(
            self.encoding, length.astype(np.float32).reshape(1, 1, -1)
        )
        probability = np.exp(beliefs.frequency - beliefs.frequency.max(axis=1, keepdims=True))
        probability /= probability.sum(axis=1, keepdims=True)
        low, frequency, high = bins_to_hertz(_quantiles(probability, (0.16, 0.5, 0.84)))
        by_position = probability.reshape(network.FORMANTS, POSITIONS, SUB_BINS, -1).sum(axis=2)
        bandwidth = network.USUAL_BANDWIDTH_HZ * np.exp(
            (by_position * beliefs.bandwidth).sum(axis=1)
        )
        uncertainty = (high - low) / 2

        is_shown = (beliefs.audible > _LEAST_AUDIBLE) & (uncertainty < _MOST_UNCERTAIN * frequency)
        values = np.stack([np.sort(frequency, axis=0), bandwidth, uncertainty])
        return np.where(is_shown & (self.votes > 0), values, np.nan)[..., self.own].mT


def _steadied(frequency_hz: np.ndarray, uncertainty_hz: np.ndarray) -> np.ndarray:
    """The likeliest course of a formant that drifts by `_USUAL_STEP`, which Kalman smoothing gives.

    A doubtful frame leans on its neighbours, while a sure one stays, even in a quick transition.
    """
    place = hertz_to_bins(frequency_hz)
    spread = hertz_to_bins(frequency_hz + uncertainty_hz) - place
    trust = np.nan_to_num((_USUAL_STEP / spread) ** 2)
    # Where a track leaps or breaks off, its two sides say nothing of each other.
    is_joined = np.abs(np.diff(place, prepend=np.nan)) < _LEAP
    diagonal = np.where(trust, trust, 1) + is_joined + np.roll(is_joined, -1)
    bands = [-1.0 * is_joined, diagonal, -1.0 * np.roll(is_joined, -1)]
    steadied = solve_banded((1, 1), bands, trust * np.nan_to_num(place))
    return np.where(trust, bins_to_hertz(steadied), np.nan)


def _voting_passages(samples: np.ndarray) -> dict[int, _Passage]:
    """Passages spread evenly over the sound, by their first frames."""
    firsts = range(0, frame_count(samples), _PASSAGE_FRAMES)
    spread = firsts[:: 1 + max(len(firsts) - 1, 0) // _MOST_VOTING_PASSAGES]
    return {first: _Passage.of(samples, first) for first in spread}


def _voted_length(passages: Iterable[_Passage]) -> float | None:
    total = weight = 0.0
    for passage in passages:
        votes = passage.votes[passage.own]
        total += votes @ passage.encoding.length[passage.own]
        weight += votes.sum()
    return total / weight if weight else None


def _quantiles(probability: np.ndarray, levels: tuple[float, ...]) -> np.ndarray:
    """Places on the frequency axis, ``(levels, formants, frames)``, interpolated within bins."""
    below = np.tri(BINS, dtype=np.float32) @ probability
    places = []
    for level in levels:
        bins = (below < level).sum(axis=1, keepdims=True, dtype=np.uint8)
        excess = np.take_along_axis(below, bins, axis=1) - level
        places.append(bins + 1 - excess / np.take_along_axis(probability, bins, axis=1))
    return np.array(places)[:, :, 0]
