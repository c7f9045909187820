"""Large corpora made from a small one, by playing it at many speeds."""

import itertools
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import soundfile
import soxr

from speechmani import Segment
from speechmani.base import staged_folder
from speechmani.corpus import Recording, Tier, read_samples, write_annotation

RATE = 16_000
LONG_RATE = 48_000
LONG_NAME = "session.wav"


@dataclass(frozen=True)
class Material:
    """One speaker's utterances: those that keep their labels, those to score, and the rest."""

    labelled: Sequence[Recording]
    test: Sequence[Recording]
    rest: Sequence[Recording]

    def played(self) -> Iterator[tuple[float, Recording]]:
        """Each utterance as it is, then the rest again and again, never at the same speed."""
        yield from ((1.0, recording) for recording in (*self.labelled, *self.test, *self.rest))
        for step in itertools.count(1):
            for speed in 1.03**step, 1.03**-step:
                yield from ((speed, recording) for recording in self.rest)


def nested_corpora(folder: Path, material: Material, minutes: Sequence[float]) -> list[Path]:
    """A corpus of each size, each a subfolder of the next. They are made once, and then reused."""
    names = [f"{size}-minutes" for size in reversed(minutes)]
    parts = [Path(*names[1:depth]) for depth in range(len(names), 0, -1)]
    root = folder / names[0]
    if not root.exists():
        with staged_folder(root) as stage:
            played, seconds = material.played(), 0.0
            for size, part in zip(minutes, parts, strict=True):
                while seconds < 60 * size:
                    speed, recording = next(played)
                    path = stage / part / utterance_name(recording, speed)
                    path.parent.mkdir(parents=True, exist_ok=True)
                    soundfile.write(path, _samples(recording, speed, RATE), RATE, "PCM_16")
                    if recording in material.labelled:
                        _write_labels(path, recording.segments, recording.duration_s)
                    seconds += recording.duration_s / speed
    return [root / part for part in parts]


def utterance_name(recording: Recording, speed: float = 1.0) -> Path:
    """Each speed has a subfolder, and so counts as another speaker."""
    return Path(f"speed-{speed:.3f}", f"{recording.path.stem}.wav")


def long_recording(folder: Path, material: Material, minutes: float) -> tuple[Path, list[Segment]]:
    """A corpus of one stereo file at 48 kHz, and the true segments of its test stretch."""
    opening = [*material.labelled, *material.test]
    starts = itertools.accumulate((each.duration_s for each in opening), initial=0.0)
    placed = [
        [replace(s, start=start + s.start, end=start + s.end) for s in recording.segments]
        for recording, start in zip(opening, starts, strict=False)
    ]
    given, truth = placed[: len(material.labelled)], placed[len(material.labelled) :]
    root = folder / f"{minutes}-minutes-in-one-file"
    if not root.exists():
        with (
            staged_folder(root) as stage,
            soundfile.SoundFile(stage / LONG_NAME, "w", LONG_RATE, 2, "PCM_16") as file,
        ):
            played = material.played()
            while file.frames < 60 * minutes * LONG_RATE:
                speed, recording = next(played)
                file.write(np.outer(_samples(recording, speed, LONG_RATE), [1.0, 0.6]))
            _write_labels(stage / LONG_NAME, list(itertools.chain(*given)), file.frames / LONG_RATE)
    return root, list(itertools.chain(*truth))


def partly_labelled_copy(
    folder: Path, recordings: Sequence[Recording], labelled: Sequence[Recording]
) -> Path:
    """The audio files as they are, with the labels of only some."""
    root = folder / f"{len(recordings)}-original-files"
    if not root.exists():
        with staged_folder(root) as stage:
            for recording in recordings:
                shutil.copyfile(recording.path, stage / recording.path.name)
            for recording in labelled:
                _write_labels(stage / recording.path.name, recording.segments, recording.duration_s)
    return root


def _samples(recording: Recording, speed: float, rate: int) -> np.ndarray:
    return soxr.resample(read_samples(recording, 0, recording.duration_s, RATE), RATE * speed, rate)


def _write_labels(audio: Path, segments: Sequence[Segment], duration_s: float) -> None:
    tiers = [Tier("phones", tuple(segments))]
    write_annotation(audio.with_suffix(".TextGrid"), tiers, duration_s=duration_s)
