"""The frames of a corpus, as a handle on the cache."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from speechmani.base import track
from speechmani.corpus import Problem, Recording
from speechmani.features._cache import digest
from speechmani.features._cache_entry import CacheEntry
from speechmani.features._derived import derive
from speechmani.features._front_end import FrontEnd
from speechmani.features._matrix import NO_CONTEXT, FrameMatrix
from speechmani.features._source import FrameSource, batches
from speechmani.features._speaker_normalisation import normalise
from speechmani.features._speaker_statistics import SpeakerStatistics
from speechmani.features._spectra import STEP_S
from speechmani.features.extractors import LogMel, Mfcc

PART_S = 2 * 3600.0


@dataclass(frozen=True, eq=False)
class Frames:
    """Normalised frames of some recordings. It holds no frame itself, and can be pickled.

    Frame i of a recording covers [i, i + 1)·`step_s`, whatever the front end. `problems` name the
    recordings that were left out. `extracted` counts those that were not in the cache before.
    """

    matrix: FrameMatrix
    front_end: FrontEnd
    sources: tuple[FrameSource, ...] = field(repr=False)
    speakers: Mapping[str, SpeakerStatistics] = field(repr=False)
    problems: tuple[Problem, ...] = ()
    extracted: int = 0
    _derived: dict[str, FrameMatrix] = field(default_factory=dict, repr=False)

    memo: dict[str, Any] = field(default_factory=dict, repr=False)
    """What others have worked out about these recordings' audio. Excerpts share it."""

    step_s = STEP_S

    def __contains__(self, recording: Recording) -> bool:
        return recording.name in self._numbers

    @property
    def unstacked(self) -> FrameMatrix:
        """The rows of `matrix`, each without its context."""
        return replace(self.matrix, context=NO_CONTEXT)

    def span(self, recording: Recording) -> slice:
        number = self._numbers[recording.name]
        return slice(*self.matrix.starts[number : number + 2].tolist())

    def origin(self, recording: Recording) -> tuple[str, float, float]:
        """A key for the audio that this is part of, where in it this starts, and its length."""
        source = self.sources[self._numbers[recording.name]]
        return source.spectra.key, source.rows.start * STEP_S, source.spectra.shape[0] * STEP_S

    def statistics(self, recording: Recording) -> SpeakerStatistics:
        """What the recording's frames were normalised by."""
        return self.speakers[self.sources[self._numbers[recording.name]].speaker]

    def loudness_db(self, recording: Recording) -> np.ndarray:
        """Each frame's loudness, where 0 is that of the speaker's vowels."""
        source = self.sources[self._numbers[recording.name]]
        loudness = np.concatenate([source.loudness_db(rows) for rows in source.blocks()])
        level = self.speakers[source.speaker].level
        return np.maximum(loudness - level.speech_db, -level.band_range_db)

    def bands(self, recording: Recording, rows: slice = slice(None)) -> np.ndarray:
        """The mel bands of some of a recording's frames, in dB above the speaker's level."""
        source = self.sources[self._numbers[recording.name]]
        kept = source.rows[rows]
        return self.speakers[source.speaker].level.bands(source.spectra[kept.start : kept.stop])

    def standardised(self, recording: Recording, rows: np.ndarray) -> np.ndarray:
        """These ascending `rows` of a recording, with all of an encoder's columns.

        Each column has the mean 0 and the variance 1 in the speaker's speech.
        """
        source = self.sources[self._numbers[recording.name]]
        if source.embedding is None:
            return self.matrix[self.span(recording).start + rows]
        speaker, values = self.speakers[source.speaker], source.embedding[source.rows.start + rows]
        values -= speaker.embedding_mean
        values /= np.sqrt(speaker.embedding_variance.clip(1e-12))
        return values

    def kept(
        self, recording: Recording, name: str, measure: Callable[[Recording], np.ndarray]
    ) -> CacheEntry:
        """The value that `measure` gives each frame of a recording, which stays in the cache."""
        spectra = self.sources[self._numbers[recording.name]].spectra
        entry = CacheEntry(spectra.folder, digest(spectra.key, name), (spectra.shape[0], 1), "<f4")
        return entry if entry.is_complete() else entry.written([measure(recording)[:, None]])

    def is_quiet(self, recording: Recording) -> np.ndarray:
        """Which frames are near the noise floor, or far below the speaker's vowels."""
        level = self.statistics(recording).level
        return self.loudness_db(recording) < level.quiet_db - level.speech_db

    def subset(self, recordings: Sequence[Recording]) -> Self:
        """The same frames of just these recordings, in this order, with rows numbered afresh."""
        return self.excerpts({recording.name: (recording, slice(None)) for recording in recordings})

    def parts(self, recordings: Sequence[Recording]) -> Iterator[tuple[Self, Sequence[Recording]]]:
        """Two hours of the recordings at a time, with their frames. This bounds a job's memory."""
        groups = batches(recordings, lambda recording: recording.duration_s, PART_S)
        if len(groups) < 2:
            yield self, recordings
            return
        for group in track(groups, "Working through the corpus", len(groups)):
            yield self.subset(group), group

    def excerpts(self, named: Mapping[str, tuple[Recording, slice]]) -> Self:
        """Make each stretch of a recording's frames a recording of its own, under a new name."""
        numbers, kept, sources = [], [], []
        for name, (recording, rows) in named.items():
            numbers.append(self._numbers[recording.name])
            source = self.sources[numbers[-1]]
            kept.append(range(len(source))[rows])
            sources.append(replace(source, name=name, rows=source.rows[rows]))
        speakers = {source.speaker: self.speakers[source.speaker] for source in sources}
        matrix = self.matrix.excerpts(numbers, kept)
        derived = {name: each.excerpts(numbers, kept) for name, each in self._derived.items()}
        return type(self)(
            matrix, self.front_end, tuple(sources), speakers, _derived=derived, memo=self.memo
        )

    def derived(
        self, name: str, function: Callable[[np.ndarray], np.ndarray], width: int, reach: int
    ) -> FrameMatrix:
        """The rows of `width` that `function` makes of the encoder's, less their speaker's mean.

        It is given `reach` more rows at each end than it returns. `name` must tell it from others.
        """
        if name not in self._derived:
            self._derived[name] = derive(self.sources, self.speakers, name, function, width, reach)
        return self._derived[name]

    def cepstral(self) -> Self:
        """The same rows as MFCCs, whatever the front end. This reads no audio."""
        return self if isinstance(self.front_end, Mfcc) else self._cepstral

    def log_mel(self) -> Self:
        """The same rows as standardised mel bands, whatever the front end. This reads no audio."""
        return self._log_mel

    @cached_property
    def _cepstral(self) -> Self:
        return self._from_spectra(Mfcc)

    @cached_property
    def _log_mel(self) -> Self:
        return self._from_spectra(LogMel)

    def _from_spectra(self, kind: type[LogMel]) -> Self:
        front_end = kind(**{each.name: getattr(self.front_end, each.name) for each in fields(kind)})
        sources = tuple(replace(source, embedding=None) for source in self.sources)
        matrix = normalise(sources, self.speakers, front_end)
        return replace(self, matrix=matrix, front_end=front_end, sources=sources)

    def warped(self, factor: float) -> Self:
        """The same rows as if every resonance were `factor` times as high: above 1, a shorter tube.

        The warped speaker is normalised as any other would be. This reads no audio, and needs
        a front end that `is_spectral`.
        """
        if not self.front_end.is_spectral:
            raise TypeError(f"{self.front_end.kind} frames have no frequency axis to warp")
        return replace(self, matrix=normalise(self.sources, self.speakers, self.front_end, factor))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {source.name: number for number, source in enumerate(self.sources)}
