"""The table of measurements: a row for each labelled token."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from speechmani.base import Segment, map_workers
from speechmani.corpus import FileError, Problem, Recording, broad_class, ipa_of, read_samples
from speechmani.measure import _normalisation as normalisation
from speechmani.measure._flags import flags
from speechmani.measure._formants import FormantTracker
from speechmani.measure._moments import spectral_moments
from speechmani.measure._recording_tracks import (
    BANDWIDTHS,
    F0,
    FREQUENCIES,
    INTENSITY,
    UNCERTAINTIES,
    RecordingTracks,
    tracker_for,
)

CONTOUR = np.linspace(0.1, 0.9, 9)
"""The shares of its duration at which every token is measured, for figures and for flags."""
MIDDLE, STEADY = 4, [1, 4, 7]
_FULL_SCALE, _CLIPPED_SAMPLES = 0.999, 3


@dataclass(frozen=True)
class LabelledToken:
    """A `segment` to be measured, and what the table says about it besides."""

    recording: Recording
    segment: Segment
    speaker: str
    word: str = ""
    previous: str = ""
    next: str = ""
    source: str = "given"


@dataclass(frozen=True, eq=False)
class Measurements:
    """`contours` and `at_points` are ``(tokens, times, columns)`` of `RecordingTracks`."""

    tokens: Sequence[LabelledToken]
    points: Sequence[float]
    contours: np.ndarray
    at_points: np.ndarray
    moments: np.ndarray
    is_clipped: np.ndarray
    trackers: Mapping[str, FormantTracker]
    problems: tuple[Problem, ...]

    @cached_property
    def labels(self) -> np.ndarray:
        return np.array([token.segment.label for token in self.tokens])

    @cached_property
    def speakers(self) -> np.ndarray:
        return np.array([token.speaker for token in self.tokens])

    @cached_property
    def durations_ms(self) -> np.ndarray:
        return 1000 * np.array([token.segment.duration_s for token in self.tokens])

    @property
    def f0_hz(self) -> np.ndarray:
        return self.contours[..., F0]

    @property
    def formants_hz(self) -> np.ndarray:
        return self.contours[..., FREQUENCIES]

    @cached_property
    def is_vowel(self) -> np.ndarray:
        """A label whose sound is unknown counts as a vowel if most of its tokens are voiced."""
        sounds, is_voiced = ipa_of(self.labels.tolist()), ~np.isnan(self.f0_hz[:, MIDDLE])
        vowels = [
            label
            for label in set(self.labels)
            if (
                broad_class(sounds[label]) == "vowel"
                if label in sounds
                else is_voiced[self.labels == label].mean() > 0.5
            )
        ]
        return np.isin(self.labels, vowels)

    @cached_property
    def flags(self) -> list[str]:
        """They concern the values in the table: those at the midpoint, and at any `points`."""
        shown = np.concatenate([self.contours[:, [MIDDLE]], self.at_points], axis=1)
        return flags(
            labels=self.labels,
            speakers=self.speakers,
            is_vowel=self.is_vowel,
            durations_ms=self.durations_ms,
            f0_hz=self.f0_hz[:, MIDDLE],
            formants_hz=shown[..., FREQUENCIES][..., :3],
            uncertainty_hz=shown[..., UNCERTAINTIES][..., :3],
            is_clipped=self.is_clipped,
        )

    def columns(self) -> dict[str, list[str | float | None]]:
        """The table, column by column. None is a value that could not be measured."""
        tokens, middle = self.tokens, self.contours[:, MIDDLE]
        table: dict[str, list[str | float | None]] = {
            "file": [token.recording.name for token in tokens],
            "speaker": self.speakers.tolist(),
            "start": [round(token.segment.start, 7) for token in tokens],
            "end": [round(token.segment.end, 7) for token in tokens],
            "label": self.labels.tolist(),
            **{
                name: [getattr(t, name) or None for t in tokens]
                for name in ("word", "previous", "next")
            },
        }

        def add(pattern: str, values: np.ndarray, digits: int = 1, first: int = 1) -> None:
            for number, column in enumerate(values.reshape(len(tokens), -1).T, start=first):
                rounded = column.astype(float).round(digits).tolist()
                table[pattern.format(number)] = [None if np.isnan(v) else v for v in rounded]

        add("duration_ms", self.durations_ms)
        add("f{}_hz", middle[:, : FREQUENCIES.stop], first=0)
        for point, values in zip(self.points, self.at_points.swapaxes(0, 1), strict=True):
            add(f"f{{}}_hz_{point:g}", values[:, :4], first=0)
        add("b{}_hz", middle[:, BANDWIDTHS][:, :3])
        add("f{}_uncertainty_hz", middle[:, UNCERTAINTIES][:, :3])
        add("intensity_db", middle[:, INTENSITY])
        for name, values in zip(
            ("cog_hz", "spread_hz", "skewness", "kurtosis"), self.moments.T, strict=True
        ):
            add(name, values, 1 if name.endswith("hz") else 3)
        vowels = np.where(self.is_vowel[:, None], middle[:, FREQUENCIES][:, :3], np.nan)
        add("f{}_lobanov", normalisation.lobanov(vowels, self.speakers, self.labels), 3)
        add("f{}_nearey", normalisation.nearey(vowels, self.speakers, self.labels), 3)
        table["source"] = [token.source for token in tokens]
        add("confidence", np.array([token.segment.confidence for token in tokens], float), 4)
        return table | {"flag": [flag or None for flag in self.flags]}


TrackWriter = Callable[[Recording, RecordingTracks], None]


def measure_tokens(
    recordings: Sequence[Recording],
    tokens: Sequence[LabelledToken],
    *,
    points: Sequence[float] = (),
    tracker: FormantTracker | None = None,
    write_tracks: TrackWriter | None = None,
) -> Measurements:
    """`points` are percentages. With no `tracker`, the learned one adapts to each speaker.

    `write_tracks` is given every recording's tracks, whether it has tokens or not.
    """
    own: dict[str, list[LabelledToken]] = defaultdict(list)
    for token in tokens:
        own[token.recording.name].append(token)
    wanted = [each for each in recordings if write_tracks or each.name in own]
    trackers = (
        speakers_trackers(wanted) if tracker is None else {r.speaker: tracker for r in wanted}
    )
    sounds = ipa_of(token.segment.label for token in tokens)
    noisy = {
        name for name, sound in sounds.items() if broad_class(sound) in ("fricative", "affricate")
    }
    shares = [*CONTOUR, *(point / 100 for point in points)]
    tasks = [(r, [t.segment for t in own[r.name]], trackers[r.speaker]) for r in wanted]
    found = list(map_workers(partial(_measure, shares, noisy, write_tracks), tasks, "Measuring"))
    problems = tuple(each for each in found if isinstance(each, Problem))
    kept = [
        t
        for r, each in zip(wanted, found, strict=True)
        if not isinstance(each, Problem)
        for t in own[r.name]
    ]
    empty = np.empty((0, len(shares), INTENSITY + 1), np.float32), np.empty((0, 5))
    parts = (each for each in found if not isinstance(each, Problem))
    values, extras = map(np.concatenate, zip(empty, *parts, strict=True))
    contours, at_points = np.split(values, [len(CONTOUR)], axis=1)
    return Measurements(
        kept, points, contours, at_points, extras[:, :4], extras[:, 4] > 0, trackers, problems
    )


def speakers_trackers(recordings: Sequence[Recording]) -> dict[str, FormantTracker]:
    voices = defaultdict(list)
    for recording in recordings:
        voices[recording.speaker].append(recording)
    return dict(
        zip(voices, map_workers(tracker_for, list(voices.values()), "Listening"), strict=True)
    )


def _measure(
    shares: Sequence[float],
    noisy: set[str],
    write_tracks: TrackWriter | None,
    task: tuple[Recording, list[Segment], FormantTracker],
) -> tuple[np.ndarray, np.ndarray] | Problem:
    recording, segments, tracker = task
    try:
        tracks = RecordingTracks.of(recording, tracker, everywhere=write_tracks is not None)
        extras = [_of_samples(recording, each, each.label in noisy) for each in segments]
    except FileError as error:
        return Problem(recording.name, error.args[1])
    if write_tracks:
        write_tracks(recording, tracks)
    values = np.array([tracks.at(each, shares) for each in segments], np.float32)
    return values.reshape(-1, len(shares), INTENSITY + 1), np.reshape(extras, (-1, 5))


def _of_samples(recording: Recording, token: Segment, is_noisy: bool) -> list[float]:
    """The moments of the token's middle half, and whether that is clipped."""
    rate, middle = recording.sample_rate, (token.start + token.end) / 2
    reach_s = min(token.duration_s / 4, 1.0)
    samples = read_samples(recording, middle - reach_s, middle + reach_s, rate)
    moments = spectral_moments(samples, rate) if is_noisy else np.full(4, np.nan)
    return [*moments, float((np.abs(samples) >= _FULL_SCALE).sum() >= _CLIPPED_SAMPLES)]
