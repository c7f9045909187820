"""Recordings to frames, by way of the cache."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from speechmani.base import SpeechmaniError, map_workers
from speechmani.corpus import Annotation, Problem, Recording, read_blocks
from speechmani.features._bandwidth import apart_by_bandwidth, bandwidth_hz, with_band
from speechmani.features._cache import (
    EXTRACTED,
    cache_folder,
    digest,
    drop_stale,
    file_digest,
)
from speechmani.features._cache_entry import CacheEntry
from speechmani.features._errors import SetupError
from speechmani.features._frames import Frames
from speechmani.features._front_end import LOWEST_TOP_HZ, Embedder, FrontEnd, Reader
from speechmani.features._settings import Spectra
from speechmani.features._source import FrameSource, batches
from speechmani.features._speaker_normalisation import normalise
from speechmani.features._speaker_statistics import SpeakerStatistics, measure_speakers
from speechmani.features._spectra import HOP, SAMPLE_RATE, frame_count, log_mel
from speechmani.features.extractors._embedded import Embedded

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
    too_narrow = [r for r in recordings if bandwidth_hz(r) < LOWEST_TOP_HZ]
    recordings = [r for r in recordings if bandwidth_hz(r) >= LOWEST_TOP_HZ]
    problems = tuple(Problem(r.name, _TOO_NARROW.format(r.sample_rate)) for r in too_narrow)
    _require_some(recordings, problems)
    front_end, embed = with_band(front_end, recordings).opened()
    assert front_end.top_hz is not None

    folder = cache_folder() / EXTRACTED
    extract = _Extractor(front_end.spectra, front_end.top_hz, embed, folder, _digests(recordings))
    bare = [replace(recording.with_annotation(Annotation()), tiers=()) for recording in recordings]
    tasks = batches(bare, lambda recording: recording.duration_s, _TASK_S)
    results = [each for done in map_workers(extract, tasks, "Extracting frames") for each in done]
    sources = tuple(result for result, _ in results if isinstance(result, FrameSource))
    problems += tuple(result for result, _ in results if isinstance(result, Problem))
    _require_some(sources, problems)

    sources = apart_by_bandwidth(sources, {r.name: bandwidth_hz(r) for r in recordings}, front_end)
    if isinstance(front_end, Embedded):
        front_end = front_end.with_width_of(sources)
    speakers = {s.speaker: known[s.speaker] for s in sources if known and s.speaker in known}
    others = [s for s in sources if s.speaker not in speakers and s.shared_bands is None]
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
    digests: Mapping[Path, str]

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
        if samples is None:
            content = self.digests.get(recording.path) or file_digest(recording.path)
        else:
            content = digest(*(b.tobytes() for b in read_blocks(recording, recording.sample_rate)))
        excerpt = () if recording.offset_s is None else (recording.offset_s, recording.duration_s)
        key = digest(
            _FORMAT, self.spectra, self.top_hz, content, recording.channel, count, *excerpt
        )
        folder = self.folder if samples is None else None
        spectra = CacheEntry(folder, key, (count, 1 + self.spectra.mel_bands), "<f2")
        read = _reader(recording)
        if is_new := not spectra.is_complete():
            spectra = spectra.written(log_mel(read(), count, self.spectra, self.top_hz))
        embedding, is_encoded = (
            self.embed(recording, read, spectra) if self.embed else (None, False)
        )
        source = FrameSource(recording.name, recording.speaker, spectra, embedding, range(count))
        return source, is_new or is_encoded


def _reader(recording: Recording) -> Reader:
    """MP3 and Opus are slow to decode, so a short recording is kept for its second reading."""
    read = partial(read_blocks, recording, SAMPLE_RATE)
    return cache(lambda: list(read())) if recording.duration_s <= _TASK_S else read


def _digests(recordings: Sequence[Recording]) -> dict[Path, str]:
    """Of the files that are cut into turns, so that each is read once and not once for a turn."""
    paths = sorted({r.path for r in recordings if r.offset_s is not None and r.samples is None})
    return dict(zip(paths, map_workers(file_digest, paths, "Finding cached frames"), strict=True))


def _require_some(usable: Sequence[object], problems: Sequence[Problem]) -> None:
    if not usable:
        raise SpeechmaniError(" ".join(["No recording could be used.", *map(str, problems[:1])]))
