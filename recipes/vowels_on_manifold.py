"""How far Hillenbrand's vowels lie from the manifold of simulated ones, and from flat spaces."""

from collections.abc import Callable
from functools import partial

import numpy as np
from common.area_functions import GROUPS
from common.corpora import hillenbrand_tokens
from common.recipe import Recipe, run
from matplotlib.figure import Figure
from scipy import signal
from scipy.spatial import KDTree

from speechmani.corpus import Recording, read_samples
from speechmani.geometry import intrinsic_dimension
from speechmani.tract import VOICES, Source, bark, harmonics, vowel_shape

RATE, TOP_HZ = 16_000, 4500
BANDS_BARK = np.arange(2.0, 18.0)
MODE_SPREADS = np.array([0.9, 0.5, 0.9, 0.4, 0.5])
"""The odd modes move F1 to F3, and so vary most among vowels."""
DIMENSION = len(MODE_SPREADS) + 1
NEIGHBOURS = 40

Residuals = Callable[[np.ndarray], np.ndarray]


def main(recipe: Recipe) -> None:
    tokens = hillenbrand_tokens(recipe.corpus("hillenbrand"))
    rows, figure = [], Figure((12, 3.4), layout="constrained")
    for voice, axes in zip(VOICES, figure.subplots(1, 3, sharey=True), strict=True):
        own = [each for each in tokens if GROUPS[each.speaker[0]] == voice]
        real = np.array([spectrum_of(each) for each in own])
        is_test = np.isin([each.speaker for each in own], sorted({r.speaker for r in own})[::2])
        test, others = real[is_test], real[~is_test]
        tubes = simulated(voice, 2000 if recipe.quick else 40_000)
        spaces = {
            "tubes, curved": through_channel(partial(off_manifold, tubes), others, tubes),
            "tubes, flat": through_channel(partial(off_plane, tubes), others, tubes),
            "other speakers, curved": partial(off_manifold, others),
            "other speakers, flat": partial(off_plane, others),
        }
        distances = {name: np.sqrt(np.mean(off(test) ** 2, axis=1)) for name, off in spaces.items()}
        rows.append(
            {"Voice": voice, "Spread": f"{np.sqrt(test.var(axis=0).mean()):.2f}"}
            | {name: f"{each.mean():.2f}" for name, each in distances.items()}
            | {"Dimension, real": f"{intrinsic_dimension(real):.1f}"}
            | {"Dimension, tubes": f"{intrinsic_dimension(tubes[: len(real)]):.1f}"}
        )
        for name, each in distances.items():
            axes.ecdf(each, label=name)
        axes.set(title=voice, xlabel="distance (dB)", xlim=(0, 5))
    axes.legend()
    recipe.figure(figure)
    recipe.table(
        f"Mean distance (RMS dB over {len(BANDS_BARK)} Bark bands) from the vowels of half of "
        f"Hillenbrand's speakers to four spaces of {DIMENSION} dimensions. The tubes have five "
        f"shape modes and a length. A curved space is the plane through a token's {NEIGHBOURS} "
        f"nearest points, and a flat one the first principal components of all. One fixed "
        f"filter, fitted on the other speakers, stands for the voice and the microphone. Spread "
        f"is the distance to the mean. Both dimensions are estimated from equally many points.",
        rows,
    )


def band_levels(frequency_hz: np.ndarray, power: np.ndarray) -> np.ndarray:
    """In dB, with the overall level taken out. Bands are wide enough to hold a child's harmonic."""
    weights = np.exp(-((bark(frequency_hz) - BANDS_BARK[:, None]) ** 2)) * (frequency_hz < TOP_HZ)
    levels = 10 * np.log10(power @ weights.T)
    return levels - levels.mean(axis=-1, keepdims=True)


def spectrum_of(token: Recording) -> np.ndarray:
    [vowel] = token.segments
    start, end = vowel.start + vowel.duration_s * np.array([0.3, 0.6])
    return band_levels(*signal.periodogram(read_samples(token, start, end, RATE), RATE, "hann"))


def simulated(voice: str, count: int) -> np.ndarray:
    rng, usual = np.random.default_rng(0), VOICES[voice]
    lengths = usual.length_cm * np.exp(rng.normal(0, 0.06, count))
    tubes = vowel_shape(rng.normal(0, MODE_SPREADS, (count, len(MODE_SPREADS))), length_cm=lengths)
    numbers = np.arange(1, int(TOP_HZ / usual.f0_hz) + 1)
    found = harmonics(tubes, f0_hz=usual.f0_hz, count=len(numbers), source=Source())
    return band_levels(usual.f0_hz * numbers, np.abs(found) ** 2)


def off_plane(cloud: np.ndarray, points: np.ndarray) -> np.ndarray:
    """What is left of each point after the cloud's first principal components."""
    centre = cloud.mean(axis=0)
    axes = np.linalg.svd(cloud - centre, full_matrices=False)[2][:DIMENSION]
    return (points - centre) - (points - centre) @ axes.T @ axes


def off_manifold(cloud: np.ndarray, points: np.ndarray) -> np.ndarray:
    _, nearest = KDTree(cloud).query(points, NEIGHBOURS)
    return np.array(
        [off_plane(cloud[rows], point) for rows, point in zip(nearest, points, strict=True)]
    )


def through_channel(off: Residuals, real: np.ndarray, tubes: np.ndarray) -> Residuals:
    gain_db = real.mean(axis=0) - tubes.mean(axis=0)
    for _ in range(10):
        gain_db = gain_db + off(real - gain_db).mean(axis=0)
    return lambda points: off(points - gain_db)


if __name__ == "__main__":
    run(main)
