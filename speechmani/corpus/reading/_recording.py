"""One sound file to a recording."""

from glob import escape
from pathlib import Path

from speechmani.base import PAUSE, SpeechmaniError, warn
from speechmani.corpus._records import Recording
from speechmani.corpus.audio._validation import probe
from speechmani.corpus.formats._annotation import LABEL_SUFFIXES
from speechmani.corpus.reading._phone_tiers import read_phone_tiers


def read_recording(path: Path, *, with_labels: bool = False) -> Recording:
    """The labels are the phones in the annotation file of the same name."""
    if not path.exists():
        raise SpeechmaniError(f"{path}: no such file. Check the path.")
    recording = probe(path, path.name, None, lambda note: warn(f"{path}: {note}"))
    beside = {
        file.suffix.lower(): file
        for file in path.parent.glob(f"{escape(path.stem)}.*")
        if file.stem == path.stem
    }
    labels = next((beside[suffix] for suffix in LABEL_SUFFIXES if suffix in beside), None)
    if not (with_labels and labels):
        return recording
    segments = next(iter(read_phone_tiers(labels).values()))
    return recording.with_segments(each for each in segments if each.label != PAUSE)
