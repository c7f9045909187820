"""The closure, the release and the voice onset of one stop, from the network's beliefs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import expit, logsumexp, softmax

from speechmani.base import Segment
from speechmani.measure._stop_network import Output, stop_cues, trained_stop_network

_FURTHEST_RELEASE_MS, _FURTHEST_ONSET_MS = 45, 80
_RELEASE_ERROR_MS, _ONSET_ERROR_MS = 12.0, 40.0
"""An event is e times less likely this far from where the label puts it."""
_FAINTEST_BURST = 0.1
_SHORTEST_LEAD_MS, _LONGEST_GAP_MS = 20, 40
_LONGEST_LAPSE_MS = 12


@dataclass(frozen=True)
class StopTimes:
    """In seconds. NaN is an event that was not found. `voice_s` is the earlier if voicing leads."""

    closure_s: float = np.nan
    release_s: float = np.nan
    voice_s: float = np.nan

    @property
    def leads(self) -> bool:
        return self.voice_s < self.release_s


@dataclass(frozen=True, eq=False)
class StopSound:
    """The `samples`, at the analysis rate and from `start_s` on, around the `label` of a stop."""

    samples: np.ndarray
    start_s: float
    label: Segment
    follows_pause: bool = False

    @cached_property
    def beliefs(self) -> np.ndarray:
        """The probability of each `Output` in every millisecond."""
        return expit(trained_stop_network().log_odds(stop_cues(self.samples)).astype(float))

    def index(self, time_s: float) -> int:
        return int(np.clip(round((time_s - self.start_s) * 1000), 0, self.beliefs.shape[-1] - 1))

    def time_s(self, index: float) -> float:
        return round(self.start_s + float(index) / 1000, 4)

    def marked(self, mark: Segment) -> StopTimes:
        """The times that a user's mark gives. If its label gives no sign, the sound does."""
        start, end = self.index(mark.start), self.index(mark.end)
        name, (_, _, voiced, closed) = mark.label.strip().lower(), self.beliefs
        if name.startswith(("neg", "pre", "-", "−", "pos", "+")):
            is_lead = not name.startswith(("pos", "+"))
        else:
            is_lead = np.mean((voiced * closed)[start : end + 1]) > 0.5
        release_s, voice_s = (mark.end, mark.start) if is_lead else (mark.start, mark.end)
        return StopTimes(self.closure_s(self.index(release_s)), release_s, voice_s)

    def closure_s(self, release: int) -> float:
        """After a pause, nothing in the sound shows when the mouth closed."""
        closure = _start_of_run(self.beliefs[Output.CLOSED], release)
        is_seen = 0 < closure < release - 5 and not self.follows_pause
        return self.time_s(closure) if is_seen else np.nan


@dataclass(frozen=True, eq=False)
class StopDetector:
    """The fields are what a user's marks have taught it about a speaker, and about the marker."""

    release_shift_ms: float = 0.0
    onset_shift_ms: float = 0.0
    has_closure_voicing: bool = True
    """Whether voicing that lasts right through a closure counts as a lead."""

    @classmethod
    def taught(cls, examples: Sequence[tuple[StopSound, StopTimes]]) -> Self:
        def wrong_signs(detector: Self) -> int:
            return sum(detector.find(sound).leads != true.leads for sound, true in examples)

        detector = min(cls(), cls(has_closure_voicing=False), key=wrong_signs)
        found = [(detector.find(sound), true) for sound, true in examples if not true.leads]
        return replace(
            detector,
            release_shift_ms=_usual_miss_ms(
                [true.release_s - ours.release_s for ours, true in found]
            ),
            onset_shift_ms=_usual_miss_ms([true.voice_s - ours.voice_s for ours, true in found]),
        )

    def find(self, sound: StopSound) -> StopTimes:
        """A stop with no burst has no times, and one that no voice follows has no `voice_s`."""
        _, onset, voiced, closed = sound.beliefs
        start, end = sound.index(sound.label.start), sound.index(sound.label.end)
        time, burst = np.arange(len(onset)), _burst(sound.beliefs)
        outside = np.maximum(np.maximum(start - time, time - end), 0)
        releases = np.flatnonzero(outside <= _FURTHEST_RELEASE_MS)
        onsets = time[max(end - _FURTHEST_ONSET_MS, 0) : end + _FURTHEST_ONSET_MS]

        # Between a release and its voice onset there is neither voice nor closure.
        passed = 0.3 * np.cumsum(np.maximum(voiced - 0.5, 0) + np.maximum(closed - 0.5, 0))
        merit = np.log(onset + 1e-5) - passed - np.abs(time - end) / _ONSET_ERROR_MS
        pairs = np.where(onsets > releases[:, None], merit[onsets] + passed[releases, None], -1e3)
        stays_voiced = np.convolve(voiced, np.ones(25) / 25, "same") ** 2
        without_onset = np.log(2 * stays_voiced + 0.05) - np.abs(time - end) / _ONSET_ERROR_MS
        merit = np.log(burst + 1e-6) - outside / _RELEASE_ERROR_MS
        best = (
            merit[releases] + np.logaddexp(logsumexp(pairs, axis=1), without_onset[releases])
        ).argmax()
        if burst[release := int(releases[best])] < _FAINTEST_BURST:
            return StopTimes()

        voice: float | None = self._lead(sound, release)
        if voice is None:
            chances = softmax(pairs[best])
            median = onsets[np.searchsorted(np.cumsum(chances), 0.5)]
            is_heard = median > release and voiced[median : median + 15].max() > 0.5
            is_heard = is_heard and voiced[release:median].sum() < _SHORTEST_LEAD_MS
            shifted = max(median + self.onset_shift_ms, release + self.release_shift_ms + 1)
            voice = shifted if is_heard else np.nan
        release_s = sound.time_s(release + self.release_shift_ms)
        return StopTimes(sound.closure_s(release), release_s, sound.time_s(voice))

    def _lead(self, sound: StopSound, release: int) -> int | None:
        """When the voicing that leads the release began, if there is any.

        Voicing that begins during the closure leads, even if it dies down. Voicing that is left
        from the sound before leads only if it goes on through the release, and counts from the
        start of the closure.
        """
        _, onset, voiced, closed = sound.beliefs
        heard = np.flatnonzero(voiced[: release + 1] > 0.5)
        if not len(heard) or (gap := release - heard[-1]) > _LONGEST_GAP_MS:
            return None
        began, closure = _start_of_run(voiced, heard[-1] + 1), _start_of_run(closed, release)
        is_alone = sound.follows_pause and began > 0 and closed[began : heard[-1] + 1].mean() > 0.5
        if began > closure + 5 or is_alone:
            # Room noise can pass for faint voicing, but not in a stop with a long lag after it.
            lead, resumes = (
                voiced[began : heard[-1] + 1],
                voiced[release + 5 :][:20].max(initial=0) > 0.8,
            )
            is_clear = len(lead) > 2 * _SHORTEST_LEAD_MS and np.median(lead) > 0.95
            is_likely = resumes and (not gap or len(lead) > _SHORTEST_LEAD_MS)
            if not (is_clear or is_likely):
                return None
            near = np.arange(max(began - 4, 0), min(began + 8, len(onset)))
            began = near[onset[near].argmax()] if onset[near].max() > 0.05 else began
            return int(began) if began < release else None
        before, after = voiced[max(release - 12, 0) : release + 1], voiced[release:][:25]
        goes_on = self.has_closure_voicing and before.mean() > 0.75 and after.mean() > 0.75
        return max(began, closure) if goes_on and closure < release else None


def _burst(beliefs: np.ndarray) -> np.ndarray:
    """A release that only lets breath out has no click, but the end of the closure shows it."""
    click, _, voiced, closed = beliefs
    around = np.pad(closed, 3, mode="edge")
    opening = (around[:-6] - around[6:]) * (1 - voiced)
    return np.maximum(np.convolve(click, [0.2, 0.3, 0.3, 0.3, 0.2], "same"), 0.25 * opening)


def _start_of_run(belief: np.ndarray, end: int) -> int:
    """Where a state that lasts until `end` most likely began. A short lapse does not end it."""
    support = np.cumsum(np.append(0, belief[:end][::-1] - 0.5))
    has_lapsed = np.maximum.accumulate(support) - support > _LONGEST_LAPSE_MS / 2
    return int(end - support[~np.maximum.accumulate(has_lapsed)].argmax())


def _usual_miss_ms(misses_s: Sequence[float]) -> float:
    """The median, as if two more had been exact, so that one odd mark does not shift the rest."""
    near = [1000 * miss for miss in misses_s if abs(miss) < 0.02]
    return float(np.median([*near, 0, 0]))
