"""What is heard in each tenth of a second: how many people talk, and how they sound."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby

import numpy as np
import soxr

from speechmani.base import SpeechmaniError, blocks, map_workers
from speechmani.corpus import Annotation, Problem, Recording, read_samples
from speechmani.features import (
    HOP,
    SAMPLE_RATE,
    STRIDE,
    CacheEntry,
    SetupError,
    WhisperEncoder,
    cepstral_map,
    digest,
    passing_entry,
    whisper_spectra,
)
from speechmani.measure import pitch_track
from speechmani.speakers._segmenter import ALONE, NOBODY, TOGETHER, WINDOW, Segmenter

STEP_S = 0.1
LAGS = 40
"""The segmenter is asked whether a step's speaker is that of each of this many later steps."""

_FORMAT = 2  # Raise it whenever the same audio would give other values.
_STEP = round(STEP_S * SAMPLE_RATE)
_FRAMES = _STEP // (STRIDE * HOP)
_CEPSTRA = 24
_CHUNK_STEPS, _PART_STEPS, _MARGIN_STEPS = 60, 600, 50
_LEVEL, _SILENT = 0.05, 10 ** (-45 / 20)


@cache
def step_type(encoded: int) -> np.dtype:
    """`talkers` are the chances of none, one and two. `cepstra` and `f0_hz` are per frame."""
    return np.dtype(
        [
            ("talkers", "<f2", 3),
            ("same_speaker", "<f2", LAGS),
            ("cepstra", "<f2", (_FRAMES, _CEPSTRA)),
            ("f0_hz", "<f2", _FRAMES),
            ("encoded", "<f2", (encoded,)),
        ]
    )


def talker_counts(steps: np.ndarray) -> np.ndarray:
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
    dtype: np.dtype

    def read(self) -> np.ndarray:
        return self.entry[:].view(self.dtype)[:, 0]


@dataclass(frozen=True, eq=False)
class Analysis:
    recording: Recording
    parts: tuple[Part, ...]

    @property
    def talkers(self) -> np.ndarray:
        """How many people talk at each step: 0, 1, or 2 for more than one."""
        return np.concatenate([part.talkers for part in self.parts])


@dataclass(frozen=True)
class Analyser:
    """`sample_rate` is the corpus's lowest, so that no band tells one recorder from another.

    The segmenter's windows start every `hop_s`.
    """

    segmenter: Segmenter
    encoder: WhisperEncoder | None
    sample_rate: int
    hop_s: float = 2.5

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
        dtype = step_type(self.encoder.width if self.encoder else 0)
        networks = self.segmenter.key, self.encoder and (self.encoder.key, self.encoder.runtime)
        key = digest("steps", _FORMAT, networks, self.hop_s, own, samples.tobytes())
        entry = passing_entry(key, (own.stop - own.start, dtype.itemsize // 4))
        if recording.samples is not None:
            entry = replace(entry, folder=None)
        if entry.is_complete():
            entry.mark_used()
        else:
            steps = self._steps(at_common_level(samples), own, dtype)
            entry = entry.written([steps.view(entry.dtype).reshape(entry.shape)])
        return Part(rows.start, talker_counts(entry[:].view(dtype)[:, 0]), entry, dtype)

    def _steps(self, samples: np.ndarray, own: slice, dtype: np.dtype) -> np.ndarray:
        steps = np.zeros(own.stop - own.start, dtype)
        talkers, same_speaker = self._segmented(samples)
        # The segmenter takes near silence at the start of a window for part of the speech after it.
        talkers[samples.reshape(-1, _STEP).std(axis=1) < _SILENT * _LEVEL] = 1, 0, 0
        steps["talkers"], steps["same_speaker"] = talkers[own], same_speaker[own]
        sound = samples[own.start * _STEP : own.stop * _STEP]
        f0_hz = np.nan_to_num(pitch_track(sound, SAMPLE_RATE).f0_hz[::STRIDE])
        steps["f0_hz"] = np.resize(f0_hz, steps["f0_hz"].shape)
        for rows in blocks(len(steps), _CHUNK_STEPS):
            chunk = steps[rows]
            spectra = whisper_spectra(
                sound[rows.start * _STEP : rows.stop * _STEP], SAMPLE_RATE / 2
            )
            cepstra = spectra @ cepstral_map(spectra.shape[1], _CEPSTRA)
            chunk["cepstra"] = cepstra.reshape(len(chunk), _FRAMES, STRIDE, -1).mean(axis=2)
            if self.encoder:
                # Later layers know more about the phones, and less about the voice.
                frames = self.encoder.network(range(1, 2))(spectra)
                chunk["encoded"] = frames.reshape(len(chunk), _FRAMES, -1).mean(axis=1)
        return steps

    def _segmented(self, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Average over the windows whatever does not depend on how each numbers its speakers."""
        count, last = len(samples) // _STEP, max(0, len(samples) - WINDOW)
        talkers = np.zeros((count, 3))
        agreement, heard = np.full((count, LAGS), 1e-4), np.full((count, LAGS), 2e-4)
        for start in (*range(0, last, round(self.hop_s * SAMPLE_RATE)), last):
            size, first = min(WINDOW, len(samples)) // _STEP, start // _STEP
            middles, frames = self.segmenter(samples[start : start + WINDOW])
            chances = np.add.reduceat(frames, np.searchsorted(middles, _STEP * np.arange(size)))
            chances /= chances.sum(axis=1, keepdims=True)
            taper = np.hamming(size)
            counts = np.column_stack([chances[:, c].sum(axis=1) for c in (NOBODY, ALONE, TOGETHER)])
            talkers[first : first + size] += taper[:, None] * counts
            who, weight = chances[:, ALONE] / (counts[:, 1:2] + 1e-12), taper**0.5 * counts[:, 1]
            for lag in range(1, min(LAGS + 1, size)):
                both, rows = weight[:-lag] * weight[lag:], slice(first, first + size - lag)
                agreement[rows, lag - 1] += both * np.minimum(who[:-lag], who[lag:]).sum(axis=1)
                heard[rows, lag - 1] += both
        return talkers / talkers.sum(axis=1, keepdims=True), agreement / heard
