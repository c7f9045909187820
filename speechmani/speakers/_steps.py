"""What is heard in each tenth of a second: how many people talk, and how they sound."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Self

import numpy as np
import soxr

from speechmani.base import SpeechmaniError, StrPath, blocks, map_workers
from speechmani.corpus import Annotation, Problem, Recording, read_samples
from speechmani.features import (
    HOP,
    SAMPLE_RATE,
    STRIDE,
    CacheEntry,
    SetupError,
    Whisper,
    WhisperEncoder,
    cepstral_map,
    digest,
    passing_entry,
    whisper_spectra,
)
from speechmani.measure import pitch_track
from speechmani.speakers._segmenter import ALONE, NOBODY, TOGETHER, WINDOW, Segmenter

STEP_S = 0.1
LAGS = 74
"""The segmenter is asked whether a step's speaker is that of each of this many later steps."""

_FORMAT = 3  # Raise it whenever the same audio would give other values.
_STEP = round(STEP_S * SAMPLE_RATE)
_FRAMES = _STEP // (STRIDE * HOP)
_CEPSTRA = 31
_WINDOW_HOP = WINDOW // 4
_CHUNK_STEPS, _PART_STEPS, _MARGIN_STEPS = 60, 600, 50
_LEVEL, _SILENT, _FLOOR = 0.05, 10 ** (-45 / 20), 3e-6

STEP_TYPE = np.dtype(
    [
        ("talkers", "<f2", 3),  # The chances of none, one and two.
        ("same_speaker", "<f2", LAGS),
        ("level", "<f2", _FRAMES),
        ("cepstra", "<f2", (_FRAMES, _CEPSTRA)),
        ("f0_hz", "<f2", _FRAMES),
        ("encoded", "<f2", WhisperEncoder.width),
    ],
)


def _talker_counts(steps: np.ndarray) -> np.ndarray:
    none, one, two = steps["talkers"].T
    return np.where(none > 0.5, 0, np.where(two > one, 2, 1)).astype(np.int8)


def step_count(recording: Recording) -> int:
    return max(1, math.ceil(round(recording.duration_s / STEP_S, 6)))


def at_common_level(samples: np.ndarray) -> np.ndarray:
    return samples * np.float32(_LEVEL / max(float(np.std(samples)), 1e-5))


@dataclass(frozen=True, eq=False)
class Part:
    """Up to a minute of steps, from the step `first` on. They wait in the cache until read."""

    first: int
    talkers: np.ndarray
    entry: CacheEntry

    def read(self) -> np.ndarray:
        return self.entry[:].view(STEP_TYPE)[:, 0]


@dataclass(frozen=True, eq=False)
class Analysis:
    recording: Recording
    parts: tuple[Part, ...]

    @cached_property
    def talkers(self) -> np.ndarray:
        """How many people talk at each step: 0, 1, or 2 for more than one."""
        return np.concatenate([part.talkers for part in self.parts])


@dataclass(frozen=True)
class Analyser:
    """`sample_rate` is the corpus's lowest, so that no band tells one recorder from another."""

    segmenter: Segmenter
    encoder: WhisperEncoder
    sample_rate: int

    @classmethod
    def of(
        cls, recordings: Sequence[Recording], segmenter: StrPath | None, encoder: StrPath | None
    ) -> Self:
        whisper = Whisper() if encoder is None else Whisper(encoder=str(encoder))
        lowest = min([SAMPLE_RATE, *(recording.sample_rate for recording in recordings)])
        return cls(Segmenter.find(segmenter), whisper.find_encoder(), lowest)

    def analyse(self, recordings: Sequence[Recording]) -> tuple[list[Analysis], list[Problem]]:
        """The recordings that could be decoded, and what is wrong with the others."""
        bare = (replace(r.with_annotation(Annotation()), tiers=()) for r in recordings)
        tasks = [(r, rows) for r in bare for rows in blocks(step_count(r), _PART_STEPS)]
        done = zip(tasks, map_workers(self._part, tasks, "Finding speech"), strict=True)
        analyses, problems = [], []
        for recording, (_, own) in zip(
            recordings, groupby(done, lambda each: id(each[0][0])), strict=True
        ):
            parts = [part for _, part in own]
            if fault := next((part for part in parts if isinstance(part, str)), None):
                problems.append(Problem(recording.name, fault))
            else:
                analyses.append(Analysis(recording, tuple(parts)))  # type: ignore[arg-type]
        return analyses, problems

    def read(self, recording: Recording, first: int, stop: int) -> np.ndarray:
        """The sound of these steps. Silence makes up the last."""
        samples = read_samples(recording, first * STEP_S, stop * STEP_S, self.sample_rate)
        if self.sample_rate != SAMPLE_RATE:
            samples = soxr.resample(samples, self.sample_rate, SAMPLE_RATE)
        size = (stop - first) * _STEP
        return np.pad(samples[:size], (0, max(0, size - len(samples))))

    def _part(self, task: tuple[Recording, slice]) -> Part | str:
        recording, rows = task
        first = max(0, rows.start - _MARGIN_STEPS)
        try:
            samples = self.read(
                recording, first, min(step_count(recording), rows.stop + _MARGIN_STEPS)
            )
        except SetupError:
            raise
        except SpeechmaniError as error:
            return str(error).removeprefix(f"{recording.path}: ")
        own = slice(rows.start - first, rows.stop - first)
        networks = self.segmenter.key, self.encoder.key, self.encoder.runtime
        key = digest("steps", _FORMAT, networks, own, samples.tobytes())
        entry = passing_entry(key, (own.stop - own.start, STEP_TYPE.itemsize // 4))
        if recording.samples is not None:
            entry = replace(entry, folder=None)
        if entry.is_complete():
            entry.mark_used()
        else:
            steps = self._steps(at_common_level(samples), own)
            entry = entry.written([steps.view(entry.dtype).reshape(entry.shape)])
        return Part(rows.start, _talker_counts(entry[:].view(STEP_TYPE)[:, 0]), entry)

    def _steps(self, samples: np.ndarray, own: slice) -> np.ndarray:
        steps = np.zeros(own.stop - own.start, STEP_TYPE)
        talkers, same_speaker = self._segmented(samples)
        # The segmenter takes near silence at the start of a window for part of the speech after it.
        talkers[samples.reshape(-1, _STEP).std(axis=1) < _SILENT * _LEVEL] = 1, 0, 0
        steps["talkers"], steps["same_speaker"] = talkers[own], same_speaker[own]
        sound = samples[own.start * _STEP : own.stop * _STEP]
        f0_hz = np.nan_to_num(pitch_track(sound, SAMPLE_RATE).f0_hz[::STRIDE])
        steps["f0_hz"] = np.resize(f0_hz, steps["f0_hz"].shape)
        for rows in blocks(len(steps), _CHUNK_STEPS):
            self._describe(sound[rows.start * _STEP : rows.stop * _STEP], steps[rows])
        return steps

    def _describe(self, sound: np.ndarray, steps: np.ndarray) -> None:
        # Whisper's own floor follows the loudest frame, so an empty band would tell chunks apart.
        powers = 10 ** (4 * whisper_spectra(sound, SAMPLE_RATE / 2) - 4) + _FLOOR
        spectra, shape = np.log10(powers) / 4 + 1, (len(steps), _FRAMES, STRIDE, -1)
        steps["level"] = np.log10(powers.reshape(shape).sum(axis=(2, 3)))
        cepstra = (spectra @ cepstral_map(spectra.shape[1], _CEPSTRA + 1))[:, 1:]
        steps["cepstra"] = cepstra.reshape(shape).mean(axis=2)
        # Later layers know more about the phones, and less about the voice.
        frames = self.encoder.network(range(1, 2))(spectra)
        steps["encoded"] = frames.reshape(len(steps), _FRAMES, -1).mean(axis=1)

    def _segmented(self, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Average over the windows whatever does not depend on how each numbers its speakers."""
        count, last = len(samples) // _STEP, max(0, len(samples) - WINDOW)
        size = min(WINDOW, len(samples)) // _STEP
        taper, later = np.hamming(size), np.add.outer(range(size), range(1, LAGS + 1))
        is_inside, later = later < size, later.clip(max=size - 1)
        talkers = np.zeros((count, 3))
        agreement, heard = np.full((count, LAGS), 1e-4), np.full((count, LAGS), 2e-4)
        for start in (*range(0, last, _WINDOW_HOP), last):
            rows = slice(start // _STEP, start // _STEP + size)
            middles, frames = self.segmenter(samples[start : start + WINDOW])
            chances = np.add.reduceat(frames, np.searchsorted(middles, _STEP * np.arange(size)))
            chances /= chances.sum(axis=1, keepdims=True)
            counts = np.column_stack([chances[:, c].sum(axis=1) for c in (NOBODY, ALONE, TOGETHER)])
            talkers[rows] += taper[:, None] * counts
            who, weight = chances[:, ALONE] / (counts[:, 1:2] + 1e-12), taper**0.5 * counts[:, 1]
            both = weight[:, None] * weight[later] * is_inside
            agreement[rows] += both * np.minimum(who[:, None], who[later]).sum(axis=2)
            heard[rows] += both
        return talkers / talkers.sum(axis=1, keepdims=True), agreement / heard
