"""TIMIT's ``.phn`` and ``.wrd``: first sample, last sample and label on each line."""

from pathlib import Path

from speechmani.base import Segment
from speechmani.corpus._problems import FileError, Note, quoted
from speechmani.corpus._records import Recording, Tier
from speechmani.corpus._text import read_lines, timed_line

TIMIT_RATE = 16000


def read_timit(path: Path, recording: Recording | None, note: Note) -> Tier:
    rate = recording.sample_rate if recording else TIMIT_RATE
    if recording is None:
        note("its times are sample numbers, and with no audio beside it 16 kHz is assumed.")
    segments = []
    for number, line in read_lines(path):
        row = timed_line(line, None, path, number)
        if not row.label or row.start % 1 or row.end % 1:
            raise FileError(
                path,
                f"line {number}: {quoted(line)} is not two whole sample numbers and a label. "
                "Mend the line; if its times are seconds, name the file .lab.",
            )
        segments.append(Segment(row.start / rate, row.end / rate, row.label))
    if not segments:
        raise FileError(path, "the file is empty. Copy it again, or remove it.")
    if recording and rate != TIMIT_RATE:
        _refuse_other_rate(path, max(segment.end for segment in segments), recording)
    return Tier("words" if path.suffix.lower() == ".wrd" else "phones", tuple(segments))


def _refuse_other_rate(path: Path, end_s: float, recording: Recording) -> None:
    """Resampling the audio leaves its labels counting samples at the old rate."""
    share = end_s / recording.duration_s
    if abs(share * recording.sample_rate / TIMIT_RATE - 1) < 0.05 < abs(share - 1):
        raise FileError(
            path,
            f"its sample numbers fit the audio's length at 16000 Hz, but the audio has "
            f"{recording.sample_rate} Hz. If it was resampled, use the original, or move this "
            "file away from it and `speechmani convert` it to a TextGrid.",
        )
