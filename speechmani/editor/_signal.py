"""What the page draws and plays of a stretch of a recording. Each reads only that stretch."""

import io
from typing import Any

import numpy as np
import soundfile

from speechmani.base import SpeechmaniError
from speechmani.corpus import Recording, read_samples
from speechmani.measure import formant_tracks, pitch_track
from speechmani.report import spectrogram_image, spectrogram_levels_db

RATE = 16_000
COLUMNS = 512
LONGEST_S = 300.0
_MARGIN_S = 0.5
_QUIET = 0.05
_BLACK_OVER_PEAK_DB = 14.0


class Signal:
    """Its tiles share one scale, set by the loudest of some seconds spread over the recording."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        starts = np.arange(0, recording.duration_s, max(recording.duration_s / 12, 1.0))
        parts = (read_samples(recording, start, start + 1, RATE) for start in starts)
        self._peak = max(float(np.abs(part).max(initial=1e-6)) for part in parts)

    def waveform(self, start: float, end: float) -> bytes:
        """The lowest and the highest sample of each column in turn, as float32."""
        samples = self._samples(start, end).clip(-1, 1)
        if len(samples) > 2 * COLUMNS:
            edges = np.linspace(0, len(samples), COLUMNS, endpoint=False).astype(int)
            samples = np.column_stack(
                [f.reduceat(samples, edges) for f in (np.minimum, np.maximum)]
            )
        return samples.astype("<f4").tobytes()

    def spectrogram(self, start: float, end: float, columns: int = COLUMNS) -> bytes:
        samples = self._samples(start - 0.01, end + 0.01)
        levels = spectrogram_levels_db(samples, min(max(columns, 1), 4 * COLUMNS), RATE // 100)
        return spectrogram_image(levels, _BLACK_OVER_PEAK_DB, quality=85)

    def tracks(self, start: float, end: float) -> dict[str, Any]:
        samples = self._samples(start - _MARGIN_S, end + _MARGIN_S)
        formants = formant_tracks(samples, RATE).recorded_at(self._recording.sample_rate)
        pitch = pitch_track(samples, RATE)
        times = formants.time_s + start - _MARGIN_S
        rows = np.flatnonzero((start <= times) & (times < end))
        # A room's hum has resonances too, which would only clutter the pauses.
        peaks = np.maximum.reduceat(np.abs(samples), np.arange(len(times)) * RATE // 100)
        loud = rows[(peaks[rows] > _QUIET) | (pitch.f0_hz[rows] > 0)]
        return {
            "formants": [(times[n], hz) for n in loud for hz in formants.frequency_hz[n] if hz > 0],
            "pitch": [(times[n], pitch.f0_hz[n] if pitch.f0_hz[n] > 0 else None) for n in rows],
        }

    def sound(self, start: float, end: float) -> bytes:
        """Exactly that stretch, as a WAV file at the recording's own rate."""
        _require_span(start, end)
        rate, file = self._recording.sample_rate, io.BytesIO()
        samples = read_samples(self._recording, start, end, rate)
        soundfile.write(file, samples, rate, "FLOAT", format="WAV")
        return file.getvalue()

    def _samples(self, start: float, end: float) -> np.ndarray:
        """With silence beyond the recording's ends."""
        _require_span(start, end)
        padded = np.zeros(max(round((end - start) * RATE), 1), np.float32)
        found, first = read_samples(self._recording, start, end, RATE), round(max(-start, 0) * RATE)
        padded[first : first + len(found)] = found[: max(len(padded) - first, 0)]
        return padded / self._peak


def _require_span(start: float, end: float) -> None:
    if not 0 < end - start <= LONGEST_S:
        raise SpeechmaniError(f"Choose a stretch of at most {LONGEST_S / 60:.0f} minutes.")
