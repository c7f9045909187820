"""A vowel's shape in eight numbers, and the way back to them from its formants."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from speechmani.base import SpeechmaniError, warn
from speechmani.tract._checks import Floats, common_shape, finite, positive
from speechmani.tract._formants import formants
from speechmani.tract._physics import DEFAULT_PHYSICS, Physics
from speechmani.tract._tract import Tract

MODES = 7
SECTIONS = 44
POSITIONS = (np.arange(SECTIONS) + 0.5) / SECTIONS
"""The middle of each section, from 0 at the glottis to 1 at the lips."""

_NARROWEST_CM2, _NEUTRAL_CM2, _WIDEST_CM2 = 0.1, 3.0, 20.0
_COSINES = np.cos(np.pi * np.outer(np.arange(1, MODES + 1), POSITIONS))
_LENGTH_RANGE = 0.1
_GOOD_FIT = 0.005


def vowel_shape(modes: ArrayLike, *, length_cm: ArrayLike = 17.5) -> Tract:
    """A tract of 44 sections whose log area is a sum of cosines.

    `modes` is ``(..., k)`` with k ≤ 7. With x from 0 at the glottis to 1 at the lips, log area is
    Σ modesₖ·cos(kπx), passed through a logistic curve that keeps areas between 0.1 and 20 cm² and
    has slope 1 at the neutral tube of 3 cm². Raising an odd mode, 2n − 1, lowers formant n.

    >>> vowel_shape([0.0]).area_cm2[:3].round(6)
    array([3., 3., 3.])
    >>> close, open_ = formants(vowel_shape([[1.0], [-1.0]]), count=1).frequency_hz
    >>> bool(close < open_)
    True
    """
    weights, length = np.atleast_1d(finite(modes, "modes")), positive(length_cm, "length_cm")
    if weights.shape[-1] > MODES:
        raise SpeechmaniError(f"The shape model has {MODES} modes, not {weights.shape[-1]}.")
    common_shape("the batch of modes and length_cm", weights.shape[:-1], length.shape)
    half = math.log(_WIDEST_CM2 / _NARROWEST_CM2) / 2
    neutral = math.log(_NEUTRAL_CM2 / _NARROWEST_CM2) / half - 1
    wave = weights @ _COSINES[: weights.shape[-1]] / (half * (1 - neutral**2))
    area = _NARROWEST_CM2 * np.exp(half * (1 + np.tanh(wave + math.atanh(neutral))))
    return Tract(length_cm=length[..., None] / SECTIONS, area_cm2=area)


@dataclass(frozen=True)
class Inversion:
    """The arguments of `vowel_shape` that were found, their `tract`, and its formants.

    `error` is the largest relative miss among each vowel's formants.

    >>> found = invert_formants([[300, 2300], [750, 1200]])
    >>> found.modes.shape, found.tract.shape, bool(found.error.max() < 1e-4)
    ((2, 7), (2,), True)
    """

    modes: Floats
    length_cm: Floats
    tract: Tract
    frequency_hz: Floats
    error: Floats


def invert_formants(
    frequency_hz: ArrayLike, *, length_cm: ArrayLike = 17.5, physics: Physics = DEFAULT_PHYSICS
) -> Inversion:
    """The `vowel_shape` nearest to neutral whose lowest formants are `frequency_hz`, ``(..., k)``.

    The length is `length_cm`·(1 + 0.1·tanh z), so it stays within 10%. Many shapes have the same
    formants; this one has the least Σ modes² + z² that Gauss–Newton steps from the neutral tube
    reach. It says nothing about anatomy. A miss of more than 0.5% gives a warning.

    >>> invert_formants([342, 2322, 3000]).frequency_hz.round()
    array([ 342., 2322., 3000.])
    """
    target = np.atleast_1d(positive(frequency_hz, "frequency_hz"))
    count = target.shape[-1]
    if not 1 <= count <= 5 or (np.diff(target) <= 0).any():
        raise SpeechmaniError("Give one to five formants per vowel, in Hz, rising from F1.")
    nominal = positive(length_cm, "length_cm")
    batch = common_shape("the batch of formants and length_cm", target.shape[:-1], nominal.shape)
    target, nominal = np.broadcast_to(target, (*batch, count)), np.broadcast_to(nominal, batch)

    best = _least_norm_fit(np.log(target).reshape(-1, count), nominal.ravel(), physics)
    modes, length = _arguments(best.reshape(*batch, MODES + 1), nominal)
    tract = vowel_shape(modes, length_cm=length)
    reached = formants(tract, physics=physics, count=count).frequency_hz
    error = np.abs(reached / target - 1).max(axis=-1)
    if (error > _GOOD_FIT).any():
        worst = np.unravel_index(error.argmax(), batch)
        warn(
            f"No shape of about {nominal[worst]:g} cm has the formants {_listed(target[worst])}; "
            f"the nearest has {_listed(reached[worst])}. Check them, or try another length."
        )
    return Inversion(modes, length, tract, reached, error)


def reshaped_to(tracts: Tract, frequency_hz: Floats) -> Tract:
    """Each of a row of tracts, with its log area changed as little as gives it these formants.

    The change is a sum of cosines, and the lengths stay. What cannot be reached is approached.
    """
    ends = np.cumsum(tracts.length_cm, axis=-1)
    positions = (ends - tracts.length_cm / 2) / ends[:, -1:]
    cosines = np.cos(np.pi * np.arange(1, MODES + 1)[:, None] * positions[:, None])
    nudge, count = 1e-4, frequency_hz.shape[-1]
    probes = np.exp(nudge * np.pad(cosines, ((0, 0), (1, 0), (0, 0))))
    area, narrowest = tracts.area_cm2, np.minimum(tracts.area_cm2, _NARROWEST_CM2)
    for _ in range(15):
        probed = Tract(length_cm=tracts.length_cm[:, None], area_cm2=area[:, None] * probes)
        logs = np.log(formants(probed, count=count).frequency_hz)
        miss, slopes = np.log(frequency_hz) - logs[:, 0], (logs[:, 1:] - logs[:, :1]) / nudge
        if np.abs(miss).max() < _GOOD_FIT / 5:
            break
        step = slopes @ np.linalg.solve(slopes.mT @ slopes + 1e-4 * np.eye(count), miss[..., None])
        step *= 0.5 / np.maximum(np.linalg.norm(step, axis=1, keepdims=True), 0.5)
        area = (area * np.exp((step * cosines).sum(axis=1))).clip(narrowest, _WIDEST_CM2)
    return Tract(length_cm=tracts.length_cm, area_cm2=area)


def _least_norm_fit(log_target: Floats, nominal_cm: Floats, physics: Physics) -> Floats:
    """Minimise |miss|² + weight·|x|² for each vowel, while the weight falls to almost nothing.

    Lowering it gradually follows the best shape out from neutral instead of jumping past it.
    """
    vowels, count = log_target.shape
    nudge = 1e-5
    probes = nudge * np.vstack([np.zeros(MODES + 1), np.eye(MODES + 1)])
    point = np.zeros((vowels, MODES + 1))
    previous, pace = np.zeros_like(point), np.ones((vowels, 1))
    rows = np.arange(vowels)
    for iteration in range(60):
        weight = max(0.01 * 0.2**iteration, 1e-8)
        modes, length = _arguments(point[rows, None] + probes, nominal_cm[rows, None])
        found = formants(vowel_shape(modes, length_cm=length), physics=physics, count=count)
        logs = np.log(found.frequency_hz)
        slopes = (logs[:, 1:] - logs[:, :1]) / nudge
        wanted = (log_target[rows] - logs[:, 0])[:, :, None] + slopes.mT @ point[rows, :, None]
        goal = slopes @ np.linalg.solve(slopes.mT @ slopes + weight * np.eye(count), wanted)
        step = goal[:, :, 0] - point[rows]
        # A step that turns back on the last one shows that the last one overshot.
        has_turned = (step * previous[rows]).sum(axis=1, keepdims=True) < 0
        pace[rows] = np.minimum(pace[rows] * np.where(has_turned, 0.5, 1.3), 1)
        previous[rows] = step
        size = np.linalg.norm(step, axis=1, keepdims=True)
        point[rows] += pace[rows] * step * (0.6 / np.maximum(size, 0.6))
        rows = rows[(size[:, 0] > 1e-3) | (weight > 1e-8)]
        if not rows.size:
            break
    return point


def _arguments(point: Floats, nominal_cm: Floats) -> tuple[Floats, Floats]:
    return point[..., :MODES], nominal_cm * (1 + _LENGTH_RANGE * np.tanh(point[..., MODES]))


def _listed(frequency_hz: Floats) -> str:
    return ", ".join(f"{value:.0f}" for value in frequency_hz) + " Hz"
