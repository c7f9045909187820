"""From the sound to the raw values of every token, a recording at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from speechmani.base import Segment, map_workers
from speechmani.corpus import FileError, Problem, Recording, overlapping
from speechmani.measure._band import FRICATIVE_HZ
from speechmani.measure._formants import FormantTracker
from speechmani.measure._framing import RATE, STEP_S
from speechmani.measure._labels import label_parts
from speechmani.measure._level import intensity_db, is_clipped
from speechmani.measure._measurements import CONTOUR, Measurements
from speechmani.measure._moments import MOMENTS, spectral_moments
from speechmani.measure._parts import Part, parts_of, tracker_for
from speechmani.measure._pitch import pitch_track
from speechmani.measure._recording_tracks import Columns, RecordingTracks, Stretch, stretches
from speechmani.measure._tokens import LabelledToken
from speechmani.measure._voice_quality import voice_quality

TrackWriter = Callable[[Part, RecordingTracks], None]
_LONGEST_MIDDLE_S = 2.0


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
    trackers = {part.speaker: tracker for part in parts} if tracker else _adapted_trackers(parts)
    labels = [token.segment.label for token in tokens]
    kinds = {label: each.kind for label, each in zip(labels, label_parts(labels), strict=True)}
    analysis = _Analysis(
        [point / 100 for point in points],
        kinds,
        write_tracks,
    )
    tasks = [(part, trackers[part.speaker]) for part in parts]
    results = list(map_workers(analysis, tasks, "Measuring"))
    measured = [each for each in results if isinstance(each, _Values) and each.tokens]
    return Measurements(
        tokens=[token for each in measured for token in each.tokens],
        points=points,
        contours=_concatenated([each.contours for each in measured], len(CONTOUR)),
        at_points=_concatenated([each.at_points for each in measured], len(points)),
        whole=_concatenated([each.whole for each in measured]),
        trackers=trackers,
        problems=tuple(dict.fromkeys(each for each in results if isinstance(each, Problem))),
    )


def _adapted_trackers(parts: Sequence[Part]) -> dict[str, FormantTracker]:
    own = defaultdict(list)
    for part in parts:
        own[part.speaker].append(part)
    adapted = map_workers(tracker_for, list(own.values()), "Adapting to the speakers")
    return dict(zip(own, adapted, strict=True))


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
    kinds: Mapping[str, str]
    write_tracks: TrackWriter | None

    def __call__(self, task: tuple[Part, FormantTracker]) -> _Values | Problem:
        part, tracker = task
        segments = part.segments
        whole: Columns = defaultdict(lambda: np.full(len(segments), np.nan))
        middles = np.array([(each.start + each.end) / 2 / STEP_S for each in segments])
        middles = middles.clip(0, round(part.recording.duration_s / STEP_S) - 0.5)

        def analysed() -> Iterator[tuple[Stretch, Columns]]:
            for mixed in stretches(part.recording, None if self.write_tracks else segments):
                stretch, others = part.alone(mixed), part.others if part.hears_others(mixed) else ()
                is_here = (stretch.rows.start <= middles) & (middles < stretch.rows.stop)
                for number in np.flatnonzero(is_here):
                    for name, value in self._of_samples(stretch, segments[number]).items():
                        whole[name][number] = value
                    whole["is_overlapped"][number] = bool(overlapping(others, segments[number]))
                tracks = stretch.formants(tracker)
                tracks["f0_hz"] = pitch_track(stretch.resampled, RATE).f0_hz
                yield (
                    stretch,
                    tracks | voice_quality(stretch.resampled, tracks, stretch.band_top_hz),
                )

        try:
            tracks = RecordingTracks.joined(part.recording, analysed())
        except FileError as error:
            return Problem(part.recording.name, error.args[1])
        if self.write_tracks:
            self.write_tracks(part, tracks)
        whole["creak"] = np.array(
            [tracks.columns["creak"][tracks.rows(s)].mean() for s in segments]
        )
        contours, at_points = (tracks.at(segments, each) for each in (CONTOUR, self.shares))
        return _Values(part.tokens, contours, at_points, dict(whole))

    def _of_samples(self, stretch: Stretch, token: Segment) -> dict[str, float]:
        rate, middle_s = stretch.sample_rate, (token.start + token.end) / 2
        reach_s = min(token.duration_s / 2, _LONGEST_MIDDLE_S) / 2
        middle_half = stretch.between(middle_s - reach_s, middle_s + reach_s)
        moments = dict.fromkeys(MOMENTS, np.nan)
        if (
            self.kinds[token.label] in ("fricative", "affricate")
            and stretch.band_top_hz >= FRICATIVE_HZ
        ):
            moments.update(zip(MOMENTS, spectral_moments(middle_half, rate), strict=True))
        return moments | {
            "intensity_db": intensity_db(stretch.samples, rate, middle_s - stretch.start_s),
            "is_clipped": is_clipped(middle_half),
            "band_hz": stretch.band_top_hz,
        }


def _concatenated(parts: Sequence[Columns], *shape: int) -> Columns:
    """With no parts, every column is there and has no rows."""
    if not parts:
        return defaultdict(lambda: np.empty((0, *shape)))
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
