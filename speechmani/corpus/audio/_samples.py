"""Reading and writing samples."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import soundfile
import soxr

from speechmani.base import replacing
from speechmani.corpus._records import Recording
from speechmani.corpus.audio._opening import open_sound
from speechmani.corpus.audio._validation import BLOCK_SAMPLES, damaged


def read_blocks(recording: Recording, sample_rate: int) -> Iterator[np.ndarray]:
    """The whole recording as mono float32 at `sample_rate`, some seconds at a time."""
    if sample_rate == recording.sample_rate:
        yield from _mono_blocks(recording)
        return
    resampler = soxr.ResampleStream(recording.sample_rate, sample_rate, 1)
    yield from map(resampler.resample_chunk, _mono_blocks(recording))
    yield resampler.resample_chunk(np.empty(0, np.float32), last=True)


def read_samples(recording: Recording, start: float, end: float, sample_rate: int) -> np.ndarray:
    """The part of `start` to `end` seconds that is inside the recording, as mono float32."""
    rate = recording.sample_rate
    first, stop = (round(min(max(time, 0), recording.duration_s) * rate) for time in (start, end))
    samples = np.concatenate([np.empty(0, np.float32), *_mono_blocks(recording, first, stop)])
    return samples if rate == sample_rate else soxr.resample(samples, rate, sample_rate)


def channel_powers(recording: Recording, stretches: Sequence[tuple[float, float]]) -> np.ndarray:
    """Each channel's energy in the first second of each of these stretches of time."""
    with open_sound(recording.path) as sound:
        total, rate = np.zeros(sound.channels), sound.samplerate
        for start, end in stretches if sound.channels > 1 and sound.can_seek else ():
            if 0 <= start < min(end, recording.duration_s):
                sound.skip(int(start * rate))
                total += (sound.read(int(min(end - start, 1) * rate)) ** 2).sum(axis=0)
    return total


def write_audio(path: Path, samples: np.ndarray, sample_rate: int) -> None:
    """Write 16-bit audio in the format that the extension names, clipping at ±1."""
    # libsndfile would swallow the error of a full disk, so the bytes are written from here.
    encoded = io.BytesIO()
    soundfile.write(encoded, np.clip(samples, -1, 1), sample_rate, "PCM_16", format=path.suffix[1:])
    with replacing(path) as scratch:
        scratch.write_bytes(encoded.getbuffer())


def _mono_blocks(recording: Recording, first: int = 0, stop: int = 2**62) -> Iterator[np.ndarray]:
    if recording.offset_s is not None:
        times = recording.offset_s, recording.duration_s
        offset, length = (round(time * recording.sample_rate) for time in times)
        first, stop = offset + first, offset + min(stop, length)
    if recording.samples is not None:
        for start in range(first, stop := min(stop, len(recording.samples)), BLOCK_SAMPLES):
            yield recording.samples[start : min(start + BLOCK_SAMPLES, stop)].copy()
        return
    try:
        with open_sound(recording.path) as sound:
            if 0 < (at := first) < stop:
                sound.skip(first)
            while at < stop and len(block := sound.read(min(BLOCK_SAMPLES, stop - at), "float32")):
                at += len(block)
                yield block if block.ndim == 1 else _mixed(block, recording.channel)
    except soundfile.LibsndfileError as error:
        raise damaged(recording.path, error) from error


def _mixed(block: np.ndarray, channel: int | None) -> np.ndarray:
    return block.mean(axis=1) if channel is None else np.ascontiguousarray(block[:, channel - 1])
