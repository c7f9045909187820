"""From the sound to the raw values of every token, a recording at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from speechmani.base import Segment, map_workers
from speechmani.corpus import FileError, Problem, Recording, overlapping
from speechmani.measure._band import FRICATIVE_HZ
from speechmani.measure._formants import FormantTracker
from speechmani.measure._framing import RATE, STEP_S
from speechmani.measure._labels import LabelParts, label_parts
from speechmani.measure._level import intensity_db, is_clipped
from speechmani.measure._measurements import CONTOUR, Measurements
from speechmani.measure._moments import MOMENTS, spectral_moments
from speechmani.measure._parts import Part, parts_of, tracker_for
from speechmani.measure._pitch import pitch_track
from speechmani.measure._recording_tracks import (
    Columns,
    RecordingTracks,
    Stretch,
    frame_places,
    stretches,
)
from speechmani.measure._second_opinion import disagreements
from speechmani.measure._stop_tokens import detector_for, stop_tokens
from speechmani.measure._stops import StopDetector
from speechmani.measure._tokens import LabelledToken
from speechmani.measure._voice_quality import voice_quality

TrackWriter = Callable[[Part, RecordingTracks], None]
_LONGEST_MIDDLE_S = 2.0
_OF_SAMPLES = (
    "intensity_db", *MOMENTS, "band_hz", "is_clipped", "is_overlapped",
    "closure_s", "release_s", "voice_s", "is_marked",
)  # fmt: skip


def measure_tokens(
    recordings: Sequence[Recording],
    tokens: Sequence[LabelledToken],
    *,
    points: Sequence[float] = (),
    tracker: FormantTracker | None = None,
    write_tracks: TrackWriter | None = None,
) -> Measurements:
    """`points` are percentages. With no `tracker`, the learned one adapts to each speaker.

    `write_tracks` is given the tracks of all the `recordings`, whether they have tokens or not.
    """
    parts = parts_of(tokens)
    if write_tracks:
        labelled = {part.recording.name for part in parts}
        parts += [Part(each, each.speaker) for each in recordings if each.name not in labelled]
    labels = [token.segment.label for token in tokens]
    phones = dict(zip(labels, label_parts(labels), strict=True))
    by_speaker = defaultdict(list)
    for part in parts:
        by_speaker[part.speaker].append(part)
    adapted = map_workers(
        partial(_adapted, tracker, phones), list(by_speaker.values()), "Adapting to the speakers"
    )
    settings = dict(zip(by_speaker, adapted, strict=True))
    analysis = _Analysis([point / 100 for point in points], phones, write_tracks)
    tasks = [(part, settings[part.speaker]) for part in parts]
    results = list(map_workers(analysis, tasks, "Measuring"))
    measured = [each for each in results if isinstance(each, _Values) and each.tokens]
    return Measurements(
        tokens=[token for each in measured for token in each.tokens],
        points=points,
        contours=_concatenated([each.contours for each in measured], len(CONTOUR)),
        at_points=_concatenated([each.at_points for each in measured], len(points)),
        whole=_concatenated([each.whole for each in measured]),
        trackers={speaker: each.tracker for speaker, each in settings.items()},
        problems=tuple(dict.fromkeys(each for each in results if isinstance(each, Problem))),
    )


@dataclass(frozen=True)
class _SpeakerSettings:
    tracker: FormantTracker
    detector: StopDetector


def _adapted(
    tracker: FormantTracker | None, phones: Mapping[str, LabelParts], parts: Sequence[Part]
) -> _SpeakerSettings:
    try:
        return _SpeakerSettings(tracker or tracker_for(parts), detector_for(parts, phones))
    except FileError as error:
        # The damaged recording is reported when its own turn comes.
        rest = [part for part in parts if part.recording.path != error.args[0]]
        if len(rest) == len(parts):
            raise
        return _adapted(tracker, phones, rest)


@dataclass(frozen=True)
class _Values:
    """One part's share of the `Measurements`."""

    tokens: Sequence[LabelledToken]
    contours: Columns
    at_points: Columns
    whole: Columns


@dataclass(frozen=True)
class _Analysis:
    """What is asked of every part. `shares` are the user's points, from 0 to 1."""

    shares: Sequence[float]
    phones: Mapping[str, LabelParts]
    write_tracks: TrackWriter | None

    def __call__(self, task: tuple[Part, _SpeakerSettings]) -> _Values | Problem:
        part, settings = task
        segments = part.segments
        whole = {name: np.full(len(segments), np.nan) for name in _OF_SAMPLES}
        try:
            tracks = RecordingTracks.joined(part.recording, self._analysed(part, settings, whole))
        except FileError as error:
            return Problem(part.recording.name, error.args[1])
        if self.write_tracks:
            self.write_tracks(part, tracks)
        whole["creak"] = np.array(
            [tracks.columns["creak"][tracks.rows(s)].mean() for s in segments]
        )
        whole["vot_ms"] = 1000 * (whole["voice_s"] - whole["release_s"])
        whole["closure_ms"] = 1000 * (whole["release_s"] - whole["closure_s"])
        contours, at_points = (tracks.at(segments, each) for each in (CONTOUR, self.shares))
        return _Values(part.tokens, contours, at_points, whole)

    def _analysed(
        self, part: Part, settings: _SpeakerSettings, whole: Columns
    ) -> Iterator[tuple[Stretch, Columns]]:
        """Each stretch's tracks. While its samples are at hand, this also fills in `whole`."""
        segments, stops = part.segments, stop_tokens(part, self.phones)
        middles = np.array([(each.start + each.end) / 2 / STEP_S for each in segments])
        middles = middles.clip(0, round(part.recording.duration_s / STEP_S) - 0.5)
        vowels = [each for each in segments if self.phones[each.label].kind in ("vowel", "")]
        places = frame_places(vowels, [0.5, *self.shares]).ravel()
        for mixed in stretches(part.recording, None if self.write_tracks else segments):
            stretch, others = part.alone(mixed), part.others if part.hears_others(mixed) else ()
            is_here = (stretch.rows.start <= middles) & (middles < stretch.rows.stop)
            for number in np.flatnonzero(is_here).tolist():
                values = self._of_samples(stretch, segments[number])
                values["is_overlapped"] = bool(overlapping(others, segments[number]))
                if stop := stops.get(number):
                    around = stretch.resampled_between(*stop.span_s)
                    values |= vars(stop.times(around, settings.detector))
                    values["is_marked"] = stop.mark is not None
                for name, value in values.items():
                    whole[name][number] = value
            tracks = stretch.formants(settings.tracker)
            rows = np.round(places - stretch.start_s / STEP_S).astype(int)
            tracks |= disagreements(stretch, tracks, settings.tracker, rows)
            tracks["f0_hz"] = pitch_track(stretch.resampled, RATE).f0_hz
            yield stretch, tracks | voice_quality(stretch.resampled, tracks, stretch.band_top_hz)

    def _of_samples(self, stretch: Stretch, token: Segment) -> dict[str, float]:
        rate, middle_s = stretch.sample_rate, (token.start + token.end) / 2
        reach_s = min(token.duration_s / 2, _LONGEST_MIDDLE_S) / 2
        middle_half = stretch.between(middle_s - reach_s, middle_s + reach_s)
        values = {
            "intensity_db": intensity_db(stretch.samples, rate, middle_s - stretch.start_s),
            "is_clipped": is_clipped(middle_half),
            "band_hz": stretch.band_top_hz,
        }
        is_noisy = self.phones[token.label].kind in ("fricative", "affricate")
        if is_noisy and stretch.band_top_hz >= FRICATIVE_HZ:
            values.update(zip(MOMENTS, spectral_moments(middle_half, rate), strict=True))
        return values


def _concatenated(parts: Sequence[Columns], *shape: int) -> Columns:
    """With no parts, every column is there and has no rows."""
    if not parts:
        return defaultdict(lambda: np.empty((0, *shape)))
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
