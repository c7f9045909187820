"""The transfer function, at any number of frequencies.

H has sharp peaks, but its numerator and its denominator are smooth functions of √ω. So for many
frequencies, both are solved at a few Chebyshev points and interpolated, which is exact to rounding.
"""

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander
from numpy.typing import ArrayLike

from speechmani.base import blocks
from speechmani.tract._chain import solve
from speechmani.tract._checks import Complexes, Floats, within
from speechmani.tract._physics import DEFAULT_PHYSICS, Physics
from speechmani.tract._threads import compiled, over_batch
from speechmani.tract._tract import Tract, Tubes

HIGHEST_HZ = 200_000
_SPARE_POINTS = 32
_MOST_POINTS = 256
_TOLERANCE = 1e-10


def transfer_function(
    tract: Tract, frequency_hz: ArrayLike, *, physics: Physics = DEFAULT_PHYSICS
) -> Complexes:
    """The complex ratio H of the flow at the lips to the flow at the glottis.

    The result has the tract's batch axes, then those of `frequency_hz`. Flow from the nostrils
    adds to that from the lips; none passes a closure. One lossless tube has H = 1 / cos(ωL/c):

    >>> tube = Tract(length_cm=[17.5], area_cm2=[3.0])
    >>> transfer_function(tube, [0, 1000 / 3], physics=Physics.lossless()).real.round(9)
    array([1., 2.])
    """
    frequency, tubes = within(frequency_hz, "frequency_hz", 0, HIGHEST_HZ), Tubes.of(tract)
    # The solver divides by the frequency, so 0 Hz is taken as a limit.
    omega = np.maximum(2 * np.pi * frequency.ravel(), 1e-20)
    phase = (
        omega.max(initial=0) * tubes.length_m.sum(axis=1).max(initial=0) / physics.sound_speed_m_s
    )
    # Yielding walls resonate near 0 Hz, which slows the convergence.
    points = 8 * round((_SPARE_POINTS * (3 if physics.walls else 1) + 2 * phase) / 8)
    gain = np.empty((len(tubes), len(omega)), complex)
    is_done = np.zeros(len(tubes), bool)
    if points <= min(len(omega) / 3, _MOST_POINTS) and len(tubes) >= points / 8:
        is_done = _interpolate(tubes, omega, physics, points, gain)
    if not is_done.all():
        _solve_each(tubes, np.flatnonzero(~is_done), omega, physics, gain)
    return gain.reshape(tract.shape + frequency.shape)


def _solve_each(
    tubes: Tubes, rows: np.ndarray, omega: Floats, physics: Physics, gain: Complexes
) -> None:
    for part in blocks(len(rows), 1 + 2**20 // max(len(omega), 1)):
        parts, own = _parts(solve(tubes[rows[part]], omega[None], physics)), gain[rows[part]]
        _divide(parts, own)
        gain[rows[part]] = own


def _parts(flows: Complexes) -> Floats:
    return np.stack(
        [flows[:, 0].real, flows[:, 0].imag, flows[:, 1].real, flows[:, 1].imag], axis=1
    )


def _interpolate(
    tubes: Tubes, omega: Floats, physics: Physics, points: int, gain: Complexes
) -> np.ndarray:
    """Fill `gain`, and say for which tracts the series converged. Near a closure it may not."""
    nodes = chebpts1(points)
    to_series = chebvander(nodes, points - 1) * np.append(1, np.full(points - 1, 2)) / points
    to_values = to_series @ chebvander(2 * np.sqrt(omega / omega.max()) - 1, points - 1).T
    flows = solve(tubes, omega.max() * ((nodes[None] + 1) / 2) ** 2, physics)

    def work(rows: slice) -> None:
        parts = _parts(flows[rows])
        _divide((parts.reshape(-1, points) @ to_values).reshape(len(parts), 4, -1), gain[rows])

    over_batch(work, len(tubes), grain=16_384 // len(omega))
    last_terms = np.abs(flows @ to_series[:, -3:]).max(axis=2)
    return (last_terms <= _TOLERANCE * np.abs(flows).min(axis=2)).all(axis=1)


@compiled
def _divide(parts: Floats, gain: Complexes) -> None:
    """`parts` holds the real and imaginary parts of each numerator, and then of its denominator."""
    for t in range(len(gain)):
        for f in range(gain.shape[1]):
            a, b = complex(parts[t, 0, f], parts[t, 1, f]), complex(parts[t, 2, f], parts[t, 3, f])
            # b may round to 0 on a lossless pole, or overflow in a long closure.
            b += 1e-40
            ratio = a * b.conjugate() * (1 / (b.real * b.real + b.imag * b.imag))
            gain[t, f] = ratio if ratio == ratio else 0j
