"""The closure, the release and the voice onset of one stop, from the network's beliefs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.special import expit, softmax

from speechmani.base import Segment
from speechmani.measure._habit import OFFSETS_MS, Edge, Habit
from speechmani.measure._stop_network import Output, broad_levels, stop_cues, trained_stop_network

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
    def cues(self) -> np.ndarray:
        return stop_cues(self.samples)

    @cached_property
    def beliefs(self) -> np.ndarray:
        """The probability of each `Output` in every millisecond."""
        return expit(trained_stop_network().log_odds(self.cues).astype(float))

    def index(self, time_s: float) -> int:
        return int(np.clip(round((time_s - self.start_s) * 1000), 0, self.beliefs.shape[-1] - 1))

    def time_s(self, index: float) -> float:
        return round(self.start_s + float(index) / 1000, 4)

    def edge(self, event: Output, index: int) -> Edge:
        """Its levels are each band's beside the sound that follows, and beside the other bands."""
        near, levels = index + OFFSETS_MS, broad_levels(self.cues)
        following = levels.take(index + np.arange(15, 50), 1, mode="clip").mean(1, keepdims=True)
        relative = np.vstack([levels - following, levels[:-1] - levels[-1]])
        belief = self.beliefs[event].take(near, mode="clip")
        belief[near == index] = belief.max()  # Other evidence may have put the edge there.
        return Edge(belief, relative.take(near, 1, mode="clip"))

    def moved(self, event: Output, index: int, habit: Habit) -> int:
        if habit.weights is None:
            return index
        return max(index + habit.move_ms(self.edge(event, index)), 0)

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

    release: Habit = field(default_factory=Habit)
    lag: Habit = field(default_factory=Habit)
    lead: Habit = field(default_factory=Habit)
    """`lag` and `lead` concern the start of the voice, after the release and before it."""
    has_closure_voicing: bool = True
    """Whether voicing that lasts right through a closure counts as a lead."""

    @classmethod
    def taught(
        cls, marked: Sequence[tuple[StopSound, StopTimes]], passed: Sequence[StopSound] = ()
    ) -> Self:
        """The user has `passed` some stops without a change, which says that we had them right."""

        def wrong_signs(detector: Self) -> int:
            return sum(detector.find(sound).leads != true.leads for sound, true in marked)

        detector = min(cls(), cls(has_closure_voicing=False), key=wrong_signs)
        releases, lags, leads = (list[tuple[Edge, float]]() for _ in range(3))
        for sound, true in [*marked, *((each, detector.find(each)) for each in passed)]:
            ours = detector.find(sound)
            if np.isnan(ours.voice_s) or ours.leads != true.leads:
                continue
            burst = sound.edge(Output.RELEASE, sound.index(ours.release_s))
            onset = sound.edge(Output.VOICE_ONSET, sound.index(ours.voice_s))
            releases.append((burst, 1000 * (true.release_s - ours.release_s)))
            (leads if true.leads else lags).append((onset, 1000 * (true.voice_s - ours.voice_s)))
        return cls(
            Habit.learned(releases),
            Habit.learned(lags),
            Habit.learned(leads),
            detector.has_closure_voicing,
        )

    def find(self, sound: StopSound) -> StopTimes:
        """A stop with no burst has no times, and one that no voice follows has no `voice_s`."""
        burst, onset = _release_and_onset(sound)
        if burst is None:
            return StopTimes()
        lead = _own_lead(sound, burst)
        if lead is None and self.has_closure_voicing:
            lead = _voicing_through(sound, burst)
        release, voice = sound.moved(Output.RELEASE, burst, self.release), np.nan
        if lead is not None:
            voice = min(sound.moved(Output.VOICE_ONSET, lead, self.lead), release - 1)
        elif onset is not None:
            voice = max(sound.moved(Output.VOICE_ONSET, onset, self.lag), release + 1)
        closure_s = sound.closure_s(min(burst, release))
        return StopTimes(closure_s, sound.time_s(release), sound.time_s(voice))


def _release_and_onset(sound: StopSound) -> tuple[int | None, int | None]:
    """The likeliest release near the label, and the median of the onsets that may follow it."""
    _, onset, voiced, closed = sound.beliefs
    start, end = sound.index(sound.label.start), sound.index(sound.label.end)
    time, burst = np.arange(len(onset)), _burst(sound.beliefs)
    outside = np.maximum(np.maximum(start - time, time - end), 0)
    releases = np.flatnonzero(outside <= _FURTHEST_RELEASE_MS)
    onsets = time[max(end - _FURTHEST_ONSET_MS, 0) : end + _FURTHEST_ONSET_MS]

    # All of these are log odds. Between a release and its onset there is no voice and no closure.
    near_end = -np.abs(time - end) / _ONSET_ERROR_MS
    passed = 0.3 * np.cumsum(np.maximum(voiced - 0.5, 0) + np.maximum(closed - 0.5, 0))
    of_onsets = (np.log(onset + 1e-5) + near_end - passed)[onsets]
    of_later = np.append(np.logaddexp.accumulate(of_onsets[::-1])[::-1], -np.inf)
    firsts = np.searchsorted(onsets, releases, "right")
    # The voice may also go on through the release, or never come.
    of_no_onset = np.log(2 * uniform_filter1d(voiced, 25) ** 2 + 0.05) + near_end
    of_sequels = np.logaddexp(of_later[firsts] + passed[releases], of_no_onset[releases])
    of_releases = (np.log(burst + 1e-6) - outside / _RELEASE_ERROR_MS)[releases]
    best = (of_releases + of_sequels).argmax()
    if burst[release := int(releases[best])] < _FAINTEST_BURST:
        return None, None
    if (first := firsts[best]) == len(onsets):
        return release, None
    median = int(onsets[first + np.searchsorted(np.cumsum(softmax(of_onsets[first:])), 0.5)])
    is_first = voiced[release:median].sum() < _SHORTEST_LEAD_MS
    return release, median if is_first and voiced[median : median + 15].max() > 0.5 else None


def _own_lead(sound: StopSound, release: int) -> int | None:
    """The start of voicing that begins during the closure. It leads even if it dies down."""
    _, onset, voiced, closed = sound.beliefs
    heard = np.flatnonzero(voiced[: release + 1] > 0.5)
    if not len(heard) or (gap := release - heard[-1]) > _LONGEST_GAP_MS:
        return None
    lead = slice(_start_of_run(voiced, heard[-1] + 1), heard[-1] + 1)
    is_alone = sound.follows_pause and lead.start > 0 and closed[lead].mean() > 0.5
    if not (is_alone or lead.start > _start_of_run(closed, release) + 5):
        return None
    # Room noise can pass for faint voicing, but a long lag after the release gives it away.
    length, resumes = lead.stop - lead.start, voiced[release + 5 :][:20].max(initial=0) > 0.8
    is_clear = length > 2 * _SHORTEST_LEAD_MS and np.median(voiced[lead]) > 0.95
    is_likely = resumes and (not gap or length > _SHORTEST_LEAD_MS)
    near = np.arange(max(lead.start - 4, 0), min(lead.start + 8, len(onset)))
    began = int(near[onset[near].argmax()] if onset[near].max() > 0.05 else lead.start)
    return began if (is_clear or is_likely) and began < release else None


def _voicing_through(sound: StopSound, release: int) -> int | None:
    """The start of the closure, if the voice of the sound before goes on through the release."""
    _, _, voiced, closed = sound.beliefs
    began = max(_start_of_run(voiced, release), _start_of_run(closed, release))
    before, after = voiced[max(release - 12, 0) : release + 1], voiced[release:][:25]
    return began if min(before.mean(), after.mean()) > 0.75 and began < release else None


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
