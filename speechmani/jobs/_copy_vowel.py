"""From a recorded vowel to a moving tract that says it again."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter

from speechmani.base import Segment, SpeechmaniError, StrPath
from speechmani.corpus import Recording, is_silence, read_recording, read_samples
from speechmani.measure import LearnedTracker, formant_tracks, pitch_track
from speechmani.tract import MovingVowel

RATE = 16_000
SHORTEST_S, LONGEST_S = 0.03, 3.0
_TIMES = re.compile(r"(\d*\.?\d+)\s*[-–:]\s*(\d*\.?\d+)")
_CONTEXT_S = 1.0
_USUAL_LENGTH_CM = 16.0


def copy_vowel(place: StrPath) -> MovingVowel:
    """A tract with the formants, pitch and loudness of a recorded vowel. Call its `say` to hear it.

    `place` is a sound file, and after ``@`` either two times in seconds (``word.wav@0.12-0.30``)
    or a label from the file beside it (``word.wav@a``, or ``word.wav@a#2`` for the second a).
    A file alone stands for its voiced part.

    >>> from speechmani.jobs import synth
    >>> _ = synth("word.wav", "s ɛ m", f0_hz=120)
    >>> vowel = copy_vowel("word.wav@ɛ")
    >>> round(vowel.duration_s, 2), round(float(np.median(vowel.f0_hz)))
    (0.25, 120)
    """
    file, part = split_place(str(place))
    recording = read_recording(file, with_labels=bool(part) and not _TIMES.fullmatch(part))
    return _copied(recording, _token(recording, part))


def split_place(place: str) -> tuple[Path, str]:
    """The file, and what follows its ``@``. A file's own name may hold one too."""
    cuts = [len(place), *(at.start() for at in re.finditer("@", place))]
    cut = next((n for n in cuts if Path(place[:n]).is_file()), cuts[-1])
    return Path(place[:cut]), place[cut + 1 :]


def _copied(recording: Recording, token: Segment) -> MovingVowel:
    where = f"{recording.name}, {token.start:g} to {token.end:g} s"
    if token.end > recording.duration_s + 1e-3:
        raise SpeechmaniError(f"{where}: the recording ends at {recording.duration_s:.3f} s.")
    if not SHORTEST_S <= token.duration_s <= LONGEST_S:
        raise SpeechmaniError(f"{where}: a vowel to copy lasts from {SHORTEST_S} to {LONGEST_S} s.")
    offset = max(token.start - _CONTEXT_S, 0)
    samples = read_samples(recording, offset, token.end + _CONTEXT_S, RATE)
    tracker = LearnedTracker.for_speaker([samples], RATE)
    tracks = formant_tracks(samples, RATE, tracker=tracker)
    inside = (token.start <= offset + tracks.time_s) & (offset + tracks.time_s <= token.end)
    values = np.column_stack([pitch_track(samples, RATE).f0_hz, tracks.frequency_hz[:, :3]])[inside]
    if (np.isnan(values).mean(axis=0) > 0.7).any():
        raise SpeechmaniError(
            f"{where}: this has no clear pitch and formants. Choose a voiced vowel."
        )
    f0_hz, *frequency_hz = map(_smooth, values.T)
    vowel = MovingVowel.from_formants(
        np.transpose(frequency_hz),
        f0_hz,
        token.duration_s,
        tracker.tract_length_cm or _USUAL_LENGTH_CM,
    )
    own = read_samples(recording, token.start, token.end, RATE)
    return replace(vowel.sounding_like(own, RATE), label=token.label)


def _token(recording: Recording, part: str) -> Segment:
    if times := _TIMES.fullmatch(part):
        return Segment(float(times[1]), float(times[2]), recording.path.stem)
    if not part:
        return _voiced_part(recording)
    label, _, number = re.findall(r"(.+?)(#(\d+))?$", part)[0]
    tokens = [each for each in recording.segments if each.label == label]
    if not 1 <= int(number or 1) <= len(tokens):
        known = " ".join(
            dict.fromkeys(s.label for s in recording.segments if not is_silence(s.label))
        )
        raise SpeechmaniError(
            f"{recording.name}: it has {len(tokens)} tokens of {label!r}. Its labels are: "
            f"{known or 'none'}. You can also give times, as in {recording.name}@0.12-0.30."
        )
    return tokens[int(number or 1) - 1]


def _voiced_part(recording: Recording) -> Segment:
    if recording.duration_s > 2 * LONGEST_S:
        raise SpeechmaniError(
            f"{recording.name}: this is more than one vowel. Give times, as in "
            f"{recording.name}@0.12-0.30."
        )
    pitch = pitch_track(read_samples(recording, 0, recording.duration_s, RATE), RATE)
    runs = np.flatnonzero(np.diff([False, *(pitch.f0_hz > 0), False])).reshape(-1, 2)
    if not len(runs):
        raise SpeechmaniError(f"{recording.name}: nothing in it is voiced.")
    first, stop = runs[np.diff(runs).argmax()]
    return Segment(float(pitch.time_s[first]), float(pitch.time_s[stop - 1]), recording.path.stem)


def _smooth(track: np.ndarray) -> np.ndarray:
    """With its gaps bridged, and without the jumps of single frames, which no tongue can follow."""
    known = np.flatnonzero(track > 0)
    bridged = np.interp(np.arange(len(track)), known, track[known])
    return gaussian_filter1d(median_filter(bridged, 5, mode="nearest"), 1, mode="nearest")
