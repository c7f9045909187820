"""Formants as the roots of a linear predictor, which is how most published work measures them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import soxr

from speechmani.base import SpeechmaniError, blocks
from speechmani.measure._framing import RATE, STEP_S, frame_count, frame_times_s, frames
from speechmani.measure._network import FORMANTS
from speechmani.measure._tracks import FormantTracks

_WINDOW_S = 0.05
_EMPHASIS_HZ = 50.0
_EDGE_HZ = 50.0


@dataclass(frozen=True)
class BurgTracker:
    """Burg's method with Praat's standard settings: `count` formants below `ceiling_hz`.

    The usual ceiling is 5,000 Hz for a man and 5,500 Hz for a woman. As in Praat, no frame knows
    of its neighbours, and any sound at all is given formants.

    >>> from speechmani.measure import formant_tracks
    >>> from speechmani.tract import phone_tract, synthesize
    >>> vowel = synthesize(phone_tract("ɛ"), f0_hz=100)
    >>> tracks = formant_tracks(vowel, 16_000, tracker=BurgTracker(5000))
    >>> tracks.frequency_hz[25, :2].round(-2)
    array([ 600., 1800.])
    """

    ceiling_hz: float = 5500.0
    count: int = 5

    def __post_init__(self) -> None:
        if not 2000 <= self.ceiling_hz <= RATE / 2 or self.ceiling_hz % 50:
            raise SpeechmaniError(
                f"The formant ceiling is {self.ceiling_hz:g} Hz. "
                f"Choose a multiple of 50 from 2000 to {RATE // 2}."
            )
        if self.count not in range(3, 9):
            raise SpeechmaniError(f"count is {self.count}. Look for 3 to 8 formants.")

    def track(self, samples: np.ndarray) -> FormantTracks:
        """The tracks of samples that are already at the analysis rate."""
        count = frame_count(samples)
        poles = self.poles(samples, np.arange(count))[0]
        frequency, bandwidth = poles.real[:, :FORMANTS], poles.imag[:, :FORMANTS]
        return FormantTracks(
            frame_times_s(0, count), frequency, bandwidth, np.full_like(frequency, np.nan)
        )

    def poles(self, samples: np.ndarray, rows: np.ndarray, more: int = 0) -> np.ndarray:
        """``(analyses, rows, resonances)`` as F + jB, lowest first, with NaN for any it lacks.

        Each of the `more` analyses looks for one formant more than the last.
        """
        rate = 2 * self.ceiling_hz
        sound = soxr.resample(samples, RATE, rate)
        sound[1:] -= np.exp(-2 * np.pi * _EMPHASIS_HZ / rate) * sound[:-1]
        place = np.linspace(-0.5, 0.5, round(_WINDOW_S * rate))
        window = np.exp(-48 * place**2) - np.exp(-12)
        framed = frames(sound, 0, frame_count(samples), len(window), round(STEP_S * rate))
        most = self.count + more
        poles = np.full((1 + more, len(rows), max(most, FORMANTS)), complex(np.nan, np.nan))
        for block in blocks(len(rows), 500):
            predictors = list(_predictors(framed[rows[block]] * window, 2 * most))
            for analysis, count in enumerate(range(self.count, most + 1)):
                poles[analysis, block, :count] = _poles(predictors[2 * count - 1], rate)
        return poles


def _predictors(windowed: np.ndarray, order: int) -> Iterator[np.ndarray]:
    """Each frame's polynomial 1 + a₁z⁻¹ + … of every degree up to `order`, by Burg's recursion."""
    polynomial = np.zeros((len(windowed), order + 1))
    polynomial[:, 0] = 1
    forward = backward = windowed
    for degree in range(1, order + 1):
        forward, backward = forward[:, 1:], backward[:, :-1]
        energy = np.vecdot(forward, forward) + np.vecdot(backward, backward)
        reflection = (-2 * np.vecdot(forward, backward) / (energy + 1e-300))[:, None]
        forward, backward = forward + reflection * backward, backward + reflection * forward
        polynomial[:, : degree + 1] += reflection * polynomial[:, degree::-1]
        yield polynomial[:, : degree + 1].copy()


def _poles(polynomial: np.ndarray, rate: float) -> np.ndarray:
    """The resonances as F + jB, lowest first. NaN takes the place of each pair of real roots."""
    order = polynomial.shape[1] - 1
    companion = np.tile(np.eye(order, k=-1), (len(polynomial), 1, 1))
    companion[:, 0] = -polynomial[:, 1:]
    roots = np.linalg.eigvals(companion)
    frequency = np.angle(roots) * rate / (2 * np.pi)
    bandwidth = -np.log(np.abs(roots) + 1e-300) * rate / np.pi
    is_formant = (frequency > _EDGE_HZ) & (frequency < rate / 2 - _EDGE_HZ)
    poles = np.where(is_formant, frequency + 1j * bandwidth, complex(np.nan, np.nan))
    return np.sort(poles, axis=1)[:, : order // 2]
