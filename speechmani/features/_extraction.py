"""Recordings to frames, by way of the cache."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from speechmani.base import SpeechmaniError, map_workers, warn
from speechmani.corpus import Problem, Recording, read_blocks
from speechmani.features._cache import (
    EXTRACTED,
    cache_folder,
    digest,
    drop_stale,
    file_digest,
)
from speechmani.features._cache_entry import Entry
from speechmani.features._errors import SetupError
from speechmani.features._frames import Frames
from speechmani.features._front_end import LOWEST_TOP_HZ, Embedder, FrontEnd
from speechmani.features._settings import Spectra
from speechmani.features._source import FrameSource, batches
from speechmani.features._speaker_normalisation import normalise
from speechmani.features._speaker_statistics import SpeakerStatistics, measure_speakers
from speechmani.features._spectra import HOP, SAMPLE_RATE, frame_count, log_mel
from speechmani.features.extractors._embedded import Embedded

PASSBAND = 0.925
"""The share of the Nyquist frequency that recorders' and resamplers' filters leave alone."""

# Raise the number whenever the same audio and settings would give other values.
_FORMAT = (2, SAMPLE_RATE, HOP)
_TASK_S = 60.0
_TOO_NARROW = "is sampled at {} Hz, too low for speech. Move it out of the corpus."


def extract_frames(
    recordings: Sequence[Recording],
    front_end: FrontEnd,
    known: Mapping[str, SpeakerStatistics] | None = None,
) -> Frames:
    """Give the recordings' frames, extracting only what the cache lacks.

    Each speaker is normalised over all their `recordings`, unless their statistics are `known`.
    A recording that proves unreadable is left out and named in the result's `problems`.
    """
    too_narrow = [r for r in recordings if _top_hz(r) < LOWEST_TOP_HZ]
    recordings = [r for r in recordings if _top_hz(r) >= LOWEST_TOP_HZ]
    problems = tuple(Problem(r.name, _TOO_NARROW.format(r.sample_rate)) for r in too_narrow)
    _require_some(recordings, problems)
    front_end, embed = _with_band(front_end, recordings).opened()
    assert front_end.top_hz is not None

    extract = _Extractor(front_end.spectra, front_end.top_hz, embed, cache_folder() / EXTRACTED)
    bare = [replace(recording, segments=(), tiers=()) for recording in recordings]
    tasks = batches(bare, lambda recording: recording.duration_s, _TASK_S)
    results = [each for done in map_workers(extract, tasks, "Extracting frames") for each in done]
    sources = tuple(result for result, _ in results if isinstance(result, FrameSource))
    problems += tuple(result for result, _ in results if isinstance(result, Problem))
    _require_some(sources, problems)

    if isinstance(front_end, Embedded):
        front_end = front_end.with_width_of(sources)
    speakers = {s.speaker: known[s.speaker] for s in sources if known and s.speaker in known}
    others = [source for source in sources if source.speaker not in speakers]
    speakers |= measure_speakers(others, front_end.normalisation)
    front_end = front_end.fitted(sources, speakers)
    matrix = normalise(sources, speakers, front_end)
    if matrix.shards[0].folder:
        drop_stale()
    return Frames(matrix, front_end, sources, speakers, problems, sum(new for _, new in results))


@dataclass(frozen=True)
class _Extractor:
    spectra: Spectra
    top_hz: float
    embed: Embedder | None
    folder: Path

    def __call__(self, recordings: list[Recording]) -> list[tuple[FrameSource | Problem, bool]]:
        """For each recording, its place in the cache, and whether anything had to be extracted."""
        results: list[tuple[FrameSource | Problem, bool]] = []
        for recording in recordings:
            try:
                results.append(self._extract(recording))
            except SetupError:
                raise
            except SpeechmaniError as error:
                cause = str(error).removeprefix(f"{recording.path}: ")
                results.append(
                    (Problem(recording.name, cause.removeprefix(f"{recording.name}: ")), False)
                )
        return results

    def _extract(self, recording: Recording) -> tuple[FrameSource, bool]:
        count, samples = frame_count(recording.duration_s), recording.samples
        content = file_digest(recording.path) if samples is None else digest(samples.tobytes())
        key = digest(_FORMAT, self.spectra, self.top_hz, content, recording.channel, count)
        folder = self.folder if samples is None else None
        spectra = Entry(folder, key, (count, 1 + self.spectra.mel_bands), "<f2")
        if is_new := not spectra.is_complete():
            blocks = read_blocks(recording, SAMPLE_RATE)
            spectra = spectra.written(log_mel(blocks, count, self.spectra, self.top_hz))
        embedding, is_encoded = self.embed(recording, spectra) if self.embed else (None, False)
        source = FrameSource(recording.name, recording.speaker, spectra, embedding, range(count))
        return source, is_new or is_encoded


def _with_band(front_end: FrontEnd, recordings: Sequence[Recording]) -> FrontEnd:
    """Keep to the band that every recording has, so that the sample rate is no cue."""
    narrowest = min(recordings, key=lambda recording: recording.sample_rate)
    lowest, highest = _top_hz(narrowest), max(map(_top_hz, recordings))
    place = f"{narrowest.name}: is sampled at {narrowest.sample_rate} Hz"
    if front_end.top_hz is None:
        if lowest < highest:
            warn(
                f"{place}, so every recording is analysed only up to {lowest:.0f} Hz. "
                "To use the others' full band, put such recordings in a corpus of their own."
            )
        return replace(front_end, top_hz=lowest)
    if lowest < front_end.top_hz:
        warn(
            f"{place}, but the model listens up to {front_end.top_hz:.0f} Hz, so its labels will "
            "be worse. Train a model on a corpus that includes such recordings."
        )
    return front_end


def _top_hz(recording: Recording) -> float:
    return min(recording.sample_rate, SAMPLE_RATE) / 2 * PASSBAND


def _require_some(usable: Sequence[object], problems: Sequence[Problem]) -> None:
    if not usable:
        raise SpeechmaniError(" ".join(["No recording could be used.", *map(str, problems[:1])]))
