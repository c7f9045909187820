"""Simulated speech that is full of stops, with the exact times of their events.

Most of it is quick to make and very varied: sources that are switched and faded at random, through
the resonances of random tubes. The rest comes from the airflow simulator, whose bursts and
aspiration follow from the pressure behind the closure.
"""

from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

import numpy as np
import soxr
from scipy.ndimage import gaussian_filter1d, uniform_filter1d
from scipy.signal import lfilter

from common.tube_speech import RATE, draw_band, filtered, lf_pulse, transmitted
from common.tube_talkers import POLES, REFERENCE_LENGTH_CM, Repertoire, personalised, wander
from speechmani import tract

MS = RATE // 1000
DURATION_MS = 800
_LONGEST_SWING_MS = 40
_VISIBLE_IN_NOISE, _VISIBLE_BESIDE_VOWEL = 2.0, 0.03
"""The voice shows in a waveform once its power is these shares of the noise's and the vowel's."""


@dataclass
class Events:
    """The truth about a sound. Times are in ms, and the arrays have a value for each."""

    releases: list[float] = field(default_factory=list)
    voice_onsets: list[float] = field(default_factory=list)
    is_voiced: np.ndarray = field(default_factory=lambda: np.zeros(2 * DURATION_MS, bool))
    is_closed: np.ndarray = field(default_factory=lambda: np.zeros(2 * DURATION_MS, bool))


def draw_stops(repertoire: Repertoire, rng: np.random.Generator) -> tuple[np.ndarray, Events]:
    sound, events = _by_airflow(rng) if rng.random() < 0.15 else _Speech(repertoire, rng).said()
    return sound[: DURATION_MS * MS] / sound.std(), events


def recorded(sound: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The sound in a random room, through a random microphone."""
    if rng.random() < 0.15:
        return sound + rng.normal(0, 10 ** rng.uniform(-5, -2), len(sound))
    time = np.arange(len(sound)) / RATE
    if rng.random() < 0.3:  # mains hum, or breath on the microphone
        drift = rng.choice([0, 0.7]) * wander(len(sound), 1, 3.0, rng)[:, 0]
        sound = sound + 10 ** rng.uniform(-2.5, -0.8) * np.sin(
            2 * np.pi * rng.uniform(20, 62) * time + drift
        )
    if rng.random() < 0.35:  # A room's low resonances are easily taken for a voiced closure.
        pole = np.exp(np.pi * (-rng.uniform(40, 300) + 2j * rng.uniform(70, 320)) / RATE)
        rumble = lfilter([1], [1, -2 * pole.real, abs(pole) ** 2], rng.standard_normal(len(sound)))
        sound = sound + 10 ** rng.uniform(-2, -0.6) * rumble / rumble.std()
    heard = transmitted(sound, draw_band(rng), rng)[: len(sound)]
    return rng.choice([-1, 1]) * heard


def airflow_stop(
    voice: str, place: float, vot_ms: float, is_initial: bool, rng: np.random.Generator
) -> tuple[tract.Utterance, float]:
    """A pause or a vowel, a stop and a vowel from the airflow simulator, and the release in s."""
    speaker = tract.draw_speaker("speaker", voice, rng)
    before, after = (str(each) for each in rng.choice(tract.VOWELS, 2))
    first, last = tract.parse_phones(["sil" if is_initial else before, after], voice, {})
    stop = tract.stop(place, vot_ms / 1000)
    closure_s = max(rng.uniform(0.06, 0.13), 0.03 - stop.vot_s if vot_ms > -np.inf else 0)
    durations = [0.2, closure_s + max(stop.vot_s, 0), 0.2]
    phones = [first, tract.PhoneTarget("t", consonant=stop), last]
    said = tract.utter(
        phones,
        edges := tract.phone_edges(phones, durations, RATE),
        speaker.f0_hz * rng.lognormal(0, 0.08, 3),
        last.vowels[0],
        sample_rate=RATE,
        source=speaker.source,
        seed=int(rng.integers(2**32)),
    )
    return said, stop.release_s(*edges[1:3])


def _by_airflow(rng: np.random.Generator) -> tuple[np.ndarray, Events]:
    vot_ms = rng.choice([-np.inf, rng.uniform(-160, 0), rng.uniform(-15, 30), rng.uniform(0, 130)])
    is_initial = bool(rng.random() < 0.4 and vot_ms > -np.inf)
    voice = str(rng.choice(list(tract.VOICES)))
    said, release_s = airflow_stop(voice, rng.uniform(0, 2), vot_ms, is_initial, rng)
    start, release = round(1000 * said.segments[1].start), 1000 * release_s
    end, onset = round(1000 * said.segments[2].end), max(release + vot_ms, start)
    events = Events([release], [onset] if onset > start else [])
    events.is_closed[0 if is_initial else start : round(release)] = events.is_closed[end:] = True
    events.is_voiced[: 0 if is_initial else start - 5] = events.is_voiced[round(onset) : end] = True
    return np.pad(said.samples, (0, DURATION_MS * MS)), events


class _Speech:
    """Syllables, built up as the strength of each source in every millisecond."""

    def __init__(self, repertoire: Repertoire, rng: np.random.Generator) -> None:
        self.repertoire, self.rng, self.events = repertoire, rng, Events()
        size = 2 * DURATION_MS
        self.voice, self.breath, self.muffling = np.zeros((3, size))
        self.noise = np.zeros(size * MS)
        self.poles = np.broadcast_to(repertoire.vowels.draw(rng), (size, 2, POLES)).copy()
        self.starts: list[int] = []
        self.is_aspirated = False
        self.at, self.level = 0, 1.0
        self.length_cm = np.exp(rng.uniform(np.log(12), np.log(19.5)))
        self.f0_hz = np.interp(self.length_cm, [12, 15, 17], [260, 205, 115]) * rng.lognormal(
            0, 0.2
        )

    def said(self) -> tuple[np.ndarray, Events]:
        rng = self.rng
        (self._pause if rng.random() < 0.4 else self._vowel)()
        while self.at < DURATION_MS:
            if rng.random() < 0.25:
                rng.choice([self._pause, self._fricative, self._sonorant])()
            rng.choice([self._stop, self._fricative, self._sonorant], p=[0.84, 0.09, 0.07])()
            if rng.random() < 0.15:
                rng.choice([self._pause, self._fricative, self._sonorant], p=[0.2, 0.2, 0.6])()
            self._vowel()
        return self._sounded(), self.events

    def _next(self, shortest_ms: float, longest_ms: float) -> slice:
        length = round(np.exp(self.rng.uniform(np.log(shortest_ms), np.log(longest_ms))))
        span = slice(self.at, min(self.at + length, len(self.voice) - 1))
        self.at = span.stop
        return span

    def _start_voice(self, span: slice, level: float, softest_ms: float = 22) -> None:
        """If the folds were still, their first pulses are weak, dull and breathy."""
        rng, time = self.rng, np.arange(span.stop - span.start)
        was_voiced = span.start > 0 and self.events.is_voiced[span.start - 1]
        self.voice[span] = level * np.exp(rng.normal(-0.15, 0.25) * time / 100)
        self.events.is_voiced[span] = True
        if was_voiced or not span.start:
            return
        self.starts.append(span.start)
        is_breathy = self.is_aspirated and rng.random() < 0.6
        fading = np.exp(-time / (rng.uniform(10, 40) if is_breathy else rng.uniform(1, softest_ms)))
        self.voice[span] *= 1 - rng.uniform(0.4 * is_breathy, 0.7 + 0.15 * is_breathy) * fading
        self.muffling[span] = np.maximum(self.muffling[span], rng.uniform(0, 0.6) * fading)
        lingering_ms = rng.uniform(2, 35) + 10 * is_breathy
        self.breath[span] = self.breath[span.start - 1] * np.exp(-time / lingering_ms)
        self.is_aspirated = False

    def _fade_voice(self, span: slice, time_ms: float) -> None:
        """The folds go on for a while after the mouth narrows."""
        if span.start and self.events.is_voiced[span.start - 1]:
            fading = np.exp(-((np.arange(span.stop - span.start) / time_ms) ** 1.5))
            self.voice[span] = self.voice[span.start - 1] * fading
            self.events.is_voiced[span] = fading > 0.2

    def _vowel(self) -> None:
        self.level = self.rng.lognormal(0, 0.45)
        self.poles[self.at :] = self.repertoire.vowels.draw(self.rng)
        self._start_voice(self._next(40, 170), self.level)

    def _sonorant(self) -> None:
        span = self._next(35, 90)
        self.poles[span] = self.repertoire.approximants.draw(self.rng)
        self._start_voice(span, self.level * self.rng.uniform(0.4, 0.9))
        self.muffling[span] = np.maximum(self.muffling[span], self.rng.uniform(0, 0.85))

    def _pause(self) -> None:
        span = self._next(60, 220)
        self._fade_voice(span, self.rng.uniform(4, 15))
        self.events.is_closed[span] = ~self.events.is_voiced[span]
        self._perhaps_click(span)

    def _fricative(self) -> None:
        rng, span = self.rng, self._next(45, 130)
        self._fade_voice(span, rng.choice([10, 10, 25, 150]))
        shape = np.sin(np.pi * (np.arange(span.stop - span.start) + 0.5) / (span.stop - span.start))
        if rng.random() < 0.25:
            self.breath[span] = self.level * rng.lognormal(-2.3, 0.6) * shape.clip(0, 0.6)
        else:
            self.muffling[span] = 0.95
            self._add_noise(span.start, rng.lognormal(-2.3, 0.9) * shape ** rng.uniform(0.7, 1.5))

    def _stop(self) -> None:
        rng, events = self.rng, self.events
        follows_voice = events.is_voiced[self.at - 1]
        voicing = rng.choice(["lead", "short lag", "long lag"], p=[0.3, 0.37, 0.33])
        closure = self._next(50 if voicing == "lead" else 30, 130 if follows_voice else 190)
        length = closure.stop - closure.start
        self.poles[closure] += rng.uniform(0.4, 1) * (
            self.repertoire.places.draw(rng) - self.poles[closure]
        )
        # Some sound may leak through the nose, and some air past the closure.
        self.muffling[closure], events.is_closed[closure] = 1 - 0.35 * rng.random() ** 4, True
        if rng.random() < 0.12:
            self._add_noise(closure.start, np.full(length, rng.lognormal(-5, 0.6)))
        if voicing == "lead" and follows_voice:
            self._fade_voice(closure, length * rng.uniform(1, 4))
        elif voicing == "lead":
            lead = slice(closure.start + round(length * rng.uniform(0.05, 0.7)), closure.stop)
            self._start_voice(lead, self.level * rng.lognormal(-0.1, 0.4), softest_ms=12)
            dying = rng.choice([0, 1, 2.2], p=[0.5, 0.35, 0.15])
            fading = np.exp(-dying * np.linspace(0, 1, lead.stop - lead.start) ** 3)
            self.voice[lead] *= fading
            events.is_voiced[lead] = fading > 0.2
        else:
            self._fade_voice(closure, min(rng.lognormal(3, 0.7), 0.65 * length))
            self._perhaps_click(closure)
        if rng.random() < 0.08:
            return  # It is not released, or with no burst.
        events.releases.append(release := self.at)
        lags_ms = {"lead": (1, 16), "short lag": (5, 35), "long lag": (30, 140)}
        lag = self._next(*lags_ms[str(voicing)])
        self._burst(lag)
        self.is_aspirated = voicing == "long lag"
        self._after_release(lag, is_voiced=bool(events.is_voiced[release - 1]))

    def _burst(self, lag: slice) -> None:
        rng, time = self.rng, np.arange(lag.stop - lag.start + 12)
        strength = self.level * rng.lognormal(-1.7, 0.95)
        for delay in [0, *rng.integers(4, 15, rng.choice(3, p=[0.8, 0.15, 0.05]))]:
            if not delay or lag.start + delay < lag.stop - 4:
                decay = np.exp(-time[: len(time) - delay] / rng.lognormal(1, 0.7))
                self._add_noise(lag.start + delay, strength * rng.lognormal(0, 0.4) * decay)
        if rng.random() < 0.65:
            is_affricate = len(time) > 40 and rng.random() < 0.35
            lasting = (len(time) - 12) * rng.uniform(0.6, 1) if is_affricate else rng.uniform(4, 25)
            shape = np.exp(-((time / lasting) ** 4)) * (1 - np.exp(-time / rng.uniform(0.5, 9)))
            self._add_noise(lag.start, self.level * rng.lognormal(-2.6 + is_affricate, 0.7) * shape)
        if rng.random() < 0.5:  # the puff of air itself
            thump = np.arange(40 * MS) / MS
            wave = np.sin(thump * rng.uniform(0.2, 2.5)) * np.exp(-thump / rng.uniform(1.5, 9))
            into = self.noise[lag.start * MS :][: len(wave)]
            into += strength * rng.normal(0, 1.2) * wave[: len(into)]

    def _after_release(self, lag: slice, *, is_voiced: bool) -> None:
        rng, time = self.rng, np.arange(lag.stop - lag.start)
        self.poles[lag.start :] = self.repertoire.vowels.draw(rng)
        opening = self.muffling[lag.start :][:60]
        opening[:] = rng.uniform(0.2, 1) * np.exp(-np.arange(len(opening)) / rng.uniform(2, 14))
        if is_voiced:
            self.voice[lag], self.events.is_voiced[lag] = self.voice[lag.start - 1], True
            return
        swell = np.exp(rng.normal(0, 0.7) * (time / max(len(time), 1) - 0.5))
        rise = 1 - np.exp(-(time + 1) / rng.uniform(1, 20))
        self.breath[lag] = self.level * rng.lognormal(-1.9, 0.85) * swell * rise

    def _perhaps_click(self, span: slice) -> None:
        """Saliva and lips make faint clicks that are no release."""
        if self.rng.random() < 0.2 and span.stop - span.start > 40:
            at = self.rng.integers(span.start + 5, span.stop - 25)
            self._add_noise(at, self.rng.lognormal(-4, 0.8) * np.array([1, 0.3, 0.1]))

    def _add_noise(self, start_ms: int, envelope: np.ndarray) -> None:
        """Noise from a constriction, coloured by the cavity in front of it."""
        rng, into = self.rng, self.noise[start_ms * MS :][: len(envelope) * MS]
        if not len(into):
            return
        radius = np.exp(-np.pi * rng.uniform(300, 4000) / RATE)
        angle = 2 * np.pi * np.exp(rng.uniform(np.log(500), np.log(6500))) / RATE
        cavity = [1, -rng.random()], [1, -2 * radius * np.cos(angle), radius**2]
        gain = np.linalg.norm(lfilter(*cavity, np.eye(1, 100)[0]))
        into += (
            lfilter(*cavity, rng.standard_normal(len(into)) * _each_sample(envelope)[: len(into)])
            / gain
        )

    def _pulses(self) -> np.ndarray:
        """The glottal wave. Before the folds first meet they swing, as a growing sinusoid."""
        rng, size = self.rng, DURATION_MS * MS
        wave, swing = np.zeros((2, size))
        edges = [0, *(start for start in self.starts if start < DURATION_MS - 5), DURATION_MS]
        for start, stop in pairwise(edges):
            f0_hz = self.f0_hz * rng.lognormal(0, 0.1)
            run = _glottal_wave(round(8 * np.log2(f0_hz)), int(rng.integers(24)))
            search = rng.integers(50 * MS, 200 * MS)
            first = search + run[search:][: 17 * MS].argmin() - round(rng.uniform(0.5, 2.5) * MS)
            wave[start * MS : stop * MS] = run[first:][: (stop - start) * MS]
            if (count := (start - self._earliest_swing(start)) * MS) > 0 and rng.random() < 0.85:
                smooth = gaussian_filter1d(run[first - 45 * MS : first + 5 * MS], RATE / f0_hz / 7)
                is_slow = count == _LONGEST_SWING_MS * MS and self.breath[start - 1] > 0
                growth = np.exp(np.arange(-count, 0) / MS / rng.lognormal(1.6 + 0.7 * is_slow, 0.7))
                growth *= np.minimum(np.arange(count) / MS / 10, 1) ** is_slow
                strength = rng.uniform(0.3, 0.7 if self.events.is_closed[start] else 2.0)
                swing[start * MS - count : start * MS] = (
                    strength * self.voice[start] * growth * smooth[45 * MS - count : 45 * MS]
                )
        return wave * _each_sample(self.voice[:DURATION_MS]) + swing

    def _earliest_swing(self, start: int) -> int:
        releases = (round(each) + 2 for each in self.events.releases if each < start)
        return max([0, start - _LONGEST_SWING_MS, *releases])

    def _mark_onsets(self, voice: np.ndarray, noise: np.ndarray) -> None:
        """A voice onset is where a phonetician marks it: where the waveform first shows cycles.

        That is before the folds meet if their swing stands out, and later if breath drowns it.
        """
        of_voice = uniform_filter1d(voice**2, 4 * MS, origin=MS)[::MS]
        of_noise = uniform_filter1d(noise**2, 8 * MS)[::MS]
        for start in (each for each in self.starts if each < DURATION_MS):
            onset, near = start, slice(self._earliest_swing(start), start + _LONGEST_SWING_MS)
            least = _VISIBLE_BESIDE_VOWEL * of_voice[start:][:30].max()
            shows = of_voice[near] > np.maximum(_VISIBLE_IN_NOISE * of_noise[near], least)
            is_lag = self.breath[start - 1] > 0 and not self.events.is_voiced[near.start]
            if is_lag and shows.any():
                onset = near.start + int(shows.argmax())
                self.events.is_voiced[start:onset], self.events.is_voiced[onset:start] = False, True
            self.events.voice_onsets.append(onset)

    def _sounded(self) -> np.ndarray:
        rng, count = self.rng, DURATION_MS * MS
        poles = gaussian_filter1d(self.poles[:DURATION_MS:4], rng.uniform(2.5, 5), axis=0)
        frequency, bandwidth = personalised(poles, rng.uniform(0, 1.5), rng)
        rate = round(RATE * REFERENCE_LENGTH_CM / self.length_cm)

        def resonated(wave: np.ndarray, added_hz: np.ndarray | float = 0) -> np.ndarray:
            slowed = soxr.resample(wave, RATE, rate, "LQ")
            roots = frequency + 1j * (bandwidth + added_hz)
            sound = filtered(slowed, roots, roots[:, :0], np.zeros(len(slowed)))
            return np.pad(soxr.resample(sound, rate, RATE, "LQ"), (0, MS))[:count]

        # Only the opening of the mouth and the first pulse are sudden. Everything else fades.
        def fading(values: np.ndarray, time_ms: float) -> np.ndarray:
            decay = np.exp(-1 / time_ms)
            return lfilter([1 - decay], [1, -decay], values[:DURATION_MS])

        clear = (1 - self.muffling[:DURATION_MS]) ** 2
        clear = _each_sample(np.maximum(clear, fading(clear, rng.uniform(2, 9))))
        pulses = self._pulses()
        voice = resonated(pulses * clear)
        scale = np.sqrt(np.mean(voice**2) / (np.mean((pulses * clear) ** 2) + 1e-12)) + 1e-9
        walls = np.exp(np.pi * (-rng.uniform(100, 300) + 2j * rng.uniform(130, 260)) / RATE)
        bar = lfilter([1], [1, -2 * walls.real, abs(walls) ** 2], pulses * (1 - clear))
        bar *= rng.lognormal(-1.6, 0.55) * np.std(pulses * (1 - clear)) / (bar.std() + 1e-12)
        white = lfilter([1, -rng.uniform(-0.5, 0.95)], [1, -0.7], rng.standard_normal(count))
        envelope = _each_sample(self.breath[:DURATION_MS])
        breath = resonated(white * envelope, rng.uniform(0, [500, 150, *[80] * (POLES - 2)]))
        breath *= np.sqrt(np.mean(envelope**2)) / (breath.std() + 1e-12)
        voice, noise = voice / scale + bar, breath + self.noise[:count]
        self._mark_onsets(voice, noise)
        return voice + noise


@cache
def _glottal_wave(eighths_of_octave: int, variant: int) -> np.ndarray:
    """These take longest to make, so each is used many times."""
    rng = np.random.default_rng([eighths_of_octave, variant])
    is_creaky = rng.random() < 0.07
    source = tract.Source(
        pulse=lf_pulse(round(float(np.clip(rng.lognormal(0.2, 0.4), 0.4, 2.7)), 1)),
        jitter=0.12 if is_creaky else 0.03 * rng.random() ** 2,
        shimmer=0.3 if is_creaky else rng.uniform(0.02, 0.12),
        aspiration=0.04 * rng.lognormal(0, 0.8),
    )
    f0_hz = 2 ** (eighths_of_octave / 8) * rng.lognormal(0, 0.08, 8) * (0.6 if is_creaky else 1)
    wave = source.waveform(f0_hz=f0_hz, duration_s=DURATION_MS / 1000 + 0.25, seed=variant)
    return wave / wave.std()


def _each_sample(each_ms: np.ndarray) -> np.ndarray:
    return np.repeat(each_ms, MS)
