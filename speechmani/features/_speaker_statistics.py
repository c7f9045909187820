"""What is measured on each speaker, so that their frames can be normalised.

Statistics over all frames would mostly describe the pauses of a field recording. So quiet frames
count for no more than a fixed share, and digital silence for nothing.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Self, TypeVar

import numpy as np

from speechmani.base import map_workers
from speechmani.features._settings import Normalisation
from speechmani.features._source import FrameSource, batches
from speechmani.features._spectra import DIGITAL_SILENCE_DB, STEP_S

_LOUDNESS_BIN_DB = 0.25
_LOUDNESS_BINS = round(-2 * DIGITAL_SILENCE_DB / _LOUDNESS_BIN_DB)
_TASK_FRAMES = 50_000


@dataclass(frozen=True, slots=True)
class SpeechLevel:
    """How loud a speaker's vowels are, and below what a frame is taken for quiet."""

    speech_db: float
    quiet_db: float
    quiet_weight: float
    band_range_db: float

    @classmethod
    def of(cls, histogram: np.ndarray, settings: Normalisation) -> Self:
        """Read the level from the counts of frames by loudness, from digital silence upwards."""
        bins_db = DIGITAL_SILENCE_DB + _LOUDNESS_BIN_DB * np.arange(len(histogram))
        counts = np.where(bins_db > DIGITAL_SILENCE_DB, histogram, 0)
        if not counts.any():
            return cls(0.0, -10.0, 1.0, settings.band_range_db)

        def quantile(share: float, weights: np.ndarray) -> float:
            return float(bins_db[np.searchsorted(np.cumsum(weights), share * weights.sum())])

        floor_db = quantile(settings.noise_quantile, counts) + settings.above_noise_db
        # Weighing by amplitude finds the speech however rare it is, and is not led by one click.
        above_noise = counts * (bins_db > floor_db)
        speech_db = quantile(
            0.5, (above_noise if above_noise.any() else counts) * 10 ** (bins_db / 20)
        )
        least, most = settings.below_speech_db
        quiet_db = float(np.clip(floor_db, speech_db - most, speech_db - least))
        quiet, loud = counts[bins_db < quiet_db].sum(), counts[bins_db >= quiet_db].sum()
        allowed = loud * settings.quiet_share / (1 - settings.quiet_share)
        return cls(
            speech_db, quiet_db, float(min(1.0, allowed / max(quiet, 1))), settings.band_range_db
        )

    def weights(self, loudness_db: np.ndarray) -> np.ndarray:
        weights = np.where(loudness_db < self.quiet_db, self.quiet_weight, 1.0)
        return weights * (loudness_db >= DIGITAL_SILENCE_DB + _LOUDNESS_BIN_DB)

    def bands(self, spectra: np.ndarray) -> np.ndarray:
        """The mel bands of cached spectra, in dB above the speaker's level."""
        return np.maximum(spectra[:, 1:].astype(np.float32) - self.speech_db, -self.band_range_db)


@dataclass(frozen=True, eq=False)
class SpeakerStatistics:
    """A speaker's level, and the moments of their mel bands and of their embedding, if any."""

    level: SpeechLevel
    band_mean: np.ndarray
    band_covariance: np.ndarray
    embedding_mean: np.ndarray
    embedding_variance: np.ndarray

    def completed(self, low_bands: np.ndarray) -> np.ndarray:
        """All the bands of frames that have only the lowest. The rest are found by regression."""
        known, covariance = low_bands.shape[1], self.band_covariance
        slopes = np.linalg.solve(
            covariance[:known, :known] + np.eye(known), covariance[:known, known:]
        )
        high_bands = self.band_mean[known:] + (low_bands - self.band_mean[:known]) @ slopes
        return np.hstack([low_bands, high_bands], dtype=np.float32)


@dataclass(frozen=True)
class _Sums:
    """Weighted sums over frames: ZᵀZ for Z = [1, bands], and of the embedding and its square."""

    bands: np.ndarray
    embedding: np.ndarray

    def __add__(self, other: "_Sums") -> "_Sums":
        return _Sums(self.bands + other.bands, self.embedding + other.embedding)

    @property
    def frames(self) -> float:
        return float(self.bands[0, 0])

    def topped_up(self, frames: float, pool: "_Sums") -> "_Sums":
        """Add as much of the `pool` as brings these sums to that many `frames`."""
        share = max(0.0, frames - self.frames) / max(pool.frames, 1e-9)
        return self + _Sums(share * pool.bands, share * pool.embedding)

    def statistics(self, level: SpeechLevel) -> SpeakerStatistics:
        weight = max(self.frames, 1e-9)
        band_mean = self.bands[0, 1:] / weight
        mean, square = self.embedding / weight
        covariance = self.bands[1:, 1:] / weight - np.outer(band_mean, band_mean)
        moments = band_mean, covariance, mean, square - mean**2
        return SpeakerStatistics(level, *(moment.astype(np.float32) for moment in moments))


Total = TypeVar("Total", np.ndarray, _Sums)


def measure_speakers(
    sources: Sequence[FrameSource], settings: Normalisation
) -> dict[str, SpeakerStatistics]:
    groups = batches(sources, len, _TASK_FRAMES)
    histograms = _totals(map_workers(_count_loudness, groups, "Measuring loudness"))
    levels = {speaker: SpeechLevel.of(counts, settings) for speaker, counts in histograms.items()}
    tasks = [[(source, levels[source.speaker]) for source in group] for group in groups]
    sums = _totals(map_workers(_sum_moments, tasks, "Measuring speakers"))
    if not sums:
        return {}
    pool, least = reduce(add, sums.values()), settings.least_speech_s / STEP_S
    return {
        speaker: sums[speaker].topped_up(least, pool).statistics(level)
        for speaker, level in levels.items()
    }


def _count_loudness(sources: list[FrameSource]) -> dict[str, np.ndarray]:
    def counts(source: FrameSource, rows: slice) -> np.ndarray:
        bins = (source.loudness_db(rows) - DIGITAL_SILENCE_DB) / _LOUDNESS_BIN_DB
        return np.bincount(bins.astype(int).clip(0, _LOUDNESS_BINS - 1), minlength=_LOUDNESS_BINS)

    return _totals({s.speaker: counts(s, rows)} for s in sources for rows in s.blocks())


def _sum_moments(task: list[tuple[FrameSource, SpeechLevel]]) -> dict[str, _Sums]:
    def sums(source: FrameSource, level: SpeechLevel, rows: slice) -> _Sums:
        spectra = source.spectra[rows]
        weights = level.weights(spectra[:, 0].astype(np.float32))
        bands = np.column_stack([np.ones(len(spectra)), level.bands(spectra)])
        values = source.embedding[rows].astype(np.float64) if source.embedding else bands[:, :0]
        return _Sums((bands.T * weights) @ bands, np.array([weights @ values, weights @ values**2]))

    return _totals({s.speaker: sums(s, level, rows)} for s, level in task for rows in s.blocks())


def _totals(parts: Iterable[Mapping[str, Total]]) -> dict[str, Total]:
    totals: dict[str, Total] = {}
    for part in parts:
        for speaker, value in part.items():
            totals[speaker] = totals[speaker] + value if speaker in totals else value
    return totals
