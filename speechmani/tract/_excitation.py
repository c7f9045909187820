"""What sets a moving tract sounding: the voice, frication, bursts and aspiration."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from speechmani.tract._checks import Floats
from speechmani.tract._consonants import CONSONANTS, Stop
from speechmani.tract._gestures import PhoneTarget, fade
from speechmani.tract._pressure import OPEN_GLOTTIS_CM2, VOICED_GLOTTIS_CM2, jets

_ASPIRATION, _ASPIRATION_CORNER_HZ = 0.2, 1500.0
_VOICE_BAR, _VOICE_BAR_HZ = 0.45, 220.0
_ONSET_S = 0.002
_DEVOICING_S = 0.012
_BURST_S, _BURST_TOP = 0.06, 2.2
_LONGEST_PERIOD_S = 0.012


@dataclass(frozen=True)
class Excitation:
    """The signals at the glottis and the constriction, and the hum that passes through the neck."""

    glottal: Floats
    frication: Floats
    voice_bar: Floats


def fricatives_noise(
    phones: Sequence[PhoneTarget],
    edges_s: Floats,
    voice: Floats,
    sample_rate: int,
    rng: np.random.Generator,
) -> Floats:
    time, frication = np.arange(len(voice)) / sample_rate, np.zeros(len(voice))
    for each in (each for each in CONSONANTS.values() if not isinstance(each, Stop)):
        if any(levels := [each.noise * (phone.consonant is each) for phone in phones]):
            noise = _turbulence(voice, sample_rate, rng, each.noise_corner_hz)
            frication += fade(levels, edges_s, time) * noise
    return frication


def excite(
    phones: Sequence[PhoneTarget],
    edges_s: Floats,
    voice: Floats,
    frication: Floats,
    mouth_cm2: Floats,
    sample_rate: int,
    rng: np.random.Generator,
) -> Excitation:
    """`voice` is the glottal source at full strength, and `mouth_cm2` the narrowest area."""
    time = np.arange(len(voice)) / sample_rate
    consonants, noise = [p.consonant for p in phones], partial(_turbulence, voice, sample_rate, rng)

    voicing = fade([_voicing(phone) for phone in phones], edges_s, time)
    breath = fade([bool(each and each.is_breathed) for each in consonants], edges_s, time)

    spans = zip(consonants, edges_s, edges_s[1:], strict=False)
    stops = [(each, start, end) for each, start, end in spans if isinstance(each, Stop)]
    if not stops and not breath.any():
        return Excitation(voicing * voice, frication, np.zeros(len(time)))

    frication = frication.copy()
    closed, is_sounding = np.zeros(len(time)), [p.vowels or p.consonant for p in phones]
    for stop, start, end in stops:
        release = stop.release_s(start, end)
        closed += _gate(time, start - _DEVOICING_S, start, release, release + _DEVOICING_S)
        # After a pause, neither voice nor breath may start until the mouth is shut.
        is_initial = not is_sounding[max(np.searchsorted(edges_s, start) - 1, 0)]
        onset = max(min(release + stop.vot_s, end), start + 2 * _ONSET_S * is_initial)
        if onset > start + _ONSET_S:
            shut = start - _DEVOICING_S * is_initial
            voicing *= 1 - _gate(time, shut - _DEVOICING_S, shut, onset - _ONSET_S, onset)
            shut = min(start + _DEVOICING_S * is_initial, onset - _ONSET_S)
            opened = _gate(time, shut - _DEVOICING_S, shut, onset - _ONSET_S, onset)
            breath = np.maximum(breath, opened * (stop.vot_s > 0))
            voice = _with_pulse_at(voice, onset + _ONSET_S, sample_rate)
    air = jets(time, np.interp(breath, [0, 1], [VOICED_GLOTTIS_CM2, OPEN_GLOTTIS_CM2]), mouth_cm2)
    for stop, start, end in stops:
        release = stop.release_s(start, end)
        burst = air.burst * ((release <= time) & (time < release + _BURST_S))
        frication += (
            stop.noise * burst * noise(stop.noise_corner_hz, _BURST_TOP * stop.noise_corner_hz)
        )
    aspiration = _ASPIRATION * breath * air.aspiration * noise(_ASPIRATION_CORNER_HZ)
    # The folds vibrate more weakly as the pressure above them nears that below.
    voiced = voicing * (1 - 0.6 * air.pressure * closed.clip(0, 1)) * voice
    hum = _VOICE_BAR * closed.clip(0, 1) * _through_walls(voicing * voice, sample_rate)
    return Excitation(voiced + aspiration, frication, hum)


def _voicing(phone: PhoneTarget) -> float:
    """A stop's voice is switched off afterwards, to the millisecond."""
    if phone.consonant:
        return 1 if isinstance(phone.consonant, Stop) else phone.consonant.voicing
    return 1 if phone.vowels else 0


def _with_pulse_at(voice: Floats, time_s: float, sample_rate: int) -> Floats:
    """The voice, delayed from here on so that its onset need not wait for the next cycle."""
    at, lead = round(time_s * sample_rate), round(2 * _ONSET_S * sample_rate)
    earliest = max(at - round(_LONGEST_PERIOD_S * sample_rate), lead)
    if not earliest < at < len(voice):
        return voice
    pulse = earliest + int(voice[earliest:at].argmin())
    return np.concatenate([voice[: at - lead], voice[pulse - lead :]])[: len(voice)]


def _gate(time: Floats, *corners_s: float) -> Floats:
    """0 outside the outer two of four times, and 1 between the inner two."""
    return np.sin(np.pi / 2 * np.interp(time, corners_s, [0, 1, 1, 0])) ** 2


def _turbulence(
    voice: Floats,
    sample_rate: int,
    rng: np.random.Generator,
    corner_hz: float,
    top_hz: float = np.inf,
) -> Floats:
    """The derivative of a jet's noise, which is flat up to `corner_hz` and steep past `top_hz`."""
    size = 1 << len(voice).bit_length()
    hz = np.fft.rfftfreq(size, 1 / sample_rate)
    gain = hz / corner_hz / (1 + (hz / corner_hz) ** 2) / np.hypot(1, (hz / top_hz) ** 3)
    # The noise keeps its level per hertz, relative to the voice, at any sample rate.
    gain *= np.std(voice) * np.sqrt(sample_rate / 16_000)
    return np.fft.irfft(np.fft.rfft(rng.standard_normal(size)) * gain)[: len(voice)]


def _through_walls(voice: Floats, sample_rate: int) -> Floats:
    """A closed tract has one low resonance: its air against the mass of its walls."""
    size = 2 << len(voice).bit_length()
    ratio = 1j * np.fft.rfftfreq(size, 1 / sample_rate) / _VOICE_BAR_HZ
    return np.fft.irfft(np.fft.rfft(voice, size) / (1 + ratio + ratio**2))[: len(voice)]
