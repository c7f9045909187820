"""Labelled speech in short phrases, and the changes of voice and room that multiply it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import soxr
from scipy import fft

from speechmani.base import PAUSE, UNKNOWN, Segment
from speechmani.corpus import Recording, is_silence, read_samples
from speechmani.features import SAMPLE_RATE

MARGIN_S = 0.4
LONGEST_S = 8.0
_FAINT = 0.25
"""Unlabelled time is taken for a pause if it stays under this share of the phrase's peak."""


@dataclass(frozen=True, eq=False)
class Phrase:
    """Samples at `SAMPLE_RATE`, cut at `edges` into `sounds`: IPA, `PAUSE` or `UNKNOWN`."""

    samples: np.ndarray
    edges: np.ndarray
    sounds: tuple[str, ...]

    @property
    def duration_s(self) -> float:
        return len(self.samples) / SAMPLE_RATE

    @classmethod
    def joined(cls, phrases: Sequence["Phrase"]) -> Self:
        lengths = np.concatenate([np.diff(phrase.edges) for phrase in phrases])
        return cls(
            np.concatenate([phrase.samples for phrase in phrases]),
            np.r_[0, lengths.cumsum()],
            tuple(sound for phrase in phrases for sound in phrase.sounds),
        )

    def trimmed(self, *, start: bool, end: bool) -> "Phrase":
        """The phrase without the pause at its `start` or at its `end`."""
        spoken = [n for n, sound in enumerate(self.sounds) if sound not in (PAUSE, UNKNOWN)]
        first, stop = spoken[0] if start else 0, spoken[-1] + 1 if end else len(self.sounds)
        edges = self.edges[first : stop + 1]
        samples = self.samples[edges[0] : edges[-1]]
        from_edge = np.minimum(np.arange(len(samples)), np.arange(len(samples))[::-1])
        fade = np.minimum(from_edge / (0.004 * SAMPLE_RATE), 1, dtype=np.float32)
        return Phrase(samples * fade, edges - edges[0], self.sounds[first:stop])


def read_phrases(recording: Recording, sounds: Mapping[str, str]) -> Iterator[Phrase]:
    """Each run of the recording's phones, with some of the time around it."""
    spoken = [segment for segment in recording.segments if not is_silence(segment.label)]
    runs: list[list[Segment]] = []
    for segment in spoken:
        if runs and _continues(runs[-1], segment):
            runs[-1].append(segment)
        elif segment.duration_s < LONGEST_S:
            runs.append([segment])
    for number, run in enumerate(runs):
        earliest = runs[number - 1][-1].end if number else 0.0
        latest = runs[number + 1][0].start if number + 1 < len(runs) else recording.duration_s
        start, end = max(earliest, run[0].start - MARGIN_S), min(latest, run[-1].end + MARGIN_S)
        if any(segment.label in sounds for segment in run):
            samples = read_samples(recording, start, end, SAMPLE_RATE)
            yield _phrase(samples, start, run, sounds)


def _continues(run: list[Segment], segment: Segment) -> bool:
    return segment.start - run[-1].end < MARGIN_S and segment.end - run[0].start < LONGEST_S


def _phrase(
    samples: np.ndarray, start_s: float, run: list[Segment], sounds: Mapping[str, str]
) -> Phrase:
    times = np.array([(segment.start, segment.end) for segment in run]).ravel() - start_s
    edges = np.r_[0, np.rint(times * SAMPLE_RATE).astype(int).clip(0, len(samples)), len(samples)]
    limit = _FAINT * np.abs(samples).max(initial=0)
    found = []
    for number, part in enumerate(np.split(samples, edges[1:-1])):
        if number % 2:
            found.append(sounds.get(run[number // 2].label, UNKNOWN))
        else:
            found.append(PAUSE if np.abs(part).max(initial=0) <= limit else UNKNOWN)
    return Phrase(samples, edges, tuple(found))


@dataclass(frozen=True, kw_only=True)
class Augmentation:
    """Another speaker in another room. The default changes nothing.

    `pitch` scales every frequency, as a shorter tract does. `tempo` is the rate of speech, and
    `fluency` the chance that a phrase runs into the next without a pause.
    """

    pitch: float = 1.0
    tempo: float = 1.0
    fluency: float = 0.0
    gain_db: float = 0.0
    colour_db: float = 0.0
    noise_db: float = -np.inf
    echo_db: float = -np.inf
    top_hz: float = 7400.0

    @classmethod
    def at_random(cls, random: np.random.Generator, fastest: float) -> Self:
        return cls(
            pitch=np.exp(random.uniform(-0.16, 0.16)),
            tempo=random.uniform(0.9, fastest),
            fluency=random.choice([0, 0.7, 0.9]),
            gain_db=random.uniform(-20, 0),
            colour_db=random.uniform(0, 5),
            noise_db=random.uniform(-60, -22),
            echo_db=random.choice([-np.inf, random.uniform(-25, -6)]),
            top_hz=random.choice([7400, 7400, 7400, 7400, 7400, 5100, 3700]),
        )

    def utterances(self, phrases: Sequence[Phrase], random: np.random.Generator) -> list[Phrase]:
        """The phrases in a new order, run together and spoken in this voice."""
        if self == Augmentation():
            return list(phrases)
        runs_on = np.r_[False, random.random(len(phrases) - 1) < self.fluency, False]
        groups: list[list[Phrase]] = []
        room = 0.0
        for place, number in enumerate(random.permutation(len(phrases))):
            if (room <= 0 and not runs_on[place]) or room < -2 * SAMPLE_RATE:
                groups.append([])
                room = random.uniform(0, 5) * SAMPLE_RATE
            groups[-1].append(phrases[number].trimmed(start=runs_on[place], end=runs_on[place + 1]))
            room -= len(groups[-1][-1].samples)
        voice_seed = int(random.integers(2**32))
        return [self.applied(Phrase.joined(group), voice_seed, random) for group in groups]

    def applied(self, phrase: Phrase, voice_seed: int, random: np.random.Generator) -> Phrase:
        samples = soxr.resample(phrase.samples, SAMPLE_RATE * self.pitch, SAMPLE_RATE)
        room = np.random.default_rng(voice_seed)
        time_s = np.arange(SAMPLE_RATE // 4) / SAMPLE_RATE
        response = room.standard_normal(len(time_s)) * np.exp(-time_s / room.uniform(0.015, 0.06))
        response *= _amplitude(self.echo_db) / np.linalg.norm(response)
        response[0] = 1
        size = fft.next_fast_len(len(samples) + len(response), real=True)
        spectrum = fft.rfft(samples, size) * fft.rfft(response, size)
        spectrum *= _colour(len(spectrum), self.colour_db, room)
        noise = fft.rfft(random.standard_normal(size)) * _colour(len(spectrum), 6, room)
        noise /= (1 + fft.rfftfreq(size, 1 / SAMPLE_RATE) / 100) ** room.uniform(0, 1)
        spectrum += noise * _amplitude(self.noise_db) * np.std(spectrum) / np.std(noise)
        heard = fft.irfft(spectrum, size)[: len(samples)]
        heard *= _amplitude(self.gain_db) / (np.abs(heard).max() + 1e-9)
        edges = np.rint(phrase.edges * len(samples) / len(phrase.samples)).astype(int)
        return Phrase(heard.astype(np.float32), edges, phrase.sounds)


def _colour(bins: int, spread_db: float, random: np.random.Generator) -> np.ndarray:
    """A smooth random frequency response."""
    knots = np.linspace(0, 1, 8) ** 2
    return _amplitude(np.interp(np.linspace(0, 1, bins), knots, random.normal(0, spread_db, 8)))


def _amplitude(level_db: np.ndarray | float) -> np.ndarray:
    return np.power(10.0, level_db / 20)
