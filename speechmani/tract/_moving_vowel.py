"""A vowel that is given frame by frame, such as the copy of a recorded one."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter1d

from speechmani.tract._checks import Floats, positive, within
from speechmani.tract._consonants import Stop
from speechmani.tract._gestures import SILENCE, PhoneTarget
from speechmani.tract._shape import reshaped_to, vowel_shape
from speechmani.tract._source import Source
from speechmani.tract._speech import SHORTEST_PHONE_S, Utterance, phone_edges, utter
from speechmani.tract._steady import faded, normalised
from speechmani.tract._tract import Tract

TIMBRE_HZ = np.array([150.0, 500, 1100, 2000, 3200, 4700, 6500])
CLOSURE_S = 0.1
_VOICE = Source(rd=0.5)
"""A softer pulse has so strong a first harmonic that LPC takes it for part of F1."""
_LEAD_IN_S = 0.03
_ENVELOPE_S = 0.008
_MOST_GAIN_DB = 30.0


@dataclass(frozen=True, eq=False)
class MovingVowel:
    """`tracts`, `f0_hz` and `level_db` each hold one value, or several spread over the duration.

    With no `level_db`, the loudness is whatever the tract gives. `timbre_db` is a gain at each of
    a few frequencies, which stands for the speaker's voice quality and the microphone.

    >>> vowel = MovingVowel.from_formants([[700, 1200, 2600], [400, 2000, 2600]], [120], 0.2)
    >>> len(vowel.scaled_to(14).say().samples)
    3200
    """

    tracts: Tract
    f0_hz: Floats
    duration_s: float
    level_db: Floats | None = None
    timbre_db: Floats = field(default_factory=lambda: np.zeros(len(TIMBRE_HZ)))
    label: str = "vowel"

    @classmethod
    def from_formants(
        cls, frequency_hz: ArrayLike, f0_hz: ArrayLike, duration_s: float, length_cm: float = 17.5
    ) -> Self:
        """The tract of this length that follows formant tracks, ``(frames, formants)``."""
        tracks = np.atleast_2d(positive(frequency_hz, "frequency_hz"))
        # Every frame starts from the same shape, so that neighbouring frames find similar ones.
        usual = reshaped_to(vowel_shape([[0]], length_cm=length_cm), np.median(tracks, 0)[None])
        tracts = reshaped_to(usual[np.zeros(len(tracks), int)], tracks)
        return cls(tracts, np.atleast_1d(positive(f0_hz, "f0_hz")), duration_s)

    def sounding_like(self, samples: Floats, sample_rate: int) -> Self:
        """With the loudness contour and the broad spectrum of a recording of this vowel."""
        contour = _envelope_db(samples, sample_rate)[:: sample_rate // 100]
        plain = replace(self, level_db=contour, timbre_db=np.zeros(len(TIMBRE_HZ)))
        for _ in range(3):
            ours = plain.say(sample_rate=sample_rate).samples
            missing = _band_levels_db(samples, sample_rate) - _band_levels_db(ours, sample_rate)
            timbre = plain.timbre_db + missing - np.median(missing)
            plain = replace(plain, timbre_db=timbre.clip(-_MOST_GAIN_DB, _MOST_GAIN_DB))
        return plain

    def scaled_to(self, length_cm: float) -> Self:
        """The same movement in a longer or shorter tract."""
        return replace(self, tracts=self.tracts.scaled_to(within(length_cm, "length_cm", 5, 50)))

    def say(
        self, *, after: Stop | None = None, sample_rate: int = 16_000, seed: int = 0
    ) -> Utterance:
        """The sound. A stop is released at a fixed time, and its aspiration shortens the vowel."""
        frames = tuple(self.tracts[n] for n in range(self.tracts.shape[0]))
        phones, durations = [PhoneTarget(self.label, frames, is_track=True)], [self.duration_s]
        if after:
            aspiration_s = max(after.vot_s, 0)
            phones = [PhoneTarget(SILENCE), PhoneTarget("stop", consonant=after), *phones]
            closure_s = CLOSURE_S + aspiration_s
            durations = [
                _LEAD_IN_S,
                closure_s,
                max(self.duration_s - aspiration_s, SHORTEST_PHONE_S),
            ]
        edges = phone_edges(phones, durations, sample_rate)
        said = utter(
            phones, edges, self.f0_hz, frames[0], sample_rate=sample_rate, source=_VOICE, seed=seed
        )
        return replace(said, samples=normalised(self._coloured(said.samples, sample_rate)))

    def _coloured(self, samples: Floats, sample_rate: int) -> Floats:
        if self.timbre_db.any():
            size = 2 * len(samples)
            gain_db = np.interp(np.fft.rfftfreq(size, 1 / sample_rate), TIMBRE_HZ, self.timbre_db)
            spectrum = np.fft.rfft(samples, size) * 10 ** (gain_db / 20)
            samples = np.fft.irfft(spectrum)[: len(samples)]
        if self.level_db is None:
            return samples
        own = _envelope_db(samples, sample_rate)
        gain_db = stretched(self.level_db, len(own)) - own
        # The limit keeps the fading ends from being raised to a click.
        gain_db = np.minimum(gain_db - np.median(gain_db), 6)
        return faded(samples * 10 ** (gain_db / 20), sample_rate)


def stretched(values: Floats, count: int) -> Floats:
    """`count` rows, interpolated evenly between those of `values`."""
    place = np.linspace(0, len(values) - 1, count)
    before = place.astype(int)
    after = np.minimum(before + 1, len(values) - 1)
    return (values[before].T + (place - before) * (values[after] - values[before]).T).T


def _envelope_db(samples: Floats, sample_rate: int) -> Floats:
    power = gaussian_filter1d(np.square(samples, dtype=float), _ENVELOPE_S * sample_rate)
    return 10 * np.log10(power / power.max() + 1e-6)


def _band_levels_db(samples: Floats, sample_rate: int) -> Floats:
    hz = np.fft.rfftfreq(len(samples), 1 / sample_rate)
    bands = np.array([np.interp(hz, TIMBRE_HZ, unit) for unit in np.eye(len(TIMBRE_HZ))])
    power = np.abs(np.fft.rfft(samples * np.hanning(len(samples)))) ** 2
    return 10 * np.log10(bands**2 @ power / power.sum() + 1e-12)
