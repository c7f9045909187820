"""The one sample rate and frame grid of all tracks: frame k is centred on (k + ½) · 10 ms."""

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from speechmani.base import SpeechmaniError

RATE = 16_000
HOP = 160
STEP_S = HOP / RATE
_LOWEST_RATE = 4000


def at_analysis_rate(samples: ArrayLike, sample_rate: float) -> np.ndarray:
    """A caller's samples, checked, as float32 at `RATE` with their peak at 1."""
    sound = np.asarray(samples)
    if sound.ndim != 1 or sound.dtype.kind not in "fi":
        raise SpeechmaniError(
            f"samples must be one channel of signed numbers, not {sound.dtype} of shape "
            f"{sound.shape}. For stereo, choose a channel, as in samples[:, 0]."
        )
    if not _LOWEST_RATE <= sample_rate < np.inf:
        raise SpeechmaniError(
            f"sample_rate is {sample_rate}. Give it in Hz; speech needs at least {_LOWEST_RATE}."
        )
    peak = max(float(sound.max(initial=0)), -float(sound.min(initial=0)))
    if not np.isfinite(peak):
        raise SpeechmaniError("The samples hold NaN or infinity. Replace those with zeros.")
    sound = (sound / (peak or 1.0)).astype(np.float32, copy=False)
    return sound if sample_rate == RATE else soxr.resample(sound, sample_rate, RATE)


def frame_count(samples: np.ndarray) -> int:
    """How many frames have their centre inside the sound."""
    return (len(samples) + HOP // 2) // HOP


def frame_times_s(first: int, stop: int) -> np.ndarray:
    return (np.arange(first, stop) + 0.5) * STEP_S


def frames(samples: np.ndarray, first: int, stop: int, width: int, hop: int = HOP) -> np.ndarray:
    """Frames `first` to `stop` as ``(frames, width)``, with silence beyond the sound's ends."""
    start = first * hop + (hop - width) // 2
    padded = np.zeros((stop - first) * hop + width, samples.dtype)
    inside = samples[max(start, 0) : max(start + len(padded), 0)]
    padded[max(-start, 0) :][: len(inside)] = inside
    return sliding_window_view(padded, width)[::hop][: stop - first]


def running_maximum(values: np.ndarray, reach: int) -> np.ndarray:
    """The largest value within `reach` frames of each."""
    return sliding_window_view(np.pad(values, reach, mode="edge"), 2 * reach + 1).max(axis=1)


def running_sum(values: np.ndarray, reach: int) -> np.ndarray:
    """The sum over the frames within `reach` of each."""
    return np.convolve(values, np.ones(2 * reach + 1))[reach : reach + len(values)]
